//! One representative of a shape's shifts, turns and flips.
//!
//! It touches row 0 and column 0 and is at least as wide as it is high. Of the four or eight such
//! images it is the least, when its bits are read as one number.

use super::Grid;
use super::bitmap::{Bitmap, Held, Segment};
use super::small::{self, Small};
use crate::error::Result;
use crate::limits;
use crate::runtime::bits;

impl Grid {
    #[inline]
    pub fn canonical(&self) -> Result<Grid> {
        if self.is_empty() {
            return Ok(Grid::EMPTY);
        }
        limits::spend(20)?;
        match self.small().or_else(|| raised(self.bitmap())).and_then(least_in_word) {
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
#[inline]
fn least_in_word(shape: Small) -> Option<Small> {
    let Small { cells, stride } = shape;
    let columns = shape.columns();
    let (top, bottom) = (cells.trailing_zeros() / stride as u32, cells.ilog2() / stride as u32);
    let (height, width) = ((bottom - top + 1) as usize, columns.len());
    if height * width > 64 {
        return None;
    }
    let cells = cells >> (top as usize * stride + columns.start);
    let (short, long) = (height.min(width), height.max(width));
    // The image whose rows are `line` and its shifts by `step`, or the least of its three mirror images.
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
    let mut least: Option<Bitmap> = None;
    for transposed in [false, true] {
        if long != if transposed { rows.len() } else { columns.len() } {
            continue;
        }
        let mut upright = Bitmap::blank(long, 0..short * long)?;
        for Segment { row, column, cells } in shape.segments() {
            limits::spend(8)?;
            let (row, column) = (row - rows.start, column - columns.start);
            if transposed {
                bits::ones(cells).for_each(|bit| upright.paint((column + bit) * long + row, 1));
            } else {
                upright.paint(row * long + column, cells);
            }
        }
        let flipped = upside_down(&upright, short)?;
        let images = [half_turn(&upright, short)?, half_turn(&flipped, short)?, upright, flipped];
        least = images.into_iter().chain(least).min_by(|a, b| a.words.iter().rev().cmp(b.words.iter().rev()));
    }
    least.expect("one side is the longer").grid()
}

fn upside_down(image: &Bitmap, height: usize) -> Result<Bitmap> {
    let width = image.stride;
    let mut result = Bitmap::blank(width, 0..height * width)?;
    for row in 0..height {
        for column in (0..width).step_by(64) {
            let cells = image.window((row * width + column) as i64) & bits::low_bits(width - column);
            result.paint((height - 1 - row) * width + column, cells);
        }
    }
    Ok(result)
}

fn half_turn(image: &Bitmap, height: usize) -> Result<Bitmap> {
    let area = height * image.stride;
    let mut result = Bitmap::blank(image.stride, 0..area)?;
    for (word, index) in result.words.iter_mut().zip(1..) {
        *word = image.window(area as i64 - 64 * index).reverse_bits();
    }
    Ok(result)
}
