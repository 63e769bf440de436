//! The results of one function: in an array where its keys are dense, and in a hash table elsewhere.

use super::array::{self, Array};
use crate::base::error::Result;
use crate::base::limits;
use crate::ir::types::Type;
use crate::runtime::bounds::{Bounds, MOST_AXES};
use crate::runtime::rows::{LOOKUP_WORK, Rows};
use crate::runtime::{Value, Word};

/// The array is reconsidered when the hash table has this many rows, and each time that it has doubled.
const FIRST_REVIEW: usize = 16;
/// How many rows stand for the rest in a review.
const SAMPLES: usize = 32;
/// The bytes of array that each result may take: about what it would take in the hash table.
const BYTES_EACH: u64 = 32;
/// An array for every key that has been asked about is allowed more, since most of it is likely to be filled soon:
/// three times as much, and an advance that grows with the results.
const ADVANCE_EACH: u64 = 2048;
const MOST_ADVANCE: u64 = 16 << 20;

#[repr(C)]
pub struct Results {
    /// First, so that generated code finds it at the same address.
    array: Array,
    /// Each key that has no cell for its result, and that result.
    rows: Rows,
    /// The results, if they are counted values. Then the array and the rows have their indices.
    pub(super) objects: Vec<Value>,
    key_len: usize,
    result: Type,
    /// Of the keys that have been looked for in the rows. A recursion shows its range so, before it has results.
    asked: Option<Bounds>,
    asked_at_review: Option<Bounds>,
    next_review: usize,
}

impl Results {
    pub(super) fn new(key_len: usize, result: Type) -> Results {
        Results {
            array: Array::empty(if result == Type::BOOL { 1 } else { 4 }),
            rows: Rows::new(key_len),
            objects: Vec::new(),
            key_len,
            result,
            asked: None,
            asked_at_review: None,
            next_review: if key_len <= MOST_AXES { FIRST_REVIEW } else { usize::MAX },
        }
    }

    pub(super) fn clear(&mut self) {
        *self = Results::new(self.key_len, self.result);
    }

    /// For a key whose code in the array is `ELSEWHERE`.
    #[inline]
    pub(super) fn find(&mut self, key: &[Word]) -> Result<Option<&mut Word>> {
        limits::spend(LOOKUP_WORK)?;
        let found = self.rows.find(key, |_| true);
        if found.is_none() {
            self.asked.get_or_insert_with(|| Bounds::of_key(key)).include(key);
        }
        Ok(found.map(|number| self.rows.last_word_mut(number)))
    }

    #[inline]
    pub(super) fn keep(&mut self, key: &[Word], result: Word) -> Result<()> {
        self.rows.make_room(key)?;
        if !self.array.offer(key, self.code(result)) {
            self.rows.push(key, &[result]);
        }
        if self.rows.len() >= self.next_review { self.review() } else { Ok(()) }
    }

    fn code(&self, result: Word) -> Word {
        result.wrapping_add(array::bias(self.result))
    }

    /// Enlarges or widens the array if that pays, and moves the rows that it can then hold.
    #[cold]
    fn review(&mut self) -> Result<()> {
        limits::spend(50 * SAMPLES as u64)?;
        let samples: Vec<&[Word]> =
            (0..SAMPLES).map(|at| self.rows.row(at * self.rows.len() / SAMPLES)).collect();
        let misfits = samples.iter().filter(|row| !self.array.fits(self.code(row[self.key_len]))).count();
        let width = if 16 * self.share(misfits) > self.count() { 8 } else { self.array.width };
        let bounds = self.best_bounds(samples.iter().map(|row| &row[..self.key_len]).collect(), width);
        // The hash table may yet do in the memory that is left.
        let fits = |bounds: &Bounds| bounds.volume().saturating_mul(2 * width as u64) < limits::memory_left();
        if let Some(bounds) = bounds.filter(fits)
            && (Some(&bounds), width) != (self.array.bounds.as_ref(), self.array.width)
        {
            let (mut array, mut rows) = (self.array.enlarged(bounds, width)?, Rows::new(self.key_len));
            for (key, result) in self.rows.iter().map(|row| row.split_at(self.key_len)) {
                limits::spend(LOOKUP_WORK)?;
                if !array.offer(key, self.code(result[0])) {
                    rows.make_room(key)?;
                    rows.push(key, result);
                }
            }
            (self.array, self.rows) = (array, rows);
        }
        self.asked_at_review.clone_from(&self.asked);
        self.next_review = FIRST_REVIEW.max(2 * self.rows.len());
        Ok(())
    }

    /// The box of all keys if it can be afforded, or else the largest that can, without the keys that lie furthest.
    fn best_bounds(&self, mut samples: Vec<&[Word]>, width: usize) -> Option<Bounds> {
        let size = |key: &&[Word]| key.iter().map(|&number| (number as i64).unsigned_abs()).max();
        let old = self
            .array
            .bounds
            .clone()
            .or_else(|| samples.iter().copied().min_by_key(size).map(Bounds::of_key))?;
        let asked = self.asked.as_ref()?;
        let outgrown = self.asked_at_review.as_ref().map_or_else(|| asked.clone(), |then| then.union(&old));
        let all = asked.padded_beyond(&outgrown).union(&old);
        let bytes = |bounds: &Bounds| bounds.volume().saturating_mul(width as u64);
        if bytes(&all) <= 3 * BYTES_EACH * self.count() + MOST_ADVANCE.min(ADVANCE_EACH * self.count()) {
            return Some(all);
        }
        samples.sort_by_cached_key(|key| old.union(&Bounds::of_key(key)).volume());
        let (mut near, mut best) = (old.clone(), self.array.bounds.clone());
        for (taken, key) in (1..).zip(samples) {
            near.include(key);
            let padded = near.padded_beyond(&old).intersection(&all);
            if taken >= SAMPLES / 4 && bytes(&padded) <= BYTES_EACH * (self.array.filled + self.share(taken))
            {
                best = Some(padded);
            }
        }
        best
    }

    fn count(&self) -> u64 {
        self.array.filled + self.rows.len() as u64
    }

    /// The rows that so many samples stand for.
    fn share(&self, samples: usize) -> u64 {
        (samples * self.rows.len() / SAMPLES) as u64
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::array::{ELSEWHERE, UNKNOWN};
    use super::*;

    /// As generated code reads it.
    fn recalled(results: &mut Results, key: &[Word]) -> Option<Word> {
        match results.array.index(key).map_or(ELSEWHERE, |index| results.array.get(index)) {
            UNKNOWN => None,
            ELSEWHERE => results.find(key).unwrap().copied(),
            code => Some(code.wrapping_sub(array::bias(results.result))),
        }
    }

    #[test]
    fn it_keeps_what_a_map_would() {
        let (mut rng, mut with_arrays) = (fastrand::Rng::with_seed(21), 0);
        for _ in 0..200 {
            let (axes, ty) =
                (rng.usize(1..=MOST_AXES + 1), [Type::INT, Type::INT, Type::BOOL][rng.usize(..3)]);
            let (mut results, mut model) = (Results::new(axes, ty), HashMap::new());
            let centre = [0, 0, -40, 1 << 40, i64::MAX - 3, i64::MIN + 3][rng.usize(..6)];
            let (strays, large) = ([0.0, 0.0, 0.001, 0.3][rng.usize(..4)], [0.0, 0.01, 0.5][rng.usize(..3)]);
            for turn in 0..3000 {
                let reach = 1 + (turn as f64).powf(1.0 / axes as f64) as i64 / 2;
                let mut number = |_| match rng.f64() < strays {
                    true => rng.u64(..) >> rng.u32(..64),
                    false => centre.saturating_add(rng.i64(-reach..=reach)) as Word,
                };
                let key: Vec<Word> = (0..axes).map(&mut number).collect();
                assert_eq!(recalled(&mut results, &key), model.get(&key).copied());
                let edge = [0, 1, 2, u32::MAX.into(), 1 << 32, rng.u64(..)][rng.usize(..6)];
                let result = match ty {
                    Type::BOOL => rng.u64(..2),
                    _ if rng.f64() < large => edge.wrapping_sub(array::bias(ty)),
                    _ => rng.i64(-99..99) as Word,
                };
                model
                    .entry(key.clone())
                    .or_insert_with(|| results.keep(&key, result).map(|()| result).unwrap());
            }
            assert!(model.iter().all(|(key, &result)| recalled(&mut results, key) == Some(result)));
            with_arrays += usize::from(results.array.filled > results.rows.len() as u64);
        }
        assert!(with_arrays > 100, "{with_arrays}");
    }
}
