//! Filling a strip with values or lengths.
//!
//! Runs whose options are known already are tallied at once, in vectors. The others wait: the strip is then finished
//! a chunk at a time, and only options within the chunk itself are read one by one.

use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;

use fearless_simd::prelude::*;
use fearless_simd::{mask32x16, u32x16};

use super::codes::{Cell, Codes, Near, Starts};
use super::plan::{Carry, Effect, MOST_CARRIES, Plan, Step};
use super::tally::{Best, CHUNK, Marks, Planes, Tally};
use super::threads::Team;
use super::trace::{Run, Taken, Tracer, within};
use super::{Carried, Halt, Report, Strip};
use crate::base::limits;
use crate::base::simd::with_vectors;
use crate::engine::game::Quantity;

/// With a greater capacity, a set of values is kept as marks.
pub const LARGEST_IN_PLANES: usize = 512;

const FEW_NEARBY: usize = 3;

pub trait Filler: Send {
    /// # Safety
    /// `starts` must be those of tables that have the plan's layout, and the width that the filler was made for.
    unsafe fn fill(
        &mut self,
        strip: Strip,
        starts: &Starts,
        team: Option<&Team>,
        report: &mut Report,
    ) -> Result<(), Halt>;
}

/// Its labels are below `capacity - 2`, which must fit cells of this width.
pub fn filler(
    plan: &Arc<Plan>,
    quantity: Quantity,
    width: usize,
    capacity: usize,
    lanes: usize,
) -> Box<dyn Filler> {
    macro_rules! with {
        ($cell:ty, $tally:ty) => {
            Box::new(Labels::<$cell, $tally>::new(plan, quantity, capacity, lanes))
        };
    }
    match (quantity.ranking(), width, capacity) {
        (None, 1, 32) => with!(u8, Planes<1>),
        (None, 1, 64) => with!(u8, Planes<2>),
        (None, 1, 128) => with!(u8, Planes<4>),
        (None, 1, 256) => with!(u8, Planes<8>),
        (None, 2, LARGEST_IN_PLANES) => with!(u16, Planes<16>),
        (None, 2, _) => with!(u16, Marks),
        (None, 4, _) => with!(u32, Marks),
        (Some(_), 1, _) => with!(u8, Best),
        (Some(_), 2, _) => with!(u16, Best),
        (Some(_), 4, _) => with!(u32, Best),
        _ => unreachable!("the sweep widens its tables first"),
    }
}

struct Labels<C, T> {
    plan: Arc<Plan>,
    capacity: u32,
    terminal_option: u32,
    members: Vec<Member<T>>,
    carried: Carried,
    cell: PhantomData<C>,
}

struct Member<T> {
    tracer: Tracer,
    tally: T,
    capacity: usize,
    /// The lanes whose own rule fails, and those that will not be known for that or another reason.
    failed: Vec<u64>,
    spoilt: Vec<u64>,
    /// Runs that read the strip itself, or what another thread is filling, and the lane from which each is left.
    waiting: Vec<Run>,
    due: Vec<u32>,
    ready: Vec<Run>,
    nearby: Nearby,
    carries: Vec<Carrying>,
}

/// The runs that are read lane by lane in the chunk at hand.
#[derive(Default)]
struct Nearby {
    /// In the order of their first lanes.
    in_rows: Vec<Near>,
    has_sums: bool,
    /// The lanes that take each of the others, and its index.
    others: Vec<(u32, usize)>,
}

#[derive(Default)]
struct Carrying {
    /// A tally for each of the last few cells. A cell takes over the one from as far back.
    tallies: Vec<u64>,
    /// If it slides: for each of those cells, how many of its options have each code.
    counts: Vec<u32>,
    slot: usize,
    /// The strip's runs. One that leads outside the region has no place here, and spoils the tally.
    runs: Vec<Run>,
    outside: Vec<u64>,
    /// The runs before this one bring options, and the others take them away.
    first_gone: usize,
    nearby: [Nearby; 2],
    inherits: Range<usize>,
    applies: Vec<u64>,
}

/// The bits of one chunk.
#[inline(always)]
fn of_chunk(words: impl Fn(usize) -> u64, chunk: usize) -> u32 {
    u32::from((words(chunk / 4) >> (chunk % 4 * CHUNK)) as u16)
}

impl Nearby {
    #[inline(always)]
    fn clear(&mut self) {
        self.in_rows.clear();
        self.others.clear();
        self.has_sums = false;
    }

    #[inline(always)]
    fn add<C: Cell>(&mut self, codes: Codes<C>, tracer: &Tracer, run: &Run, index: usize, chunk: usize) {
        let taken = of_chunk(
            #[inline(always)]
            |word| tracer.word(run, word),
            chunk,
        );
        match codes.near(run, chunk, taken) {
            Some(near) => self.in_rows.push(near),
            None if taken != 0 => self.others.push((taken, index)),
            None => {}
        }
        self.has_sums |= run.sources().len() > 1;
    }

    /// Folds the code of each run at one lane, with whether the lane takes it.
    #[inline(always)]
    fn fold<C: Cell, A>(
        &self,
        codes: Codes<C>,
        tracer: &Tracer,
        runs: &[Run],
        lane: usize,
        mut all: A,
        mut add: impl FnMut(A, u32, bool) -> A,
    ) -> A {
        for near in &self.in_rows {
            all = add(all, near.code::<C>(lane, self.has_sums), near.taken >> (lane % CHUNK) & 1 == 1);
        }
        for &(taken, run) in &self.others {
            if taken >> (lane % CHUNK) & 1 == 1 {
                // SAFETY: the lane takes the run.
                all = add(all, unsafe { codes.of_lane(tracer, &runs[run], lane) }, true);
            }
        }
        all
    }
}

impl<C: Cell, T: Tally> Labels<C, T> {
    fn new(plan: &Arc<Plan>, quantity: Quantity, capacity: usize, lanes: usize) -> Self {
        let members = plan.members.iter().map(|member| {
            let (tally, tracer) =
                (T::new(quantity, lanes, capacity), Tracer::new(member, plan.layout.coordinates.len() > 1));
            let carrying = |carry: &Carry| Carrying {
                tallies: vec![0; carry.cells * tally.carried_words()],
                counts: vec![0; if carry.slides { carry.cells * capacity } else { 0 }],
                ..Carrying::default()
            };
            let carries = member.carries.iter().map(carrying).collect();
            let (failed, spoilt, waiting, due, ready, nearby) = Default::default();
            Member { tracer, tally, capacity, failed, spoilt, waiting, due, ready, nearby, carries }
        });
        let (members, terminal_option) = (members.collect(), quantity.terminal() as u32 + 1);
        Labels {
            plan: Arc::clone(plan),
            capacity: capacity as u32,
            terminal_option,
            members,
            carried: Carried::default(),
            cell: PhantomData,
        }
    }

    /// Tallies what is known already, and keeps the other runs. No cell in `unsettled` is known for sure.
    fn trace(
        &mut self,
        index: usize,
        strip: Strip,
        codes: Codes<C>,
        unsettled: Range<isize>,
        report: &mut Report,
    ) -> Result<(), Halt> {
        let (layout, plan) = (&self.plan.layout, &self.plan.members[index]);
        let Member { tracer, tally, failed, spoilt, waiting, due, carries, nearby, .. } =
            &mut self.members[index];
        let (places, words, mut lanes) = (layout.places(strip.row), strip.len.div_ceil(64), 0..strip.len);
        tracer.begin(strip, &places);
        tally.clear(strip.len);
        waiting.clear();
        nearby.clear();
        for plane in carries.iter_mut().map(|carrying| &mut carrying.outside).chain([&mut *failed, spoilt]) {
            plane.clear();
            plane.resize(words, 0);
        }
        for step in &plan.steps {
            tracer.trace(plan, step, lanes.clone(), &mut |tracer, runs| {
                let before = waiting.len();
                for run in runs.iter_mut().filter(|run| run.first < run.end) {
                    tracer.apply_filter(plan, run);
                    if !matches!(step.effect, Effect::Option(_)) {
                        for word in 0..words {
                            let lanes = tracer.word(run, word) & !failed[word];
                            spoilt[word] |= lanes;
                            failed[word] |= if lanes != 0 && report.note(&step.effect) { lanes } else { 0 };
                        }
                        continue;
                    }
                    let mut must_wait = false;
                    for &source in if run.first < run.end { run.sources() } else { &[] } {
                        let [low, high] = codes.reads(tracer, run, source);
                        must_wait |= low < unsettled.end && high >= unsettled.start;
                    }
                    if must_wait {
                        waiting.push(*run);
                        run.end = 0;
                    }
                }
                if let Effect::Option(_) = step.effect {
                    limits::spend(codes.tally(tracer, runs, tally))?;
                }
                Ok(if waiting.len() > before { Taken::Kept } else { Taken::Used })
            })?;
            if let Effect::Failure = step.effect {
                lanes = super::unfailed(failed, lanes);
            }
        }
        due.clear();
        due.extend(waiting.iter().map(|run| run.first));
        for (carry, carrying) in plan.carries.iter().zip(carries) {
            carrying.runs.clear();
            carrying.inherits = self.carried.inheriting(layout, carry, strip, &places);
            carrying.slot = strip.cells(layout).start % carry.cells;
            let applies = tracer.holding(plan, &carry.applies, 0..strip.len);
            carrying.applies.clear();
            carrying.applies.extend((0..words).map(|word| tracer.word(&applies, word)));
            let mut keep = |(step, lanes): (&Step, Range<usize>), carrying: &mut Carrying| {
                tracer.trace(plan, step, lanes, &mut |tracer, runs| {
                    for run in runs.iter_mut().filter(|run| run.first < run.end) {
                        tracer.apply_filter(plan, run);
                        limits::spend(8 * run.lanes().len() as u64)?;
                        match step.effect {
                            Effect::Option(_) => carrying.runs.push(*run),
                            _ => (0..words).for_each(|word| carrying.outside[word] |= tracer.word(run, word)),
                        }
                        report.note(&step.effect);
                    }
                    Ok(Taken::Kept)
                })
            };
            carry.steps(strip.len, carrying.inherits.clone()).try_for_each(|step| keep(step, carrying))?;
            carrying.first_gone = carrying.runs.len();
            carry.gone.iter().try_for_each(|step| keep((step, carrying.inherits.clone()), carrying))?;
        }
        Ok(())
    }

    /// Returns how many cells it has found codes for.
    #[inline(always)]
    fn finish_chunk<S: Simd>(
        &mut self,
        simd: S,
        codes: Codes<C>,
        cells: Range<usize>,
        chunk: usize,
        work: &mut u64,
    ) -> Result<u64, Halt> {
        let (lanes, top) = (chunk * CHUNK..cells.len().min((chunk + 1) * CHUNK), self.capacity - 1);
        let (mut is_entangled, mut known, mut greatest) = (false, 0, 0);
        for member in self.members.iter_mut().filter(|member| member.due.len() + member.carries.len() > 0) {
            is_entangled |= member.sort_out(codes, cells.start, chunk, work);
        }
        // SAFETY: the lanes are in the strip, which no other thread fills.
        let place = |member: usize, lane: usize| unsafe {
            &mut *codes.address(member as u8, (cells.start + lane) as isize).cast_mut()
        };
        if !is_entangled {
            for (number, member) in self.members.iter().enumerate() {
                let wanted = !of_chunk(|word| member.spoilt[word], chunk) & !(u32::MAX << lanes.len());
                let found = mask32x16::from_bitmask(simd, wanted.into())
                    .select(member.tally.codes(simd, chunk), u32x16::splat(simd, 0));
                let (count, found) = (found.simd_ne(0).to_bitmask().count_ones(), found.to_array());
                (known, greatest) =
                    (known + count, found.iter().fold(greatest, |greatest, &code| greatest.max(code)));
                if count as usize == CHUNK && greatest < top {
                    // SAFETY: as above, for a whole chunk.
                    unsafe {
                        codes
                            .address(number as u8, (cells.start + lanes.start) as isize)
                            .cast_mut()
                            .cast::<[C; CHUNK]>()
                            .write_unaligned(std::array::from_fn(|lane| C::of(found[lane])))
                    };
                    continue;
                }
                lanes
                    .clone()
                    .zip(found)
                    .filter(|&(_, code)| code != 0 && code < top)
                    .for_each(|(lane, code)| *place(number, lane) = C::of(code));
            }
        }
        if let [Member { nearby, tally, carries, spoilt, .. }] = &mut self.members[..]
            && is_entangled
            && carries.is_empty()
            && nearby.others.is_empty()
            && !nearby.has_sums
            && nearby.in_rows.len() <= FEW_NEARBY
            && of_chunk(|word| spoilt[word], chunk) == 0
        {
            // The usual case, in registers: a few short steps back along the row.
            let near: [Near; FEW_NEARBY] =
                std::array::from_fn(|at| nearby.in_rows.get(at).copied().unwrap_or(Near::untaken::<C>()));
            for lane in lanes {
                let mut seen = tally.seen(lane);
                for near in &near {
                    seen = tally.add(
                        seen,
                        lane,
                        near.code::<C>(lane, false),
                        near.taken >> (lane % CHUNK) & 1 == 1,
                    );
                }
                match tally.code(simd, seen, lane, &[]) {
                    0 => {}
                    code if code < top => (*place(0, lane), known) = (C::of(code), known + 1),
                    _ => return Err(Halt::Overflow),
                }
            }
            return Ok(known.into());
        }
        for lane in if is_entangled { lanes } else { 0..0 } {
            for (number, member) in self.members.iter_mut().enumerate() {
                let code = member.finish_lane(simd, codes, lane)
                    & ((member.spoilt[lane / 64] >> (lane % 64)) as u32 & 1).wrapping_sub(1);
                (known, greatest) = (known + u32::from(code != 0), greatest.max(code));
                if code != 0 && code < top {
                    *place(number, lane) = C::of(code);
                }
            }
        }
        if greatest < top { Ok(known.into()) } else { Err(Halt::Overflow) }
    }
}

impl<T: Tally> Member<T> {
    /// Tallies the waiting runs that a chunk needs, as far as their options are known. Returns whether its cells must be
    /// finished one by one. `first` is the strip's first cell.
    #[inline(always)]
    fn sort_out<C: Cell>(&mut self, codes: Codes<C>, first: usize, chunk: usize, work: &mut u64) -> bool {
        let (tracer, start, end) = (&self.tracer, chunk * CHUNK, (chunk + 1) * CHUNK);
        self.nearby.clear();
        self.ready.clear();
        for (block, due) in self.due.chunks_mut(16).enumerate() {
            if due.iter().fold(u32::MAX, |least, &lane| least.min(lane)) as usize >= end {
                continue;
            }
            for (due, index) in due.iter_mut().zip(16 * block..).filter(|(due, _)| (**due as usize) < end) {
                let run = &self.waiting[index];
                let mut ready = codes.ready(tracer, run, first, start);
                if ready < end.min(run.end as usize) {
                    self.nearby.add(codes, tracer, run, index, chunk);
                    ready = end;
                } else {
                    ready = if ready < run.end as usize { ready - ready % CHUNK } else { ready };
                    self.ready.push(run.narrowed(*due as usize..ready));
                }
                *due = if ready < run.end as usize { ready as u32 } else { u32::MAX };
            }
        }
        if !self.ready.is_empty() {
            *work += codes.tally(tracer, &self.ready, &mut self.tally);
        }
        for Carrying { runs, nearby, first_gone, .. } in &mut self.carries {
            nearby.iter_mut().for_each(Nearby::clear);
            for (index, run) in runs.iter().enumerate() {
                nearby[usize::from(index >= *first_gone)].add(codes, tracer, run, index, chunk);
            }
        }
        let nearby = self.nearby.in_rows.len() + self.nearby.others.len() + 4 * self.carries.len();
        *work += (8 + self.due.len() / 8 + 32 * self.ready.len() + CHUNK * (20 * nearby.min(1) + 6 * nearby))
            as u64;
        nearby > 0
    }

    #[inline(always)]
    fn finish_lane<S: Simd, C: Cell>(&mut self, simd: S, codes: Codes<C>, lane: usize) -> u32 {
        let (tracer, tally) = (&self.tracer, &mut self.tally);
        let seen = self.nearby.fold(
            codes,
            tracer,
            &self.waiting,
            lane,
            tally.seen(lane),
            #[inline(always)]
            |seen, code, is_taken| tally.add(seen, lane, code, is_taken),
        );
        if self.carries.is_empty() {
            return tally.code(simd, seen, lane, &[]);
        }
        let (words, mut carried, mut count) = (tally.carried_words(), [&[][..]; MOST_CARRIES], 0);
        for Carrying { tallies, counts, slot, runs, outside, nearby, inherits, applies, .. } in
            &mut self.carries
        {
            let (own, capacity) = (*slot * words, if counts.is_empty() { 0 } else { self.capacity });
            let counts = &mut counts[*slot * capacity..][..capacity];
            *slot = if own + words == tallies.len() { 0 } else { *slot + 1 };
            let (own, has) =
                (&mut tallies[own..][..words], |bits: &[u64]| bits[lane / 64] >> (lane % 64) & 1 == 1);
            if !inherits.contains(&lane) {
                own.fill(0);
                counts.fill(0);
            }
            if has(outside) {
                tally.carry(own, 0);
            }
            nearby[0].fold(
                codes,
                tracer,
                runs,
                lane,
                (),
                #[inline(always)]
                |(), code, is_taken| {
                    if is_taken {
                        tally.carry(own, code);
                        if capacity > 0 {
                            let count = &mut counts[(code as usize).min(capacity - 1)];
                            *count = count.wrapping_add(1);
                        }
                    }
                },
            );
            if capacity > 0 {
                // An option that was not known when it came spoils the tally for good, so no count matters after it.
                nearby[1].fold(codes, tracer, runs, lane, (), |(), code, is_taken| {
                    let code = code.min(capacity as u32 - 1);
                    if is_taken && code != 0 {
                        counts[code as usize] = counts[code as usize].wrapping_sub(1);
                        if counts[code as usize] == 0 {
                            tally.release(own, code);
                        }
                    }
                });
            }
            (carried[count], count) = (own, count + usize::from(has(applies)));
        }
        tally.code(simd, seen, lane, &carried[..count])
    }
}

impl<C: Cell, T: Tally> Filler for Labels<C, T> {
    unsafe fn fill(
        &mut self,
        strip: Strip,
        starts: &Starts,
        team: Option<&Team>,
        report: &mut Report,
    ) -> Result<(), Halt> {
        // SAFETY: the caller's promise is passed on.
        let (cells, codes) = (strip.cells(&self.plan.layout), unsafe {
            Codes::<C>::new(starts, self.plan.layout.lanes(), self.terminal_option)
        });
        let settled = team.map_or(cells.start, |team| team.settled(cells.start));
        self.carried.begin(cells.clone());
        (0..self.members.len()).try_for_each(|index| {
            self.trace(index, strip, codes, settled as isize..cells.end as isize, report)
        })?;
        if let Some(team) = team.filter(|team| team.settled(cells.start) < cells.start) {
            for Member { tracer, waiting, carries, .. } in &self.members {
                for run in waiting
                    .iter()
                    .chain(carries.iter().flat_map(|carrying| &carrying.runs))
                    .filter(|run| run.first < run.end)
                {
                    for [low, high] in run.sources().iter().map(|&source| codes.reads(tracer, run, source)) {
                        team.wait_for(
                            low.max(settled as isize) as usize
                                ..(high + 1).clamp(0, cells.start as isize) as usize,
                            cells.start,
                        )?;
                    }
                }
            }
        }
        // What is carried has to pass through every lane.
        let lanes = |member: &Member<T>| {
            if member.carries.is_empty() {
                super::unfailed(&member.failed, 0..strip.len)
            } else {
                0..strip.len
            }
        };
        let live = self.members.iter().map(lanes).filter(|lanes| !lanes.is_empty());
        let live = live.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or(0..0);
        let (mut work, mut known) = (256 + live.len() as u64 / 2, 0);
        with_vectors!(simd => {
            for chunk in live.start / CHUNK..live.end.div_ceil(CHUNK) {
                known += self.finish_chunk(simd, codes, cells.clone(), chunk, &mut work)?;
            }
            Ok::<(), Halt>(())
        })?;
        let existing = |member: &Member<T>| -> u64 {
            (member.failed.iter().zip(0..))
                .map(|(failed, word)| u64::from((!failed & within(0..strip.len, word)).count_ones()))
                .sum()
        };
        report.count(known, self.members.iter().map(existing).sum::<u64>() - known);
        Ok(limits::spend(work)?)
    }
}
