//! A heap table in the cache. It is named by its shape, which alone decides its values.
//!
//! A block is a stretch of one column: the kind, the first size, and cells that are the values.

use std::rc::Rc;

use sha2::{Digest, Sha256};

use super::{Columns, Table};
use crate::base::error::Result;
use crate::engine::solve::caching::Action;
use crate::engine::store::archive::{Archive, Blocks};
use crate::engine::store::block;
use crate::engine::store::block::{ENTRIES, malformed, put, take};
use crate::engine::store::shelf::{Contents, Shelf, WORTH_LOOKING_UP};
use crate::engine::theory::heap::Cell;
use crate::engine::theory::heap::shape::{Family, Heap, Kind, Part, Sizes};

#[derive(Default)]
pub(super) enum Saved {
    #[default]
    Never,
    NotLookedUp(Rc<dyn Archive>),
    On(Shelf),
}

impl Table {
    pub(in crate::engine::theory::heap) fn use_cache(&mut self, archive: Rc<dyn Archive>) {
        self.saved = Saved::NotLookedUp(archive);
    }

    /// Takes over what earlier runs computed, once the table has cost enough. Returns whether it has just looked.
    pub(super) fn resume(&mut self) -> Result<bool> {
        let Saved::NotLookedUp(archive) = &self.saved else { return Ok(false) };
        if self.work < WORTH_LOOKING_UP {
            return Ok(false);
        }
        let name = Sha256::digest(format!("heaps {}", list(self.shape.kinds(), encode_kind))).into();
        let (mut shelf, before) = (Shelf::new(Rc::clone(archive), name, true), self.heaps());
        shelf.load(self)?;
        if self.heaps() == before {
            shelf.add_work(self.work);
        }
        self.saved = Saved::On(shelf);
        if self.heaps() >= self.next_attempt {
            self.attempt(self.heaps())?;
        }
        Ok(true)
    }

    /// Counts work that is not saved yet, and saves if it is time to.
    pub(super) fn tend_cache(&mut self, work: u64) -> Result<()> {
        self.with_shelf(&|shelf, table| {
            shelf.add_work(work);
            shelf.tend(table, false)
        })
    }

    pub(in crate::engine::theory::heap) fn with_shelf(&mut self, act: Action) -> Result<()> {
        let mut saved = std::mem::take(&mut self.saved);
        let done = if let Saved::On(shelf) = &mut saved { act(shelf, self) } else { Ok(()) };
        self.saved = saved;
        done
    }
}

impl Contents for Table {
    fn size(&self) -> u64 {
        self.heaps()
    }

    fn load(&mut self, mut block: &[u8]) -> Result<()> {
        let (kind, first) = (take(&mut block)? as usize, take(&mut block)? as usize);
        let len = with_columns!(&self.columns, columns => columns.get(kind).map(Vec::len));
        // A stretch is of no use if the part before it has been deleted.
        let Some(known) = len.ok_or_else(malformed)?.checked_sub(first) else { return Ok(()) };
        let values = block::cells(block::take_width(&mut block)?, block).skip(known);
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

    fn save_news(&mut self, saved: u64, blocks: Blocks) -> Result<()> {
        with_columns!(&self.columns, columns => write(columns, saved as usize, blocks))
    }

    fn save_all(&self, blocks: Blocks) -> Result<()> {
        with_columns!(&self.columns, columns => write(columns, 0, blocks))
    }
}

fn write<C: Cell + bytemuck::NoUninit>(columns: &[Vec<C>], start: usize, blocks: Blocks) -> Result<()> {
    let (heaps, mut block) = (columns.iter().map(Vec::len).min().unwrap_or(0), Vec::new());
    for first in (start..heaps).step_by(ENTRIES) {
        for (kind, column) in columns.iter().enumerate() {
            block.clear();
            [kind, first, size_of::<C>()].into_iter().for_each(|number| put(&mut block, number as u64));
            block.extend_from_slice(bytemuck::cast_slice(&column[first..heaps.min(first + ENTRIES)]));
            blocks(&block)?;
        }
    }
    Ok(())
}

// Tables are filed under the text that these write, so it may not change. A new field must add nothing to it for
// the shapes that could be described without that field.

fn encode_kind(Kind { first, families }: &Kind) -> String {
    format!("Kind {{ first: {first}, families: {} }}", list(families, encode_family))
}

fn encode_family(Family { heaps, removed, parts, discard, unequal, fixed, nimber }: &Family) -> String {
    let parts = list(parts, |Part { kind, sizes }| {
        format!("Part {{ kind: {kind}, sizes: {} }}", encode_sizes(sizes))
    });
    let fixed = list(fixed, |Heap { kind, size }| format!("Heap {{ kind: {kind}, size: {size} }}"));
    let (heaps, discard) = (encode_sizes(heaps), optional(discard.as_ref().map(encode_sizes)));
    format!(
        "Family {{ heaps: {heaps}, removed: {removed}, parts: {parts}, discard: {discard}, unequal: {unequal}, \
         fixed: {fixed}, nimber: {nimber} }}"
    )
}

fn encode_sizes(Sizes { first, last, step }: &Sizes) -> String {
    format!("Sizes {{ first: {first}, last: {}, step: {step} }}", optional(last.map(|last| last.to_string())))
}

fn list<T>(items: &[T], encode: impl Fn(&T) -> String) -> String {
    format!("[{}]", Vec::from_iter(items.iter().map(encode)).join(", "))
}

fn optional(text: Option<String>) -> String {
    text.map_or("None".into(), |text| format!("Some({text})"))
}
