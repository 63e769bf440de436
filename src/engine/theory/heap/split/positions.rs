//! For each value, a bitmap of the recent heaps that have it.
//!
//! Read from `a` places back, the bitmap of value `w` says for a whole block of totals which of them
//! split into the heap `a`, the anchor, and a heap of value `w`.

use fearless_simd::prelude::*;
use fearless_simd::{u8x64, u64x8};

use super::BLOCK;
use crate::base::error::Result;
use crate::base::limits;

/// The bytes that one read covers: a block, and up to seven bits before it.
const READ: usize = 64;

pub(super) struct Positions {
    /// The rows, after a margin of `reach` bits that keeps every offset positive.
    bytes: Vec<u8>,
    /// Bytes in a row. An odd number of cache lines, so that rows do not compete for the same ones.
    stride: usize,
    /// How far back an anchor may reach.
    reach: usize,
    /// The heap of each row's first bit, a multiple of 8.
    origin: usize,
    /// The next heap to be entered.
    next: usize,
}

/// A heap as a distance to read from: `bytes` back, then `shift` bits forward.
#[derive(Clone, Copy)]
pub(super) struct Anchor {
    pub bytes: usize,
    pub shift: usize,
}

impl Anchor {
    pub fn new(size: usize) -> Anchor {
        Anchor { bytes: size.div_ceil(8), shift: size.wrapping_neg() % 8 }
    }
}

impl Positions {
    /// Room for `rows` values, for blocks from `start` on. Heaps below `least` are never entered.
    pub fn new(rows: usize, reach: usize, start: usize, least: usize) -> Result<Positions> {
        let reach = reach.next_multiple_of(8);
        let stride = ((reach + reach / 2 + 4 * BLOCK).div_ceil(8 * READ) | 1) * READ;
        limits::reserve((rows * stride) as u64)?;
        let origin = start.saturating_sub(reach);
        Ok(Positions {
            bytes: vec![0; reach / 8 + rows * stride],
            stride,
            reach,
            origin,
            next: origin.max(least),
        })
    }

    /// Enters the heaps that the block at `start` can see, and returns the byte at which it begins.
    pub fn advance(&mut self, values: &[u16], start: usize) -> usize {
        if (start - self.origin) / 8 + READ > self.stride {
            let dropped = (start - self.reach - self.origin) / 8;
            for row in self.bytes[self.reach / 8..].chunks_exact_mut(self.stride) {
                row.copy_within(dropped.., 0);
                row[self.stride - dropped..].fill(0);
            }
            self.origin += 8 * dropped;
        }
        for (bit, &value) in (self.next - self.origin..).zip(&values[self.next..start]) {
            self.bytes[self.reach / 8 + usize::from(value) * self.stride + bit / 8] |= 1 << (bit % 8);
        }
        self.next = start;
        (start - self.origin) / 8
    }

    /// Where `anchor` reads the row of `value`, in what `bytes` gives.
    pub fn offset(&self, value: usize, anchor: Anchor) -> u32 {
        (value * self.stride + self.reach / 8 - anchor.bytes) as u32
    }

    /// The bitmaps, as the block at byte `at` reads them.
    #[inline(always)]
    pub fn bytes(&self, at: usize) -> &[u8] {
        &self.bytes[at..]
    }
}

#[inline(always)]
pub(super) fn read<S: Simd>(simd: S, bytes: &[u8], at: usize) -> u64x8<S> {
    let bits: u64x8<S> = u8x64::from_slice(simd, &bytes[at..at + READ]).bitcast();
    if cfg!(target_endian = "big") { bits.swap_bytes() } else { bits }
}

/// Drops the first `shift` of 512 bits.
#[inline(always)]
pub(super) fn shifted<S: Simd>(bits: u64x8<S>, shift: u32) -> u64x8<S> {
    (bits >> shift) | (bits.slide::<1>(0) << 1 << (63 - shift))
}
