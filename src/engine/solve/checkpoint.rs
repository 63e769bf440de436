//! What the engine does now and then during a long search: it counts its progress, and tends the cache.

use crate::base::error::Result;
use crate::base::limits;
use crate::base::limits::Count;
use crate::engine::Engine;
use crate::engine::game::{Component, RulesetId};

/// The work between two checkpoints: some milliseconds.
const INTERVAL: u64 = crate::engine::store::shelf::WORTH_LOOKING_UP;

/// A session looks in the cache ahead of a checkpoint for this many rulesets. It may have thousands of small ones.
const MOST_EARLY: usize = 16;

#[derive(Default)]
pub(in crate::engine) struct Checkpoints {
    /// The amount of work spent at the last checkpoint.
    spent: u64,
    /// The index of the ruleset that was last worked on.
    pub ruleset: usize,
}

impl Checkpoints {
    /// The work since the last call.
    pub fn take_work(&mut self) -> u64 {
        limits::spent().saturating_sub(std::mem::replace(&mut self.spent, limits::spent()))
    }
}

impl Engine {
    /// Call often while working on `position`, at a point where its memo may be read and added to.
    #[inline]
    pub(in crate::engine) fn checkpoint(&mut self, position: &Component) -> Result<()> {
        self.checkpoint_at(position.ruleset.id, None)
    }

    /// The same, for work of which this share is done.
    #[inline]
    pub(in crate::engine) fn checkpoint_at(&mut self, ruleset: RulesetId, share: Option<f64>) -> Result<()> {
        let previous = std::mem::replace(&mut self.checkpoints.ruleset, ruleset.index());
        if limits::spent().abs_diff(self.checkpoints.spent) < INTERVAL {
            Ok(())
        } else {
            self.tend(ruleset.index(), previous, share)
        }
    }

    pub(in crate::engine) fn look_up_early(&mut self, position: &Component) -> Result<()> {
        let index = position.ruleset.id.index();
        if index < MOST_EARLY { self.tend_cache(index, 0) } else { Ok(()) }
    }

    #[cold]
    fn tend(&mut self, ruleset: usize, previous: usize, share: Option<f64>) -> Result<()> {
        let work = self.checkpoints.take_work();
        let state = &self.states[ruleset];

        limits::count(Count { things: "positions", done: state.memo.positions(), share });
        // A slow rule may always be followed by a quick one of another game, so both get the credit.
        if previous != ruleset {
            self.tend_cache(previous, work)?;
        }
        self.tend_cache(ruleset, work)
    }
}
