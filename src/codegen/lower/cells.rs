//! Working with the cells of a Grid, the entries of a map and pairs of numbers, without building a tuple for each.

use super::Lowering;
use super::build::{native, statements, up_to};
use super::streams::lazy;
use crate::ir::types::{Type, TypeKind};
use crate::ir::{BinaryOp, Comparison, Expr, ExprKind, Primitive};
use crate::runtime::operators;

impl Lowering<'_> {
    pub(super) fn without_tuples(&mut self, expr: &mut Expr) -> Option<Expr> {
        let (span, mut block) = (expr.span, Vec::new());
        let last = match &mut expr.kind {
            ExprKind::For { item, source, body }
                if let ExprKind::Items(map) = &source.kind
                    && let TypeKind::Map(key, value) = *map.ty.kind() =>
            {
                // Both lists are made before the loop, so it need not hold a map that its body changes.
                let (ExprKind::Local(_) | ExprKind::Global(_)) = map.kind else { return None };
                let columns =
                    [(operators::MAP_KEYS, key), (operators::MAP_VALUES, value)].map(|(list, ty)| {
                        (
                            self.hold(
                                native(list, vec![(**map).clone()], Type::list(ty), source.span),
                                &mut block,
                            ),
                            ty,
                        )
                    });
                let entry = self.scope.local(*item).ty;
                self.each(up_to(Expr::int(0, span), columns[0].0.apply(Primitive::Length)), |_, index| {
                    let fields = columns.map(|(list, ty)| {
                        list.wrap(ty, |list| ExprKind::Index(list, Box::new(index.clone())))
                    });
                    let entry = Expr::new(ExprKind::Tuple(fields.into()), entry, span);
                    statements(vec![entry.bind(*item), body.take()], span)
                })
            }
            ExprKind::For { item, source, body } => {
                let ExprKind::Items(grid) = &mut source.kind else { return None };
                let cells = native(
                    operators::PACKED_CELLS,
                    vec![(grid.ty == Type::GRID).then(|| grid.take())?],
                    Type::INTS,
                    span,
                );
                let ty = self.scope.local(*item).ty;
                self.each(cells, |_, cell| {
                    let halves = [
                        cell.wrapping(BinaryOp::ShiftRight, 32),
                        cell.wrapping(BinaryOp::And, i64::from(u32::MAX)),
                    ];
                    let fields = halves.map(|half| half.apply(Primitive::Assume(0, i32::MAX.into())));
                    statements(
                        vec![Expr::new(ExprKind::Tuple(fields.into()), ty, span).bind(*item), body.take()],
                        span,
                    )
                })
            }
            ExprKind::Contains { item, collection } if collection.ty == Type::GRID => {
                let cell = self.hold(item.take(), &mut block);
                native(
                    operators::HAS_CELL,
                    [vec![collection.take()], cell.flattened()].concat(),
                    Type::BOOL,
                    span,
                )
            }
            ExprKind::Compare(op @ (Comparison::Equal | Comparison::NotEqual), a, b)
                if a.ty.is_tuple_of_scalars() =>
            {
                let [a, b] = [a, b].map(|tuple| self.hold(tuple.take(), &mut block).flattened());
                let equal = a.iter().zip(b).map(|(a, b)| a.is(Comparison::Equal, b)).reduce(Expr::and)?;
                if *op == Comparison::Equal { equal } else { equal.negated() }
            }
            ExprKind::Builtin(builtin, pairs)
                if builtin.name() == "cells" && matches!(pairs[0].kind, ExprKind::Comprehension { .. }) =>
            {
                let list = |items| Expr::new(ExprKind::List(items), Type::INTS, span);
                let room = native(operators::NEW_LIST, vec![Expr::int(64, span)], Type::INTS, span);
                let numbers = self.variable(room, &mut block);
                let add = |number| numbers.assign(Some(BinaryOp::Add), list(vec![number]));
                let each = self.each(lazy(pairs[0].take()), |_, cell| {
                    statements(cell.flattened().into_iter().map(add).collect(), span)
                });
                block.push(each);
                native(operators::GRID_OF_NUMBERS, vec![numbers], Type::GRID, span)
            }
            _ => return None,
        };
        block.push(last);
        Some(Expr::block(block, span))
    }
}
