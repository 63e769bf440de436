//! The splits of a block in a game without a useful sparse space, where every pair of heaps is looked at.
//!
//! At first most sums are new, so each is simply marked. A sweep then picks out the few that still are.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64, u16x32};

use super::BLOCK;
use super::block::{Sets, TOTALS, gather, scatter};
use super::crew::{Helpers, each_share};
use super::forecast::{Forecast, HIT_COST, MARK_COST, SWEEP_COST};
use super::sweep::{Found, Hits, MOST_STEPS, PAGE, Planes, STEP};
use crate::engine::theory::heap::steady::Steady;

/// The pairs that are marked at a time.
const BATCH: usize = 128;
/// A page of values is swept if this share of the heaps gets as far. Other values are left to the scan.
const OFTEN: f64 = 0.02;

#[derive(Default)]
pub(super) struct Dense {
    /// How many pages of values are swept.
    pub pages: usize,
    /// How many pairs of each total are marked.
    marked: usize,
    pub planes: Planes,
}

impl Dense {
    pub fn new(forecast: &Forecast) -> Dense {
        let pages = forecast.at_least.iter().step_by(64 * PAGE).filter(|&&share| share > OFTEN).count();
        let swept = &forecast.of_sum[..forecast.of_sum.len().min(64 * PAGE * pages)];
        let are_new = |pairs: usize| {
            swept.iter().map(|forecast| forecast * (-forecast * pairs as f64).exp()).sum::<f64>()
        };
        let mut marked = BATCH;
        while are_new(marked) * HIT_COST > MARK_COST {
            marked = (marked + marked / 4).next_multiple_of(BATCH);
        }
        Dense { pages, marked, planes: Planes::default() }
    }

    /// What a total costs, in nanoseconds.
    pub fn cost(&self, total: usize) -> f64 {
        let marked = self.marked.min(total / 2);
        2.0 * marked as f64 * MARK_COST + (self.pages * total / 2) as f64 * SWEEP_COST
    }

    /// Fills `sets` with the splits whose parts both lie before the block at `start`.
    pub fn far(&mut self, rule: &Steady, values: &[u16], start: usize, sets: &mut [Sets], helpers: Helpers) {
        self.planes.advance(values, start + BLOCK + rule.splits[0]);
        let pages = sets.len().div_ceil(PAGE);
        let mut found = vec![[0; PAGE]; BLOCK * pages];
        each_share(
            &mut found,
            pages,
            helpers,
            |first, found| dispatch!(Level::new(), simd => self.share(simd, rule, values, start + first, found, pages)),
        );
        for (index, found) in found.chunks(pages).enumerate() {
            found.iter().zip(sets.chunks_mut(PAGE)).for_each(|(found, sets)| scatter(found, sets, index));
        }
    }

    /// Fills `found`, which has `pages` for each total from `first` on.
    #[inline(always)]
    fn share<S: Simd>(
        &self,
        simd: S,
        rule: &Steady,
        values: &[u16],
        first: usize,
        found: &mut [Found],
        pages: usize,
    ) {
        let end = |total: usize| (total - usize::from(rule.unequal)) / 2 + 1;
        let batches = (end(first) - TOTALS) / BATCH;
        // Values drift with size, so the batches are spread out.
        let stride = (batches * BATCH / self.marked).max(1);
        let marked = TOTALS..TOTALS + BATCH * batches;
        let mut from = if stride == 1 { marked.end } else { TOTALS };
        let mut marks = vec![[0; 64]; pages.next_power_of_two() * PAGE];
        for (total, found) in (first..).zip(found.chunks_mut(pages)) {
            mark(simd, values, total, marked.clone(), stride, marks.as_flattened_mut());
            for (word, marks) in found.as_flattened_mut().iter_mut().zip(&mut marks) {
                *word = u8x64::load_array(simd, std::mem::replace(marks, [0; 64])).simd_ne(0).to_bitmask();
            }
        }
        let mut hits = Hits::NONE;
        while from < end(first + found.len() / pages) {
            let to = from + STEP * MOST_STEPS;
            for (total, found) in (first..).zip(found.chunks_mut(pages)) {
                for (page, found) in found[..self.pages].iter_mut().enumerate() {
                    self.planes.sweep(simd, (total, from..to.min(end(total))), page, found, &mut hits);
                }
            }
            from = to;
        }
    }

    /// Completes the swept pages of the total at `index` with the splits whose smaller part is in `sizes`.
    #[inline(always)]
    pub fn near<S: Simd>(
        &self,
        simd: S,
        splits: (usize, Range<usize>),
        sets: &mut [Sets],
        index: usize,
        hits: &mut Hits,
    ) {
        for (page, sets) in sets.chunks_mut(PAGE).take(self.pages).enumerate() {
            let mut found = gather(sets, index);
            self.planes.sweep(simd, splits.clone(), page, &mut found, hits);
            scatter(&found, sets, index);
        }
    }
}

/// Marks the sums of the splits of `total` with one part in every `stride`th batch of `sizes`.
/// The length of `marks` is a power of two.
#[inline(always)]
fn mark<S: Simd>(
    simd: S,
    values: &[u16],
    total: usize,
    sizes: Range<usize>,
    stride: usize,
    marks: &mut [u8],
) {
    let larges = values[total + 1 - sizes.end..=total - sizes.start].as_chunks::<BATCH>().0;
    let (last, mut sums) = (marks.len().checked_sub(1).expect("there are marks"), [[0; 32]; BATCH / 32]);
    for (smalls, larges) in
        values[sizes].as_chunks::<BATCH>().0.iter().step_by(stride).zip(larges.iter().rev().step_by(stride))
    {
        let pairs = smalls.as_chunks().0.iter().zip(larges.as_chunks().0.iter().rev());
        for (sums, (small, large)) in sums.iter_mut().zip(pairs) {
            (u16x32::load_array_ref(simd, small) ^ u16x32::load_array_ref(simd, large).reverse())
                .store_array(sums);
        }
        // Otherwise each sum is taken out of its vector, which is slower than reading it back.
        for sums in std::hint::black_box(&sums) {
            sums.iter().for_each(|&sum| marks[usize::from(sum) & last] = 1);
        }
    }
}
