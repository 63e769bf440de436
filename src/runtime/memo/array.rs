//! A cell for each key in a box, which generated code reads and writes. See `lower::memo`.
//!
//! A cell holds a *code*: [`UNKNOWN`], [`ELSEWHERE`], or a result plus the [`bias`] of its type.

use crate::base::error::Result;
use crate::base::limits;
use crate::ir::types::Type;
use crate::runtime::Word;
use crate::runtime::bounds::{Axes, Bounds};

pub const UNKNOWN: Word = 0;
/// The result has no code of the cell's width, or the key has no cell.
pub const ELSEWHERE: Word = 1;
pub const FIRST_RESULT: Word = 2;

/// For Ints, it lets four bytes hold numbers of either sign, and leaves no round number without a code.
pub fn bias(result: Type) -> Word {
    if result == Type::BOOL { FIRST_RESULT } else { (1 << 30) + 12_345 }
}

#[repr(C)]
pub struct Array {
    /// Into `bytes`. The last number of a key varies fastest.
    pub cells: *mut u8,
    /// The bytes of a cell: 1 for Bools, else 4 or 8.
    pub width: usize,
    /// How many codes of that width are results.
    pub codes: Word,
    /// How many cells have a result.
    pub filled: u64,
    pub axes: Axes,
    /// `None` if there are no cells.
    pub(super) bounds: Option<Bounds>,
    bytes: Vec<u8>,
}

impl Array {
    pub(super) fn empty(width: usize) -> Array {
        let codes = (Word::MAX >> (64 - 8 * width)) - FIRST_RESULT + 1;
        let (cells, axes) = (std::ptr::null_mut(), Axes::default());
        Array { cells, width, codes, filled: 0, axes, bounds: None, bytes: Vec::new() }
    }

    /// A copy with at least the same keys and the same width.
    pub(super) fn enlarged(&self, bounds: Bounds, width: usize) -> Result<Array> {
        let mut new = Array { filled: self.filled, axes: bounds.axes(), ..Array::empty(width) };
        let (size, last) = (bounds.volume() * width as u64, bounds.0.len() - 1);
        limits::reserve(size)?;
        (new.bytes, new.bounds) = (vec![0; size as usize], Some(bounds));
        new.cells = new.bytes.as_mut_ptr();
        let Axes { least, extents } = self.axes;
        let (run, mut key) = (extents[last].max(1) as usize, least);
        for (number, old) in self.bytes.chunks(run * self.width).enumerate() {
            limits::spend(run as u64 / 4 + 4)?;
            let start = new.index(&key[..=last]).expect("the new box holds the old");
            // Pages that are never written take no memory.
            if old.iter().fold(0, |any, byte| any | byte) != 0 {
                match width == self.width {
                    true => new.bytes[start * width..][..old.len()].copy_from_slice(old),
                    false => (0..run).for_each(|at| new.set(start + at, self.get(number * run + at))),
                }
            }
            for axis in (0..last).rev() {
                key[axis] = key[axis].wrapping_add(1);
                if key[axis].wrapping_sub(least[axis]) < extents[axis] {
                    break;
                }
                key[axis] = least[axis];
            }
        }
        Ok(new)
    }

    #[inline]
    pub(super) fn index(&self, key: &[Word]) -> Option<usize> {
        self.axes.index(key)
    }

    pub(super) fn fits(&self, code: Word) -> bool {
        code.wrapping_sub(FIRST_RESULT) < self.codes
    }

    /// Stores the code if the key has a cell that can hold it. If not, the result must be kept elsewhere.
    #[inline]
    pub(super) fn offer(&mut self, key: &[Word], code: Word) -> bool {
        let Some(index) = self.index(key) else { return false };
        let fits = self.fits(code);
        self.set(index, if fits { code } else { ELSEWHERE });
        self.filled += u64::from(fits);
        fits
    }

    pub(super) fn get(&self, index: usize) -> Word {
        self.bytes[index * self.width..][..self.width]
            .iter()
            .rev()
            .fold(0, |code, &byte| code << 8 | Word::from(byte))
    }

    fn set(&mut self, index: usize, code: Word) {
        self.bytes[index * self.width..][..self.width].copy_from_slice(&code.to_le_bytes()[..self.width]);
    }
}
