//! Auditing an answer: the question that is asked goes to the rules alone as well, while there is work to spare.

use std::fmt;

use super::{SHARE, attempt};
use crate::engine::{Component, Convention, Engine, GeneralValue, Genus, Outcome, Pace, Sum};
use crate::error::Result;
use crate::limits;

/// The audits of a game share this much work, and a part of the run's. One may take two thirds of what is left.
const ALLOWANCE: u64 = 24_000_000;
/// A unit of work may take this many bytes, and an audit must not be what fills the memory.
const BYTES_PER_UNIT: u64 = 16;
/// The work of an audit whose answers are at hand. It is charged even for one that is not made.
const LEAST_COST: u64 = 200;
/// Less work than this is not worth beginning with.
const LEAST_BUDGET: u64 = 4_000;
/// The claims may take this much work to give the answer that the rules have given.
pub const CLAIMS_BUDGET: u64 = 8 * ALLOWANCE;

/// A question about a sum.
#[derive(Clone, Copy)]
pub enum Asked {
    Value(Convention),
    Outcome(Convention),
    HasValue(u64),
    Length(Pace, Convention),
    Genus,
}

#[derive(PartialEq)]
pub enum Answer {
    Value(GeneralValue),
    Outcome(Outcome, Convention),
    HasValue(u64, bool),
    Length(Option<u64>),
    Genus(Genus),
}

/// What the audits of one game have cost.
pub(super) struct Account {
    allowance: u64,
    spent: u64,
    /// How many questions were too much for the rules, and the size of the least of them.
    failures: u64,
    least_failed: u64,
}

impl Engine {
    /// Call with each question about a sum, before anything that is stored is used to answer it.
    #[inline]
    pub(in crate::engine) fn audit(&mut self, sum: &Sum, asked: Asked) -> Result<()> {
        if !self.ledger.has_doubts {
            return Ok(());
        }
        match sum.copies().find(|copies| copies.component.ruleset.gate.is_watched()) {
            Some(copies) => self.consider_audit(sum, copies.component, asked),
            None => Ok(()),
        }
    }

    /// The same for the value of one position.
    #[inline]
    pub(in crate::engine) fn audit_value(&mut self, position: &Component) -> Result<()> {
        if !position.ruleset.gate.is_watched() {
            return Ok(());
        }
        self.consider_audit(&position.clone().into(), position, Asked::Value(Convention::Normal))
    }

    /// `watched` is the component whose game pays.
    #[cold]
    fn consider_audit(&mut self, sum: &Sum, watched: &Component, asked: Asked) -> Result<()> {
        if self.ledger.is_in_trial() || self.ledger.stripped.is_some() {
            return Ok(());
        }
        let account = self.ledger.account(watched);
        let left = (account.allowance + limits::spent() / SHARE).saturating_sub(account.spent);
        if left < 2 * LEAST_BUDGET || self.settings.plain {
            watched.ruleset.gate.watched.set(false);
            return Ok(());
        }
        let (mut size, mut is_numbers) = (0u64, true);
        for part in sum.copies().map(|copies| copies.component) {
            self.test_new_claims(part)?;
            size = size.saturating_add(part.outline().measure.of(&part.key));
            is_numbers &= part.outline().scalars.is_some();
        }
        let account = self.ledger.account(watched);
        account.spent += LEAST_COST;
        // Questions like one that was too much get ever less, so that work is left for smaller ones.
        let budget = match account.failures {
            failures if failures > 0 && size > account.least_failed / 2 => left / (8 * failures * failures),
            _ => left / 3 * 2,
        };
        if budget < LEAST_BUDGET {
            return Ok(());
        }
        let (answers, spent) = self.aside(watched, |engine| {
            let is_vast = !is_numbers || size > budget;
            let Some(truth) = engine.try_unaided(sum, asked, budget, is_vast)? else { return Ok(None) };
            Ok(Some((truth, attempt(CLAIMS_BUDGET, || asked.answer(engine, sum))?)))
        })?;
        let account = self.ledger.account(watched);
        account.spent += spent.min(2 * budget);
        match answers {
            Some((truth, Some(given))) if truth != given => return self.blame(sum, watched, asked, &truth),
            Some(_) => {}
            None => {
                (account.failures, account.least_failed) =
                    (account.failures + 1, size.min(account.least_failed))
            }
        }
        Ok(())
    }

    /// The answer of the rules alone. A vast position is given up early if the search is still on its way down.
    fn try_unaided(&mut self, sum: &Sum, asked: Asked, budget: u64, is_vast: bool) -> Result<Option<Answer>> {
        let mut stored = None;
        for share in
            [64, 16, 1].into_iter().filter(|&share| share == 1 || is_vast && budget / share > LEAST_BUDGET)
        {
            let answer =
                attempt(budget / share, || self.unaided(sum, |second, sum| asked.answer(second, sum)))?;
            if answer.is_some() || share == 1 {
                return Ok(answer);
            }
            let work = attempt(budget, || self.unaided(sum, |second, sum| Ok(second.work_behind(sum))))?;
            let now: u64 = work.iter().flatten().map(|work| work.positions + work.heaps.heaps).sum();
            if stored.replace(now) == Some(now) {
                break;
            }
        }
        Ok(None)
    }

    /// Gives each game its whole allowance again, as for a new line that a person has typed.
    pub fn renew_audits(&mut self) {
        self.ledger.accounts.clear();
        self.ledger.games.values_mut().for_each(|record| (record.spent, record.long_steps) = (0, 0));
        for ruleset in self.states.iter().map(|state| &state.ruleset).filter(|it| it.outline.is_doubted) {
            ruleset.gate.watched.set(true);
            ruleset.gate.pause.set(0);
        }
    }
}

impl Account {
    pub(super) fn new() -> Account {
        let allowance = ALLOWANCE.min(limits::memory_left() / BYTES_PER_UNIT);
        Account { allowance, spent: 0, failures: 0, least_failed: u64::MAX }
    }
}

impl Asked {
    pub(super) fn answer(self, engine: &mut Engine, sum: &Sum) -> Result<Answer> {
        Ok(match self {
            Asked::Value(convention) => Answer::Value(engine.general_value(convention, sum)?),
            Asked::Outcome(convention) => Answer::Outcome(engine.outcome_under(convention, sum)?, convention),
            Asked::HasValue(value) => Answer::HasValue(value, engine.has_value(sum, value)?),
            Asked::Length(pace, convention) => Answer::Length(engine.length(pace, convention, sum)?),
            Asked::Genus => Answer::Genus(engine.genus(sum)?),
        })
    }
}

/// What it says of the position, as in "is lost".
impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Answer::Value(value) => write!(f, "has the value {value}"),
            Answer::HasValue(value, true) => write!(f, "has the value {value}"),
            Answer::HasValue(value, false) => write!(f, "does not have the value {value}"),
            Answer::Length(Some(moves)) => write!(f, "lasts for {moves} moves"),
            Answer::Length(None) => f.write_str("lasts for ever"),
            Answer::Genus(genus) => write!(f, "has the genus {genus}"),
            Answer::Outcome(outcome, convention) => {
                f.write_str(match outcome {
                    Outcome::Win => "is won",
                    Outcome::Loss => "is lost",
                    Outcome::Draw => "is drawn",
                })?;
                f.write_str(if *convention == Convention::Misere { " under misère play" } else { "" })
            }
        }
    }
}
