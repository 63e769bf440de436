//! Adding items to the lists in a list, many at a time. See `lower::batched_appends`.
//!
//! A batch is a list of Ints, each of which has an item above an index.

use super::list_slabs::Slabs;
use super::{List, Value, Word, native};
use crate::base::error::Result;
use crate::base::limits;
use crate::base::prefetch::prefetch;
use crate::ir::library::Native;

/// For an item that is too large for a batch, or an index that is out of range.
pub const ADD: Native = native!(add(lists, batch, index, item));
pub const FLUSH: Native = native!(flush(lists, batch));
pub const INDEX_BITS: i64 = 31;

/// A smaller batch would leave most of a slab unused.
const LEAST_FOR_SLABS: usize = 1 << 16;
/// How many additions ahead the memory is asked for.
const AHEAD: usize = 24;

fn add(lists: &mut List, batch: &List, index: i64, item: i64) -> Result<()> {
    flush(lists, batch)?;
    let index = lists.index(index)?;
    inner_lists(lists)?[index].push(Value::int(item))
}

fn inner_lists(lists: &mut List) -> Result<&mut [List]> {
    let words = lists.words_mut()?;
    // SAFETY: each word is one reference to a list, and so is a `List`.
    Ok(unsafe { std::slice::from_raw_parts_mut(words.as_mut_ptr().cast(), words.len()) })
}

fn flush(lists: &mut List, batch: &List) -> Result<()> {
    let Some(batch) = batch.words().filter(|batch| !batch.is_empty()) else { return Ok(()) };
    let (lists, index) = (inner_lists(lists)?, |addition: u64| (addition & ((1 << INDEX_BITS) - 1)) as usize);
    let item = |addition: u64| addition as i64 >> INDEX_BITS;
    limits::spend(8 * batch.len() as u64)?;
    if batch.len() < LEAST_FOR_SLABS.max(lists.len() / 4) {
        return batch
            .iter()
            .try_for_each(|&addition| lists[index(addition)].push(Value::int(item(addition))));
    }
    limits::reserve(12 * lists.len() as u64)?;
    let (mut counts, mut slabs) = (vec![0u32; lists.len()], Slabs::default());
    batch.iter().for_each(|&addition| counts[index(addition)] += 1);
    let mut ends = Vec::with_capacity(lists.len());
    for (list, count) in lists.iter_mut().zip(counts) {
        ends.push(list.lengthen(&mut slabs, count as usize)?);
    }
    for (at, &addition) in batch.iter().enumerate() {
        if let Some(&later) = batch.get(at + 2 * AHEAD) {
            prefetch(&ends[index(later)]);
            prefetch(ends[index(batch[at + AHEAD])]);
        }
        let end = &mut ends[index(addition)];
        // SAFETY: each list is unshared, and has been given an item for each of its additions.
        unsafe { end.write(item(addition) as Word) };
        *end = end.wrapping_add(1);
    }
    Ok(())
}
