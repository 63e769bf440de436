//! Writing out a loop over a short list of constants, such as a piece's directions, once for each item.

use hashbrown::HashMap;

use super::Lowering;
use super::build::statements;
use crate::ir::{Expr, ExprKind, LocalId};

/// The copies of one loop's body may have this many nodes in all.
const LARGEST_UNROLLED: usize = 400;

impl Lowering<'_> {
    pub(super) fn unroll(&mut self, expr: &mut Expr) {
        expr.rewrite(&mut |expr| {
            if let ExprKind::For { item, source, body } = &expr.kind
                && let ExprKind::List(items) = &source.kind
                && source.is_literal()
                && items.len() * body.size() <= LARGEST_UNROLLED
                && !body.any(&mut |expr| matches!(expr.kind, ExprKind::Yield(_)))
            {
                let turn =
                    |value: &Expr| statements(vec![value.clone().bind(*item), (**body).clone()], expr.span);
                *expr = statements(
                    items.iter().map(|value| self.with_fresh_locals(turn(value))).collect(),
                    expr.span,
                );
            }
        });
        self.propagate(expr);
    }

    fn with_fresh_locals(&mut self, mut copy: Expr) -> Expr {
        let mut fresh: HashMap<LocalId, LocalId> = HashMap::new();
        copy.walk(&mut |expr| {
            if let ExprKind::Let(local, _) | ExprKind::For { item: local, .. } = expr.kind {
                let old = self.scope.local(local).clone();
                fresh.insert(local, self.scope.add_local(&old.name, old.ty, old.mutable));
            }
        });
        copy.rename_locals(|local| fresh.get(&local).copied().unwrap_or(local));
        copy
    }
}
