//! What the options of each cell of a strip have come to so far: a set of values, or the best length.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{mask32x16, u8x64, u32x16};

use crate::engine::game::{Quantity, Ranking};

/// Lanes are taken this many at a time.
pub const CHUNK: usize = 16;

/// The codes of one option for each lane of a chunk, and the lanes that have it.
pub type Options<S> = (u32x16<S>, mask32x16<S>);

/// The code 0, which is not known, makes the cell's own code 0.
pub trait Tally: Send {
    /// What is held in a register while one cell is being finished.
    type Seen: Copy;

    /// It finds codes below `capacity - 1` exactly, and gives at least that for any other.
    fn new(quantity: Quantity, lanes: usize, capacity: usize) -> Self;
    /// About the cycles that adding a chunk takes.
    fn cost(&self) -> u64;
    fn clear(&mut self, lanes: usize);
    fn add_chunks<S: Simd>(&mut self, simd: S, chunks: Range<usize>, options: impl Fn(usize) -> Options<S>);
    fn seen(&self, lane: usize) -> Self::Seen;
    fn add(&mut self, seen: Self::Seen, lane: usize, code: u32, is_taken: bool) -> Self::Seen;
    /// The words of a carried tally, which are all 0 while it is empty.
    fn carried_words(&self) -> usize;
    fn carry(&self, carried: &mut [u64], code: u32);
    /// Takes a code out of a carried set.
    fn release(&self, _carried: &mut [u64], _code: u32) {
        unreachable!("only sets of values slide")
    }
    fn code<S: Simd>(&self, simd: S, seen: Self::Seen, lane: usize, carried: &[&[u64]]) -> u32;

    /// The codes of a chunk that has all its options.
    #[inline(always)]
    fn codes<S: Simd>(&self, simd: S, chunk: usize) -> u32x16<S> {
        let mut codes = [0; CHUNK];
        for (code, lane) in codes.iter_mut().zip(chunk * CHUNK..) {
            *code = self.code(simd, self.seen(lane), lane, &[]);
        }
        u32x16::from_slice(simd, &codes)
    }
}

/// Keeps a vector within one cache line.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Aligned([u32; CHUNK]);

/// A set of small codes, as `PLANES` words of 32 bits for each lane.
pub struct Planes<const PLANES: usize> {
    chunks: Vec<[Aligned; PLANES]>,
    terminal: u32,
}

impl<const PLANES: usize> Planes<PLANES> {
    const TOP: u32 = 32 * PLANES as u32 - 1;

    /// 64 codes of a lane.
    #[inline(always)]
    fn word(&self, lane: usize, word: usize) -> u64 {
        let plane = |plane: usize| {
            self.chunks[lane / CHUNK].get(plane).map_or(0, |plane| u64::from(plane.0[lane % CHUNK]))
        };
        plane(2 * word) | plane(2 * word + 1) << 32
    }
}

impl<const PLANES: usize> Tally for Planes<PLANES> {
    /// The whole set, if it is one word.
    type Seen = u64;

    fn new(quantity: Quantity, lanes: usize, _: usize) -> Self {
        Planes {
            chunks: vec![[Aligned([0; CHUNK]); PLANES]; lanes.div_ceil(CHUNK)],
            terminal: quantity.terminal() as u32 + 1,
        }
    }

    fn cost(&self) -> u64 {
        1 + PLANES as u64
    }

    fn clear(&mut self, lanes: usize) {
        self.chunks[..lanes.div_ceil(CHUNK)].fill([Aligned([0; CHUNK]); PLANES]);
    }

    #[inline(always)]
    fn add_chunks<S: Simd>(&mut self, simd: S, chunks: Range<usize>, options: impl Fn(usize) -> Options<S>) {
        for (planes, chunk) in self.chunks[chunks.clone()].iter_mut().zip(chunks.start..) {
            let (codes, taken) = options(chunk);
            let codes = codes.min(Self::TOP);
            let (bits, places) =
                (taken.select(u32x16::splat(simd, 1) << (codes & 31), u32x16::splat(simd, 0)), codes >> 5);
            for (plane, Aligned(words)) in planes.iter_mut().enumerate() {
                let old = u32x16::from_slice(simd, words);
                if PLANES == 1 { old | bits } else { places.simd_eq(plane as u32).select(old | bits, old) }
                    .store_slice(words);
            }
        }
    }

    #[inline(always)]
    fn seen(&self, lane: usize) -> u64 {
        if PLANES <= 2 { self.word(lane, 0) } else { 0 }
    }

    #[inline(always)]
    fn add(&mut self, seen: u64, lane: usize, code: u32, is_taken: bool) -> u64 {
        let code = code.min(Self::TOP);
        if PLANES <= 2 {
            return seen | u64::from(is_taken) << code;
        }
        self.chunks[lane / CHUNK][code as usize / 32].0[lane % CHUNK] |= u32::from(is_taken) << (code % 32);
        0
    }

    fn carried_words(&self) -> usize {
        PLANES.div_ceil(2)
    }

    #[inline(always)]
    fn carry(&self, carried: &mut [u64], code: u32) {
        carried[code.min(Self::TOP) as usize / 64] |= 1 << (code.min(Self::TOP) % 64);
    }

    #[inline(always)]
    fn release(&self, carried: &mut [u64], code: u32) {
        carried[code as usize / 64] &= !(1 << (code % 64));
    }

    #[inline(always)]
    fn code<S: Simd>(&self, _: S, seen: u64, lane: usize, carried: &[&[u64]]) -> u32 {
        let (mut mex, mut any, mut first) = (32 * PLANES as u32, 0, 0);
        for word in (0..PLANES.div_ceil(2)).rev() {
            first = carried
                .iter()
                .fold(if PLANES <= 2 { seen } else { self.word(lane, word) }, |all, words| all | words[word]);
            let bits = first | u64::from(word == 0);
            (mex, any) = (
                std::hint::select_unpredictable(
                    bits == u64::MAX,
                    mex,
                    64 * word as u32 + bits.trailing_ones(),
                ),
                any | first,
            );
        }
        (if any == 0 { self.terminal } else { mex }) & (first as u32 & 1).wrapping_sub(1)
    }

    #[inline(always)]
    fn codes<S: Simd>(&self, simd: S, chunk: usize) -> u32x16<S> {
        let [mut mex, mut any, mut first] =
            [32 * PLANES as u32, 0, 0].map(|number| u32x16::splat(simd, number));
        for (plane, Aligned(words)) in self.chunks[chunk].iter().enumerate().rev() {
            first = u32x16::from_slice(simd, words);
            let bits = first | u32::from(plane == 0);
            (mex, any) = (
                bits.simd_eq(u32::MAX).select(mex, (bits & !(bits + 1)).count_ones() + 32 * plane as u32),
                any | first,
            );
        }
        any.simd_eq(0).select(u32x16::splat(simd, self.terminal), mex) & ((first & 1) - 1)
    }
}

/// A set of codes of any size, as a byte for each that holds the strip's stamp. A carried set is a count of its
/// leading words that are full, and then bits.
pub struct Marks {
    marks: Vec<u8>,
    capacity: usize,
    stamp: u8,
    is_misere: bool,
}

impl Marks {
    /// The bytes after a lane's take the marks of lanes that have no option, and keep lanes in different cache sets.
    #[inline(always)]
    fn stride(&self) -> usize {
        self.capacity + 64
    }

    #[inline(always)]
    fn word<S: Simd>(&self, simd: S, lane: usize, word: usize, carried: &[&[u64]]) -> u64 {
        let bits = carried.iter().fold(0, |all, words| all | words[1 + word]);
        if bits == u64::MAX {
            bits
        } else {
            bits | u8x64::from_slice(simd, &self.marks[lane * self.stride() + 64 * word..][..64])
                .simd_eq(self.stamp)
                .to_bitmask()
        }
    }
}

impl Tally for Marks {
    type Seen = ();

    fn new(quantity: Quantity, lanes: usize, capacity: usize) -> Marks {
        let marks = vec![0; lanes.next_multiple_of(CHUNK) * (capacity + 64)];
        Marks { marks, capacity, stamp: 0, is_misere: quantity.terminal() == 1 }
    }

    fn cost(&self) -> u64 {
        20
    }

    fn clear(&mut self, _: usize) {
        if self.stamp == u8::MAX {
            self.marks.fill(0);
        }
        self.stamp = self.stamp % u8::MAX + 1;
    }

    #[inline(always)]
    fn add_chunks<S: Simd>(&mut self, simd: S, chunks: Range<usize>, options: impl Fn(usize) -> Options<S>) {
        let (stride, top, stamp) = (self.stride(), self.capacity as u32 - 1, self.stamp);
        let starts = u32x16::from_fn(simd, |lane| lane as u32) * stride as u32;
        let marks = self.marks[..chunks.end * CHUNK * stride].as_mut_ptr();
        for chunk in chunks {
            let (codes, taken) = options(chunk);
            for place in &(taken.select(codes.min(top), u32x16::splat(simd, top + 1)) + starts).to_array() {
                // SAFETY: each place lies among its lane's bytes. The volatile read keeps the compiler from taking the
                // vector apart in registers, which is slower.
                unsafe {
                    marks
                        .add(chunk * CHUNK * stride)
                        .add(std::ptr::read_volatile(place) as usize)
                        .write(stamp)
                };
            }
        }
    }

    fn seen(&self, _: usize) {}

    #[inline(always)]
    fn add(&mut self, (): (), lane: usize, code: u32, is_taken: bool) {
        let place = lane * self.stride()
            + if is_taken { (code as usize).min(self.capacity - 1) } else { self.capacity };
        self.marks[place] = self.stamp;
    }

    fn carried_words(&self) -> usize {
        1 + self.capacity / 64
    }

    #[inline(always)]
    fn carry(&self, carried: &mut [u64], code: u32) {
        let code = (code as usize).min(self.capacity - 1);
        carried[1 + code / 64] |= 1 << (code % 64);
        while carried
            .get(1 + carried[0] as usize)
            .is_some_and(|&word| word | u64::from(carried[0] == 0) == u64::MAX)
        {
            carried[0] += 1;
        }
    }

    #[inline(always)]
    fn release(&self, carried: &mut [u64], code: u32) {
        carried[1 + code as usize / 64] &= !(1 << (code % 64));
        carried[0] = carried[0].min(u64::from(code / 64));
    }

    #[inline(always)]
    fn code<S: Simd>(&self, simd: S, (): (), lane: usize, carried: &[&[u64]]) -> u32 {
        let (first, words) = (self.word(simd, lane, 0, carried), self.capacity / 64);
        if first & 1 == 1 {
            return 0;
        }
        if self.is_misere && first == 0 && (1..words).all(|word| self.word(simd, lane, word, carried) == 0) {
            return 2;
        }
        let (mut word, mut bits) = (0, first | 1);
        let full = carried.iter().fold(0, |full, words| full.max(words[0] as usize));
        while bits == u64::MAX {
            word = full.max(word + 1);
            bits = if word < words { self.word(simd, lane, word, carried) } else { 0 };
        }
        64 * word as u32 + bits.trailing_ones()
    }
}

/// The least rank among the options. A carried one is inverted.
pub struct Best {
    chunks: Vec<Aligned>,
    ranking: Ranking,
}

impl Best {
    #[inline(always)]
    fn rank(&self, code: u32) -> u32 {
        if code == 0 { 0 } else { self.ranking.rank(code) }
    }
}

impl Tally for Best {
    type Seen = u32;

    fn new(quantity: Quantity, lanes: usize, _: usize) -> Best {
        Best {
            chunks: vec![Aligned([0; CHUNK]); lanes.div_ceil(CHUNK)],
            ranking: quantity.ranking().expect("it tallies lengths"),
        }
    }

    fn cost(&self) -> u64 {
        3
    }

    fn clear(&mut self, lanes: usize) {
        self.chunks[..lanes.div_ceil(CHUNK)].fill(Aligned([Ranking::NO_OPTION; CHUNK]));
    }

    #[inline(always)]
    fn add_chunks<S: Simd>(&mut self, simd: S, chunks: Range<usize>, options: impl Fn(usize) -> Options<S>) {
        let Ranking { lost_parity, lost, won } = self.ranking;
        for (Aligned(least), chunk) in self.chunks[chunks.clone()].iter_mut().zip(chunks.start..) {
            let (codes, taken) = options(chunk);
            let ranks = (codes & 1).simd_eq(lost_parity).select(codes ^ lost, codes ^ won);
            let (ranks, old) = (codes.simd_eq(0).select(codes, ranks), u32x16::from_slice(simd, least));
            taken.select(old.min(ranks), old).store_slice(least);
        }
    }

    #[inline(always)]
    fn seen(&self, lane: usize) -> u32 {
        self.chunks[lane / CHUNK].0[lane % CHUNK]
    }

    #[inline(always)]
    fn add(&mut self, seen: u32, _: usize, code: u32, is_taken: bool) -> u32 {
        seen.min(self.rank(code) | u32::from(is_taken).wrapping_sub(1))
    }

    fn carried_words(&self) -> usize {
        1
    }

    #[inline(always)]
    fn carry(&self, carried: &mut [u64], code: u32) {
        carried[0] = carried[0].max((!self.rank(code)).into());
    }

    #[inline(always)]
    fn code<S: Simd>(&self, _: S, seen: u32, _: usize, carried: &[&[u64]]) -> u32 {
        let least = carried.iter().fold(seen, |least, words| least.min(!(words[0] as u32)));
        if least == 0 { 0 } else { self.ranking.length(least) + 1 }
    }
}
