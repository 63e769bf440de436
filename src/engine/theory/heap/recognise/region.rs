//! Sets of values of the unknowns, each given by linear conditions that all hold.

use super::linear::{Factors, Linear, Progression};
use crate::engine::theory::heap::gcd;

/// An operation on a region gives `None` when it finds the result to be empty.
#[derive(Clone, Debug, Default)]
pub struct Region {
    /// No two have the same factors. The factors have no common divisor, and the first is positive.
    pub conditions: Vec<(Factors, Progression)>,
    /// A condition was left out because its numbers were too large.
    pub is_inexact: bool,
}

impl Region {
    /// The part of the region where `form` is one of `allowed`.
    pub fn with(mut self, form: Linear, allowed: Progression) -> Option<Region> {
        let Some(lead) = form.factors.iter().find(|&&factor| factor != 0) else {
            return allowed.contains(form.constant).then_some(self);
        };
        if !form.is_tame() || !allowed.is_tame() {
            return Some(Region { is_inexact: true, ..self });
        }
        let divisor = form.factors.iter().fold(0, |divisor, factor| gcd(divisor, factor.unsigned_abs()));
        let divisor = divisor as i64 * lead.signum();
        let factors =
            form.factors.map(|factor| if divisor.abs() == 1 { factor * divisor } else { factor / divisor });
        self.restrict(factors, allowed.solve(divisor.into(), form.constant)?)?;
        Some(self)
    }

    pub fn and(&self, other: &Region) -> Option<Region> {
        let mut both = self.clone();
        both.is_inexact |= other.is_inexact;
        other.conditions.iter().try_for_each(|&(factors, allowed)| both.restrict(factors, allowed))?;
        Some(both)
    }

    fn restrict(&mut self, factors: Factors, allowed: Progression) -> Option<()> {
        match self.conditions.iter_mut().find(|condition| condition.0 == factors) {
            None => self.conditions.push((factors, allowed)),
            Some((_, old)) => match old.intersect(allowed)? {
                both if both.is_tame() => *old = both,
                _ => self.is_inexact = true,
            },
        }
        Some(())
    }

    /// What the region says directly of a form whose factors are as a condition's.
    pub fn allowed(&self, form: Linear) -> Progression {
        let condition = self.conditions.iter().find(|condition| condition.0 == form.factors);
        condition.map_or(Progression::ALL, |condition| condition.1)
    }

    /// The region without `unknown`, which is determined by `zero` being 0.
    pub fn substitute(self, unknown: usize, zero: Linear) -> Option<Region> {
        let zero = zero * zero.factors[unknown].signum();
        let factor = zero.factors[unknown];
        let (mut rest, involved) = self.without(unknown);
        for (factors, allowed) in involved {
            rest = rest.with(
                Linear::from(factors) * factor - zero * factors[unknown],
                allowed.scaled(factor.into()),
            )?;
        }
        if factor == 1 {
            return Some(rest);
        }
        rest.with(zero - Linear::unknown(unknown) * factor, Progression::congruent(0, factor.into()))
    }

    /// Whether `unknown` is only ever compared with forms in the others, so that `project` is exact.
    pub fn is_only_bounded(&self, unknown: usize) -> bool {
        let is_bound =
            |(factors, allowed): &(Factors, Progression)| factors[unknown].abs() == 1 && allowed.modulus == 1;
        self.conditions.iter().all(|condition| condition.0[unknown] == 0 || is_bound(condition))
    }

    /// Where some value of `unknown` exists: each lower bound on it is at most each upper bound.
    pub fn project(self, unknown: usize) -> Option<Region> {
        let (mut rest, involved) = self.without(unknown);
        let not_negative = involved.iter().flat_map(|&(factors, allowed)| {
            let above = allowed.least.map(|least| Linear::from(factors) - Linear::constant(least));
            above.into_iter().chain(allowed.most.map(|most| Linear::constant(most) - Linear::from(factors)))
        });
        let (lower, upper): (Vec<_>, Vec<_>) = not_negative.partition(|form| form.factors[unknown] > 0);
        for &lower in &lower {
            rest = upper
                .iter()
                .try_fold(rest, |rest, &upper| rest.with(lower + upper, Progression::at_least(0)))?;
        }
        Some(rest)
    }

    fn without(mut self, unknown: usize) -> (Region, Vec<(Factors, Progression)>) {
        let involved = self.conditions.extract_if(.., |condition| condition.0[unknown] != 0).collect();
        (self, involved)
    }
}
