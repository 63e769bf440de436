//! Lists that need not be built: the library functions that make them become generators, and a loop
//! over a generator becomes the generator's own loop.

use super::Lowering;
use super::build::{fail, message, native, statements, up_to};
use crate::base::source::Span;
use crate::ir::library::{Implementation, Inline, Native};
use crate::ir::types::Type;
use crate::ir::{BinaryOp, Comparison, Expr, ExprKind, Primitive};
use crate::runtime::operators;

impl Lowering<'_> {
    /// A `For` whose source is a generator, as one loop.
    pub(super) fn fused_loop(&mut self, expr: &mut Expr) -> Option<Expr> {
        let ExprKind::For { item, source, body } = &mut expr.kind else { return None };
        self.expose(source);
        let ExprKind::Comprehension { body: generator, is_generator: true } = &mut source.kind else {
            return None;
        };
        let mut body = Some(body.take());
        replace_yield(generator, &mut |value| {
            let body = body.take().expect("a comprehension yields in one place");
            statements(vec![value.bind(*item), body], expr.span)
        });
        Some(generator.take())
    }

    /// Turns a call that makes a list into a generator, if it can be one.
    pub(super) fn expose(&mut self, source: &mut Expr) {
        while let Some(generator) = self.generator(source) {
            *source = generator;
        }
    }

    pub(super) fn generator(&mut self, call: &mut Expr) -> Option<Expr> {
        let (ty, span) = (call.ty, call.span);
        let ExprKind::Builtin(builtin, arguments) = &mut call.kind else { return None };
        let item = ty.item()?;
        let mut block = Vec::new();
        let each_item = match (builtin.implementation, arguments.as_mut_slice()) {
            (Implementation::Inline(Inline::List), [xs]) => return Some(eager(xs.take())),
            (Implementation::Inline(Inline::Enumerate), [xs]) => {
                self.enumerate(eager(xs.take()), item, &mut block)
            }
            (Implementation::Inline(Inline::Zip), [xs, ys]) => {
                self.zip(xs.take(), ys.take(), item, &mut block)
            }
            (Implementation::Inline(Inline::Digits), [n, base]) => {
                self.digits(n.take(), base.take(), &mut block)
            }
            (Implementation::Inline(Inline::Powers), [base, limit]) => {
                self.powers(base.take(), limit.take(), &mut block)
            }
            (Implementation::Lazy(start), _) => {
                self.cursor(start, std::mem::take(arguments), item, span, &mut block)
            }
            _ => return None,
        };
        block.push(each_item);
        let body = Box::new(statements(block, span));
        Some(Expr::new(ExprKind::Comprehension { body, is_generator: true }, ty, span))
    }

    fn enumerate(&mut self, xs: Expr, pair: Type, block: &mut Vec<Expr>) -> Expr {
        let span = xs.span;
        let next = self.variable(Expr::int(0, span), block);
        self.each(xs, |this, x| {
            let mut body = Vec::new();
            let index = this.hold(next.apply(Primitive::Assume(0, i64::MAX - 1)), &mut body);
            body.extend([
                next.set(index.plus(1)),
                yielding(Expr::new(ExprKind::Tuple(vec![index, x]), pair, span)),
            ]);
            statements(body, span)
        })
    }

    fn zip(&mut self, xs: Expr, ys: Expr, pair: Type, block: &mut Vec<Expr>) -> Expr {
        let span = xs.span;
        let lists = [self.hold(xs, block), self.hold(ys, block)];
        let shorter =
            lists[0].apply(Primitive::Length).with(Primitive::Min, lists[1].apply(Primitive::Length));
        self.each(up_to(Expr::int(0, span), shorter), |_, index| {
            let item = |(list, &ty): (Expr, &Type)| {
                list.wrap(ty, |list| ExprKind::Index(list, Box::new(index.clone())))
            };
            yielding(Expr::new(
                ExprKind::Tuple(lists.into_iter().zip(pair.fields()).map(item).collect()),
                pair,
                span,
            ))
        })
    }

    fn digits(&mut self, n: Expr, base: Expr, block: &mut Vec<Expr>) -> Expr {
        let (n, base) = (self.hold(n, block), self.hold(base, block));
        block.push(at_least(&n, 0, "`digits` needs a number that is not negative, but it is "));
        block.push(at_least(&base, 2, "`digits` needs a base of at least 2, but it is "));
        let rest = self.variable(n, block);
        let mut body = Vec::new();
        let quotient = self.hold(rest.wrapping(BinaryOp::Divide, &base), &mut body);
        let greatest = base.as_scalar().unwrap_or(i64::MAX).max(1) - 1;
        let digit =
            self.hold(rest.minus(quotient.times(&base)).apply(Primitive::Assume(0, greatest)), &mut body);
        body.extend([rest.set(quotient), yielding(digit)]);
        self.briefly_while(rest.is(Comparison::NotEqual, 0), body)
    }

    fn powers(&mut self, base: Expr, limit: Expr, block: &mut Vec<Expr>) -> Expr {
        let span = base.span;
        let (base, limit) = (self.hold(base, block), self.hold(limit, block));
        block.push(at_least(&base, 1, "`powers` needs a base of at least 1, but it is "));
        // Only a power up to this has a successor within the limit, so none overflows.
        let last = base
            .is(Comparison::Equal, 1)
            .choose(Expr::int(0, span), limit.clone().binary(BinaryOp::Divide, base.clone()));
        let last = self.hold(last, block);
        let next = self.variable(limit.is(Comparison::Greater, 0).apply(Primitive::Word), block);
        let mut body = Vec::new();
        let power = self.hold(next.apply(Primitive::Assume(1, i64::MAX)), &mut body);
        body.push(
            next.set(power.is(Comparison::LessOrEqual, last).choose(power.times(base), Expr::int(0, span))),
        );
        body.push(yielding(power));
        self.briefly_while(next.is(Comparison::NotEqual, 0), body)
    }

    fn cursor(
        &mut self,
        start: Native,
        arguments: Vec<Expr>,
        item: Type,
        span: Span,
        block: &mut Vec<Expr>,
    ) -> Expr {
        // The call's type is that of the list, from which the cursor learns what to make.
        let started = native(start, arguments, Type::list(item), span);
        let cursor = self.hold(Expr { ty: Type::CURSOR, ..Expr::block(vec![started], span) }, block);
        let current = yielding(native(operators::CURRENT, vec![cursor.clone()], item, span));
        self.repeat_while(native(operators::ADVANCE, vec![cursor], Type::BOOL, span), vec![current])
    }
}

fn yielding(item: Expr) -> Expr {
    item.wrap(Type::UNIT, ExprKind::Yield)
}

/// The check that a library function's argument is large enough.
pub fn at_least(n: &Expr, least: i64, problem: &str) -> Expr {
    match n.as_scalar() {
        Some(n) if n >= least => Expr::unit(Default::default()),
        _ => n.is(Comparison::Less, least).then(fail(message(problem, n, n.span), None, Type::UNIT)),
    }
}

/// A user's generator, as the list that is built before anything reads it.
fn eager(mut list: Expr) -> Expr {
    if let ExprKind::Comprehension { is_generator, .. } = &mut list.kind {
        *is_generator = false;
    }
    list
}

/// A list whose reader runs to its end and has no effects, so that it need not be built.
pub fn lazy(mut list: Expr) -> Expr {
    if let ExprKind::Comprehension { is_generator, .. } = &mut list.kind {
        *is_generator = true;
    }
    list
}

/// Replaces the `Yield` of the comprehension whose body this is.
pub fn replace_yield(body: &mut Expr, replace: &mut impl FnMut(Expr) -> Expr) {
    match &mut body.kind {
        ExprKind::Yield(item) => *body = replace(item.take()),
        ExprKind::Comprehension { .. } => {}
        _ => body.for_children_mut(|child| replace_yield(child, replace)),
    }
}
