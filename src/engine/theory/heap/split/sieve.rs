//! For each value, the anchors that show which totals of a block have a split of that value.

use std::sync::atomic::{AtomicUsize, Ordering};

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u64x8};

use super::BLOCK;
use super::block::Sets;
use super::crew::{Helpers, each_share};
use super::forecast::{Forecast, PAIR_COST, READ_COST, SCAN_COST};
use super::positions::{Anchor, Positions, read, shifted};
use super::sparse::Sparse;
use crate::base::error::Result;
use crate::engine::theory::heap::steady::Steady;
use crate::engine::theory::heap::sums::low_halves;

/// The bits of all bitmaps that anchors may reach.
const MOST_REACHED: usize = 1 << 28;
/// Heaps up to this size are plenty to sample.
const SAMPLED: usize = 1 << 14;
/// Anchors read between two looks at whether a value is settled for the whole block.
const BATCH: usize = 16;
/// The most sampled anchors for all values together, at four bytes each.
const MOST_SAMPLES: usize = 1 << 23;

pub(super) struct Sieve {
    positions: Positions,
    /// For each value: its anchors, and the totals of the block at which they found it.
    rows: Vec<Row>,
    sums: Vec<Bits>,
}

/// One bit for each total of a block.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Bits([u64; 8]);

/// The anchors for one value, the most promising first.
struct Row {
    /// Every far rare heap, if rare heaps decide the value at some totals.
    complete: Vec<Batch>,
    /// Enough common heaps to find the value at most of the other totals.
    samples: Vec<Batch>,
    /// The totals of a word at which rare heaps decide it.
    decided: u64,
}

/// Anchors with the same shift, each as the place in the bitmaps that it reads.
struct Batch {
    shift: u32,
    offsets: [u32; BATCH],
}

impl Sieve {
    /// For the blocks from `start` on. It takes over the rare heaps that it can reach.
    pub fn new(
        rule: &Steady,
        values: &[u16],
        start: usize,
        forecast: &Forecast,
        sparse: &mut Sparse,
    ) -> Result<Sieve> {
        let rows = forecast.at_least.len();
        let most = (start - rule.least).min(MOST_REACHED / rows);
        let sampled = most.min(SAMPLED);
        sparse.file_far(most);
        let reach = sparse.far.last().map_or(sampled, |heap| sampled.max(heap.back as usize));
        let positions = Positions::new(rows, reach, start, rule.least)?;
        let chooser = Chooser { rule, values, forecast, sparse, positions: &positions };
        Ok(Sieve { rows: chooser.rows(sampled), sums: vec![Bits::default(); rows], positions })
    }

    /// Fills `sets` with what the bitmaps show of the block at `start`. Returns how many reads that took.
    pub fn far(
        &mut self,
        rule: &Steady,
        values: &[u16],
        start: usize,
        sets: &mut [Sets],
        helpers: Helpers,
    ) -> usize {
        let at = self.positions.advance(values, start);
        let twin = rule.splits.get(1).map(|second| (second - rule.splits[0]) as u32);
        let twin = twin.filter(|&twin| twin < BLOCK as u32 % 64).unwrap_or(0);
        let reads = AtomicUsize::new(0);
        each_share(&mut self.sums, 1, helpers, |first, sums| {
            let mut work = 0;
            dispatch!(Level::new(), simd => for (row, sums) in self.rows[first..].iter().zip(sums) {
                *sums = row.sieve(simd, &self.positions, at, twin, &mut work);
            });
            reads.fetch_add(work, Ordering::Relaxed);
        });
        dispatch!(Level::new(), simd => for (sums, sets) in self.sums.as_chunks_mut().0.iter_mut().zip(sets) {
            transpose(simd, sums, sets);
        });
        reads.into_inner()
    }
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

impl Row {
    /// The totals of the block at byte `at` that have a split of this value. Adds to `reads`.
    /// A heap that splits at one total also does so at the total `twin` further on, so either will do.
    #[inline(always)]
    fn sieve<S: Simd>(
        &self,
        simd: S,
        positions: &Positions,
        at: usize,
        twin: u32,
        reads: &mut usize,
    ) -> Bits {
        let beyond =
            u64x8::from_fn(simd, |word| if word == 7 { u64::MAX << (BLOCK as u32 % 64 - twin) } else { 0 });
        let (bytes, mut found) = (positions.bytes(at), u64x8::splat(simd, 0));
        for (batches, others) in [(&self.complete, !self.decided), (&self.samples, self.decided)] {
            for round in batches.chunks(2 + batches.len() / 16) {
                for batch in round {
                    let mut bits = [u64x8::splat(simd, 0); 2];
                    for (index, offset) in batch.offsets.iter().enumerate() {
                        bits[index % 2] |= read(simd, bytes, *offset as usize);
                    }
                    found |= shifted(bits[0] | bits[1], batch.shift);
                }
                *reads += BATCH * round.len();
                if (found | shifted(found, twin) | beyond | others).simd_eq(u64::MAX).all_true() {
                    break;
                }
            }
        }
        Bits(found.to_array())
    }
}

/// Everything that the choice of anchors depends on.
struct Chooser<'a> {
    rule: &'a Steady,
    values: &'a [u16],
    forecast: &'a Forecast,
    sparse: &'a Sparse,
    positions: &'a Positions,
}

impl Chooser<'_> {
    /// One row for each value, with samples from the heaps below `sampled`.
    fn rows(&self, sampled: usize) -> Vec<Row> {
        let count = self.forecast.at_least.len();
        let mut common = vec![Vec::new(); count.next_power_of_two()];
        let mut rare = common.clone();
        for (size, &value) in self.values.iter().enumerate().take(sampled).skip(BLOCK) {
            if !self.sparse.mask.is_rare(size, value.into()) {
                common[usize::from(value)].push(size as u32);
            }
        }
        for heap in &self.sparse.far {
            rare[usize::from(heap.value)].push(heap.back);
        }
        let row = |value| {
            let decides = |total| u64::from(self.sparse.decides(total, value));
            let decided = (decides(0) | decides(1) << 1) * (u64::MAX / 3);
            Row {
                complete: if decided == 0 { Vec::new() } else { self.complete(value, &rare) },
                samples: if decided == u64::MAX { Vec::new() } else { self.samples(value, &common) },
                decided,
            }
        };
        (0..count).map(row).collect()
    }

    fn complete(&self, value: usize, rare: &[Vec<u32>]) -> Vec<Batch> {
        let mut batches = Batches::default();
        for &(partner, _) in &self.forecast.frequent {
            rare[value ^ partner].iter().for_each(|&size| batches.push(self.positions, partner, size));
        }
        batches.finish()
    }

    /// Takes anchors whose partners are frequent, for as long as one saves more scanning than it costs.
    fn samples(&self, value: usize, common: &[Vec<u32>]) -> Vec<Batch> {
        let (forecast, heaps) = (self.forecast, self.values.len());
        let scan = SCAN_COST + PAIR_COST * (1.0 / forecast.of_sum[value]).min(heaps as f64 / 2.0);
        let mut at_stake = BLOCK as f64 * forecast.at_least[value] * scan;
        // Further out, a heap could be paired with itself.
        let end = if self.rule.unequal && value == 0 { heaps / 2 - BLOCK } else { heaps };
        let most = MOST_SAMPLES / BATCH / forecast.at_least.len();
        let mut batches = Batches::default();
        for &(partner, frequency) in &forecast.frequent {
            if at_stake * frequency < READ_COST {
                break;
            }
            for &size in common[value ^ partner].iter().take_while(|&&size| (size as usize) < end) {
                if at_stake * frequency < READ_COST || batches.full.len() == most {
                    return batches.finish();
                }
                batches.push(self.positions, partner, size);
                // Neighbouring values are far from independent, so an anchor gets half its forecast.
                at_stake *= 1.0 - frequency / 2.0;
            }
        }
        batches.finish()
    }
}

/// Sorts anchors into batches by their shift.
#[derive(Default)]
struct Batches {
    full: Vec<Batch>,
    pending: [([u32; BATCH], usize); 8],
}

impl Batches {
    fn push(&mut self, positions: &Positions, partner: usize, size: u32) {
        let anchor = Anchor::new(size as usize);
        let (offsets, count) = &mut self.pending[anchor.shift];
        offsets[*count] = positions.offset(partner, anchor);
        *count = (*count + 1) % BATCH;
        if *count == 0 {
            self.full.push(Batch { shift: anchor.shift as u32, offsets: *offsets });
        }
    }

    fn finish(mut self) -> Vec<Batch> {
        for (shift, (mut offsets, count)) in (0..).zip(self.pending).filter(|(_, (_, count))| *count > 0) {
            let first = offsets[0];
            offsets[count..].fill(first);
            self.full.push(Batch { shift, offsets });
        }
        self.full
    }
}
