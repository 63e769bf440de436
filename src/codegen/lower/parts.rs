//! Sums that are written out, as in `A(x) + k * B(y)` or `sum(A(x) for ...)`, are never built: they
//! become statements that hand each part to whatever wants the sum.

use super::Lowering;
use super::build::{fail, message, primitive, statements};
use super::streams::{lazy, replace_yield};
use crate::analysis::accumulated;
use crate::base::source::Span;
use crate::ir::library::Inline;
use crate::ir::types::Type;
use crate::ir::{BinaryOp, Comparison, Expr, ExprKind, GameId, Primitive, Variable};

/// Some copies of one term of a sum.
pub struct Part {
    /// An atom, and never negative.
    pub count: Expr,
    pub term: Term,
    pub span: Span,
}

pub enum Term {
    /// It has not been checked that the position exists.
    Position(GameId, Vec<Expr>),
    /// Any other expression of type `Game`.
    Game(Expr),
}

/// Whether `k * G` may be handed over part by part, which loses the order of a repeated sum.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Matters,
    Any,
}

impl Lowering<'_> {
    /// Statements that run `take` on each part of `sum`.
    pub(super) fn for_parts(
        &mut self,
        sum: Expr,
        order: Order,
        take: &mut dyn FnMut(&mut Self, Part) -> Expr,
    ) -> Expr {
        let once = Expr::int(1, sum.span);
        let parts = self.parts(sum, once, order);
        self.with_parts_taken(parts, take)
    }

    /// The same, for what [`Lowering::parts`] has made.
    pub(super) fn with_parts_taken(
        &mut self,
        mut parts: Expr,
        take: &mut dyn FnMut(&mut Self, Part) -> Expr,
    ) -> Expr {
        self.replace_parts(&mut parts, take);
        parts
    }

    fn replace_parts(&mut self, expr: &mut Expr, take: &mut dyn FnMut(&mut Self, Part) -> Expr) {
        let ExprKind::Primitive(marker @ (Primitive::Part(_) | Primitive::Summand), operands) =
            &mut expr.kind
        else {
            return expr.for_children_mut(|child| self.replace_parts(child, take));
        };
        let count = operands.remove(0);
        let term = match *marker {
            Primitive::Part(game) => Term::Position(game, std::mem::take(operands)),
            _ => Term::Game(operands.remove(0)),
        };
        *expr = take(self, Part { count, term, span: expr.span });
    }

    /// `sum` as statements, with a [`Primitive::Part`] or a [`Primitive::Summand`] for each part.
    pub(super) fn parts(&mut self, sum: Expr, count: Expr, order: Order) -> Expr {
        let span = sum.span;
        let mut block = Vec::new();
        let last = match sum.kind {
            ExprKind::Position(game, mut arguments) => {
                arguments.insert(0, count);
                primitive(Primitive::Part(game), arguments, Type::UNIT, span)
            }
            ExprKind::Star(nim, size) => {
                let size = self.hold(*size, &mut block);
                let heap = primitive(Primitive::Part(nim), vec![count, size.clone()], Type::UNIT, span);
                if size.as_scalar() == Some(0) {
                    Expr::unit(span)
                } else {
                    size.is(Comparison::NotEqual, 0).then(heap)
                }
            }
            ExprKind::Binary(BinaryOp::Add, left, right) => {
                block.push(self.parts(*left, count.clone(), order));
                self.parts(*right, count, order)
            }
            ExprKind::Binary(BinaryOp::Multiply, times, game) => {
                let times = self.hold(*times, &mut block).at(span);
                let problem = message("a game cannot be repeated a negative number of times: ", &times, span);
                block.push(times.is(Comparison::Less, 0).then(fail(problem, None, Type::UNIT)));
                let count = if count.as_scalar() == Some(1) {
                    times
                } else {
                    times.binary(BinaryOp::Multiply, count)
                };
                let count = self.hold(count, &mut block);
                match (order, &game.kind) {
                    (Order::Any, _) | (_, ExprKind::Position(..) | ExprKind::Star(..)) => {
                        self.parts(*game, count, order)
                    }
                    _ => primitive(Primitive::Summand, vec![count, *game], Type::UNIT, span),
                }
            }
            ExprKind::Builtin(builtin, mut games) if builtin.as_inline() == Some(Inline::Sum) => {
                match lazy(games.remove(0)) {
                    Expr { kind: ExprKind::Comprehension { mut body, .. }, .. } => {
                        replace_yield(&mut body, &mut |game| self.parts(game, count.clone(), order));
                        *body
                    }
                    games => self.each(games, |this, game| this.parts(game, count, order)),
                }
            }
            ExprKind::If(condition, then, otherwise) => condition
                .choose(self.parts(*then, count.clone(), order), self.parts(*otherwise, count, order)),
            ExprKind::Block(mut items) if let Some(sum) = accumulated(&items) => {
                items.pop();
                items.iter_mut().for_each(|item| {
                    item.rewrite(&mut |expr| match &mut expr.kind {
                        ExprKind::Let(local, added) if *local == sum => {
                            *expr = self.parts(added.take(), count.clone(), order)
                        }
                        ExprKind::Assign(assign) if assign.variable == Variable::Local(sum) => {
                            *expr = self.parts(assign.value.take(), count.clone(), order)
                        }
                        _ => {}
                    })
                });
                statements(items, span)
            }
            ExprKind::Block(items) if !items.is_empty() => {
                block = items;
                let last = block.pop().expect("the block has an item");
                self.parts(last, count, order)
            }
            ExprKind::Exit(..) | ExprKind::Fail { .. } => Expr { ty: Type::UNIT, ..sum },
            _ => primitive(Primitive::Summand, vec![count, sum], Type::UNIT, span),
        };
        if block.is_empty() {
            return last;
        }
        block.push(last);
        statements(block, span)
    }
}

/// Whether the expression is a position, or adds games up.
pub fn is_written_out(game: &Expr) -> bool {
    match &game.kind {
        ExprKind::Position(..) | ExprKind::Star(..) | ExprKind::Binary(..) => true,
        ExprKind::Builtin(builtin, _) => builtin.as_inline() == Some(Inline::Sum),
        ExprKind::Block(items) => items.last().is_some_and(is_written_out),
        _ => false,
    }
}
