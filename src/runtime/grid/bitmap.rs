//! Grids of any size. As an object, one is its stride, its skip and then its words.

use std::ops::{Deref, Range};

use smallvec::SmallVec;

use super::Grid;
use super::small::{self, Small};
use crate::base::error::Result;
use crate::base::limits;
use crate::runtime::bits::{self, Operation, Storage};

/// Boards of up to 512 cells are worked on without allocating.
pub type Buffer = SmallVec<[u64; 8]>;

#[derive(Clone, Copy)]
pub struct Bitmap<W = Buffer> {
    pub stride: usize,
    /// The zero words that are left out before `words`, so that a small piece of a large board is small.
    pub skip: usize,
    pub words: W,
}

/// The words of a Grid, of which neither the first nor the last is zero.
#[derive(Clone, Copy)]
pub enum Held<'a> {
    Inline(u64),
    Object(&'a [u64]),
}

impl Deref for Held<'_> {
    type Target = [u64];

    #[inline]
    fn deref(&self) -> &[u64] {
        match self {
            Held::Inline(0) => &[],
            Held::Inline(word) => std::slice::from_ref(word),
            Held::Object(words) => words,
        }
    }
}

/// Some cells of one row: bit 0 of `cells` is the one at `column`, and is set.
#[derive(Clone, Copy)]
pub struct Segment {
    pub row: usize,
    pub column: usize,
    pub cells: u64,
}

impl Grid {
    #[inline]
    pub(super) fn bitmap(&self) -> Bitmap<Held<'_>> {
        if let Some(Small { cells, stride }) = self.small() {
            return Bitmap { stride, skip: 0, words: Held::Inline(cells) };
        }
        let words = self.0.words();
        Bitmap { stride: words[0] as usize, skip: words[1] as usize, words: Held::Object(&words[2..]) }
    }
}

impl Bitmap {
    /// Without cells, but with room for these bits.
    #[inline]
    pub fn blank(stride: usize, room: Range<usize>) -> Result<Bitmap> {
        let skip = room.start / 64;
        let len = room.end.div_ceil(64) - skip;
        limits::reserve(8 * len as u64)?;
        let words = if len <= 8 { Buffer::from_buf_and_len([0; 8], len) } else { vec![0; len].into() };
        Ok(Bitmap { stride, skip, words })
    }

    /// Adds `cells`, whose bit 0 goes to bit `at`.
    #[inline]
    pub fn paint(&mut self, at: usize, cells: u64) {
        let (index, shifted) = (at / 64 - self.skip, u128::from(cells) << (at % 64));
        self.words[index] |= shifted as u64;
        if let Some(next) = self.words.get_mut(index + 1) {
            *next |= (shifted >> 64) as u64;
        }
    }
}

impl<W: Deref<Target = [u64]>> Bitmap<W> {
    #[inline]
    pub fn grid(&self) -> Result<Grid> {
        let Some(start) = self.words.iter().position(|&word| word != 0) else { return Ok(Grid::EMPTY) };
        let (stride, skip) = (self.stride, self.skip + start);
        match self.words[start..bits::trimmed_len(&self.words)] {
            [cells] if skip == 0 && cells >> small::CAPACITY == 0 && stride <= small::MAX_STRIDE => {
                Ok(Small { cells, stride }.grid())
            }
            ref words => Storage::of_words(&[stride as u64, skip as u64], words).map(Grid),
        }
    }

    /// Bits `64 * index` and on.
    #[inline]
    pub fn word(&self, index: usize) -> u64 {
        self.words.get(index.wrapping_sub(self.skip)).copied().unwrap_or(0)
    }

    /// The 64 bits from `at` on, which may be negative.
    #[inline]
    pub fn window(&self, at: i64) -> u64 {
        let (low, high) = (self.word((at >> 6) as usize), self.word(((at >> 6) + 1) as usize));
        ((u128::from(high) << 64 | u128::from(low)) >> (at & 63)) as u64
    }
}

impl Bitmap<Held<'_>> {
    /// From the bit of the first cell to that of the last.
    #[inline]
    pub fn span(self) -> Range<usize> {
        let (Some(first), Some(last)) = (self.words.first(), self.words.last()) else { return 0..0 };
        let end = 64 * (self.skip + self.words.len()) - last.leading_zeros() as usize;
        64 * self.skip + first.trailing_zeros() as usize..end
    }

    /// From the first row that has a cell to the last.
    pub fn rows(self) -> Range<usize> {
        let span = self.span();
        span.start / self.stride..span.end.div_ceil(self.stride)
    }

    #[inline]
    pub fn reaches_last_column(self) -> bool {
        let marks = small::first_column(self.stride);
        // The first bit of a word that is in that column. Most Grids start at word 0, and need no division.
        let first = |word: usize| self.stride - 1 - if word == 0 { 0 } else { 64 * word % self.stride };
        self.words
            .iter()
            .zip(self.skip..)
            .any(|(cells, word)| cells & marks.unbounded_shl(first(word) as u32) != 0)
    }

    /// With its width as its stride. There must be a cell.
    #[inline(never)]
    pub fn narrowed(self) -> Result<Grid> {
        self.with_stride(self.columns().end)?.grid()
    }

    /// From the first column that has a cell to the last. There must be a cell.
    pub fn columns(self) -> Range<usize> {
        self.segments().fold(self.stride..0, |columns, Segment { column, cells, .. }| {
            columns.start.min(column)..columns.end.max(column + 64 - cells.leading_zeros() as usize)
        })
    }

    /// All the cells, in order.
    #[inline]
    pub fn segments(self) -> impl Iterator<Item = Segment> {
        let (mut next_word, mut rest) = (0, 0u64);
        std::iter::from_fn(move || {
            while rest == 0 {
                rest = *self.words.get(next_word)?;
                next_word += 1;
            }
            let offset = rest.trailing_zeros();
            let bit = 64 * (self.skip + next_word - 1) + offset as usize;
            let (row, column) = (bit / self.stride, bit % self.stride);
            let cells = rest >> offset & bits::low_bits(self.stride - column);
            rest ^= cells << offset;
            Some(Segment { row, column, cells })
        })
    }

    /// The cells in the first `stride` columns.
    pub fn with_stride(self, stride: usize) -> Result<Bitmap> {
        let (span, old) = (self.span(), self.stride);
        let moved = |bit: usize| bit / old * stride + (bit % old).min(stride);
        let mut result = Bitmap::blank(stride, moved(span.start)..moved(span.end))?;
        for Segment { row, column, cells } in self.segments().filter(|segment| segment.column < stride) {
            limits::spend(4)?;
            result.paint(row * stride + column, cells & bits::low_bits(stride - column));
        }
        Ok(result)
    }

    #[inline(always)]
    pub fn combine(self, operation: Operation, other: Self) -> Result<Grid> {
        // A piece that is taken from a board of two words, as most are that need more than one, seldom empties either.
        if let Held::Object(&[low, high]) = self.words
            && self.stride == other.stride
            && !operation.can_add()
            && let words = [
                operation.apply(low, other.word(self.skip)),
                operation.apply(high, other.word(self.skip + 1)),
            ]
            && words[0] != 0
            && words[1] != 0
        {
            return Storage::of_words(&[self.stride as u64, self.skip as u64], &words).map(Grid);
        }
        self.combine_any(operation, other)
    }

    fn combine_any(self, operation: Operation, other: Self) -> Result<Grid> {
        if self.stride == other.stride {
            combine_aligned(&self, operation, &other)
        } else if self.stride < other.stride && operation.can_add() {
            combine_aligned(&self.with_stride(other.stride)?, operation, &other)
        } else {
            combine_aligned(&self, operation, &other.with_stride(self.stride)?)
        }
    }
}

/// Combines two bitmaps of one stride.
fn combine_aligned(
    a: &Bitmap<impl Deref<Target = [u64]>>,
    operation: Operation,
    b: &Bitmap<impl Deref<Target = [u64]>>,
) -> Result<Grid> {
    let (left, right) = (a.skip..a.skip + a.words.len(), b.skip..b.skip + b.words.len());
    let words = if !operation.can_add() || right.is_empty() {
        left
    } else if left.is_empty() {
        right
    } else {
        left.start.min(right.start)..left.end.max(right.end)
    };
    let mut result = Bitmap::blank(a.stride, 64 * words.start..64 * words.end)?;
    for (word, index) in result.words.iter_mut().zip(words) {
        *word = operation.apply(a.word(index), b.word(index));
    }
    result.grid()
}
