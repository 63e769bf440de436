//! Filling a strip with outcomes, 64 cells to a word.
//!
//! A run marks as won the lanes whose options are lost, and reads only the stretch of a row in which any are. Within
//! the strip itself, each lost cell marks forward the cells that can move to it.

use std::ops::Range;
use std::sync::Arc;

use super::plan::{Carry, Effect, MemberPlan, Plan, Step};
use super::trace::{Run, Source, Taken, Tracer, within};
use super::{Carried, Halt, Report, Strip};
use crate::arithmetic::ones;
use crate::engine::table::{Bits, LostRows, RowBits};
use crate::limits;
use crate::simd::with_bit_instructions;

/// The planes of a set of lanes: those with a lost option, with one that is not known, and with any.
const WON: usize = 0;
const UNSURE: usize = 1;
const MOVED: usize = 2;
/// A filter is worked out for a whole strip once it has been asked of one lane in this many.
const LANES_PER_TEST: usize = 128;

type Planes = [Vec<u64>; 3];

pub struct Outcomes {
    plan: Arc<Plan>,
    is_misere: bool,
    members: Vec<Member>,
    /// Each member's part of the row at hand.
    rows: Vec<RowBits>,
    row: Option<usize>,
    /// Every cell of the row is known in this many of its first words.
    whole_words: usize,
    carried: Carried,
    scratch: Vec<u64>,
    near: Vec<Near>,
}

struct Member {
    tracer: Tracer,
    failed: Vec<u64>,
    /// For the strip's lanes: the member's own planes, and then those of each carry.
    sinks: Vec<Planes>,
    /// For each carry, where it applies, and the planes that it left in the last few rows.
    applies: Vec<Vec<u64>>,
    left: Vec<Vec<Planes>>,
    /// In the order of their sources. Those from `shifted` on read some way back, and before `close` less than a word.
    waiting: Vec<Waiting>,
    shifted: usize,
    close: usize,
    /// Runs whose options lie anywhere, some of them in the strip.
    scattered: Vec<Run>,
}

/// A run whose options lie earlier in the strip.
struct Waiting {
    run: Run,
    sink: usize,
    tests: usize,
}

/// What a cell marks within its own word.
struct Near {
    from: u8,
    /// The lanes that are marked, and the lane that marks them or else how far back it is from each.
    lanes: u64,
    source: Result<u32, u32>,
    member: usize,
    sink: usize,
}

/// The rows that runs read.
#[derive(Clone, Copy)]
struct Known<'a> {
    stored: &'a [LostRows],
    rows: &'a [RowBits],
    strip: Strip,
    /// Some lane of the row before the strip is not known.
    has_gaps: bool,
}

impl Known<'_> {
    #[inline(always)]
    fn row(&self, member: u8, row: usize) -> (Bits<'_>, Bits<'_>, usize) {
        let RowBits { lost, unknown } = &self.rows[usize::from(member)];
        match row == self.strip.row {
            true => (Bits { first: 0, padded: lost }, Bits { first: 0, padded: unknown }, u32::MAX as usize),
            false => self.stored[usize::from(member)].row(row),
        }
    }

    /// The plane that an option here marks, if any.
    #[inline(always)]
    fn plane(&self, member: u8, row: usize, lane: usize) -> Option<usize> {
        let (lost, unknown, end) = self.row(member, row);
        if lane >= end || unknown.has(lane) { Some(UNSURE) } else { lost.has(lane).then_some(WON) }
    }

    #[inline(always)]
    fn plane_of_cell(&self, member: u8, cell: i32) -> Option<usize> {
        let (cell, lanes) = (cell as u32, self.stored[0].layout.lanes() as u32);
        let (row, lane) = if cell < lanes { (0, cell) } else { (cell / lanes, cell % lanes) };
        self.plane(member, row as usize, lane as usize)
    }
}

/// Marks runs in one member's planes.
struct Marker<'a> {
    plan: &'a MemberPlan,
    tracer: &'a mut Tracer,
    scratch: &'a mut [u64],
    /// A carry needs every lane's option. Those that are scattered within the strip are listed here, one by one.
    lone: Option<Vec<Run>>,
    work: u64,
}

impl Marker<'_> {
    /// Marks those of these lanes that take the run, and whose bits are set in the words that `bits` writes.
    #[inline(always)]
    fn mark(
        &mut self,
        run: &mut Run,
        lanes: Range<usize>,
        plane: &mut [u64],
        bits: impl FnOnce(usize, &mut [u64]),
    ) {
        let lanes = lanes.start.max(run.first as usize)..lanes.end.min(run.end as usize);
        if lanes.is_empty() {
            return;
        }
        let words = lanes.start / 64..lanes.end.div_ceil(64);
        let (new, plane) = (&mut self.scratch[words.clone()], &mut plane[words.clone()]);
        self.work += 8 + new.len() as u64 / 4;
        bits(words.start, new);
        new[0] &= within(lanes.clone(), words.start);
        new[words.len() - 1] &= within(lanes, words.end - 1);
        if run.awaits_filter() {
            let mut count = 0;
            for (new, old) in new.iter().zip(&*plane) {
                count += (new & !old).count_ones();
            }
            if count == 0 {
                return;
            }
            if self.tracer.has_cheap_filters() || count as usize * LANES_PER_TEST > run.lanes().len() {
                self.tracer.apply_filter(self.plan, run);
                for (new, word) in new.iter_mut().zip(words.clone()) {
                    *new &= within(run.lanes(), word);
                }
            } else {
                for ((new, old), word) in new.iter_mut().zip(&*plane).zip(words.clone()) {
                    *new = self.tracer.passing(self.plan, run, word, *new & !old);
                }
            }
        }
        if run.is_masked() {
            let [first, second] = self.tracer.masks(run);
            for ((new, first), second) in new.iter_mut().zip(&first[words.clone()]).zip(&second[words]) {
                *new &= first & second;
            }
        }
        for (old, new) in plane.iter_mut().zip(&*new) {
            *old |= new;
        }
    }

    #[inline(always)]
    fn mark_all(&mut self, run: &mut Run, lanes: Range<usize>, plane: &mut [u64]) {
        self.mark(run, lanes, plane, |_, words| words.fill(u64::MAX));
    }

    /// Marks the lanes for which the bit `offset` further on is set.
    #[inline(always)]
    fn mark_shifted(
        &mut self,
        run: &mut Run,
        lanes: Range<usize>,
        plane: &mut [u64],
        bits: Bits,
        offset: i64,
    ) {
        let (first, end) = (
            (bits.lanes().start as i64 - offset).max(0) as usize,
            (bits.lanes().end as i64 - offset).max(0) as usize,
        );
        self.mark(
            run,
            lanes.start.max(first)..lanes.end.min(end),
            plane,
            #[inline(always)]
            |word, words| shift_into(words, bits, 64 * word as i64 + offset),
        );
    }

    /// Marks what the known options of a run say. Returns its lanes whose options lie earlier in the strip.
    #[inline(always)]
    fn mark_known(&mut self, known: Known, own: u8, run: &mut Run, planes: &mut Planes) -> Range<usize> {
        let (Strip { row: own_row, start, len }, all) = (known.strip, run.lanes());
        match run.sources()[0] {
            Source::Along { member, row, lane } => {
                let back = start as i64 - i64::from(lane);
                let is_earlier = row as usize == own_row && (back, own) > (0, member);
                let ready = if is_earlier { 0..(back as usize).min(len) } else { 0..len };
                let (lost, unknown, end) = known.row(member, row as usize);
                self.mark_shifted(run, ready.clone(), &mut planes[WON], lost, lane.into());
                if !is_earlier || known.has_gaps {
                    self.mark_shifted(run, ready.clone(), &mut planes[UNSURE], unknown, lane.into());
                }
                self.mark_all(
                    run,
                    (end as i64 - i64::from(lane)).max(0) as usize..ready.end,
                    &mut planes[UNSURE],
                );
                ready.end.max(run.first as usize)..run.end as usize
            }
            Source::At { member, row, lane } => {
                let is_inside = row as usize == own_row && lane as usize >= start;
                let ready =
                    if is_inside { 0..lane as usize - start + usize::from(member >= own) } else { 0..len };
                if let Some(plane) = known.plane(member, row as usize, lane as usize) {
                    self.mark_all(run, ready.clone(), &mut planes[plane]);
                }
                ready.end.max(run.first as usize)..run.end as usize
            }
            Source::Scattered { member, place } => {
                self.tracer.apply_filter(self.plan, run);
                let (cells, own_cells) =
                    (self.tracer.numbers(place), known.strip.cells(&known.stored[0].layout));
                let [low, high] = self.tracer.ends(place, all.clone());
                if self.lone.is_none()
                    && i64::from(low) < own_cells.end as i64
                    && i64::from(high) >= own_cells.start as i64
                {
                    return run.lanes();
                }
                for word in all.start / 64..all.end.div_ceil(64) {
                    for bit in ones(self.tracer.word(run, word) & !planes[WON][word]) {
                        let (lane, cell) = (64 * word + bit, cells[64 * word + bit]);
                        let back = (own_cells.start + lane) as i64 - i64::from(cell);
                        if let Some(lone) =
                            self.lone.as_mut().filter(|_| back <= lane as i64 && (back, own) > (0, member))
                        {
                            let source = Source::At {
                                member,
                                row: own_row as i32,
                                lane: (start + lane) as i32 - back as i32,
                            };
                            lone.push(run.at_lane(lane, source));
                            continue;
                        }
                        known
                            .plane_of_cell(member, cell)
                            .into_iter()
                            .for_each(|plane| planes[plane][word] |= 1 << bit);
                        self.work += 4;
                    }
                }
                0..0
            }
            Source::Codes { .. } => unreachable!("only a table of values reads heaps of Nim"),
        }
    }
}

/// Fills `words` with the bits from `lane` on. Each word must meet those that are kept.
#[inline(always)]
fn shift_into(words: &mut [u64], bits: Bits, lane: i64) {
    let (first, places) = ((lane.div_euclid(64) + 1 - bits.first as i64) as usize, lane.rem_euclid(64));
    for ((word, low), high) in words.iter_mut().zip(&bits.padded[first..]).zip(&bits.padded[first + 1..]) {
        *word = low >> places | high << 1 << (63 - places);
    }
}

/// Each bit is copied to every `distance`th place above it.
#[inline(always)]
fn spread(mut bits: u64, mut distance: usize) -> u64 {
    while distance < 64 {
        (bits, distance) = (bits | bits << distance, 2 * distance);
    }
    bits
}

impl Outcomes {
    pub fn new(plan: &Arc<Plan>, is_misere: bool) -> Outcomes {
        let rows_back = |carry: &Carry| (carry.cells as i64 - carry.lanes()) as usize / plan.layout.lanes();
        let members = plan.members.iter().map(|member| Member {
            tracer: Tracer::new(member, plan.layout.coordinates.len() > 1),
            failed: Vec::new(),
            sinks: vec![Planes::default(); 1 + member.carries.len()],
            applies: vec![Vec::new(); member.carries.len()],
            left: member.carries.iter().map(|carry| vec![Planes::default(); rows_back(carry) + 1]).collect(),
            waiting: Vec::new(),
            shifted: 0,
            close: 0,
            scattered: Vec::new(),
        });
        let rows = plan.members.iter().map(|_| RowBits::default()).collect();
        let (plan, members, carried) = (Arc::clone(plan), members.collect(), Carried::default());
        Outcomes {
            plan,
            is_misere,
            members,
            rows,
            row: None,
            whole_words: 0,
            carried,
            scratch: Vec::new(),
            near: Vec::new(),
        }
    }

    /// Each member's part of the row that was last filled.
    pub fn rows(&self) -> &[RowBits] {
        &self.rows
    }

    /// Stores the row at hand.
    pub fn flush(&mut self, stored: &mut [LostRows]) -> Result<(), Halt> {
        let Some(row) = self.row.take() else { return Ok(()) };
        Ok(stored.iter_mut().zip(&self.rows).try_for_each(|(stored, bits)| stored.store(row, bits))?)
    }

    /// The strip must start on a word.
    pub fn fill(&mut self, strip: Strip, stored: &mut [LostRows], report: &mut Report) -> Result<(), Halt> {
        if self.row != Some(strip.row) {
            self.flush(stored)?;
            stored.iter().zip(&mut self.rows).for_each(|(stored, bits)| stored.load(strip.row, bits));
            (self.row, self.whole_words) = (Some(strip.row), 0);
        }
        let is_whole = |word: &usize| self.rows.iter().all(|row| row.unknown[1 + word] == 0);
        self.whole_words += (self.whole_words..strip.start / 64).take_while(is_whole).count();
        self.carried.begin(strip.cells(&self.plan.layout));
        self.scratch.resize(strip.len.div_ceil(64), 0);
        (0..self.members.len()).try_for_each(|index| self.trace(index, strip, stored, report))?;
        let mut work = 256;
        with_bit_instructions(
            #[inline(always)]
            || {
                for word in 0..strip.len.div_ceil(64) {
                    work += self.finish_word(strip, stored, word, report);
                }
            },
        );
        for (member, plan) in self.members.iter_mut().zip(&self.plan.members) {
            for ((left, planes), carry) in member.left.iter_mut().zip(&member.sinks[1..]).zip(&plan.carries) {
                let (slot, words) = (strip.row % left.len(), self.rows[0].lost.len());
                for (left, plane) in left[slot].iter_mut().zip(planes) {
                    left.resize(if carry.is_in_row { 1 } else { words }, 0);
                    match carry.is_in_row {
                        true => left[0] = plane[plane.len() - 1],
                        false => left[1 + strip.start / 64..][..plane.len()].copy_from_slice(plane),
                    }
                }
            }
        }
        Ok(limits::spend(work)?)
    }

    fn trace(
        &mut self,
        index: usize,
        strip: Strip,
        stored: &[LostRows],
        report: &mut Report,
    ) -> Result<(), Halt> {
        let (layout, plan, is_misere) = (&self.plan.layout, &self.plan.members[index], self.is_misere);
        let Member { tracer, failed, sinks, applies, left, waiting, shifted, close, scattered } =
            &mut self.members[index];
        let (places, words, known) = (
            layout.places(strip.row),
            strip.len.div_ceil(64),
            Known { stored, rows: &self.rows, strip, has_gaps: self.whole_words < strip.start / 64 },
        );
        tracer.begin(strip, &places);
        waiting.clear();
        scattered.clear();
        for plane in sinks.iter_mut().flatten().chain([&mut *failed]) {
            plane.clear();
            plane.resize(words, 0);
        }
        let scratch = &mut self.scratch;
        let mut trace = |tracer: &mut Tracer,
                         step: &Step,
                         lanes: Range<usize>,
                         sink: usize,
                         planes: &mut Planes,
                         failed: &mut [u64]| {
            tracer.trace(plan, step, lanes.clone(), &mut |tracer, runs| {
                let (mut marker, before) = (
                    Marker { plan, tracer, scratch, lone: (sink > 0).then(Vec::new), work: 0 },
                    waiting.len() + scattered.len(),
                );
                with_bit_instructions(
                    #[inline(always)]
                    || {
                        for run in runs.iter_mut().filter(|run| run.first < run.end) {
                            let Effect::Option(parts) = &step.effect else {
                                marker.tracer.apply_filter(plan, run);
                                let is_new =
                                    (0..words).any(|word| marker.tracer.word(run, word) & !failed[word] != 0);
                                let plane = if is_new && report.note(&step.effect) {
                                    &mut *failed
                                } else {
                                    &mut planes[UNSURE]
                                };
                                marker.mark_all(run, 0..strip.len, plane);
                                continue;
                            };
                            if is_misere || parts.is_empty() {
                                marker.mark_all(
                                    run,
                                    0..strip.len,
                                    &mut planes[if is_misere { MOVED } else { WON }],
                                );
                            }
                            let rest = if parts.is_empty() {
                                0..0
                            } else {
                                marker.mark_known(known, index as u8, run, planes)
                            };
                            (run.first, run.end) = (rest.start as u32, rest.end as u32);
                            match run.sources() {
                                _ if rest.is_empty() => {}

                                [Source::Scattered { .. }] => scattered.push(*run),
                                _ => waiting.push(Waiting { run: *run, sink, tests: 0 }),
                            }
                        }
                    },
                );
                waiting.extend(marker.lone.into_iter().flatten().map(|run| Waiting { run, sink, tests: 0 }));
                limits::spend(marker.work)?;
                let is_settled = sink == 0
                    && (0..words)
                        .all(|word| within(lanes.clone(), word) & !planes[WON][word] & !failed[word] == 0);
                let may_stop = is_settled && matches!(step.effect, Effect::Option(_));
                Ok(if may_stop {
                    Taken::Enough
                } else if waiting.len() + scattered.len() > before {
                    Taken::Kept
                } else {
                    Taken::Used
                })
            })
        };
        for (number, carry) in plan.carries.iter().enumerate() {
            let (inherits, planes) =
                (self.carried.inheriting(layout, carry, strip, &places), &mut sinks[1 + number]);
            let slot = (strip.row + 1) % left[number].len();
            for (plane, left) in planes.iter_mut().zip(&left[number][slot]).filter(|_| !inherits.is_empty()) {
                if carry.is_in_row {
                    plane[0] = left.first().map_or(0, |last| last >> (64 - carry.cells))
                        & within(inherits.clone(), 0);
                } else {
                    let (words, offset) =
                        (inherits.start / 64..inherits.end.div_ceil(64), strip.start as i64 - carry.lanes());
                    shift_into(
                        &mut plane[words.clone()],
                        Bits { first: 0, padded: left },
                        64 * words.start as i64 + offset,
                    );
                    [words.start, words.end - 1]
                        .into_iter()
                        .for_each(|word| plane[word] &= within(inherits.clone(), word));
                }
            }
            carry
                .steps(strip.len, inherits)
                .try_for_each(|(step, lanes)| trace(tracer, step, lanes, 1 + number, planes, failed))?;
            let holds = tracer.holding(plan, &carry.applies, 0..strip.len);
            applies[number].clear();
            applies[number].extend((0..words).map(|word| tracer.word(&holds, word)));
            let (own, carried) = sinks.split_at_mut(1);
            for (own, carried) in own[0].iter_mut().zip(&carried[number]) {
                own.iter_mut()
                    .zip(carried)
                    .zip(&applies[number])
                    .for_each(|((own, carried), applies)| *own |= carried & applies);
            }
        }
        let mut lanes = 0..strip.len;
        for step in &plan.steps {
            trace(tracer, step, lanes.clone(), 0, &mut sinks[0], failed)?;
            if let Effect::Failure = step.effect {
                lanes = super::unfailed(failed, lanes);
            }
        }
        waiting.sort_unstable_by_key(|waiting| waiting.source(strip).1);
        [*shifted, *close] =
            [0, 64].map(|back| waiting.partition_point(|waiting| waiting.source(strip).1 < Err(back)));
        Ok(())
    }

    /// Decides the cells of one word, and marks forward from them. Returns its work.
    #[inline(always)]
    fn finish_word(&mut self, strip: Strip, stored: &[LostRows], word: usize, report: &mut Report) -> u64 {
        let (lanes, place, mut work) = (within(0..strip.len, word), 1 + strip.start / 64 + word, 4);
        self.near.clear();
        for (index, (member, plan)) in self.members.iter_mut().zip(&self.plan.members).enumerate() {
            member.begin_word(plan, strip, index, word, &mut self.near);
        }
        let has_scattered = self.members.iter().any(|member| !member.scattered.is_empty());
        let mut left = lanes;
        if let ([member], false) = (&mut self.members[..], has_scattered)
            && (member.failed[word] | member.sinks[0][UNSURE][word]) & lanes == 0
            && self.near.iter().all(|near| near.sink == 0 && near.source.is_err())
        {
            // The usual case, in registers: every lane that is not won when its turn comes is lost.
            let may_lose = if self.is_misere { member.sinks[0][MOVED][word] } else { u64::MAX };
            let (mut open, mut lost) = (lanes & may_lose & !member.sinks[0][WON][word], 0);
            while open != 0 && !self.near.is_empty() {
                let bit = open & open.wrapping_neg();
                let marked = self.near.iter().fold(bit, |marked, near| {
                    marked | bit << (near.source.err().unwrap_or(0) % 64) & near.lanes
                });
                (lost, open, work) = (lost | bit, open & !marked, work + 4 + self.near.len() as u64);
            }
            let row = &mut self.rows[0];
            (row.lost[place], row.unknown[place], left) =
                (row.lost[place] | lost | open, row.unknown[place] & !lanes, 0);
        }
        // Cells are decided in order as long as one may decide another, and otherwise all at once.
        while left != 0 {
            let is_ordered = has_scattered || !self.near.is_empty();
            let open = self
                .members
                .iter()
                .fold(0, |open, member| open | !member.sinks[0][WON][word] | member.failed[word])
                & left;
            let all_failed = self.members.iter().fold(left, |all, member| all & member.failed[word]);
            let next = if !is_ordered || open == 0 || all_failed == left {
                left
            } else {
                open & open.wrapping_neg()
            };
            let passed = left & (next | (next - 1));
            for index in 0..self.members.len() {
                if has_scattered {
                    self.rows.iter_mut().for_each(|row| row.unknown[place] &= !(passed & !next));
                    self.members[index].read_scattered(
                        Known { stored, rows: &self.rows, strip, has_gaps: true },
                        word,
                        next,
                    );
                }
                let (member, row) = (&self.members[index], &mut self.rows[index]);
                let [won, unsure, moved] = &member.sinks[0];
                let unknown = next & (member.failed[word] | unsure[word] & !won[word]);
                let lost = next & !won[word] & !unknown & if self.is_misere { moved[word] } else { u64::MAX };
                (row.lost[place], row.unknown[place]) =
                    (row.lost[place] | lost, row.unknown[place] & !passed | unknown);
                for (plane, bits) in [(WON, lost), (UNSURE, unknown)] {
                    for near in if bits == 0 { &[] } else { &self.near[..] } {
                        let marked = near
                            .source
                            .map_or_else(|back| bits << back, |lane| (bits >> lane & 1).wrapping_neg())
                            & near.lanes;
                        if marked != 0 && usize::from(near.from) == index {
                            self.members[near.member].add(
                                &self.plan.members[near.member],
                                near.sink,
                                plane,
                                word,
                                marked,
                            );
                        }
                    }
                }
                work += 16 + 2 * self.near.len() as u64;
            }
            left &= !passed;
        }
        for (index, row) in self.rows.iter().enumerate() {
            let unknown = row.unknown[place] & lanes;
            report.count(
                (lanes & !unknown).count_ones().into(),
                (unknown & !self.members[index].failed[word]).count_ones().into(),
            );
            for (plane, bits) in [(WON, row.lost[place] & lanes), (UNSURE, unknown)] {
                for (member, plan) in self.members.iter_mut().zip(&self.plan.members).filter(|_| bits != 0) {
                    work += member.mark_later(plan, strip, (index as u8, word), plane, bits);
                }
            }
        }
        work
    }
}

impl Waiting {
    /// The member whose cells it reads. Then the lane of the strip that it reads, or else how far back it reads.
    #[inline(always)]
    fn source(&self, strip: Strip) -> (u8, Result<u32, u32>) {
        match self.run.sources()[0] {
            Source::Along { member, lane, .. } => (member, Err((strip.start as i32 - lane) as u32)),
            Source::At { member, lane, .. } => (member, Ok(lane as u32 - strip.start as u32)),
            Source::Scattered { .. } | Source::Codes { .. } => unreachable!("these do not mark forward"),
        }
    }
}

impl Member {
    #[inline(always)]
    fn add(&mut self, plan: &MemberPlan, sink: usize, plane: usize, word: usize, mut bits: u64) {
        if let Some(number) = sink.checked_sub(1) {
            bits =
                if plan.carries[number].is_in_row { spread(bits, plan.carries[number].cells) } else { bits };
            self.sinks[sink][plane][word] |= bits;
            bits &= self.applies[number][word];
        }
        self.sinks[0][plane][word] |= bits;
    }

    /// The waiting runs that are close enough to mark within a word, and those that read this word at one lane.
    #[inline(always)]
    fn marking_in(&self, strip: Strip, word: usize) -> [Range<usize>; 2] {
        let before = |source: Result<u32, u32>| {
            self.waiting.partition_point(|waiting| waiting.source(strip).1 < source)
        };
        let first = 64 * word as u32;
        [
            self.shifted..self.close,
            if self.shifted == 0 { 0..0 } else { before(Ok(first))..before(Ok(first + 64)) },
        ]
    }

    /// Takes on what is carried along the row, and lists what the word's cells mark within it.
    #[inline(always)]
    fn begin_word(
        &mut self,
        plan: &MemberPlan,
        strip: Strip,
        member: usize,
        word: usize,
        near: &mut Vec<Near>,
    ) {
        for (sink, carry) in (1..).zip(&plan.carries).filter(|(_, carry)| carry.is_in_row) {
            for plane in [WON, UNSURE, MOVED] {
                let handed =
                    word.checked_sub(1).map_or(0, |last| self.sinks[sink][plane][last] >> (64 - carry.cells));
                self.add(plan, sink, plane, word, self.sinks[sink][plane][word] | handed);
            }
        }
        let is_settled = !self.sinks[0][WON][word] & within(0..strip.len, word) == 0;
        for indices in self.marking_in(strip, word) {
            for waiting in self.waiting[indices].iter_mut().filter(|waiting| !is_settled || waiting.sink > 0)
            {
                let (from, source) = waiting.source(strip);
                self.tracer.apply_filter(plan, &mut waiting.run);
                let lanes = self.tracer.word(&waiting.run, word);
                if lanes != 0 {
                    near.push(Near {
                        from,
                        lanes,
                        source: source.map(|lane| lane % 64),
                        member,
                        sink: waiting.sink,
                    });
                }
            }
        }
    }

    /// Reads the scattered options of some lanes of a word, for as long as they are not won.
    #[inline(always)]
    fn read_scattered(&mut self, known: Known, word: usize, lanes: u64) {
        for run in &self.scattered {
            let Source::Scattered { member, place } = run.sources()[0] else { continue };
            for bit in
                ones(self.tracer.word(run, word) & lanes & !self.sinks[0][WON][word] & !self.failed[word])
            {
                if let Some(plane) = known.plane_of_cell(member, self.tracer.numbers(place)[64 * word + bit])
                {
                    self.sinks[0][plane][word] |= 1 << bit;
                }
            }
        }
    }

    /// Marks the later words of the strip from these bits of one member's word. Returns its work.
    #[inline(always)]
    fn mark_later(
        &mut self,
        plan: &MemberPlan,
        strip: Strip,
        (from, word): (u8, usize),
        plane: usize,
        bits: u64,
    ) -> u64 {
        let (words, [_, fixed], mut work) = (strip.len.div_ceil(64), self.marking_in(strip, word), 0);
        for index in fixed.chain(self.shifted..self.waiting.len()) {
            let (first, marks) = match self.waiting[index].source(strip) {
                (member, _) if member != from => continue,
                (_, Err(back)) if word + back as usize / 64 >= words => break,
                (_, Err(back)) => (word + back as usize / 64, Some(u128::from(bits) << (back % 64))),
                (_, Ok(lane)) if bits >> (lane % 64) & 1 == 1 => (word, None),
                _ => continue,
            };
            for later in first.max(word + 1)..marks.map_or(words, |_| words.min(first + 2)) {
                let Waiting { run, sink, tests } = &mut self.waiting[index];
                let (sink, marks) =
                    (*sink, marks.map_or(u64::MAX, |marks| (marks >> (64 * (later - first))) as u64));
                let mut new = marks & !self.sinks[sink][plane][later];
                work += 4;
                if new == 0 {
                    continue;
                }
                new &= within(run.lanes(), later);
                if new != 0 && run.awaits_filter() {
                    *tests += new.count_ones() as usize;
                    if self.tracer.has_cheap_filters() || *tests * LANES_PER_TEST > strip.len {
                        self.tracer.apply_filter(plan, run);
                    } else {
                        new = self.tracer.passing(plan, run, later, new);
                    }
                }
                new &= self.tracer.word(run, later);
                self.add(plan, sink, plane, later, new);
            }
        }
        work
    }
}
