//! The kernel for rules that split a heap in two, such as octal games and Grundy's game.
//!
//! It takes a block of totals at a time. First it finds, for the whole block at once, most of the values
//! that its splits have. Then the heaps are finished in order: a value that is still missing is either
//! known to be no option, or is settled by an exact scan.

mod block;
mod crew;
mod dense;
mod finish;
pub mod forecast;
mod mask;
mod positions;
mod scan;
mod sieve;
mod sparse;
mod sweep;

use self::block::{Sets, TOTALS};
use self::crew::{Crew, Helpers};
use self::dense::Dense;
use self::forecast::Forecast;
use self::mask::Census;
use self::sieve::Sieve;
use self::sparse::Sparse;
use super::steady::Steady;
use crate::base::error::Result;
use crate::base::limits;

/// Totals in a block: the bits of one 64-byte read, less one byte for shifting.
const BLOCK: usize = 504;
/// The least total that this kernel starts at. Below it there is too little to sample.
pub(super) const LEAST_TOTAL: usize = 1536;
/// With more values than this, the bitmaps take too much memory.
const MOST_ROWS: usize = 1 << 14;
const SHORT: usize = 1 << 14;
/// The work between two looks at the limits.
const TURN_WORK: u64 = 5_000_000;

/// How the splits of a block are found.
enum Method {
    /// From the rare heaps, and samples of the others.
    Sparse(Sparse, Sieve),
    Dense(Dense),
}

/// The kernel, as tuned to the values so far.
pub(super) struct Splitter {
    rule: Steady,
    census: Census,
    method: Method,
    /// For each 64 values that heaps have had.
    sets: Vec<Sets>,
    /// The tuning is out of date at this many heaps, or at this many rare heaps.
    stale_at: (usize, usize),
    /// Whether a value has outgrown `sets`.
    overflowed: bool,
    block_work: u64,
    crew: Crew,
}

impl Splitter {
    /// Tunes the kernel, reusing what `old` has counted. `None` if the values are too large for it.
    pub fn new(rule: Steady, values: &[u16], old: Option<&mut Splitter>) -> Result<Option<Splitter>> {
        let (mut census, least_rows, old_sparse, crew, block_work) =
            old.map_or_else(Default::default, |old| {
                // If the tuning is cut short, what is left of `old` is good only for tuning again.
                old.stale_at = (0, 0);
                let sparse = match std::mem::replace(&mut old.method, Method::Dense(Dense::default())) {
                    Method::Sparse(sparse, _) => Some(sparse),
                    Method::Dense(_) => None,
                };
                let rows = 64 * old.sets.len() + usize::from(old.overflowed);
                (std::mem::take(&mut old.census), rows, sparse, std::mem::take(&mut old.crew), old.block_work)
            });
        census.update(&rule, values);
        let largest =
            values[..rule.least].iter().fold(census.largest(), |most, &value| most.max(value.into()));
        // While a table is short its values grow quickly, so they get room to.
        let room = if values.len() < SHORT { largest / 3 } else { 0 };
        let rows = least_rows.max(largest + 1 + room).next_multiple_of(64);
        if rows > MOST_ROWS {
            return Ok(None);
        }
        let forecast = Forecast::of(values, rows);
        let (dense, mask) = (Dense::new(&forecast), census.best_mask(&rule));
        let (method, growth) =
            match Sparse::new(&rule, values, &forecast, mask, dense.cost(values.len()), old_sparse) {
                Some(mut sparse) => {
                    let sieve =
                        Sieve::new(&rule, values, block_start(&rule, values), &forecast, &mut sparse)?;
                    (Method::Sparse(sparse, sieve), values.len())
                }
                None => (Method::Dense(dense), values.len() / 3),
            };
        let rare = method.rare_heaps();
        Ok(Some(Splitter {
            sets: vec![Sets([0; TOTALS + 8]); rows / 64],
            stale_at: (values.len() + growth, rare + rare / 4 + 32),
            overflowed: false,
            block_work,
            crew,
            rule,
            census,
            method,
        }))
    }

    /// Whether a heap costs more the larger it is.
    pub fn scans(&self) -> bool {
        matches!(self.method, Method::Dense(_))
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
            let work = crew.run(threads, self.block_work, |helpers| self.turn(values, end, helpers));
            self.crew = crew;
            limits::spend(work)?;
        }
        Ok(true)
    }

    /// Adds blocks for a few milliseconds, and returns the work done.
    fn turn(&mut self, values: &mut Vec<u16>, end: usize, helpers: Helpers) -> u64 {
        let mut work = 0;
        while work < TURN_WORK && values.len() < end.min(self.rule.end) && !self.is_stale(values) {
            self.block_work = self.block(values, helpers);
            work += self.block_work;
        }
        work
    }

    fn is_stale(&self, values: &[u16]) -> bool {
        self.overflowed || values.len() >= self.stale_at.0 || self.method.rare_heaps() >= self.stale_at.1
    }
}

impl Method {
    fn rare_heaps(&self) -> usize {
        match self {
            Method::Sparse(sparse, _) => sparse.heaps.len(),
            Method::Dense(_) => 0,
        }
    }
}

/// The first total of the block that holds the next heap's splits.
fn block_start(rule: &Steady, values: &[u16]) -> usize {
    (values.len() - rule.splits[rule.splits.len() - 1]) / 8 * 8
}
