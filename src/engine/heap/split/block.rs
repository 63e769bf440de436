//! What can be found out about a whole block before its heaps are finished, on all threads.

use std::sync::atomic::{AtomicUsize, Ordering};

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u64x8};
use rayon::prelude::*;

use super::finish::Finisher;
use super::odds::{PAIR_COST, READ_COST, SWEEP_COST};
use super::sweep::{PAGE, sweep};
use super::{BLOCK, Bits, Splitter, block_start};
use crate::engine::heap::sums::low_halves;

/// Rows or totals that a thread takes at a time.
const SHARE: usize = 16;

/// For 64 values, those that the splits of each total of a block are known to have.
#[derive(Clone)]
#[repr(align(64))]
pub(super) struct Sets(pub [u64; 512]);

impl Splitter {
    /// Adds the heaps of one block, and returns the work that took. With `shared`, it runs in a pool.
    pub(super) fn block(&mut self, values: &mut Vec<u16>, shared: bool) -> u64 {
        let start = block_start(&self.rule, values);
        let reads = self.sieve(values, start, shared);
        for page in 0..self.pages {
            self.sweep_far(values, start, page, shared);
        }
        let mut links = 0;
        if let Some(sparse) = &mut self.sparse {
            sparse.file_near(&self.rule, start);
            links = sparse.near.len() * sparse.decided.len();
        }
        let (known, end) = (values.len(), self.rule.end.min(start + BLOCK + self.rule.splits[0]));
        values.resize(end, 0);
        let (rule, sparse, words) = (&self.rule, self.sparse.as_mut(), self.rows.len() / 64);
        let mut finisher = Finisher { rule, sparse, pages: self.pages, words, start, pairs: 0 };
        let done = dispatch!(Level::new(), simd => finisher.finish(simd, values, known, &mut self.sets));
        self.overflowed = done < end;
        values.truncate(done);
        let swept = (self.pages * BLOCK) as f64 * (start as f64 / 2.0 * SWEEP_COST + words as f64 * 64.0);
        let looked_up = reads as f64 * READ_COST + finisher.pairs as f64 * PAIR_COST;
        (swept + looked_up) as u64 + (BLOCK * (20 + links / 12)) as u64
    }

    /// Fills `sets` with what the bitmaps show of the block at `start`. Returns how many reads that took.
    fn sieve(&mut self, values: &[u16], start: usize, shared: bool) -> usize {
        let at = self.positions.advance(values, start);
        let twin = self.rule.splits.get(1).map(|second| (second - self.rule.splits[0]) as u32);
        let twin = twin.filter(|&twin| twin < BLOCK as u32 % 64 && self.pages == 0).unwrap_or(0);
        let reads = AtomicUsize::new(0);
        each_share(&mut self.sums, shared, |first, sums| {
            let mut work = 0;
            dispatch!(Level::new(), simd => for (row, sums) in self.rows[first..].iter().zip(sums) {
                *sums = row.sieve(simd, &self.positions, at, twin, &mut work);
            });
            reads.fetch_add(work, Ordering::Relaxed);
        });
        dispatch!(Level::new(), simd => for (sums, sets) in self.sums.as_chunks_mut().0.iter_mut().zip(&mut self.sets) {
            transpose(simd, sums, sets);
        });
        reads.into_inner()
    }

    /// Completes one page of `sets` with the splits whose parts both lie before the block.
    fn sweep_far(&mut self, values: &[u16], start: usize, page: usize, shared: bool) {
        let sets = &mut self.sets[PAGE * page..];
        let words = self.rows.len() / 64 - PAGE * page;
        let mut found: Vec<_> = (0..BLOCK).map(|index| gather(sets, words, index)).collect();
        each_share(&mut found, shared, |first, found| {
            dispatch!(Level::new(), simd => for (total, found) in (start + first..).zip(found) {
                let end = (total - usize::from(self.rule.unequal)) / 2 + 1;
                sweep(simd, values, total, BLOCK..end, page, found);
            });
        });
        found.iter().enumerate().for_each(|(index, found)| scatter(found, sets, index));
    }
}

/// Gives `work` each share of `items`, with the index of its first.
fn each_share<T: Send>(items: &mut [T], shared: bool, work: impl Fn(usize, &mut [T]) + Sync) {
    if shared {
        let shares = items.par_chunks_mut(SHARE).with_max_len(1);
        shares.enumerate().for_each(|(share, items)| work(SHARE * share, items));
    } else {
        work(0, items);
    }
}

/// One total's page of values. Those beyond the first `words` count as found, so nobody looks for them.
#[inline(always)]
pub(super) fn gather(sets: &[Sets], words: usize, index: usize) -> [u64; PAGE] {
    std::array::from_fn(|word| if word < words { sets[word].0[index] } else { u64::MAX })
}

#[inline(always)]
pub(super) fn scatter(found: &[u64; PAGE], sets: &mut [Sets], index: usize) {
    sets.iter_mut().zip(found).for_each(|(Sets(sets), &found)| sets[index] = found);
}

/// Turns the totals of each of 64 values into the values of each total. Leaves `sums` scrambled.
#[inline(always)]
fn transpose<S: Simd>(simd: S, sums: &mut [Bits; 64], Sets(sets): &mut Sets) {
    for level in 0..6 {
        let (distance, halves) = (1 << level, low_halves(level));
        for rows in sums.chunks_exact_mut(2 << level) {
            let (lows, highs) = rows.split_at_mut(1 << level);
            for (Bits(low), Bits(high)) in lows.iter_mut().zip(highs) {
                let (a, b) = (u64x8::load_array_ref(simd, low), u64x8::load_array_ref(simd, high));
                let swapped = ((a >> distance) ^ b) & halves;
                (a ^ (swapped << distance)).store_array(low);
                (b ^ swapped).store_array(high);
            }
        }
    }
    for (index, Bits(words)) in sums.iter().enumerate() {
        for (word, &set) in words.iter().enumerate() {
            sets[64 * word + index] = set;
        }
    }
}
