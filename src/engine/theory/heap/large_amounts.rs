//! The options that many large amounts give to a block of heaps, such as the primes do.
//!
//! Each eight values have a plane with a byte for each heap, in which the heap's value is a bit. The options of
//! the block are then the union of the stretches that lie those amounts back.

use fearless_simd::prelude::*;
use fearless_simd::u8x64;

use super::steady::Link;
use crate::base::error::Result;
use crate::base::limits;

/// The heaps of a block, and so the least amount.
pub(super) const BLOCK: usize = 256;
/// Fewer amounts than this do not repay the planes.
const LEAST_AMOUNTS: usize = 32;
/// Values from here on would take too many planes.
const MOST_VALUES: usize = 256;

#[derive(Default)]
pub(super) struct LargeAmounts {
    amounts: Vec<u32>,
    planes: Vec<Vec<u8>>,
    /// The heaps that the planes hold.
    first: usize,
    end: usize,
    has_given_up: bool,
    /// For each plane, the options of the block.
    reached: Vec<[u8; BLOCK]>,
}

impl LargeAmounts {
    /// Gets ready for the block after `values`. It takes over those of the ascending `takes` that suit it.
    #[inline(always)]
    pub fn advance<S: Simd>(&mut self, simd: S, values: &[u16], takes: &mut Vec<Link>) -> Result<()> {
        let suits = |take: &Link| {
            take.value == 0 && (BLOCK..=values.len() - self.first).contains(&(take.back as usize))
        };
        if self.has_given_up
            || self.amounts.len() + takes.iter().filter(|take| suits(take)).count() < LEAST_AMOUNTS
        {
            return Ok(());
        }
        self.amounts.extend(takes.extract_if(.., |take| suits(take)).map(|take| take.back));
        if !self.enter(values)? {
            takes.extend(self.amounts.iter().map(|&back| Link { back, value: 0 }));
            takes.sort_unstable();
            *self = LargeAmounts { has_given_up: true, ..LargeAmounts::default() };
        }
        limits::spend((2 * self.planes.len() * self.amounts.len()) as u64)?;
        self.reached.resize(self.planes.len(), [0; BLOCK]);
        for (plane, reached) in self.planes.iter().zip(&mut self.reached) {
            let mut sets = [u8x64::splat(simd, 0); BLOCK / 64];
            for &amount in &self.amounts {
                let stretch = plane[plane.len() - amount as usize..][..BLOCK].as_chunks().0;
                sets.iter_mut()
                    .zip(stretch)
                    .for_each(|(set, bytes)| *set |= u8x64::load_array_ref(simd, bytes));
            }
            sets.into_iter().zip(reached.as_chunks_mut().0).for_each(|(set, bytes)| set.store_array(bytes));
        }
        Ok(())
    }

    /// Brings the planes up to date. `false` if a value is too large for them.
    fn enter(&mut self, values: &[u16]) -> Result<bool> {
        let reach = self.amounts.iter().max().map_or(0, |&amount| amount as usize);
        if values.len() - self.first > 2 * reach + 64 * BLOCK {
            let first = (values.len() - reach).min(self.end);
            self.planes.iter_mut().for_each(|plane| _ = plane.drain(..first - self.first));
            self.first = first;
        }
        let largest = values[self.end..].iter().max().map_or(0, |&value| usize::from(value));
        if largest >= MOST_VALUES {
            return Ok(false);
        }
        let (count, len) = (self.planes.len().max(largest / 8 + 1), values.len() - self.first);
        limits::reserve((count * len - self.planes.len() * (self.end - self.first)) as u64)?;
        self.planes.resize(count, Vec::new());
        self.planes.iter_mut().for_each(|plane| plane.resize(len, 0));
        for (place, &value) in (self.end - self.first..).zip(&values[self.end..]) {
            self.planes[usize::from(value) / 8][place] = 1 << (value % 8);
        }
        self.end = values.len();
        Ok(true)
    }

    /// The options from `64 * word` on of the heap at `index` in the block.
    #[inline(always)]
    pub fn reached(&self, index: usize, word: usize) -> u64 {
        self.reached.iter().skip(8 * word).take(8).rfold(0, |set, plane| set << 8 | u64::from(plane[index]))
    }
}
