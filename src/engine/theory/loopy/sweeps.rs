//! Outcomes of loopy positions that are a few numbers, by [strips](crate::engine::solve::strips) and without a graph.
//!
//! A pass finds a position won if some option is known to be lost, and lost if all are known to be won. When a pass
//! finds nothing new, those that are left are draws, provided that no move fails or leaves the region.

use std::rc::Rc;

use hashbrown::HashMap;

use crate::base::error::Result;
use crate::base::limits;
use crate::engine::game::{Component, Convention, Outcome, Quantity, Region, RulesetId};
use crate::engine::solve::strips::{Stores, Survey, Sweep, System};
use crate::engine::store::table::{Layout, LostRows, Usage};
use crate::engine::{Engine, Method};

/// The work that a ruleset's graph takes before passes are considered. Each later look waits four times as long.
const FIRST_LOOK: u64 = limits::warm_up(1 << 21);
/// Passes are given up after this many times the expected work of one, which is still less than a graph would take.
const MOST_PASSES: u64 = 128;

/// How passes have gone for each ruleset, under one convention.
#[derive(Default)]
pub struct Sweeps(HashMap<RulesetId, Progress>);

struct Progress {
    found: Option<(Rc<Found>, usize)>,
    /// The work that its graph has taken, and the amount at which to look again.
    spent: u64,
    due: Option<u64>,
}

struct Found {
    /// For each member of the system.
    lost: Vec<LostRows>,
    rest_is_drawn: bool,
}

impl Sweeps {
    fn of(&mut self, ruleset: RulesetId) -> &mut Progress {
        self.0.entry(ruleset).or_insert(Progress { found: None, spent: 0, due: Some(FIRST_LOOK) })
    }

    fn outcome(&self, position: &Component) -> Option<Outcome> {
        let (found, member) = self.0.get(&position.ruleset.id)?.found.as_ref()?;
        let lost = &found.lost[*member];
        match lost.get(&position.key) {
            Some(is_lost) => Some(if is_lost { Outcome::Loss } else { Outcome::Win }),
            None => {
                lost.layout.cell_of_key(&position.key).filter(|_| found.rest_is_drawn).map(|_| Outcome::Draw)
            }
        }
    }
}

impl Engine {
    fn sweeps(&mut self, convention: Convention) -> &mut Sweeps {
        &mut self.theory.graphs.sweeps[convention as usize]
    }

    /// The outcome of a position if passes find it. Otherwise it has run `explore`, perhaps only in part.
    pub(super) fn sweep_or(
        &mut self,
        convention: Convention,
        position: &Component,
        explore: impl FnOnce(&mut Engine) -> Result<()>,
    ) -> Result<Option<Outcome>> {
        if self.settings.plain || !position.is_point() || !position.outline().loopy {
            return explore(self).map(|()| None);
        }
        if let Some(outcome) = self.sweeps(convention).outcome(position) {
            return Ok(Some(outcome));
        }
        let (ruleset, before) = (position.ruleset.id, limits::spent());
        let Progress { spent, due, .. } = *self.sweeps(convention).of(ruleset);
        match due {
            None => explore(self)?,
            Some(due) if spent < due => {
                limits::within(due - spent, || explore(self))?;
                self.sweeps(convention).of(ruleset).spent += limits::spent() - before;
            }
            Some(_) => {
                let has_hope = self.sweep(convention, position, 4 * spent)?;
                self.sweeps(convention).of(ruleset).due = has_hope.then_some(4 * spent);
            }
        }
        Ok(None)
    }

    /// Tries larger and larger regions, while a pass would take at most this much work. False if it is of no use.
    fn sweep(&mut self, convention: Convention, position: &Component, most_work: u64) -> Result<bool> {
        let (quantity, axes, point) = (Quantity::Outcome(convention), position.axes(), position.point());
        let Ok(system) = System::of(self, position, quantity)? else { return Ok(false) };
        let is_plainly_loopy = |ruleset: RulesetId| {
            let outline = &self.ruleset(ruleset).outline;
            outline.loopy
                && outline.claims.is_empty()
                && outline.simplify.is_none()
                && !outline.may_win_outright
        };
        if !system.members.iter().all(|member| is_plainly_loopy(member.ruleset)) {
            return Ok(false);
        }
        let announced =
            position.outline().announced.borrow().clone().filter(|asked| asked.region.contains(&point));
        let mut region = announced.map_or(Region::of(&point), |asked| asked.region.clone()).grounded(axes);
        while self.sweeps(convention).outcome(position).is_none() {
            let survey = system.survey(&region, quantity);
            if survey.is_scattered() {
                return Ok(false);
            }
            let Survey { degree, scattered, .. } = survey;
            let layout = Usage { edges: &[], scattered: &scattered, scanned: None, cost_in_row: 0.0 }
                .layout(axes, region);
            let rows = layout.cells() / layout.lanes() as u64;
            let work = ((1.0 + degree) * (layout.cells() as f64 / 64.0 + 64.0 * rows as f64)) as u64;
            if work > most_work || !layout.suits_strips() {
                return Ok(true);
            }
            let passes =
                limits::attempt(MOST_PASSES * work, || pass_until_settled(&system, &layout, quantity))?;
            let Some((found, wider)) = passes else { return Ok(false) };
            let found = Rc::new(found);
            for (index, member) in system.members.iter().enumerate() {
                self.sweeps(convention).of(member.ruleset).found = Some((Rc::clone(&found), index));
                self.note_ruleset(member.ruleset, Method::Passes);
            }
            if wider == layout.region {
                return Ok(found.rest_is_drawn);
            }
            region = wider;
        }
        Ok(true)
    }
}

/// Also gives a region that has more room wherever some option lay outside.
fn pass_until_settled(system: &System, layout: &Layout, quantity: Quantity) -> Result<(Found, Region)> {
    let lost = system.members.iter().map(|_| LostRows::new(layout.clone())).collect::<Result<_>>()?;
    let (mut stores, mut sweep) = (Stores { tables: Vec::new(), lost }, Sweep::new(layout.clone(), quantity));
    let mut left = u64::MAX;
    loop {
        sweep.advance(system, &mut stores, usize::MAX, u64::MAX / 2..u64::MAX / 2, 1)?;
        if std::mem::replace(&mut left, sweep.report.unknown) == left || left == 0 {
            let rest_is_drawn = sweep.report.outside == [0, 0] && !sweep.report.has_failures;
            return Ok((Found { lost: stores.lost, rest_is_drawn }, sweep.wider_region()));
        }
        stores.lost.iter_mut().try_for_each(LostRows::compact)?;
        sweep.repeat();
    }
}
