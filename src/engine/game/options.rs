//! The buffer into which rules write the options of a position, as packed keys.
//!
//! An option is any number of parts and then the word [`END`]. A part is a header, its key, and a
//! count if the header says so. Generated code writes this layout directly.

use std::mem::{ManuallyDrop, MaybeUninit};

use super::{Component, Listing, RulesetId};
use crate::base::error::{Error, Result};
use crate::base::limits;

pub const END: u64 = 0;
/// Set in every header. The low 32 bits are the ruleset.
pub const PART: u64 = 1 << 63;
pub const COUNTED: u64 = 1 << 62;
/// The part came out of `simplify`, so it is taken as it is.
pub const SIMPLIFIED: u64 = 1 << 61;
pub const KEY_LENGTH_SHIFT: u32 = 32;
const KEY_LENGTH_MASK: u64 = (1 << 29) - 1;

pub const SLACK_WORDS: usize = 128;

/// The most words that the options of one position may take: some twenty million moves.
const MAX_WORDS_PER_POSITION: usize = 1 << 26;

/// That of one copy of a position, which has not come out of `simplify`.
#[inline(always)]
pub fn header(ruleset: RulesetId, key_words: usize) -> u64 {
    PART | (key_words as u64) << KEY_LENGTH_SHIFT | u64::from(ruleset.0)
}

#[inline(always)]
pub fn key_length(header: u64) -> usize {
    (header >> KEY_LENGTH_SHIFT & KEY_LENGTH_MASK) as usize
}

/// A `Vec` of words whose fields generated code can reach.
#[repr(C)]
pub struct Options {
    pub words: *mut u64,
    /// Covers whole parts only, so what a failed rule leaves behind can still be read.
    pub len: usize,
    pub capacity: usize,
    /// The address below which generated code may write [`SLACK_WORDS`] without asking for room.
    pub limit: usize,
    /// A rule should then end each option by calling [`Engine::look_at`](crate::engine::Engine::look_at).
    pub watched: bool,
    pub(in crate::engine) listing: Listing,
    /// Where the options of the position now being expanded start.
    first: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct Part<'a> {
    pub ruleset: RulesetId,
    pub key: &'a [u64],
    pub count: u64,
    pub simplified: bool,
}

/// The parts of one option.
#[derive(Clone)]
pub struct Parts<'a> {
    words: &'a [u64],
    /// The offset of the next part, or of the option's end.
    pub offset: usize,
}

impl<'a> Iterator for Parts<'a> {
    type Item = Part<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Part<'a>> {
        let header = *self.words.get(self.offset).filter(|&&header| header != END)?;
        let start = self.offset + 1;
        self.offset = start + key_length(header);
        let key = &self.words[start..self.offset];
        let mut count = 1;
        if header & COUNTED != 0 {
            count = self.words[self.offset];
            self.offset += 1;
        }
        Some(Part { ruleset: RulesetId(header as u32), key, count, simplified: header & SIMPLIFIED != 0 })
    }
}

impl<'a> Parts<'a> {
    /// The part, if the option is exactly one component.
    #[inline(always)]
    pub fn lone(mut self) -> Option<Part<'a>> {
        self.next().filter(|part| part.count == 1 && self.next().is_none())
    }
}

/// Reads options from `offset` on, as long as each is one position of `ruleset` with a key of `N` words and
/// `value` knows it. Returns the offset of the next option, and how many values it has written.
///
/// Unlike [`Parts`], it need not wait for a header to know where the next option starts.
#[inline(always)]
pub fn read_lone<const N: usize>(
    words: &[u64],
    mut offset: usize,
    ruleset: RulesetId,
    values: &mut [u32],
    mut value: impl FnMut(&[u64; N]) -> Option<u32>,
) -> (usize, usize) {
    let (expected, mut count) = (header(ruleset, N) | SIMPLIFIED, 0);
    for (option, place) in words[offset..].chunks_exact(N + 2).zip(values) {
        let key =
            option[1..].first_chunk().filter(|_| option[0] | SIMPLIFIED == expected && option[N + 1] == END);
        let Some(found) = key.and_then(&mut value) else { break };
        (*place, offset, count) = (found, offset + N + 2, count + 1);
    }
    (offset, count)
}

impl Options {
    /// Adds `count` copies of a component to the option being written.
    pub fn push_part(&mut self, component: &Component, count: u64) -> Result<()> {
        self.push(Part { ruleset: component.ruleset.id, key: &component.key, count, simplified: false })
    }

    pub fn push(&mut self, part: Part<'_>) -> Result<()> {
        if part.count == 0 {
            return Ok(());
        }
        let flags = if part.count == 1 { 0 } else { COUNTED } | if part.simplified { SIMPLIFIED } else { 0 };
        self.reserve(part.key.len() + 2)?;
        self.with_vec(|words| {
            words.push(header(part.ruleset, part.key.len()) | flags);
            words.extend_from_slice(part.key);
            words.extend((part.count != 1).then_some(part.count));
        });
        Ok(())
    }

    pub fn end_option(&mut self) -> Result<()> {
        self.reserve(1)?;
        self.with_vec(|words| words.push(END));
        limits::spend(1)
    }

    /// Makes room for `extra` words after `len`. What has been written there is kept.
    #[inline]
    pub fn reserve(&mut self, extra: usize) -> Result<()> {
        if extra <= self.capacity - self.len { Ok(()) } else { self.grow(extra) }
    }

    #[cold]
    fn grow(&mut self, extra: usize) -> Result<()> {
        if (self.len - self.first).saturating_add(extra) > MAX_WORDS_PER_POSITION {
            return Err(Error::limit("a position has too many moves to search")
                .hint("a `known` line can answer for large positions; `guess` may find one"));
        }
        let extra = extra.max(self.capacity - self.len + self.capacity / 2).max(1024);
        limits::reserve(8 * extra as u64)?;
        let (len, capacity) = (self.len, self.capacity);
        // `Vec` promises to keep only its `len` words, and a part may be half written beyond them.
        // SAFETY: the fields came from a `Vec<u64>`, and `MaybeUninit` has the same layout.
        let mut words =
            unsafe { Vec::from_raw_parts(self.words.cast::<MaybeUninit<u64>>(), capacity, capacity) };
        words.reserve_exact(len + extra - capacity);
        let mut words = ManuallyDrop::new(words);
        (self.words, self.capacity) = (words.as_mut_ptr().cast(), words.capacity());
        self.limit = self.words.wrapping_add(self.capacity - SLACK_WORDS) as usize;
        Ok(())
    }

    /// `change` must stay within the capacity.
    #[inline]
    fn with_vec(&mut self, change: impl FnOnce(&mut Vec<u64>)) {
        // SAFETY: the fields came from a `Vec<u64>`, which is not dropped here.
        let mut words =
            ManuallyDrop::new(unsafe { Vec::from_raw_parts(self.words, self.len, self.capacity) });
        change(&mut words);
        self.len = words.len();
    }

    #[inline]
    pub fn words(&self) -> &[u64] {
        // SAFETY: the first `len` words have been written.
        unsafe { std::slice::from_raw_parts(self.words, self.len) }
    }

    /// Replaces the key of the part at `offset`, which has one word.
    #[inline]
    pub(in crate::engine) fn set_simplified_key(&mut self, offset: usize, key: u64) {
        self.with_vec(|words| {
            words[offset] |= SIMPLIFIED;
            words[offset + 1] = key;
        });
    }

    /// Marks the start of one position's options, and returns its offset.
    #[inline]
    pub fn begin(&mut self) -> usize {
        self.first = self.len;
        self.len
    }

    #[inline]
    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
        self.first = self.len;
    }

    /// The parts from `offset` to the end of their option.
    #[inline]
    pub fn parts_at(&self, offset: usize) -> Parts<'_> {
        Parts { words: self.words(), offset }
    }

    /// The parts from where the listing has got to, with the listing itself.
    #[inline]
    pub(in crate::engine) fn parts_and_listing(&mut self) -> (Parts<'_>, &mut Listing) {
        // SAFETY: the first `len` words have been written, and the listing is not among them.
        let words = unsafe { std::slice::from_raw_parts(self.words, self.len) };
        (Parts { words, offset: self.listing.next }, &mut self.listing)
    }

    /// Whether the option at `offset` is one part without a count.
    #[inline(always)]
    pub fn is_lone(&self, offset: usize) -> bool {
        let words = self.words();
        words[offset] != END && words.get(offset + 1 + key_length(words[offset])) == Some(&END)
    }

    /// The part at `offset`.
    #[inline]
    pub fn part_at(&self, offset: usize) -> Part<'_> {
        self.parts_at(offset).next().expect("a part starts here")
    }

    /// The options from `offset` on, but for a last one that is unfinished.
    #[inline]
    pub fn iter_from(&self, mut offset: usize) -> impl Iterator<Item = Parts<'_>> {
        std::iter::from_fn(move || {
            let option = self.parts_at(offset);
            let mut rest = option.clone();
            while rest.next().is_some() {}
            offset = rest.offset + 1;
            (offset <= self.len).then_some(option)
        })
    }
}

impl Default for Options {
    fn default() -> Options {
        Options {
            words: std::ptr::dangling_mut(),
            len: 0,
            capacity: 0,
            limit: 0,
            watched: false,
            listing: Listing::default(),
            first: 0,
        }
    }
}

impl Drop for Options {
    fn drop(&mut self) {
        // SAFETY: the fields came from a `Vec<u64>`.
        drop(unsafe { Vec::from_raw_parts(self.words, 0, self.capacity) });
    }
}
