//! One trial of a game's claims: how its work is shared out, and its small samples.

use std::rc::Rc;

use fastrand::Rng;

use super::counterexample::Counterexample;
use super::reference::{Reference, Trees, Values};
use super::{LONG_STEPS, attempt};
use crate::base::error::Result;
use crate::base::limits;
use crate::engine::Engine;
use crate::engine::game::{Component, Constants, Sampler};

/// The work of making a sample, apart from what its values take.
pub const SAMPLE_COST: u64 = 400;

pub struct Trial<'a> {
    pub engine: &'a mut Engine,
    pub queried: &'a Component,
    pub rng: Rng,
    pub values: Reference<Values>,
    pub trees: Reference<Trees>,
    /// The losing option by which the last step has found a position to be won.
    pub refuge: Option<Component>,
    /// The best so far, with its size.
    pub found: Option<(Counterexample, u64)>,
}

impl<'a> Trial<'a> {
    pub fn new(engine: &'a mut Engine, queried: &'a Component) -> Trial<'a> {
        // A script is tested on the same samples in every run, and each trial on new ones.
        let tested = &engine.ledger.record(queried).tested;
        let rng = Rng::with_seed(tested.iter().map(|positions| positions.len() as u64).sum());
        Trial {
            engine,
            queried,
            rng,
            values: Reference::default(),
            trees: Reference::default(),
            refuge: None,
            found: None,
        }
    }

    /// Every kind of test, for about `budget` units of work.
    pub fn thorough(&mut self, budget: u64) -> Result<()> {
        let (queried, share) = (self.queried, budget / 16);
        let Some(model) = self.sampler(queried)? else { return self.step(queried, budget).map(drop) };
        self.phase(3 * share, |trial| trial.small_samples(&*model, Constants::Kept, share))?;
        self.phase(3 * share, |trial| trial.small_samples(&*model, Constants::Varied, share))?;
        self.phase(4 * share, |trial| trial.step(queried, 4 * share).map(drop))?;
        self.phase(share, |trial| trial.descend(share))?;
        if queried.outline().claims.is_empty() {
            return self.phase(4 * share, |trial| trial.around_landmarks(&model, share / 2));
        }
        self.phase(4 * share, |trial| trial.around_landmarks(&model, share))?;
        self.phase(2 * share, |trial| trial.between_lines(&model, share / 2))?;
        self.phase(2 * share, |trial| trial.large_samples(&model, share / 2))
    }

    /// The inductive step at the queried position. Now and then, small copies of it as well.
    pub fn brief(&mut self, budget: u64, number: u64) -> Result<()> {
        let queried = self.queried;
        limits::spend(SAMPLE_COST)?;
        let is_new = !queried.ruleset.gate.open.get();
        if self.step_at_query(budget)? && number > 4 {
            return Ok(());
        }
        if (number <= 8 || number.is_power_of_two() || is_new)
            && let Some(model) = self.sampler(queried)?
        {
            self.phase(budget / 3, |trial| trial.small_samples(&*model, Constants::Kept, budget / 6))?;
        }
        Ok(())
    }

    /// The step at the queried position, with at least `least` units of work.
    pub fn step_at_query(&mut self, least: u64) -> Result<bool> {
        let (queried, started) = (self.queried, limits::spent());
        let budget =
            least.max(LONG_STEPS.saturating_sub(self.engine.ledger.record(queried).long_work) / 4 * 3);
        self.refuge = None;
        let settled = self.found.is_some() || self.step(queried, budget)?;
        // A win is only as sure as the loss that it moves to.
        let is_own = |lost: &Component| lost.outline().serial == queried.outline().serial;
        if let Some(lost) = self.refuge.take().filter(|lost| is_own(lost) && self.found.is_none()) {
            self.step(&lost, budget / 2)?;
        }
        let spent = (limits::spent() - started).min(budget);
        self.engine.ledger.record(queried).long_work += spent.saturating_sub(least);
        Ok(settled)
    }

    fn phase(&mut self, budget: u64, run: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        if self.found.is_none() { limits::within(budget, || run(self)).map(drop) } else { Ok(()) }
    }

    pub fn sampler(&self, model: &Component) -> Result<Option<Rc<dyn Sampler>>> {
        model.rules().claiming().map(|rules| rules.sampler(model)).transpose()
    }

    /// Makes a sample. `None` if it does not exist.
    pub fn make(
        &mut self,
        budget: u64,
        make: impl FnOnce(&mut Engine, &mut Rng) -> Result<Option<Component>>,
    ) -> Result<Option<Component>> {
        limits::spend(SAMPLE_COST)?;
        Ok(attempt(budget, || make(self.engine, &mut self.rng))?.flatten())
    }

    /// Solves copies of the model, as large as can be solved with `each` units, until the budget ends.
    pub fn small_samples(&mut self, model: &dyn Sampler, constants: Constants, each: u64) -> Result<()> {
        let mut size = 0;
        loop {
            for _ in 0..4 {
                // A sample that is far too large must not take much of the budget.
                let each = each.min(4000 * (size + 2));
                let sample = self.make(each, |engine, rng| model.shrunken(engine, size, constants, rng))?;
                if let Some(sample) = sample
                    && !self.solve(&sample, each)?
                {
                    size -= size / 6;
                }
            }
            size = (size + 1 + size / 8).min(1 << 20);
        }
    }

    /// Plays at random from the queried position, and solves the positions on the way, last first.
    fn descend(&mut self, budget: u64) -> Result<()> {
        loop {
            let mut path = vec![self.queried.clone()];
            attempt(budget / 3, || {
                while let Some(next) = self.random_successor(&path[path.len() - 1])? {
                    path.push(next);
                }
                Ok(())
            })?;
            if !self.solve(&path[path.len() - 1], budget / 8)? || path.len() == 1 {
                return Ok(());
            }
            for position in path.iter().rev() {
                if !self.solve(position, budget / 4)? {
                    break;
                }
            }
        }
    }

    fn random_successor(&mut self, position: &Component) -> Result<Option<Component>> {
        self.engine.with_buffer(|engine, options| {
            position.rules().options(engine, position, options)?;
            limits::spend(SAMPLE_COST + 2 * options.len as u64)?;
            let parts: Vec<_> = options.iter_from(0).flatten().collect();
            let own = |next: &Component| next.outline().serial == position.outline().serial;
            Ok(self.rng.choice(parts).map(|part| engine.component(part)).filter(own))
        })
    }
}
