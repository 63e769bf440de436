//! The sparse space of a game: a bit mask under which nearly all heaps have one parity.

use crate::engine::theory::heap::steady::Steady;

/// Sorts heaps into common and rare, so that half of all values need a rare heap to be a split's sum.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Mask {
    bits: usize,
    /// 1 if the parity of a heap's size counts towards its class.
    by_size: usize,
    /// The class of the common heaps.
    common: usize,
}

/// How many heaps there are of each value and each parity of size.
#[derive(Default)]
pub(super) struct Census {
    counts: Vec<[i64; 2]>,
    counted: usize,
}

impl Census {
    pub fn update(&mut self, rule: &Steady, values: &[u16]) {
        let first = self.counted.max(rule.least);
        let largest = values[first..].iter().copied().fold(1, u16::max);
        self.counts.resize(self.counts.len().max(usize::from(largest) + 1), [0; 2]);
        for (size, &value) in (first..).zip(&values[first..]) {
            self.counts[usize::from(value)][size % 2] += 1;
        }
        self.counted = values.len();
    }

    /// No value is larger.
    pub fn largest(&self) -> usize {
        self.counts.len() - 1
    }

    /// The mask that leaves the fewest rare heaps, and their number.
    pub fn best_mask(&self, rule: &Steady) -> (Mask, usize) {
        let bound = self.counts.len().next_power_of_two();
        let mut spectrum = self.counts.concat();
        spectrum.resize(2 * bound, 0);
        walsh_hadamard(&mut spectrum);
        // Sizes help only if every split changes the parity of the total in the same way.
        let removed = rule.splits[0] % 2;
        let sizes_help = rule.splits.iter().all(|amount| amount % 2 == removed);
        let candidates = (2..2 * bound).filter(|index| index % 2 == 0 || sizes_help).map(|index| {
            let mask = Mask { bits: index / 2, by_size: index % 2, common: 1 ^ (index & removed) };
            let balance = if mask.common == 1 { spectrum[index] } else { -spectrum[index] };
            (mask, (spectrum[0] + balance) as usize / 2)
        });
        candidates.min_by_key(|&(mask, rare)| rare << mask.by_size).expect("the bound is at least 2")
    }
}

impl Mask {
    #[inline(always)]
    pub fn is_rare(&self, size: usize, value: usize) -> bool {
        self.class(size, value) != self.common
    }

    /// Whether two heaps of `total` tokens can sum to `value` only if one is rare and the other common.
    #[inline(always)]
    pub fn needs_rare(&self, total: usize, value: usize) -> bool {
        self.class(total, value) == 1
    }

    #[inline(always)]
    fn class(&self, size: usize, value: usize) -> usize {
        ((value & self.bits).count_ones() as usize ^ (size & self.by_size)) & 1
    }
}

/// Replaces entry `m` by the sum of all entries `i`, negated where `i & m` has an odd number of bits.
pub(super) fn walsh_hadamard(entries: &mut [i64]) {
    for level in 0..entries.len().ilog2() {
        for chunk in entries.chunks_exact_mut(2 << level) {
            let (low, high) = chunk.split_at_mut(1 << level);
            for (a, b) in low.iter_mut().zip(high) {
                (*a, *b) = (*a + *b, *a - *b);
            }
        }
    }
}
