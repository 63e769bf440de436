//! Filling a table cell by cell, with the rule's own machine code. It serves any rule.
//!
//! The rule reads its options' cells directly, and asks for one that is empty to be filled first. So only the cells that
//! play reaches are filled, in no set order. Once those are many, the rest are filled from the bottom up.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::fits_memory;
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::engine::game::{Accumulator, Component, Knowledge, MAX_AXES, Quantity, Region, RulesetId};
use crate::engine::store::memo::Goal;
use crate::engine::store::table::{Cells, Edge, GREATEST_LABEL, Layout, Usage, View, probes};
use crate::engine::{Engine, Method};

/// A table may have this many cells for each position that has been reached. Few of its pages may ever be touched.
const CELLS_PER_POSITION: f64 = 64.0;
/// Below this depth the recursion is unwound, and begins again from the position that it had reached.
const DEEPEST: u32 = if cfg!(debug_assertions) { 1 << 6 } else { 1 << 13 };
/// Play that has reached one cell in this many is taken to need them all. An outcome needs few of its options.
const SPARSEST: [u64; 2] = [32, 6];
/// A rule may be slow, or never end, at a position that play does not reach. So a run of cells that are not known to
/// be needed is cut after this much work and so much for each. Slower cells gain little from being filled in order.
const PATIENCE: u64 = 1 << 23;
const WORK_PER_CELL: u64 = 1 << 14;
const LONGEST_RUN: usize = 1 << 12;
/// Slow cells lose a unit of credit for this much work, and the work on cells that are needed gains one for this much.
const WORK_PER_LOSS: u64 = 1024;
const WORK_PER_GAIN: u64 = 128;
/// The order of a table with this many cells is chosen from the options of a few, each of which may take this work.
const LEAST_CELLS_ORDERED: u64 = if cfg!(debug_assertions) { 1 << 6 } else { 1 << 15 };
const PROBES: usize = 12;
const WORK_PER_PROBE: u64 = 1 << 18;
/// A cell is begun again when its table has been widened, and once more if that has spoilt its marks.
const MOST_ATTEMPTS: usize = 32;
const FURTHEST_REMOVE: u32 = 1;

/// What the rule is given, to fill some cells along the last axis.
#[repr(C)]
pub struct Fill {
    /// It is read only before the first cell.
    pub view: *const View,
    /// The first cell, and what the last axis gains from each to the next: 1 or -1.
    pub point: [i64; MAX_AXES],
    pub step: i64,
    /// Any label below `bound` fits the table, and the xor of any is below `reach`.
    pub bound: u64,
    pub reach: u64,
    /// A stamp for each code, after the last stamp that was used. The rule takes the next for each cell.
    pub marks: *const u32,
    /// The cells that the rule has passed, and how many of those it filled.
    pub passed: u64,
    pub filled: u64,
    /// The label that it last found.
    pub label: u64,
}

/// Why the rule returned.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    Done,
    /// A label has reached the bound.
    Overflow,
    /// Filling an option has spoilt the cell's marks.
    Again,
    /// The cell is for the search to deal with.
    Stuck,
}

/// What the recursions under way share.
#[derive(Default)]
pub struct Recursion {
    depth: u32,
    /// The position at which it was unwound, and its depth.
    deepest: Option<(Component, u32)>,
    marks: Cells,
    /// Memory that rules further up the stack may still use.
    pinned: Vec<Cells>,
    drivers: u32,
    /// 0 for what play needs, and one more than an ascent's own [remove](Descent::remove) for what that asks.
    remove: u32,
    /// The ruleset whose rule is running, which gets the credit for its work.
    filling: Option<RulesetId>,
}

/// How recursion has gone for one table.
#[derive(Default)]
pub(super) struct Descent {
    pub is_active: bool,
    /// How many positions to turn away, after one that failed deep down.
    rest: u64,
    /// Filling from the bottom up: the region, the cells passed, and what those have gained less the cost of slow ones.
    ascent: Option<(Layout, usize)>,
    credit: i64,
    /// The work that had been spent when the credit was last brought up to date.
    settled: u64,
    /// The remove of the position for which the ascent took its region. Without a bound on it, two games could each
    /// make the other's table grow, for ever.
    remove: u32,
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
        let (outer_depth, before) = (std::mem::take(&mut self.recursion.depth), limits::spent());
        (self.tabling(ruleset, quantity).descent.is_active, self.recursion.drivers) =
            (true, self.recursion.drivers + 1);
        let found = self.descend(position, quantity, true);
        (self.recursion.depth, self.recursion.drivers) = (outer_depth, self.recursion.drivers - 1);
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
        let allowance = tabling.allowance(CELLS_PER_POSITION).saturating_add(8 * filled);
        let layout = |region: &Region| {
            Layout::natural(position.outline().axes.as_deref().unwrap_or_default(), region.clone())
        };
        let affordable = |region: &Region| region.size() <= allowance && fits_memory(layout(region).cells());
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
    fn descend(&mut self, root: &Component, quantity: Quantity, may_ascend: bool) -> Result<u64> {
        // Each with the number of moves that lead to it.
        let mut waiting = vec![(root.clone(), 0)];
        loop {
            if may_ascend && self.should_ascend(root, quantity) {
                self.ascend(root, quantity)?;
            }
            let (top, moves) = &waiting[waiting.len() - 1];
            self.tabling(root.ruleset.id, quantity).descent.settled = limits::spent();
            self.checkpoint(top)?;
            let found = self.option_label(top.ruleset.id, &top.key, quantity);
            match (found, self.recursion.deepest.take()) {
                (Ok(label), _) if waiting.len() == 1 => return Ok(label),
                (Ok(_), _) => drop(waiting.pop()),
                // Play that is longer than its table has cells has gone round a cycle. And it may never end, which the
                // search would find out sooner, by filling the memory.
                (Err(error), Some((deepest, depth))) if error.is_local() => {
                    let moves = moves + 1 + u64::from(depth);
                    if moves / 2 > self.cells_of(&deepest, quantity) || !fits_memory(16 * moves) {
                        return Err(error);
                    }
                    waiting.push((deepest, moves))
                }
                (Err(error), _) => return Err(error),
            }
        }
    }

    fn cells_of(&self, position: &Component, quantity: Quantity) -> u64 {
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
        let (is_needed, tabling) = (self.recursion.remove == 0, self.tabling(ruleset, quantity));
        if !tabling.descent.is_active {
            self.recursion.filling.map_or(Ok(()), |filling| self.checkpoint_at(filling, None))?;
            return self.label(&position, quantity);
        }
        tabling.offered += 1;
        let is_review =
            is_needed && tabling.descent.regains_credit() || tabling.offered.is_multiple_of(1 << 10);
        if !position.outline().claims.is_empty()
            && let Some(label) = self.claimed_label(&position, quantity)?
        {
            return Ok(label);
        }
        if self.recursion.depth >= DEEPEST
            || is_review && self.recursion.depth > 0 && self.should_ascend(&position, quantity)
        {
            self.recursion.deepest = Some((position, self.recursion.depth));
            return Err(stuck());
        }
        self.checkpoint(&position)?;
        let point = position.point();
        if !self.tabulates(&position, quantity) || !self.cover(&position, quantity, &point, true)? {
            return Err(stuck());
        }
        self.recursion.depth += 1;
        let filled = self.run_rule(&position, quantity, (&point, 1), &mut (0..1));
        self.recursion.depth -= 1;
        filled?.ok_or_else(stuck)
    }

    /// Fills these cells, counted in steps from `first` along the last axis, and takes those that it passes out of the range.
    /// Gives the label of the last that it filled.
    fn run_rule(
        &mut self,
        subject: &Component,
        quantity: Quantity,
        (first, step): (&[i64], i64),
        cells: &mut std::ops::Range<u64>,
    ) -> Result<Option<u64>> {
        let (ruleset, goal, last) = (subject.ruleset.id, Goal::of(quantity), first.len() - 1);
        let mut attempts = 0;
        while attempts < MOST_ATTEMPTS {
            let mut point = [0; MAX_AXES];
            point[..=last].copy_from_slice(first);
            let mut holds = |table: &&crate::engine::store::table::Table, cell: u64| {
                point[last] = first[last] + step * cell as i64;
                table.layout.region.contains(&point)
            };
            let table = self.memo_of(ruleset, quantity).and_then(|memo| memo.table(goal));
            let table = table
                .filter(|table| holds(table, cells.end - 1) && holds(table, cells.start))
                .ok_or_else(stuck)?;
            let (accumulator, start, reach) =
                (Accumulator::new(quantity, table.width, table.reach), table.start(), table.reach);
            let mut fill = Fill {
                view: &raw const table.view,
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
            let stop = rules.fill(self, ruleset, accumulator, &mut fill, cells.end - cells.start);
            self.recursion.filling = outer;
            (cells.start, attempts) =
                (cells.start + fill.passed, if fill.passed > 0 { 0 } else { attempts + 1 });
            let memo = self.memo_mut(ruleset, quantity);
            let table = memo.table_mut(goal).as_mut().ok_or_else(stuck)?;
            table.filled += fill.filled;
            match stop? {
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

    fn should_ascend(&mut self, position: &Component, quantity: Quantity) -> bool {
        let (outline, cells, remove) =
            (position.outline(), self.cells_of(position, quantity), self.recursion.remove);
        let tabling = self.tabling(position.ruleset.id, quantity);
        let expected = tabling
            .offered
            .saturating_add(tabling.announced.as_ref().map_or(0, |announced| announced.count / 2));
        let passed = tabling
            .descent
            .ascent
            .as_ref()
            .and_then(|(layout, passed)| Some(layout.cell(position.point())? < *passed));
        outline.claims.is_empty()
            && tabling.descent.credit >= -(LONGEST_RUN as i64)
            && expected.saturating_mul(SPARSEST[usize::from(quantity.is_outcome())]) >= cells
            && passed.map_or(remove <= FURTHEST_REMOVE, |passed| !passed)
    }

    fn order_of_ascent(&mut self, top: &Component, region: Region) -> Result<Layout> {
        let (natural, mut edges) =
            (Layout::natural(top.outline().axes.as_deref().unwrap_or_default(), region), Vec::new());
        for point in probes(&natural.region, if natural.cells() < LEAST_CELLS_ORDERED { 0 } else { PROBES }) {
            let probe = Component::new(&top.ruleset, &natural.key(&point));
            let options =
                || if probe.rules().exists(self, &probe)? { self.options(&probe) } else { Ok(Vec::new()) };
            let options = match limits::within(WORK_PER_PROBE, options) {
                Err(error) if !error.is_local() => return Err(error),
                options => options.ok().flatten().unwrap_or_default(),
            };
            let parts = options.iter().flat_map(|option| option.copies()).map(|copies| copies.component);
            for part in
                parts.filter(|part| part.ruleset.id == top.ruleset.id && part.key.len() == point.len())
            {
                let change = part
                    .point()
                    .iter()
                    .zip(&point)
                    .map(|(to, from)| to.saturating_sub(*from).clamp(-1 << 59, 1 << 59))
                    .collect();
                edges.push(Edge { change, weight: 1.0 });
            }
        }
        Ok(Usage::straight_layout(&edges, &natural.axes, natural.region))
    }

    /// Fills the cells up to a position's from the bottom up, and as many again. It passes over those that fail.
    fn ascend(&mut self, top: &Component, quantity: Quantity) -> Result<()> {
        let ruleset = top.ruleset.id;
        let Some(table) = self.memo_of(ruleset, quantity).and_then(|memo| memo.table(Goal::of(quantity)))
        else {
            return Ok(());
        };
        let region = table.layout.region.clone();
        let (outer, descent) = (self.recursion.remove, &self.tabling(ruleset, quantity).descent);
        let (layout, remove) = match &descent.ascent {
            Some((old, _)) if old.region.contains(&top.point()) && region.includes(&old.region) => {
                (old.clone(), descent.remove)
            }
            Some((old, _)) if old.cells() >= LEAST_CELLS_ORDERED => (old.over(region), outer),
            _ => (self.order_of_ascent(top, region)?, outer),
        };
        let step = layout.lane_step()[layout.axes.len() - 1];
        let Some(needed) = layout.cell(top.point()) else { return Ok(()) };
        let tabling = self.tabling(ruleset, quantity);
        let mut cursor = tabling
            .descent
            .ascent
            .take()
            .filter(|(old, _)| layout.extends(old))
            .map_or(0, |(_, passed)| passed);
        let ahead = if tabling.announced.is_some() { cursor + LONGEST_RUN / 16 } else { cursor / 8 };
        let end = (needed + 1).max(cursor + ahead).min(layout.cells() as usize);
        // Options that are reached on the way must not start another ascent.
        tabling.descent.ascent = Some((layout.clone(), usize::MAX));
        (tabling.descent.remove, self.recursion.remove) = (remove, outer.max(remove + 1));
        let (mut result, mut longest) = (Ok(()), 16);
        while cursor < end
            && result.is_ok()
            && self.tabling(ruleset, quantity).descent.credit >= -(LONGEST_RUN as i64)
        {
            let (first, lanes) =
                (layout.point_at(cursor / layout.lanes(), cursor % layout.lanes()), layout.lanes());
            let mut cells = 0..(lanes - cursor % lanes).min(end - cursor).min(longest) as u64;
            let (subject, before) = (Component::new(&top.ruleset, &layout.key(&first)), limits::spent());
            let run = limits::within(PATIENCE + WORK_PER_CELL * cells.end, || {
                match self.run_rule(&subject, quantity, (&first, step), &mut cells) {
                    Err(error) if error.is_local() => {
                        let (deepest, _) = self.recursion.deepest.take().ok_or(error)?;
                        self.descend(&deepest, quantity, false).map(drop)
                    }
                    run => run.map(drop),
                }
            });
            longest = LONGEST_RUN.min(4 * longest);
            let has_failed = !matches!(run, Ok(Some(())));
            let excess = (limits::spent() - before).saturating_sub(WORK_PER_CELL * cells.start);
            let cost = 64 * i64::from(has_failed) + (excess / WORK_PER_LOSS) as i64;
            self.tabling(ruleset, quantity).descent.credit += 8 * cells.start as i64 - cost;
            cursor += cells.start as usize + usize::from(has_failed);
            result = run
                .err()
                .filter(|error| !error.is_local())
                .map_or_else(|| self.checkpoint_at(ruleset, Some(cursor as f64 / end as f64)), Err);
        }
        (self.tabling(ruleset, quantity).descent.ascent, self.recursion.remove) =
            (Some((layout, cursor)), outer);
        result
    }
}

impl Descent {
    /// Pays off a debt with the work since the last call. Returns whether that has cleared it.
    fn regains_credit(&mut self) -> bool {
        let work = limits::spent().saturating_sub(std::mem::replace(&mut self.settled, limits::spent()));
        let is_in_debt = self.credit < 0;
        self.credit += if is_in_debt { (work / WORK_PER_GAIN) as i64 } else { 0 };
        is_in_debt && self.credit >= 0
    }
}

impl Recursion {
    /// Room for the codes up to `reach` and one more, with stamps to spare.
    fn marks_for(&mut self, reach: u64) -> Result<*const u32> {
        if self.marks.len() as u64 <= reach + 3 || self.marks[0].load(Relaxed) > u32::MAX / 2 {
            let len = self.marks.len().max(reach as usize + 4);
            limits::reserve(4 * len as u64)?;
            self.pinned.push(std::mem::replace(&mut self.marks, (0..len).map(|_| 0.into()).collect()));
        }
        Ok(self.marks.as_ptr().cast())
    }
}
