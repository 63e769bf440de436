//! The few members on which the search compares expressions.

use std::collections::BTreeMap;

use super::formula::Expr;
use super::survey::{Entry, Survey};
use crate::base::error::Result;

/// A set of the sample's members, as bits.
pub type Mask = u128;
pub const SIZE: usize = Mask::BITS as usize;
/// The result of an expression at each member.
pub type Lanes = [i32; SIZE];
/// Stands for an error, and for a number too large to matter.
pub const UNDEFINED: i32 = i32::MIN;

/// The ranks that the search looks at, with one parameter and with two.
const WIDEST: [i64; 2] = [4096, 64];

pub struct Sample<'a> {
    pub survey: &'a Survey,
    /// The members that it was drawn from, on which what it suggests is checked.
    pub pool: &'a [Entry],
    pub entries: [Entry; SIZE],
    pub results: Lanes,
}

impl<'a> Sample<'a> {
    /// A sample that holds the `hard` members, and some of every kind that a formula may treat apart.
    pub fn draw(survey: &'a Survey, hard: &[Entry]) -> Option<Sample<'a>> {
        let pool = survey.typical(WIDEST[survey.axes - 1]);
        if pool.is_empty() {
            return None;
        }
        let mut rng = fastrand::Rng::with_seed(0);
        let mut chosen: Vec<Entry> = hard.iter().rev().take(SIZE / 6).copied().collect();
        let low = survey.low;
        let kinds: [&dyn Fn([i64; 2]) -> bool; 5] = match survey.axes {
            1 => [
                &|[n, _]| n.count_ones() == 1,
                &|[n, _]| (n + 1).count_ones() == 1,
                &|[n, _]| n.isqrt().pow(2) == n,
                &|[n, _]| n % 72 == 0,
                &|[n, _]| n < low[0] + 64,
            ],
            _ => [
                &|[a, _]| a == low[0],
                &|[_, b]| b == low[1],
                &|[a, b]| a == b,
                &|[a, b]| a.min(b) <= low[0].max(low[1]) + 2,
                &|[a, b]| a.min(b) < low[0].max(low[1]) + 10,
            ],
        };
        for (kind, count) in kinds.into_iter().zip([4, 4, 4, 8, 32]) {
            chosen.extend(rng.choose_multiple(pool.iter().copied().filter(|entry| kind(entry.point)), count));
        }
        let mut by_result: BTreeMap<i64, Vec<Entry>> = BTreeMap::new();
        for &entry in pool {
            by_result.entry(entry.result).or_default().push(entry);
        }
        let groups = by_result.values().take(12).cycle();
        chosen.extend(groups.take(SIZE / 3).map(|group| group[rng.usize(..group.len())]));
        let entries: [Entry; SIZE] = std::array::from_fn(|lane| {
            chosen.get(lane).copied().unwrap_or_else(|| pool[rng.usize(..pool.len())])
        });
        let results = entries.map(|entry| narrowed(Some(entry.result)));
        (!results.contains(&UNDEFINED)).then_some(Sample { survey, pool, entries, results })
    }

    pub fn lanes_of(&self, expr: &Expr) -> Result<Lanes> {
        let mut lanes = [UNDEFINED; SIZE];
        for (lane, entry) in lanes.iter_mut().zip(&self.entries) {
            *lane = narrowed(expr.at(entry.point)?);
        }
        Ok(lanes)
    }
}

#[inline]
pub fn narrowed(result: Option<i64>) -> i32 {
    result.and_then(|result| result.try_into().ok()).unwrap_or(UNDEFINED)
}

/// The members at which `test` holds.
#[inline]
pub fn mask(test: impl Fn(usize) -> bool) -> Mask {
    let half = |start: usize| (0..64).fold(0, |half, bit| half | u64::from(test(start + bit)) << bit);
    Mask::from(half(0)) | Mask::from(half(64)) << 64
}
