//! Moves as the user sees them: whole `Game` values, with labels that are evaluated only when read.

use super::build::{fail, native, primitive, statements};
use super::entries::Subject;
use super::{Lowering, Routine, Unit};
use crate::ir::types::Type;
use crate::ir::{Expr, ExprKind, Free, Game, Primitive, Scope};
use crate::runtime::games::natives;

impl Lowering<'_> {
    pub(super) fn list_moves(&mut self, subject: &Subject) -> Expr {
        let mut body = subject.game.written_rules().clone();
        // The variables that the label and the data read travel in their place.
        let mut statement = 0..;
        for_moves(&mut body.expr, &mut |offer| {
            let (captured, span) = (captured(offer, &body.scope), offer.span);
            let ExprKind::Move { label, data, .. } = &mut offer.kind else { return };
            let parts = i64::from(label.is_some()) + 2 * i64::from(data.is_some());
            let ty = Type::tuple(captured.iter().map(|local| local.ty));
            let note = [
                Expr::int(statement.next().unwrap_or(0), span),
                Expr::int(parts, span),
                Expr::new(ExprKind::Tuple(captured), ty, span),
            ];
            (*label, *data) =
                (Some(Box::new(primitive(Primitive::Words, note.into(), Type::UNIT, span))), None);
        });
        let mut rules = self.game_body(subject, &body, subject.arguments.clone());
        focus_loops(&mut rules, &subject.target);
        let (stop, span) = (self.scope.add_label(), rules.span);
        rules.rewrite(&mut |expr| {
            if let ExprKind::Move { to, label: Some(note), .. } = &mut expr.kind
                && let ExprKind::Primitive(_, note) = &mut note.kind
            {
                let operands =
                    [subject.target.clone(), to.take()].into_iter().chain(note.drain(..)).collect();
                *expr =
                    native(natives::OFFER, operands, Type::BOOL, expr.span).then(Expr::unit(span).exit(stop));
            }
        });
        statements(vec![rules], span).labelled(stop)
    }
}

impl Unit<'_> {
    /// The label, or else the data, of one `move` statement, as a function of what it captured.
    pub(super) fn note(self, game: &Game, statement: u32, is_label: bool) -> Routine {
        let (mut body, mut offers) = (game.written_rules().clone(), Vec::new());
        for_moves(&mut body.expr, &mut |offer| offers.push(offer.clone()));
        let offer = offers.swap_remove(statement as usize);
        let parameters = captured(&offer, &body.scope).iter().filter_map(Expr::as_local).collect();
        let ExprKind::Move { label, data, .. } = offer.kind else {
            unreachable!("only moves were collected")
        };
        body.expr = *if is_label { label } else { data }.expect("the move said that it has one");
        let outer = Free::of(&body.expr).labels;
        body.expr.rewrite(&mut |expr| {
            if matches!(expr.kind, ExprKind::Move { .. })
                || matches!(expr.kind, ExprKind::Exit(label, _) if outer.contains(&label))
            {
                *expr = fail(Expr::text("a move's label can only give a value", expr.span), None, expr.ty);
            }
        });
        let (lowering, expr) = Lowering::of(self, &body);
        lowering.finish(parameters, expr)
    }
}

/// Visits the `move` statements in the order written.
fn for_moves(expr: &mut Expr, visit: &mut impl FnMut(&mut Expr)) {
    match &mut expr.kind {
        ExprKind::Move { to, .. } => {
            for_moves(to, visit);
            visit(expr);
        }
        _ => expr.for_children_mut(|child| for_moves(child, visit)),
    }
}

/// The variables that the label and the data of a move use.
fn captured(offer: &Expr, scope: &Scope) -> Vec<Expr> {
    let ExprKind::Move { label, data, .. } = &offer.kind else { return Vec::new() };
    let notes =
        Expr::block([label, data].into_iter().flatten().map(|note| (**note).clone()).collect(), offer.span);
    Free::of(&notes)
        .locals
        .into_iter()
        .map(|local| Expr::local(local, scope.local(local).ty, offer.span))
        .collect()
}

/// Lets the listener skip most of each long range, where no turn of the loop depends on an earlier one.
fn focus_loops(rules: &mut Expr, listener: &Expr) {
    rules.rewrite(&mut |expr| {
        if let ExprKind::For { source, body, .. } = &mut expr.kind
            && matches!(source.kind, ExprKind::Range(_))
            && let free = Free::of(body)
            && free.moves
            && !free.assigns
            && free.labels.is_empty()
        {
            **source = native(natives::FOCUSED, vec![listener.clone(), source.take()], Type::INTS, expr.span);
        }
    });
}
