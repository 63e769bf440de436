//! The positions that are not in a box of numbers: hashed, or ranked if they turn out to be sorted lists.

use super::hashed::{Hashed, OneWord};
use super::ranked::{Extent, Ranked};
use crate::base::error::Result;
use crate::engine::game::Knowledge;

/// The number of hashed positions at which ranking is first considered.
const FIRST_REVIEW: usize = 1 << 10;
/// A ranked table may have this many cells for each position known.
const CELLS_PER_POSITION: u64 = 64;

#[derive(Clone, Default)]
pub struct Store {
    hashed: Hashed,
    ranked: Option<Ranked>,
    /// The number of hashed positions at which to consider ranking again. `None` if keys are not lists.
    review: Option<usize>,
    /// The ranked positions that this copy has added and the original has not counted.
    uncounted: usize,
}

impl Store {
    pub fn new(lists: bool) -> Store {
        Store { review: lists.then_some(FIRST_REVIEW), ..Store::default() }
    }

    #[inline(always)]
    pub fn get(&self, key: &[u64]) -> Knowledge {
        if let Some(ranked) = &self.ranked
            && let Some(value) = ranked.get(key)
        {
            return Knowledge::exactly(value);
        }
        self.hashed.get(key)
    }

    #[inline(always)]
    pub fn prefetch(&self, key: &[u64]) {
        self.hashed.prefetch(key);
    }

    pub fn add(&mut self, key: &[u64], knowledge: Knowledge) -> Result<()> {
        if self.ranked.as_mut().zip(knowledge.value()).is_some_and(|(ranked, value)| ranked.set(key, value)) {
            return Ok(());
        }
        self.hashed.add(key, knowledge)?;
        self.review_if_due()
    }

    /// As [`Hashed::add_at_once`].
    #[inline]
    pub fn add_at_once(&mut self, key: &[u64], knowledge: Knowledge) -> bool {
        let ranked =
            self.ranked.as_mut().zip(knowledge.value()).and_then(|(ranked, value)| ranked.put(key, value));
        self.uncounted += usize::from(ranked == Some(true));
        ranked.is_some() || self.hashed.add_at_once(key, knowledge)
    }

    /// Counts what a copy has added at once.
    pub fn catch_up(&mut self, copy: &mut Store) -> Result<()> {
        let added = std::mem::take(&mut copy.uncounted);
        self.ranked.iter_mut().for_each(|ranked| ranked.filled += added);
        self.hashed.catch_up(&mut copy.hashed)?;
        self.review_if_due()
    }

    /// Forgets about half of the hashed positions, those that `size` finds smallest. False if there are none.
    pub fn evict(&mut self, size: impl Fn(&[u64]) -> u64) -> bool {
        let (mut sizes, before, mut turn) = (Vec::new(), self.hashed.len(), 0usize);
        _ = self.hashed.for_each(|key, _| {
            turn += 1;
            sizes.extend(turn.is_multiple_of(before / 1024 + 1).then(|| size(key)));
            Ok(())
        });
        sizes.sort_unstable();
        let median = sizes.get(sizes.len() / 2).copied().unwrap_or(0);
        self.hashed.retain(|key| size(key) > median);
        8 * self.hashed.len() < 7 * before
    }

    fn review_if_due(&mut self) -> Result<()> {
        if self.review.is_some_and(|review| self.hashed.len() >= review) { self.rank() } else { Ok(()) }
    }

    /// Moves the values into a ranked table, if most of their keys are sorted and it would not be too sparse.
    #[cold]
    fn rank(&mut self) -> Result<()> {
        self.review = Some(2 * self.hashed.len());
        let starts = self
            .ranked
            .as_ref()
            .map_or(vec![Extent::empty(false), Extent::empty(true)], |ranked| vec![ranked.extent]);
        for mut extent in starts {
            let mut sorted = 0;
            self.hashed.for_each(|key, known| {
                if let Some(wider) =
                    extent.with(key).filter(|_| known.value().is_some_and(|value| value < 255))
                {
                    (extent, sorted) = (wider, sorted + 1);
                }
                Ok(())
            })?;
            if 4 * sorted >= 3 * self.hashed.len()
                && extent.cells() <= (CELLS_PER_POSITION * self.len() as u64).min(u32::MAX.into())
            {
                return self.rebuild(extent);
            }
        }
        Ok(())
    }

    fn rebuild(&mut self, extent: Extent) -> Result<()> {
        let (mut ranked, mut hashed) = (Ranked::new(extent)?, Hashed::default());
        self.ranked.iter().for_each(|old| ranked.absorb(old));
        self.hashed.for_each(|key, known| {
            if known.value().is_some_and(|value| ranked.set(key, value)) {
                Ok(())
            } else {
                hashed.add(key, known)
            }
        })?;
        // Each rebuilding copies every cell, so it waits for a share of that many new positions.
        let review = Some(FIRST_REVIEW.max(2 * hashed.len()).max(extent.cells() as usize / 256));
        *self = Store { hashed, ranked: Some(ranked), review, uncounted: 0 };
        Ok(())
    }

    pub fn len(&self) -> usize {
        self.hashed() + self.ranked.as_ref().map_or(0, |ranked| ranked.filled)
    }

    #[inline]
    pub fn ranked(&self) -> Option<&Ranked> {
        self.ranked.as_ref()
    }

    #[inline(always)]
    pub fn words(&self) -> Option<OneWord<'_>> {
        self.hashed.one_word().filter(|_| self.ranked.is_none())
    }

    #[inline]
    pub fn hashed(&self) -> usize {
        self.hashed.len()
    }

    /// Whether both have the same tables, so that each sees what the other adds.
    pub fn shares_tables(&self, other: &Store) -> bool {
        let extent = |store: &Store| store.ranked.as_ref().map(|ranked| ranked.extent);
        extent(self) == extent(other) && self.hashed.shares_tables(&other.hashed)
    }

    /// Visits every position.
    pub fn for_all(&self, mut visit: impl FnMut(&[u64], Knowledge) -> Result<()>) -> Result<()> {
        if let Some(ranked) = &self.ranked {
            ranked.for_each(|key, value| visit(key, Knowledge::exactly(value)))?;
        }
        self.for_each(visit)
    }

    /// Visits the positions that are hashed.
    pub fn for_each(&self, visit: impl FnMut(&[u64], Knowledge) -> Result<()>) -> Result<()> {
        self.hashed.for_each(visit)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn eviction_forgets_the_smaller_half_and_keeps_the_rest() {
        let mut store = Store::new(false);
        (0..5000).for_each(|n| store.add(&[n], Knowledge::exactly(n % 7)).unwrap());
        assert!(store.evict(|key| key[0] / 100));
        assert!((0..2000).all(|n| store.get(&[n]) == Knowledge::default()));
        assert!((3000..5000).all(|n| store.get(&[n]).value() == Some(n % 7)));
    }

    #[test]
    fn sorted_lists_are_ranked_and_none_is_confused_with_another() {
        for ascending in [false, true] {
            let (mut rng, mut store, mut model) =
                (fastrand::Rng::with_seed(3), Store::new(true), hashbrown::HashMap::new());
            for step in 0..60_000 {
                let mut bytes: Vec<u8> = (0..rng.usize(..6 + step / 10_000))
                    .map(|_| rng.u8(1..7 + (step / 20_000) as u8))
                    .collect();
                if rng.u8(..100) > 0 {
                    bytes.sort_by_key(|&byte| if ascending { byte } else { !byte });
                }
                bytes.resize((bytes.len() + 1).next_multiple_of(8), 0);
                let key: Vec<u64> =
                    bytes.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word)).collect();
                assert_eq!(store.get(&key).value(), model.get(&key).copied());
                let value = *model.entry(key.clone()).or_insert(rng.u64(..260));
                store.add(&key, Knowledge::exactly(value)).unwrap();
            }
            assert!(
                store.ranked.as_ref().is_some_and(|ranked| ranked.extent.len > 6)
                    && store.len() == model.len()
            );
        }
    }
}
