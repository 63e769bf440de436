//! The connected parts of a set of vertices that fits in a word.

use fearless_simd::Simd;

use super::bits;
use crate::engine::Split;

/// A word for each set of a batch. The loops over them are written to become vector instructions.
pub type Lanes = [u64; Split::BATCH];

/// How to find neighbours.
pub trait Edges {
    /// The vertices of `set` that have a neighbour in it.
    fn joined(&self, set: u64) -> u64;

    /// `part` and some more of `set` that is connected to it, including all its neighbours.
    fn grow(&self, part: u64, set: u64) -> u64;

    /// The vertices of `set` that are connected to `seeds`.
    #[inline(always)]
    fn flood(&self, seeds: u64, set: u64) -> u64 {
        bits::saturate(
            seeds,
            set,
            #[inline(always)]
            |part| self.grow(part, set),
        )
    }

    /// In the order of their least vertices.
    #[inline(always)]
    fn components(&self, mut set: u64) -> impl Iterator<Item = u64> {
        let joined = self.joined(set);
        std::iter::from_fn(
            #[inline(always)]
            move || {
                let seed = set & set.wrapping_neg();
                let part = if seed & joined == 0 { seed } else { self.flood(seed, set & joined) };
                set ^= part;
                (part != 0).then_some(part)
            },
        )
    }

    /// Adds the components of each set that have at least two vertices and at least `least`. Returns the
    /// vertices that have no neighbour. It has few branches, since none of them could be predicted.
    #[inline(always)]
    fn components_of_each<S: Simd>(&self, simd: S, sets: &Lanes, least: u32, out: &mut Split) -> Lanes {
        let mut rest = each(
            #[inline(always)]
            |lane| self.joined(sets[lane]),
        );
        let lonely = each(
            #[inline(always)]
            |lane| sets[lane] ^ rest[lane],
        );
        while any(&rest) {
            let mut parts = each(
                #[inline(always)]
                |lane| self.grow(rest[lane] & rest[lane].wrapping_neg(), rest[lane]),
            );
            loop {
                let before = each(
                    #[inline(always)]
                    |lane| self.grow(parts[lane], rest[lane]),
                );
                parts = each(
                    #[inline(always)]
                    |lane| self.grow(before[lane], rest[lane]),
                );
                if !any(&each(
                    #[inline(always)]
                    |lane| (parts[lane] ^ before[lane]).min(parts[lane] ^ rest[lane]),
                )) {
                    break;
                }
            }
            rest = each(
                #[inline(always)]
                |lane| rest[lane] ^ parts[lane],
            );
            if least > 2 {
                parts = each(
                    #[inline(always)]
                    |lane| if parts[lane].count_ones() < least { 0 } else { parts[lane] },
                );
            }
            out.add_each(simd, &parts);
        }
        lonely
    }
}

#[inline(always)]
pub fn each(word: impl Fn(usize) -> u64) -> Lanes {
    let mut lanes = [0; Split::BATCH];
    for (lane, place) in lanes.iter_mut().enumerate() {
        *place = word(lane);
    }
    lanes
}

#[inline(always)]
pub fn any(lanes: &Lanes) -> bool {
    lanes.iter().fold(0, |all, word| all | word) != 0
}

/// A graph in which the ends of each edge differ by 1 or by one of a few other numbers, as in a grid.
#[derive(Clone, Copy)]
pub struct Bands<const N: usize> {
    /// The vertices that are joined to the next.
    pub next: u64,
    /// Each other gap, below 64, with the lower ends of its edges.
    pub others: [(u32, u64); N],
}

impl<const N: usize> Edges for Bands<N> {
    #[inline(always)]
    fn joined(&self, set: u64) -> u64 {
        let ends = |gap: u32, ends: u64| {
            let lower = set & set >> gap & ends;
            lower | lower << gap
        };
        self.others.iter().fold(ends(1, self.next), |joined, band| joined | ends(band.0, band.1))
    }

    #[inline(always)]
    fn grow(&self, mut part: u64, set: u64) -> u64 {
        for (gap, ends) in self.others {
            let lower = set & set >> gap & ends;
            part |= (part & lower) << gap | part >> gap & lower;
        }
        let lower = set & set >> 1 & self.next;
        // A carry runs from each vertex to the upper end of its run.
        part | part >> 1 & lower | ((part & lower).wrapping_add(lower) ^ lower)
    }
}
