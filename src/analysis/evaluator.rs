//! The values of terms, each worked out again only when one of its variables has changed.

use super::{Node, Term, Terms, Variable};
use crate::base::arithmetic::ones;

const VARIABLES: usize = 24;

#[derive(Clone, Default)]
pub struct Evaluator {
    variables: [i64; VARIABLES],
    /// When each variable last changed, by a clock that counts changes.
    changed: [u64; VARIABLES],
    clock: u64,
    /// For each term, its value and the moment from which it was known to be right.
    values: Vec<(i64, u64)>,
}

impl Evaluator {
    #[inline]
    pub fn set(&mut self, variable: Variable, value: i64) {
        if self.variables[variable] != value {
            self.variables[variable] = value;
            self.touch(variable);
        }
    }

    /// Makes all that mentions the variable stale.
    #[inline]
    pub fn touch(&mut self, variable: Variable) {
        self.clock += 1;
        self.changed[variable] = self.clock;
    }

    /// A moment after every change so far.
    #[inline]
    pub fn now(&self) -> u64 {
        self.clock + 1
    }

    /// Whether what was worked out for the term at this moment still holds. The moment 0 is before any.
    #[inline]
    pub fn is_fresh(&self, terms: &Terms, term: Term, moment: u64) -> bool {
        moment > 0 && ones(terms.variables(term)).all(|variable| self.changed[variable] < moment)
    }

    /// It wraps where it would overflow.
    #[inline]
    pub fn value(&mut self, terms: &Terms, term: Term) -> i64 {
        match self.values.get(term.index()) {
            Some(&(value, moment)) if self.is_fresh(terms, term, moment) => value,
            _ => self.work_out(terms, term),
        }
    }

    fn work_out(&mut self, terms: &Terms, term: Term) -> i64 {
        let value = match *terms.node(term) {
            Node::Sum(number, ref summands) => summands.iter().fold(number, |total, &(term, times)| {
                total.wrapping_add(self.value(terms, term).wrapping_mul(times))
            }),
            Node::Variable(variable) => return self.variables[variable],
            Node::Constant(_) => unreachable!("a rule is bound before it is evaluated"),
            Node::Unary(op, a) => op.apply(self.value(terms, a), &terms.data),
            Node::Binary(op, a, b) => op.apply(self.value(terms, a), self.value(terms, b)).unwrap_or(0),
        };
        if self.values.len() <= term.index() {
            self.values.resize(terms.count(), (0, 0));
        }
        self.values[term.index()] = (value, self.now());
        value
    }
}
