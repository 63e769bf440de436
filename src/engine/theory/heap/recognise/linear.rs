//! Linear forms in the unknowns of a rule, and arithmetic progressions for them to lie in.

use std::ops::{Add, Mul, Sub};

use super::MOST_LOOPS;

/// The most heaps that one move may leave.
pub const MOST_PARTS: usize = 5;

/// The unknowns are the heap's size, the loop variables, the tokens that a move removes, and its parts.
pub const HEAP: usize = 0;
pub const REMOVED: usize = 1 + MOST_LOOPS;
pub const UNKNOWNS: usize = REMOVED + 1 + MOST_PARTS;

/// Within these bounds, no step of the arithmetic here can overflow.
const GREATEST_FACTOR: i128 = 1 << 24;
const GREATEST_CONSTANT: i128 = 1 << 72;

pub type Factors = [i64; UNKNOWNS];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Linear {
    pub factors: Factors,
    pub constant: i128,
}

impl Linear {
    pub fn constant(constant: i128) -> Linear {
        Linear { constant, ..Linear::default() }
    }

    pub fn unknown(index: usize) -> Linear {
        Linear::from(std::array::from_fn(|other| (other == index).into()))
    }

    pub fn as_constant(&self) -> Option<i128> {
        (self.factors == [0; UNKNOWNS]).then_some(self.constant)
    }

    pub fn is_tame(&self) -> bool {
        self.factors.iter().all(|&factor| is_factor(factor.into()))
            && self.constant.abs() <= GREATEST_CONSTANT
    }
}

pub fn is_factor(number: i128) -> bool {
    number.abs() <= GREATEST_FACTOR
}

impl From<Factors> for Linear {
    fn from(factors: Factors) -> Linear {
        Linear { factors, constant: 0 }
    }
}

impl Add for Linear {
    type Output = Linear;

    fn add(self, other: Linear) -> Linear {
        let factors = std::array::from_fn(|index| self.factors[index] + other.factors[index]);
        Linear { factors, constant: self.constant + other.constant }
    }
}

impl Sub for Linear {
    type Output = Linear;

    fn sub(self, other: Linear) -> Linear {
        self + other * -1
    }
}

impl Mul<i64> for Linear {
    type Output = Linear;

    fn mul(self, by: i64) -> Linear {
        Linear { factors: self.factors.map(|factor| factor * by), constant: self.constant * i128::from(by) }
    }
}

/// The numbers between two bounds that have a given residue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progression {
    pub least: Option<i128>,
    pub most: Option<i128>,
    pub modulus: i128,
    pub residue: i128,
}

impl Progression {
    pub const ALL: Progression = Progression::between(None, None);

    pub const fn between(least: Option<i128>, most: Option<i128>) -> Progression {
        Progression { least, most, modulus: 1, residue: 0 }
    }

    pub const fn at_least(least: i128) -> Progression {
        Progression::between(Some(least), None)
    }

    pub const fn at_most(most: i128) -> Progression {
        Progression::between(None, Some(most))
    }

    pub const fn exactly(number: i128) -> Progression {
        Progression::between(Some(number), Some(number))
    }

    pub const fn congruent(residue: i128, modulus: i128) -> Progression {
        Progression { modulus, residue: residue.rem_euclid(modulus), ..Progression::ALL }
    }

    pub fn single(&self) -> Option<i128> {
        self.least.filter(|_| self.least == self.most)
    }

    pub fn count(&self) -> Option<i128> {
        Some((self.most? - self.least?) / self.modulus + 1)
    }

    pub fn contains(&self, number: i128) -> bool {
        self.least.is_none_or(|least| least <= number)
            && self.most.is_none_or(|most| number <= most)
            && (self.modulus == 1 || number.rem_euclid(self.modulus) == self.residue)
    }

    pub fn is_tame(&self) -> bool {
        is_factor(self.modulus)
            && self.least.iter().chain(&self.most).all(|bound| bound.abs() <= GREATEST_CONSTANT)
    }

    /// Each number times `by`, which is positive.
    pub fn scaled(self, by: i128) -> Progression {
        let (least, most) = (self.least.map(|least| least * by), self.most.map(|most| most * by));
        // Without a residue of its own, the scaled form is a multiple of `by` anyway.
        let (modulus, residue) =
            if self.modulus == 1 { (1, 0) } else { (self.modulus * by, self.residue * by) };
        Progression { least, most, modulus, residue }
    }

    /// The numbers x for which `factor * x + constant` is in this progression. `None` if there are none.
    pub fn solve(self, factor: i128, constant: i128) -> Option<Progression> {
        let (residue, modulus) = congruence(factor, self.residue - constant, self.modulus)?;
        let shifted = |bound: Option<i128>| bound.map(|bound| (bound - constant) * factor.signum());
        let (least, most) = if factor > 0 { (self.least, self.most) } else { (self.most, self.least) };
        let divided = |number: i128| if factor.abs() == 1 { number } else { number.div_euclid(factor.abs()) };
        let (least, most) = (shifted(least).map(|least| -divided(-least)), shifted(most).map(divided));
        Progression { least, most, modulus, residue }.tightened()
    }

    pub fn intersect(self, other: Progression) -> Option<Progression> {
        let (turns, repeat) = congruence(self.modulus, other.residue - self.residue, other.modulus)?;
        let (least, most) = (self.least.max(other.least), self.most.into_iter().chain(other.most).min());
        let (modulus, residue) = (self.modulus * repeat, self.residue + self.modulus * turns);
        Progression { least, most, modulus, residue }.tightened()
    }

    /// With bounds that are members.
    fn tightened(mut self) -> Option<Progression> {
        if self.modulus > 1 {
            self.least = self.least.map(|least| least + (self.residue - least).rem_euclid(self.modulus));
            self.most = self.most.map(|most| most - (most - self.residue).rem_euclid(self.modulus));
        }
        match self.least.zip(self.most) {
            Some((least, most)) if least > most => None,
            Some((least, most)) if least == most => Some(Progression::exactly(least)),
            _ => Some(self),
        }
    }
}

/// The solutions of `factor * x = target` modulo `modulus`, as a residue and its modulus.
fn congruence(factor: i128, target: i128, modulus: i128) -> Option<(i128, i128)> {
    if modulus == 1 {
        return Some((0, 1));
    }
    // Euclid's algorithm, keeping each remainder as a multiple of `factor`.
    let (mut last, mut next) = ((modulus, 0), (factor.rem_euclid(modulus), 1));
    while next.0 != 0 {
        let quotient = last.0 / next.0;
        (last, next) = (next, (last.0 - quotient * next.0, last.1 - quotient * next.1));
    }
    let ((divisor, inverse), target) = (last, target.rem_euclid(modulus));
    (target % divisor == 0)
        .then(|| ((target / divisor * inverse).rem_euclid(modulus / divisor), modulus / divisor))
}
