//! The least and greatest values that terms can take, given those of their variables.

use hashbrown::HashMap;

use super::{Binary, Node, Term, Terms, Unary, Variable};

/// Both ends are included. An end that has reached the limit of an `i64` stands for any number beyond.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub least: i64,
    pub greatest: i64,
}

impl Interval {
    pub const ANY: Interval = Interval { least: i64::MIN, greatest: i64::MAX };

    pub const fn new(least: i64, greatest: i64) -> Interval {
        Interval { least, greatest }
    }

    pub const fn exactly(number: i64) -> Interval {
        Interval::new(number, number)
    }

    pub fn union(self, other: Interval) -> Interval {
        Interval::new(self.least.min(other.least), self.greatest.max(other.greatest))
    }

    pub fn contains(self, number: i64) -> bool {
        self.least <= number && number <= self.greatest
    }

    pub fn includes(self, other: Interval) -> bool {
        self.union(other) == self
    }

    /// How many numbers it holds. It saturates.
    pub fn size(self) -> u64 {
        self.greatest.abs_diff(self.least).saturating_add(1)
    }

    pub fn is_bounded(self) -> bool {
        self.least > i64::MIN && self.greatest < i64::MAX
    }

    fn magnitude(self) -> i64 {
        self.least.saturating_abs().max(self.greatest.saturating_abs())
    }

    /// For an operation that is monotone in each operand.
    fn corners(self, other: Interval, operation: impl Fn(i64, i64) -> Option<i64>) -> Interval {
        let ends = |of: Interval| [of.least, of.greatest];
        let corners = ends(self).into_iter().flat_map(|a| ends(other).map(|b| operation(a, b)));
        corners
            .map(|corner| corner.map_or(Interval::ANY, Interval::exactly))
            .reduce(Interval::union)
            .unwrap_or(self)
    }
}

/// The intervals of terms, worked out as they are asked for.
#[derive(Clone, Default)]
pub struct Intervals {
    variables: Vec<Interval>,
    known: HashMap<Term, Interval>,
}

impl Intervals {
    pub fn set(&mut self, variable: Variable, interval: Interval) {
        self.variables.resize(self.variables.len().max(variable + 1), Interval::ANY);
        self.variables[variable] = interval;
        self.known.clear();
    }

    /// It is not [bounded](Interval::is_bounded) if any part of the term may overflow.
    pub fn of(&mut self, terms: &Terms, term: Term) -> Interval {
        if let Some(&known) = self.known.get(&term) {
            return known;
        }
        let is_bounded = terms.operands(term).iter().all(|&operand| self.of(terms, operand).is_bounded());
        let interval = match *terms.node(term) {
            _ if !is_bounded => Interval::ANY,
            Node::Sum(number, ref summands) => {
                summands.iter().fold(Interval::exactly(number), |sum, &(a, times)| {
                    let added = self.of(terms, a).corners(Interval::exactly(times), i64::checked_mul);
                    if sum.is_bounded() && added.is_bounded() {
                        sum.corners(added, i64::checked_add)
                    } else {
                        Interval::ANY
                    }
                })
            }
            Node::Variable(variable) => self.variables.get(variable).copied().unwrap_or(Interval::ANY),
            Node::Constant(_) => Interval::ANY,
            Node::Unary(op, a) => unary(op, self.of(terms, a), &terms.data),
            Node::Binary(op, a, b) => binary(op, self.of(terms, a), self.of(terms, b)),
        };
        self.known.insert(term, interval);
        interval
    }
}

fn unary(op: Unary, a: Interval, data: &[i64]) -> Interval {
    match op {
        Unary::IsNatural | Unary::BitLength | Unary::SquareRoot => {
            Interval::new(op.apply(a.least, data), op.apply(a.greatest, data))
        }
        Unary::IsZero => Interval::new((a == Interval::exactly(0)).into(), a.contains(0).into()),
        Unary::IsPrime => Interval::new(0, 1),
        Unary::Popcount | Unary::TrailingZeros => Interval::new(0, Unary::BitLength.apply(a.greatest, data)),
        // An address just outside the data stands for all of those, which read as 0.
        Unary::Word => {
            let [first, last] = [a.least, a.greatest].map(|address| address.clamp(-1, data.len() as i64));
            let words = (first..=last).map(|address| Interval::exactly(op.apply(address, data)));
            words.reduce(Interval::union).unwrap_or(Interval::ANY)
        }
    }
}

fn binary(op: Binary, a: Interval, b: Interval) -> Interval {
    let within = |magnitude: i64| Interval::new(-magnitude, magnitude);
    let all_bits = || i64::MAX >> (a.magnitude() | b.magnitude() | 1).leading_zeros().saturating_sub(1);
    match op {
        Binary::Multiply | Binary::ShiftLeft | Binary::ShiftRight | Binary::Min | Binary::Max => {
            a.corners(b, |a, b| op.apply(a, b))
        }
        Binary::Divide if b.least > 0 => a.corners(b, |a, b| op.apply(a, b)),
        Binary::Divide if a.least >= 0 && b.least == 0 => Interval::new(0, a.greatest),
        Binary::Divide => within(a.magnitude()),
        Binary::Remainder if b.least >= 0 => {
            Interval::new(0, (b.greatest - 1).max(0).min(if a.least >= 0 { a.greatest } else { i64::MAX }))
        }
        Binary::Remainder => within(b.magnitude()),
        Binary::Gcd => Interval::new(0, a.magnitude().max(b.magnitude())),
        Binary::And if a.least >= 0 || b.least >= 0 => {
            let natural = [a, b].into_iter().filter(|operand| operand.least >= 0);
            Interval::new(0, natural.map(|operand| operand.greatest).min().unwrap_or(0))
        }
        Binary::Or | Binary::Xor if a.least >= 0 && b.least >= 0 => Interval::new(0, all_bits()),
        Binary::And | Binary::Or | Binary::Xor => Interval::new(!all_bits(), all_bits()),
    }
}
