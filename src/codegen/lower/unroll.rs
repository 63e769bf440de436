//! Writing out a loop over a short list or range, such as a piece's directions, once for each item.

use hashbrown::HashMap;

use super::Lowering;
use super::build::statements;
use crate::base::source::Span;
use crate::ir::library::Inline;
use crate::ir::{BinaryOp, Comparison, Expr, ExprKind, LocalId, Primitive};
use crate::runtime::{List, ValueRef};

/// The copies of one loop's body may have this many nodes in all.
const LARGEST_UNROLLED: usize = 400;
const LONGEST_RANGE: i64 = 6;
const LONGEST_LIST: usize = 16;

/// Lowest first.
static DIGITS_BY_NUMBER: [[u8; 4]; 10_000] = {
    let (mut digits, mut n) = ([[0; 4]; 10_000], 0);
    while n < 10_000 {
        digits[n] = [(n % 10) as u8, (n / 10 % 10) as u8, (n / 100 % 10) as u8, (n / 1000) as u8];
        n += 1;
    }
    digits
};

impl Lowering<'_> {
    pub(super) fn unroll(&mut self, expr: &mut Expr) {
        expr.rewrite(&mut |expr| {
            if let ExprKind::For { item, source, body } = &expr.kind
                && let Some(items) = self.known_items(source)
                && items.len() * body.size() <= LARGEST_UNROLLED
                && !body.any(&mut |expr| matches!(expr.kind, ExprKind::Yield(_)))
            {
                let mut block = Vec::new();
                let items: Vec<Expr> = items
                    .into_iter()
                    .map(|value| if value.is_literal() { value } else { self.hold(value, &mut block) })
                    .collect();
                let turn = |value: Expr| statements(vec![value.bind(*item), (**body).clone()], expr.span);
                block.extend(items.into_iter().map(|value| self.with_fresh_locals(turn(value))));
                *expr = statements(block, expr.span);
            }
        });
        self.propagate(expr);
    }

    /// A loop over the decimal digits of a number takes them four at a time from a table, as long as there are four.
    pub(super) fn unroll_digits(&mut self, expr: &mut Expr) -> Option<Expr> {
        let ExprKind::For { item, source, body } = &mut expr.kind else { return None };
        let ExprKind::Builtin(builtin, operands) = &mut source.kind else { return None };
        let is_decimal = builtin.as_inline() == Some(Inline::Digits) && operands[1].as_scalar() == Some(10);
        let is_simple =
            |expr: &Expr| !matches!(expr.kind, ExprKind::Yield(_) | ExprKind::For { .. } | ExprKind::Loop(_));
        if !is_decimal
            || body.size() > LARGEST_UNROLLED / 2
            || body.any(&mut |expr| !is_simple(expr))
            || self.narrowing.is_some()
        {
            return None;
        }
        let (span, mut block, mut turn) = (expr.span, Vec::new(), Vec::new());
        let rest = self.variable(operands[0].take(), &mut block);
        let quotient = self.hold(rest.wrapping(BinaryOp::Divide, 10_000), &mut turn);
        let digits = self.hold(
            rest.minus(quotient.times(10_000)).times(4).plus(DIGITS_BY_NUMBER.as_ptr() as i64),
            &mut turn,
        );
        turn.push(rest.set(quotient));
        for place in 0..4 {
            let digit = digits.plus(place).apply(Primitive::Load(1)).apply(Primitive::Assume(0, 9));
            turn.push(self.with_fresh_locals(statements(vec![digit.bind(*item), (**body).clone()], span)));
        }
        block.push(self.briefly_while(rest.is(Comparison::GreaterOrEqual, 1000), turn));
        operands[0] = rest.at(operands[0].span);
        block.push(self.fused_loop(expr)?);
        Some(statements(block, span))
    }

    /// The items of a short list or range that is written out or known now.
    fn known_items(&self, source: &Expr) -> Option<Vec<Expr>> {
        match &source.kind {
            ExprKind::List(items) if source.is_literal() || source.ty.item()?.scalars().is_some() => {
                Some(items.clone())
            }
            ExprKind::Range(range) if range.step.is_none() => {
                let (start, end) =
                    (range.start.as_scalar()?, range.end.as_scalar()?.checked_add(range.inclusive.into())?);
                (end.checked_sub(start)? <= LONGEST_RANGE)
                    .then(|| (start..end).map(|n| Expr::int(n, source.span)).collect())
            }
            &ExprKind::Global(global) => {
                let list = (self.unit.value)(global)?;
                let list = list.view();
                let list = Some(list.get::<List>()).filter(|list| list.len() <= LONGEST_LIST)?;
                list.item_type()
                    .scalars()
                    .map(|_| list.iter().map(|item| literal(item, source.span)).collect())
            }
            _ => None,
        }
    }

    fn with_fresh_locals(&mut self, mut copy: Expr) -> Expr {
        let mut fresh: HashMap<LocalId, LocalId> = HashMap::new();
        copy.walk(&mut |expr| {
            if let ExprKind::Let(local, _) | ExprKind::For { item: local, .. } = expr.kind {
                let old = self.scope.local(local).clone();
                fresh.insert(local, self.scope.add_local(&old.name, old.ty, old.mutable));
            }
        });
        copy.rename_locals(|local| fresh.get(&local).copied().unwrap_or(local));
        copy
    }
}

/// Of a scalar, or a tuple of them.
fn literal(value: ValueRef, span: Span) -> Expr {
    let kind = match value.ty().is_counted() {
        true => ExprKind::Tuple(value.fields().map(|field| literal(field, span)).collect()),
        false => ExprKind::Scalar(value.scalar()),
    };
    Expr::new(kind, value.ty(), span)
}
