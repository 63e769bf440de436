//! Using a narrow list: its length, its items and loops over it. For any other use it is built after all.

use hashbrown::HashSet;

use super::{Bytes, is_narrow};
use crate::codegen::lower::Lowering;
use crate::codegen::lower::build::{statements, up_to};
use crate::ir::{Assign, BinaryOp, Comparison, Expr, ExprKind, Primitive, Slice, Step, Variable};

impl Lowering<'_> {
    /// Comes after the library's functions have been written out.
    pub(in crate::codegen::lower) fn read_narrow_lists(&mut self, expr: &mut Expr) {
        if self.narrowing.is_none() {
            return;
        }
        self.read_in(expr);
        let mut read = HashSet::new();
        expr.walk(&mut |expr| read.extend(expr.as_local()));
        let lists = &self.narrowing().lists;
        expr.rewrite(&mut |expr| {
            if matches!(&expr.kind, ExprKind::Let(local, _) if lists.contains_key(local) && !read.contains(local)) {
                expr.take();
            }
        });
    }

    fn read_in(&mut self, expr: &mut Expr) {
        if let Some(direct) = self.direct_use(expr) {
            *expr = direct;
        }
        expr.for_children_mut(|child| self.read_in(child));
    }

    fn direct_use(&mut self, expr: &mut Expr) -> Option<Expr> {
        let (ty, span, mut block) = (expr.ty, expr.span, Vec::new());
        let changes = !self.is_atom(expr);
        let last = match &mut expr.kind {
            // The built copy of a variable would not follow its changes.
            ExprKind::Local(local) if changes => self.narrowing().lists.get(local)?.built(ty),
            ExprKind::Primitive(Primitive::Length, list) => self.bytes_of(&list[0])?.len,
            ExprKind::Index(list, index) if !index.assigns() || self.is_atom(list) => {
                let bytes = self.bytes_of(list)?;
                let index = self.hold(index.take(), &mut block);
                block.push(self.require(index.with(Primitive::Below, &bytes.len)));
                bytes.item(&index, ty)
            }
            ExprKind::Contains { item, collection } if self.narrowing().room <= 64 => {
                let bytes = self.bytes_of(collection)?;
                let item = self.hold(item.take(), &mut block).apply(Primitive::Word);
                let matches = (0..i64::from(self.narrowing().room)).step_by(16).map(|offset| {
                    bytes
                        .address
                        .plus(offset)
                        .with(Primitive::Matches, item.plus(1))
                        .wrapping(BinaryOp::ShiftLeft, offset)
                });
                let within = Expr::int(1, span).wrapping(BinaryOp::ShiftLeft, &bytes.len).minus(1);
                let found =
                    matches.reduce(|a, b| a.wrapping(BinaryOp::Or, b))?.wrapping(BinaryOp::And, within);
                is_narrow(&item).and(found.is(Comparison::NotEqual, 0))
            }
            ExprKind::For { item, source, body } => {
                let mut whole =
                    Slice::whole(source.as_local().map_or(Expr::unit(span), |_| (**source).clone()));
                let slice =
                    if let ExprKind::Slice(slice) = &mut source.kind { &mut **slice } else { &mut whole };
                let bytes = self.bytes_of(&slice.list).filter(|_| self.is_atom(&slice.list))?;
                let (ty, [start, end]) =
                    (self.scope.local(*item).ty, self.bounds_in(&bytes, slice, &mut block));
                self.each(up_to(start, end), |_, index| {
                    statements(vec![bytes.item(&index, ty).bind(*item), body.take()], span)
                })
            }
            ExprKind::Assign(assign) => {
                let Assign { variable: Variable::Local(local), path, op, value } = &mut **assign else {
                    return None;
                };
                let (bytes, [Step::Index(index)]) =
                    (self.narrowing().lists.get(local)?.clone(), &mut path[..])
                else {
                    return None;
                };
                let (index, value) =
                    (self.hold(index.take(), &mut block), self.hold(value.take(), &mut block));
                block.push(self.require(index.with(Primitive::Below, &bytes.len)));
                let new =
                    op.map_or(value.clone(), |op| bytes.item(&index, value.ty).binary(op, value).at(span));
                let new = self.hold(new, &mut block);
                self.patch(&bytes.address, &index, &new)
            }
            _ => return None,
        };
        block.push(last);
        Some(Expr::block(block, span))
    }

    /// The start and the exclusive end of a slice, which are taken out of it.
    pub(super) fn bounds_in(&mut self, bytes: &Bytes, slice: &mut Slice, block: &mut Vec<Expr>) -> [Expr; 2] {
        let (zero, room) = (Expr::int(0, bytes.len.span), i64::from(self.narrowing().room));
        let start = slice.start.take().map(|start| self.hold(start, block));
        let end = slice.end.take().map(|end| self.hold(end.plus(i64::from(slice.inclusive)), block));
        for bound in start.iter().chain(&end) {
            block.push(self.require(bytes.len.with(Primitive::Below, bound).negated()));
        }
        let end = start.iter().zip(&end).next().map(|(start, end)| start.with(Primitive::Max, end)).or(end);
        [start.unwrap_or(zero), end.unwrap_or(bytes.len.clone())]
            .map(|bound| self.hold(bound.apply(Primitive::Assume(0, room - 1)), block))
    }
}
