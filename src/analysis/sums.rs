//! A Game that is built up in a variable, as in `var g = A; ...; g += B; ...; move g`, need never be built: its
//! parts can be handed on as they come.

use crate::ir::types::Type;
use crate::ir::{BinaryOp, Expr, ExprKind, Free, LocalId, Variable};

/// Moves the statements that build such a Game into the `move` that offers it.
pub fn sink_sums(expr: &mut Expr) {
    expr.rewrite(&mut |expr| {
        if let ExprKind::Block(items) = &mut expr.kind {
            (0..items.len()).rev().for_each(|at| _ = sink(items, at));
        }
    });
}

fn sink(items: &mut Vec<Expr>, at: usize) -> Option<()> {
    let ExprKind::Move { to, label: None, data: None } = &items.get(at)?.kind else { return None };
    let ExprKind::Local(local) = to.kind else { return None };
    let first = items[..at].iter().position(|item| declared(item) == Some(local))?;
    let sum: Vec<Expr> = items[first..at].iter().chain([&**to]).cloned().collect();
    let is_read_later = |local: LocalId| items[at + 1..].iter().any(|item| Free::of(item).reads(local));
    if accumulated(&sum).is_none() || sum.iter().filter_map(declared).any(is_read_later) {
        return None;
    }
    let sum = Expr::block(sum, to.span);
    if let ExprKind::Move { to, .. } = &mut items[at].kind {
        **to = sum;
        items.drain(first..at);
    }
    Some(())
}

/// The variable that ends a block, if it is a Game that the block declares and then only adds to.
pub fn accumulated(items: &[Expr]) -> Option<LocalId> {
    let (last, earlier) = items.split_last().filter(|(last, _)| last.ty == Type::GAME)?;
    let ExprKind::Local(local) = last.kind else { return None };
    let uses_otherwise = |expr: &Expr| match &expr.kind {
        ExprKind::Assign(assign) if assign.variable == Variable::Local(local) => {
            assign.op != Some(BinaryOp::Add) || !Free::of(&assign.value).is_self_contained()
        }
        _ => matches!(expr.kind, ExprKind::Local(read) if read == local),
    };
    let is_own = earlier.iter().any(|item| declared(item) == Some(local));
    let only_adds = is_own && !earlier.iter().any(|item| item.any(&mut |expr| uses_otherwise(expr)));
    (only_adds && Free::of(&Expr::block(items.to_vec(), last.span)).is_self_contained()).then_some(local)
}

fn declared(item: &Expr) -> Option<LocalId> {
    if let ExprKind::Let(local, _) = item.kind { Some(local) } else { None }
}
