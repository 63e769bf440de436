//! A loop that tests one bit of a mask in each turn, as in `for i in 0..<n if mask >> i & 1 == 1`, jumps
//! to the turns that pass. The test is a branch that no processor predicts.

use super::Lowering;
use super::build::{only, statements};
use crate::ir::types::Type;
use crate::ir::{BinaryOp, Comparison, Expr, ExprKind, LocalId, Primitive};

/// `mask >> i & window` is, or is not, `bits`.
struct Test<'a> {
    mask: &'a Expr,
    window: u8,
    bits: u8,
    equal: bool,
}

impl Lowering<'_> {
    pub(super) fn bit_loop(&mut self, expr: &mut Expr) -> Option<Expr> {
        let ExprKind::For { item, source, body } = &mut expr.kind else { return None };
        let ExprKind::Range(range) = &mut source.kind else { return None };
        let test = Test::of(filter(body)?, *item)?;
        if range.step.is_some() || !self.is_atom(test.mask) || test.mask.as_local() == Some(*item) {
            return None;
        }
        let (span, mut block, done) = (expr.span, Vec::new(), self.scope.add_label());
        let (start, end) =
            (self.hold(range.start.take(), &mut block), self.hold(range.end.take(), &mut block));
        let past = if range.inclusive { Comparison::Greater } else { Comparison::GreaterOrEqual };
        block.push(start.is(past, &end).then(Expr::unit(span).exit(done)));
        let last = self.hold(end.minus(i64::from(!range.inclusive)), &mut block);
        // Outside these turns the test may fail with an error, so none is passed over.
        let fits = start
            .is(Comparison::GreaterOrEqual, 0)
            .and(last.is(Comparison::Less, 63 - i64::from(test.window.ilog2())));
        let passing = test.passing().wrapping(BinaryOp::Or, i64::MIN);
        let passing = self.hold(fits.choose(passing, Expr::int(-1, span)), &mut block);

        let (next, mut turn) = (self.variable(start.clone(), &mut block), Vec::new());
        let skipped = passing.wrapping(BinaryOp::ShiftRight, &next).apply(Primitive::TrailingZeros);
        let found = self.hold(next.plus(skipped), &mut turn);
        let least = start.as_scalar().unwrap_or(i64::MIN);
        let greatest = end.as_scalar().map_or(i64::MAX, |end| end.saturating_sub((!range.inclusive).into()));
        turn.extend([
            found.is(Comparison::Greater, &last).then(Expr::unit(span).exit(done)),
            found.apply(Primitive::Assume(least, greatest.max(least))).bind(*item),
            body.take(),
            found.is(Comparison::Equal, &last).then(Expr::unit(span).exit(done)),
            next.set(found.plus(1)),
        ]);
        block.push(statements(turn, span).wrap(Type::UNIT, ExprKind::Loop));
        Some(statements(block, span).labelled(done))
    }
}

/// A condition that is tested first in each turn, and without which the turn does nothing.
fn filter(body: &Expr) -> Option<&Expr> {
    match &only(body).kind {
        ExprKind::Labelled(_, body) => filter(body),
        ExprKind::If(condition, _, otherwise) if otherwise.as_scalar() == Some(0) => {
            Some(filter(condition).unwrap_or(condition))
        }
        _ => None,
    }
}

impl Test<'_> {
    fn of(condition: &Expr, item: LocalId) -> Option<Test<'_>> {
        let ExprKind::Compare(comparison, left, right) = &condition.kind else { return None };
        let byte = |expr: &Expr| u8::try_from(expr.as_scalar()?).ok();
        let placed = |expr| shifted(expr, BinaryOp::ShiftLeft, item).and_then(byte);
        let (mask, window, bits) = match &left.kind {
            ExprKind::Binary(BinaryOp::Remainder, a, b) if b.as_scalar() == Some(2) => {
                (shifted(a, BinaryOp::ShiftRight, item)?, 1, byte(right)?)
            }
            ExprKind::Binary(BinaryOp::And, a, b) => [(a, b), (b, a)].into_iter().find_map(|(a, b)| {
                match shifted(a, BinaryOp::ShiftRight, item) {
                    Some(mask) => Some((mask, byte(b)?, byte(right)?)),
                    None if right.as_scalar() == Some(0) => Some((&**a, placed(b)?, 0)),
                    None => Some((&**a, placed(b)?, placed(right)?)),
                }
            })?,
            _ => return None,
        };
        let equal = match comparison {
            Comparison::Equal => true,
            Comparison::NotEqual => false,
            Comparison::Greater if bits == 0 => false,
            _ => return None,
        };
        (window != 0 && bits & !window == 0).then_some(Test { mask, window, bits, equal })
    }

    /// A word with bit i set if turn i passes.
    fn passing(&self) -> Expr {
        let agreeing = crate::base::arithmetic::ones(self.window.into()).map(|place| {
            let flip = i64::from(self.bits >> place & 1) - 1;
            self.mask.wrapping(BinaryOp::ShiftRight, place as i64).wrapping(BinaryOp::Xor, flip)
        });
        let all = agreeing.reduce(|a, b| a.wrapping(BinaryOp::And, b)).expect("the window has a bit");
        all.wrapping(BinaryOp::Xor, i64::from(self.equal) - 1)
    }
}

/// The `x` in `x << item` or `x >> item`.
fn shifted(expr: &Expr, direction: BinaryOp, item: LocalId) -> Option<&Expr> {
    match &expr.kind {
        ExprKind::Binary(op, x, places) if *op == direction && places.as_local() == Some(item) => Some(x),
        _ => None,
    }
}
