//! Every value that the splits of a total have, for games without a useful sparse space.
//!
//! The values still missing are a table of 1,024 bits that fits in two vectors, so one pass over the
//! splits looks for all of them, 64 splits at a time.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{u8x64, u64x8};

/// The words of values that one pass covers.
pub(super) const PAGE: usize = 16;
/// The splits in one vector.
pub(super) const STEP: usize = 64;
/// The most steps in one sweep. What they read stays in the nearest cache for the next total.
pub(super) const MOST_STEPS: usize = 64;

/// The values of one page that a total is known to have.
pub(super) type Found = [u64; PAGE];

/// Each value as two bytes that xor as it does: its byte in a page's table, and its page and bit.
#[derive(Default)]
pub(super) struct Planes {
    /// By size, for the larger parts.
    large: [Vec<u8>; 2],
    /// For the smaller parts: each step's sizes, descending.
    small: Vec<Step>,
}

#[repr(align(64))]
struct Step([[u8; STEP]; 2]);

/// The steps of a sweep that meet missing values, and the lanes in which they do.
pub(super) struct Hits {
    steps: [u8; MOST_STEPS],
    lanes: [u64; MOST_STEPS],
}

impl Hits {
    pub const NONE: Hits = Hits { steps: [0; MOST_STEPS], lanes: [0; MOST_STEPS] };
}

impl Planes {
    /// Catches up with `values`, and makes room for heaps below `end`.
    pub fn advance(&mut self, values: &[u16], end: usize) {
        let known = self.large[0].len().min(STEP * self.small.len());
        self.large.iter_mut().for_each(|plane| plane.resize(end, 0));
        (known..values.len()).for_each(|size| self.set(size, values[size]));
        for step in &values.as_chunks::<STEP>().0[self.small.len()..] {
            let plane = |plane: usize| std::array::from_fn(|lane| bytes(step[STEP - 1 - lane])[plane]);
            self.small.push(Step([plane(0), plane(1)]));
        }
    }

    #[inline(always)]
    pub fn set(&mut self, size: usize, value: u16) {
        [self.large[0][size], self.large[1][size]] = bytes(value);
    }

    /// Adds to `found`, the values of `page`, those of the splits of `total` with one part in `sizes`.
    #[inline(always)]
    pub fn sweep<S: Simd>(
        &self,
        simd: S,
        (total, sizes): (usize, Range<usize>),
        page: usize,
        found: &mut Found,
        hits: &mut Hits,
    ) {
        let missing = |words| (!u64x8::from_slice(simd, words)).bitcast::<u8x64<S>>();
        let table = [missing(&found[..8]), missing(&found[8..])];
        if sizes.is_empty() || (table[0] | table[1]).simd_eq(0).all_true() {
            return;
        }
        let (first, end) = (sizes.start / STEP, sizes.end.div_ceil(STEP));
        let (smalls, reached) = (&self.small[first..end], total + 1 - STEP * end..total + 1 - STEP * first);
        let places = self.large[0][reached.clone()].as_chunks::<STEP>().0;
        let bits = self.large[1][reached].as_chunks::<STEP>().0;
        let bit_of = u8x64::from_fn(simd, |lane| if lane % 16 < 8 { 1 << (lane % 8) } else { 0 });
        let (load, mut count) = (|bytes| u8x64::load_array_ref(simd, bytes), 0);
        // A branch on each hit would be mispredicted, so they are listed first.
        for (step, (Step(small), (place, bit))) in (0..).zip(smalls.iter().rev().zip(places.iter().zip(bits)))
        {
            let byte = table[0].concat_swizzle_dyn(table[1], load(&small[0]) ^ load(place));
            let bit = (load(&small[1]) ^ load(bit) ^ (page << 3) as u8).min(8);
            let lanes = (byte & bit_of.swizzle_dyn_within_blocks(bit)).simd_ne(0).to_bitmask();
            (hits.steps[count % MOST_STEPS], hits.lanes[count % MOST_STEPS]) = (step, lanes);
            count += usize::from(lanes != 0);
        }
        while count > 0 {
            for hit in 0..std::mem::take(&mut count).min(MOST_STEPS) {
                let (step, lanes) = (usize::from(hits.steps[hit]), hits.lanes[hit]);
                let (lane, rest) = (lanes.trailing_zeros() as usize % STEP, lanes & lanes.wrapping_sub(1));
                let Step(small) = &smalls[smalls.len() - 1 - step];
                if sizes.contains(&(STEP * (end - step) - 1 - lane)) {
                    let (place, bit) =
                        (small[0][lane] ^ places[step][lane], small[1][lane] ^ bits[step][lane]);
                    bytemuck::bytes_of_mut(found)[usize::from(place) % (8 * PAGE)] |= 1 << (bit % 8);
                }
                (hits.steps[count % MOST_STEPS], hits.lanes[count % MOST_STEPS]) = (step as u8, rest);
                count += usize::from(rest != 0);
            }
        }
    }
}

#[inline(always)]
fn bytes(value: u16) -> [u8; 2] {
    // The table is read as bytes, but it is made of words.
    let order = if cfg!(target_endian = "big") { 7 } else { 0 };
    [((value >> 3) & 127) as u8 ^ order, ((value >> 10) << 3 | value & 7) as u8]
}
