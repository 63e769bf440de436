//! Ways to write a rule that become others, which can be staged.

use crate::base::source::Span;
use crate::codegen::lower::build::only;
use crate::ir::types::Type;
use crate::ir::{BinaryOp, Comparison, Expr, ExprKind, Free, LabelId, LocalId};

/// A loop up a range that starts with `if c { break }`, as one that skips the turns where c holds.
/// That is the same if c, once it holds, does so for every later turn.
pub fn without_break(label: LabelId, each: &Expr) -> Option<Expr> {
    let ExprKind::For { item, source, body } = &each.kind else { return None };
    let mut body = (**body).clone();
    let first = first_statement(&mut body).take();
    let ExprKind::If(condition, then, otherwise) = first.kind else { return None };
    let ExprKind::Compare(op, left, right) = &condition.kind else { return None };
    let rise = slope(left, *item)?.checked_sub(slope(right, *item)?)?;
    let lasts = match op {
        Comparison::Greater | Comparison::GreaterOrEqual => rise >= 0,
        Comparison::Less | Comparison::LessOrEqual => rise <= 0,
        Comparison::Equal | Comparison::NotEqual => false,
    };
    let applies = lasts
        && matches!(&source.kind, ExprKind::Range(range) if range.step.is_none())
        && matches!(only(&then).kind, ExprKind::Exit(to, _) if to == label)
        && otherwise.as_scalar().is_some()
        && Free::of(&condition).is_self_contained()
        && !Free::of(&body).assigns;
    applies.then(|| (**source).clone().each(*item, condition.negated().then(body)))
}

fn first_statement(expr: &mut Expr) -> &mut Expr {
    let is_whole = match &expr.kind {
        ExprKind::Block(items) => items.is_empty(),
        kind => !matches!(kind, ExprKind::Labelled(..)),
    };
    if is_whole {
        return expr;
    }
    match &mut expr.kind {
        ExprKind::Block(items) => first_statement(&mut items[0]),
        ExprKind::Labelled(_, body) => first_statement(body),
        _ => unreachable!("nothing else is looked into"),
    }
}

/// What `expr` gains when `item` gains one.
fn slope(expr: &Expr, item: LocalId) -> Option<i64> {
    match &expr.kind {
        _ if !Free::of(expr).reads(item) => Some(0),
        ExprKind::Local(_) => Some(1),
        ExprKind::Binary(BinaryOp::Add, left, right) => slope(left, item)?.checked_add(slope(right, item)?),
        ExprKind::Binary(BinaryOp::Subtract, left, right) => {
            slope(left, item)?.checked_sub(slope(right, item)?)
        }
        ExprKind::Binary(BinaryOp::Multiply, left, right) => match left.as_scalar() {
            Some(factor) => factor.checked_mul(slope(right, item)?),
            None => right.as_scalar()?.checked_mul(slope(left, item)?),
        },
        _ => None,
    }
}

/// Stands for the sum of no games.
pub fn nothing(span: Span) -> Expr {
    Expr::new(ExprKind::Scalar(1), Type::GAME, span)
}

/// The sum of a list of games with `+`, if its loops run over lists that are written out.
pub fn added_up(games: &Expr) -> Option<Expr> {
    let span = games.span;
    let add = |terms: Vec<Expr>| {
        terms.into_iter().reduce(|sum, term| sum.binary(BinaryOp::Add, term)).unwrap_or(nothing(span))
    };
    match &games.kind {
        ExprKind::List(items) => Some(add(items.clone())),
        ExprKind::Comprehension { body, .. } => added_up(body),
        ExprKind::Yield(game) => Some((**game).clone()),
        ExprKind::If(condition, then, otherwise) if otherwise.as_scalar().is_some() => {
            Some((**condition).clone().choose(added_up(then)?, nothing(span)))
        }
        ExprKind::Block(items) => {
            let last = items.iter().rposition(|item| item.as_scalar().is_none())?;
            Some(Expr::block([&items[..last], &[added_up(&items[last])?]].concat(), span))
        }
        ExprKind::For { item, source, body } => {
            let (ExprKind::List(items), term) = (&source.kind, added_up(body)?) else { return None };
            Some(add(items
                .iter()
                .map(|each| Expr::block(vec![each.clone().bind(*item), term.clone()], span))
                .collect()))
        }
        _ => None,
    }
}
