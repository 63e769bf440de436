//! Every value that the splits of a total have, for games without a useful sparse space.
//!
//! The values still missing are a table of 1,024 bits that fits in two vectors, so one pass over the
//! splits looks for all of them, 64 splits at a time.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{u8x64, u16x32, u64x8};

/// The words of values that one pass covers.
pub(super) const PAGE: usize = 16;
const STEP: usize = 64;

/// Adds to `found`, the values of `page`, those of the splits of `total` with one part in `smalls`.
#[inline(always)]
pub(super) fn sweep<S: Simd>(
    simd: S,
    values: &[u16],
    total: usize,
    smalls: Range<usize>,
    page: usize,
    found: &mut [u64; PAGE],
) {
    let base = (64 * PAGE * page) as u16;
    let bit_of = u8x64::from_fn(simd, |lane| 1 << (lane % 8));
    let mut table = missing(simd, found);
    let (lefts, rights) = (&values[smalls.clone()], &values[total + 1 - smalls.end..=total - smalls.start]);
    let ((lefts, last_lefts), (last_rights, rights)) =
        (lefts.as_chunks::<STEP>(), rights.as_rchunks::<STEP>());
    for (lefts, rights) in lefts.iter().zip(rights.iter().rev()) {
        let low =
            u16x32::from_slice(simd, &lefts[..32]) ^ u16x32::from_slice(simd, &rights[32..]).reverse() ^ base;
        let high =
            u16x32::from_slice(simd, &lefts[32..]) ^ u16x32::from_slice(simd, &rights[..32]).reverse() ^ base;
        let bytes = low_bytes((low >> 3).min(128), (high >> 3).min(128));
        let bits = bit_of.swizzle_dyn_within_blocks(low_bytes(low, high) & 7);
        let mut new = (table[0].concat_swizzle_dyn_precise(table[1], bytes) & bits).simd_ne(0).to_bitmask();
        if new != 0 {
            while new != 0 {
                let lane = new.trailing_zeros() as usize;
                insert(found, lefts[lane % STEP] ^ rights[STEP - 1 - lane % STEP] ^ base);
                new &= new - 1;
            }
            table = missing(simd, found);
        }
    }
    last_lefts
        .iter()
        .zip(last_rights.iter().rev())
        .for_each(|(left, right)| insert(found, left ^ right ^ base));
}

#[inline(always)]
fn insert(found: &mut [u64; PAGE], value: u16) {
    if let Some(word) = found.get_mut(usize::from(value) / 64) {
        *word |= 1 << (value % 64);
    }
}

#[inline(always)]
fn missing<S: Simd>(simd: S, found: &[u64; PAGE]) -> [u8x64<S>; 2] {
    [(!u64x8::from_slice(simd, &found[..8])).bitcast(), (!u64x8::from_slice(simd, &found[8..])).bitcast()]
}

#[inline(always)]
fn low_bytes<S: Simd>(low: u16x32<S>, high: u16x32<S>) -> u8x64<S> {
    low.bitcast::<u8x64<S>>().unzip_low(high.bitcast::<u8x64<S>>())
}
