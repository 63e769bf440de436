//! Numbering lists of words, so that equal lists have equal numbers.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashTable;

use crate::base::error::Result;
use crate::base::limits;

/// Lists are numbered from 0, in the order in which they first come.
#[derive(Clone, Default)]
pub struct Interner {
    words: Vec<u64>,
    ends: Vec<usize>,
    numbers: HashTable<u32>,
}

impl Interner {
    pub fn intern(&mut self, list: &[u64]) -> Result<u64> {
        if let Some(number) = self.find(list) {
            return Ok(number);
        }
        limits::spend(32 + list.len() as u64)?;
        let number = self.ends.len() as u32;
        self.words.extend_from_slice(list);
        self.ends.push(self.words.len());
        self.numbers
            .insert_unique(hash(list), number, |&held| hash(stored(&self.words, &self.ends, held.into())));
        Ok(number.into())
    }

    #[inline]
    pub fn find(&self, list: &[u64]) -> Option<u64> {
        self.numbers.find(hash(list), |&held| self.get(held.into()) == list).map(|&number| number.into())
    }

    #[inline]
    pub fn get(&self, number: u64) -> &[u64] {
        stored(&self.words, &self.ends, number)
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }
}

#[inline]
fn stored<'a>(words: &'a [u64], ends: &[usize], number: u64) -> &'a [u64] {
    let number = number as usize;
    &words[number.checked_sub(1).map_or(0, |before| ends[before])..ends[number]]
}

#[inline]
fn hash(list: &[u64]) -> u64 {
    FixedState::default().hash_one(list)
}
