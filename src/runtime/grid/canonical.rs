//! One representative of a shape's shifts, turns and flips.
//!
//! It touches row 0 and column 0 and is at least as wide as it is high. Of the four or eight such
//! images it is the least, when its bits are read as one number.

use std::cmp::Ordering;

use super::Grid;
use super::bitmap::{Bitmap, Held};
use super::small::{self, Small};
use crate::base::error::Result;
use crate::base::limits;
use crate::runtime::bits;

impl Grid {
    #[inline]
    pub fn canonical(&self) -> Result<Grid> {
        if self.is_empty() {
            return Ok(Grid::EMPTY);
        }
        limits::spend(20)?;
        let in_word = self.small().or_else(|| raised(self.bitmap()));
        match in_word.and_then(|shape| {
            bits::with_bit_instructions(
                #[inline(always)]
                || least_in_word(shape),
            )
        }) {
            Some(least) if least.cells >> small::CAPACITY == 0 => Ok(least.grid()),
            Some(Small { cells, stride }) => Bitmap { stride, skip: 0, words: &[cells][..] }.grid(),
            None => least_image(self.bitmap()),
        }
    }
}

/// The cells moved up to row 0, if they then fit in 64 bits.
fn raised(bitmap: Bitmap<Held>) -> Option<Small> {
    let start = bitmap.rows().start * bitmap.stride;
    (bitmap.span().end - start <= 64 && bitmap.stride <= small::MAX_STRIDE)
        .then(|| Small { cells: bitmap.window(start as i64), stride: bitmap.stride })
}

/// `None` if the rectangle around the cells has more than 64.
#[inline(always)]
fn least_in_word(shape: Small) -> Option<Small> {
    let Small { cells, stride } = shape;
    if cells.is_power_of_two() {
        return Some(Small { cells: 1, stride: 1 });
    }
    let columns = shape.columns();
    let (top, bottom) = (cells.trailing_zeros() / stride as u32, cells.ilog2() / stride as u32);
    let (height, width) = ((bottom - top + 1) as usize, columns.len());
    if height * width > 64 {
        return None;
    }
    let cells = cells >> (top as usize * stride + columns.start);
    let (short, long) = (height.min(width), height.max(width));
    // The least mirror image of the one whose rows are `line` and its shifts by `step`.
    let least = |line: u64, step: usize| {
        let (mut upright, mut flipped) = (0u64, 0u64);
        for index in 0..short {
            let row = bits::extract(cells >> (index * step), line);
            upright |= row << (index * long);
            flipped = flipped.unbounded_shl(long as u32) | row;
        }
        let half_turn = |image: u64| image.reverse_bits() >> (64 - height * width);
        upright.min(flipped).min(half_turn(upright)).min(half_turn(flipped))
    };
    let (row, column) = ((bits::low_bits(width), stride), (small::first_column(stride), 1));
    let (line, step) = std::hint::select_unpredictable(width > height, row, column);
    let mut cells = least(line, step);
    if width == height {
        cells = cells.min(least(row.0, row.1));
    }
    Some(Small { cells, stride: long })
}

fn least_image(shape: Bitmap<Held>) -> Result<Grid> {
    let (rows, columns) = (shape.rows(), shape.columns());
    let (short, long) = (rows.len().min(columns.len()), rows.len().max(columns.len()));
    let corner = rows.start * shape.stride + columns.start;
    // The least mirror image of the one whose rows are `down` bits apart in the shape, and its columns `across`.
    let least = |down: usize, across: usize| {
        let (mut upright, mut flipped) =
            (Bitmap::blank(long, 0..short * long)?, Bitmap::blank(long, 0..short * long)?);
        let (line, per_window) = (small::first_column(across), 64usize.div_ceil(across));
        for row in 0..short {
            let mut column = 0;
            while column < long {
                limits::spend(4)?;
                let window = shape.window((corner + row * down + column * across) as i64);
                let cells = bits::extract(window, line) & bits::low_bits(long - column);
                upright.paint(row * long + column, cells);
                flipped.paint((short - 1 - row) * long + column, cells);
                column += per_window;
            }
        }
        lower_to_half_turn(&mut upright, short * long)?;
        lower_to_half_turn(&mut flipped, short * long)?;
        Ok(lesser(upright, flipped))
    };
    let image: Result<Bitmap> = match columns.len().cmp(&rows.len()) {
        Ordering::Greater => least(shape.stride, 1),
        Ordering::Less => least(1, shape.stride),
        Ordering::Equal => Ok(lesser(least(shape.stride, 1)?, least(1, shape.stride)?)),
    };
    image?.grid()
}

#[inline]
fn lesser(a: Bitmap, b: Bitmap) -> Bitmap {
    if a.words.iter().rev().le(b.words.iter().rev()) { a } else { b }
}

/// Turns an image of `area` bits half round, if that makes it less.
#[inline]
fn lower_to_half_turn(image: &mut Bitmap, area: usize) -> Result<()> {
    let turned = (0..image.words.len())
        .map(|index| image.window(area as i64 - 64 * (index as i64 + 1)).reverse_bits());
    if turned.clone().rev().lt(image.words.iter().rev().copied()) {
        let mut result = Bitmap::blank(image.stride, 0..area)?;
        result.words.iter_mut().zip(turned).for_each(|(word, turned)| *word = turned);
        *image = result;
    }
    Ok(())
}
