//! The library functions that are written out in place: folds, and arithmetic that is one instruction.

use super::Lowering;
use super::build::{fail, native, primitive, statements};
use super::streams::{at_least, lazy};
use crate::base::source::Span;
use crate::ir::library::{Implementation, Inline};
use crate::ir::types::{Type, TypeKind};
use crate::ir::{BinaryOp, Comparison, Expr, ExprKind, Primitive, UnaryOp};
use crate::runtime::{Handle, Set, operators};

/// A literal this short is added to a Set item by item, without being built.
const LONGEST_UNROLLED: usize = 8;

impl Lowering<'_> {
    pub(super) fn library_call(&mut self, call: &mut Expr) -> Option<Expr> {
        if let Some(generator) = self.generator(call) {
            return Some(generator);
        }
        let (ty, span) = (call.ty, call.span);
        let ExprKind::Builtin(builtin, arguments) = &mut call.kind else { return None };
        if let (name @ ("wins" | "loses"), Implementation::Native(ask)) =
            (builtin.name(), builtin.implementation)
        {
            return Some(self.outcome_of(ask, name == "loses", arguments[0].take(), span));
        }
        let (inline, name) = (builtin.as_inline()?, builtin.name());
        if inline == Inline::Sum && ty == Type::GAME {
            return Some(self.built_game(call.take()));
        }
        let mut first = arguments[0].take();
        if let (Inline::First | Inline::Last | Inline::Min | Inline::Max, [_], ExprKind::Items(map)) =
            (inline, &arguments[..], &mut first.kind)
            && matches!(map.ty.kind(), TypeKind::Map(..))
        {
            first = native(operators::MAP_ENDS, vec![map.take()], first.ty, span);
        }
        let second = arguments.get_mut(1).map(Expr::take);
        let block = &mut Vec::new();
        let result = match (inline, second) {
            (Inline::Sum, _) => self.accumulate(first, BinaryOp::Add, 0, span, block),
            (Inline::Product, _) => self.accumulate(first, BinaryOp::Multiply, 1, span, block),
            (Inline::Xor, _) => self.accumulate(first, BinaryOp::Xor, 0, span, block),
            (Inline::Min | Inline::Max, Some(second)) => self.extreme_of_two(inline, first, second, block),
            (Inline::Min | Inline::Max, None) => self.extreme(inline, first, empty(name, ty, span), block),
            (Inline::Any | Inline::All, _) => self.quantify(first, inline == Inline::Any),
            (Inline::Len, _) => self.len(first, block),
            (Inline::First, _) => self.first(first, empty(name, ty, span)),
            (Inline::Last, _) => self.last(first, empty(name, ty, span), block),
            (Inline::Count, Some(wanted)) => {
                let (xs, wanted) = (self.hold(first, block), self.hold(wanted, block));
                self.tally(xs, |x| x.compare(Comparison::Equal, wanted).apply(Primitive::Word), block)
            }
            (Inline::Set, _) => self.set(first, span, block),
            (Inline::Value, _) => self.value_of(first, span),
            (Inline::ToInt, _) => first.apply(Primitive::Word),
            (
                Inline::Abs
                | Inline::SquareRoot
                | Inline::Popcount
                | Inline::BitLength
                | Inline::TrailingZeros,
                _,
            ) => {
                let n = self.hold(first, block).at(span);
                arithmetic(inline, name, &n, block)
            }
            _ => unreachable!("`{name}` is a generator"),
        };
        block.push(result);
        Some(Expr::block(std::mem::take(block), span))
    }

    fn accumulate(&mut self, xs: Expr, op: BinaryOp, start: i64, span: Span, block: &mut Vec<Expr>) -> Expr {
        let total = self.variable(Expr::int(start, span), block);
        // The digits of a number add up to no more than the number.
        let is_safe = op == BinaryOp::Add
            && matches!(&xs.kind, ExprKind::Builtin(builtin, _) if builtin.as_inline() == Some(Inline::Digits));
        let each =
            self.each(
                lazy(xs),
                |_, x| if is_safe { total.set(total.plus(x)) } else { total.assign(Some(op), x) },
            );
        block.push(each);
        total
    }

    fn tally(&mut self, xs: Expr, weight: impl FnOnce(Expr) -> Expr, block: &mut Vec<Expr>) -> Expr {
        let total = self.variable(Expr::int(0, xs.span), block);
        let each = self.each(lazy(xs), |_, x| total.set(total.plus(weight(x))));
        block.push(each);
        total
    }

    fn extreme_of_two(&mut self, which: Inline, a: Expr, b: Expr, block: &mut Vec<Expr>) -> Expr {
        let (scalar, better) = match which {
            Inline::Min => (Primitive::Min, Comparison::Less),
            _ => (Primitive::Max, Comparison::Greater),
        };
        if !a.ty.is_counted() {
            let (ty, span) = (a.ty, a.span);
            return primitive(scalar, vec![a, b], ty, span);
        }
        let (a, b) = (self.hold(a, block), self.hold(b, block));
        b.is(better, &a).choose(b, a)
    }

    fn extreme(&mut self, which: Inline, xs: Expr, if_empty: Expr, block: &mut Vec<Expr>) -> Expr {
        let (ty, span) = (if_empty.ty, if_empty.span);
        let found = self.variable(Expr::bool(false, span), block);
        // An odd word is never released, so it can stand for a value of any type until there is one.
        let worst = if ty.is_counted() {
            1
        } else if which == Inline::Min {
            i64::MAX
        } else {
            i64::MIN
        };
        let best = self.variable(Expr::new(ExprKind::Scalar(worst), ty, span), block);
        let each = self.each(lazy(xs), |this, x| {
            let mut better = Vec::new();
            let chosen = this.extreme_of_two(which, best.clone(), x.clone(), &mut better);
            better.push(chosen);
            let better = Expr::block(better, span);
            let update = best.set(if ty.is_counted() { found.clone().choose(better, x) } else { better });
            statements(vec![update, found.set(Expr::bool(true, span))], span)
        });
        block.push(each);
        found.choose(best, if_empty)
    }

    /// `any` if `decisive` is true, else `all`.
    fn quantify(&mut self, xs: Expr, decisive: bool) -> Expr {
        let (label, span) = (self.scope.add_label(), xs.span);
        let stop = Expr::bool(decisive, span).exit(label);
        let each = self.each(xs, |_, x| if decisive { x } else { x.negated() }.then(stop));
        Expr::block(vec![each, Expr::bool(!decisive, span)], span).labelled(label)
    }

    fn len(&mut self, mut xs: Expr, block: &mut Vec<Expr>) -> Expr {
        self.expose(&mut xs);
        match xs.kind {
            ExprKind::Items(set) if set.ty == Type::SET => {
                let set = self.hold(*set, block);
                let word = set.apply(Primitive::Word);
                let is_large =
                    word.wrapping(BinaryOp::And, 1).is(Comparison::Equal, 0).apply(Primitive::Unlikely);
                is_large.choose(
                    native(operators::SIZE, vec![set], Type::INT, xs.span),
                    word.apply(Primitive::Popcount).minus(1),
                )
            }
            ExprKind::Items(collection) => native(operators::SIZE, vec![*collection], Type::INT, xs.span),
            ExprKind::Comprehension { .. } => self.tally(xs, |x| Expr::int(1, x.span), block),
            _ => xs.wrap(Type::INT, |xs| ExprKind::Primitive(Primitive::Length, vec![*xs])),
        }
    }

    fn first(&mut self, xs: Expr, if_empty: Expr) -> Expr {
        let (label, span) = (self.scope.add_label(), if_empty.span);
        let each = self.each(xs, |_, x| x.exit(label));
        Expr::block(vec![each, if_empty], span).labelled(label)
    }

    fn last(&mut self, xs: Expr, if_empty: Expr, block: &mut Vec<Expr>) -> Expr {
        // Reading a variable in place adds no reference to it.
        let xs = if matches!(xs.kind, ExprKind::Local(_) | ExprKind::Global(_)) {
            xs
        } else {
            self.hold(xs, block)
        };
        let len = self.hold(xs.apply(Primitive::Length), block);
        let item = xs.wrap(if_empty.ty, |xs| ExprKind::Index(xs, Box::new(len.minus(1))));
        len.is(Comparison::Equal, 0).choose(if_empty, item)
    }

    fn set(&mut self, members: Expr, span: Span, block: &mut Vec<Expr>) -> Expr {
        let empty = Expr::new(ExprKind::Scalar(Set::EMPTY.into_word() as i64), Type::SET, span);
        let set = self.variable(empty, block);
        match members.kind {
            ExprKind::List(items) if items.len() <= LONGEST_UNROLLED => {
                block.extend(items.into_iter().map(|member| set.with(Primitive::Insert, member)));
            }
            _ => {
                let each = self.each(lazy(members), |_, member| set.with(Primitive::Insert, member));
                block.push(each);
            }
        }
        set
    }
}

fn arithmetic(inline: Inline, name: &str, n: &Expr, block: &mut Vec<Expr>) -> Expr {
    let mut require = |least: i64| {
        let needed = if least == 0 { "a number that is not negative" } else { "a positive number" };
        block.push(at_least(n, least, &format!("`{name}` needs {needed}, but it is ")));
    };
    match inline {
        Inline::SquareRoot => {
            require(0);
            n.apply(Primitive::SquareRoot)
        }
        Inline::Popcount => {
            require(0);
            n.apply(Primitive::Popcount)
        }
        Inline::BitLength => {
            require(0);
            Expr::int(64, n.span).minus(n.apply(Primitive::LeadingZeros))
        }
        Inline::TrailingZeros => {
            require(1);
            n.apply(Primitive::TrailingZeros)
        }
        _ => {
            let negated = n.clone().wrap(Type::INT, |n| ExprKind::Unary(UnaryOp::Negate, n));
            n.with(Primitive::Max, negated).apply(Primitive::Assume(0, i64::MAX))
        }
    }
}

fn empty(name: &str, ty: Type, span: Span) -> Expr {
    let message = Expr::text(format!("`{name}` needs at least one item, but there are none"), span);
    fail(message, Some("test `len(xs) > 0` first"), ty)
}
