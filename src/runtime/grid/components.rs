//! The edge-connected parts of a Grid, by flooding a word at a time.

use smallvec::SmallVec;

use super::Grid;
use super::bitmap::{Bitmap, Held};
use super::small::{self, Small};
use crate::base::error::Result;
use crate::base::limits;
use crate::ir::types::Type;
use crate::runtime::flood::{Bands, Edges};
use crate::runtime::{List, Value};

impl Grid {
    /// In ascending order, each where it is on the board.
    #[inline]
    pub fn components(&self) -> Result<List> {
        let mut parts = List::with_capacity(Type::GRID, 6)?;
        let Some(Small { cells, stride }) = self.small() else {
            flood_words(self.bitmap(), &mut parts)?;
            return Ok(parts);
        };
        for cells in edges(small::first_column(stride), stride).components(cells) {
            limits::spend(16)?;
            parts.push(Value::new(Small { cells, stride }.grid(), Type::GRID))?;
        }
        Ok(parts)
    }
}

/// Those within one word, in which rows start at `row_starts`.
#[inline(always)]
pub(super) fn edges(row_starts: u64, stride: usize) -> Bands<1> {
    Bands { next: !(row_starts >> 1), others: [if stride < 64 { (stride as u32, u64::MAX) } else { (0, 0) }] }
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
                let found = edges(starts, stride).flood(seeds & rest[index], rest[index]);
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
