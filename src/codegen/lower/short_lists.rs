//! Library calls on a few scalars that are written out, as arithmetic.

use super::Lowering;
use super::build::native;
use crate::ir::types::Type;
use crate::ir::{BinaryOp, Comparison, Expr, ExprKind, Primitive};
use crate::runtime::operators;

const FEW_SCALARS: usize = 6;

impl Lowering<'_> {
    /// `x in [a, b]`, `sorted([a, b, c])` and `read_ints(2)`, for a few scalars. The list may then never be built.
    pub(super) fn on_few_scalars(&mut self, expr: &mut Expr) -> Option<Expr> {
        let (span, mut block) = (expr.span, Vec::new());
        let mut few = |this: &mut Self, first: Option<&mut Expr>, list: &mut Expr| {
            let is_scalars = list.ty.is_list_of_scalars();
            let ExprKind::List(items) = &mut list.kind else { return None };
            let all = (is_scalars && items.len() <= FEW_SCALARS).then(|| first.into_iter().chain(items))?;
            Some(all.map(|item| this.hold(item.take(), &mut block)).collect::<Vec<Expr>>())
        };
        let last = match &mut expr.kind {
            ExprKind::Contains { item, collection } => {
                let items = few(self, Some(item), collection)?;
                let matches = items[1..]
                    .iter()
                    .map(|other| items[0].is(Comparison::Equal, other).apply(Primitive::Word));
                matches
                    .fold(Expr::int(0, span), |a, b| a.wrapping(BinaryOp::Or, b))
                    .is(Comparison::NotEqual, 0)
            }
            ExprKind::Builtin(builtin, list) if builtin.name() == "sorted" => {
                let mut items = few(self, None, &mut list[0])?;
                for upper in (1..items.len()).flat_map(|end| (1..=end).rev()) {
                    let (a, b) = (items[upper - 1].clone(), items[upper].clone());
                    [items[upper - 1], items[upper]] = [Primitive::Min, Primitive::Max]
                        .map(|which| self.hold(Expr { ty: a.ty, ..a.with(which, &b) }, &mut block));
                }
                Expr::new(ExprKind::List(items), expr.ty, span)
            }
            ExprKind::Builtin(builtin, count) if builtin.name() == "read_ints" => {
                let count = count[0].as_scalar().filter(|count| (1..=FEW_SCALARS as i64).contains(count))?;
                let read = |index| {
                    native(
                        operators::READ_ONE_OF,
                        vec![Expr::int(index, span), Expr::int(count, span)],
                        Type::INT,
                        span,
                    )
                };
                Expr::new(ExprKind::List((1..=count).map(read).collect()), Type::INTS, span)
            }
            _ => return None,
        };
        block.push(last);
        Some(Expr::block(block, span))
    }
}
