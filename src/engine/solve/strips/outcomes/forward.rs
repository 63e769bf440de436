//! Options within the strip itself: as each cell is decided, it marks the later ones that can move to it.

use std::ops::Range;

use crate::base::arithmetic::ones;
use crate::engine::solve::strips::Strip;
use crate::engine::solve::strips::plan::MemberPlan;
use crate::engine::solve::strips::trace::{Run, Source, Tracer, within};

use super::following::Follower;
use super::known::Known;
use super::{LANES_PER_TEST, MOVED, Planes, UNSURE, WON};

pub struct Member {
    pub tracer: Tracer,
    pub failed: Vec<u64>,
    /// For the strip's lanes: the member's own planes, and then those of each carry.
    pub sinks: Vec<Planes>,
    /// For each carry, where it applies, and the planes that it left in the last few rows.
    pub applies: Vec<Vec<u64>>,
    pub left: Vec<Vec<Planes>>,
    /// In the order of their sources. Those from `shifted` on read some way back, and before `close` less than a word.
    pub waiting: Vec<Waiting>,
    pub shifted: usize,
    pub close: usize,
    /// Runs whose options lie anywhere, some of them in the strip.
    pub scattered: Vec<Run>,
    pub followers: Vec<Follower>,
    /// A word for each 64 lanes of the strip.
    pub scratch: Vec<u64>,
}

/// A run whose options lie earlier in the strip.
pub struct Waiting {
    pub run: Run,
    pub sink: usize,
    pub tests: usize,
}

/// What a cell marks within its own word.
pub struct Near {
    pub from: u8,
    /// The lanes that are marked, and the lane that marks them or else how far back it is from each.
    pub lanes: u64,
    pub source: Result<u32, u32>,
    pub member: usize,
    pub sink: usize,
}

impl Waiting {
    /// The member whose cells it reads. Then the lane of the strip that it reads, or else how far back it reads.
    #[inline(always)]
    pub fn source(&self, strip: Strip) -> (u8, Result<u32, u32>) {
        match self.run.sources()[0] {
            Source::Along { member, lane, .. } => (member, Err((strip.start as i32 - lane) as u32)),
            Source::At { member, lane, .. } => (member, Ok(lane as u32 - strip.start as u32)),
            Source::Scattered { .. } | Source::Codes { .. } => unreachable!("these do not mark forward"),
        }
    }
}

impl Member {
    #[inline(always)]
    pub fn add(&mut self, plan: &MemberPlan, sink: usize, plane: usize, word: usize, mut bits: u64) {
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
    pub fn begin_word(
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
    pub fn read_scattered(&mut self, known: Known, word: usize, lanes: u64) {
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
    pub fn mark_later(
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

/// Each bit is copied to every `distance`th place above it.
#[inline(always)]
fn spread(mut bits: u64, mut distance: usize) -> u64 {
    while distance < 64 {
        (bits, distance) = (bits | bits << distance, 2 * distance);
    }
    bits
}
