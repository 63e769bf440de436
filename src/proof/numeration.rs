//! Ways of writing numbers. Each has ascending place values, and a number takes as much as it can of each in turn.

use std::fmt;

use ethnum::I256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Numeration {
    Base(u64),
    /// The remainder by this number, and then the quotient in binary.
    Split(u64),
    /// Ostrowski's, for the square root of this number, which has no square factor. For 5 it is Zeckendorf's, whose
    /// place values are the Fibonacci numbers.
    Root(u64),
}

impl Numeration {
    pub const BINARY: Numeration = Numeration::Base(2);
    pub const ZECKENDORF: Numeration = Numeration::Root(5);
    pub const PELL: Numeration = Numeration::Root(2);

    /// One in which the remainder by `modulus` is easy to read.
    pub fn for_modulus(modulus: u64) -> Numeration {
        let is_base = |base: &u64| base.pow(modulus.ilog(*base)) == modulus && modulus > base * base;
        (3..=16).find(is_base).map_or(Numeration::Split(modulus), Numeration::Base)
    }

    /// One in which multiples of the square root of `k` are easy to read. `k` is small, and no square.
    pub fn for_root(k: u64) -> Numeration {
        let factor = (1..=k.isqrt()).rev().find(|factor| k.is_multiple_of(factor * factor)).unwrap_or(1);
        Numeration::Root(k / (factor * factor))
    }

    /// The place values, from 1 to the first that is above `greatest`.
    pub fn places(self, greatest: I256) -> Vec<I256> {
        let mut quotients: Box<dyn Iterator<Item = u64>> = match self {
            Numeration::Base(base) => Box::new(std::iter::repeat(base)),
            Numeration::Split(modulus) => Box::new([modulus].into_iter().chain(std::iter::repeat(2))),
            Numeration::ZECKENDORF => Box::new([2].into_iter().chain(std::iter::repeat(1))),
            Numeration::Root(k) => Box::new(continued_fraction(k).skip(1)),
        };
        let (mut before, mut places) = (I256::ZERO, vec![I256::ONE]);
        while let Some(&last) = places.last().filter(|&&last| last <= greatest) {
            let next = last * I256::from(quotients.next().expect("they never end"));
            places.push(if matches!(self, Numeration::Root(_)) { next + before } else { next });
            before = last;
        }
        places.dedup();
        places
    }
}

/// The partial quotients of the square root of `k`, which is no square.
fn continued_fraction(k: u64) -> impl Iterator<Item = u64> {
    let next = move |&(offset, divisor, quotient): &(u64, u64, u64)| {
        let offset = divisor * quotient - offset;
        let divisor = (k - offset * offset) / divisor;
        Some((offset, divisor, (k.isqrt() + offset) / divisor))
    };
    std::iter::successors(Some((0, 1, k.isqrt())), next).map(|state| state.2)
}

/// A fraction so near the square root of `k` that their multiples by any n with `|n| <= greatest` round down alike:
/// no fraction with a smaller denominator lies between a number and a convergent of its continued fraction.
pub fn convergent(k: u64, greatest: I256) -> (I256, I256) {
    let (mut before, mut last) = ((I256::ZERO, I256::ONE), (I256::ONE, I256::ZERO));
    for quotient in continued_fraction(k).map(I256::from) {
        (before, last) = (last, (quotient * last.0 + before.0, quotient * last.1 + before.1));
        if last.1 > greatest {
            break;
        }
    }
    last
}

impl fmt::Display for Numeration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Numeration::BINARY => f.write_str("binary digits"),
            Numeration::ZECKENDORF => f.write_str("Zeckendorf digits"),
            Numeration::PELL => f.write_str("Pell digits"),
            Numeration::Base(base) => write!(f, "digits in base {base}"),
            Numeration::Split(modulus) => write!(f, "remainders and quotients by {modulus}"),
            Numeration::Root(k) => write!(f, "Ostrowski digits for the square root of {k}"),
        }
    }
}
