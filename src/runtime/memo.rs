//! The results of `memo fn`s.
//!
//! A call's key is a word for each argument: a scalar itself, else a number that equal values share.

use std::ptr::NonNull;

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::{Call, Keys, Native, Value, ValueRef, Word, native};
use crate::error::Result;
use crate::ir::FunctionId;
use crate::limits;
use crate::types::Type;

/// The word that stands for a counted value in a key.
pub const IDENTITY: Native = native!(identity(@call, value));
/// The address of the kept result for a key, or 0. It is good until the next `KEEP`.
pub const FIND: Native = native!(find(@call, function, key, length));
/// A new reference to the counted value at such an address.
pub const RECALL: Native = native!(recall(@call, address));
pub const KEEP: Native = native!(keep(@call, function, key, length, result));

/// A value that packs into more words than this is also recognised by its address.
const LONGEST_REPACKED: usize = 8;
/// Values are recognised by address until they hold this many words more than their distinct contents.
const MOST_ALIASED_WORDS: usize = 1 << 20;
/// The work of one look-up, which may miss the processor's cache.
const LOOKUP_WORK: u64 = 10;

#[derive(Default)]
pub struct Memos {
    /// By function.
    results: Vec<HashMap<SmallVec<[Word; 2]>, Value>>,
    by_contents: HashMap<Box<[Word]>, Word>,
    /// Each value is held, so that its object can be neither changed nor replaced.
    by_address: HashMap<Word, (Word, Value)>,
    aliased_words: usize,
    distinct_words: usize,
}

impl Memos {
    pub fn forget(&mut self, function: FunctionId) {
        self.results.get_mut(function.index()).map(std::mem::take);
    }

    fn identity(&mut self, keys: &Keys, value: ValueRef) -> Result<Word> {
        if let Some(&(identity, _)) = self.by_address.get(&value.word()) {
            return Ok(identity);
        }
        let mut contents = SmallVec::<[Word; 16]>::new();
        keys.pack(value, &mut contents)?;
        limits::spend(LOOKUP_WORK + contents.len() as u64)?;
        let unused = self.by_contents.len() as Word;
        let identity = match self.by_contents.get(&*contents) {
            Some(&identity) => identity,
            None => {
                self.distinct_words += contents.len();
                *self.by_contents.entry(Box::from(&*contents)).or_insert(unused)
            }
        };
        if contents.len() > LONGEST_REPACKED {
            if self.aliased_words > MOST_ALIASED_WORDS + self.distinct_words {
                self.by_address.clear();
                self.aliased_words = 0;
            }
            self.aliased_words += contents.len();
            self.by_address.insert(value.word(), (identity, value.to_value()));
        }
        Ok(identity)
    }
}

fn identity(call: Call, value: ValueRef) -> Result<i64> {
    // A small Set is its own word, which is odd.
    if value.ty() == Type::SET && value.word() & 1 == 1 {
        return Ok(value.scalar());
    }
    Ok((call.host.memos.borrow_mut().identity(&call.host.keys, value)? << 1) as i64)
}

fn words<'a>(key: NonNull<Word>, length: i64) -> &'a [Word] {
    // SAFETY: generated code wrote this many words there, and keeps them until the call returns.
    unsafe { std::slice::from_raw_parts(key.as_ptr(), length as usize) }
}

#[inline]
fn find(call: Call, function: i64, key: NonNull<Word>, length: i64) -> Result<*mut Word> {
    limits::spend(LOOKUP_WORK)?;
    let mut memos = call.host.memos.borrow_mut();
    let kept = memos.results.get_mut(function as usize).and_then(|kept| kept.get_mut(words(key, length)));
    Ok(kept.map_or(std::ptr::null_mut(), Value::slot))
}

fn recall(call: Call, address: NonNull<Word>) -> Value {
    // SAFETY: `find` has just given the address of a result of this type, which the table keeps alive.
    unsafe { ValueRef::from_word(address.read(), call.site.result) }.to_value()
}

fn keep(call: Call, function: i64, key: NonNull<Word>, length: i64, result: ValueRef) -> Result<()> {
    let results = &mut call.host.memos.borrow_mut().results;
    results.resize_with(results.len().max(function as usize + 1), HashMap::new);
    let kept = &mut results[function as usize];
    if kept.len() == kept.capacity() {
        limits::reserve(2 * kept.allocation_size() as u64)?;
    }
    kept.insert(SmallVec::from_slice(words(key, length)), result.to_value());
    Ok(())
}
