//! What the engine does now and then during a long search: it counts its progress, and tends the cache.

use super::{Component, Engine};
use crate::error::Result;
use crate::limits::{self, Count};

/// The work between two pulses: some milliseconds.
const INTERVAL: u64 = super::cache::WORTH_LOOKING_UP;

#[derive(Default)]
pub(super) struct Pulse {
    /// The amount of work spent at the last pulse.
    spent: u64,
    /// The index of the ruleset that was last worked on.
    pub ruleset: usize,
}

impl Pulse {
    /// The work since the last call.
    pub fn take_work(&mut self) -> u64 {
        limits::spent().saturating_sub(std::mem::replace(&mut self.spent, limits::spent()))
    }
}

impl Engine {
    /// Call often while working on `position`, at a point where its memo may be read and added to.
    #[inline]
    pub(super) fn pulse(&mut self, position: &Component) -> Result<()> {
        let previous = std::mem::replace(&mut self.pulse.ruleset, position.ruleset.id.index());
        if limits::spent().abs_diff(self.pulse.spent) < INTERVAL {
            Ok(())
        } else {
            self.beat(position, previous)
        }
    }

    #[cold]
    fn beat(&mut self, position: &Component, previous: usize) -> Result<()> {
        let work = self.pulse.take_work();
        let state = self.state(position);
        let share = state.fillings.iter().find_map(|filling| filling.share);
        limits::count(Count { things: "positions", done: state.memo.positions(), share });
        // A slow rule may always be followed by a quick one of another game, so both get the credit.
        if previous != position.ruleset.id.index() {
            self.tend_cache(previous, work)?;
        }
        self.tend_cache(position.ruleset.id.index(), work)
    }
}
