//! Working out a term for many values of one variable at once: the lanes of a row, or the turns of a loop.
//!
//! The plan has checked that each result fits in 32 bits. Numbers past the last one wanted may be anything.

use crate::analysis::{Binary, Evaluator, Node, Term, Terms, Unary, Variable};
use crate::base::simd::with_bit_instructions;

/// Vectors are a multiple of this long, so that their loops have no remainder.
const ROUNDING: usize = 16;

pub struct Vectors {
    variable: Variable,
    first: i32,
    len: usize,
    /// For each term, its values and the moment from which they were known to be right.
    values: Vec<(Vec<i32>, u64)>,
    /// About the cycles that it has taken.
    pub work: u64,
}

#[derive(Clone, Copy)]
enum Operand<'a> {
    Same(i32),
    Each(&'a [i32]),
}

impl Vectors {
    pub fn new(variable: Variable, terms: &Terms) -> Vectors {
        Vectors { variable, first: 0, len: 0, values: vec![(Vec::new(), 0); terms.count()], work: 0 }
    }

    /// Gives the variable `count` values from `first` on.
    pub fn set(&mut self, scalars: &mut Evaluator, first: i32, count: usize) {
        let len = count.next_multiple_of(ROUNDING);
        if first != self.first || len != self.len {
            (self.first, self.len) = (first, len);
            scalars.touch(self.variable);
        }
    }

    /// The values of a term that has been [worked out](Vectors::of).
    #[inline]
    pub fn last(&self, term: Term) -> &[i32] {
        &self.values[term.index()].0
    }

    #[inline]
    pub fn of(&mut self, terms: &Terms, scalars: &mut Evaluator, term: Term) -> &[i32] {
        let (values, moment) = &self.values[term.index()];
        if values.len() != self.len || !scalars.is_fresh(terms, term, *moment) {
            self.work_out(terms, scalars, term);
        }
        self.last(term)
    }

    fn work_out(&mut self, terms: &Terms, scalars: &mut Evaluator, term: Term) {
        let mut out = std::mem::take(&mut self.values[term.index()].0);
        out.resize(self.len, 0);
        let mut prepare = |this: &mut Vectors, operand: Term| match terms.mentions(operand, this.variable) {
            true => {
                this.of(terms, scalars, operand);
                None
            }
            false => Some(scalars.value(terms, operand) as i32),
        };
        let mut cost = 1;
        match *terms.node(term) {
            _ if !terms.mentions(term, self.variable) => out.fill(prepare(self, term).unwrap_or(0)),
            Node::Variable(_) | Node::Constant(_) => count_from(&mut out, self.first),
            Node::Sum(number, ref summands) => {
                let same = summands
                    .iter()
                    .filter_map(|&(term, times)| Some(prepare(self, term)?.wrapping_mul(times as i32)));
                let mut start = Some(same.fold(number as i32, i32::wrapping_add));
                for &(term, times) in
                    summands.iter().filter(|summand| terms.mentions(summand.0, self.variable))
                {
                    add_multiple(&mut out, start.take(), self.last(term), times as i32);
                }
            }
            Node::Unary(Unary::Word, address)
                if let Some(slope @ (-1 | 1)) = terms.slope(address, self.variable) =>
            {
                prepare(self, address);
                let first = self.last(address)[0] as usize;
                let words = if slope == 1 {
                    first.checked_add(self.len).map(|end| first..end)
                } else {
                    first.checked_sub(self.len - 1).map(|low| low..first + 1)
                };
                match words.and_then(|words| terms.data.get(words)) {
                    Some(words) => copy_words(&mut out, words, slope),
                    None => cost = unary(&mut out, Unary::Word, self.last(address), &terms.data),
                }
            }
            Node::Unary(op, a) => {
                prepare(self, a);
                cost = unary(&mut out, op, self.last(a), &terms.data);
            }
            Node::Binary(op, a, b) => {
                let same = [a, b].map(|operand| prepare(self, operand));
                let operand = |same: Option<i32>, term| {
                    same.map_or_else(|| Operand::Each(self.last(term)), Operand::Same)
                };
                cost = binary(&mut out, op, operand(same[0], a), operand(same[1], b));
            }
        }
        self.work += 32 + cost * self.len as u64 / 16;
        self.values[term.index()] = (out, scalars.now());
    }
}

fn count_from(out: &mut [i32], first: i32) {
    with_bit_instructions(
        #[inline(always)]
        || {
            for (index, out) in out.iter_mut().enumerate() {
                *out = first.wrapping_add(index as i32)
            }
        },
    );
}

/// With a negative slope, the last comes first.
fn copy_words(out: &mut [i32], words: &[i64], slope: i64) {
    with_bit_instructions(
        #[inline(always)]
        || match slope {
            1 => out.iter_mut().zip(words).for_each(|(out, &word)| *out = word as i32),
            _ => out.iter_mut().zip(words.iter().rev()).for_each(|(out, &word)| *out = word as i32),
        },
    );
}

/// Adds to `start`, or else to what is there.
fn add_multiple(out: &mut [i32], start: Option<i32>, values: &[i32], times: i32) {
    with_bit_instructions(
        #[inline(always)]
        || match start {
            Some(start) => map(out, values, |_, a| a.wrapping_mul(times).wrapping_add(start)),
            None => map(out, values, |old, a| a.wrapping_mul(times).wrapping_add(old)),
        },
    );
}

#[inline(always)]
fn map(out: &mut [i32], a: &[i32], operation: impl Fn(i32, i32) -> i32) {
    for (out, &a) in out.iter_mut().zip(a) {
        *out = operation(*out, a);
    }
}

/// The greatest whole number that is not above `x`. Adding this constant leaves it in the low bits.
#[inline(always)]
fn floor(x: f64) -> i32 {
    (x.floor() + (3u64 << 51) as f64).to_bits() as i32
}

/// Returns about the cycles that sixteen results take.
fn unary(out: &mut [i32], op: Unary, a: &[i32], data: &[i64]) -> u64 {
    with_bit_instructions(
        #[inline(always)]
        || match op {
            Unary::IsNatural => map(out, a, |_, a| (a >= 0).into()),
            Unary::IsZero => map(out, a, |_, a| (a == 0).into()),
            Unary::Popcount => map(out, a, |_, a| a.max(0).count_ones() as i32),
            Unary::BitLength => map(out, a, |_, a| 32 - a.max(0).leading_zeros() as i32),
            Unary::SquareRoot => map(out, a, |_, a| floor(f64::from(a.max(0)).sqrt())),
            Unary::Word => map(out, a, |_, a| Unary::Word.apply(a.into(), data) as i32),
            Unary::TrailingZeros | Unary::IsPrime => map(out, a, |_, a| op.apply(a.into(), data) as i32),
        },
    );
    match op {
        Unary::IsPrime | Unary::TrailingZeros => 200,
        Unary::Word => 40,
        Unary::SquareRoot => 20,
        _ => 1,
    }
}

fn binary(out: &mut [i32], op: Binary, a: Operand, b: Operand) -> u64 {
    #[inline(always)]
    fn zip(out: &mut [i32], a: Operand, b: Operand, operation: impl Fn(i32, i32) -> i32) {
        match (a, b) {
            (Operand::Each(a), Operand::Same(b)) => map(out, a, |_, a| operation(a, b)),
            (Operand::Same(a), Operand::Each(b)) => map(out, b, |_, b| operation(a, b)),
            (Operand::Each(a), Operand::Each(b)) => {
                for ((out, &a), &b) in out.iter_mut().zip(a).zip(b) {
                    *out = operation(a, b);
                }
            }
            (Operand::Same(a), Operand::Same(b)) => out.fill(operation(a, b)),
        }
    }
    let quotient = |a: i32, b: i32| if b == 0 { 0 } else { floor(f64::from(a) / f64::from(b)) };
    with_bit_instructions(
        #[inline(always)]
        || match (op, a, b) {
            (Binary::Remainder, Operand::Each(a), Operand::Same(divisor @ 1..))
                if divisor.count_ones() == 1 =>
            {
                map(out, a, |_, a| a & (divisor - 1));
            }
            // For 15 bits, a reciprocal that has been rounded up gives the exact quotient in 32.
            (Binary::Remainder, Operand::Each(a), Operand::Same(divisor @ 1..0x8000))
                if a.iter().fold(0, |all, a| all | a) >> 15 == 0 =>
            {
                let places = 16 + divisor.ilog2();
                let inverse = (1u32 << places).div_ceil(divisor as u32);
                map(out, a, |_, a| {
                    a.wrapping_sub(
                        (((a as u32).wrapping_mul(inverse) >> places) as i32).wrapping_mul(divisor),
                    )
                });
            }
            (Binary::Divide | Binary::Remainder, Operand::Each(a), Operand::Same(divisor @ 1..)) => {
                // The half keeps the product clear of every whole number, by more than its rounding error.
                let inverse = 1.0 / f64::from(divisor);
                let (kept, times) = if op == Binary::Divide { (0, 1) } else { (-1, -divisor) };
                map(out, a, |_, a| {
                    floor((f64::from(a) + 0.5) * inverse).wrapping_mul(times).wrapping_add(a & kept)
                });
            }
            (Binary::Divide, ..) => zip(out, a, b, quotient),
            (Binary::Remainder, ..) => {
                zip(out, a, b, |a, b| if b == 0 { 0 } else { a.wrapping_sub(quotient(a, b).wrapping_mul(b)) })
            }
            (Binary::Multiply, ..) => zip(out, a, b, i32::wrapping_mul),
            (Binary::ShiftLeft, ..) => zip(out, a, b, |a, b| a << b.clamp(0, 31)),
            (Binary::ShiftRight, ..) => zip(out, a, b, |a, b| a >> b.clamp(0, 31)),
            (Binary::And, ..) => zip(out, a, b, |a, b| a & b),
            (Binary::Or, ..) => zip(out, a, b, |a, b| a | b),
            (Binary::Xor, ..) => zip(out, a, b, |a, b| a ^ b),
            (Binary::Min, ..) => zip(out, a, b, i32::min),
            (Binary::Max, ..) => zip(out, a, b, i32::max),
            (Binary::Gcd, ..) => {
                zip(out, a, b, |a, b| Binary::Gcd.apply(a.into(), b.into()).unwrap_or(0) as i32)
            }
        },
    );
    match op {
        Binary::Gcd => 500,
        Binary::Divide | Binary::Remainder => 6,
        _ => 1,
    }
}
