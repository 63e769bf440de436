//! Lists, and so text and ranges.

use super::list_slabs::Slabs;
use super::object::{self, Contents, Object, Word};
use super::value::{Handle, Value, ValueRef};
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::ir::types::{Type, TypeKind};

/// A range with more items than this is kept as its start, step and length.
pub(super) const LONGEST_BUILT_RANGE: u64 = 64;

#[derive(Clone)]
#[repr(transparent)]
pub struct List(Object);

// SAFETY: a transparent wrapper of one reference.
unsafe impl Handle for List {
    fn holds(ty: Type) -> bool {
        matches!(ty.kind(), TypeKind::List(_))
    }
}

/// The items `start`, `start + step`, ... of a range.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Progression {
    pub start: i64,
    pub step: i64,
    /// At most the greatest Int.
    pub len: u64,
}

impl Progression {
    /// Exact for an index below `len`, though the product alone may overflow.
    #[inline]
    pub fn at(self, index: u64) -> i64 {
        self.start.wrapping_add(self.step.wrapping_mul(index as i64))
    }

    /// The index of `item`, if the range has it.
    pub fn position(self, item: i64) -> Option<usize> {
        let (distance, step) = (item.abs_diff(self.start), self.step.unsigned_abs());
        let index = distance.checked_div(step).unwrap_or(0);
        (index < self.len
            && self.at(index) == item
            && (distance == 0 || (item > self.start) == (self.step > 0)))
            .then_some(index as usize)
    }
}

impl List {
    #[inline(always)]
    pub fn with_capacity(item: Type, capacity: usize) -> Result<List> {
        let contents = if item.is_counted() { Contents::Objects } else { Contents::Scalars };
        Object::new(contents, item, capacity).map(List)
    }

    /// A list of Ints, Bools or Chars.
    #[inline]
    pub fn of_scalars(item: Type, scalars: impl IntoIterator<Item = i64>) -> Result<List> {
        List::of_handles(item, scalars)
    }

    #[inline]
    pub fn of_handles<H: Handle>(item: Type, handles: impl IntoIterator<Item = H>) -> Result<List> {
        List::of_values(item, handles.into_iter().map(|handle| Ok(Value::new(handle, item))))
    }

    #[inline]
    pub fn of_refs<'a>(item: Type, values: impl Iterator<Item = ValueRef<'a>>) -> Result<List> {
        List::of_values(item, values.map(|value| Ok(value.to_value())))
    }

    /// Quickest when the iterator knows its length.
    #[inline]
    pub fn of_values(item: Type, values: impl IntoIterator<Item = Result<Value>>) -> Result<List> {
        let mut values = values.into_iter();
        let promised = values.size_hint().0;
        let mut list = List::with_capacity(item, promised)?;
        for index in 0..promised {
            let Some(value) = values.next().transpose()? else { return Ok(list) };
            debug_assert_eq!(value.view().ty(), item);
            // SAFETY: the list is new, and has room for the items that were promised.
            unsafe {
                list.0.data().add(index).write(value.into_word());
                list.0.set_len(index + 1);
            }
        }
        for value in values {
            list.push(value?)?;
        }
        Ok(list)
    }

    pub fn of_text(text: &str) -> Result<List> {
        // Bytes know their number, so the list is made at its full size.
        if text.is_ascii() {
            return List::of_scalars(Type::CHAR, text.bytes().map(i64::from));
        }
        List::of_scalars(Type::CHAR, text.chars().map(|letter| i64::from(u32::from(letter))))
    }

    pub fn of_range(range: Progression) -> Result<List> {
        if range.len <= LONGEST_BUILT_RANGE {
            return List::built_from(range);
        }
        let object = Object::new(Contents::Range, Type::INT, size_of::<Progression>() / 8)?;
        // SAFETY: the object is new, and has room.
        unsafe { object.data().cast::<Progression>().write(range) };
        Ok(List(object))
    }

    fn built_from(range: Progression) -> Result<List> {
        List::of_scalars(Type::INT, (0..range.len).map(|index| range.at(index)))
    }

    #[inline]
    pub fn item_type(&self) -> Type {
        self.0.header().ty
    }

    /// The range that this list stands for, if it has not been built.
    #[inline]
    pub fn range(&self) -> Option<Progression> {
        // SAFETY: `of_range` wrote it.
        (self.0.header().contents == Contents::Range)
            .then(|| unsafe { self.0.data().cast::<Progression>().read() })
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.range().map_or(self.0.words().len(), |range| range.len as usize)
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn get(&self, index: usize) -> Option<ValueRef<'_>> {
        let word = match self.0.words().get(index) {
            Some(&word) => word,
            None => self.range().filter(|range| (index as u64) < range.len)?.at(index as u64) as Word,
        };
        // SAFETY: the list keeps its items alive.
        Some(unsafe { ValueRef::from_word(word, self.item_type()) })
    }

    /// The items. A range is not built, so there may be 10^18 of them.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = ValueRef<'_>> + ExactSizeIterator + Clone {
        (0..self.len()).map(|index| self.get(index).expect("the index is in range"))
    }

    /// The items as words, unless this is a range that has not been built.
    #[inline]
    pub fn words(&self) -> Option<&[Word]> {
        self.range().is_none().then(|| self.0.words())
    }

    /// A Str as Rust's text.
    pub fn text(&self) -> String {
        self.0.words().iter().filter_map(|&word| char::from_u32(word as u32)).collect()
    }

    /// Makes the list built and unshared, with room for `extra` more items.
    #[inline(always)]
    pub fn reserve(&mut self, extra: usize) -> Result<()> {
        if let Some(range) = self.range() {
            self.build(range)?;
        }
        self.0.reserve(extra)
    }

    #[cold]
    fn build(&mut self, range: Progression) -> Result<()> {
        List::built_from(range).map(|built| *self = built)
    }

    /// Adds zeros to one of many lists of Ints, and returns the address of the first.
    pub(super) fn lengthen(&mut self, slabs: &mut Slabs, extra: usize) -> Result<*mut Word> {
        match extra {
            0 => return Ok(std::ptr::null_mut()),
            // A larger object would be given to the allocator to grow.
            ..=object::POOLED_CAPACITY if self.is_empty() => self.0 = slabs.list(extra as u32)?,
            _ => self.reserve(extra)?,
        }
        let (len, data) = (self.0.words().len(), self.0.data());
        // SAFETY: the list is unshared and has room.
        unsafe {
            data.add(len).write_bytes(0, extra);
            self.0.set_len(len + extra);
        }
        Ok(data.wrapping_add(len))
    }

    #[inline(always)]
    pub fn push(&mut self, item: Value) -> Result<()> {
        debug_assert_eq!(item.view().ty(), self.item_type());
        self.reserve(1)?;
        let len = self.0.words().len();
        // SAFETY: the list is unshared and has room.
        unsafe {
            self.0.data().add(len).write(item.into_word());
            self.0.set_len(len + 1);
        }
        Ok(())
    }

    #[inline]
    pub fn set(&mut self, index: usize, item: Value) -> Result<()> {
        let ty = self.item_type();
        debug_assert_eq!(item.view().ty(), ty);
        let slot = &mut self.words_mut()?[index];
        // SAFETY: the list owned the item that is replaced.
        drop(unsafe { Value::from_word(std::mem::replace(slot, item.into_word()), ty) });
        Ok(())
    }

    /// Appends the items of `other` that have these indices.
    #[inline]
    pub fn extend_from(&mut self, other: &List, indices: std::ops::Range<usize>) -> Result<()> {
        self.reserve(indices.len())?;
        let Some(words) = other.words() else {
            return indices
                .filter_map(|index| other.get(index))
                .try_for_each(|item| self.push(item.to_value()));
        };
        let (words, len) = (&words[indices], self.0.words().len());
        // SAFETY: the list is unshared and has room, and each item gains a reference.
        unsafe {
            object::copy_words(words, self.0.data().add(len));
            if self.item_type().is_counted() {
                words.iter().for_each(|&word| object::retain(word));
            }
            self.0.set_len(len + words.len());
        }
        Ok(())
    }

    /// Puts the items of `other` before its own.
    pub fn prepend(&mut self, other: &List) -> Result<()> {
        if other.is_empty() {
            return Ok(());
        }
        if self.is_empty() {
            *self = other.clone();
            return Ok(());
        }
        let len = self.len().saturating_add(other.len());
        if len <= object::POOLED_CAPACITY || self.is_shared() || self.range().is_some() {
            *self = other.joined(self)?;
            return Ok(());
        }
        limits::spend(other.len() as u64)?;
        // SAFETY: the list is unshared and built, and each new word gets a reference of its own.
        unsafe {
            self.0.open_front(other.len())?;
            let place = |(index, item): (usize, ValueRef)| {
                self.0.data().add(index).write(item.to_value().into_word())
            };
            other.iter().enumerate().for_each(place);
        }
        Ok(())
    }

    /// Drops the first `count` items.
    pub fn drop_front(&mut self, count: usize) -> Result<()> {
        if count == 0 {
            return Ok(());
        }
        if self.len() - count <= object::POOLED_CAPACITY {
            return self.slice(count..self.len()).map(|rest| *self = rest);
        }
        let counted = self.item_type().is_counted();
        let dropped = &self.words_mut()?[..count];
        // SAFETY: the list is unshared and stays large, and it owned the dropped items.
        unsafe {
            if counted {
                dropped.iter().for_each(|&word| object::release(word));
            }
            self.0.close_front(count);
        }
        Ok(())
    }

    /// A copy that is built and unshared.
    #[inline]
    pub fn copied(&self) -> Result<List> {
        match self.range() {
            Some(range) => List::built_from(range),
            None => self.of_runs([self.0.words()]),
        }
    }

    /// A new list, which shares no object with either.
    #[inline]
    pub fn joined(&self, other: &List) -> Result<List> {
        if let (Some(front), Some(back)) = (self.words(), other.words()) {
            return self.of_runs([front, back]);
        }
        let mut list = List::with_capacity(self.item_type(), self.len() + other.len())?;
        list.extend_from(self, 0..self.len())?;
        list.extend_from(other, 0..other.len())?;
        Ok(list)
    }

    /// Joins runs of items, which must be from lists of this one's type.
    #[inline(always)]
    fn of_runs<const N: usize>(&self, runs: [&[Word]; N]) -> Result<List> {
        let mut list = List::with_capacity(self.item_type(), runs.iter().map(|run| run.len()).sum())?;
        // SAFETY: the list is new and has room, and each item gains a reference.
        unsafe {
            let mut len = 0;
            for run in runs {
                object::copy_words(run, list.0.data().add(len));
                len += run.len();
            }
            list.0.set_len(len);
            if self.item_type().is_counted() {
                list.0.words().iter().for_each(|&word| object::retain(word));
            }
        }
        Ok(list)
    }

    /// The items that have these indices. Part of a range is a range.
    #[inline]
    pub fn slice(&self, indices: std::ops::Range<usize>) -> Result<List> {
        if indices.len() == self.len() {
            return Ok(self.clone());
        }
        if let Some(range) = self.range() {
            let (start, len) = (range.at(indices.start as u64), indices.len() as u64);
            return List::of_range(Progression { start, len, ..range });
        }
        self.of_runs([&self.0.words()[indices]])
    }

    /// An index that a script gave, checked.
    #[inline]
    pub fn index(&self, index: i64) -> Result<usize> {
        if (index as usize) < self.len() { Ok(index as usize) } else { Err(out_of_range(index, self.len())) }
    }

    /// The index of the first item that equals `item`.
    pub fn position(&self, item: ValueRef) -> Result<Option<usize>> {
        if let Some(range) = self.range() {
            return Ok(range.position(item.scalar()));
        }
        let found = if item.ty().is_counted() {
            limits::comparing(|| self.iter().position(|other| other == item))?
        } else {
            self.0.words().iter().position(|&word| word == item.word())
        };
        limits::spend(found.unwrap_or(self.len()) as u64)?;
        Ok(found)
    }

    /// The items' words, to be changed. If the items are counted, they may only be reordered.
    #[inline]
    pub fn words_mut(&mut self) -> Result<&mut [Word]> {
        self.reserve(0)?;
        self.0.words_mut()
    }

    /// Keeps the first `len` items.
    pub fn truncate(&mut self, len: usize) -> Result<()> {
        let counted = self.item_type().is_counted();
        let dropped = &self.words_mut()?[len..];
        // SAFETY: the list is unshared, and owned the dropped items.
        unsafe {
            if counted {
                dropped.iter().for_each(|&word| object::release(word));
            }
            self.0.set_len(len);
        }
        Ok(())
    }

    /// Tells one list from another, for as long as both are alive.
    #[inline]
    pub fn address(&self) -> Word {
        self.0.word()
    }

    /// Whether anything else refers to this list.
    pub fn is_shared(&self) -> bool {
        self.0.header().count > 1
    }
}

#[cold]
fn out_of_range(index: i64, len: usize) -> Error {
    let error = Error::new(format!("index {index} is out of range for a list of length {len}"));
    match len {
        0 => error.hint("the list is empty"),
        _ if index < 0 => error.hint("indices count from 0; the last item is `last(xs)`"),
        _ if index as usize == len => {
            error.hint(format!("the last index is {}; `a..b` includes b, and `a..<b` leaves it out", len - 1))
        }
        _ => error.hint(format!("the indices are 0 to {}", len - 1)),
    }
}
