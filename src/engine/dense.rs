//! When to keep a dense table, and which of its cells to fill.
//!
//! Filling is speculative. A cell whose rule fails is left empty, and a question about it goes to the
//! search, which alone reports errors.

use super::crew::Crew;
use super::memo::{Goal, Knowledge};
use super::relay::Stretches;
use super::table::Stop;
use super::{ClaimKind, Component, Engine, Key, Method, State};
use crate::error::{Error, ErrorKind, Result};
use crate::limits;

/// A table may have this many cells for each position known, since a hashed one takes as many bytes.
const CELLS_PER_POSITION: u64 = 24;
/// Fewer positions than this do not repay compiling the rule again.
const LEAST_POSITIONS: u64 = 24;
/// A search that needs one position in this many is taken to need them all.
const SPARSEST: u64 = 16;
/// A cell with more empty options than this is left to the search, which takes them in a better order.
const MOST_AWAITED: u64 = 32;
/// If the search has been left this many cells and has not filled a box, it has found no better order.
const MOST_FAILURES: u64 = 1 << 11;
/// The work after which speculation is given up, since a rule may never end at a position that play does
/// not reach. It grows with the work that has succeeded.
pub(super) const LEAST_PATIENCE: u64 = 1 << 29;
/// The work that may go into the cells after the one asked for, when questions come in order.
const LOOKAHEAD_WORK: u64 = 1 << 14;
const LONGEST_RUN: u64 = 1 << 12;
/// Threads are started on a box once one has done this much of it, if several times as much is left.
const WORK_ALONE: u64 = limits::warm_up(1 << 22);
/// After this much work in which no cell had to wait for another, the rule is compiled without a stack.
const ORDERLY_WORK: u64 = limits::warm_up(1 << 19);

/// How the filling of one table has gone.
#[derive(Default)]
pub struct Filling {
    /// The corner of the last box that was filled.
    corner: Key,
    /// Cells passed in boxes, less the cost of those that failed.
    credit: i64,
    /// How many questions to turn away, after one that failed deep down.
    rest: u64,
    /// The key that would continue the questions in order, and how many cells to fill if it is asked.
    expected: Key,
    lookahead: u64,
    /// How many questions have failed.
    failures: u64,
    /// For keys that hold sets: the greatest word that has been asked about on each axis.
    reach: Key,
    /// The work since a cell last had to wait for another.
    orderly: u64,
    /// The rule is waiting for another ruleset, and its stack is in use.
    busy: bool,
    /// How much of a box has been passed, while one is being filled.
    pub share: Option<f64>,
}

impl Engine {
    fn may_fill(&self, position: &Component, goal: Goal) -> bool {
        let outline = position.outline();
        outline.axes == Some(position.key.len())
            && !self.settings.plain
            && (goal == Goal::Value || outline.moves_singly && outline.claims.is_empty())
    }

    /// The table that can say whether `position` has the value `target`.
    pub(super) fn goal_for(&self, position: &Component, target: u64) -> Goal {
        if target == 0 && self.may_fill(position, Goal::Outcome) { Goal::Outcome } else { Goal::Value }
    }

    fn filling(&mut self, position: &Component, goal: Goal) -> &mut Filling {
        &mut self.state_mut(position).fillings[goal as usize]
    }

    /// Tries to find the value or the outcome of `position` in a table, and returns what is then known.
    pub(super) fn ask_table(&mut self, position: &Component, goal: Goal) -> Result<Knowledge> {
        let nothing = Ok(Knowledge::default());
        if !self.may_fill(position, goal) {
            return nothing;
        }
        // Threads do not share a table, so the one that asked goes on alone once it has one.
        let has_sets = position.outline().scalars.is_none();
        if has_sets && self.crew.as_ref().is_some_and(|crew| crew.member > 0) {
            return nothing;
        }
        let (awaited, state) = (self.awaited > 0, self.state_mut(position));
        let (memo, filling) = (&mut state.memo, &mut state.fillings[goal as usize]);
        filling.rest = filling.rest.saturating_sub(1);
        // Sets are seldom dense, and a table of only the few that are small numbers would not pay.
        if has_sets {
            filling.reach.resize(position.key.len(), 0);
            filling.reach.iter_mut().zip(&position.key).for_each(|(reach, &word)| *reach = word.max(*reach));
        }
        let (corner, known) = (if has_sets { &filling.reach } else { &position.key }, memo.len());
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
    fn fill_run(&mut self, first: &Component, count: u64, goal: Goal) -> Result<(u64, u64)> {
        self.pulse(first)?;
        let busy = std::mem::replace(&mut self.filling(first, goal).busy, true);
        if busy {
            return Ok((0, 1));
        }
        self.note(first, if goal == Goal::Value { Method::Table } else { Method::OutcomeTable });
        let finished = self.run_rule(first, count, goal);
        self.filling(first, goal).busy = false;
        let table = self.state(first).memo.table(goal);
        let (begun, depth) = table.map_or((0, 0), |table| (table.begun, table.depth));
        match finished {
            Ok(true) => Ok((begun, 0)),
            Ok(false) => Ok((begun, depth + 4)),
            Err(error) if is_local(&error) => Ok((begun, depth + 64)),
            Err(error) => Err(error),
        }
    }

    /// Runs the rule, and gives it what it stops for. Returns whether it finished.
    fn run_rule(&mut self, first: &Component, count: u64, goal: Goal) -> Result<bool> {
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
            }
            let count = if table.cells.index(&first.key).is_some() { count } else { 0 };
            let count = count.min(table.cells.extents()[axes - 1].saturating_sub(first.key[axes - 1]));
            let (spent, ahead) = (limits::spent(), table.filled as i64 - table.begun as i64);
            let ran = first.rules().fill(self, first, count, &mut table);
            let State { memo, fillings, .. } = self.state_mut(first);
            let table = memo.table_mut(goal).insert(table);
            ran?;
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

    /// The value of a position of another ruleset, for a rule that is filling its table. If that is not
    /// known, the rule should stop with [`Stop::Foreign`], and it will be found.
    pub fn foreign_value(&mut self, position: Component) -> Option<u64> {
        let value = self.known(&position).value();
        self.foreign = value.is_none().then_some(position);
        value
    }

    fn find_foreign(&mut self) -> Result<bool> {
        let Some(position) = self.foreign.take() else { return Ok(false) };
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

    /// Called as a search from `top` grows: it has entered `entered` positions, and is `steps` moves down,
    /// at `current`. If it seems to need most positions below `top`, they are filled from the bottom up.
    pub(super) fn fill_if_dense(
        &mut self,
        top: &Component,
        current: &Component,
        steps: u64,
        entered: u64,
    ) -> Result<()> {
        let goal = Goal::Value;
        if top.ruleset.id != current.ruleset.id || !self.may_fill(top, goal) || !top.outline().fills() {
            return Ok(());
        }
        let volume = top.key.iter().fold(1u64, |volume, &size| volume.saturating_mul(size.saturating_add(1)));
        let creeping = matches!((top.key.as_slice(), current.key.as_slice()), (&[from], &[to])
            if from.wrapping_sub(to) <= 2 * SPARSEST * steps && (SPARSEST * steps).saturating_mul(steps) >= from);
        let memo = &mut self.state_mut(top).memo;
        let crowded = memo.table(goal).is_some_and(|table| {
            table.filled * SPARSEST / 4 >= table.cells.count()
                && table.filled.saturating_pow(2) >= volume / SPARSEST
        });
        if creeping || crowded {
            return self.fill_box(top, goal);
        }
        // Inside the table, the rule finds its own way down, and faster than the search.
        memo.cover(goal, &top.key, 8 * CELLS_PER_POSITION * entered).map(drop)
    }

    /// Fills the cells up to `top` on every axis, unless they would not fit or too many fail.
    pub(super) fn fill_box(&mut self, top: &Component, goal: Goal) -> Result<()> {
        if !self.may_fill(top, goal) || !top.outline().fills() || top.outline().has_claim(ClaimKind::Value) {
            return Ok(());
        }
        let (filling, last) = (self.filling(top, goal), top.key.len() - 1);
        let (hopeless, done) = (filling.credit < -4096, filling.corner.clone());
        if hopeless
            || filling.busy
            || !done.is_empty() && top.key.iter().zip(&done).all(|(size, done)| size <= done)
        {
            return Ok(());
        }
        let memo = &mut self.state_mut(top).memo;
        if !memo.cover(goal, &top.key, 1 << 20)? && !memo.cover(goal, &top.key, limits::memory_left() / 2)? {
            return Ok(());
        }
        let stretches = Stretches { ends: top.key.iter().map(|size| size + 1).collect(), len: LONGEST_RUN };
        let resumed = done.first().filter(|_| last == 0).map_or(0, |done| (done + 1) / LONGEST_RUN);
        let mut shares =
            self.settings.threads > 1 && self.crew.is_none() && self.awaited == 0 && !limits::has_budget();
        let (started, mut alone_since, mut next) = (limits::spent(), limits::spent(), resumed);
        while next < stretches.count() {
            self.filling(top, goal).share = Some(next as f64 / stretches.count() as f64);
            let filled = self.fill_stretch(top, goal, stretches.get(next), started);
            let filling = self.filling(top, goal);
            filling.share = None;
            if !filled? {
                return Ok(());
            }
            next += 1;
            let (work, left) = (limits::spent() - started, stretches.count() - next);
            let is_long = (work / (next - resumed)).saturating_mul(left) > 4 * WORK_ALONE && left > 4;
            if shares
                && is_long
                && limits::spent() - alone_since > WORK_ALONE
                && filling.orderly > ORDERLY_WORK
            {
                (next, shares) = self.fill_with_threads(top, goal, &stretches, next)?;
                alone_since = limits::spent();
            }
            if last == 0 {
                self.filling(top, goal).corner = Key::from_slice(&[(next * LONGEST_RUN - 1).min(top.key[0])]);
            }
        }
        self.filling(top, goal).corner = top.key.clone();
        Ok(())
    }

    /// Passes over the cells that fail. False if too many have.
    fn fill_stretch(
        &mut self,
        top: &Component,
        goal: Goal,
        (key, mut count): (Key, u64),
        started: u64,
    ) -> Result<bool> {
        let mut first = Component::new(&top.ruleset, &key);
        while count > 0 {
            let patience = LEAST_PATIENCE + 4 * (limits::spent() - started);
            let (passed, cost) =
                limits::within(patience, || self.fill_run(&first, count, goal))?.unwrap_or((0, u64::MAX / 4));
            let filling = self.filling(top, goal);
            filling.credit += 8 * passed as i64 - cost as i64;
            if filling.credit < -4096 {
                return Ok(false);
            }
            advance(&mut first.key, passed.max(1));
            count -= passed.max(1);
        }
        Ok(true)
    }
}

fn advance(key: &mut Key, cells: u64) {
    *key.last_mut().expect("a table has an axis") += cells;
}

/// Whether an error may concern only the cell that raised it. If time has run out, the next poll says so again.
pub(super) fn is_local(error: &Error) -> bool {
    matches!(error.kind, ErrorKind::Script | ErrorKind::Limit)
}
