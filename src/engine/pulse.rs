//! What the engine does now and then during a long search: it counts its progress, and tends the cache.

use super::{Component, Engine, RulesetId};
use crate::error::Result;
use crate::limits::{self, Count};

/// The work between two pulses: some milliseconds.
const INTERVAL: u64 = super::cache::WORTH_LOOKING_UP;

/// A session looks in the cache ahead of a pulse for this many rulesets. It may have thousands of small ones.
const MOST_EARLY: usize = 16;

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
        self.pulse_at(position.ruleset.id, None)
    }

    /// The same, for work of which this share is done.
    #[inline]
    pub(super) fn pulse_at(&mut self, ruleset: RulesetId, share: Option<f64>) -> Result<()> {
        let previous = std::mem::replace(&mut self.pulse.ruleset, ruleset.index());
        if limits::spent().abs_diff(self.pulse.spent) < INTERVAL {
            Ok(())
        } else {
            self.beat(ruleset.index(), previous, share)
        }
    }

    pub(super) fn look_up_early(&mut self, position: &Component) -> Result<()> {
        let index = position.ruleset.id.index();
        if index < MOST_EARLY { self.tend_cache(index, 0) } else { Ok(()) }
    }

    #[cold]
    fn beat(&mut self, ruleset: usize, previous: usize, share: Option<f64>) -> Result<()> {
        let work = self.pulse.take_work();
        let state = &self.states[ruleset];

        limits::count(Count { things: "positions", done: state.memo.positions(), share });
        // A slow rule may always be followed by a quick one of another game, so both get the credit.
        if previous != ruleset {
            self.tend_cache(previous, work)?;
        }
        self.tend_cache(ruleset, work)
    }
}
