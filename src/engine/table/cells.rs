//! The cells of a dense table: a box of positions, with the last axis contiguous.

use crate::error::Result;
use crate::limits;

pub const MAX_AXES: usize = 4;

/// How values are held. Cells widen as values outgrow them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Width {
    /// Not values but outcomes: 0 for a loss and 1 for a win.
    Outcome,
    /// One byte, and below 32, so that a set of values fits in a register.
    Small,
    Byte,
    Short,
    Long,
}

impl Width {
    pub fn bytes(self) -> usize {
        match self {
            Width::Outcome | Width::Small | Width::Byte => 1,
            Width::Short => 2,
            Width::Long => 4,
        }
    }

    pub fn marks_in_register(self) -> bool {
        self <= Width::Small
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

/// What generated code needs to read cells of any width: four bytes at `start + index * bytes`, masked.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Layout {
    pub start: usize,
    pub extents: [u64; MAX_AXES],
    pub bytes: u64,
    pub mask: u64,
}

impl Layout {
    pub const EMPTY: &Layout = &Layout { start: 0, extents: [0; MAX_AXES], bytes: 0, mask: 0 };
}

/// A cell is its position's value plus 1, or 0.
#[repr(C)]
pub struct Cells {
    pub layout: Layout,
    pub width: Width,
    axes: usize,
    /// With room for a read of four bytes at the last cell.
    bytes: Vec<u8>,
}

impl Cells {
    pub fn new(axes: usize, width: Width) -> Cells {
        Cells::of(&[0; MAX_AXES][..axes], width)
    }

    fn of(extents: &[u64], width: Width) -> Cells {
        let mut bytes = vec![0; extents.iter().product::<u64>() as usize * width.bytes() + 4];
        let layout = Layout {
            start: bytes.as_mut_ptr() as usize,
            extents: std::array::from_fn(|axis| extents.get(axis).copied().unwrap_or(1)),
            bytes: width.bytes() as u64,
            mask: (1 << (8 * width.bytes())) - 1,
        };
        Cells { layout, width, axes: extents.len(), bytes }
    }

    pub fn extents(&self) -> &[u64] {
        &self.layout.extents[..self.axes]
    }

    pub fn count(&self) -> u64 {
        self.extents().iter().product()
    }

    /// Grows to hold `key`, unless that would take more than `most` cells. Returns whether it did.
    pub fn cover(&mut self, key: &[u64], most: u64) -> Result<bool> {
        let grown = key.iter().zip(self.extents()).map(|(&index, &extent)| {
            // The spare room of the axes multiplies.
            let spare = extent / (self.axes as u64).max(2) + u64::from(extent > 2) * 4;
            if index < extent { extent } else { index.saturating_add(1).max(extent + spare) }
        });
        let grown: Vec<u64> = grown.collect();
        let count = grown.iter().copied().fold(1, u64::saturating_mul);
        if count > most {
            return Ok(false);
        }
        // Along the first axis the cells that there are stay where they are.
        if grown[1..] == self.extents()[1..] && count < 2 * self.count() {
            let added = (count - self.count()) * self.layout.bytes;
            limits::reserve(added)?;
            self.bytes.reserve_exact(added as usize);
            self.bytes.resize(self.bytes.len() + added as usize, 0);
            (self.layout.start, self.layout.extents[0]) = (self.bytes.as_mut_ptr() as usize, grown[0]);
            return Ok(true);
        }
        limits::reserve(count.saturating_mul(self.layout.bytes))?;
        let mut cells = Cells::of(&grown, self.width);
        let (last, size) = (self.axes - 1, self.width.bytes());
        let mut key = [0; MAX_AXES];
        for row in
            self.bytes[..self.count() as usize * size].chunks((self.extents()[last] as usize * size).max(1))
        {
            let start = cells.index(&key[..self.axes]).expect("the new box holds the old") * size;
            cells.bytes[start..][..row.len()].copy_from_slice(row);
            next_row(&mut key[..last], self.extents());
        }
        *self = cells;
        Ok(true)
    }

    /// Makes the cells fit `value`. If that takes more bytes, it returns a copy instead.
    pub fn widened_for(&mut self, value: u64) -> Result<Option<Cells>> {
        let width = Width::for_value(value).max(self.width);
        if width.bytes() == self.width.bytes() {
            self.width = width;
            return Ok(None);
        }
        limits::reserve(self.count() * width.bytes() as u64)?;
        let mut wider = Cells::of(self.extents(), width);
        for index in (0..self.count() as usize).filter(|&index| self.get(index) != 0) {
            wider.set(index, self.get(index));
        }
        Ok(Some(wider))
    }

    #[inline(always)]
    pub fn index(&self, key: &[u64]) -> Option<usize> {
        let step = |index: u64, axis: usize| {
            let (at, extent) = (key[axis], self.layout.extents[axis]);
            (at < extent).then(|| index * extent + at)
        };
        let index = match key.len() {
            len if len != self.axes => None,
            1 => step(0, 0),
            2 => step(step(0, 0)?, 1),
            axes => (0..axes.min(MAX_AXES)).try_fold(0, step),
        };
        index.map(|index| index as usize)
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> u64 {
        let bytes =
            self.bytes[index * self.layout.bytes as usize..].first_chunk().expect("the cell is in the box");
        u64::from(u32::from_le_bytes(*bytes)) & self.layout.mask
    }

    pub fn set(&mut self, index: usize, cell: u64) {
        let size = self.width.bytes();
        self.bytes[index * size..][..size]
            .iter_mut()
            .zip(cell.to_le_bytes())
            .for_each(|(byte, new)| *byte = new);
    }

    /// The cells, each as its bytes.
    pub fn as_chunks<const BYTES: usize>(&self) -> &[[u8; BYTES]] {
        self.bytes.as_chunks().0
    }
}

/// The cells of the least box that holds `key`. It saturates.
#[inline]
pub fn cells_up_to(key: &[u64]) -> u64 {
    key.iter().fold(1, |cells, index| cells.saturating_mul(index.saturating_add(1)))
}

/// Steps the indices of all axes but the last. Returns false when they have come round to zero.
pub fn next_row(indices: &mut [u64], extents: &[u64]) -> bool {
    indices.iter_mut().zip(extents).rev().any(|(index, &extent)| {
        *index = (*index + 1) % extent;
        *index != 0
    })
}
