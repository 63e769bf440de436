//! What the engine does now and then during a long search.

use super::{Component, Engine};
use crate::error::Result;
use crate::limits::{self, Count};

/// The work between two pulses: some milliseconds.
const INTERVAL: u64 = 1 << 22;

/// The amount of work spent at the last pulse.
#[derive(Default)]
pub(super) struct Pulse(u64);

impl Engine {
    /// Call often while working on `position`, at a point where its memo may be read and added to.
    #[inline]
    pub(super) fn pulse(&mut self, position: &Component) -> Result<()> {
        if limits::spent().abs_diff(self.pulse.0) < INTERVAL { Ok(()) } else { self.beat(position) }
    }

    #[cold]
    fn beat(&mut self, position: &Component) -> Result<()> {
        self.pulse.0 = limits::spent();
        let state = self.state(position);
        let share = state.fillings.iter().find_map(|filling| filling.share);
        limits::count(Count { things: "positions", done: state.memo.len(), share });
        Ok(())
    }
}
