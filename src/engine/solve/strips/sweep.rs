//! A pass over the cells of a layout, strip by strip, which can stop anywhere and go on later.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::codes::Starts;
use super::labels::{Filler, LARGEST_IN_PLANES, filler};
use super::outcomes::Outcomes;
use super::plan::{Carrying, Plan};
use super::threads::Team;
use super::trace::LONGEST_STRIP;
use super::{Halt, Report, Strip, System};
use crate::analysis::Interval;
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::engine::game::{Convention, Quantity, Region};
use crate::engine::store::table::{GREATEST_LABEL, Layout, LostRows, Table};

/// Threads are started once a sweep has done this much work, and for at least as much more.
const WORK_ALONE: u64 = limits::warm_up(1 << 21);
/// A thread is given stretches of at least about this much work.
const WORK_PER_STRETCH: u64 = limits::warm_up(1 << 13);
/// The bytes that the marks of a strip may take, and the tallies of one carry.
const MARK_BYTES: usize = 1 << 17;
const CARRIED_BYTES: u64 = 1 << 26;

/// What a sweep fills, for each member. Outcomes are kept as rows, and as tables too if those are small.
pub struct Stores {
    pub tables: Vec<Table>,
    pub lost: Vec<LostRows>,
}

pub struct Sweep {
    pub layout: Layout,
    quantity: Quantity,
    /// The cells before this one have been passed.
    pub cursor: usize,
    /// What this pass has found so far, and the work that it has taken.
    pub report: Report,
    pub work: u64,
    /// The same work, and the cursor, when its speed was last looked at.
    pub reviewed: (u64, usize),
    /// The rows in which the last pass left nothing to find, and the same for this one.
    finished: [Vec<bool>; 2],
    /// One more than the greatest code that the tallies tell apart.
    capacity: usize,
    /// It holds all that is not yet in the stores, and is dropped if it is cut short.
    crew: Option<Crew>,
    pub has_carried: bool,
    pub has_followed: bool,
    pub has_shared: bool,
}

struct Crew {
    plan: Arc<Plan>,
    width: usize,
    strip: usize,
    outcomes: Option<Outcomes>,
    /// One for each thread that has been used.
    fillers: Vec<Box<dyn Filler>>,
}

impl Sweep {
    pub fn new(layout: Layout, quantity: Quantity) -> Sweep {
        let (report, finished, capacity) = (Report::default(), Default::default(), 32);
        Sweep {
            layout,
            quantity,
            cursor: 0,
            report,
            work: 0,
            reviewed: (0, 0),
            finished,
            capacity,
            crew: None,
            has_carried: false,
            has_followed: false,
            has_shared: false,
        }
    }

    /// Goes on over another layout, from the start unless that [extends](Layout::extends) this one.
    pub fn lay_out(&mut self, layout: Layout) {
        if layout.extends(&self.layout) && self.report.unknown == 0 {
            self.cursor -= self.cursor % layout.lanes() % 64;
        } else {
            self.restart();
        }
        (self.layout, self.crew, self.finished) = (layout, None, Default::default());
    }

    pub fn restart(&mut self) {
        (self.cursor, self.report, self.work, self.reviewed, self.finished, self.crew) = Default::default();
    }

    /// Starts another pass, over the rows that the last one left something in.
    pub fn repeat(&mut self) {
        self.finished = [std::mem::take(&mut self.finished[1]), Vec::new()];
        (self.cursor, self.report.unknown) = (0, 0);
    }

    /// Its region, doubled on each side where some option has lain beyond it.
    pub fn wider_region(&self) -> Region {
        let Layout { region, axes, .. } = &self.layout;
        let beyond = |(axis, side): (usize, &Interval)| {
            let [below, above] = self.report.outside.map(|axes| i64::from(axes >> axis & 1));
            Interval::new(side.least - below, side.greatest + above)
        };
        region.grown(&Region(region.0.iter().enumerate().map(beyond).collect()), 1, axes)
    }

    pub fn is_done(&self) -> bool {
        self.cursor as u64 >= self.layout.cells()
    }

    /// Goes on until it has done about this much work, and also passed `needed`, or has done the `most`.
    /// The stores must have its layout.
    pub fn advance(
        &mut self,
        system: &System,
        stores: &mut Stores,
        needed: usize,
        work: Range<u64>,
        threads: usize,
    ) -> Result<()> {
        let started = limits::spent();
        let has_enough =
            |cursor: usize| limits::spent() - started >= if cursor > needed { work.start } else { work.end };
        while !self.is_done() && !has_enough(self.cursor) {
            let (mut crew, before) = (self.crew(system, stores, threads)?, limits::spent());
            let may_share = threads > 1
                && crew.outcomes.is_none()
                && self.finished[0].is_empty()
                && !crew.plan.carries_across_rows();
            let left = self.work as f64 * (self.layout.cells() as f64 / self.cursor.max(1) as f64 - 1.0);
            let passed = if may_share && self.work > WORK_ALONE && left > WORK_ALONE as f64 {
                self.share(&mut crew, stores, threads, &has_enough)
            } else {
                let pause =
                    before + if may_share && self.work <= WORK_ALONE { WORK_ALONE / 4 } else { work.end };
                self.go_alone(&mut crew, stores, &|cursor| has_enough(cursor) || limits::spent() > pause)
            };
            self.work += limits::spent() - before;
            match passed {
                Ok(()) => self.crew = Some(crew),
                Err(Halt::Error(error)) => return Err(error),
                Err(Halt::Overflow | Halt::Overtaken) => self.capacity *= 2,
            }
        }
        Ok(())
    }

    fn crew(&mut self, system: &System, stores: &mut Stores, threads: usize) -> Result<Crew> {
        let is_length = self.quantity.ranking().is_some();
        let mut width = stores.tables.iter().map(|table| table.width).max().unwrap_or(1);
        if let Some(crew) = self.crew.take().filter(|crew| crew.width == width) {
            return Ok(crew);
        }
        if is_length {
            let least = self.capacity.max(1 << (8 * width).min(26));
            self.capacity =
                [1 << 8, 1 << 16, 1 << 26].into_iter().find(|&room| room >= least).unwrap_or(least);
        } else if width > 1 {
            self.capacity = self.capacity.max(LARGEST_IN_PLANES * width / 2);
        }
        if self.capacity as u64 - 2 > GREATEST_LABEL {
            return Err(Error::limit("its values are too large for a table"));
        }
        width = width.max(if self.capacity > 1 << 16 { 4 } else { 1 + usize::from(self.capacity > 1 << 8) });
        for table in stores.tables.iter_mut().filter(|_| !self.quantity.is_outcome()) {
            if table.width != width {
                *table = table.laid_out(table.layout.clone(), width)?;
            }
            table.make_room_for(self.capacity as u64 - 3)?;
        }
        let has_marks = !is_length && self.capacity > LARGEST_IN_PLANES;
        let (least_turns, carried_bytes, strip) = match self.quantity {
            Quantity::Outcome(_) => (16, 1, LONGEST_STRIP),
            _ if has_marks => (48, self.capacity as u64 / 8, (MARK_BYTES / self.capacity).clamp(32, 1 << 10)),
            _ if is_length => (160, 8, 1 << 10),
            _ => (
                (160 * 32 / self.capacity as u64).max(48),
                self.capacity as u64 / 8,
                ((1 << 18) / self.capacity).min(1 << 10),
            ),
        };
        let has_threads = threads > 1 && !self.quantity.is_outcome();
        let carrying = Carrying {
            least_turns: if cfg!(debug_assertions) { least_turns / 8 } else { least_turns },
            most_cells: CARRIED_BYTES / carried_bytes,
            most_cells_sliding: if self.quantity.is_outcome() || is_length {
                0
            } else {
                CARRIED_BYTES / carried_bytes / 32
            },
            has_threads,
        };
        let plan = Plan::new(system, &self.layout, carrying)
            .ok_or_else(|| Error::limit("its arithmetic needs more than 30 bits"))?;
        let plan = Arc::new(plan);
        let carried = plan
            .members
            .iter()
            .flat_map(|member| &member.carries)
            .map(|carry| carry.cells as u64 * carried_bytes * if carry.slides { 33 } else { 1 });
        limits::reserve(
            carried.sum::<u64>()
                + if has_marks { (strip * self.capacity * plan.members.len()) as u64 } else { 0 },
        )?;
        self.has_carried |= plan.members.iter().any(|member| !member.carries.is_empty());
        let mut steps = plan.members.iter().flat_map(|member| &member.steps);
        self.has_followed |= self.quantity.is_outcome() && steps.any(|step| step.following.is_some());
        let outcomes = self
            .quantity
            .is_outcome()
            .then(|| Outcomes::new(&plan, self.quantity == Quantity::Outcome(Convention::Misere)));
        Ok(Crew { plan, width, strip, outcomes, fillers: Vec::new() })
    }

    /// Options that lie within a strip are slow. So in a single row, strips grow with the cells that are behind them.
    fn longest_strip(&self, crew: &Crew, cursor: usize) -> usize {
        if self.layout.coordinates.len() > 1 {
            crew.strip
        } else {
            crew.strip.min((cursor / 16).next_power_of_two().max(64))
        }
    }

    fn hire(&self, crew: &mut Crew, threads: usize) {
        let lanes = crew.strip.min(self.layout.lanes());
        let wanted = crew.fillers.len()..threads;
        crew.fillers
            .extend(wanted.map(|_| filler(&crew.plan, self.quantity, crew.width, self.capacity, lanes)));
    }

    fn go_alone(
        &mut self,
        crew: &mut Crew,
        stores: &mut Stores,
        has_enough: &dyn Fn(usize) -> bool,
    ) -> Result<(), Halt> {
        let (starts, lanes) = (starts(stores), self.layout.lanes());
        self.hire(crew, crew.outcomes.is_none().into());
        let before = self.report.known;
        // Outcomes count as passed only once their row has been stored.
        let mut cursor = self.cursor;
        while (cursor as u64) < self.layout.cells() && !has_enough(cursor) {
            let (strip, mut report) =
                (strip_at(cursor..usize::MAX, lanes, self.longest_strip(crew, cursor)), Report::default());
            match &mut crew.outcomes {
                _ if self.finished[0].get(strip.row) == Some(&true) => {}
                Some(outcomes) => {
                    outcomes.fill(strip, &mut stores.lost, &mut report)?;
                    for (table, bits) in stores.tables.iter_mut().zip(outcomes.rows()) {
                        bits.write_codes(strip.start, &mut table.bytes_mut()[strip.cells(&self.layout)]);
                    }
                }
                // SAFETY: the crew was made for these tables.
                None => unsafe { crew.fillers[0].fill(strip, &starts, None, &mut report) }?,
            }
            self.report.add(report);
            if self.report.unknown > 0 {
                self.finished[1].resize(strip.row + 1, true);
                self.finished[1][strip.row] &= report.unknown == 0;
            }
            cursor += strip.len;
            if crew.outcomes.is_none() {
                self.cursor = cursor;
            }
        }
        crew.outcomes.iter_mut().try_for_each(|outcomes| outcomes.flush(&mut stores.lost))?;
        self.cursor = cursor;
        count_filled(stores, self.report.known - before);
        Ok(())
    }

    fn share(
        &mut self,
        crew: &mut Crew,
        stores: &mut Stores,
        threads: usize,
        has_enough: &dyn Fn(usize) -> bool,
    ) -> Result<(), Halt> {
        let (cells, lanes, starts) = (self.layout.cells() as usize, self.layout.lanes(), starts(stores));
        // A stretch is a step of the outermost coordinate, in several strips, so that the next can trail it.
        let (stretch, strip) = match self.layout.coordinates.len() {
            1 => (self.longest_strip(crew, self.cursor), self.longest_strip(crew, self.cursor)),
            2 => (lanes, crew.strip.min(lanes.div_ceil(3).next_multiple_of(16).max(128))),
            _ => (cells / self.layout.coordinates[0].1.size() as usize, crew.strip),
        };
        if self.work as f64 / (self.cursor as f64) * (stretch as f64) < WORK_PER_STRETCH as f64 {
            return self.go_alone(crew, stores, has_enough);
        }
        self.hire(crew, threads);
        self.has_shared = true;
        let team = Team::new(self.cursor..cells, stretch);
        let run = |filler: &mut Box<dyn Filler>, has_enough: &dyn Fn(usize) -> bool| {
            let mut report = Report::default();
            let mut run_all = || {
                while let Some(mut left) = team.claim() {
                    while !left.is_empty() {
                        let strip = strip_at(left.clone(), lanes, strip);
                        // SAFETY: the crew was made for these tables, and the team gives each strip to one thread.
                        unsafe { filler.fill(strip, &starts, Some(&team), &mut report) }?;
                        team.publish(left.start..left.start + strip.len)?;
                        left.start += strip.len;
                    }
                    if has_enough(left.end) {
                        team.close();
                    }
                }
                Ok(())
            };
            let result = run_all().inspect_err(|_: &Halt| team.halt());
            (report, result)
        };
        let (lead, helpers) = crew.fillers.split_first_mut().expect("there is a thread");
        let helped = AtomicU64::new(0);
        let results = std::thread::scope(|scope| {
            // Without a thread there is only less help.
            let help = |filler| {
                let result = run(filler, &|_| false);
                helped.fetch_add(limits::spent(), Relaxed);
                result
            };
            let spawn = |filler| std::thread::Builder::new().spawn_scoped(scope, move || help(filler)).ok();
            let helpers: Vec<_> = helpers.iter_mut().filter_map(spawn).collect();
            let own = run(lead, has_enough);
            let joined = helpers
                .into_iter()
                .map(|helper| helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            [own].into_iter().chain(joined).collect::<Vec<_>>()
        });
        (self.cursor, self.work) = (team.settled(cells), self.work + helped.into_inner());
        for (report, _) in &results {
            self.report.add(*report);
            count_filled(stores, report.known);
        }
        // No row is known to be finished, since the threads keep no account of them.
        self.finished[1].resize(self.cursor.div_ceil(lanes), self.report.unknown == 0);
        let halts = results.into_iter().filter_map(|(_, result)| result.err());
        halts.max_by_key(|halt| matches!(halt, Halt::Error(_))).map_or(Ok(()), Err)
    }
}

fn starts(stores: &Stores) -> Starts {
    std::array::from_fn(|member| stores.tables.get(member).map_or(0, |table| table.start() as usize))
}

fn count_filled(stores: &mut Stores, known: u64) {
    let share = known / stores.tables.len().max(1) as u64;
    stores.tables.iter_mut().for_each(|table| table.filled = table.layout.cells().min(table.filled + share));
}

/// The first strip of these cells. Strips end at the end of a row, and at each multiple of `longest` lanes.
fn strip_at(cells: Range<usize>, lanes: usize, longest: usize) -> Strip {
    let (row, start) = (cells.start / lanes, cells.start % lanes);
    Strip { row, start, len: (longest - start % longest).min(lanes - start).min(cells.len()) }
}
