//! Dense tables, for positions that are a few small numbers. Generated code and vector kernels read and write
//! the cells directly.
//!
//! A cell holds a *code*: its position's label plus 1, or 0 if that is not known. Only a position that exists
//! has a code, and a code never changes. So work that is cut short leaves a table that is merely less full.

mod layout;
mod lost;
mod order;

use std::sync::Arc;
use std::sync::atomic::AtomicU32;

pub use layout::{Coordinate, Layout};
pub use lost::{Bits, LostRows, RowBits};
pub use order::{Edge, Usage, probes};

use crate::base::error::Result;
use crate::base::limits;
use crate::engine::game::MAX_AXES;

/// A greater label is kept outside the table, since a mex needs a mark for each value below it.
pub const GREATEST_LABEL: u64 = (1 << 26) - 2;
/// Bytes before and after the cells, so that a vector may be read from any of them.
const PADDING: usize = 128;

/// What generated code needs to read cells of any width: the four bytes at a cell's address, masked.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct View {
    /// The address that a cell would have if all its numbers were 0. It may have wrapped round.
    pub origin: usize,
    pub mask: u64,
    pub axes: [AxisView; MAX_AXES],
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct AxisView {
    pub least: i64,
    pub size: u64,
    /// In bytes.
    pub stride: i64,
}

/// A table's memory. Whoever holds this may go on reading and writing cells after the table has moved on.
pub type Cells = Arc<[AtomicU32]>;

pub struct Table {
    pub layout: Layout,
    pub view: View,
    pub cells: Cells,
    /// The bytes of a cell: 1, 2 or 4.
    pub width: usize,
    /// A power of two above every label, and so above the xor of any.
    pub reach: u64,
    /// About how many cells have a code.
    pub filled: u64,
}

impl Table {
    pub fn new(layout: Layout, width: usize) -> Result<Table> {
        let bytes = layout.cells().saturating_mul(width as u64);
        limits::reserve(bytes)?;
        // SAFETY: zero is a valid atomic.
        let cells =
            unsafe { Arc::new_zeroed_slice((bytes as usize + 2 * PADDING).div_ceil(4)).assume_init() };
        let mut table = Table { layout, view: View::default(), cells, width, reach: 32, filled: 0 };
        table.view = table.describe();
        Ok(table)
    }

    /// The same cells for another thread, which counts only those that it fills.
    pub fn shared(&self) -> Table {
        Table { layout: self.layout.clone(), cells: Arc::clone(&self.cells), filled: 0, ..*self }
    }

    /// The address of the first cell.
    #[inline(always)]
    pub fn start(&self) -> *mut u8 {
        self.cells.as_ptr().cast::<u8>().cast_mut().wrapping_add(PADDING)
    }

    fn mask(&self) -> u64 {
        (1 << (8 * self.width)) - 1
    }

    /// Any label below this may be written without [making room](Table::make_room_for).
    pub fn bound(&self) -> u64 {
        self.reach.min(self.mask())
    }

    fn describe(&self) -> View {
        let Layout { region, strides, corner, .. } = &self.layout;
        let axis = |axis: usize| {
            let (side, stride) = (region.0.get(axis)?, strides[axis] * self.width as i64);
            Some(AxisView { least: side.least, size: side.size(), stride })
        };
        let axes = std::array::from_fn(|index| axis(index).unwrap_or_default());
        let corner = self.start() as usize + *corner as usize * self.width;
        let back = |address: usize, axis: &AxisView| {
            address.wrapping_sub(axis.least.wrapping_mul(axis.stride) as usize)
        };
        View { origin: axes.iter().fold(corner, back), mask: self.mask(), axes }
    }

    /// The bytes of the cells.
    pub fn bytes(&self) -> &[u8] {
        // SAFETY: the memory has these bytes, and nothing writes them while the table itself is borrowed.
        unsafe { std::slice::from_raw_parts(self.start(), self.layout.cells() as usize * self.width) }
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        // SAFETY: as above. Others who hold the cells are waiting further up this thread's stack.
        unsafe { std::slice::from_raw_parts_mut(self.start(), self.layout.cells() as usize * self.width) }
    }

    #[inline(always)]
    pub fn code(&self, cell: usize) -> u64 {
        assert!(cell * self.width + 2 * PADDING <= 4 * self.cells.len());
        // SAFETY: the four bytes lie within the cells and their padding.
        u64::from(unsafe { self.start().add(cell * self.width).cast::<u32>().read_unaligned() }) & self.mask()
    }

    #[inline]
    fn set_code(&mut self, cell: usize, code: u64) {
        assert!((cell + 1) * self.width + 2 * PADDING <= 4 * self.cells.len());
        let address = self.start().wrapping_add(cell * self.width);
        // SAFETY: the cell is in the table, and aligned.
        unsafe {
            match self.width {
                1 => address.write(code as u8),
                2 => address.cast::<u16>().write(code as u16),
                _ => address.cast::<u32>().write(code as u32),
            }
        }
    }

    #[inline(always)]
    pub fn get(&self, key: &[u64]) -> Option<u64> {
        self.code(self.layout.cell_of_key(key)?).checked_sub(1)
    }

    /// Stores a label, if the table has a cell for it.
    pub fn set(&mut self, key: &[u64], label: u64) -> Result<bool> {
        let Some(cell) = self.layout.cell_of_key(key).filter(|_| label <= GREATEST_LABEL) else {
            return Ok(false);
        };
        self.make_room_for(label)?;
        self.filled += u64::from(self.code(cell) == 0);
        self.set_code(cell, label + 1);
        Ok(true)
    }

    #[inline]
    pub fn make_room_for(&mut self, label: u64) -> Result<()> {
        if label < self.bound() {
            return Ok(());
        }
        // A rule that is still at work on these cells counts on their reach, so it is left with them.
        if label >= self.mask() || Arc::strong_count(&self.cells) > 1 {
            let width = if label < 0xff {
                1
            } else if label < 0xffff {
                2
            } else {
                4
            };
            *self = self.laid_out(self.layout.clone(), self.width.max(width))?;
        }
        self.reach = self.reach.max((label + 1).next_power_of_two());
        Ok(())
    }

    /// A copy with another layout or wider cells. It drops the positions that are not in the new region.
    #[cold]
    pub fn laid_out(&self, layout: Layout, width: usize) -> Result<Table> {
        let mut new = Table { reach: self.reach, filled: self.filled, ..Table::new(layout, width)? };
        let keeps_numbers = new.layout.extends(&self.layout);
        if !keeps_numbers {
            new.filled = 0;
        }
        let (lanes, step) = (self.layout.lanes(), self.layout.lane_step());
        // Pages that have never been written take no memory, and should not in the copy either.
        for (index, page) in self
            .bytes()
            .chunks(4096)
            .enumerate()
            .filter(|(_, page)| page.iter().fold(0, |any, byte| any | byte) != 0)
        {
            let cells = index * 4096 / self.width..(index * 4096 + page.len()) / self.width;
            limits::spend(cells.len() as u64)?;
            // Another thread may be writing a cell, which must then be read whole.
            if keeps_numbers && width == self.width && (width == 1 || Arc::strong_count(&self.cells) == 1) {
                new.bytes_mut()[index * 4096..][..page.len()].copy_from_slice(page);
                continue;
            }
            if keeps_numbers {
                cells.for_each(|cell| new.set_code(cell, self.code(cell)));
                continue;
            }
            for row in cells.start / lanes..cells.end.div_ceil(lanes) {
                let first = self.layout.point_at(row, 0);
                for cell in (cells.start.max(row * lanes)..cells.end.min((row + 1) * lanes))
                    .filter(|&cell| self.code(cell) != 0)
                {
                    let point = first
                        .iter()
                        .zip(&step)
                        .map(|(first, step)| first + step * (cell - row * lanes) as i64);
                    if let Some(place) = new.layout.cell(point) {
                        new.set_code(place, self.code(cell));
                        new.filled += 1;
                    }
                }
            }
        }
        Ok(new)
    }
}
