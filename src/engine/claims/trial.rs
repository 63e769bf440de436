//! One trial of a game's claims: how its work is shared out, and how a sample is judged.

use std::hash::BuildHasher;
use std::rc::Rc;

use fastrand::Rng;
use foldhash::quality::FixedState;

use super::counterexample::{Counterexample, Evidence};
use super::reference::{ENDLESS, Reference, Trees, Values, plainly};
use super::step::{CLAIM_COST, Listing, Step};
use super::{Constants, Sampler, attempt};
use crate::engine::{ClaimKind, Claimed, Component, Engine, Outcome, Sum};
use crate::error::{Error, Result};
use crate::limits;

/// The work of making a sample, apart from what its values take.
pub const SAMPLE_COST: u64 = 400;
/// The work spent on making a counterexample smaller.
const SHRINKING: u64 = 20_000_000;
const KINDS: [ClaimKind; 3] = [ClaimKind::Value, ClaimKind::Losing, ClaimKind::MisereLosing];

pub struct Trial<'a> {
    pub engine: &'a mut Engine,
    pub queried: &'a Component,
    pub rng: Rng,
    values: Reference<Values>,
    trees: Reference<Trees>,
    /// The best so far, with its size.
    found: Option<(Counterexample, u64)>,
}

impl<'a> Trial<'a> {
    pub fn new(engine: &'a mut Engine, queried: &'a Component) -> Trial<'a> {
        // A script is tested on the same samples in every run, and each trial on new ones.
        let tested = &engine.ledger.record(queried).tested;
        let rng = Rng::with_seed(tested.iter().map(|positions| positions.len() as u64).sum());
        Trial { engine, queried, rng, values: Reference::default(), trees: Reference::default(), found: None }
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
        if !queried.outline().claims.is_empty() && self.step(queried, budget)? && number > 4 {
            return Ok(());
        }
        if (number <= 8 || number.is_power_of_two() || !queried.ruleset.gate.open.get())
            && let Some(model) = self.sampler(queried)?
        {
            self.phase(budget / 3, |trial| trial.small_samples(&*model, Constants::Kept, budget / 6))?;
        }
        Ok(())
    }

    /// The error for the smallest counterexample that can be found, if any has been.
    pub fn verdict(mut self) -> Result<Option<Error>> {
        if self.found.is_some() {
            limits::within(SHRINKING, || self.shrink())?;
        }
        Ok(self.found.map(|(counterexample, _)| counterexample.error()))
    }

    fn phase(&mut self, budget: u64, run: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        if self.found.is_none() { limits::within(budget, || run(self)).map(drop) } else { Ok(()) }
    }

    pub fn sampler(&self, model: &Component) -> Result<Option<Rc<dyn Sampler>>> {
        model.rules().sampler(model)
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
    fn small_samples(&mut self, model: &dyn Sampler, constants: Constants, each: u64) -> Result<()> {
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

    /// Solves a position by the rules, and judges the claims at everything that is solved on the way.
    /// False if the budget was not enough.
    pub fn solve(&mut self, position: &Component, budget: u64) -> Result<bool> {
        let outline = position.outline();
        let needs_values = outline.has_claim(ClaimKind::Value) || outline.has_claim(ClaimKind::Losing);
        let needs_trees = outline.has_claim(ClaimKind::MisereLosing) || outline.simplify.is_some();
        let started = limits::spent();
        limits::spend(CLAIM_COST)?;
        if needs_values {
            attempt(budget, || self.values.solve(self.engine, position))?;
        }
        if needs_trees {
            attempt(budget, || self.trees.solve(self.engine, position))?;
        }
        let affordable = limits::spent() - started < budget;
        let own = |(solved, _): &(Component, u64)| solved.outline().serial == outline.serial;
        for (solved, value) in std::mem::take(&mut self.values.solved).into_iter().filter(own) {
            attempt(budget, || self.judge_value(&solved, value))?;
        }
        for (solved, tree) in std::mem::take(&mut self.trees.solved).into_iter().filter(own) {
            attempt(budget, || self.judge_tree(&solved, tree))?;
        }
        Ok(affordable)
    }

    fn judge_value(&mut self, position: &Component, value: u64) -> Result<()> {
        if let Some(claimed) = self.claim(position, ClaimKind::Value)? {
            match value {
                ENDLESS if position.outline().loopy => self.refute(position, claimed, Evidence::Endless)?,
                ENDLESS => {}
                _ => self.compare(position, claimed, value)?,
            }
        }
        if let Some(claimed) = self.claim(position, ClaimKind::Losing)? {
            let losing = match value {
                ENDLESS => {
                    plainly(self.engine, |engine| engine.outcome(&position.clone().into()))? == Outcome::Loss
                }
                _ => value == 0,
            };
            self.compare(position, claimed, losing.into())?;
        }
        Ok(())
    }

    fn judge_tree(&mut self, position: &Component, tree: u64) -> Result<()> {
        if tree == ENDLESS {
            return Ok(());
        }
        if let Some(claimed) = self.claim(position, ClaimKind::MisereLosing)? {
            self.compare(position, claimed, self.trees.measure.get(tree).misere_losing.into())?;
        }
        if position.outline().simplify.is_none() {
            return Ok(());
        }
        limits::spend(CLAIM_COST)?;
        let twin = self.engine.with_buffer(|engine, result| {
            position.rules().simplify(engine, position, result)?;
            self.trees.sum(engine, result.parts_at(0))
        })?;
        let line = position.outline().claims.len();
        if twin == tree {
            self.credit(position, line);
        } else if twin != ENDLESS {
            let (value, result) =
                (self.trees.measure.get(tree).value, self.trees.measure.get(twin).value as i64);
            let evidence = Evidence::Tree { value, simplified: self.simplified(position)? };
            self.refute(position, Claimed { line, result }, evidence)?;
        }
        Ok(())
    }

    fn simplified(&mut self, position: &Component) -> Result<Sum> {
        let mut sum = Sum::default();
        let parts = self.engine.simplified(position)?;
        parts.into_iter().try_for_each(|(part, count)| sum.push(part, count)).map(|()| sum)
    }

    /// Takes the inductive step at a position, for each claim that applies. True if that settled any.
    pub fn step(&mut self, position: &Component, budget: u64) -> Result<bool> {
        let mut settled = false;
        attempt(budget, || {
            let mut claims = Vec::new();
            for kind in KINDS {
                claims.extend(self.claim(position, kind)?.map(|claimed| (kind, claimed)));
            }
            for (claimed, step) in self.steps(position, claims, budget)? {
                settled |= !matches!(step, Step::Open);
                match step {
                    Step::Open => {}
                    Step::Holds => self.credit(position, claimed.line),
                    Step::Gives(actual) => self.refute(position, claimed, Evidence::Options(actual))?,
                    Step::Repeated(option) => self.refute(position, claimed, Evidence::Repeated(option))?,
                }
            }
            Ok(())
        })?;
        Ok(settled)
    }

    fn steps(
        &mut self,
        position: &Component,
        mut claims: Vec<(ClaimKind, Claimed)>,
        budget: u64,
    ) -> Result<Vec<(Claimed, Step)>> {
        let outline = position.outline();
        if claims.is_empty() && outline.simplify.is_none() {
            return Ok(Vec::new());
        }
        self.engine.with_buffer(|engine, options| {
            let Some(mut listing) = Listing::new(engine, position, options, budget)? else {
                return Ok(Vec::new());
            };
            // `simplify` claims a value too: that of its result.
            if outline.simplify.is_some()
                && claims.is_empty()
                && let Some(value) = listing.search(|| engine.component_value(position))?
            {
                claims.push((ClaimKind::Value, Claimed { line: outline.claims.len(), result: value as i64 }));
            }
            let step =
                |(kind, claimed): (_, Claimed)| Ok((claimed, listing.step(engine, kind, claimed.result)?));
            claims.into_iter().map(step).collect()
        })
    }

    /// The line of each kind that applies to a position.
    pub fn lines_at(&mut self, position: &Component) -> Result<[Option<usize>; 3]> {
        let mut lines = [None; 3];
        for (line, kind) in lines.iter_mut().zip(KINDS) {
            *line = self.claim(position, kind)?.map(|claimed| claimed.line);
        }
        Ok(lines)
    }

    fn claim(&mut self, position: &Component, kind: ClaimKind) -> Result<Option<Claimed>> {
        if !position.outline().has_claim(kind) {
            return Ok(None);
        }
        limits::spend(2 * CLAIM_COST)?;
        position.rules().claim(self.engine, position, kind)
    }

    fn compare(&mut self, position: &Component, claimed: Claimed, actual: u64) -> Result<()> {
        if claimed.result != actual as i64 {
            return self.refute(position, claimed, Evidence::Rules(actual));
        }
        self.credit(position, claimed.line);
        Ok(())
    }

    fn credit(&mut self, position: &Component, line: usize) {
        self.engine.ledger.record(position).tested[line].insert(FixedState::default().hash_one(position));
    }

    /// Keeps a counterexample if it is the best so far: exact, and then small.
    fn refute(&mut self, position: &Component, claimed: Claimed, evidence: Evidence) -> Result<()> {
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
