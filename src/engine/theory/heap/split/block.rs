//! What can be found out about a whole block before its heaps are finished, on all threads.

use fearless_simd::{Level, dispatch};

use super::crew::Helpers;
use super::finish::Finisher;
use super::forecast::{PAIR_COST, READ_COST};
use super::sweep::Found;
use super::{BLOCK, Method, Splitter, block_start};

/// For 64 values, those that the splits of each total of a block are known to have.
#[derive(Clone)]
#[repr(align(64))]
pub(super) struct Sets(pub [u64; TOTALS + 8]);

/// A block's totals, rounded up. `Sets` are one cache line longer, so that they do not compete for the same ones.
pub(super) const TOTALS: usize = 512;

impl Splitter {
    /// Adds the heaps of one block, and returns the work that took.
    pub(super) fn block(&mut self, values: &mut Vec<u16>, helpers: Helpers) -> u64 {
        let start = block_start(&self.rule, values);
        let (known, end) = (values.len(), self.rule.end.min(start + BLOCK + self.rule.splits[0]));
        let cost = match &mut self.method {
            Method::Dense(dense) => {
                dense.far(&self.rule, values, start, &mut self.sets, helpers);
                BLOCK as f64 * dense.cost(start)
            }
            Method::Sparse(sparse, sieve) => {
                sparse.file_near(&self.rule, start);
                let links = sparse.near.len() * sparse.decided.len();
                sieve.far(&self.rule, values, start, &mut self.sets, helpers) as f64 * READ_COST
                    + (BLOCK * links / 12) as f64
            }
        };
        values.resize(end, 0);
        let mut finisher = Finisher { rule: &self.rule, method: &mut self.method, start, pairs: 0 };
        let done = dispatch!(Level::new(), simd => finisher.finish(simd, values, known, &mut self.sets));
        self.overflowed = done < end;
        values.truncate(done);
        (cost + finisher.pairs as f64 * PAIR_COST) as u64 + 20 * BLOCK as u64
    }
}

/// One total's page of values. Those beyond `sets` count as found, so nobody looks for them.
#[inline(always)]
pub(super) fn gather(sets: &[Sets], index: usize) -> Found {
    std::array::from_fn(|word| sets.get(word).map_or(u64::MAX, |Sets(sets)| sets[index]))
}

#[inline(always)]
pub(super) fn scatter(found: &Found, sets: &mut [Sets], index: usize) {
    sets.iter_mut().zip(found).for_each(|(Sets(sets), &found)| sets[index] = found);
}
