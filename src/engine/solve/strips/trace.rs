//! Runs a step once for a whole strip of cells, and gives *runs*: which lanes take an option from where.

use std::ops::{ControlFlow, Range};

use fearless_simd::i32x16;
use fearless_simd::prelude::*;
use hashbrown::HashMap;

use super::lanes::Vectors;
use super::plan::{
    Bound, Effect, Guards, INPUT, LANE, MOST_INPUTS, MOST_PARTS, MemberPlan, Reading, Step, TURN,
};
use super::{Halt, Strip};
use crate::analysis::{Evaluator, FIRST_LOOP, Loop, Term};
use crate::base::limits;
use crate::base::simd::{with_bit_instructions, with_vectors};

pub const LONGEST_STRIP: usize = 1 << 14;
/// Turns are worked out this many at a time.
const BATCH: usize = 256;
/// The runs of a batch are handed on early once their masks and cells take this many bytes.
const LARGEST_BATCH: usize = 1 << 15;
const MOST_KEPT_WORDS: usize = 1 << 19;
/// Beyond these, each mask that is kept must have been earned by one that was of use.
const FIRST_KEPT_MASKS: usize = 1 << 12;
/// Marks a mask that lasts only as long as its run.
const PASSING: u32 = 1 << 31;
const NO_FILTER: u16 = u16::MAX;

/// Where a part's code is, for the lane with a given index in the strip.
#[derive(Clone, Copy)]
pub enum Source {
    /// In this row of a member, at `lane` plus the index.
    Along {
        member: u8,
        row: i32,
        lane: i32,
    },
    At {
        member: u8,
        row: i32,
        lane: i32,
    },
    /// In the cell that the [numbers](Tracer::numbers) at this place give.
    Scattered {
        member: u8,
        place: u32,
    },
    /// The numbers at this place are the codes themselves.
    Codes {
        place: u32,
    },
}

/// One turn of a step. The lanes that take it are those in its range that are in both of its masks.
#[derive(Clone, Copy)]
pub struct Run {
    pub first: u32,
    pub end: u32,
    masks: [u32; 2],
    /// A filter that has yet to be [applied](Tracer::apply_filter), with its inputs.
    filter: u16,
    inputs: [i32; MOST_INPUTS],
    parts: u8,
    sources: [Source; MOST_PARTS],
}

impl Run {
    #[inline(always)]
    pub fn sources(&self) -> &[Source] {
        &self.sources[..usize::from(self.parts).min(MOST_PARTS)]
    }

    #[inline(always)]
    pub fn lanes(&self) -> Range<usize> {
        self.first as usize..self.end.max(self.first) as usize
    }

    #[inline(always)]
    pub fn narrowed(&self, lanes: Range<usize>) -> Run {
        Run { first: lanes.start as u32, end: lanes.end as u32, ..*self }
    }

    /// One lane of a run of one part, which takes it for sure.
    pub fn at_lane(&self, lane: usize, source: Source) -> Run {
        Run { masks: [0, 0], sources: [source; MOST_PARTS], ..self.narrowed(lane..lane + 1) }
    }

    #[inline(always)]
    pub fn awaits_filter(&self) -> bool {
        self.filter != NO_FILTER
    }

    pub fn is_masked(&self) -> bool {
        self.masks[0] | self.masks[1] != 0
    }
}

/// What the taker of some runs has done with them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Taken {
    Used,
    /// It has kept some for later in the strip, so their masks and cells must stay.
    Kept,
    /// It wants no more of this step.
    Enough,
}

pub type Taker<'a> = &'a mut dyn FnMut(&mut Tracer, &mut [Run]) -> Result<Taken, Halt>;

pub struct Tracer {
    strip: Strip,
    scalars: Evaluator,
    lanes: Vectors,
    turns: Vectors,
    /// For a filter at one lane, which must not disturb the others.
    lone: Evaluator,
    /// The masks that are kept from one strip to the next, by filter, first lane and inputs. The first is all ones.
    kept: Vec<u64>,
    known: HashMap<(u64, u128), (u32, Range<u32>)>,
    keeps_masks: bool,
    /// How often a mask has been found among them.
    hits: usize,
    passing: Vec<u64>,
    numbers: Vec<i32>,
    runs: Vec<Run>,
    column: Vec<i32>,
}

impl Tracer {
    pub fn new(plan: &MemberPlan, keeps_masks: bool) -> Tracer {
        Tracer {
            strip: Strip::default(),
            scalars: Evaluator::default(),
            lanes: Vectors::new(LANE, &plan.terms),
            turns: Vectors::new(TURN, &plan.terms),
            lone: Evaluator::default(),
            kept: vec![u64::MAX; LONGEST_STRIP / 64],
            known: HashMap::new(),
            keeps_masks,
            hits: 0,
            passing: Vec::new(),
            numbers: Vec::new(),
            runs: Vec::new(),
            column: Vec::new(),
        }
    }

    pub fn begin(&mut self, strip: Strip, places: &[i64]) {
        self.strip = strip;
        places.iter().enumerate().for_each(|(variable, &place)| self.scalars.set(variable, place));
        self.lanes.set(&mut self.scalars, strip.start as i32, strip.len);
        self.passing.clear();
        self.numbers.clear();
    }

    /// A word for each 64 lanes of the strip.
    #[inline(always)]
    pub fn masks(&self, run: &Run) -> [&[u64]; 2] {
        let words = self.strip.len.div_ceil(64);
        let mask = |place: u32| {
            &(if place < PASSING { &self.kept } else { &self.passing })[(place % PASSING) as usize..][..words]
        };
        [mask(run.masks[0]), mask(run.masks[1])]
    }

    /// Which of the 64 lanes in one word take a run, but for a filter that it awaits.
    #[inline(always)]
    pub fn word(&self, run: &Run, word: usize) -> u64 {
        let inside = within(run.lanes(), word);
        if run.is_masked() { inside & self.masks(run)[0][word] & self.masks(run)[1][word] } else { inside }
    }

    /// A number for each lane of the strip, and a few more.
    #[inline(always)]
    pub fn numbers(&self, place: u32) -> &[i32] {
        &self.numbers[place as usize..][..self.strip.len.next_multiple_of(16)]
    }

    /// The least and greatest of those numbers in some lanes.
    pub fn ends(&self, place: u32, lanes: Range<usize>) -> [i32; 2] {
        ends_of(&self.numbers(place)[lanes])
    }

    /// The lanes in which some guards that mention no loop hold, as a run without parts.
    pub fn holding(&mut self, plan: &MemberPlan, guards: &Guards, lanes: Range<usize>) -> Run {
        let (first, end, sources) =
            (lanes.start as u32, lanes.end as u32, [Source::Codes { place: 0 }; MOST_PARTS]);
        let mut run = [Run {
            first,
            end,
            masks: [0, 0],
            filter: NO_FILTER,
            inputs: [0; MOST_INPUTS],
            parts: 0,
            sources,
        }];
        self.guard(plan, guards, &mut run);
        self.apply_filter(plan, &mut run[0]);
        Run { masks: [run[0].masks[1], 0], ..run[0] }
    }

    /// Hands on the runs of a step among these lanes, a batch at a time. Some may be empty.
    pub fn trace(
        &mut self,
        plan: &MemberPlan,
        step: &Step,
        lanes: Range<usize>,
        take: Taker,
    ) -> Result<(), Halt> {
        let entry = self.holding(plan, &step.entry, lanes);
        if entry.first < entry.end {
            _ = self.trace_from(plan, step, 0, &entry, take)?;
        }
        Ok(())
    }

    fn trace_from(
        &mut self,
        plan: &MemberPlan,
        step: &Step,
        depth: usize,
        entry: &Run,
        take: Taker,
    ) -> Result<ControlFlow<()>, Halt> {
        let Some((bounds, guards)) = step.outer.get(depth) else {
            let turns = self.turns_of(plan, step.inner, entry);
            return self.trace_turns(plan, step, entry, turns, take);
        };
        for turn in self.turns_of(plan, *bounds, entry) {
            limits::spend(32)?;
            self.scalars.set(FIRST_LOOP + depth, turn);
            if guards.iter().all(|&guard| self.scalars.value(&plan.terms, guard) != 0)
                && self.trace_from(plan, step, depth + 1, entry, take)?.is_break()
            {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    /// The turns that any lane takes.
    fn turns_of(&mut self, plan: &MemberPlan, Loop { first, last }: Loop, entry: &Run) -> Range<i64> {
        let [first, last] = [(first, 0), (last, 1)].map(|(end, side)| {
            let lanes = entry.lanes();
            match plan.terms.direction(end, LANE) {
                Some(0) => self.scalars.value(&plan.terms, end),
                Some(_) => {
                    let values = self.lanes.of(&plan.terms, &mut self.scalars, end);
                    let (a, b) = (values[lanes.start], values[lanes.end - 1]);
                    [a.min(b), a.max(b)][side].into()
                }
                None => ends_of(&self.lanes.of(&plan.terms, &mut self.scalars, end)[lanes])[side].into(),
            }
        });
        first..last + 1
    }

    /// For a step with one loop: those of these lanes that enter it, and its turns.
    pub fn open(&mut self, plan: &MemberPlan, step: &Step, lanes: Range<usize>) -> (Run, Range<i64>) {
        let entry = self.holding(plan, &step.entry, lanes);
        (entry, if entry.first < entry.end { self.turns_of(plan, step.inner, &entry) } else { 0..0 })
    }

    /// Of a term that is the same throughout the strip.
    pub fn value(&mut self, plan: &MemberPlan, term: Term) -> i64 {
        self.scalars.value(&plan.terms, term)
    }

    pub fn trace_turns(
        &mut self,
        plan: &MemberPlan,
        step: &Step,
        entry: &Run,
        turns: Range<i64>,
        take: Taker,
    ) -> Result<ControlFlow<()>, Halt> {
        let mut runs = std::mem::take(&mut self.runs);
        let readings = if let Effect::Option(readings) = &step.effect { &readings[..] } else { &[] };
        let is_scattered = readings.iter().any(|reading| !matches!(reading, Reading::Row { .. }));
        let batch = match (is_scattered, step.guards.filter.is_some() && !self.keeps_masks) {
            (true, _) => (LARGEST_BATCH / 4 / self.strip.len).clamp(1, BATCH),
            (_, true) => (LARGEST_BATCH * 8 / self.strip.len).clamp(1, BATCH),
            _ => BATCH,
        };
        let mut flow = ControlFlow::Continue(());
        for first in turns.clone().step_by(batch) {
            runs.clear();
            runs.resize(
                batch.min((turns.end - first) as usize),
                Run { parts: readings.len() as u8, ..*entry },
            );
            self.scalars.set(TURN, first);
            self.turns.set(&mut self.scalars, first as i32, runs.len());
            let (passing, numbers) = (self.passing.len(), self.numbers.len());
            self.guard(plan, &step.guards, &mut runs);
            let is_live = runs.iter().any(|run| run.first < run.end);
            if is_live {
                readings
                    .iter()
                    .enumerate()
                    .for_each(|(part, &reading)| self.locate(plan, reading, part, first, &mut runs));
            }
            limits::spend(64 + 4 * runs.len() as u64 + std::mem::take(&mut self.lanes.work))?;
            match if is_live { take(self, &mut runs)? } else { Taken::Used } {
                Taken::Used => _ = (self.passing.truncate(passing), self.numbers.truncate(numbers)),
                Taken::Kept => {}
                Taken::Enough => {
                    flow = ControlFlow::Break(());
                    break;
                }
            }
        }
        self.runs = runs;
        Ok(flow)
    }

    /// Visits each run of a batch with the value that a term has in its turn.
    #[inline(always)]
    fn each(
        &mut self,
        plan: &MemberPlan,
        term: Term,
        runs: &mut [Run],
        mut visit: impl FnMut(&mut Run, i32),
    ) {
        if runs.len() == 1 || !plan.terms.mentions(term, TURN) {
            let value = self.scalars.value(&plan.terms, term) as i32;
            runs.iter_mut().for_each(|run| visit(run, value));
        } else {
            let values = self.turns.of(&plan.terms, &mut self.scalars, term);
            runs.iter_mut().zip(values).for_each(|(run, &value)| visit(run, value));
        }
    }

    fn guard(&mut self, plan: &MemberPlan, guards: &Guards, runs: &mut [Run]) {
        for &condition in &guards.uniform {
            self.each(plan, condition, runs, |run, holds| run.end = if holds == 0 { 0 } else { run.end });
        }
        guards.bounds.iter().for_each(|bound| self.bound(plan, bound, runs));
        if let Some(filter) = guards.filter.filter(|_| runs.iter().any(|run| run.first < run.end)) {
            runs.iter_mut().for_each(|run| run.filter = filter as u16);
            for (index, &input) in plan.filters[filter].inputs.iter().enumerate() {
                self.each(plan, input, runs, |run, value| run.inputs[index] = value);
            }
        }
    }

    fn bound(&mut self, plan: &MemberPlan, bound: &Bound, runs: &mut [Run]) {
        let Strip { start, len, .. } = self.strip;
        let index = |lane: i64| (lane - start as i64).clamp(0, len as i64) as u32;
        let from = |run: &mut Run, lane: i64| run.first = run.first.max(index(lane));
        let before = |run: &mut Run, lane: i64| run.end = run.end.min(index(lane));
        match bound.slope {
            Some(1) => self.each(plan, bound.rest, runs, |run, rest| from(run, -i64::from(rest))),
            Some(-1) => self.each(plan, bound.rest, runs, |run, rest| before(run, i64::from(rest) + 1)),
            Some(slope @ 1..) => {
                self.each(plan, bound.rest, runs, |run, rest| from(run, (-rest.div_euclid(slope)).into()))
            }
            Some(slope) => self.each(plan, bound.rest, runs, |run, rest| {
                before(run, i64::from(rest.div_euclid(-slope)) + 1)
            }),
            None => {
                let mut values = std::mem::take(&mut self.column);
                self.lanes.of(&plan.terms, &mut self.scalars, bound.lane)[..len].clone_into(&mut values);
                self.each(plan, bound.rest, runs, |run, rest| {
                    let is_early = |value: &i32| (*value >= -rest) != bound.rises;
                    let turning = if is_early(&values[len - 1]) {
                        len
                    } else if is_early(&values[0]) {
                        values.partition_point(is_early)
                    } else {
                        0
                    };
                    if bound.rises {
                        run.first = run.first.max(turning as u32)
                    } else {
                        run.end = run.end.min(turning as u32)
                    }
                });
                self.column = values;
            }
        }
    }

    fn locate(&mut self, plan: &MemberPlan, reading: Reading, part: usize, first: i64, runs: &mut [Run]) {
        let (term, member) = match reading {
            Reading::Row { member, row, lane, advances } => {
                let (member, start) = (member as u8, self.strip.start as i32);
                self.each(plan, lane, runs, |run, lane| {
                    run.sources[part] = Source::At { member, row: 0, lane }
                });
                return self.each(plan, row, runs, |run, row| {
                    let Source::At { lane, .. } = run.sources[part] else { return };
                    run.sources[part] = if advances {
                        Source::Along { member, row, lane: lane.wrapping_add(start) }
                    } else {
                        Source::At { member, row, lane }
                    };
                });
            }
            Reading::Scattered { member, cell } => (cell, Some(member as u8)),
            Reading::Code(code) => (code, None),
        };
        for (run, turn) in runs.iter_mut().zip(first..).filter(|(run, _)| run.first < run.end) {
            let place = self.numbers.len() as u32;
            self.scalars.set(TURN, turn);
            self.numbers.extend_from_slice(self.lanes.of(&plan.terms, &mut self.scalars, term));
            run.sources[part] =
                member.map_or(Source::Codes { place }, |member| Source::Scattered { member, place });
        }
        self.scalars.set(TURN, first);
    }

    /// Whether the filter of a run would probably be found among those that are kept.
    pub fn has_cheap_filters(&self) -> bool {
        self.keeps_masks
            && self.kept.len() < MOST_KEPT_WORDS
            && self.known.len() < FIRST_KEPT_MASKS + self.hits
    }

    /// Those of some lanes of a word that pass the filter which a run awaits.
    pub fn passing(&mut self, plan: &MemberPlan, run: &Run, word: usize, lanes: u64) -> u64 {
        crate::base::arithmetic::ones(lanes).fold(0, |passing, bit| {
            run.inputs
                .iter()
                .zip(INPUT..)
                .for_each(|(&input, variable)| self.lone.set(variable, input.into()));
            self.lone.set(LANE, (self.strip.start + 64 * word + bit) as i64);
            self.lanes.work += 64;
            passing
                | (self.lone.value(&plan.terms, plan.filters[usize::from(run.filter)].condition) as u64)
                    << bit
        })
    }

    /// Turns the filter that a run awaits into a mask, and narrows its range to that.
    #[inline(always)]
    pub fn apply_filter(&mut self, plan: &MemberPlan, run: &mut Run) {
        if run.awaits_filter() {
            self.find_mask(plan, run);
        }
    }

    fn find_mask(&mut self, plan: &MemberPlan, run: &mut Run) {
        let filter = std::mem::replace(&mut run.filter, NO_FILTER);
        let place = (self.strip.start as u64) << 32 | (self.strip.len as u64) << 16 | u64::from(filter);
        let key = (place, bytemuck::cast(run.inputs));
        let known = self.known.get(&key).cloned();
        self.hits += usize::from(known.is_some());
        let (mask, lanes) = known.unwrap_or_else(|| {
            let is_kept = self.has_cheap_filters();
            let found = self.mask_of(plan, filter.into(), run.inputs, is_kept);
            if is_kept {
                self.known.insert(key, found.clone());
            }
            found
        });
        (run.masks[1], run.first, run.end) = (mask, run.first.max(lanes.start), run.end.min(lanes.end));
    }

    #[inline(never)]
    fn mask_of(
        &mut self,
        plan: &MemberPlan,
        filter: usize,
        inputs: [i32; MOST_INPUTS],
        is_kept: bool,
    ) -> (u32, Range<u32>) {
        inputs.iter().zip(INPUT..).for_each(|(&input, variable)| self.scalars.set(variable, input.into()));
        let truths = self.lanes.of(&plan.terms, &mut self.scalars, plan.filters[filter].condition);
        let (words, flag) = if is_kept { (&mut self.kept, 0) } else { (&mut self.passing, PASSING) };
        let place = words.len();
        words.resize(place + self.strip.len.div_ceil(64), 0);
        let quarters: &mut [u16] = bytemuck::cast_slice_mut(&mut words[place..]);
        with_vectors!(simd => for (quarter, truths) in quarters.iter_mut().zip(truths.as_chunks::<16>().0) {
            *quarter = i32x16::from_slice(simd, truths).simd_ne(0).to_bitmask() as u16;
        });
        let mask = &words[place..];
        let first = mask
            .iter()
            .position(|&word| word != 0)
            .map_or(0, |at| 64 * at as u32 + mask[at].trailing_zeros());
        let end = mask
            .iter()
            .rposition(|&word| word != 0)
            .map_or(0, |at| 64 * (at as u32 + 1) - mask[at].leading_zeros());
        let is_solid = mask.iter().map(|word| word.count_ones()).sum::<u32>() == end - first;
        (if is_solid { 0 } else { place as u32 | flag }, first..end)
    }
}

fn ends_of(numbers: &[i32]) -> [i32; 2] {
    with_bit_instructions(
        #[inline(always)]
        || {
            let mut ends = [i32::MAX, i32::MIN];
            for &number in numbers {
                ends = [ends[0].min(number), ends[1].max(number)];
            }
            ends
        },
    )
}

/// The bits of one word of lanes that lie in a range.
#[inline(always)]
pub fn within(lanes: Range<usize>, word: usize) -> u64 {
    let below = |lane: usize| !u64::MAX.unbounded_shl(lane.saturating_sub(64 * word).min(64) as u32);
    below(lanes.end) & !below(lanes.start)
}
