//! A heap table in the cache. It is named by its shape, which alone decides its values.
//!
//! A block is a stretch of one column: the kind, the first size, and cells that are the values.

use std::rc::Rc;

use sha2::{Digest, Sha256};

use super::{Columns, Table};
use crate::engine::cache::block::{self, ENTRIES, malformed, put, take};
use crate::engine::cache::{Archive, Blocks, Schedule, Shelf, WORTH_LOOKING_UP};
use crate::engine::heap::Cell;
use crate::error::Result;

#[derive(Default)]
pub(super) enum Saved {
    #[default]
    Never,
    NotLookedUp(Rc<dyn Archive>),
    On(Shelf, Schedule),
}

impl Table {
    pub(in crate::engine::heap) fn use_cache(&mut self, archive: Rc<dyn Archive>) {
        self.saved = Saved::NotLookedUp(archive);
    }

    /// Takes over what earlier runs computed, once the table has cost enough. Returns whether it has just looked.
    pub(super) fn resume(&mut self) -> Result<bool> {
        let Saved::NotLookedUp(archive) = &self.saved else { return Ok(false) };
        if self.work < WORTH_LOOKING_UP {
            return Ok(false);
        }
        let name = Sha256::digest(format!("heaps {:?}", self.shape.kinds())).into();
        let (mut shelf, before) = (Shelf::new(Rc::clone(archive), name), self.heaps());
        shelf.load(&mut |block| self.load(block))?;
        if self.heaps() == before {
            shelf.add_work(self.work);
        }
        self.saved = Saved::On(shelf, Schedule::new());
        if self.heaps() >= self.next_attempt {
            self.attempt(self.heaps())?;
        }
        Ok(true)
    }

    /// Counts work that is not saved yet, and saves if it is time to.
    pub(super) fn tend_cache(&mut self, work: u64) -> Result<()> {
        let Saved::On(shelf, schedule) = &mut self.saved else { return Ok(()) };
        shelf.add_work(work);
        if schedule.is_due() { self.save() } else { Ok(()) }
    }

    pub(in crate::engine::heap) fn save(&mut self) -> Result<()> {
        let mut saved = std::mem::take(&mut self.saved);
        let result = match &mut saved {
            Saved::On(shelf, schedule) if shelf.is_worth_saving() => schedule.run(|| {
                if shelf.load(&mut |block| self.load(block))? {
                    shelf.save(&mut |blocks| with_columns!(&self.columns, columns => write(columns, blocks)));
                }
                Ok(())
            }),
            _ => Ok(()),
        };
        self.saved = saved;
        result
    }

    fn load(&mut self, mut block: &[u8]) -> Result<()> {
        let (kind, first) = (take(&mut block)? as usize, take(&mut block)? as usize);
        let len = with_columns!(&self.columns, columns => columns.get(kind).map(Vec::len));
        let known = len.and_then(|len| len.checked_sub(first)).ok_or_else(malformed)?;
        let values = block::cells(block)?.skip(known);
        if values.len() > 0 {
            // A kernel is tuned to the values that it has seen.
            self.kernel.1 = 0;
        }
        if matches!(self.columns, Columns::Narrow(_)) && values.clone().any(|value| value > u16::MAX.into()) {
            self.widen()?;
        }
        match &mut self.columns {
            Columns::Narrow(columns) => columns[kind].extend(values.map(|value| value as u16)),
            Columns::Wide(columns) => columns[kind].extend(values),
        }
        Ok(())
    }
}

fn write<C: Cell + bytemuck::NoUninit>(columns: &[Vec<C>], blocks: Blocks) -> Result<()> {
    let (heaps, mut block) = (columns.iter().map(Vec::len).min().unwrap_or(0), Vec::new());
    for first in (0..heaps).step_by(ENTRIES) {
        for (kind, column) in columns.iter().enumerate() {
            block.clear();
            put(&mut block, kind as u64);
            put(&mut block, first as u64);
            let values = &column[first..heaps.min(first + ENTRIES)];
            block::put_cells(&mut block, size_of::<C>(), bytemuck::cast_slice(values));
            blocks(&block)?;
        }
    }
    Ok(())
}
