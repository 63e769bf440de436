//! A loop that only adds items to the lists in one variable, as in reading a graph, adds them when it ends.
//! Then each list's length is known before it is made, and the cache misses of the additions overlap.

use super::Lowering;
use super::build::{primitive, statements};
use crate::ir::types::Type;
use crate::ir::{Assign, BinaryOp, Expr, ExprKind, Free, Primitive, Step, Variable};
use crate::runtime::batched_appends::{ADD, FLUSH, INDEX_BITS};

impl Lowering<'_> {
    pub(super) fn batch_appends(&mut self, expr: &mut Expr) {
        let inner = if let ExprKind::Labelled(_, inner) = &expr.kind { inner } else { &*expr };
        if !matches!(inner.kind, ExprKind::For { .. } | ExprKind::Loop(_)) || expr.ty != Type::UNIT {
            return expr.for_children_mut(|child| self.batch_appends(child));
        }
        let (free, mut variables) = (Free::of(expr), Vec::new());
        expr.walk(&mut |expr| variables.extend(appended(expr).map(|(assign, ..)| assign.variable)));
        variables.dedup();
        for variable in variables.into_iter().filter(|_| free.labels.is_empty()) {
            let (kind, ty) = match variable {
                Variable::Local(local) if free.reads(local) => {
                    (ExprKind::Local(local), self.scope.local(local).ty)
                }
                Variable::Global(global) => (ExprKind::Global(global), self.unit.program.global(global).ty),
                Variable::Local(_) => continue,
            };
            if ty == Type::list(Type::INTS) && !expr.any(&mut |expr| uses_otherwise(expr, variable)) {
                self.batch(expr, variable, Expr::new(kind, ty, expr.span));
            }
        }
    }

    fn batch(&mut self, whole: &mut Expr, variable: Variable, lists: Expr) {
        let (span, mut block) = (whole.span, Vec::new());
        let empty = Expr::new(ExprKind::List(Vec::new()), Type::INTS, span);
        let batch = self.variable(empty.clone(), &mut block);
        whole.rewrite(&mut |expr| {
            if let Some((_, index, item)) = appended(expr).filter(|(assign, ..)| assign.variable == variable)
            {
                let (span, mut block) = (expr.span, Vec::new());
                let [index, item] = [index, item].map(|operand| self.hold(operand.clone(), &mut block));
                let reach = 1 << (63 - INDEX_BITS);
                let fits = index
                    .with(Primitive::Below, lists.apply(Primitive::Length))
                    .and(item.plus(reach).with(Primitive::Below, 2 * reach));
                let addition = item.wrapping(BinaryOp::ShiftLeft, INDEX_BITS).plus(&index);
                let later = batch
                    .assign(Some(BinaryOp::Add), Expr::new(ExprKind::List(vec![addition]), Type::INTS, span));
                let now = primitive(
                    Primitive::InPlace(ADD),
                    vec![lists.clone(), batch.clone(), index, item],
                    Type::UNIT,
                    span,
                );
                let now = statements(vec![now, batch.set(&empty)], span);
                block.push(fits.negated().apply(Primitive::Unlikely).choose(now, later));
                *expr = statements(block, span);
            }
        });
        block.extend([
            whole.take(),
            primitive(Primitive::InPlace(FLUSH), vec![lists, batch], Type::UNIT, span),
        ]);
        *whole = statements(block, span);
    }
}

/// `variable[index] += [item]`
fn appended(expr: &Expr) -> Option<(&Assign, &Expr, &Expr)> {
    let ExprKind::Assign(assign) = &expr.kind else { return None };
    match (assign.path.as_slice(), assign.op, &assign.value.kind) {
        ([Step::Index(index)], Some(BinaryOp::Add), ExprKind::List(items)) if items.len() == 1 => {
            Some((assign, index, &items[0]))
        }
        _ => None,
    }
}

fn uses_otherwise(expr: &Expr, variable: Variable) -> bool {
    match &expr.kind {
        &ExprKind::Local(local) => variable == Variable::Local(local),
        &ExprKind::Global(global) => variable == Variable::Global(global),
        ExprKind::Assign(assign) => assign.variable == variable && appended(expr).is_none(),
        _ => false,
    }
}
