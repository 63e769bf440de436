//! How the body of a loop depends on the loop's variable.

use crate::ir::{BinaryOp, Expr, ExprKind, LocalId, UnaryOp};

/// A loop's variable, and the locals that are the same in every turn.
pub struct Turns<'a> {
    pub item: LocalId,
    pub outer: &'a [LocalId],
}

impl Turns<'_> {
    /// 1 if the expression is a sum of products in which the variable occurs at most once each, 0 if it is
    /// one in which it does not occur, and `None` for anything else.
    pub fn degree(&self, expr: &Expr) -> Option<u32> {
        match &expr.kind {
            ExprKind::Scalar(_) => Some(0),
            ExprKind::Local(local) if *local == self.item => Some(1),
            ExprKind::Local(local) => self.outer.contains(local).then_some(0),
            ExprKind::Unary(UnaryOp::Negate, operand) => self.degree(operand),
            ExprKind::Binary(BinaryOp::Add | BinaryOp::Subtract, a, b) => {
                Some(self.degree(a)?.max(self.degree(b)?))
            }
            ExprKind::Binary(BinaryOp::Multiply, a, b) => {
                Some(self.degree(a)? + self.degree(b)?).filter(|&degree| degree <= 1)
            }
            _ => None,
        }
        .filter(|_| !expr.ty.is_counted())
    }

    /// An expression that has a degree, when the variable is `value`. It cannot fail.
    pub fn at(&self, expr: &Expr, value: &Expr) -> Expr {
        match &expr.kind {
            ExprKind::Local(local) if *local == self.item => value.clone(),
            ExprKind::Unary(_, operand) => Expr::int(0, expr.span).minus(self.at(operand, value)),
            ExprKind::Binary(op, a, b) => self.at(a, value).wrapping(*op, self.at(b, value)),
            _ => expr.clone(),
        }
    }

    /// Collects the largest affine forms in `expr`, and the outer locals that occur outside them.
    pub fn dependencies<'e>(&self, expr: &'e Expr, forms: &mut Vec<&'e Expr>, others: &mut Vec<LocalId>) {
        if self.degree(expr) == Some(1) {
            forms.extend((!forms.iter().any(|form| same(form, expr))).then_some(expr));
        } else if let ExprKind::Local(local) = expr.kind {
            others.extend((self.outer.contains(&local) && !others.contains(&local)).then_some(local));
        } else {
            expr.for_children(|child| self.dependencies(child, forms, others));
        }
    }
}

/// Whether two expressions are the same arithmetic on the same variables.
pub fn same(a: &Expr, b: &Expr) -> bool {
    match (&a.kind, &b.kind) {
        (ExprKind::Scalar(a), ExprKind::Scalar(b)) => a == b,
        (ExprKind::Local(a), ExprKind::Local(b)) => a == b,
        (ExprKind::Binary(op, a, c), ExprKind::Binary(other, b, d)) => {
            op == other && same(a, b) && same(c, d)
        }
        _ => false,
    }
}
