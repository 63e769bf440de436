//! Small clean-ups that other passes rely on: copies and constants.

use hashbrown::HashMap;

use super::Lowering;
use crate::ir::types::Type;
use crate::ir::{BinaryOp, Expr, ExprKind, LocalId, UnaryOp};

impl Lowering<'_> {
    /// Replaces each name for an atom with the atom, folds constants, and drops blocks of one item.
    pub(super) fn propagate(&mut self, expr: &mut Expr) {
        let mut atoms: HashMap<LocalId, ExprKind> = HashMap::new();
        let mut tuples: HashMap<LocalId, Vec<Expr>> = HashMap::new();
        expr.rewrite(&mut |expr| match &mut expr.kind {
            ExprKind::Local(local) => {
                if let Some(atom) = atoms.get(local) {
                    expr.kind = atom.clone();
                }
            }
            ExprKind::Let(local, value) if self.is_atom(value) && !self.scope.local(*local).mutable => {
                atoms.insert(*local, value.kind.clone());
            }
            ExprKind::Let(local, value) if value.is_literal() && !self.scope.local(*local).mutable => {
                if let ExprKind::Tuple(fields) = &value.kind {
                    tuples.insert(*local, fields.clone());
                }
            }
            ExprKind::Field(tuple, index) => {
                if let Some(fields) = tuple.as_local().and_then(|local| tuples.get(&local)) {
                    expr.kind = fields[*index].kind.clone();
                }
            }
            ExprKind::Block(items) => {
                items.retain(
                    |item| !matches!(item.kind, ExprKind::Let(local, _) if atoms.contains_key(&local)),
                );
                if let [only] = items.as_mut_slice()
                    && only.ty == expr.ty
                    && !matches!(only.kind, ExprKind::Let(..))
                {
                    *expr = only.take();
                }
            }
            _ => {
                if let Some(constant) = folded(expr) {
                    expr.kind = ExprKind::Scalar(constant);
                }
            }
        });
    }
}

/// The value of simple arithmetic on constants. What would fail is left to fail when it runs.
fn folded(expr: &Expr) -> Option<i64> {
    match &expr.kind {
        ExprKind::Unary(UnaryOp::Negate, operand) => operand.as_scalar()?.checked_neg(),
        ExprKind::Binary(op, left, right) if expr.ty == Type::INT => {
            let (a, b) = (left.as_scalar()?, right.as_scalar()?);
            match op {
                BinaryOp::Add => a.checked_add(b),
                BinaryOp::Subtract => a.checked_sub(b),
                BinaryOp::Multiply => a.checked_mul(b),
                BinaryOp::Power => a.checked_pow(b.try_into().ok()?),
                _ => None,
            }
        }
        _ => None,
    }
}
