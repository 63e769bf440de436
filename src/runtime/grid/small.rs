//! Grids that fit in a word.

use std::ops::Range;

use super::Grid;
use crate::runtime::bits::{self, Operation, Storage};

/// The bits of cells in an inline word. Below them are six bits of stride, and the inline mark.
pub const CAPACITY: usize = 57;
pub const MAX_STRIDE: usize = 63;

#[derive(Clone, Copy)]
pub struct Small {
    pub cells: u64,
    pub stride: usize,
}

impl Small {
    #[inline]
    pub fn of_word(word: u64) -> Small {
        Small { cells: word >> (64 - CAPACITY), stride: (word >> 1) as usize & MAX_STRIDE }
    }

    /// The cells must fit in [`CAPACITY`] bits.
    #[inline]
    pub const fn grid(self) -> Grid {
        Grid(Storage::inline(self.word()))
    }

    #[inline(always)]
    pub const fn word(self) -> u64 {
        self.cells << (64 - CAPACITY) | (self.stride as u64) << 1 | 1
    }

    /// From the first column that has a cell to the last.
    #[inline]
    pub fn columns(self) -> Range<usize> {
        // Folds the rows on to the first, in a fixed number of steps so that there is no branch to mispredict.
        let folded =
            (0..6).fold(self.cells, |cells, step| cells | cells.unbounded_shr((self.stride as u32) << step));
        let columns = folded & bits::low_bits(self.stride);
        columns.trailing_zeros() as usize..64 - columns.leading_zeros() as usize
    }

    #[inline]
    pub fn normalised(self) -> Small {
        if self.cells & first_column(self.stride) << (self.stride - 1) != 0 {
            return self;
        }
        self.narrowed(self.columns().end.max(1))
    }

    /// The first `width` columns, with that as their stride.
    #[inline]
    pub fn narrowed(self, width: usize) -> Small {
        Small { cells: bits::extract(self.cells, in_columns(self.stride, 0..width)), stride: width }
    }

    /// `None` if the result may not fit in a word.
    #[inline]
    pub fn combine(self, operation: Operation, other: Small) -> Option<Small> {
        let stride = if operation.can_add() { self.stride.max(other.stride) } else { self.stride };
        Some(Small { cells: operation.apply(self.with_stride(stride)?, other.with_stride(stride)?), stride })
    }

    /// The cells in the first `stride` columns, if they fit in a word with that stride.
    #[inline]
    fn with_stride(self, stride: usize) -> Option<u64> {
        if stride == self.stride {
            return Some(self.cells);
        }
        if stride < self.stride {
            return Some(self.narrowed(stride).cells);
        }
        let (mut rest, mut spread, mut at) = (self.cells, 0, 0);
        while rest != 0 {
            let row = rest & bits::low_bits(self.stride);
            if at >= CAPACITY || row >> (CAPACITY - at) != 0 {
                return None;
            }
            spread |= row << at;
            (rest, at) = (rest >> self.stride, at + stride);
        }
        Some(spread)
    }
}

/// The bits of column 0 in a word that starts a row.
#[inline]
pub fn first_column(stride: usize) -> u64 {
    static MASKS: [u64; 65] = {
        let mut masks = [1; 65];
        let mut stride = 1;
        while stride < 64 {
            let mut bit = 0;
            while bit < 64 {
                masks[stride] |= 1 << bit;
                bit += stride;
            }
            stride += 1;
        }
        masks
    };
    MASKS[stride.min(64)]
}

/// The bits of some columns in a word that starts a row.
#[inline]
pub fn in_columns(stride: usize, columns: Range<usize>) -> u64 {
    first_column(stride).wrapping_mul(bits::low_bits(columns.end) & !bits::low_bits(columns.start))
}
