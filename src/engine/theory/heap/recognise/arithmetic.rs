//! Arithmetic on numbers that depend on the unknowns of a rule.

use smallvec::{SmallVec, smallvec};

use super::linear::{Linear, Progression, is_factor};
use super::region::Region;

/// The greatest modulus whose residues are taken one by one.
const GREATEST_MODULUS: i128 = 4096;

/// A linear form divided by a positive number, and rounded down.
#[derive(Clone, Copy)]
pub struct Quotient(pub Linear, pub i64);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operation {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftRight,
    BitAnd,
    Min,
    Max,
    Less,
    Greater,
    Equal,
}

impl Operation {
    /// In the order of their numbers.
    pub const ALL: [Operation; 12] = {
        use Operation::*;
        [Add, Subtract, Multiply, Divide, Remainder, ShiftRight, BitAnd, Min, Max, Less, Greater, Equal]
    };
}

/// Where the first lies in the progression, the result is the last.
type Results = SmallVec<[(Quotient, Progression, Quotient); 3]>;

pub fn arithmetic(operation: Operation, left: Quotient, right: Quotient) -> Option<Results> {
    let plainly = |result: Quotient| {
        (result.0.is_tame() && is_factor(result.1.into()))
            .then(|| smallvec![(Quotient::of(0), Progression::ALL, result)])
    };
    let factor =
        |number: Quotient| number.as_constant().filter(|&number| is_factor(number)).map(|it| it as i64);
    let by_sign = |below, level, above| {
        let difference = left.add(right.negated())?;
        let signs = [Progression::at_most(-1), Progression::exactly(0), Progression::at_least(1)];
        Some(match operation {
            Operation::Equal => {
                signs.into_iter().zip([below, level, above]).map(|(it, to)| (difference, it, to)).collect()
            }
            _ => smallvec![(difference, signs[0], below), (difference, Progression::at_least(0), above)],
        })
    };
    let (no, yes) = (Quotient::of(0), Quotient::of(1));
    match operation {
        Operation::Add => plainly(left.add(right)?),
        Operation::Subtract => plainly(left.add(right.negated())?),
        Operation::Multiply => {
            let (by, other) = factor(left).map(|by| (by, right)).or_else(|| Some((factor(right)?, left)))?;
            plainly(Quotient(other.whole()? * by, 1))
        }
        Operation::Divide => plainly(Quotient(left.0, left.1 * factor(right).filter(|&by| by > 0)?)),
        Operation::ShiftRight => {
            plainly(Quotient(left.0, left.1 << factor(right).filter(|by| (0..24).contains(by))?))
        }
        Operation::Remainder | Operation::BitAnd => {
            let modulus = right.as_constant()? + i128::from(operation == Operation::BitAnd);
            let is_residue = operation == Operation::Remainder || modulus.count_ones() == 1;
            let (whole, divisor) = (Quotient(left.0, 1), i128::from(left.1));
            let cycle = modulus.saturating_mul(divisor);
            let residue =
                |residue| (whole, Progression::congruent(residue, cycle), Quotient::of(residue / divisor));
            (is_residue && (1..=GREATEST_MODULUS).contains(&cycle)).then(|| (0..cycle).map(residue).collect())
        }
        Operation::Min => by_sign(left, right, right),
        Operation::Max => by_sign(right, left, left),
        Operation::Less => by_sign(yes, no, no),
        Operation::Greater => arithmetic(Operation::Less, right, left),
        Operation::Equal => by_sign(no, yes, no),
    }
}

impl Quotient {
    pub fn of(number: i128) -> Quotient {
        Quotient(Linear::constant(number), 1)
    }

    pub fn as_constant(self) -> Option<i128> {
        self.0.as_constant().map(|constant| constant.div_euclid(self.1.into()))
    }

    /// The same number as a linear form, if nothing is rounded.
    fn whole(self) -> Option<Linear> {
        if self.1 == 1 { Some(self.0) } else { self.as_constant().map(Linear::constant) }
    }

    pub fn plus(self, form: Linear) -> Quotient {
        Quotient(self.0 + form * self.1, self.1)
    }

    fn add(self, other: Quotient) -> Option<Quotient> {
        let sum = other.whole().map(|form| self.plus(form)).or_else(|| Some(other.plus(self.whole()?)))?;
        sum.0.is_tame().then_some(sum)
    }

    fn negated(self) -> Quotient {
        Quotient(Linear::constant((self.1 - 1).into()) - self.0, self.1)
    }

    /// The part of `region` where this number is one of `allowed`.
    pub fn within(self, region: Region, allowed: Progression) -> Option<Region> {
        if let Some(form) = self.whole() {
            return region.with(form, allowed);
        }
        let divisor = i128::from(self.1);
        let (least, most) =
            (allowed.least.map(|it| it * divisor), allowed.most.map(|it| it * divisor + divisor - 1));
        // A residue of a rounded number is no progression of the number itself.
        let is_inexact = region.is_inexact || allowed.modulus > 1;
        Region { is_inexact, ..region }.with(self.0, Progression::between(least, most))
    }
}
