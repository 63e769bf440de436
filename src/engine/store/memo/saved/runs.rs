//! The cells of a dense table in a form that does not depend on how the table is laid out.

use crate::base::error::Result;
use crate::engine::game::Key;
use crate::engine::store::block;
use crate::engine::store::block::{malformed, put, put_words, take, take_width, take_words};

/// Positions whose keys are evenly spaced. In a block it is the number of words in a key, the first key, the
/// steps, the number of cells, their width, and the cells.
///
/// A cell is 0 if nothing is known. Otherwise it is the value plus 1, or 1 for a loss and 2 for a win. A run
/// without cells says how far the table goes.
pub struct Run<'a> {
    pub first: Key,
    /// What each word of the key gains from one cell to the next, in two's complement.
    pub steps: Key,
    pub width: usize,
    pub cells: &'a [u8],
}

impl<'a> Run<'a> {
    pub fn along(axis: usize, first: Key, width: usize, cells: &'a [u8]) -> Run<'a> {
        Run { steps: (0..first.len()).map(|word| (word == axis).into()).collect(), first, width, cells }
    }

    pub fn put(&self, block: &mut Vec<u8>) {
        put_words(block, &self.first);
        self.steps.iter().chain(&[self.len(), self.width as u64]).for_each(|&number| put(block, number));
        block.extend_from_slice(self.cells);
    }

    pub fn take(block: &mut &'a [u8]) -> Result<Run<'a>> {
        let first = take_words(block)?;
        let steps = first.iter().map(|_| take(block)).collect::<Result<_>>()?;
        let (len, width) = (take(block)? as usize, take_width(block)?);
        let cells = block.split_off(..len.saturating_mul(width)).ok_or_else(malformed)?;
        Ok(Run { first, steps, width, cells })
    }

    fn len(&self) -> u64 {
        (self.cells.len() / self.width) as u64
    }

    pub fn last(&self) -> Key {
        let far =
            |(word, step): (&u64, &u64)| word.wrapping_add(step.wrapping_mul(self.len().saturating_sub(1)));
        self.first.iter().zip(&self.steps).map(far).collect()
    }

    /// Visits each key whose cell is not 0, with the cell less 1.
    pub fn for_each(&self, mut visit: impl FnMut(&[u64], u64) -> Result<()>) -> Result<()> {
        let mut key = self.first.clone();
        for cell in block::cells(self.width, self.cells) {
            cell.checked_sub(1).map_or(Ok(()), |entry| visit(&key, entry.into()))?;
            key.iter_mut().zip(&self.steps).for_each(|(word, step)| *word = word.wrapping_add(*step));
        }
        Ok(())
    }
}

/// Reads a stretch of a box, in which the last axis varies fastest: the number of axes, their extents, the index of
/// the first cell, the width, and cells.
pub fn of_stretch(mut block: &[u8], visit: &mut dyn FnMut(Run) -> Result<()>) -> Result<()> {
    let (extents, mut index, width) = (take_words(&mut block)?, take(&mut block)?, take_width(&mut block)?);
    let corner: Option<Key> = extents.iter().map(|extent| extent.checked_sub(1)).collect();
    let (last, corner) = extents.len().checked_sub(1).zip(corner).ok_or_else(malformed)?;
    visit(Run::along(last, corner, width, &[]))?;
    while !block.is_empty() {
        let first = key_at(index, &extents);
        let count = (extents[last] - first[last]).min(block.len() as u64);
        let (row, rest) = block.split_at(block.len().min(count as usize * width));
        visit(Run::along(last, first, width, row))?;
        (block, index) = (rest, index.wrapping_add(count));
    }
    Ok(())
}

/// The key of the cell with this index in a box whose last axis varies fastest.
pub fn key_at(mut index: u64, extents: &[u64]) -> Key {
    let mut key = Key::from_slice(extents);
    key.iter_mut().rev().for_each(|word| (*word, index) = (index % *word, index / *word));
    key
}
