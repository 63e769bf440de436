//! A table of rows of words, each of which starts with its key. Maps and `memo fn`s are built on it.
//!
//! Rows lie in the order of their arrival and are never removed. So the index is small enough to stay in the
//! processor's cache, and what was added together is read together. It is an array while the keys are dense,
//! and otherwise a hash table.

use std::hash::{BuildHasher, Hasher};

use foldhash::quality::FixedState;
use hashbrown::HashTable;

use super::Word;
use super::bounds::{Axes, Bounds, MOST_AXES};
use crate::base::error::{Error, Result};
use crate::base::limits;

/// Up to this many rows are searched one by one.
const MOST_UNINDEXED: usize = 8;
const ABSENT: u32 = u32::MAX;
/// How many places an array may have for each row.
const PLACES_EACH: u64 = 8;
/// The work of finding or adding a row, which may miss the processor's cache.
pub const LOOKUP_WORK: u64 = 10;

#[derive(Clone)]
pub struct Rows {
    key_len: usize,
    width: usize,
    len: usize,
    words: Vec<Word>,
    index: Index,
    /// Several rows may have one key, so an array cannot tell them apart.
    may_repeat: bool,
}

#[derive(Clone)]
enum Index {
    None,
    Array(Box<Places>),
    Hashed(HashTable<u32>),
}

/// The number of the row, if any, for each key in a box.
#[derive(Clone)]
struct Places {
    axes: Axes,
    numbers: Vec<u32>,
    bounds: Bounds,
}

/// Evaluates `$body` with `$key` as an array if it is short, so that the loops over it are unrolled.
macro_rules! unrolled {
    ($key:ident, $body:expr) => {
        match *$key {
            [a] => unrolled!($key = [a], $body),
            [a, b] => unrolled!($key = [a, b], $body),
            [a, b, c] => unrolled!($key = [a, b, c], $body),
            _ => $body,
        }
    };
    ($key:ident = $words:expr, $body:expr) => {{
        let $key = &$words;
        $body
    }};
}

impl Rows {
    /// Each row will have a key of its own, and then one word.
    pub fn new(key_len: usize) -> Rows {
        Rows { key_len, width: key_len + 1, len: 0, words: Vec::new(), index: Index::None, may_repeat: false }
    }

    /// Each row will have a key that others may share, such as a hash, and then two words.
    pub fn with_repeats(key_len: usize) -> Rows {
        Rows { width: key_len + 2, may_repeat: true, ..Rows::new(key_len) }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// About the memory that a copy takes.
    pub fn bytes(&self) -> u64 {
        (size_of_val(&*self.words) + 20 * self.len) as u64
    }

    #[inline]
    pub fn row(&self, number: usize) -> &[Word] {
        &self.words[number * self.width..][..self.width]
    }

    pub fn iter(&self) -> impl Iterator<Item = &[Word]> {
        self.words.chunks_exact(self.width)
    }

    #[inline]
    pub fn last_word(&self, number: usize) -> Word {
        self.words[(number + 1) * self.width - 1]
    }

    #[inline]
    pub fn last_word_mut(&mut self, number: usize) -> &mut Word {
        &mut self.words[(number + 1) * self.width - 1]
    }

    /// The numbers of the rows in the order of their keys, as Ints, if that takes no sorting.
    pub fn in_order(&self) -> Option<impl Iterator<Item = u32>> {
        let Index::Array(places) = &self.index else { return None };
        Some(places.numbers.iter().copied().filter(|&number| number != ABSENT))
    }

    /// The number of a row that has this key and passes `confirm`, which only tells repeated keys apart.
    #[inline(always)]
    pub fn find(&self, key: &[Word], confirm: impl Fn(usize) -> bool) -> Option<usize> {
        unrolled!(key, {
            let matches = |number: usize| {
                let stored = &self.words[number * self.width..][..key.len()];
                stored.iter().zip(key).fold(0, |difference, (a, b)| difference | a ^ b) == 0
                    && confirm(number)
            };
            match &self.index {
                Index::Array(places) => Some(places.numbers[places.axes.index(key)?])
                    .filter(|&number| number != ABSENT)
                    .map(|number| number as usize),
                Index::Hashed(numbers) => {
                    numbers.find(hash(key), |&number| matches(number as usize)).map(|&number| number as usize)
                }
                Index::None => (0..self.len).find(|&number| matches(number)),
            }
        })
    }

    /// Makes sure that this key can be pushed.
    #[inline(always)]
    pub fn make_room(&mut self, key: &[Word]) -> Result<()> {
        if self.words.capacity() - self.words.len() < self.width {
            self.lengthen()?;
        }
        let has_room = match &self.index {
            Index::None => self.len < MOST_UNINDEXED,
            Index::Array(places) => places.axes.index(key).is_some(),
            // In a table that is over half full, too many probes would lead to the wrong row.
            Index::Hashed(numbers) => 7 * self.len < 4 * numbers.capacity(),
        };
        if has_room { Ok(()) } else { self.index_again(key) }
    }

    /// Adds a row, after `make_room`, and gives its number.
    #[inline(always)]
    pub fn push(&mut self, key: &[Word], others: &[Word]) -> usize {
        debug_assert_eq!((key.len(), key.len() + others.len()), (self.key_len, self.width));
        unrolled!(key, {
            self.index.enter(key, self.len);
            self.words.extend_from_slice(key);
        });
        self.words.extend_from_slice(others);
        self.len += 1;
        self.len - 1
    }

    #[cold]
    fn lengthen(&mut self) -> Result<()> {
        let more = self.len.max(4).min(ABSENT as usize - self.len);
        if more == 0 {
            return Err(Error::limit(format!("a table cannot have more than {ABSENT} entries")));
        }
        limits::reserve((8 * self.width * more) as u64)?;
        self.words.reserve_exact(self.width * more);
        Ok(())
    }

    /// A hash table could grow by itself, but it would read the rows at random, and could not be stopped.
    #[cold]
    fn index_again(&mut self, new: &[Word]) -> Result<()> {
        limits::reserve(4 * PLACES_EACH * self.len as u64)?;
        let mut index = match self.dense_bounds(new) {
            Some(bounds) => {
                let numbers = vec![ABSENT; bounds.volume() as usize];
                Index::Array(Box::new(Places { axes: bounds.axes(), numbers, bounds }))
            }
            None => Index::Hashed(HashTable::with_capacity(3 * self.len)),
        };
        for (number, row) in self.iter().enumerate() {
            limits::spend(2)?;
            let key = &row[..self.key_len];
            unrolled!(key, index.enter(key, number));
        }
        self.index = index;
        Ok(())
    }

    /// A box for the keys and a new one, if it is small enough for an array.
    fn dense_bounds(&self, new: &[Word]) -> Option<Bounds> {
        let is_dense = |bounds: &Bounds| bounds.volume() <= PLACES_EACH * self.len as u64;
        let mut bounds = (!self.may_repeat && self.key_len <= MOST_AXES).then(|| Bounds::of_key(new))?;
        if let Index::Array(places) = &self.index {
            return Some(bounds.union(&places.bounds).padded_beyond(&places.bounds)).filter(is_dense);
        }
        for rows in self.words.chunks(256 * self.width) {
            rows.chunks_exact(self.width).for_each(|row| bounds.include(row));
            bounds = Some(bounds).filter(is_dense)?;
        }
        Some(bounds)
    }
}

impl Index {
    #[inline(always)]
    fn enter(&mut self, key: &[Word], number: usize) {
        match self {
            Index::None => {}
            Index::Array(places) => {
                let place = places.axes.index(key).expect("the box holds the key");
                places.numbers[place] = number as u32;
            }
            Index::Hashed(numbers) => {
                numbers.insert_unique(hash(key), number as u32, |_| unreachable!("the index has room"));
            }
        }
    }
}

#[inline(always)]
pub fn hash(words: &[Word]) -> Word {
    let mut hasher = FixedState::default().build_hasher();
    words.iter().for_each(|&word| hasher.write_u64(word));
    hasher.finish()
}
