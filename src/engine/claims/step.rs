//! The inductive step: what is claimed of a position must follow from what is claimed of its options.
//!
//! It needs no search, so it reaches positions of any size. Even when only some of the options can be
//! listed or evaluated, one of them with the claimed value refutes the claim.

use std::ops::ControlFlow;

use super::attempt;
use crate::base::arithmetic::mex;
use crate::base::error::Result;
use crate::base::limits;
use crate::engine::Engine;
use crate::engine::accelerators::Claimed;
use crate::engine::game::options::Parts;
use crate::engine::game::{ClaimKind, Component, Focus, Options, Outcome, Sum};

/// The work of calling a claim, apart from its own.
pub const CLAIM_COST: u64 = 30;
/// The options that are looked at, at each end of the list, when there is no time for all.
const GLIMPSE: usize = 32;
/// The work that listing the options gets at first.
const FIRST_LISTING: u64 = 100_000;
/// The work of listing a move as a `Sum`.
const OFFER_COST: u64 = 100;

pub enum Step {
    Holds,
    /// It is won, by a move to this.
    Wins(Sum),
    /// Too little is known of the options, or the rules fail here.
    Open,
    /// This option has the same value, or is losing as well.
    Repeated(Sum),
    /// The options give this instead.
    Gives(u64),
}

/// The options of one position, or the first of them.
pub struct Listing<'a> {
    position: &'a Component,
    options: &'a Options,
    /// The offsets of the options to look at.
    chosen: Vec<usize>,
    complete: bool,
    /// The work left for options of which no line speaks.
    search_budget: u64,
}

impl<'a> Listing<'a> {
    /// `None` if the rules fail at `position`. `claim_cost` is the work that its own `claims` took.
    pub fn new(
        engine: &mut Engine,
        position: &'a Component,
        options: &'a mut Options,
        claims: &[(ClaimKind, Claimed)],
        claim_cost: u64,
        budget: u64,
    ) -> Result<Option<Listing<'a>>> {
        // An option's claim is taken to be somewhat cheaper than the position's own.
        let affordable = (budget / (claim_cost / 2).max(CLAIM_COST)) as usize;
        let mut work = (budget / 6).min(FIRST_LISTING);
        let finished = loop {
            options.truncate(0);
            let list = || limits::within(work, || position.rules().options(engine, position, options));
            let Some(finished) = attempt(budget, list)? else { return Ok(None) };
            // More work is of use only while all that it lists could be judged.
            work *= 4;
            if finished.is_some() || work > budget / 3 || options.iter_from(0).nth(affordable / 4).is_some() {
                break finished;
            }
        };
        limits::spend(options.len as u64 / 2)?;
        // The moves of a game that may be won at once are more than its options.
        if finished.is_none() && !claims.is_empty() && !position.outline().may_win_outright {
            options.truncate(options.iter_from(0).take(GLIMPSE).last().map_or(0, |option| option.offset));
            attempt(budget / 16, || list_focused(engine, position, claims, options))?;
        }
        let is_itself = |mut parts: Parts<'_>| {
            parts.any(|part| part.ruleset == position.ruleset.id && *part.key == *position.key)
        };
        if options.iter_from(0).any(is_itself) {
            return Ok(None);
        }
        let mut chosen: Vec<usize> = options.iter_from(0).map(|option| option.offset).collect();
        let complete = finished.is_some() && chosen.len() <= affordable;
        let glimpse = GLIMPSE.min(affordable / 32);
        if !complete && chosen.len() > 2 * glimpse {
            chosen.drain(glimpse..chosen.len() - glimpse);
        }
        Ok(Some(Listing {
            position,
            options,
            chosen,
            complete,
            search_budget: if complete { budget / 2 } else { 0 },
        }))
    }

    /// Judges the claim that the position has this value, or is losing (1) or not (0).
    pub fn step(&mut self, engine: &mut Engine, kind: ClaimKind, claimed: i64) -> Result<Step> {
        let (mut found, mut complete) = (Vec::new(), self.complete);
        for index in 0..self.chosen.len() {
            let option = self.options.parts_at(self.chosen[index]);
            let result = match kind {
                ClaimKind::Value => self.value(engine, option.clone())?,
                _ => self.losing(engine, option.clone(), kind)?,
            };
            match result {
                Some(result) if kind == ClaimKind::Value || result == 1 => {
                    if result as i64 == claimed {
                        return Ok(Step::Repeated(engine.sum_of(option)?));
                    } else if kind != ClaimKind::Value {
                        return Ok(Step::Wins(engine.sum_of(option)?));
                    }
                    found.push(result);
                }
                Some(_) => {}
                None => complete = false,
            }
        }
        let given = match kind {
            _ if !complete => return Ok(Step::Open),
            ClaimKind::Value => mex(found.into_iter()),
            // An option that is not losing may be a draw.
            _ if self.position.outline().may_loop => return Ok(Step::Open),
            ClaimKind::Losing => 1,
            ClaimKind::MisereLosing => u64::from(!self.chosen.is_empty()),
        };
        Ok(if given as i64 == claimed { Step::Holds } else { Step::Gives(given) })
    }

    fn value(&mut self, engine: &mut Engine, option: Parts<'_>) -> Result<Option<u64>> {
        let mut total = 0;
        for part in option.filter(|part| part.count % 2 == 1) {
            let part = engine.component(part);
            let value = match claim(engine, &part, ClaimKind::Value)?.or(part.nim_heap()) {
                None => self.search(|| engine.component_value(&part))?,
                value => value,
            };
            let Some(value) = value else { return Ok(None) };
            total ^= value;
        }
        Ok(Some(total))
    }

    fn losing(&mut self, engine: &mut Engine, option: Parts<'_>, kind: ClaimKind) -> Result<Option<u64>> {
        let whole = engine.sum_of(option)?;
        if let Some(single) = whole.single()
            && let Some(losing) = claim(engine, single, kind)?
        {
            return Ok(Some(losing));
        }
        if kind == ClaimKind::MisereLosing {
            return Ok(whole.is_empty().then_some(0));
        }
        Ok(self.search(|| engine.outcome(&whole))?.map(|outcome| u64::from(outcome == Outcome::Loss)))
    }

    /// Asks the engine, while there is work left for that.
    pub fn search<T>(&mut self, ask: impl FnOnce() -> Result<T>) -> Result<Option<T>> {
        if self.search_budget == 0 {
            return Ok(None);
        }
        let before = limits::spent();
        let answer = attempt(self.search_budget, || limits::spend(CLAIM_COST).and_then(|()| ask()))?;
        self.search_budget = self.search_budget.saturating_sub(limits::spent() - before);
        Ok(answer)
    }
}

fn claim(engine: &mut Engine, position: &Component, kind: ClaimKind) -> Result<Option<u64>> {
    limits::spend(CLAIM_COST + 4 * position.key.len() as u64)?;
    engine.claimed(position, kind)
}

/// Appends the moves at the ends of the rule's long loops and near the claimed values, since the
/// first moves of a huge position are all alike.
fn list_focused(
    engine: &mut Engine,
    position: &Component,
    claims: &[(ClaimKind, Claimed)],
    out: &mut Options,
) -> Result<()> {
    let focus = Focus { points: claims.iter().map(|(_, claimed)| claimed.result).collect(), margin: 4 };
    position.rules().moves(engine, position, Some(&focus), &mut |_, offer| {
        limits::spend(OFFER_COST)?;
        offer.to.copies().try_for_each(|copies| out.push_part(copies.component, copies.count))?;
        out.end_option().map(|()| ControlFlow::Continue(()))
    })
}
