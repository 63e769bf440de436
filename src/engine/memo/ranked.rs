//! A dense table for keys that are short sorted lists, such as a multiset of heaps or the rows of a bar.
//!
//! Such a list, with its longest item first and zeros after its end, is a combination with repetition, and
//! its cell is its rank among those: a sum of binomial coefficients. A position takes one byte.

use std::sync::Arc;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

use crate::error::Result;
use crate::limits;

const PAIRS: usize = 8;
/// Room for any two bytes below 128, and a little more so that the rows fall in different cache sets.
const ROW: usize = (1 << 15) + 48;
const HIGH_BITS: u128 = u128::MAX / 0xff * 0x80;

/// The lists that have a cell.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Extent {
    pub ascending: bool,
    pub len: u32,
    /// The greatest byte.
    pub top: u8,
}

#[derive(Clone)]
pub struct Ranked {
    pub extent: Extent,
    /// The bits that no list in the table has.
    beyond: u128,
    /// What each two neighbouring bytes add to the rank.
    terms: Arc<[u32]>,
    /// A value plus 1, or 0.
    cells: Arc<[AtomicU8]>,
    pub filled: usize,
}

/// A key's bytes from the greatest down, if they are sorted in the given direction and all below 128.
#[inline(always)]
fn descending(key: &[u64], ascending: bool) -> Option<u128> {
    let mut bytes = match *key {
        [low] => u128::from(low),
        [low, high] => u128::from(high) << 64 | u128::from(low),
        _ => return None,
    };
    if ascending {
        bytes = reversed(bytes);
    }
    let sorted = (bytes | HIGH_BITS).wrapping_sub(bytes >> 8) & HIGH_BITS == HIGH_BITS;
    (sorted && bytes & HIGH_BITS == 0).then_some(bytes)
}

#[inline(always)]
fn reversed(bytes: u128) -> u128 {
    bytes.swap_bytes().unbounded_shr(bytes.leading_zeros() & !7)
}

impl Extent {
    pub fn empty(ascending: bool) -> Extent {
        Extent { ascending, len: 0, top: 0 }
    }

    /// The least extent that also holds `key`, if any does.
    pub fn with(self, key: &[u64]) -> Option<Extent> {
        let bytes = descending(key, self.ascending)?;
        Some(Extent {
            len: self.len.max(16 - bytes.leading_zeros() / 8),
            top: self.top.max(bytes as u8),
            ..self
        })
    }

    pub fn cells(self) -> u64 {
        lists(self.len, u32::from(self.top) + 1)
    }
}

/// How many sorted lists of this length have their items among this many kinds. It saturates.
fn lists(len: u32, kinds: u32) -> u64 {
    let count =
        (0..u128::from(len)).fold(1, |count, taken| count * (u128::from(kinds) + taken) / (taken + 1));
    u64::try_from(count).unwrap_or(u64::MAX)
}

impl Ranked {
    /// The extent must have fewer than 2^32 cells.
    pub fn new(extent: Extent) -> Result<Ranked> {
        limits::reserve(extent.cells() + 4 * (PAIRS * ROW) as u64)?;
        // SAFETY: zero is a valid number, and a valid atomic.
        let (mut terms, cells) = unsafe {
            (
                Arc::<[u32]>::new_zeroed_slice(PAIRS * ROW).assume_init(),
                Arc::new_zeroed_slice(extent.cells() as usize).assume_init(),
            )
        };
        let term = |place: usize, byte: u8| {
            extent
                .len
                .checked_sub(place as u32)
                .filter(|&rest| rest > 0)
                .map_or(0, |rest| lists(rest, byte.into()) as u32)
        };
        for (pair, row) in Arc::get_mut(&mut terms).expect("it is new").chunks_mut(ROW).enumerate() {
            for (first, second) in
                (0..=extent.top).flat_map(|first| (0..=first).map(move |second| (first, second)))
            {
                row[usize::from(u16::from_le_bytes([first, second]))] =
                    term(2 * pair, first) + term(2 * pair + 1, second);
            }
        }
        Ok(Ranked { extent, beyond: u128::MAX.unbounded_shl(8 * extent.len), terms, cells, filled: 0 })
    }

    #[inline(always)]
    fn cell(&self, key: &[u64]) -> Option<&AtomicU8> {
        let bytes = descending(key, self.extent.ascending)?;
        self.cell_of(bytes, 4 * key.len())
    }

    #[inline(always)]
    fn cell_of(&self, bytes: u128, pairs: usize) -> Option<&AtomicU8> {
        if bytes & self.beyond != 0 || bytes as u8 > self.extent.top {
            return None;
        }
        let terms: &[u32; PAIRS * ROW] = self.terms.first_chunk()?;
        let mut rank = 0;
        for pair in 0..pairs {
            rank += terms[pair * ROW + ((bytes >> (16 * pair)) as usize & 0x7fff)];
        }
        self.cells.get(rank as usize)
    }

    #[inline(always)]
    pub fn get(&self, key: &[u64]) -> Option<u64> {
        u64::from(self.cell(key)?.load(Relaxed)).checked_sub(1)
    }

    /// Stores a value, if there is a cell for it.
    #[inline]
    pub fn set(&mut self, key: &[u64], value: u64) -> bool {
        let Some((cell, stored)) = self.cell(key).zip(u8::try_from(value + 1).ok()) else { return false };
        let new = cell.load(Relaxed) == 0;
        cell.store(stored, Relaxed);
        self.filled += usize::from(new);
        true
    }

    /// Takes over the values of a table whose extent lies within this one's.
    pub fn absorb(&mut self, smaller: &Ranked) {
        for (bytes, cell) in smaller.used() {
            self.cell_of(bytes, PAIRS).inspect(|place| place.store(cell, Relaxed));
        }
        self.filled += smaller.filled;
    }

    /// Visits each key that has a value.
    pub fn for_each(&self, mut visit: impl FnMut(&[u64], u64) -> Result<()>) -> Result<()> {
        self.used().try_for_each(|(bytes, cell)| {
            let len = 16 - bytes.leading_zeros() as usize / 8;
            let bytes = if self.extent.ascending { reversed(bytes) } else { bytes };
            visit(&[bytes as u64, (bytes >> 64) as u64, 0][..=len / 8], u64::from(cell) - 1)
        })
    }

    /// The cells that are filled, each after its list's bytes from the greatest down.
    fn used(&self) -> impl Iterator<Item = (u128, u8)> {
        let mut list = [0; 16];
        // The lists in the order of their ranks: the last item that can grow does, and those after it start again.
        self.cells.iter().filter_map(move |cell| {
            let (bytes, cell) = (u128::from_le_bytes(list), cell.load(Relaxed));
            let place =
                (1..self.extent.len as usize).rfind(|&place| list[place] < list[place - 1]).unwrap_or(0);
            list[place] += 1;
            list[place + 1..].fill(0);
            (cell != 0).then_some((bytes, cell))
        })
    }
}
