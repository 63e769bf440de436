//! Linear forms: a weighted sum of variables and a constant, divided by a number and rounded down.

use std::rc::Rc;

use super::bdd::{self, Bdd, Columns, Level};
use crate::proof::halt::{Flow, Halt};

/// The prover's integers never wrap. This holds the product of an Int and a fraction that stands for a square root.
pub type Big = ethnum::I256;

/// Numbers stay below 2 to this power, so that no sum of them overflows.
const MOST_BITS: u32 = 224;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Form {
    /// By level. No weight is 0.
    pub terms: Rc<[(Level, Big)]>,
    pub constant: Big,
    /// Positive.
    pub divisor: Big,
    /// Wherever the form is used, the division leaves nothing over.
    pub is_exact: bool,
}

pub fn product(a: Big, b: Big) -> Flow<Big> {
    let bits = |n: Big| 256 - n.abs().leading_zeros();
    if bits(a) + bits(b) > MOST_BITS {
        Err(Halt::unreadable("a number that is too large"))
    } else {
        Ok(a * b)
    }
}

impl Form {
    pub fn of(n: impl Into<Big>) -> Form {
        Form::sum([], n.into())
    }

    pub fn sum(terms: impl IntoIterator<Item = (Level, Big)>, constant: Big) -> Form {
        let mut terms: Vec<(Level, Big)> = terms.into_iter().collect();
        terms.sort_by_key(|term| term.0);
        let runs =
            terms.chunk_by(|a, b| a.0 == b.0).map(|run| (run[0].0, run.iter().map(|term| term.1).sum()));
        Form {
            terms: runs.filter(|term: &(Level, Big)| term.1 != 0).collect(),
            constant,
            divisor: Big::ONE,
            is_exact: true,
        }
    }

    pub fn as_constant(&self) -> Option<Big> {
        self.terms.is_empty().then_some(self.constant)
    }

    pub fn columns(&self) -> Columns {
        self.terms.iter().fold(0, |columns, term| columns | 1 << bdd::column_of(term.0))
    }

    /// Bounds on its value, whatever the variables are.
    pub fn bounds(&self) -> (Big, Big) {
        let bound = |pick: fn(Big, Big) -> Big| {
            let sum: Big = self.terms.iter().map(|term| pick(term.1, Big::ZERO)).sum();
            (sum + self.constant).div_euclid(self.divisor)
        };
        (bound(Big::min), bound(Big::max))
    }

    /// Its value where only these variables, which ascend, are set.
    pub fn at(&self, set: &[Level]) -> Big {
        let sum: Big =
            self.terms.iter().filter(|term| set.binary_search(&term.0).is_ok()).map(|term| term.1).sum();
        (sum + self.constant).div_euclid(self.divisor)
    }

    /// One of the two must be exact.
    pub fn plus(&self, other: &Form) -> Flow<Form> {
        debug_assert!(self.is_exact || other.is_exact);
        let common = gcd(self.divisor, other.divisor);
        let (a, b) =
            (self.numerator_times(other.divisor / common)?, other.numerator_times(self.divisor / common)?);
        let sum = Form::sum(
            a.terms.iter().chain(b.terms.iter()).copied(),
            product(a.constant + b.constant, Big::ONE)?,
        );
        Ok(sum.over(product(self.divisor / common, other.divisor)?, self.is_exact && other.is_exact))
    }

    pub fn negated(&self) -> Form {
        let rounding = if self.is_exact { Big::ZERO } else { self.divisor - 1 };
        let terms = self.terms.iter().map(|&(level, weight)| (level, -weight)).collect();
        Form { terms, constant: rounding - self.constant, ..*self }
    }

    /// It must be exact.
    pub fn times(&self, factor: Big) -> Flow<Form> {
        debug_assert!(self.is_exact);
        let common = gcd(self.divisor, factor.abs());
        Ok(self.numerator_times(factor / common)?.over(self.divisor / common, true))
    }

    /// Rounded down. The divisor is positive.
    pub fn divided(&self, divisor: Big) -> Flow<Form> {
        Ok(self.clone().over(product(self.divisor, divisor)?, self.is_exact && divisor == 1))
    }

    /// The whole part, from the terms that the divisor divides, and the rest, which still has to be divided.
    pub fn parts(&self) -> (Form, Form) {
        let (whole, rest): (Vec<_>, Vec<_>) = self.terms.iter().partition(|term| term.1 % self.divisor == 0);
        let whole = whole.into_iter().map(|(level, weight): (Level, Big)| (level, weight / self.divisor));
        (Form::sum(whole, Big::ZERO), Form { terms: rest.into(), ..*self })
    }

    /// For each remainder of the division, where it is left. The divisor is small.
    pub fn residues(&self) -> Vec<Bdd> {
        let modulus = self.divisor.as_usize();
        let residue = |n: Big| n.rem_euclid(self.divisor).as_usize();
        let mut sets: Vec<Bdd> = (0..modulus).map(|left| Bdd::of(left == residue(self.constant))).collect();
        for &(level, weight) in self.terms.iter().rev() {
            let shift = modulus - residue(weight);
            sets = (0..modulus)
                .map(|left| Bdd::test(level, sets[(left + shift) % modulus], sets[left]))
                .collect();
        }
        sets
    }

    fn numerator_times(&self, factor: Big) -> Flow<Form> {
        if factor == 1 {
            return Ok(self.clone());
        }
        let terms = self.terms.iter().map(|&(level, weight)| Ok((level, product(weight, factor)?)));
        Ok(Form::sum(terms.collect::<Flow<Vec<_>>>()?, product(self.constant, factor)?))
    }

    /// Its numerator over another divisor. That is dropped if the terms which it does not divide make no difference.
    fn over(self, divisor: Big, is_exact: bool) -> Form {
        let form = Form { divisor, is_exact: is_exact || divisor == 1, ..self };
        if divisor == 1 {
            return form;
        }
        let (whole, rest) = form.parts();
        match rest.bounds() {
            (least, greatest) if least == greatest => Form { constant: least, ..whole },
            _ => form,
        }
    }
}

fn gcd(a: Big, b: Big) -> Big {
    if b == 0 { a } else { gcd(b, a % b) }
}
