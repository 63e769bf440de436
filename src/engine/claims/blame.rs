//! Finding the line that is at fault, once an answer is known to be wrong.

use std::rc::Rc;

use super::audit::{Answer, CLAIMS_BUDGET};
use super::counterexample::{Evidence, brief};
use super::judge::KINDS;
use super::trial::Trial;
use super::{attempt, lines};
use crate::base::error::{Error, ErrorKind, Result};
use crate::engine::accelerators::Claimed;
use crate::engine::game::{Asked, ClaimKind, Component, Convention, Outcome, Sum};
use crate::engine::theory::loopy::GeneralValue;
use crate::engine::{Engine, Method};

/// An error that cannot single out a line shows at most this many.
const MOST_SUSPECTS: usize = 6;
const NORMAL: Convention = Convention::Normal;

impl Engine {
    /// Fails, since the claims do not give `truth` for `sum`.
    pub(super) fn blame(
        &mut self,
        sum: &Sum,
        watched: &Component,
        asked: Asked,
        truth: &Answer,
    ) -> Result<()> {
        self.hold_trial(watched, |trial| {
            attempt(CLAIMS_BUDGET, || trial.trace(sum.clone(), asked)).map(drop)
        })?;
        Err(self.contradiction(sum, &format!("{truth} by the rules, but not by the claims")))
    }

    /// The error for answers about `sum` that cannot all be right. `what` is said of it, as in "is won, but…".
    pub fn contradiction(&mut self, sum: &Sum, what: &str) -> Error {
        let mut suspects: Vec<_> = (self.work_behind(sum).into_iter())
            .filter(|work| work.methods.iter().any(|it| matches!(it, Method::Claim | Method::Simplify)))
            .map(|work| Component::new(&work.ruleset, &[]))
            .filter(|suspect| suspect.outline().is_doubted)
            .collect();
        suspects.sort_by_key(|suspect| suspect.outline().serial);
        suspects.dedup_by(|a, b| Rc::ptr_eq(&a.ruleset.outline, &b.ruleset.outline));
        let error = Error::of_kind(ErrorKind::FalseClaim, format!("false claim: {} {what}", brief(sum)))
            .hint("`grundy check` tests claims harder, and `--plain` does without them");
        let spans = suspects.iter().flat_map(|suspect| lines(suspect.outline())).take(MOST_SUSPECTS);
        let error = spans.fold(error, |error, (_, span)| error.label(span, "the answer may rest on this"));
        if let [culprit] = &suspects[..] {
            self.ledger.refute(culprit, &error);
        }
        suspects.iter().for_each(|suspect| self.withdraw_saved_results(suspect));
        self.distrust_everything();
        error
    }
}

impl Trial<'_> {
    /// Follows a wrong answer down, from a sum to a part or an option that has one too, until a line is false.
    fn trace(&mut self, mut sum: Sum, mut asked: Asked) -> Result<()> {
        loop {
            let mut next = Vec::new();
            for copies in sum.copies().filter(|copies| copies.component.outline().is_doubted) {
                self.judge_unaided(copies.component, asked)?;
                let simplified = self.judge_replacement(&sum, copies.index, copies.component, asked)?;
                next.extend(simplified.filter(|simplified| *simplified != sum).map(|it| (it, asked)));
                if self.found.is_some() {
                    return Ok(());
                }
            }
            match asked {
                Asked::Value(NORMAL) | Asked::Outcome(NORMAL) | Asked::HasValue(_) if sum.len() > 1 => {
                    next.extend(sum.copies().map(|it| (it.component.clone().into(), Asked::Value(NORMAL))));
                }
                _ => {}
            }
            for copies in sum.copies() {
                for option in self.engine.options(copies.component)? {
                    next.push((sum.replaced(copies.index, &option)?, asked));
                }
            }
            let mut is_wrong = |(sum, asked): &(Sum, Asked)| {
                Ok::<_, Error>(asked.answer(self.engine, sum)? != self.by_rules(sum, *asked)?)
            };
            let wrong = next.into_iter().find_map(|it| is_wrong(&it).map(|is| is.then_some(it)).transpose());
            let Some(wrong) = wrong.transpose()? else { return Ok(()) };
            (sum, asked) = wrong;
        }
    }

    /// Compares with the rules each `known` line at `position` that the question may have used.
    fn judge_unaided(&mut self, position: &Component, asked: Asked) -> Result<()> {
        let is_misere =
            matches!(asked, Asked::Value(Convention::Misere) | Asked::Outcome(Convention::Misere));
        for kind in KINDS.into_iter().filter(|&kind| is_misere == (kind == ClaimKind::MisereLosing)) {
            let Some(claimed) = self.claim(position, kind)? else { continue };
            let convention = if is_misere { Convention::Misere } else { NORMAL };
            let asked =
                if kind == ClaimKind::Value { Asked::Value(NORMAL) } else { Asked::Outcome(convention) };
            match self.by_rules(&position.clone().into(), asked)? {
                Answer::Value(GeneralValue::Finite(value)) => self.compare(position, claimed, value)?,
                Answer::Outcome(outcome, _) => {
                    self.compare(position, claimed, (outcome == Outcome::Loss).into())?
                }
                _ => self.refute(position, claimed, Evidence::Endless)?,
            }
        }
        Ok(())
    }

    /// Gives `sum` with its component at `index` simplified, which by the rules must make no difference.
    fn judge_replacement(
        &mut self,
        sum: &Sum,
        index: u64,
        position: &Component,
        asked: Asked,
    ) -> Result<Option<Sum>> {
        if position.outline().simplify.is_none() {
            return Ok(None);
        }
        let mut simplified = Sum::default();
        self.engine
            .simplified(position)?
            .into_iter()
            .try_for_each(|(part, count)| simplified.push(part, count))?;
        let replaced = sum.replaced(index, &simplified)?;
        let answers = [self.by_rules(sum, asked)?, self.by_rules(&replaced, asked)?];
        if answers[0] != answers[1] {
            let [ours, theirs] = answers;
            let reason = format!("{} {ours}, and {} {theirs}", brief(sum), brief(&replaced));
            let claimed = Claimed { line: position.outline().claims.len(), result: 0 };
            self.refute(position, claimed, Evidence::Replacement { simplified, reason })?;
        }
        Ok(Some(replaced))
    }

    fn by_rules(&mut self, sum: &Sum, asked: Asked) -> Result<Answer> {
        self.engine.unaided(sum, |second, sum| asked.answer(second, sum))
    }
}
