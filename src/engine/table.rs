//! Dense tables of values, for positions that are a few small numbers. Generated code reads and
//! writes the cells directly.

use crate::error::Result;
use crate::limits;

pub const MAX_AXES: usize = 4;
/// A larger value is kept outside the table, since a mex needs a mark for each value below it.
const GREATEST_VALUE: u64 = (1 << 26) - 1;
/// Marks beyond the values, so that a scan can read a word at a time.
const SPARE_MARKS: usize = 16;

/// How values are held. Cells widen as values outgrow them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Width {
    /// One byte, and below 32, so that a set of values fits in a register.
    Small,
    Byte,
    Short,
    Long,
}

impl Width {
    pub fn bytes(self) -> usize {
        match self {
            Width::Small | Width::Byte => 1,
            Width::Short => 2,
            Width::Long => 4,
        }
    }

    fn for_value(value: u64) -> Width {
        match value {
            0..32 => Width::Small,
            32..0xff => Width::Byte,
            0xff..0xffff => Width::Short,
            _ => Width::Long,
        }
    }
}

/// A box of positions, with the last axis contiguous. A cell is its position's value plus 1, or 0.
#[repr(C)]
pub struct Table {
    pub cells: *mut u8,
    pub extents: [u64; MAX_AXES],
    /// Every value in the table is below this, and any value below this fits.
    pub bound: u64,
    /// For each value v that xor can make of those in the table, `marks[v + 1]` is set to a cell's own
    /// stamp when an option has that value.
    pub marks: *mut u8,
    /// The last stamp used. The rule takes the next for each cell, and stops before it would wrap.
    pub stamp: u64,
    /// Set to 1 by the rule when it stops because a value reaches the bound.
    pub overflow: u64,
    pub filled: u64,
    pub width: Width,
    axes: usize,
    cell_bytes: Vec<u8>,
    mark_bytes: Vec<u8>,
}

impl Table {
    fn new(extents: &[u64], width: Width, greatest: u64) -> Result<Table> {
        let bytes = extents.iter().product::<u64>() * width.bytes() as u64;
        limits::reserve(bytes)?;
        let mut cell_bytes = vec![0; bytes as usize];
        let mut table = Table {
            cells: cell_bytes.as_mut_ptr(),
            extents: std::array::from_fn(|axis| extents.get(axis).copied().unwrap_or(1)),
            bound: 0,
            marks: std::ptr::null_mut(),
            stamp: 0,
            overflow: 0,
            filled: 0,
            width,
            axes: extents.len(),
            cell_bytes,
            mark_bytes: Vec::new(),
        };
        table.raise_bound(greatest);
        Ok(table)
    }

    /// A copy of `old` that also holds `key`, unless that would take more than `most_cells` cells.
    pub fn covering(old: Option<&Table>, key: &[u64], most_cells: u64) -> Result<Option<Table>> {
        let extent = |(axis, &index): (usize, &u64)| match old.map_or(0, |old| old.extents[axis]) {
            extent if index < extent => extent,
            extent => index.saturating_add(1).max(extent + extent / 2 + 4),
        };
        let cells = key.iter().enumerate().map(extent).fold(1, u64::saturating_mul);
        if cells > most_cells || key.is_empty() || key.len() > MAX_AXES {
            return Ok(None);
        }
        let extents: Vec<u64> = key.iter().enumerate().map(extent).collect();
        let Some(old) = old else { return Table::new(&extents, Width::Small, 0).map(Some) };
        let mut table = Table::new(&extents, old.width, old.bound - 1)?;
        let (last, size) = (old.axes - 1, old.width.bytes());
        let mut row_start = [0; MAX_AXES];
        for row in old.cell_bytes.chunks(old.extents[last] as usize * size) {
            let start = table.index(&row_start[..old.axes]).expect("the new box holds the old") * size;
            table.cell_bytes[start..][..row.len()].copy_from_slice(row);
            for axis in (0..last).rev() {
                row_start[axis] = (row_start[axis] + 1) % old.extents[axis];
                if row_start[axis] != 0 {
                    break;
                }
            }
        }
        table.filled = old.filled;
        Ok(Some(table))
    }

    pub fn cell_count(&self) -> u64 {
        self.extents.iter().product()
    }

    #[inline(always)]
    pub fn index(&self, key: &[u64]) -> Option<usize> {
        let mut index = 0;
        for (&at, &extent) in key.iter().zip(&self.extents) {
            if at >= extent {
                return None;
            }
            index = index * extent + at;
        }
        Some(index as usize)
    }

    #[inline(always)]
    pub fn get(&self, key: &[u64]) -> Option<u64> {
        self.cell(self.index(key)?).checked_sub(1)
    }

    #[inline(always)]
    fn cell(&self, index: usize) -> u64 {
        match self.width {
            Width::Small | Width::Byte => self.cell_bytes[index].into(),
            Width::Short => u16::from_ne_bytes(self.cell_bytes.as_chunks().0[index]).into(),
            Width::Long => u32::from_ne_bytes(self.cell_bytes.as_chunks().0[index]).into(),
        }
    }

    fn set_cell(&mut self, index: usize, cell: u64) {
        match self.width {
            Width::Small | Width::Byte => self.cell_bytes[index] = cell as u8,
            Width::Short => self.cell_bytes.as_chunks_mut().0[index] = (cell as u16).to_ne_bytes(),
            Width::Long => self.cell_bytes.as_chunks_mut().0[index] = (cell as u32).to_ne_bytes(),
        }
    }

    /// Stores a value, if the table has a cell for it.
    pub fn set(&mut self, key: &[u64], value: u64) -> Result<bool> {
        let Some(index) = self.index(key).filter(|_| value <= GREATEST_VALUE) else { return Ok(false) };
        if value >= self.bound {
            self.make_room_for(value)?;
        }
        self.filled += u64::from(self.cell(index) == 0);
        self.set_cell(index, value + 1);
        Ok(true)
    }

    /// Raises the bound if the rule has run into it. Returns whether it did.
    pub fn widen_if_needed(&mut self) -> Result<bool> {
        let needed = std::mem::take(&mut self.overflow) != 0 && self.bound <= GREATEST_VALUE;
        if needed {
            self.make_room_for(self.bound)?;
        }
        Ok(needed)
    }

    #[cold]
    fn make_room_for(&mut self, value: u64) -> Result<()> {
        let width = Width::for_value(value).max(self.width);
        if width.bytes() > self.width.bytes() {
            let mut wider = Table::new(&self.extents[..self.axes], width, value)?;
            for index in (0..self.cell_count() as usize).filter(|&index| self.cell(index) != 0) {
                wider.set_cell(index, self.cell(index));
            }
            wider.filled = self.filled;
            *self = wider;
        }
        self.width = width;
        self.raise_bound(value);
        Ok(())
    }

    fn raise_bound(&mut self, value: u64) {
        let reach = (value + 1).next_power_of_two().max(32);
        self.bound = reach.min((1 << (8 * self.width.bytes())) - 1);
        if self.width != Width::Small {
            self.mark_bytes = vec![0; reach as usize + SPARE_MARKS];
            self.marks = self.mark_bytes.as_mut_ptr();
        }
    }

    /// How many cells the rule may fill before it runs out of stamps. Renews them if it has.
    pub fn stamps_left(&mut self) -> u64 {
        if self.width == Width::Small {
            return u64::MAX;
        }
        if self.stamp >= u8::MAX.into() {
            self.mark_bytes.fill(0);
            self.stamp = 0;
        }
        u64::from(u8::MAX) - self.stamp
    }
}
