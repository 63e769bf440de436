//! Long loops whose turns each read one earlier lane of the row. Only the turns that read a lost lane are run.

use std::ops::Range;

use super::forward::Member;
use super::known::Marker;
use super::{MOVED, UNSURE, WON};
use crate::base::arithmetic::ones;
use crate::engine::solve::strips::plan::{Following, MemberPlan};
use crate::engine::solve::strips::trace::{Run, Taken, within};
use crate::engine::solve::strips::{Halt, Strip, unfailed};
use crate::engine::store::table::RowBits;

/// Such a step, made ready for the strip at hand.
#[derive(Clone)]
pub struct Follower {
    step: usize,
    following: Following,
    entry: Run,
    /// The lanes of the row that its turns read, and the one that turn 0 would.
    sources: Range<usize>,
    offset: i64,
}

impl Follower {
    /// Which lanes of a word of the row it reads, if they are this member's.
    #[inline(always)]
    pub fn reads(&self, member: usize, word: usize) -> u64 {
        if member == self.following.member { within(self.sources.clone(), word) } else { 0 }
    }
}

impl Member {
    /// Marks from the lanes before the strip, and keeps the step for those within it.
    pub fn add_follower(
        &mut self,
        plan: &MemberPlan,
        (step, following): (usize, Following),
        (strip, lanes): (Strip, Range<usize>),
        rows: &[RowBits],
    ) -> Result<(), Halt> {
        let (entry, turns) = self.tracer.open(plan, &plan.steps[step], lanes);
        if turns.is_empty() {
            return Ok(());
        }
        let offset = self.tracer.value(plan, following.offset);
        let [a, b] = [turns.start, turns.end - 1].map(|turn| offset + following.slope * turn);
        let sources = a.min(b).max(0) as usize..(a.max(b) + 1).max(0) as usize;
        let (follower, row) = (Follower { step, following, entry, sources, offset }, &rows[following.member]);
        for word in follower.sources.start / 64..strip.start / 64 {
            self.follow(plan, &follower, word, [row.lost[1 + word], row.unknown[1 + word]])?;
        }
        self.followers.push(follower);
        Ok(())
    }

    /// Runs the turns that read the lanes of a word of the row which are lost, and those which are not known.
    #[inline(never)]
    pub fn follow(
        &mut self,
        plan: &MemberPlan,
        follower: &Follower,
        word: usize,
        bits: [u64; 2],
    ) -> Result<(), Halt> {
        let Follower { step, following, ref entry, offset, .. } = *follower;
        for (plane, bits) in [WON, UNSURE].into_iter().zip(bits) {
            for bit in ones(bits & follower.reads(following.member, word)) {
                let turn = ((64 * word + bit) as i64 - offset) * following.slope;
                self.mark_turns(plan, step, entry, turn..turn + 1, plane)?;
            }
        }
        Ok(())
    }

    /// Finds the lanes that have any turn of the step. Most have one of its first few.
    pub fn mark_moved(&mut self, plan: &MemberPlan, step: usize, lanes: Range<usize>) -> Result<(), Halt> {
        let mut done = 0;
        loop {
            let unmoved = unfailed(&self.sinks[0][MOVED], lanes.clone());
            let (entry, turns) = self.tracer.open(plan, &plan.steps[step], unmoved);
            let turns = turns.start + done..turns.end.min(turns.start + 2 * done + 8);
            if turns.is_empty() {
                return Ok(());
            }
            done += turns.end - turns.start;
            self.mark_turns(plan, step, &entry, turns, MOVED)?;
        }
    }

    fn mark_turns(
        &mut self,
        plan: &MemberPlan,
        step: usize,
        entry: &Run,
        turns: Range<i64>,
        plane: usize,
    ) -> Result<(), Halt> {
        let (plane, scratch) = (&mut self.sinks[0][plane], &mut self.scratch);
        let marked = self.tracer.trace_turns(plan, &plan.steps[step], entry, turns, &mut |tracer, runs| {
            let mut marker = Marker { plan, tracer, scratch, lone: None, work: 0 };
            runs.iter_mut().for_each(|run| marker.mark_all(run, run.lanes(), plane));
            crate::base::limits::spend(marker.work)?;
            Ok(Taken::Used)
        });
        marked.map(drop)
    }
}
