//! Marking the lanes of a strip from options that are known already.

use std::ops::Range;

use crate::base::arithmetic::ones;
use crate::engine::solve::strips::Strip;
use crate::engine::solve::strips::plan::MemberPlan;
use crate::engine::solve::strips::trace::{Run, Source, Tracer, within};
use crate::engine::store::table::{Bits, LostRows, RowBits};

use super::{LANES_PER_TEST, Planes, UNSURE, WON};

/// The rows that runs read.
#[derive(Clone, Copy)]
pub struct Known<'a> {
    pub stored: &'a [LostRows],
    pub rows: &'a [RowBits],
    pub strip: Strip,
    /// Some lane of the row before the strip is not known.
    pub has_gaps: bool,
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
    pub fn plane_of_cell(&self, member: u8, cell: i32) -> Option<usize> {
        let (cell, lanes) = (cell as u32, self.stored[0].layout.lanes() as u32);
        let (row, lane) = if cell < lanes { (0, cell) } else { (cell / lanes, cell % lanes) };
        self.plane(member, row as usize, lane as usize)
    }
}

/// Marks runs in one member's planes.
pub struct Marker<'a> {
    pub plan: &'a MemberPlan,
    pub tracer: &'a mut Tracer,
    pub scratch: &'a mut [u64],
    /// A carry needs every lane's option. Those that are scattered within the strip are listed here, one by one.
    pub lone: Option<Vec<Run>>,
    pub work: u64,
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
    pub fn mark_all(&mut self, run: &mut Run, lanes: Range<usize>, plane: &mut [u64]) {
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
    pub fn mark_known(&mut self, known: Known, own: u8, run: &mut Run, planes: &mut Planes) -> Range<usize> {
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
pub fn shift_into(words: &mut [u64], bits: Bits, lane: i64) {
    let (first, places) = ((lane.div_euclid(64) + 1 - bits.first as i64) as usize, lane.rem_euclid(64));
    for ((word, low), high) in words.iter_mut().zip(&bits.padded[first..]).zip(&bits.padded[first + 1..]) {
        *word = low >> places | high << 1 << (63 - places);
    }
}
