//! Short ways to write the commonest expressions. A new node takes the span of its first operand.

use super::types::Type;
use super::{BinaryOp, Comparison, Expr, ExprKind, LabelId, LocalId, UnaryOp};
use crate::base::source::Span;

impl Expr {
    pub fn new(kind: ExprKind, ty: Type, span: Span) -> Expr {
        Expr { kind, ty, span }
    }

    pub fn at(self, span: Span) -> Expr {
        Expr { span, ..self }
    }

    pub fn unit(span: Span) -> Expr {
        Expr::new(ExprKind::Scalar(0), Type::UNIT, span)
    }

    pub fn int(n: i64, span: Span) -> Expr {
        Expr::new(ExprKind::Scalar(n), Type::INT, span)
    }

    pub fn bool(truth: bool, span: Span) -> Expr {
        Expr::new(ExprKind::Scalar(truth.into()), Type::BOOL, span)
    }

    pub fn text(text: impl Into<String>, span: Span) -> Expr {
        Expr::new(ExprKind::Text(text.into()), Type::STR, span)
    }

    pub fn local(local: LocalId, ty: Type, span: Span) -> Expr {
        Expr::new(ExprKind::Local(local), ty, span)
    }

    pub fn block(items: Vec<Expr>, span: Span) -> Expr {
        let ty = items.last().map_or(Type::UNIT, |last| last.ty);
        Expr::new(ExprKind::Block(items), ty, span)
    }

    /// Wraps the expression in a node of type `ty`.
    pub fn wrap(self, ty: Type, kind: impl FnOnce(Box<Expr>) -> ExprKind) -> Expr {
        let span = self.span;
        Expr::new(kind(Box::new(self)), ty, span)
    }

    /// The result has the type of the right operand.
    pub fn binary(self, op: BinaryOp, right: Expr) -> Expr {
        self.wrap(right.ty, |left| ExprKind::Binary(op, left, Box::new(right)))
    }

    pub fn compare(self, op: Comparison, right: Expr) -> Expr {
        self.wrap(Type::BOOL, |left| ExprKind::Compare(op, left, Box::new(right)))
    }

    pub fn negated(self) -> Expr {
        self.wrap(Type::BOOL, |operand| ExprKind::Unary(UnaryOp::Not, operand))
    }

    pub fn and(self, right: Expr) -> Expr {
        let otherwise = Expr::bool(false, self.span);
        self.choose(right, otherwise)
    }

    pub fn or(self, right: Expr) -> Expr {
        let then = Expr::bool(true, self.span);
        self.choose(then, right)
    }

    /// `if self { then } else { otherwise }`
    pub fn choose(self, then: Expr, otherwise: Expr) -> Expr {
        self.wrap(then.ty, |condition| ExprKind::If(condition, Box::new(then), Box::new(otherwise)))
    }

    /// `if self { statement }`
    pub fn then(self, statement: Expr) -> Expr {
        let nothing = Expr::unit(self.span);
        self.choose(statement, nothing)
    }

    /// `let local = self`
    pub fn bind(self, local: LocalId) -> Expr {
        self.wrap(Type::UNIT, |value| ExprKind::Let(local, value))
    }

    /// `for item in self { body }`
    pub fn each(self, item: LocalId, body: Expr) -> Expr {
        self.wrap(Type::UNIT, |source| ExprKind::For { item, source, body: Box::new(body) })
    }

    pub fn labelled(self, label: LabelId) -> Expr {
        let ty = self.ty;
        self.wrap(ty, |body| ExprKind::Labelled(label, body))
    }

    /// The statement that leaves `label` with this value.
    pub fn exit(self, label: LabelId) -> Expr {
        self.wrap(Type::UNIT, |value| ExprKind::Exit(label, value))
    }

    /// Moves the expression out, and leaves `()`.
    pub fn take(&mut self) -> Expr {
        let span = self.span;
        std::mem::replace(self, Expr::unit(span))
    }
}
