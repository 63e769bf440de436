//! Stages numbers, conditions and sums of heaps.

use super::control::within;
use super::spellings::added_up;
use super::{Stager, number, unvalued};
use crate::base::error::{Error, Result};
use crate::base::source::Span;
use crate::codegen::lower::positions::addressed;
use crate::engine::theory::heap::{Operation, Recorder, not_linear};
use crate::ir::library::Inline;
use crate::ir::types::Type;
use crate::ir::{BinaryOp, Comparison, Expr, ExprKind, GameId, UnaryOp};
use crate::runtime::games::recording;

impl Stager<'_, '_> {
    pub(super) fn constant(&mut self, expr: &Expr) -> Result<Expr> {
        match self.fixed(expr)? {
            zero if zero.as_scalar() == Some(0) => Ok(number(Recorder::ZERO, expr.span)),
            nothing if nothing.ty == Type::GAME && nothing.as_scalar().is_some() => {
                Ok(number(Recorder::NOTHING, expr.span))
            }
            fixed if fixed.ty == Type::UNIT => Ok(unvalued(fixed)),
            fixed if !fixed.ty.is_counted() => Ok(self.call(recording::CONSTANT, [fixed], expr.span)),
            _ => {
                Err(Error::new("this is neither a number nor a sum of heaps that is written out")
                    .at(expr.span))
            }
        }
    }

    pub(super) fn position(&mut self, game: GameId, arguments: &[Expr], span: Span) -> Result<Expr> {
        let varying = arguments.iter().position(|argument| self.is_dynamic(argument));
        let heap = if game == self.own.0 { Some(self.own.1) } else { varying };
        let fixed = |(index, argument): (usize, &Expr)| {
            if Some(index) == heap && argument.ty == Type::INT {
                Ok(number(0, span))
            } else {
                self.fixed(argument)
            }
        };
        let words = addressed(game, arguments.iter().enumerate().map(fixed).collect::<Result<_>>()?, span);
        let size = heap.map_or(Ok(number(Recorder::ZERO, span)), |heap| self.stage(&arguments[heap]))?;
        let heap = Expr::int(heap.map_or(-1, |heap| heap as i64), span);
        Ok(self.call(recording::HEAP, [size, heap].into_iter().chain(words), span))
    }

    pub(super) fn operation(&mut self, expr: &Expr) -> Result<Expr> {
        let span = expr.span;
        let int = |n| Expr::int(n, span);
        match &expr.kind {
            ExprKind::Unary(UnaryOp::Negate, operand) => {
                self.apply(Operation::Subtract, &int(0), operand, span)
            }
            ExprKind::Unary(UnaryOp::Not, operand) => self.apply(Operation::Subtract, &int(1), operand, span),
            ExprKind::Binary(op, left, right) => self.binary(*op, left, right, span),
            ExprKind::Compare(op, left, right) if !left.ty.is_counted() => {
                self.comparison(*op, left, right, span)
            }
            ExprKind::Contains { item, collection } => self.contains(item, collection),
            ExprKind::Builtin(builtin, arguments) => {
                match (builtin.as_inline(), &arguments[..]) {
                    (Some(Inline::Min), [left, right]) => self.apply(Operation::Min, left, right, span),
                    (Some(Inline::Max), [left, right]) => self.apply(Operation::Max, left, right, span),
                    (Some(Inline::Abs), [operand]) => self.apply(
                        Operation::Max,
                        operand,
                        &int(0).binary(BinaryOp::Subtract, operand.clone()),
                        span,
                    ),
                    (Some(Inline::Sum), [games])
                        if expr.ty == Type::GAME
                            && let Some(sum) = added_up(games) =>
                    {
                        self.stage(&sum)
                    }
                    (Some(Inline::ToInt), [operand]) => self.stage(operand),
                    _ => Err(Error::new(format!("`{}` is applied to something that varies", builtin.name()))
                        .at(span)),
                }
            }
            _ => Err(not_linear().at(span)),
        }
    }

    fn binary(&mut self, op: BinaryOp, left: &Expr, right: &Expr, span: Span) -> Result<Expr> {
        let operation = match op {
            BinaryOp::Add => Operation::Add,
            BinaryOp::Subtract => Operation::Subtract,
            BinaryOp::Multiply if !self.is_dynamic(left) || !self.is_dynamic(right) => Operation::Multiply,
            _ if self.is_dynamic(right) => return Err(not_linear().at(span)),
            BinaryOp::Divide => Operation::Divide,
            BinaryOp::Remainder => Operation::Remainder,
            BinaryOp::ShiftRight => Operation::ShiftRight,
            BinaryOp::And => Operation::BitAnd,
            _ => return Err(not_linear().at(span)),
        };
        self.apply(operation, left, right, span)
    }

    fn comparison(&mut self, op: Comparison, left: &Expr, right: &Expr, span: Span) -> Result<Expr> {
        let operation = match op {
            Comparison::Equal | Comparison::NotEqual => Operation::Equal,
            Comparison::Less | Comparison::GreaterOrEqual => Operation::Less,
            Comparison::Greater | Comparison::LessOrEqual => Operation::Greater,
        };
        let holds = self.apply(operation, left, right, span)?;
        Ok(match op {
            Comparison::Equal | Comparison::Less | Comparison::Greater => holds,
            _ => self.applied(Operation::Equal, [holds, number(Recorder::ZERO, span)], span),
        })
    }

    fn contains(&mut self, item: &Expr, collection: &Expr) -> Result<Expr> {
        let span = collection.span;
        match &collection.kind {
            ExprKind::Range(range) if range.step.is_none() => self.stage(
                &item.is(Comparison::GreaterOrEqual, &range.start).and(item.is(within(range), &range.end)),
            ),
            _ if collection.ty == Type::INTS || collection.ty == Type::SET => {
                let mut list = self.fixed(collection)?;
                if list.ty == Type::SET {
                    list = list.wrap(Type::INTS, ExprKind::Items);
                }
                self.stage(item).map(|item| self.call(recording::CONTAINS, [item, list], span))
            }
            _ => Err(not_linear().at(span)),
        }
    }

    fn apply(&mut self, operation: Operation, left: &Expr, right: &Expr, span: Span) -> Result<Expr> {
        let operands = [self.stage(left)?, self.stage(right)?];
        Ok(self.applied(operation, operands, span))
    }

    fn applied(&self, operation: Operation, [left, right]: [Expr; 2], span: Span) -> Expr {
        self.call(recording::APPLY, [number(operation as usize, span), left, right], span)
    }
}
