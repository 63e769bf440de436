//! Filling a table from the bottom up with the rule's own machine code, once play has reached many of its cells.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};

use crate::base::error::Result;
use crate::base::limits;
use crate::engine::game::{Component, Quantity, Region, RulesetId};
use crate::engine::solve::crew::with_helpers;
use crate::engine::store::memo::Goal;
use crate::engine::store::table::{Edge, Layout, Table, Usage, probes};
use crate::engine::{Engine, Method};

/// Play that has reached one cell in this many is taken to need them all, and so are questions about one in this many.
/// The second of each is for an outcome, which needs few of its options.
const SPARSEST_PLAY: [u64; 2] = [6, 3];
const SPARSEST_QUESTIONS: [u64; 2] = [16, 3];
/// A rule may be slow, or never end, at a position that play does not reach. So a run of cells that are not known to
/// be needed is cut after this much work, so much for each, and a share of the work so far. Slower cells gain little from being filled in order.
const PATIENCE: u64 = 1 << 23;
const WORK_PER_CELL: u64 = 1 << 14;
const WORK_PER_STRETCH: u64 = limits::warm_up(1 << 17);
/// Threads are started after this much work, and for at least as much more. They pause after the second amount, so that
/// results can be saved.
const WORK_ALONE: u64 = limits::warm_up(1 << 22);
const LONGEST_SHARED: u64 = 1 << 29;
/// What it costs a thread to find an option's cell empty. If that is much of its work, cells wait for their neighbours.
const WORK_PER_EMPTY_OPTION: u64 = 128;
const LONGEST_RUN: usize = 1 << 12;
/// Slow cells lose a unit of credit for this much work, and the work on cells that are needed gains one for this much.
const WORK_PER_LOSS: u64 = 1024;
const WORK_PER_GAIN: u64 = 128;
/// The order of a table with this many cells is chosen from the options of a few, each of which may take this work.
const LEAST_CELLS_ORDERED: u64 = if cfg!(debug_assertions) { 1 << 6 } else { 1 << 15 };
const PROBES: usize = 12;
const WORK_PER_PROBE: u64 = 1 << 18;
/// An ascent may ask for tables that ascend, but those may not.
const FURTHEST_REMOVE: u32 = 1;

#[derive(Default)]
pub(super) struct Ascent {
    /// The order of the cells, and how many have been passed.
    order: Option<(Layout, usize)>,
    /// What those have gained, less the cost of slow ones.
    credit: i64,
    /// The work that had been spent when the credit was last brought up to date.
    pub settled: u64,
    /// The remove of the position for which it took its region. Without a bound on that, two games could each make the
    /// other's table grow, for ever.
    remove: u32,
    /// That of the runs which were not cut.
    work: u64,
    /// Threads have not helped.
    is_serial: bool,
}

/// The cells of an order from the cursor on. A thread takes some by moving the cursor.
struct Climb {
    layout: Layout,
    quantity: Quantity,
    cursor: AtomicUsize,
    end: usize,
}

impl Engine {
    pub(super) fn should_ascend(&mut self, position: &Component, quantity: Quantity) -> bool {
        let (outline, cells, remove) =
            (position.outline(), self.cells_of(position, quantity), self.recursion.remove);
        let tabling = self.tabling(position.ruleset.id, quantity);
        let (kind, questions) =
            (usize::from(quantity.is_outcome()), tabling.announced.as_ref().map_or(0, |asked| asked.count));
        let expected = questions
            .saturating_mul(SPARSEST_QUESTIONS[kind])
            .saturating_add(tabling.offered * SPARSEST_PLAY[kind]);
        let passed = tabling
            .descent
            .ascent
            .order
            .as_ref()
            .and_then(|(layout, passed)| Some(layout.cell(position.point())? < *passed));
        outline.claims.is_empty()
            && tabling.descent.ascent.is_solvent()
            && expected >= cells
            && passed.map_or(remove <= FURTHEST_REMOVE, |passed| !passed)
    }

    fn order_of_ascent(&mut self, top: &Component, region: Region) -> Result<Layout> {
        let (natural, mut edges) = (Layout::natural(top.axes(), region), Vec::new());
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
    pub(super) fn ascend(&mut self, top: &Component, quantity: Quantity) -> Result<()> {
        let ruleset = top.ruleset.id;
        let Some(table) = self.memo_of(ruleset, quantity).and_then(|memo| memo.table(Goal::of(quantity)))
        else {
            return Ok(());
        };
        let region = table.layout.region.clone();
        let (outer, descent) = (self.recursion.remove, &self.tabling(ruleset, quantity).descent);
        let (layout, remove) = match &descent.ascent.order {
            Some((old, _)) if old.region.contains(&top.point()) && region.includes(&old.region) => {
                (old.clone(), descent.ascent.remove)
            }
            Some((old, _)) if old.cells() >= LEAST_CELLS_ORDERED => (old.over(region), outer),
            _ => (self.order_of_ascent(top, region)?, outer),
        };
        let Some(needed) = layout.cell(top.point()) else { return Ok(()) };
        let tabling = self.tabling(ruleset, quantity);
        let cursor = tabling
            .descent
            .ascent
            .order
            .take()
            .filter(|(old, _)| layout.extends(old))
            .map_or(0, |(_, passed)| passed);
        let ahead = if tabling.announced.is_some() { 3 * cursor + LONGEST_RUN / 16 } else { cursor / 8 };
        let end = (needed + 1).max(cursor + ahead).min(layout.cells() as usize);
        let climb = Climb { layout, quantity, cursor: cursor.into(), end };
        tabling.descent.ascent.remove = remove;
        self.begin_climb(ruleset, &climb, outer.max(remove + 1));
        let (mut result, mut earlier) = (Ok(()), (0, 0));
        while result.is_ok()
            && climb.cursor.load(Relaxed) < end
            && self.tabling(ruleset, quantity).descent.ascent.is_solvent()
        {
            let (before, ascent) = (limits::spent(), &self.tabling(ruleset, quantity).descent.ascent);
            let (work, passed) = (ascent.work, climb.cursor.load(Relaxed));
            // The rest is taken to cost as much for each cell as the latest.
            let (work_before, passed_before) = std::mem::replace(&mut earlier, (work, passed));
            let rest =
                (work - work_before) as f64 * (end - passed) as f64 / (passed - passed_before).max(1) as f64;
            let is_long = work >= WORK_ALONE && rest >= WORK_ALONE as f64;
            let may_share = self.settings.threads > 1
                && self.crew.is_none()
                && !self.recursion.is_shared
                && !limits::has_budget();
            result = match may_share && is_long && !self.tabling(ruleset, quantity).descent.ascent.is_serial {
                true => self.climb_together(top, &climb),
                false => self.climb(top, &climb, &|_| limits::spent() - before > WORK_ALONE),
            };
        }
        let order = Some((climb.layout, climb.cursor.into_inner()));
        (self.tabling(ruleset, quantity).descent.ascent.order, self.recursion.remove) = (order, outer);
        result
    }

    fn begin_climb(&mut self, ruleset: RulesetId, climb: &Climb, remove: u32) {
        // Options that are reached on the way must not start another ascent.
        self.tabling(ruleset, climb.quantity).descent.ascent.order = Some((climb.layout.clone(), usize::MAX));
        self.recursion.remove = remove;
    }

    /// Takes stretches of cells and fills them, until none is left or it `is_over`.
    fn climb(&mut self, top: &Component, climb: &Climb, is_over: &dyn Fn(&mut Engine) -> bool) -> Result<()> {
        let (ruleset, quantity, layout) = (top.ruleset.id, climb.quantity, &climb.layout);
        let (step, lanes) = (layout.lane_step()[layout.axes.len() - 1], layout.lanes());
        let (mut stretch, mut longest) = (0..0, 4);
        while self.tabling(ruleset, quantity).descent.ascent.is_solvent() {
            if stretch.is_empty() {
                stretch = if is_over(self) { 0..0 } else { climb.take(longest) };
                if stretch.is_empty() {
                    break;
                }
            }
            let first = layout.point_at(stretch.start / lanes, stretch.start % lanes);
            let mut cells = 0..(lanes - stretch.start % lanes).min(stretch.len()) as u64;
            let (subject, before) = (Component::new(&top.ruleset, &layout.key(&first)), limits::spent());
            let patience = PATIENCE
                + WORK_PER_CELL * cells.end
                + self.tabling(ruleset, quantity).descent.ascent.work / 4;
            let run = limits::within(patience, || {
                match self.run_rule(&subject, quantity, (&first, step), &mut cells, false) {
                    Err(error) if error.is_local() => {
                        let (deepest, _) = self.recursion.deepest.take().ok_or(error)?;
                        self.descend(&deepest, quantity, false).map(drop)
                    }
                    run => run.map(drop),
                }
            });
            let (work, has_failed) = (limits::spent() - before, !matches!(run, Ok(Some(()))));
            longest = ((WORK_PER_STRETCH * cells.start / work.max(1)) as usize)
                .clamp(1, LONGEST_RUN.min(4 * longest));
            let gain = ((WORK_PER_CELL * cells.start) as i64 - work as i64) / WORK_PER_LOSS as i64;
            let (ascent, was_cut) =
                (&mut self.tabling(ruleset, quantity).descent.ascent, matches!(run, Ok(None)));
            ascent.credit = if was_cut { ascent.credit.min(0) } else { ascent.credit } + gain
                - 64 * i64::from(has_failed);
            ascent.work += if was_cut { 0 } else { work };
            stretch.start += cells.start as usize + usize::from(has_failed);
            run.err().filter(|error| !error.is_local()).map_or(Ok(()), Err)?;
            self.checkpoint_at(ruleset, Some(stretch.start as f64 / climb.end as f64))?;
        }
        Ok(())
    }

    /// Climbs for a while with other threads, each of which has its own copy of the rules and writes to the same cells.
    /// One that finds an option's cell empty fills it, so none waits. They stop when the table has to move.
    fn climb_together(&mut self, top: &Component, climb: &Climb) -> Result<()> {
        let (ruleset, quantity, goal) = (top.ruleset.id, climb.quantity, Goal::of(climb.quantity));
        let Some(table) = self.memo_mut(ruleset, quantity).table(goal).map(Table::shared) else {
            return self.climb(top, climb, &|_| false);
        };
        let (filled, is_serial, before) = (AtomicU64::new(0), AtomicBool::new(false), limits::spent());
        let has_moved = |engine: &Engine, ruleset| {
            engine
                .memo_of(ruleset, quantity)
                .and_then(|memo| memo.table(goal))
                .is_none_or(|own| own.start() != table.start())
        };
        let help = |engine: &mut Engine, top: &Component, _| {
            let (ruleset, before) = (top.ruleset.id, limits::spent());
            *engine.memo_mut(ruleset, quantity).table_mut(goal) = Some(Box::new(table.shared()));
            (engine.tabling(ruleset, quantity).descent.is_active, engine.recursion.drivers) = (true, 1);
            engine.begin_climb(ruleset, climb, FURTHEST_REMOVE + 1);
            let climbed = engine.climb(top, climb, &|engine| {
                let wasted = WORK_PER_EMPTY_OPTION * engine.tabling(ruleset, quantity).offered;
                is_serial.fetch_or(wasted > WORK_ALONE / 8 + (limits::spent() - before) / 2, Relaxed)
                    || has_moved(engine, ruleset)
            });
            filled.fetch_add(
                engine.memo_mut(ruleset, quantity).table(goal).map_or(0, |table| table.filled),
                Relaxed,
            );
            climbed
        };
        self.recursion.is_shared = true;
        let climbed = with_helpers(top, self.settings.threads, help, |_| {
            self.note(top, Method::AscentThreads);
            self.climb(top, climb, &|engine| {
                limits::spent() - before > LONGEST_SHARED
                    || is_serial.load(Relaxed)
                    || has_moved(engine, ruleset)
            })
        });
        self.recursion.is_shared = false;
        self.tabling(ruleset, quantity).descent.ascent.is_serial =
            is_serial.into_inner() || climbed.is_none();
        self.memo_mut(ruleset, quantity)
            .table_mut(goal)
            .iter_mut()
            .for_each(|table| table.filled += filled.load(Relaxed));
        climbed.unwrap_or(Ok(()))
    }
}

impl Climb {
    /// At most this many cells. They are a block of a power of two, since in a game on bits one block then needs of
    /// another only the cells that are as far along.
    fn take(&self, most: usize) -> Range<usize> {
        let after = |first: usize| self.end.min(first + (1 << most.ilog2().min(first.trailing_zeros())));
        let first =
            self.cursor.fetch_update(Relaxed, Relaxed, |first| (first < self.end).then(|| after(first)));
        first.map_or(0..0, |first| first..after(first))
    }
}

impl Ascent {
    fn is_solvent(&self) -> bool {
        self.credit >= -(LONGEST_RUN as i64)
    }

    /// Pays off a debt with the work since the last call. Returns whether that has cleared it.
    pub fn regains_credit(&mut self) -> bool {
        let work = limits::spent().saturating_sub(std::mem::replace(&mut self.settled, limits::spent()));
        let is_in_debt = self.credit < 0;
        self.credit += if is_in_debt { (work / WORK_PER_GAIN) as i64 } else { 0 };
        is_in_debt && self.credit >= 0
    }
}
