//! Adding items to the lists in a list, a batch at a time. See `lower::appends`.

use std::cell::RefCell;

use super::object::Header;
use super::{Boxed, List, Native, Opaque, Value, native};
use crate::error::Result;
use crate::prefetch::prefetch;

pub const NEW_BATCH: Native = native!(new_batch());
pub const ADD: Native = native!(add(lists, batch, index, item));
pub const FLUSH: Native = native!(flush(lists, batch));

const BATCH: usize = 64;

/// Each index and item. No script can name one, so its text and its order are never seen.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct Batch(RefCell<Vec<(usize, i64)>>);

impl Opaque for Batch {}

impl std::fmt::Display for Batch {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("batch")
    }
}

fn new_batch() -> Result<Boxed<Batch>> {
    Boxed::new(Batch::default())
}

fn add(lists: &mut List, batch: &Boxed<Batch>, index: i64, item: i64) -> Result<()> {
    let index = lists.index(index)?;
    prefetch(&lists.words().unwrap_or_default()[index]);
    batch.0.borrow_mut().push((index, item));
    if batch.0.borrow().len() < BATCH { Ok(()) } else { flush(lists, batch) }
}

fn flush(lists: &mut List, batch: &Boxed<Batch>) -> Result<()> {
    let mut batch = batch.0.borrow_mut();
    if batch.is_empty() {
        return Ok(());
    }
    let lists = lists.words_mut()?;
    for &(index, _) in batch.iter() {
        let list = lists[index] as *const Header;
        prefetch(list);
        prefetch(list.wrapping_add(2));
    }
    batch.drain(..).try_for_each(|(index, item)| {
        // SAFETY: each word is one reference to a list, and so is a `List`.
        unsafe { &mut *(&raw mut lists[index]).cast::<List>() }.push(Value::int(item))
    })
}
