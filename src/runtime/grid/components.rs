//! The edge-connected parts of a Grid, by flooding a word at a time.

use smallvec::SmallVec;

use super::Grid;
use super::bitmap::{Bitmap, Held};
use super::small::{self, Small};
use crate::error::Result;
use crate::limits;
use crate::runtime::{List, Value, bits};
use crate::types::Type;

impl Grid {
    /// In ascending order, each where it is on the board.
    #[inline]
    pub fn components(&self) -> Result<List> {
        let mut parts = List::with_capacity(Type::GRID, 6)?;
        let Some(Small { cells: mut rest, stride }) = self.small() else {
            flood_words(self.bitmap(), &mut parts)?;
            return Ok(parts);
        };
        let row_starts = small::first_column(stride);
        let (across, down) = (rest & rest << 1 & !row_starts, rest & rest << stride);
        let joined = across | across >> 1 | down | down >> stride;
        while rest != 0 {
            limits::spend(16)?;
            let seed = rest & rest.wrapping_neg();
            let cells =
                if seed & joined == 0 { seed } else { flood(seed, rest & joined, row_starts, stride) };
            parts.push(Value::new(Small { cells, stride }.grid(), Type::GRID))?;
            rest ^= cells;
        }
        Ok(parts)
    }
}

/// The `cells` that are joined to `seeds` within one word, in which rows start at `row_starts`.
#[inline]
fn flood(seeds: u64, cells: u64, row_starts: u64, stride: usize) -> u64 {
    let has_left = cells & cells << 1 & !row_starts;
    let has_right = has_left >> 1;
    let (vertical, stride) = if stride < 64 { (cells, stride) } else { (0, 0) };
    let step = |part: u64| {
        let part = part | (part << stride | part >> stride) & vertical | part >> 1 & has_right;
        // A carry runs from each cell to the right end of its run.
        part | ((part & has_right).wrapping_add(has_right) ^ has_right)
    };
    bits::saturate(seeds, cells, step)
}

fn flood_words(board: Bitmap<Held>, parts: &mut List) -> Result<()> {
    let Bitmap { stride, skip, .. } = board;
    let room = 64 * skip..64 * (skip + board.words.len());
    let (mut rest, mut part) =
        (Bitmap::blank(stride, room.clone())?.words, Bitmap::blank(stride, room)?.words);
    rest.copy_from_slice(&board.words);
    let row_starts = |index: usize| {
        small::first_column(stride)
            .unbounded_shl((stride - 1 - (64 * (skip + index) + stride - 1) % stride) as u32)
    };
    // Words to visit, each with the cells of it that the flood has reached.
    let mut pending = SmallVec::<[(usize, u64); 16]>::new();
    for first in 0..rest.len() {
        while rest[first] != 0 {
            let mut last = first;
            pending.push((first, rest[first] & rest[first].wrapping_neg()));
            while let Some((index, seeds)) = pending.pop() {
                limits::spend(24)?;
                let starts = row_starts(index);
                let found = flood(seeds & rest[index], rest[index], starts, stride);
                rest[index] ^= found;
                part[index] |= found;
                last = last.max(index);
                let (down, up) =
                    (u128::from(found) << (stride % 64), u128::from(found) << (64 - stride % 64));
                let (below, above) = (index + stride / 64, index.wrapping_sub(stride / 64));
                let reached = [
                    (index + 1, found >> 63 & !row_starts(index + 1)),
                    (index.wrapping_sub(1), (found & !starts) << 63),
                    (below, down as u64),
                    (below + 1, (down >> 64) as u64),
                    (above, (up >> 64) as u64),
                    (above.wrapping_sub(1), up as u64),
                ];
                for (index, seeds) in reached {
                    if rest.get(index).is_some_and(|cells| cells & seeds != 0) {
                        pending.push((index, seeds));
                    }
                }
            }
            let grid = Bitmap { stride, skip: skip + first, words: &part[first..=last] }.grid()?;
            parts.push(Value::new(grid, Type::GRID))?;
            part[first..=last].fill(0);
        }
    }
    Ok(())
}
