//! The options that a list of amounts gives to a block of neighbouring heaps, whose cells lie side by side.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

use super::Cells;
use crate::error::Result;
use crate::limits;

/// The heaps in a block, for cells of one byte and of two.
const BYTE_LANES: usize = 64;
const SHORT_LANES: usize = 8;
/// Room for any cell of two bytes, and a little more so that the rows fall in different cache sets.
const ROW: usize = (1 << 16) + 576;
/// A plane has a bit for each of eight values, and this many stay in registers.
const PLANES_AT_ONCE: usize = 8;

type Plane = [u8; BYTE_LANES];

#[derive(Default)]
pub struct Block {
    heaps: Range<usize>,
    /// Which amounts it was marked with: those that lead from each of its heaps to one below the first.
    pub amounts: Range<usize>,
    /// For cells of one byte: for each eight values, a byte for each heap.
    planes: Vec<Plane>,
    /// For cells of two bytes, a row for each heap; otherwise one, to unpack the planes into.
    rows: Vec<[u8; ROW]>,
}

impl Block {
    pub fn holds(&self, heap: usize) -> bool {
        self.heaps.contains(&heap)
    }

    pub fn forget_if(&mut self, stale: bool) {
        if stale {
            self.heaps = 0..0;
        }
    }

    /// Marks the heaps from `first` on, if that is worth it. Every cell is below `reach`, and the amounts ascend.
    pub fn mark(&mut self, cells: &Cells, reach: usize, first: usize, amounts: &[usize]) -> Result<bool> {
        let narrow = cells.width.bytes() == 1;
        let lanes = if narrow { BYTE_LANES } else { SHORT_LANES };
        self.amounts = amounts.partition_point(|&amount| amount < lanes)
            ..amounts.partition_point(|&amount| amount <= first);
        if self.amounts.len() < 16 + reach / 16 {
            return Ok(false);
        }
        let amounts = &amounts[self.amounts.clone()];
        limits::spend((8 * amounts.len() + reach) as u64)?;
        self.rows.resize_with(if narrow { 1 } else { SHORT_LANES }, || [0; ROW]);
        self.planes.clear();
        if narrow {
            let cells = cells.as_chunks::<1>().as_flattened();
            for lowest in (0..reach.div_ceil(8)).step_by(PLANES_AT_ONCE) {
                self.planes.extend(
                    dispatch!(Level::new(), simd => mark_planes(simd, cells, first, amounts, lowest as u8)),
                );
            }
        } else {
            self.rows.iter_mut().for_each(|row| row[..reach].fill(0));
            mark_rows(
                self.rows.first_chunk_mut().expect("there is a row for each heap"),
                cells.as_chunks(),
                first,
                amounts,
            );
        }
        self.heaps = first..first + lanes;
        Ok(true)
    }

    /// A byte for each cell below `reach`: all ones if the heap has such an option, and otherwise 0.
    #[inline]
    pub fn row(&mut self, heap: usize, reach: usize) -> &mut [u8] {
        let lane = heap - self.heaps.start;
        if self.planes.is_empty() {
            return &mut self.rows[lane][..reach];
        }
        let row = &mut self.rows[0][..reach.next_multiple_of(8)];
        row.iter_mut().skip(8 * self.planes.len()).for_each(|mark| *mark = 0);
        for (marks, plane) in row.as_chunks_mut().0.iter_mut().zip(&self.planes) {
            *marks = SPREAD[usize::from(plane[lane])];
        }
        &mut row[..reach]
    }
}

/// Each bit of a byte as a byte.
static SPREAD: [[u8; 8]; 256] = {
    let (mut spread, mut at) = ([[0; 8]; 256], 0);
    while at < 256 * 8 {
        spread[at / 8][at % 8] = u8::MAX * ((at / 8) >> (at % 8) & 1) as u8;
        at += 1;
    }
    spread
};

#[inline(always)]
fn mark_planes<S: Simd>(
    simd: S,
    cells: &[u8],
    first: usize,
    amounts: &[usize],
    lowest: u8,
) -> [Plane; PLANES_AT_ONCE] {
    let bit_of = u8x64::from_fn(simd, |lane| 1 << (lane % 8));
    let mut planes = [u8x64::splat(simd, 0); PLANES_AT_ONCE];
    for &amount in amounts {
        let options = u8x64::from_slice(simd, &cells[first - amount..][..BYTE_LANES]);
        let (bits, own) = (bit_of.swizzle_dyn_within_blocks(options & 7), (options & !7) - 8 * lowest);
        for (index, plane) in planes.iter_mut().enumerate() {
            *plane = own.simd_eq(8 * index as u8).select(*plane | bits, *plane);
        }
    }
    let mut bytes = [[0; BYTE_LANES]; PLANES_AT_ONCE];
    bytes.iter_mut().zip(planes).for_each(|(bytes, plane)| plane.store_slice(bytes));
    bytes
}

#[inline(never)]
fn mark_rows(rows: &mut [[u8; ROW]; SHORT_LANES], cells: &[[u8; 2]], first: usize, amounts: &[usize]) {
    for &amount in amounts {
        let options: [[u8; 2]; SHORT_LANES] =
            *cells[first - amount..].first_chunk().expect("they lie below the block");
        for (row, cell) in rows.iter_mut().zip(options) {
            row[usize::from(u16::from_le_bytes(cell))] = u8::MAX;
        }
    }
}
