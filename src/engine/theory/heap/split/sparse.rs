//! The rare heaps, filed by how the splits that involve them are found, and the values that they decide.

use super::BLOCK;
use super::forecast::{CHOICE_COST, Forecast, PAIR_COST, READ_COST, SCAN_COST};
use super::mask::Mask;
use crate::engine::theory::heap::lanes::LANES;
use crate::engine::theory::heap::steady::{Link, Steady};

/// The most rare anchors for all values together, at four bytes each.
const MOST_ANCHORS: usize = 1 << 24;

#[derive(Clone)]
pub(super) struct Sparse {
    pub mask: Mask,
    /// Every rare heap, ascending.
    pub heaps: Vec<Link>,
    /// Those whose partners are all in the bitmaps before a block starts.
    pub far: Vec<Link>,
    /// The others whose partners are known eight totals ahead.
    pub near: Vec<Link>,
    /// Those that must be taken one total at a time: the very smallest and the very newest.
    pub single: Vec<Link>,
    /// For each 64 values and each parity of the total, those that only a rare heap can make an option.
    /// Values too large to matter often are left out, and so left to the scan.
    pub decided: Vec<[u64; 2]>,
}

impl Sparse {
    /// `None` where following `count` rare heaps would cost a total more than `worth`. Reuses the search of `old`.
    pub fn new(
        rule: &Steady,
        values: &[u16],
        forecast: &Forecast,
        (mask, count): (Mask, usize),
        worth: f64,
        old: Option<Sparse>,
    ) -> Option<Sparse> {
        let row_cost = count as f64 * READ_COST / BLOCK as f64;
        let scan_cost = |pairs: usize| SCAN_COST + (pairs * rule.splits.len()) as f64 * PAIR_COST;
        let can_decide = |value: usize| mask.needs_rare(0, value) || mask.needs_rare(1, value);
        let rows = (0..forecast.at_least.len())
            .filter(|&value| can_decide(value) && forecast.at_least[value] > 0.002)
            .count();
        // The other rows are sampled, at about the same cost. Anchors are chosen anew as the table doubles.
        let cost = 2.0 * rows as f64 * (row_cost + count as f64 * CHOICE_COST / values.len() as f64);
        if cost > worth || rows * count > MOST_ANCHORS {
            return None;
        }
        let heaps = old
            .filter(|old| old.mask == mask)
            .map_or_else(|| rare_heaps(rule, values, mask), |old| old.heaps);
        let scan_cost = scan_cost(heaps.last().map_or(0, |heap| heap.back as usize).min(values.len() / 2));
        let mut decided = Vec::new();
        for value in (usize::from(rule.unequal)..).take_while(|&value| {
            forecast.at_least.get(value).is_some_and(|share| share * scan_cost > row_cost)
        }) {
            decided.resize(value / 64 + 1, [0; 2]);
            for (total, decided) in decided[value / 64].iter_mut().enumerate() {
                *decided |= u64::from(mask.needs_rare(total, value)) << (value % 64);
            }
        }
        Some(Sparse { mask, single: heaps.clone(), heaps, far: Vec::new(), near: Vec::new(), decided })
    }

    pub fn decides(&self, total: usize, value: usize) -> bool {
        self.decided.get(value / 64).is_some_and(|decided| decided[total % 2] >> (value % 64) & 1 == 1)
    }

    /// Leaves to the bitmaps the heaps that are a block or more, and at most `reach`.
    pub fn file_far(&mut self, reach: usize) {
        self.far.extend(self.single.extract_if(.., |heap| (BLOCK..=reach).contains(&(heap.back as usize))));
    }

    /// Refiles the heaps that every total from `start` on can be split into.
    pub fn file_near(&mut self, rule: &Steady, start: usize) {
        let sizes = LANES.saturating_sub(rule.splits[0])..=start - rule.least;
        self.near.extend(self.single.extract_if(.., |heap| sizes.contains(&(heap.back as usize))));
    }

    /// Notes the next heap, if it is rare.
    pub fn note(&mut self, size: usize, value: u16) {
        if self.mask.is_rare(size, value.into()) {
            self.heaps.push(Link { back: size as u32, value });
            self.single.push(Link { back: size as u32, value });
        }
    }

    /// A split of `total` with this value has a part no larger than this.
    pub fn smaller_part(&self, total: usize, value: usize) -> usize {
        if self.mask.needs_rare(total, value) {
            self.heaps.last().map_or(0, |heap| heap.back as usize)
        } else {
            total
        }
    }
}

fn rare_heaps(rule: &Steady, values: &[u16], mask: Mask) -> Vec<Link> {
    let heaps = (0..).zip(values).skip(rule.least).map(|(back, &value)| Link { back, value });
    heaps.filter(|heap| mask.is_rare(heap.back as usize, heap.value.into())).collect()
}
