//! Keeping the best counterexample of a trial, and making it smaller.

use super::attempt;
use super::counterexample::{Counterexample, Evidence};
use super::reference::{Reference, Values};
use super::trial::Trial;
use crate::base::error::Result;
use crate::base::limits;
use crate::engine::accelerators::Claimed;
use crate::engine::game::{Component, Constants};

/// The most work that is spent on making a counterexample smaller.
const SHRINKING: u64 = 20_000_000;

impl Trial<'_> {
    /// The smallest counterexample that can be found, if any has been.
    pub fn verdict(mut self) -> Result<Option<Counterexample>> {
        if self.found.is_some() {
            limits::within(SHRINKING, || self.shrink())?;
        }
        Ok(self.found.map(|(counterexample, _)| counterexample))
    }

    /// Keeps a counterexample if it is the best so far: exact, and then small.
    pub fn refute(&mut self, position: &Component, claimed: Claimed, evidence: Evidence) -> Result<()> {
        let new = Counterexample {
            position: position.clone(),
            line: claimed.line,
            claimed: claimed.result,
            evidence,
        };
        limits::unmetered(|| {
            let size = self.sampler(position)?.map_or(0, |model| model.size());
            let is_better = self.found.as_ref().is_none_or(|(old, old_size)| {
                (!new.is_exact(), size, &new.position) < (!old.is_exact(), *old_size, &old.position)
            });
            if is_better && (new.is_exact() || !self.may_be_unsound(position)?) {
                self.found = Some((new, size));
            }
            Ok(())
        })
    }

    /// Whether the rules may fail somewhere below a position, so that the inductive step says nothing.
    /// A constant that was made up may, for instance, let play go round in a circle.
    fn may_be_unsound(&mut self, position: &Component) -> Result<bool> {
        const EACH: u64 = 20_000;
        let mut probe = Reference::<Values>::default();
        attempt(EACH, || probe.solve(self.engine, position))?;
        if position.ruleset.id != self.queried.ruleset.id
            && let Some(model) = self.sampler(position)?
        {
            for size in 0..8 {
                if let Some(sample) =
                    self.make(EACH, |engine, rng| model.shrunken(engine, size, Constants::Kept, rng))?
                {
                    attempt(EACH, || probe.solve(self.engine, &sample))?;
                }
            }
        }
        Ok(probe.faulty.contains(&position.ruleset.id))
    }

    /// Looks for a smaller counterexample, until there is none near or the budget ends.
    fn shrink(&mut self) -> Result<()> {
        let mut last = None;
        while let Some(best) = self.found.as_ref().map(|(best, _)| best.position.clone())
            && last.replace(best.clone()).as_ref() != Some(&best)
            && let Some(model) = self.sampler(&best)?
        {
            let each = SHRINKING / 64;
            self.solve(&best, 8 * each)?;
            limits::within(4 * each, || self.small_samples(&*model, Constants::Varied, each))?;
            self.lower_numbers(each)?;
        }
        Ok(())
    }

    /// Takes from each number of the best counterexample as much as leaves it one.
    fn lower_numbers(&mut self, each: u64) -> Result<()> {
        let (mut index, mut amount) = (0, i64::MAX);
        while let Some((best, exact)) =
            self.found.as_ref().map(|(best, _)| (best.position.clone(), best.is_exact()))
            && let Some(model) = self.sampler(&best)?
            && let mut numbers = model.numbers()?
            && let Some(number) = numbers.get_mut(index)
        {
            amount = amount.min(number.saturating_abs());
            *number -= amount * number.signum();
            if let Some(sample) = self.make(each, |engine, _| model.with_numbers(engine, &numbers))? {
                if exact { self.solve(&sample, each) } else { self.step(&sample, each) }?;
            }
            if self.found.as_ref().is_some_and(|(now, _)| now.position == best) {
                (index, amount) = if amount > 1 { (index, amount / 2) } else { (index + 1, i64::MAX) };
            }
        }
        Ok(())
    }
}
