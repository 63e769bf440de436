//! For each value, the anchors that show which totals of a block have a split of that value.

use fearless_simd::prelude::*;
use fearless_simd::u64x8;

use super::odds::{HIT_COST, Odds, PAIR_COST, READ_COST, SCAN_COST};
use super::positions::{Anchor, Positions, read, shifted};
use super::sparse::Sparse;
use super::{BLOCK, Bits};
use crate::engine::heap::steady::Steady;

/// Anchors read between two looks at whether a value is settled for the whole block.
const BATCH: usize = 16;
/// The most sampled anchors for all values together, at four bytes each.
const MOST_SAMPLES: usize = 1 << 23;

/// The anchors for one value, the most promising first.
pub(super) struct Row {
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
    offsets: [i32; BATCH],
}

impl Row {
    /// The totals of the block at byte `at` that have a split of this value. Adds to `reads`.
    /// A heap that splits at one total also does so at the total `twin` further on, so either will do.
    #[inline(always)]
    pub fn sieve<S: Simd>(
        &self,
        simd: S,
        positions: &Positions,
        at: usize,
        twin: u32,
        reads: &mut usize,
    ) -> Bits {
        let beyond =
            u64x8::from_fn(simd, |word| if word == 7 { u64::MAX << (BLOCK as u32 % 64 - twin) } else { 0 });
        let (bytes, mut found) = (positions.bytes(), u64x8::splat(simd, 0));
        for (batches, others) in [(&self.complete, !self.decided), (&self.samples, self.decided)] {
            for round in batches.chunks(2 + batches.len() / 16) {
                for batch in round {
                    let mut bits = [u64x8::splat(simd, 0); 2];
                    for (index, offset) in batch.offsets.iter().enumerate() {
                        bits[index % 2] |=
                            read(simd, bytes, (at as u32).wrapping_add_signed(*offset) as usize);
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
pub(super) struct Chooser<'a> {
    pub rule: &'a Steady,
    pub values: &'a [u16],
    pub odds: &'a Odds,
    pub sparse: Option<&'a Sparse>,
    pub positions: &'a Positions,
    /// The values below this are swept, so one that the anchors miss costs little.
    pub swept: usize,
}

impl Chooser<'_> {
    /// One row for each value, with samples from the heaps below `sampled`.
    pub fn rows(&self, sampled: usize) -> Vec<Row> {
        let count = self.odds.at_least.len();
        let mut common = vec![Vec::new(); count.next_power_of_two()];
        let mut rare = common.clone();
        for (size, &value) in self.values.iter().enumerate().take(sampled).skip(BLOCK) {
            if self.sparse.is_none_or(|sparse| !sparse.mask.is_rare(size, value.into())) {
                common[usize::from(value)].push(size as u32);
            }
        }
        for heap in self.sparse.iter().flat_map(|sparse| &sparse.far) {
            rare[usize::from(heap.value)].push(heap.back);
        }
        let row = |value| {
            let decides = |total| u64::from(self.sparse.is_some_and(|sparse| sparse.decides(total, value)));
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
        for &(partner, _) in &self.odds.frequent {
            rare[value ^ partner].iter().for_each(|&size| batches.push(self.positions, partner, size));
        }
        batches.finish()
    }

    /// Takes anchors whose partners are frequent, for as long as one saves more scanning than it costs.
    fn samples(&self, value: usize, common: &[Vec<u32>]) -> Vec<Batch> {
        let (odds, heaps) = (self.odds, self.values.len());
        let scan = SCAN_COST + PAIR_COST * (1.0 / odds.of_sum[value]).min(heaps as f64 / 2.0);
        // Neighbouring values are far from independent, so where a miss is dear an anchor gets half its odds.
        let (miss, trust) =
            if value < self.swept { (HIT_COST, 1.0) } else { (odds.at_least[value] * scan, 0.5) };
        let mut at_stake = BLOCK as f64 * miss;
        // Further out, a heap could be paired with itself.
        let end = if self.rule.unequal && value == 0 { heaps / 2 - BLOCK } else { heaps };
        let most = MOST_SAMPLES / BATCH / odds.at_least.len();
        let mut batches = Batches::default();
        for &(partner, frequency) in &odds.frequent {
            for &size in common[value ^ partner].iter().take_while(|&&size| (size as usize) < end) {
                if at_stake * frequency < READ_COST || batches.full.len() == most {
                    return batches.finish();
                }
                batches.push(self.positions, partner, size);
                at_stake *= 1.0 - trust * frequency;
            }
        }
        batches.finish()
    }
}

/// Sorts anchors into batches by their shift.
#[derive(Default)]
struct Batches {
    full: Vec<Batch>,
    pending: [([i32; BATCH], usize); 8],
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
