//! Filling a table a *strip* at a time: some neighbouring cells of one row, for which the rule is run only once.
//!
//! It runs the rule's [normal form](crate::analysis), so it compiles nothing and any thread can do it. It is
//! speculative: a cell whose rule fails, or whose options are not known, is left without a code.

mod carry;
mod cases;
mod codes;
mod labels;
mod lanes;
mod outcomes;
mod plan;
mod sweep;
mod system;
mod tally;
mod threads;
mod trace;

use std::ops::Range;

use plan::{Carry, Effect};
pub use sweep::{Stores, Sweep};
pub use system::{Member, Survey, System};

use crate::base::error::Error;
use crate::engine::store::table::Layout;

#[derive(Clone, Copy, Default)]
struct Strip {
    row: usize,
    /// Its first lane in the row, and its number of lanes.
    start: usize,
    len: usize,
}

impl Strip {
    fn cells(self, layout: &Layout) -> Range<usize> {
        let first = self.row * layout.lanes() + self.start;
        first..first + self.len
    }
}

/// Why a strip was not finished.
enum Halt {
    /// A label does not fit the tally.
    Overflow,
    /// Another thread has halted.
    Overtaken,
    Error(Error),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Halt {
        Halt::Error(error)
    }
}

/// What some strips have found.
#[derive(Clone, Copy, Default)]
pub struct Report {
    pub known: u64,
    /// The cells whose own rules ran well, but that wait for an option.
    pub unknown: u64,
    /// A bit for each axis on which some option lay below the region, and then the same for above.
    pub outside: [u8; 2],
    /// Some cell has no position, or one whose rule fails.
    pub has_failures: bool,
}

impl Report {
    /// Takes a step that has left some lanes without a code. Returns whether their own rule has failed.
    fn note(&mut self, effect: &Effect) -> bool {
        if let &Effect::Outside(axis, is_above) = effect {
            self.outside[usize::from(is_above)] |= 1 << axis;
        }
        self.has_failures |= matches!(effect, Effect::Failure);
        matches!(effect, Effect::Failure)
    }

    fn count(&mut self, known: u64, unknown: u64) {
        (self.known, self.unknown) = (self.known + known, self.unknown + unknown);
    }

    fn add(&mut self, other: Report) {
        self.count(other.known, other.unknown);
        self.has_failures |= other.has_failures;
        self.outside = [0, 1].map(|side| self.outside[side] | other.outside[side]);
    }
}

/// The cells that one filler has passed without a gap. Only those have left tallies to be carried.
#[derive(Default)]
struct Carried(Range<usize>);

impl Carried {
    fn begin(&mut self, cells: Range<usize>) {
        self.0 = if cells.start == self.0.end { self.0.start..cells.end } else { cells };
    }

    /// The lanes of a strip whose earlier positions are among them.
    fn inheriting(&self, layout: &Layout, carry: &Carry, strip: Strip, places: &[i64]) -> Range<usize> {
        let mut outer = places.iter().zip(&carry.distance).zip(&layout.coordinates);
        let has_row =
            outer.all(|((place, back), (_, span))| (0..span.size() as i64).contains(&(place - back)));
        let passed = (self.0.start + carry.cells).saturating_sub(strip.cells(layout).start);
        let index = |lane: i64| (lane - strip.start as i64).clamp(0, strip.len as i64) as usize;
        let lanes = index(carry.lanes()).max(passed)..index(layout.lanes() as i64 + carry.lanes());
        if has_row && !lanes.is_empty() { lanes } else { 0..0 }
    }
}

/// The least range that holds all of these lanes that have not failed.
fn unfailed(failed: &[u64], lanes: Range<usize>) -> Range<usize> {
    let left = |word: usize| {
        Some(!failed[word] & trace::within(lanes.clone(), word)).filter(|&bits| bits != 0).zip(Some(word))
    };
    let first =
        (0..failed.len()).find_map(left).map_or(0, |(bits, word)| 64 * word + bits.trailing_zeros() as usize);
    first
        ..(0..failed.len())
            .rev()
            .find_map(left)
            .map_or(0, |(bits, word)| 64 * (word + 1) - bits.leading_zeros() as usize)
}
