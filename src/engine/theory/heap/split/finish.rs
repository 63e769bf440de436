//! The heaps of a block in order: the splits that involve the block itself, and then the mex.

use fearless_simd::prelude::*;
use fearless_simd::u64x8;

use super::block::{Sets, TOTALS};
use super::sweep::{Hits, PAGE};
use super::{BLOCK, Method, scan};
use crate::engine::theory::heap::lanes::{LANES, reached};
use crate::engine::theory::heap::steady::{Link, Steady};

pub(super) struct Finisher<'a> {
    pub rule: &'a Steady,
    pub method: &'a mut Method,
    pub start: usize,
    /// How many pairs of heaps the scans have compared.
    pub pairs: usize,
}

impl Finisher<'_> {
    /// Fills `values` from `known` on. Returns how far it got: it stops at a value beyond `sets`.
    #[inline(always)]
    pub fn finish<S: Simd>(&mut self, simd: S, values: &mut [u16], known: usize, sets: &mut [Sets]) -> usize {
        // Where a heap takes a few nanoseconds, it pays to have a copy of the loop for the shortest lists.
        match (self.rule.splits.as_slice(), sets, &self.method) {
            (&[amount], sets @ [_], Method::Sparse(..)) => self.heaps(simd, &[amount], values, known, sets),
            (splits, sets @ [_], Method::Sparse(..)) => self.heaps(simd, splits, values, known, sets),
            (splits, sets, _) => self.heaps(simd, splits, values, known, sets),
        }
    }

    #[inline(always)]
    fn heaps<S: Simd>(
        &mut self,
        simd: S,
        splits: &[usize],
        values: &mut [u16],
        known: usize,
        sets: &mut [Sets],
    ) -> usize {
        let (rule, start) = (self.rule, self.start);
        let (ahead, mut hits) = (splits[0], Hits::NONE);
        for index in 0..(values.len() - ahead - start).min(BLOCK) {
            let (total, size) = (start + index, start + index + ahead);
            match &self.method {
                Method::Sparse(sparse, _) => {
                    if index % LANES == 0 {
                        add_near(simd, values, total, &sparse.near, &mut sets[..sparse.decided.len()], index);
                    }
                    add_single(&values[..=total], rule.least, &sparse.single, sets, index);
                }
                Method::Dense(dense) => dense.near(simd, (total, rule.least..TOTALS), sets, index, &mut hits),
            }
            if size >= known {
                let Some(value) = self.mex(simd, splits, &values[..size], sets) else { return size };
                values[size] = value;
                if let Method::Dense(dense) = self.method {
                    dense.planes.set(size, value);
                }
            }
        }
        values.len()
    }

    /// The value of the heap after `values`. `None` if it is beyond `sets`.
    #[inline(always)]
    fn mex<S: Simd>(&mut self, simd: S, splits: &[usize], values: &[u16], sets: &mut [Sets]) -> Option<u16> {
        let (rule, size) = (self.rule, values.len());
        let total = size - splits[0];
        for (word, Sets(sets)) in sets.iter_mut().enumerate() {
            let mut options = 0;
            for amount in splits {
                options |= sets[(size - amount - self.start) % TOTALS];
            }
            for take in &rule.takes {
                let value = usize::from(values[size - take.back as usize] ^ take.value);
                options |= u64::from(value / 64 == word) << (value % 64);
            }
            while options != u64::MAX {
                let bit = options.trailing_ones();
                let value = 64 * word + bit as usize;
                let most = match &self.method {
                    Method::Sparse(sparse, _) if !sparse.decides(total, value) => {
                        sparse.smaller_part(total, value)
                    }
                    Method::Dense(dense) if word >= PAGE * dense.pages => total,
                    _ => return Some(value as u16),
                };
                let found = apart(
                    simd,
                    #[inline(always)]
                    move || {
                        let mut pairs = 0;
                        (scan::find(simd, rule, values, (value as u16, most), &mut pairs), pairs)
                    },
                );
                self.pairs += found.1;
                let Some(total) = found.0 else {
                    if let Method::Sparse(sparse, _) = self.method {
                        sparse.note(size, value as u16);
                    }
                    return Some(value as u16);
                };
                sets[total - self.start] |= 1 << bit;
                options |= 1 << bit;
            }
        }
        None
    }
}

/// Keeps the setting up of `work` out of the loop that seldom needs it.
#[inline(never)]
fn apart<S: Simd, R>(simd: S, work: impl FnOnce() -> R) -> R {
    simd.vectorize(work)
}

/// Adds the splits that involve `single` heaps to the total at `index`, which is the last of `values`.
#[inline(always)]
fn add_single(values: &[u16], least: usize, single: &[Link], sets: &mut [Sets], index: usize) {
    let partners = &values[least..];
    for heap in single {
        if let Some(partner) = partners.get(partners.len().wrapping_sub(1 + heap.back as usize)) {
            let value = usize::from(partner ^ heap.value);
            if let Some(Sets(sets)) = sets.get_mut(value / 64) {
                sets[index] |= 1 << (value % 64);
            }
        }
    }
}

/// Adds the splits that involve `near` heaps to eight totals from `total`, which is at `index` in `sets`.
#[inline(always)]
fn add_near<S: Simd>(simd: S, values: &[u16], total: usize, near: &[Link], sets: &mut [Sets], index: usize) {
    for (chunk, sets) in sets.chunks_mut(4).enumerate() {
        match sets.len() {
            1 => merge(simd, reached::<S, 1>(simd, values, total, near, 4 * chunk), sets, index),
            2 => merge(simd, reached::<S, 2>(simd, values, total, near, 4 * chunk), sets, index),
            _ => merge(simd, reached::<S, 4>(simd, values, total, near, 4 * chunk), sets, index),
        }
    }
}

#[inline(always)]
fn merge<S: Simd, const WORDS: usize>(simd: S, found: [u64x8<S>; WORDS], sets: &mut [Sets], index: usize) {
    for (found, Sets(sets)) in found.into_iter().zip(sets) {
        let sets = &mut sets[index..index + LANES];
        (u64x8::from_slice(simd, sets) | found).store_slice(sets);
    }
}
