//! Filling a table cell by cell, with the rule's own machine code. It serves any rule.
//!
//! The rule reads its options' cells directly, and asks for one that is empty to be filled first. So only the cells that
//! play reaches are filled, in no set order. Once those are many, the rest are filled by an [ascent](super::ascent).

use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::ascent::Ascent;
use super::{Fill, Lease, Stop, fits_memory};
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::engine::game::{Accumulator, Component, Knowledge, MAX_AXES, Quantity, Region, RulesetId};
use crate::engine::store::memo::Goal;
use crate::engine::store::table::{Cells, GREATEST_LABEL, Layout, Table};
use crate::engine::{Engine, Method};

/// A table may have this many cells for each position that has been reached. Few of its pages may ever be touched.
const CELLS_PER_POSITION: f64 = 64.0;
/// A small one may have this many, which take less time to clear than a position does to search.
const SMALL_TABLE: (u64, f64) = (1 << 22, 4096.0);
/// One that leaves out some of those positions may have only this many.
const CELLS_PER_OUTSIDER: f64 = 2.0;
/// A rule that calls itself comes back to the engine after each so many calls.
const LEASED_CALLS: u64 = if cfg!(debug_assertions) { 1 << 4 } else { 1 << 10 };
/// The marks of all depths may have this many stamps. Deeper cells share theirs.
const MOST_STAMPS: u64 = 1 << 21;
/// Below this depth the recursion is unwound, and begins again from the position that it had reached.
const DEEPEST: u64 = if cfg!(debug_assertions) { 1 << 6 } else { 1 << 13 };
/// A cell is begun again when its table has been widened, and once more if that has spoilt its marks.
const MOST_ATTEMPTS: usize = 32;

/// What the recursions under way share.
#[derive(Default)]
pub struct Recursion {
    lease: Rc<Lease>,
    /// The calls that it last allowed.
    leased: u64,
    /// The position at which it was unwound, and its depth.
    pub(super) deepest: Option<(Component, u64)>,
    /// For each depth.
    marks: Vec<Cells>,
    /// Memory that rules further up the stack may still use.
    pinned: Vec<Cells>,
    pub(super) drivers: u32,
    /// Other threads are writing to a table.
    pub is_shared: bool,
    /// 0 for what play needs, and one more than an ascent's own remove for what that asks.
    pub(super) remove: u32,
    /// The ruleset whose rule is running, which gets the credit for its work.
    filling: Option<RulesetId>,
}

/// How recursion has gone for one table.
#[derive(Default)]
pub(super) struct Descent {
    pub is_active: bool,
    /// How many positions to turn away, after one that failed deep down.
    rest: u64,
    /// How many options the engine has been asked for.
    slow_calls: u64,
    pub ascent: Ascent,
}

fn stuck() -> Error {
    Error::limit("this position is left to the search")
}

impl Engine {
    pub(super) fn by_recursion(
        &mut self,
        position: &Component,
        quantity: Quantity,
        point: &[i64],
        is_due: bool,
    ) -> Result<Option<u64>> {
        let ruleset = position.ruleset.id;
        let descent = &mut self.tabling(ruleset, quantity).descent;
        descent.rest = descent.rest.saturating_sub(1);
        if descent.rest > 0 || !self.cover(position, quantity, point, is_due)? {
            return Ok(None);
        }
        if let Some(label) = self.saved_label(position, quantity)? {
            return Ok(Some(label));
        }
        self.crew.iter().for_each(|crew| crew.dismiss());
        self.note(position, Method::Table);
        let (outer_depth, before) = (self.recursion.lease.depth.take(), limits::spent());
        (self.tabling(ruleset, quantity).descent.is_active, self.recursion.drivers) =
            (true, self.recursion.drivers + 1);
        let found = self.descend(position, quantity, true);
        self.recursion.lease.depth.set(outer_depth);
        self.recursion.drivers -= 1;
        if self.recursion.drivers == 0 {
            self.recursion.pinned.clear();
        }
        let descent = &mut self.tabling(ruleset, quantity).descent;
        descent.is_active = false;
        match found {
            Err(error) if error.is_local() => {
                // The search gets as much work to itself as was wasted.
                descent.rest = 2 + (limits::spent() - before) / 16;
                Ok(None)
            }
            found => found.and_then(|label| self.checkpoint(position).map(|()| Some(label))),
        }
    }

    /// Whether a table has a cell for the position, or has been made to.
    fn cover(
        &mut self,
        position: &Component,
        quantity: Quantity,
        point: &[i64],
        may_buy: bool,
    ) -> Result<bool> {
        let (ruleset, goal) = (position.ruleset.id, Goal::of(quantity));
        let table = self.memo_of(ruleset, quantity).and_then(|memo| memo.table(goal));
        let is_inside = table.is_some_and(|table| table.layout.region.contains(point));
        if is_inside || !may_buy {
            return Ok(is_inside);
        }
        let (filled, old) =
            (table.map_or(0, |table| table.filled), table.map(|table| table.layout.region.clone()));
        let tabling = self.tabling(ruleset, quantity);
        let layout = |region: &Region| Layout::natural(position.axes(), region.clone());
        let affordable = |region: &Region| {
            let allowance = match tabling.hull.as_ref().is_some_and(|hull| region.includes(hull)) {
                true => tabling
                    .allowance(CELLS_PER_POSITION)
                    .max(tabling.allowance(SMALL_TABLE.1).min(SMALL_TABLE.0)),
                false => tabling.allowance(CELLS_PER_OUTSIDER),
            };
            region.size() <= allowance.saturating_add(8 * filled) && fits_memory(layout(region).cells())
        };
        let Some(region) = tabling.region(position, &Region::of(point), old.as_ref(), affordable) else {
            return Ok(false);
        };
        let memo = self.memo_mut(ruleset, quantity);
        memo.lay_out(goal, &layout(&region))?;
        // Lengths soon outgrow a byte, and each width has its own code.
        let table = memo.table_mut(goal).as_mut().filter(|_| quantity.ranking().is_some());
        table.map_or(Ok(()), |table| table.make_room_for(0xfff0)).map(|()| true)
    }

    /// Fills a position's cell, however deep its options lie.
    pub(super) fn descend(&mut self, root: &Component, quantity: Quantity, may_ascend: bool) -> Result<u64> {
        // Each with the number of moves that lead to it.
        let mut waiting = vec![(root.clone(), 0)];
        loop {
            if may_ascend && self.should_ascend(root, quantity) {
                self.ascend(root, quantity)?;
            }
            let (top, moves) = &waiting[waiting.len() - 1];
            self.tabling(root.ruleset.id, quantity).descent.ascent.settled = limits::spent();
            self.checkpoint(top)?;
            let found = self.option_label(top.ruleset.id, &top.key, quantity);
            match (found, self.recursion.deepest.take()) {
                (Ok(label), _) if waiting.len() == 1 => return Ok(label),
                (Ok(_), _) => drop(waiting.pop()),
                // Play that is longer than its table has cells has gone round a cycle. And it may never end, which the
                // search would find out sooner, by filling the memory.
                (Err(error), Some((deepest, depth))) if error.is_local() => {
                    let moves = moves + 1 + depth;
                    if moves / 2 > self.cells_of(&deepest, quantity) || !fits_memory(16 * moves) {
                        return Err(error);
                    }
                    waiting.push((deepest, moves))
                }
                (Err(error), _) => return Err(error),
            }
        }
    }

    pub(super) fn cells_of(&self, position: &Component, quantity: Quantity) -> u64 {
        let table =
            self.memo_of(position.ruleset.id, quantity).and_then(|memo| memo.table(Goal::of(quantity)));
        table.map_or(0, |table| table.layout.cells())
    }

    /// The label of an option whose cell the rule has found empty, or has not got. The position must exist.
    pub fn option_label(&mut self, ruleset: RulesetId, key: &[u64], quantity: Quantity) -> Result<u64> {
        if let Some(label) = self.known_label(ruleset, key, quantity) {
            return Ok(label);
        }
        let position = Component::new(self.ruleset(ruleset), key);
        limits::check_depth()?;
        limits::spend(64)?;
        let (is_needed, lease) = (self.recursion.remove == 0, Rc::clone(&self.recursion.lease));
        let leased = self.recursion.leased;
        let (tabling, depth) = (self.tabling(ruleset, quantity), lease.depth.get());
        if !tabling.descent.is_active {
            self.recursion.filling.map_or(Ok(()), |filling| self.checkpoint_at(filling, None))?;
            return self.label(&position, quantity);
        }
        (tabling.offered, tabling.descent.slow_calls) = (tabling.offered + 1, tabling.descent.slow_calls + 1);
        let is_renewed = lease.calls.get() == 0;
        if is_renewed {
            tabling.offered += leased;
            lease.calls.set(LEASED_CALLS.min(tabling.offered));
        }
        let is_review = is_needed && tabling.descent.ascent.regains_credit()
            || is_renewed
            || tabling.descent.slow_calls.is_multiple_of(1 << 10);
        self.recursion.leased = if is_renewed { lease.calls.get() } else { leased };
        if !position.outline().claims.is_empty()
            && let Some(label) = self.claimed_label(&position, quantity)?
        {
            return Ok(label);
        }
        if depth >= DEEPEST || is_review && depth > 0 && self.should_ascend(&position, quantity) {
            self.recursion.deepest = Some((position, depth));
            return Err(stuck());
        }
        self.checkpoint(&position)?;
        let point = position.point();
        if !self.tabulates(&position, quantity) || !self.cover(&position, quantity, &point, true)? {
            return Err(stuck());
        }
        lease.depth.set(depth + 1);
        let filled = self.run_rule(&position, quantity, (&point, 1), &mut (0..1), true);
        lease.depth.set(depth);
        filled?.ok_or_else(stuck)
    }

    /// Fills these cells, counted in steps from `first` along the last axis, and takes those that it passes out of the range.
    /// Gives the label of the last that it filled. An empty option is expected if it `descends`.
    pub(super) fn run_rule(
        &mut self,
        subject: &Component,
        quantity: Quantity,
        (first, step): (&[i64], i64),
        cells: &mut std::ops::Range<u64>,
        mut descends: bool,
    ) -> Result<Option<u64>> {
        let (ruleset, goal, last) = (subject.ruleset.id, Goal::of(quantity), first.len() - 1);
        let mut attempts = 0;
        while attempts < MOST_ATTEMPTS {
            let mut point = [0; MAX_AXES];
            point[..=last].copy_from_slice(first);
            let mut holds = |table: &&Table, cell: u64| {
                point[last] = first[last] + step * cell as i64;
                table.layout.region.contains(&point)
            };
            let table = self.memo_of(ruleset, quantity).and_then(|memo| memo.table(goal));
            let table = table
                .filter(|table| holds(table, cells.end - 1) && holds(table, cells.start))
                .ok_or_else(stuck)?;
            let Table { width, reach, view, .. } = *table;
            let (has_marks, start) =
                (matches!(quantity, Quantity::Value(_)) && (reach > 32 || width > 1), table.start());
            let accumulator =
                Accumulator { quantity, width, has_marks, is_plain: table.layout.is_plain(), descends };
            self.recursion.lease.origin.set(view.origin);
            let mut fill = Fill {
                view,
                lease: Rc::as_ptr(&self.recursion.lease),
                point,
                step,
                bound: table.bound(),
                reach,
                marks: std::ptr::null(),
                passed: 0,
                filled: 0,
                label: u64::MAX,
            };
            if !self.recursion.pinned.iter().rev().any(|pinned| Arc::ptr_eq(pinned, &table.cells)) {
                let cells = table.cells.clone();
                self.recursion.pinned.push(cells);
            }
            if accumulator.has_marks {
                fill.marks = self.recursion.marks_for(reach)?;
            }
            let rules = subject.rules().tabular().ok_or_else(stuck)?;
            let outer = self.recursion.filling.replace(ruleset);
            let stop = rules.fill(
                self,
                ruleset,
                accumulator,
                &mut fill,
                if descends { 1 } else { cells.end - cells.start },
            );
            self.recursion.filling = outer;
            (cells.start, attempts) =
                (cells.start + fill.passed, if fill.passed > 0 { 0 } else { attempts + 1 });
            let memo = self.memo_mut(ruleset, quantity);
            let table = memo.table_mut(goal).as_mut().ok_or_else(stuck)?;
            table.filled += fill.filled;
            match stop? {
                Stop::Done if !cells.is_empty() => descends = false,
                Stop::Missing => descends = true,
                Stop::Done if fill.label == u64::MAX => return Ok(None),
                Stop::Done => {
                    // The rule has written to cells that the table has left behind.
                    if table.start() != start && cells.end == 1 {
                        memo.set(&subject.key, Knowledge::of(goal, fill.label))?;
                    }
                    return Ok(Some(fill.label));
                }
                Stop::Overflow if fill.label <= GREATEST_LABEL => table.make_room_for(fill.label)?,
                Stop::Again => {}
                Stop::Overflow | Stop::Stuck => break,
            }
        }
        Err(stuck())
    }
}

impl Recursion {
    /// Room for the codes up to `reach` and one more, with stamps to spare.
    fn marks_for(&mut self, reach: u64) -> Result<*const u32> {
        let depth = self.lease.depth.get().min(MOST_STAMPS / reach.max(1 << 8)) as usize;
        self.marks.resize(self.marks.len().max(depth + 1), Cells::default());
        let marks = &mut self.marks[depth];
        if marks.len() as u64 <= reach + 3 || marks[0].load(Relaxed) > u32::MAX / 2 {
            let len = marks.len().max(reach as usize + 4);
            limits::reserve(4 * len as u64)?;
            self.pinned.push(std::mem::replace(marks, (0..len).map(|_| 0.into()).collect()));
        }
        Ok(marks.as_ptr().cast())
    }
}
