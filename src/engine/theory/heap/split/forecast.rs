//! What recent heaps say about the next ones. It steers the work, and never decides a value.

use super::mask::walsh_hadamard;

/// How many of the latest heaps the frequencies of values are taken from.
const RECENT: usize = 1 << 15;

/// Rough costs in nanoseconds: reading an anchor, starting a scan, and each pair of heaps in a scan.
pub(super) const READ_COST: f64 = 0.6;
pub(super) const SCAN_COST: f64 = 20.0;
pub(super) const PAIR_COST: f64 = 0.025;
/// Choosing an anchor.
pub(super) const CHOICE_COST: f64 = 4.0;

/// The same without a sparse space: each pair that is marked, each that is swept, and each that a sweep picks out.
pub(super) const MARK_COST: f64 = 0.3;
pub(super) const SWEEP_COST: f64 = 0.035;
pub(super) const HIT_COST: f64 = 5.0;

pub(super) struct Forecast {
    /// Each value with its share of the heaps, the most frequent first.
    pub frequent: Vec<(usize, f64)>,
    /// The share of heaps whose value is at least this, so that it matters whether this is an option.
    pub at_least: Vec<f64>,
    /// The share of pairs of heaps that sum to this.
    pub of_sum: Vec<f64>,
}

impl Forecast {
    /// Every value is below `rows`.
    pub fn of(values: &[u16], rows: usize) -> Forecast {
        let recent = &values[values.len() - RECENT.min(values.len() / 2)..];
        let mut counts = vec![0; rows.next_power_of_two()];
        recent.iter().for_each(|&value| counts[usize::from(value)] += 1);
        let share = |count: i64| count as f64 / recent.len() as f64;
        let mut frequent: Vec<_> = counts[..rows].iter().map(|&count| share(count)).enumerate().collect();
        let mut at_least: Vec<f64> = frequent.iter().map(|&(_, share)| share).collect();
        (1..rows).rev().for_each(|value| at_least[value - 1] += at_least[value]);
        frequent.sort_by(|a, b| b.1.total_cmp(&a.1));
        walsh_hadamard(&mut counts);
        counts.iter_mut().for_each(|entry| *entry *= *entry);
        walsh_hadamard(&mut counts);
        let of_sum =
            counts.iter().map(|&pairs| share(pairs) / (recent.len() * counts.len()) as f64).collect();
        Forecast { frequent, at_least, of_sum }
    }
}
