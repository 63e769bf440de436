//! Filling a strip with outcomes, 64 cells to a word.
//!
//! A run marks as won the lanes whose options are lost, and reads only the stretch of a row in which any are. Within
//! the strip itself, each lost cell marks forward the cells that can move to it.

mod following;
mod forward;
mod known;

use std::ops::Range;
use std::sync::Arc;

use super::plan::{Carry, Effect, Plan, Step};
use super::trace::{Source, Taken, Tracer, within};
use super::{Carried, Halt, Report, Strip};
use crate::base::limits;
use crate::base::simd::with_bit_instructions;
use crate::engine::store::table::{Bits, LostRows, RowBits};

use forward::{Member, Near, Waiting};
use known::{Known, Marker, shift_into};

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
    near: Vec<Near>,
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
            followers: Vec::new(),
            scratch: Vec::new(),
        });
        let rows = plan.members.iter().map(|_| RowBits::default()).collect();
        let (plan, members, carried) = (Arc::clone(plan), members.collect(), Carried::default());
        Outcomes { plan, is_misere, members, rows, row: None, whole_words: 0, carried, near: Vec::new() }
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

        (0..self.members.len()).try_for_each(|index| self.trace(index, strip, stored, report))?;
        let mut work = 256;
        with_bit_instructions(
            #[inline(always)]
            || {
                for word in 0..strip.len.div_ceil(64) {
                    work += self.finish_word(strip, stored, word, report)?;
                }
                Ok::<(), Halt>(())
            },
        )?;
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
        let Member {
            tracer,
            failed,
            sinks,
            applies,
            left,
            waiting,
            shifted,
            close,
            scattered,
            followers,
            scratch,
        } = &mut self.members[index];
        let (places, words, known) = (
            layout.places(strip.row),
            strip.len.div_ceil(64),
            Known { stored, rows: &self.rows, strip, has_gaps: self.whole_words < strip.start / 64 },
        );
        tracer.begin(strip, &places);
        waiting.clear();
        scattered.clear();
        followers.clear();
        scratch.resize(words, 0);
        for plane in sinks.iter_mut().flatten().chain([&mut *failed]) {
            plane.clear();
            plane.resize(words, 0);
        }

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
        for step in plan.steps.iter().filter(|step| step.following.is_none()) {
            trace(tracer, step, lanes.clone(), 0, &mut sinks[0], failed)?;
            if let Effect::Failure = step.effect {
                lanes = super::unfailed(failed, lanes);
            }
        }
        waiting.sort_unstable_by_key(|waiting| waiting.source(strip).1);
        [*shifted, *close] =
            [0, 64].map(|back| waiting.partition_point(|waiting| waiting.source(strip).1 < Err(back)));
        for (number, following) in
            plan.steps.iter().enumerate().filter_map(|(at, step)| Some((at, step.following?)))
        {
            self.members[index].add_follower(
                plan,
                (number, following),
                (strip, lanes.clone()),
                &self.rows,
            )?;
            if is_misere {
                self.members[index].mark_moved(plan, number, lanes.clone())?;
            }
        }
        Ok(())
    }

    /// Decides the cells of one word, and marks forward from them. Returns its work.
    #[inline(always)]
    fn finish_word(
        &mut self,
        strip: Strip,
        stored: &[LostRows],
        word: usize,
        report: &mut Report,
    ) -> Result<u64, Halt> {
        let (lanes, place, mut work) = (within(0..strip.len, word), 1 + strip.start / 64 + word, 4);
        // Lanes that have no position stay unknown. That changes nothing if only others like them can read them.
        let is_idle = |member: &Member| {
            member.failed.get(word..word + 2) == Some(&[u64::MAX; 2])
                && (member.sinks.len(), member.shifted, member.close) == (1, 0, member.waiting.len())
                && member.followers.is_empty()
        };
        if self.members.iter().all(is_idle) {
            return Ok(1);
        }
        self.near.clear();
        for (index, (member, plan)) in self.members.iter_mut().zip(&self.plan.members).enumerate() {
            member.begin_word(plan, strip, index, word, &mut self.near);
        }
        let has_scattered = self.members.iter().any(|member| !member.scattered.is_empty());
        let mut followers = self.members.iter().flat_map(|member| &member.followers);
        let is_followed = followers
            .any(|follower| (0..self.rows.len()).any(|member| follower.reads(member, place - 1) != 0));
        let mut left = lanes;
        if let ([member], false) = (&mut self.members[..], has_scattered || is_followed)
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
            let is_ordered = has_scattered || is_followed || !self.near.is_empty();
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
                for (member, plan) in self.members.iter_mut().zip(&self.plan.members).filter(|_| is_followed)
                {
                    for number in 0..member.followers.len() {
                        if member.followers[number].reads(index, place - 1) & (lost | unknown) != 0 {
                            member.follow(
                                plan,
                                &member.followers[number].clone(),
                                place - 1,
                                [lost, unknown],
                            )?;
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
        Ok(work)
    }
}
