//! The results of `memo fn`s.
//!
//! A call's key is a word for each scalar, in a tuple or not. Any other argument is a number that equal values share.

pub mod array;
mod results;

use std::cell::UnsafeCell;
use std::ptr::NonNull;

use hashbrown::HashMap;
use smallvec::SmallVec;

use self::results::Results;
use super::rows::LOOKUP_WORK;
use super::{Call, Keys, Set, Value, ValueRef, Word, native};
use crate::base::error::Result;
use crate::base::limits;
use crate::ir::FunctionId;
use crate::ir::library::Native;
use crate::ir::types::Type;

/// The word that stands for a counted value in a key.
pub const IDENTITY: Native = native!(identity(@call, value));
/// The address of the result for a key that the array does not settle, or 0. It is good until the next `KEEP`.
pub const FIND: Native = native!(find(results, key, length));
pub const KEEP: Native = native!(keep(results, key, length, result));
/// Keeps a result that is a counted value, and gives the number that stands for it.
pub const HOLD: Native = native!(hold(results, value));
/// The value that such a number stands for.
pub const RECALL: Native = native!(recall(results, number));

/// A value that packs into more words than this is also recognised by its address.
const LONGEST_REPACKED: usize = 8;
/// Values are recognised by address until they hold this many words more than their distinct contents.
const MOST_ALIASED_WORDS: usize = 1 << 20;

#[derive(Default)]
pub struct Memos {
    /// Generated code has their addresses, so they stay in place for as long as the host lives.
    results: HashMap<(FunctionId, usize, Type), Box<UnsafeCell<Results>>>,
    by_contents: HashMap<Box<[Word]>, Word>,
    /// Each value is held, so that its object can be neither changed nor replaced.
    by_address: HashMap<Word, (Word, Value)>,
    aliased_words: usize,
    distinct_words: usize,
}

impl Memos {
    /// The address of a function's results, which start with their [`array::Array`].
    pub fn address(&mut self, function: FunctionId, key_len: usize, result: Type) -> usize {
        let new = || Box::new(Results::new(key_len, result).into());
        self.results.entry((function, key_len, result)).or_insert_with(new).get() as usize
    }

    pub fn forget(&mut self, function: FunctionId) {
        let kept = self.results.iter_mut().filter(|((owner, ..), _)| *owner == function);
        kept.for_each(|(_, results)| results.get_mut().clear());
    }

    pub fn forget_all(&mut self) {
        self.results.values_mut().for_each(|results| results.get_mut().clear());
        *self = Memos { results: std::mem::take(&mut self.results), ..Memos::default() };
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
    let is_set = value.ty() == Type::SET;
    if is_set && let Some(bits) = value.get::<Set>().as_small() {
        return Ok(bits as i64);
    }
    let identity = call.host.memos.borrow_mut().identity(&call.host.keys, value)? as i64;
    Ok(if is_set { !identity } else { identity })
}

fn at<'a>(mut results: NonNull<Results>) -> &'a mut Results {
    // SAFETY: this is an address that `Memos` gave, and nothing else uses the results until the call returns.
    unsafe { results.as_mut() }
}

fn words<'a>(key: NonNull<Word>, length: i64) -> &'a [Word] {
    // SAFETY: generated code wrote this many words there, and keeps them until the call returns.
    unsafe { std::slice::from_raw_parts(key.as_ptr(), length as usize) }
}

fn find(results: NonNull<Results>, key: NonNull<Word>, length: i64) -> Result<*mut Word> {
    Ok(at(results).find(words(key, length))?.map_or(std::ptr::null_mut(), std::ptr::from_mut))
}

fn keep(results: NonNull<Results>, key: NonNull<Word>, length: i64, result: i64) -> Result<()> {
    at(results).keep(words(key, length), result as Word)
}

fn hold(results: NonNull<Results>, value: ValueRef) -> Result<i64> {
    let objects = &mut at(results).objects;
    if objects.len() == objects.capacity() {
        limits::reserve(size_of_val(&objects[..]) as u64)?;
    }
    objects.push(value.to_value());
    Ok(objects.len() as i64 - 1)
}

fn recall(results: NonNull<Results>, number: i64) -> Value {
    at(results).objects[number as usize].clone()
}
