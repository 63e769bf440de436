//! When to keep a dense table, and running the rule that fills the cells that are asked about.
//!
//! Filling is speculative. A cell whose rule fails is left empty, and a question about it goes to the
//! search, which alone reports errors.

use super::crew::Crew;
use super::memo::{Goal, Knowledge};
use super::table::{Agenda, Stop};
use super::{ClaimKind, Component, Engine, Key, Method, State};
use crate::error::Result;
use crate::limits;

/// A table may have this many cells for each position known, since a hashed one takes as many bytes.
pub(super) const CELLS_PER_POSITION: u64 = 24;
/// A table of more cells than this, nearly all of them empty, grows only to hold every position.
const LARGEST_SPARSE: u64 = 1 << 16;
/// Fewer positions than this do not repay compiling the rule again.
const LEAST_POSITIONS: u64 = 24;
/// A cell with more empty options than this is left to the search, which takes them in a better order.
const MOST_AWAITED: u64 = 32;
/// If the search has been left this many cells and has not filled a box, it has found no better order.
const MOST_FAILURES: u64 = 1 << 11;
/// The work after which speculation is given up, since a rule may never end at a position that play does
/// not reach. It grows with the work that has succeeded.
pub(super) const LEAST_PATIENCE: u64 = 1 << 29;
/// The work that may go into the cells after the one asked for, when questions come in order.
const LOOKAHEAD_WORK: u64 = 1 << 14;
pub(super) const LONGEST_RUN: u64 = 1 << 12;
/// After this much work in which no cell had to wait for another, the rule is compiled without a stack.
pub(super) const ORDERLY_WORK: u64 = limits::warm_up(1 << 19);

/// How the filling of one table has gone.
#[derive(Default)]
pub struct Filling {
    /// The corner of the last box that was filled.
    pub corner: Key,
    /// Cells passed in boxes, less the cost of those that failed.
    pub credit: i64,
    /// How many questions to turn away, after one that failed deep down.
    rest: u64,
    /// The key that would continue the questions in order, and how many cells to fill if it is asked.
    expected: Key,
    lookahead: u64,
    /// How many questions have failed.
    failures: u64,
    /// The greatest word that has been asked about on each axis.
    reach: Key,
    /// The work since a cell last had to wait for another.
    pub orderly: u64,
    /// The rule is waiting for another ruleset, and its stack is in use.
    pub busy: bool,
    /// How much of a box has been passed, while one is being filled.
    pub share: Option<f64>,
}

impl Engine {
    pub(super) fn may_fill(&self, position: &Component, goal: Goal) -> bool {
        let outline = position.outline();
        outline.axes == Some(position.key.len())
            && !self.settings.plain
            && (goal == Goal::Value || outline.moves_singly && outline.claims.is_empty())
    }

    /// The table that can say whether `position` has the value `target`.
    pub(super) fn goal_for(&self, position: &Component, target: u64) -> Goal {
        if target == 0 && self.may_fill(position, Goal::Outcome) { Goal::Outcome } else { Goal::Value }
    }

    pub(super) fn filling(&mut self, position: &Component, goal: Goal) -> &mut Filling {
        &mut self.state_mut(position).fillings[goal as usize]
    }

    /// Tries to find the value or the outcome of `position` in a table, and returns what is then known.
    pub(super) fn ask_table(&mut self, position: &Component, goal: Goal) -> Result<Knowledge> {
        let nothing = Ok(Knowledge::default());
        if !self.may_fill(position, goal) {
            return nothing;
        }
        // The threads of a search do not share a table. One of sets may yet hold everything: then the thread that
        // asked goes on alone.
        let has_sets = position.outline().scalars.is_none();
        if self.crew.as_ref().is_some_and(|crew| crew.member > 0 || !has_sets)
            && self.state(position).memo.is_shared()
        {
            return nothing;
        }
        let (awaited, state) = (self.awaited > 0, self.state_mut(position));
        let (memo, filling) = (&mut state.memo, &mut state.fillings[goal as usize]);
        filling.rest = filling.rest.saturating_sub(1);
        filling.reach.resize(position.key.len(), 0);
        filling.reach.iter_mut().zip(&position.key).for_each(|(reach, &word)| *reach = word.max(*reach));
        // Where positions are sparse, as Sets mostly are, a table of only those near the origin would not pay.
        let table = memo.table(goal).map(|table| (table, table.cells.count()));
        let is_sparse = table.is_some_and(|(table, cells)| {
            cells > LARGEST_SPARSE.max(4 * CELLS_PER_POSITION * table.filled)
                && table.cells.index(&position.key).is_none()
        });
        let (corner, known) =
            (if has_sets || is_sparse { &filling.reach } else { &position.key }, memo.len());
        if filling.rest > 0
            || known < LEAST_POSITIONS
            || !memo.cover(goal, corner, CELLS_PER_POSITION * known)?
        {
            return nothing;
        }
        let in_order = filling.expected == position.key
            && !awaited
            && !has_sets
            && !position.outline().has_claim(ClaimKind::Value);
        let lookahead = if in_order { filling.lookahead } else { 0 };
        let (before, mut next) = (limits::spent(), position.clone());
        self.crew.iter().filter(|_| has_sets).for_each(Crew::dismiss);
        let cost = self.fill_run(position, 1, goal)?.1;
        advance(&mut next.key, 1);
        let (mut passed, mut failed) = (0, cost > 0);
        if lookahead > 0 && !failed {
            let ahead = limits::within(LEAST_PATIENCE, || self.fill_run(&next, lookahead, goal))?;
            (passed, failed) = ahead.map_or((0, true), |(passed, cost)| (passed, cost > 0));
        }
        advance(&mut next.key, passed);
        let filling = self.filling(position, goal);
        let cheap = in_order && !failed && limits::spent() - before < LOOKAHEAD_WORK;
        filling.lookahead = if cheap { (2 * lookahead + 1).min(LONGEST_RUN) } else { lookahead / 2 };
        filling.rest = if cost > 1024 { cost } else { 0 };
        filling.failures += u64::from(cost > 0);
        filling.expected = next.key;
        Ok(self.known(position))
    }

    /// Fills up to `count` cells from `first` on along the last axis, and the cells that they need. Returns
    /// how many it passed, and what the failure of the last of them cost, or 0.
    pub(super) fn fill_run(&mut self, first: &Component, count: u64, goal: Goal) -> Result<(u64, u64)> {
        self.pulse(first)?;
        let busy = std::mem::replace(&mut self.filling(first, goal).busy, true);
        if busy {
            return Ok((0, 1));
        }
        self.note(first, if goal == Goal::Value { Method::Table } else { Method::OutcomeTable });
        let finished = self.run_rule(first, count, &[], goal);
        self.filling(first, goal).busy = false;
        let table = self.state(first).memo.table(goal);
        let (begun, depth) = table.map_or((0, 0), |table| (table.begun, table.depth));
        match finished {
            Ok(true) => Ok((begun, 0)),
            Ok(false) => Ok((begun, depth + 4)),
            Err(error) if error.is_local() => Ok((begun, depth + 64)),
            Err(error) => Err(error),
        }
    }

    /// Runs the rule, and gives it what it stops for. Returns whether it finished. It fills the cells that
    /// are `listed`, the last first, or else a run.
    fn run_rule(&mut self, first: &Component, count: u64, listed: &[u64], goal: Goal) -> Result<bool> {
        let (axes, mut fresh) = (first.key.len(), true);
        // The rule may look into the engine, so the table is taken out while it runs.
        while let Some(mut table) = self.state_mut(first).memo.table_mut(goal).take() {
            let resumed = !std::mem::take(&mut fresh);
            if resumed {
                // Without a stack, the rule begins again on the cell at which it stopped.
                table.begun -= u64::from(table.in_order);
                table.in_order &= table.stop != Stop::Missing;
            } else {
                (table.depth, table.begun) = (0, 0);
                let filling = self.filling(first, goal);
                table.in_order = filling.orderly > ORDERLY_WORK;
                table.is_patient = filling.share.is_some() || filling.failures > MOST_FAILURES;
                // Options that a claim answers for must not be searched.
                table.most_pushed =
                    if first.outline().has_claim(ClaimKind::Value) { 0 } else { MOST_AWAITED * axes as u64 };
                if !listed.is_empty() {
                    table.stack_only(listed);
                }
            }
            let count = if table.cells.index(&first.key).is_some() { count } else { 0 };
            let count = count.min(table.cells.extents()[axes - 1].saturating_sub(first.key[axes - 1]));
            let (spent, ahead) = (limits::spent(), table.filled as i64 - table.begun as i64);
            let ran = first.rules().fill(self, first, count, &mut table);
            let State { memo, fillings, .. } = self.state_mut(first);
            let table = memo.table_mut(goal).insert(table);
            ran.inspect_err(|_| table.forget_sweeps())?;
            // Each cell that was filled beyond those begun, but for one that was under way, was waited for.
            let waited = table.stop == Stop::Missing
                || table.filled as i64 - table.begun as i64 > ahead + i64::from(resumed);
            let orderly = &mut fillings[goal as usize].orderly;
            *orderly = if waited { 0 } else { orderly.saturating_add(limits::spent() - spent) };
            let wanted = table.wanted;
            let mended = match table.stop {
                Stop::Done => return Ok(true),
                Stop::Outside => memo.cover(goal, &wanted[..axes], CELLS_PER_POSITION * memo.len())?,
                Stop::Missing => true,
                Stop::Agenda => {
                    fresh = true;
                    table.agenda.take().map_or(Ok(()), |agenda| self.fill_agenda(first, &agenda, goal))?;
                    true
                }
                Stop::Foreign => self.find_foreign()?,
                _ => table.mend()?,
            };
            if !mended {
                break;
            }
            self.pulse(first)?;
        }
        Ok(false)
    }

    /// Stops at the first cell that fails, as one will if the order is wrong.
    fn fill_agenda(&mut self, first: &Component, agenda: &Agenda, goal: Goal) -> Result<()> {
        if !self.state_mut(first).memo.cover(goal, &[agenda.greatest], limits::memory_left() / 2)? {
            return Ok(());
        }
        let started = limits::spent();
        for batch in agenda.batches() {
            self.pulse(first)?;
            let patience = LEAST_PATIENCE + 4 * (limits::spent() - started);
            match limits::within(patience, || self.run_rule(first, 0, batch, goal)) {
                Ok(Some(true)) => {}
                Err(error) if !error.is_local() => return Err(error),
                _ => break,
            }
        }
        Ok(())
    }

    /// The value of a position of another ruleset, for a rule that is filling its table. If that is not
    /// known, the rule should stop with [`Stop::Foreign`], and it will be found.
    pub fn foreign_value(&mut self, position: Component) -> Option<u64> {
        let value = self.known(&position).value();
        self.foreign = value.is_none().then_some(position);
        value
    }

    fn find_foreign(&mut self) -> Result<bool> {
        // One that is known already lies in the rule's own table, which it cannot read that way.
        let wanted = self.foreign.take().filter(|position| self.known(position).value().is_none());
        let Some(position) = wanted else { return Ok(false) };
        limits::check_depth()?;
        self.awaited += 1;
        let value = self.component_value(&position);
        self.awaited -= 1;
        let value = value?;
        let memo = &mut self.state_mut(&position).memo;
        if position.outline().scalars.is_some() {
            memo.cover(Goal::Value, &position.key, CELLS_PER_POSITION * (memo.len() + 4))?;
        }
        memo.set(&position.key, Knowledge::exactly(value)).map(|()| true)
    }
}

pub(super) fn advance(key: &mut Key, cells: u64) {
    *key.last_mut().expect("a table has an axis") += cells;
}
