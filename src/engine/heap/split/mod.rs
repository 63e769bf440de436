//! The kernel for rules that split a heap in two, such as octal games and Grundy's game.
//!
//! It takes a block of totals at a time. First bitmaps show, for the whole block at once, most of the
//! values that its splits have. Then the heaps are finished in order: a value that is still missing is
//! either known to be no option, thanks to the sparse space, or is settled by an exact scan.

mod block;
mod crew;
mod finish;
mod mask;
mod odds;
mod positions;
mod scan;
mod sieve;
mod sparse;
mod sweep;

use self::block::Sets;
use self::crew::Crew;
use self::mask::Census;
use self::odds::Odds;
use self::positions::Positions;
use self::sieve::{Chooser, Row};
use self::sparse::Sparse;
use self::sweep::PAGE;
use super::steady::Steady;
use crate::error::Result;
use crate::limits;

/// Totals in a block: the bits of one 64-byte read, less one byte for shifting.
const BLOCK: usize = 504;
/// The least total that this kernel starts at. Below it there is too little to sample.
pub(super) const LEAST_TOTAL: usize = 1536;
/// With more values than this, the bitmaps take too much memory.
const MOST_ROWS: usize = 1 << 14;
/// The bits of all bitmaps that anchors may reach.
const MOST_REACHED: usize = 1 << 28;
/// Heaps up to this size are plenty to sample.
const SAMPLED: usize = 1 << 14;
/// The work between two looks at the limits.
const TURN_WORK: u64 = 5_000_000;

/// One bit for each total of a block.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Bits([u64; 8]);

/// The kernel, as tuned to the values so far.
pub(super) struct Splitter {
    rule: Steady,
    census: Census,
    /// `None` where scanning is cheaper than following the rare heaps.
    sparse: Option<Sparse>,
    /// Without a sparse space, how many pages of values are swept.
    pages: usize,
    positions: Positions,
    /// For each value: its anchors, and the totals of the block at which they found it.
    rows: Vec<Row>,
    sums: Vec<Bits>,
    /// `sums`, transposed.
    sets: Vec<Sets>,
    /// The tuning is out of date at this many heaps, or at this many rare heaps.
    stale_at: (usize, usize),
    /// Whether a value has outgrown `rows`.
    overflowed: bool,
    block_work: u64,
    crew: Crew,
}

impl Splitter {
    /// Tunes the kernel, reusing what `old` has counted. `None` if the values are too large for it.
    pub fn new(rule: Steady, values: &[u16], old: Option<&mut Splitter>) -> Result<Option<Splitter>> {
        let (mut census, least_rows, old_sparse, crew, block_work) =
            old.map_or_else(Default::default, |old| {
                old.rows.clear();
                (
                    std::mem::take(&mut old.census),
                    old.sums.len() + usize::from(old.overflowed),
                    old.sparse.take(),
                    std::mem::take(&mut old.crew),
                    old.block_work,
                )
            });
        census.update(&rule, values);
        let largest =
            values[..rule.least].iter().fold(census.largest(), |most, &value| most.max(value.into()));
        let rows = least_rows.max(largest + 1).next_multiple_of(64);
        if rows > MOST_ROWS {
            return Ok(None);
        }
        let odds = Odds::of(values, rows);
        let mut sparse = Sparse::new(&rule, values, &odds, census.best_mask(&rule), old_sparse);
        let start = block_start(&rule, values);
        let most = (start - rule.least).min(MOST_REACHED / rows);
        let is_often_reached = |share: &&f64| sparse.is_none() && **share > 0.05;
        let pages = odds.at_least.iter().step_by(64 * PAGE).filter(is_often_reached).count();
        let sampled = most.min(SAMPLED);
        let mut reach = sampled;
        if let Some(sparse) = &mut sparse {
            sparse.file_far(most);
            reach = sparse.far.last().map_or(reach, |heap| reach.max(heap.back as usize));
        }
        let positions = Positions::new(rows, reach, start, rule.least)?;
        let chooser = Chooser {
            rule: &rule,
            values,
            odds: &odds,
            sparse: sparse.as_ref(),
            positions: &positions,
            swept: 64 * PAGE * pages,
        };
        let rare = sparse.as_ref().map_or(0, |sparse| sparse.heaps.len());
        Ok(Some(Splitter {
            rows: chooser.rows(sampled),
            sums: vec![Bits::default(); rows],
            sets: vec![Sets([0; 512]); rows.next_power_of_two() / 64],
            stale_at: (
                values.len() + values.len() / if sparse.is_some() { 1 } else { 3 },
                rare + rare / 4 + 32,
            ),
            overflowed: false,
            block_work,
            crew,
            pages,
            rule,
            census,
            sparse,
            positions,
        }))
    }

    /// Whether a heap costs more the larger it is.
    pub fn scans(&self) -> bool {
        self.sparse.is_none()
    }

    /// Extends `values` by whole blocks to at least `end` heaps, but not past the end of the rule.
    /// Stops early, with `false`, if the values grow too large for this kernel.
    pub fn extend(&mut self, values: &mut Vec<u16>, end: usize, threads: usize) -> Result<bool> {
        while values.len() < end.min(self.rule.end) {
            if self.is_stale(values) {
                let Some(tuned) = Splitter::new(self.rule.clone(), values, Some(self))? else {
                    return Ok(false);
                };
                *self = tuned;
            }
            let mut crew = std::mem::take(&mut self.crew);
            let work = crew.run(threads, self.block_work, |shared| self.turn(values, end, shared));
            self.crew = crew;
            limits::spend(work)?;
        }
        Ok(true)
    }

    /// Adds blocks for a few milliseconds, and returns the work done.
    fn turn(&mut self, values: &mut Vec<u16>, end: usize, shared: bool) -> u64 {
        let mut work = 0;
        while work < TURN_WORK && values.len() < end.min(self.rule.end) && !self.is_stale(values) {
            self.block_work = self.block(values, shared);
            work += self.block_work;
        }
        work
    }

    fn is_stale(&self, values: &[u16]) -> bool {
        let rare = self.sparse.as_ref().map_or(0, |sparse| sparse.heaps.len());
        self.overflowed || values.len() >= self.stale_at.0 || rare >= self.stale_at.1
    }
}

/// The first total of the block that holds the next heap's splits.
fn block_start(rule: &Steady, values: &[u16]) -> usize {
    (values.len() - rule.splits[rule.splits.len() - 1]) / 8 * 8
}
