//! Finding a position by [strips](crate::engine::solve::strips): laying out the tables, sweeping as far as the position,
//! and going on with a larger region or another pass if that does not find it.

use std::ops::Range;

use super::{Swept, fits_memory};
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::engine::game::{Announcement, Border, Component, Quantity, Region};
use crate::engine::solve::strips::{Stores, Survey, Sweep, System};
use crate::engine::store::memo::Goal;
use crate::engine::store::table::{LostRows, Usage};
use crate::engine::{Engine, Method};

/// Outcomes are also written out as bytes, which a script reads directly, for up to this many cells.
const MOST_OUTCOME_BYTES: u64 = if cfg!(debug_assertions) { 1 << 13 } else { 1 << 25 };
/// But not if it scans along rows that are this long, each of which is then written out in its turn.
const LONG_ROW: usize = if cfg!(debug_assertions) { 1 << 7 } else { 1 << 9 };
/// A sweep may widen its region until it has this many times the cells that could be afforded.
const MOST_GROWTH: u64 = 16;
/// Each cell that has been bought pays for this many of a table that holds all that play has reached.
const HULL_PER_CELL: u64 = 6;
/// The work between two pauses, at which progress is shown and results are saved.
const LONGEST_ROUND: u64 = 1 << 28;
const SHORTEST_ROUND: u64 = limits::warm_up(1 << 17);
/// Another pass is made only if the last has found one in this many of the cells that were left.
const LEAST_PROGRESS: u64 = 16;

/// Machine code is compiled once for a game, and a plan is made for each ruleset. So once there are this many rulesets,
/// strips are not used for fewer cells than this.
const FEW_RULESETS: usize = 64;
const LEAST_CELLS: u64 = 1 << 11;
/// About the cycles that the rule's own machine code takes for a cell in a run, for one out of order, and for each turn.
const CYCLES_PER_CELL: f64 = 16.0;
const CYCLES_PER_CALL: f64 = 400.0;
const CYCLES_PER_TURN: f64 = 4.0;
/// Strips are given up only if they take this many times as long, since their work is then lost.
const MARGIN: f64 = 1.5;
/// A sweep is compared with that once it has done this much work, at this many cells.
const WORK_BEFORE_COMPARING: u64 = 1 << 22;
const COMPARED_CELLS: u64 = 96;

pub(super) struct Sweeping {
    pub system: System,
    /// The system has been confined to one side of this.
    pub border: Option<Border>,
    sweep: Option<Sweep>,
    /// The cells that the sweep's region may grow to.
    most_cells: u64,
    /// The cells of all the regions that it has had.
    bought: u64,
    has_bytes: bool,
    /// Some options come later in the order than their positions.
    needs_passes: bool,
    /// How many cells the last pass left unknown.
    left: u64,
    /// Neither a pass nor a larger region would find more.
    is_spent: bool,
}

/// How many cells strips fill in a few times what the search spends on a position with this many moves.
fn cells_per_position(degree: f64, quantity: Quantity) -> f64 {
    let per_cell = if quantity.is_outcome() { 0.5 + degree / 256.0 } else { 4.0 + degree / 8.0 };
    32.0 * (24.0 + 3.0 * degree) / per_cell
}

impl Engine {
    /// It buys a table only if one `is_due`.
    pub(super) fn by_strips(
        &mut self,
        position: &Component,
        quantity: Quantity,
        point: &[i64],
        is_due: bool,
    ) -> Result<Swept> {
        let ruleset = position.ruleset.id;
        let mut sweeping = match self.tabling(ruleset, quantity).sweeping.take() {
            Some(sweeping) => sweeping,
            None if ruleset.index() >= FEW_RULESETS
                && self.tabling(ruleset, quantity).is_smaller_than(LEAST_CELLS, position) =>
            {
                return Ok(Swept::Failed);
            }
            None => System::of(self, position, quantity)?.map(|mut system| {
                let tabling = self.tabling(ruleset, quantity);
                let border =
                    tabling.announced.as_ref().filter(|_| !tabling.has_crossed_border).and_then(|asked| {
                        asked
                            .border
                            .filter(|&border| border.admits(point) && system.confine(&asked.region, border))
                    });
                Box::new(Sweeping {
                    system,
                    border,
                    sweep: None,
                    most_cells: 0,
                    bought: 0,
                    has_bytes: true,
                    needs_passes: false,
                    left: 0,
                    is_spent: false,
                })
            }),
        };
        let swept = sweeping
            .as_mut()
            .map_or(Ok(Swept::Failed), |sweeping| sweeping.find(self, position, quantity, point, is_due));
        let obstacle = match &swept {
            Ok(Swept::Scattered) => {
                Error::new("the options of neighbouring positions do not lie side by side")
            }
            Ok(Swept::Outpaced) => {
                // The rule's machine code is quickest on bytes that lie in the natural order.
                let memo = self.memo_mut(ruleset, quantity);
                (memo.lost, *memo.table_mut(Goal::of(quantity))) = (None, None);
                Error::new("a row costs more than its positions do one by one")
            }
            Err(error) if error.is_too_large() => error.clone(),
            _ => {
                self.tabling(ruleset, quantity).sweeping = Some(sweeping);
                return swept;
            }
        };
        self.tabling(ruleset, quantity).sweeping =
            Some(Err(position.outline().span.into_iter().fold(obstacle, Error::at)));
        Ok(Swept::Failed)
    }
}

impl Sweeping {
    fn find(
        &mut self,
        engine: &mut Engine,
        position: &Component,
        quantity: Quantity,
        point: &[i64],
        is_due: bool,
    ) -> Result<Swept> {
        let is_inside = self.sweep.as_ref().is_some_and(|sweep| sweep.layout.region.contains(point));
        if !is_inside
            && let Err(refusal) =
                if is_due { self.buy(engine, position, quantity, point) } else { Err(Swept::NotYet) }
        {
            return Ok(refusal);
        }
        if !is_inside && let Some(label) = engine.saved_label(position, quantity)? {
            return Ok(Swept::Found(label));
        }
        let announced = engine.tabling(position.ruleset.id, quantity).announced.is_some();
        while let Some(sweep) = &mut self.sweep {
            let cell = sweep.layout.cell(point.iter().copied()).expect("the region holds the point");
            if cell >= sweep.cursor && sweep.work >= WORK_BEFORE_COMPARING.max(2 * sweep.reviewed.0) {
                let (work, cursor) = std::mem::replace(&mut sweep.reviewed, (sweep.work, sweep.cursor));
                let (work, cells) = (sweep.work.saturating_sub(work), cursor..sweep.cursor);
                if self.is_outpaced(engine, quantity, work, cells) {
                    return Ok(Swept::Outpaced);
                }
            } else if cell >= sweep.cursor {
                let most = (2 * sweep.work).clamp(WORK_BEFORE_COMPARING, LONGEST_ROUND);
                // It goes further than it must, so that a script which asks in order seldom has to stop.
                let ahead = if announced && !sweep.layout.coordinates[0].0.is_skewed() {
                    sweep.work
                } else {
                    sweep.work / 8
                };
                self.advance(engine, position, quantity, cell, ahead.clamp(SHORTEST_ROUND, most)..most)?;
            } else if let Some(label) = engine.known_label(position.ruleset.id, &position.key, quantity) {
                return Ok(Swept::Found(label));
            } else if self.is_spent {
                break;
            } else if (self.needs_passes || sweep.report.outside == [0, 0]) && !sweep.is_done() {
                self.advance(engine, position, quantity, usize::MAX, LONGEST_ROUND..LONGEST_ROUND)?;
            } else if (self.needs_passes || sweep.report.outside == [0, 0])
                && sweep.report.unknown.saturating_add(self.left / LEAST_PROGRESS) < self.left
            {
                self.left = sweep.report.unknown;
                sweep.repeat();
            } else {
                self.is_spent = !self.widen(engine, position, quantity);
            }
        }
        Ok(Swept::Failed)
    }

    /// Whether the rule's own machine code would have filled the same cells much sooner. It may, since it stops at the
    /// first winning move, and pays nothing for rows that are short or mostly empty.
    fn is_outpaced(&self, engine: &Engine, quantity: Quantity, work: u64, cells: Range<usize>) -> bool {
        let Some(Sweep { layout, .. }) = self.sweep.as_ref().filter(|_| !cells.is_empty()) else {
            return false;
        };
        let cycles = work as f64 * COMPARED_CELLS as f64 / cells.len() as f64;
        let is_straight = !self.needs_passes
            && !layout.coordinates[0].0.is_skewed()
            && layout.region.0[layout.axes.len() - 1].size() >= 8;
        let per_cell = if is_straight { CYCLES_PER_CELL } else { CYCLES_PER_CALL };
        let points = |cells: Range<usize>| {
            let (mut rng, lanes) = (fastrand::Rng::with_seed(1), layout.lanes());
            let cells = (0..COMPARED_CELLS).map(move |_| rng.usize(cells.clone()));
            cells
                .map(move |cell| layout.point_at(cell / lanes, cell % lanes))
                .filter(|point| layout.region.contains(point))
        };
        let [_, turns] = self.system.turns_at(points(cells.clone()));
        let [positions, later_turns] = self.system.turns_at(points(cells.start..layout.cells() as usize));
        let is_lost = |ruleset, option: &[i64]| {
            quantity.is_outcome() && engine.known_label(ruleset, &layout.key(option), quantity) == Some(0)
        };
        let most = ((cycles / CYCLES_PER_TURN) as u64).min(1 << 16);
        let taken = self.system.turns_taken(most, points(cells), &is_lost);
        // Later cells tend to have more moves. A rule feels that less, the sooner it stops.
        let share = ((taken as f64 + 1.0) / (turns + 1.0)).min(1.0);
        let later = taken as f64 + share * share * (later_turns - turns).max(0.0);
        taken < most && MARGIN * (per_cell * positions + CYCLES_PER_TURN * later) < cycles
    }

    fn buy(
        &mut self,
        engine: &mut Engine,
        position: &Component,
        quantity: Quantity,
        point: &[i64],
    ) -> Result<(), Swept> {
        let tabling = engine.tabling(position.ruleset.id, quantity);
        let (wanted, old) = (Region::of(point), self.sweep.as_ref().map(|sweep| &sweep.layout.region));
        // A survey takes some microseconds, so it is spared where no degree could make a table pay.
        let generous = tabling.allowance(cells_per_position(1e9, quantity));
        let hull = tabling.hull.as_ref().map(|hull| hull.grounded(position.axes()));
        // Each larger table is filled anew. So what those have cost counts towards one that holds all that play is on its way to.
        let bonus = |region: &Region| {
            if hull.as_ref().is_some_and(|hull| region.includes(hull)) {
                HULL_PER_CELL * self.bought
            } else {
                0
            }
        };
        let within = |allowance: u64| {
            let is_affordable = |region: &Region| region.size() <= allowance.saturating_add(bonus(region));
            tabling.region(position, &wanted, old, is_affordable).ok_or(Swept::NotYet)
        };
        let widest = within(generous)?;
        let survey = self.system.survey(&widest, quantity);
        if survey.is_scattered() {
            return Err(Swept::Scattered);
        }
        let allowance = tabling.allowance(cells_per_position(survey.degree, quantity));
        let region = within(allowance)?;
        self.most_cells = allowance.max(region.size()).saturating_mul(MOST_GROWTH);
        let survey = if region == widest { survey } else { self.system.survey(&region, quantity) };
        self.lay_out(engine, position, quantity, region, &survey).then_some(()).ok_or(Swept::NotYet)
    }

    fn widen(&mut self, engine: &mut Engine, position: &Component, quantity: Quantity) -> bool {
        let Some(sweep) = &self.sweep else { return false };
        let region = sweep.wider_region();
        region != sweep.layout.region
            && self.lay_out(
                engine,
                position,
                quantity,
                region.clone(),
                &self.system.survey(&region, quantity),
            )
    }

    fn lay_out(
        &mut self,
        engine: &mut Engine,
        position: &Component,
        quantity: Quantity,
        region: Region,
        Survey { edges, scattered, .. }: &Survey,
    ) -> bool {
        let announced = engine.tabling(position.ruleset.id, quantity).announced.as_ref();
        let penalty = if quantity.is_outcome() && region.size() > MOST_OUTCOME_BYTES { 100.0 } else { 3.0 };
        let share = |announced: &Announcement| (announced.count as f64 / region.size() as f64).min(1.0);
        let scanned = announced.and_then(|announced| Some((announced.axis?, penalty * share(announced))));
        // Outcomes are marked forward a word at a time, so options in the same row cost them little.
        let usage =
            Usage { edges, scattered, scanned, cost_in_row: if quantity.is_outcome() { 0.2 } else { 1.0 } };
        let kept = self.sweep.as_ref().map(|sweep| (sweep.layout.over(region.clone()), &sweep.layout));
        let kept =
            kept.filter(|(new, old)| new.extends(old) && !usage.has_late_options(new) && new.lanes() >= 64);
        let layout = kept.map_or_else(|| usage.layout(position.axes(), region), |(new, _)| new);
        let cells = layout.cells();
        let bytes = if quantity.is_outcome() {
            cells / layout.lanes() as u64 * 32 + cells / 1024
        } else {
            cells.saturating_mul(2)
        };
        if cells > self.most_cells
            || !layout.suits_strips()
            || !fits_memory(bytes.saturating_mul(self.system.members.len() as u64))
        {
            return false;
        }
        let is_scanned =
            scanned.is_some_and(|(axis, _)| layout.lies_along(axis)) && layout.lanes() >= LONG_ROW;
        self.has_bytes =
            !quantity.is_outcome() || cells <= MOST_OUTCOME_BYTES >> if is_scanned { 5 } else { 0 };
        self.bought += layout.region.size();

        (self.needs_passes, self.left, self.is_spent) = (usage.has_late_options(&layout), u64::MAX, false);
        match &mut self.sweep {
            Some(sweep) => sweep.lay_out(layout),
            None => self.sweep = Some(Sweep::new(layout, quantity)),
        }
        true
    }

    fn advance(
        &mut self,
        engine: &mut Engine,
        position: &Component,
        quantity: Quantity,
        needed: usize,
        work: Range<u64>,
    ) -> Result<()> {
        let Some(sweep) = &mut self.sweep else { return Ok(()) };
        let (goal, members) =
            (Goal::of(quantity), || self.system.members.iter().map(|member| member.ruleset));
        let has_bytes = self.has_bytes;
        engine.crew.iter().for_each(|crew| crew.dismiss());
        for ruleset in members() {
            let memo = engine.memo_mut(ruleset, quantity);
            let mut is_intact = memo.table(goal).is_some_and(|table| sweep.layout.extends(&table.layout));
            if quantity.is_outcome() {
                is_intact = memo.lost.as_ref().is_some_and(|lost| sweep.layout.extends(&lost.layout));
                match &mut memo.lost {
                    Some(lost) if is_intact => lost.extend(sweep.layout.clone())?,
                    lost => *lost = Some(Box::new(LostRows::new(sweep.layout.clone())?)),
                }
            }
            if has_bytes {
                memo.lay_out(goal, &sweep.layout)?;
            }
            // Another sweep, of a game that moves to this one, may have laid the table out its own way.
            if !is_intact {
                sweep.restart();
            }
        }
        let tables = members()
            .filter(|_| has_bytes)
            .filter_map(|id| engine.memo_mut(id, quantity).table_mut(goal).take())
            .map(|table| *table)
            .collect();
        let lost = members()
            .filter(|_| quantity.is_outcome())
            .filter_map(|id| engine.memo_mut(id, quantity).lost.take())
            .map(|lost| *lost)
            .collect();
        let (mut stores, threads) = (
            Stores { tables, lost },
            if limits::has_budget() { 1 } else { limits::affordable_threads(engine.settings.threads) },
        );
        let advanced = sweep.advance(&self.system, &mut stores, needed, work, threads);
        members()
            .zip(stores.tables)
            .for_each(|(id, table)| *engine.memo_mut(id, quantity).table_mut(goal) = Some(Box::new(table)));
        members()
            .zip(stores.lost)
            .for_each(|(id, lost)| engine.memo_mut(id, quantity).lost = Some(Box::new(lost)));
        let strips = if quantity.is_outcome() { Method::OutcomeStrips } else { Method::Strips };
        let used = [
            (strips, true),
            (Method::Carried, sweep.has_carried),
            (Method::Followed, sweep.has_followed),
            (Method::TableThreads, sweep.has_shared),
        ];
        for (ruleset, (method, _)) in
            members().flat_map(|id| used.into_iter().filter(|used| used.1).map(move |used| (id, used)))
        {
            engine.note_ruleset(ruleset, method);
        }
        advanced?;
        engine.checkpoint_at(position.ruleset.id, Some(sweep.cursor as f64 / sweep.layout.cells() as f64))
    }
}
