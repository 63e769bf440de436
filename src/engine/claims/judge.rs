//! Judging the claims at one sample: by the rules alone, or by the inductive step.

use super::counterexample::Evidence;
use super::reference::{ENDLESS, plainly};
use super::step::{CLAIM_COST, Listing, Step};
use super::trial::Trial;
use super::{Failures, attempt, hash, lines};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::limits;
use crate::engine::accelerators::Claimed;
use crate::engine::game::{ClaimKind, Component, Convention, Options, Outcome, Sum};
use crate::engine::theory::loopy::GeneralValue;

pub const KINDS: [ClaimKind; 3] = [ClaimKind::Value, ClaimKind::Losing, ClaimKind::MisereLosing];
/// Even on a tiny position a claim may take this much work, as it may ask about another game.
const LEAST_JUDGING: u64 = 200_000;

impl Trial<'_> {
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
            attempt(budget.max(LEAST_JUDGING), || self.judge_value(&solved, value))?;
        }
        for (solved, tree) in std::mem::take(&mut self.trees.solved).into_iter().filter(own) {
            attempt(budget.max(LEAST_JUDGING), || self.judge_tree(&solved, tree))?;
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
                ENDLESS => self.loses_endless(position, Convention::Normal)?,
                _ => value == 0,
            };
            self.compare(position, claimed, losing.into())?;
        }
        Ok(())
    }

    fn judge_tree(&mut self, position: &Component, tree: u64) -> Result<()> {
        if let Some(claimed) = self.claim(position, ClaimKind::MisereLosing)? {
            let losing = match tree {
                ENDLESS => self.loses_endless(position, Convention::Misere)?,
                _ => self.trees.measure.get(tree).misere_losing,
            };
            self.compare(position, claimed, losing.into())?;
        }
        if position.outline().simplify.is_some() { self.judge_simplify(position, tree) } else { Ok(()) }
    }

    fn judge_simplify(&mut self, position: &Component, tree: u64) -> Result<()> {
        limits::spend(CLAIM_COST)?;
        let line = position.outline().claims.len();
        let result = &mut Options::default();
        let written = position.rules().simplify(self.engine, position, result);
        written.inspect_err(|error| self.note_failure(position, None, error))?;
        let (twin, simplified) =
            (self.trees.sum(self.engine, result.parts_at(0))?, self.engine.sum_of(result.parts_at(0))?);
        let values = [self.value_of(tree, &position.clone().into())?, self.value_of(twin, &simplified)?];
        // Endless games have no tree to compare, so only their values are.
        if twin == tree && values[0] == values[1] {
            self.credit(position, line);
            return Ok(());
        }
        self.refute(position, Claimed { line, result: 0 }, Evidence::Tree { simplified, values })
    }

    fn value_of(&mut self, tree: u64, sum: &Sum) -> Result<GeneralValue> {
        match tree {
            ENDLESS => plainly(self.engine, |engine| engine.general_value(Convention::Normal, sum)),
            _ => Ok(GeneralValue::Finite(self.trees.measure.get(tree).value)),
        }
    }

    fn loses_endless(&mut self, position: &Component, convention: Convention) -> Result<bool> {
        let outcome =
            plainly(self.engine, |engine| engine.outcome_under(convention, &position.clone().into()))?;
        Ok(outcome == Outcome::Loss)
    }

    /// Takes the inductive step at a position, for each claim that applies. True if that settled any.
    pub fn step(&mut self, position: &Component, budget: u64) -> Result<bool> {
        let mut settled = false;
        attempt(budget, || {
            let (mut claims, started) = (Vec::new(), limits::spent());
            for kind in KINDS {
                let claimed = limits::within(budget / 3, || self.claim(position, kind))?;
                claims.extend(claimed.flatten().map(|claimed| (kind, claimed)));
            }
            if let [(ClaimKind::Value, value), (ClaimKind::Losing, losing), ..] = claims[..]
                && (value.result == 0) != (losing.result == 1)
            {
                self.refute(position, losing, Evidence::Valued(value.result))?;
            }
            for (claimed, step) in self.steps(position, claims, limits::spent() - started, budget)? {
                settled |= !matches!(step, Step::Open);
                match step {
                    Step::Open => {}
                    Step::Holds => self.credit(position, claimed.line),
                    Step::Wins(lost) => {
                        self.credit(position, claimed.line);
                        self.refuge = lost.single().cloned();
                    }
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
        claim_cost: u64,
        budget: u64,
    ) -> Result<Vec<(Claimed, Step)>> {
        let outline = position.outline();
        if claims.is_empty() && outline.simplify.is_none() {
            return Ok(Vec::new());
        }
        self.engine.with_buffer(|engine, options| {
            let Some(mut listing) = Listing::new(engine, position, options, &claims, claim_cost, budget)?
            else {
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

    pub fn claim(&mut self, position: &Component, kind: ClaimKind) -> Result<Option<Claimed>> {
        if !position.outline().has_claim(kind) {
            return Ok(None);
        }
        limits::spend(2 * CLAIM_COST)?;
        let claimed = position.claim(self.engine, kind);
        claimed.inspect_err(|error| self.note_failure(position, Some(kind), error))
    }

    /// Keeps count of the samples on which the claims of one kind cannot be worked out.
    fn note_failure(&mut self, position: &Component, kind: Option<ClaimKind>, error: &Error) {
        let line = lines(position.outline()).position(|line| line.0 == kind);
        let Some(line) = line.filter(|_| error.kind == ErrorKind::Script) else { return };
        let name = position.brief();
        let new = || Failures { samples: Default::default(), position: name.clone(), error: error.clone() };
        let failures = self.engine.ledger.record(position).failures.entry(line).or_insert_with(new);
        failures.samples.insert(hash(position));
        if (name.len(), &name) < (failures.position.len(), &failures.position) {
            (failures.position, failures.error) = (name, error.clone());
        }
    }

    pub fn compare(&mut self, position: &Component, claimed: Claimed, actual: u64) -> Result<()> {
        if claimed.result != actual as i64 {
            return self.refute(position, claimed, Evidence::Rules(actual));
        }
        self.credit(position, claimed.line);
        Ok(())
    }

    fn credit(&mut self, position: &Component, line: usize) {
        self.engine.ledger.record(position).tested[line].insert(hash(position));
    }
}
