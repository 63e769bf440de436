//! Filling all the cells of a table up to a corner, from the bottom up, where play seems to need most of them.

use super::dense::{CELLS_PER_POSITION, LEAST_PATIENCE, LONGEST_RUN, ORDERLY_WORK, advance};
use super::memo::Goal;
use super::relay::Stretches;
use super::{ClaimKind, Component, Engine, Key};
use crate::error::Result;
use crate::limits;

/// A search that needs one position in this many is taken to need them all.
const SPARSEST: u64 = 16;
/// Threads are started on a box once one has done this much of it, if several times as much is left.
const WORK_ALONE: u64 = limits::warm_up(1 << 22);

impl Engine {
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
        let volume = top.cells_below();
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
