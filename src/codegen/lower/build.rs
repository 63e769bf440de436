//! Short ways to write the low-level code that lowering makes.

use super::Lowering;
use crate::base::source::Span;
use crate::ir::library::Native;
use crate::ir::types::Type;
use crate::ir::{Assign, BinaryOp, Comparison, Expr, ExprKind, LocalId, Primitive, Range, Variable};
use crate::runtime::library::BUILTINS;

/// An Int expression, or a number.
pub trait Operand {
    fn expr(self, span: Span) -> Expr;
}

impl Operand for Expr {
    fn expr(self, _: Span) -> Expr {
        self
    }
}

impl Operand for &Expr {
    fn expr(self, _: Span) -> Expr {
        self.clone()
    }
}

impl Operand for i64 {
    fn expr(self, span: Span) -> Expr {
        Expr::int(self, span)
    }
}

pub fn primitive(primitive: Primitive, operands: Vec<Expr>, ty: Type, span: Span) -> Expr {
    Expr::new(ExprKind::Primitive(primitive, operands), ty, span)
}

pub fn native(function: Native, arguments: Vec<Expr>, ty: Type, span: Span) -> Expr {
    primitive(Primitive::Native(function), arguments, ty, span)
}

/// A block of statements, without a value.
pub fn statements(mut items: Vec<Expr>, span: Span) -> Expr {
    items.push(Expr::unit(span));
    Expr::block(items, span)
}

/// The one item of a block, apart from any `()`, or else the expression itself.
pub fn only(expr: &Expr) -> &Expr {
    let ExprKind::Block(items) = &expr.kind else { return expr };
    let mut statements = items.iter().filter(|item| item.as_scalar().is_none() || item.ty != Type::UNIT);
    if let (Some(statement), None) = (statements.next(), statements.next()) { only(statement) } else { expr }
}

pub fn brief(statement: Expr) -> Expr {
    statement.wrap(Type::UNIT, |statement| ExprKind::Primitive(Primitive::Brief, vec![*statement]))
}

/// `start..<end`
pub fn up_to(start: Expr, end: Expr) -> Expr {
    let span = start.span;
    Expr::new(ExprKind::Range(Box::new(Range { start, end, step: None, inclusive: false })), Type::INTS, span)
}

pub fn fail(message: Expr, hint: Option<&'static str>, ty: Type) -> Expr {
    message.wrap(ty, |message| ExprKind::Fail { message, hint })
}

/// `text` followed by an Int.
pub fn message(text: &str, number: &Expr, span: Span) -> Expr {
    Expr::text(text, span).binary(BinaryOp::Add, BUILTINS.call("str", vec![number.clone()], Type::STR, span))
}

impl Expr {
    pub(super) fn apply(&self, operation: Primitive) -> Expr {
        let ty = if matches!(operation, Primitive::Unlikely) { Type::BOOL } else { Type::INT };
        primitive(operation, vec![self.clone()], ty, self.span)
    }

    pub(super) fn with(&self, operation: Primitive, other: impl Operand) -> Expr {
        let ty = match operation {
            Primitive::Below => Type::BOOL,
            Primitive::Store(_) | Primitive::Bytes(_) | Primitive::Insert => Type::UNIT,
            _ => Type::INT,
        };
        primitive(operation, vec![self.clone(), other.expr(self.span)], ty, self.span)
    }

    pub(super) fn wrapping(&self, op: BinaryOp, other: impl Operand) -> Expr {
        self.with(Primitive::Wrapping(op), other)
    }

    pub(super) fn plus(&self, other: impl Operand) -> Expr {
        self.wrapping(BinaryOp::Add, other)
    }

    pub(super) fn minus(&self, other: impl Operand) -> Expr {
        self.wrapping(BinaryOp::Subtract, other)
    }

    pub(super) fn times(&self, other: impl Operand) -> Expr {
        self.wrapping(BinaryOp::Multiply, other)
    }

    pub(super) fn is(&self, op: Comparison, other: impl Operand) -> Expr {
        self.clone().compare(op, other.expr(self.span))
    }

    /// The word at this offset from the address.
    pub(super) fn word_at(&self, offset: usize) -> Expr {
        self.plus(offset as i64).apply(Primitive::Load(8))
    }

    pub(super) fn set_word_at(&self, offset: usize, value: impl Operand) -> Expr {
        self.plus(offset as i64).with(Primitive::Store(8), value)
    }

    /// `if self { statement }`, out of the way of the usual path.
    pub(super) fn seldom(&self, statement: Expr) -> Expr {
        self.apply(Primitive::Unlikely).then(statement)
    }

    /// Assigns to this expression, which is a mutable local.
    pub(super) fn set(&self, value: impl Operand) -> Expr {
        self.assign(None, value.expr(self.span))
    }

    pub(super) fn assign(&self, op: Option<BinaryOp>, value: Expr) -> Expr {
        let variable = Variable::Local(self.as_local().expect("only a local is assigned"));
        Expr::new(
            ExprKind::Assign(Box::new(Assign { variable, path: Vec::new(), op, value })),
            Type::UNIT,
            self.span,
        )
    }

    /// If this is a block, moves its statements to the end of `block`, and becomes its value.
    pub(super) fn peel_into(&mut self, block: &mut Vec<Expr>) {
        while let ExprKind::Block(items) = &mut self.kind
            && crate::analysis::accumulated(items).is_none()
            && let Some(last) = items.pop_if(|last| last.ty == self.ty)
        {
            block.append(items);
            *self = last;
        }
    }

    /// The fields of a tuple of scalars, or else the expression itself. It may be written more than once.
    pub(super) fn flattened(&self) -> Vec<Expr> {
        match &self.kind {
            _ if !self.ty.is_tuple_of_scalars() => vec![self.clone()],
            ExprKind::Tuple(fields) => fields.clone(),
            _ => {
                let field = |(index, &ty)| self.clone().wrap(ty, |tuple| ExprKind::Field(tuple, index));
                self.ty.fields().iter().enumerate().map(field).collect()
            }
        }
    }

    pub(super) fn as_local(&self) -> Option<LocalId> {
        if let ExprKind::Local(local) = self.kind { Some(local) } else { None }
    }
}

impl Lowering<'_> {
    /// Whether the expression can be written twice at no cost and with the same result.
    pub(super) fn is_atom(&self, expr: &Expr) -> bool {
        expr.as_scalar().is_some() || expr.as_local().is_some_and(|local| !self.scope.local(local).mutable)
    }

    /// Evaluates `value` at the end of `block`, and gives an atom that stands for it.
    pub(super) fn hold(&mut self, value: Expr, block: &mut Vec<Expr>) -> Expr {
        if self.is_atom(&value) { value } else { self.declare(value, false, block) }
    }

    /// As `hold`, for an Int that is needed throughout a routine.
    pub(super) fn park(&mut self, value: Expr, block: &mut Vec<Expr>) -> Expr {
        self.declare(value.apply(Primitive::Parked), false, block)
    }

    /// Adds `var x = initial` to `block`, and gives `x`.
    pub(super) fn variable(&mut self, initial: Expr, block: &mut Vec<Expr>) -> Expr {
        self.declare(initial, true, block)
    }

    fn declare(&mut self, value: Expr, mutable: bool, block: &mut Vec<Expr>) -> Expr {
        let local = self.scope.add_local("", value.ty, mutable);
        let read = Expr::local(local, value.ty, value.span);
        block.push(value.bind(local));
        read
    }

    /// A loop over `source` whose body is made from its item.
    pub(super) fn each(&mut self, source: Expr, body: impl FnOnce(&mut Self, Expr) -> Expr) -> Expr {
        let ty = source.ty.item().expect("a loop's source is a list");
        let item = self.scope.add_local("", ty, false);
        let body = body(self, Expr::local(item, ty, source.span));
        source.each(item, body)
    }

    /// As `repeat_while`, for a loop that is known to end soon.
    pub(super) fn briefly_while(&mut self, condition: Expr, mut body: Vec<Expr>) -> Expr {
        let (label, span) = (self.scope.add_label(), condition.span);
        body.insert(0, condition.negated().then(Expr::unit(span).exit(label)));
        brief(statements(body, span)).wrap(Type::UNIT, ExprKind::Loop).labelled(label)
    }

    /// `while condition { body }`
    pub(super) fn repeat_while(&mut self, condition: Expr, body: Vec<Expr>) -> Expr {
        let (label, span) = (self.scope.add_label(), condition.span);
        let turn = condition.choose(statements(body, span), Expr::unit(span).exit(label));
        turn.wrap(Type::UNIT, ExprKind::Loop).labelled(label)
    }
}
