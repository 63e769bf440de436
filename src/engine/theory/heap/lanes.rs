//! The options that a list of links gives to eight neighbouring heaps at once.

use fearless_simd::prelude::*;
use fearless_simd::u64x8;

use super::steady::Link;

pub(super) const LANES: usize = 8;

/// For each of the heaps `at..at + LANES`, the values that the links reach: `WORDS` sets of 64 values,
/// from `64 * first` on.
#[inline(always)]
pub(super) fn reached<S: Simd, const WORDS: usize>(
    simd: S,
    values: &[u16],
    at: usize,
    links: &[Link],
    first: usize,
) -> [u64x8<S>; WORDS] {
    let one = u64x8::splat(simd, 1);
    let mut sets = [u64x8::splat(simd, 0); WORDS];
    // Backwards, so that the values written last are read last.
    for link in links.iter().rev() {
        let from = at.wrapping_sub(link.back as usize) as u32 as usize;
        let earlier = &values[from..from + LANES];
        let options = u64x8::from_fn(simd, |lane| (earlier[lane] ^ link.value).into());
        let (words, bits) = (options >> 6, one << (options & 63));
        for (word, set) in (first as u64..).zip(&mut sets) {
            *set = words.simd_eq(word).select(*set | bits, *set);
        }
    }
    sets
}
