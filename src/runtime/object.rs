//! Reference-counted objects: their layout, which generated code shares, and their memory.
//!
//! Every value is one [`Word`]. A value of a [counted](Type::is_counted) type points to a [`Header`],
//! unless its low bit is set, which marks a small Set or Grid held in the word itself.

use std::alloc::{self, Layout};
use std::cell::Cell;
use std::ptr::NonNull;

use super::large;
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::ir::types::Type;

pub type Word = u64;

/// The most items that a built list may hold.
pub const MAX_ITEMS: usize = i32::MAX as usize;
/// Freed objects with at most this capacity are kept for reuse.
pub(super) const POOLED_CAPACITY: usize = 64;
/// How many are kept of each capacity.
const POOL_DEPTH: u32 = 1024;

/// The start of every object. `capacity` words follow it.
#[repr(C)]
pub struct Header {
    pub count: usize,
    /// The words in use. 0 for [`Contents::Range`], so that an inline read takes the slow path.
    pub len: u32,
    pub capacity: u32,
    /// The type of a list's items, or of a whole tuple.
    pub ty: Type,
    pub contents: Contents,
}

/// What follows a header, and so what has to be released with it.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
pub enum Contents {
    /// Also for a tuple of them.
    Scalars,
    /// Scalars, in an object that is part of a [slab](super::list_slabs).
    InSlab,
    Objects,
    Tuple,
    /// The start, step and length of a range that has not been built.
    Range,
    /// A Rust value: see [`super::Boxed`].
    Boxed,
}

impl Contents {
    /// Of a list or a tuple of type `ty`, with the type that its header has.
    pub fn of(ty: Type) -> (Contents, Type) {
        match ty.item() {
            Some(item) => (if item.is_counted() { Contents::Objects } else { Contents::Scalars }, item),
            None => (if ty.is_tuple_of_scalars() { Contents::Scalars } else { Contents::Tuple }, ty),
        }
    }
}

/// One reference to an object.
#[repr(transparent)]
pub struct Object(NonNull<Header>);

impl Object {
    /// An object with room for `capacity` words, none of them in use.
    #[inline(always)]
    pub fn new(contents: Contents, ty: Type, capacity: usize) -> Result<Object> {
        let (capacity, pooled) = if capacity <= POOLED_CAPACITY {
            let capacity = capacity.max(1).next_multiple_of(2);
            limits::spend((size_of::<Header>() / 8 + capacity) as u64)?;
            (capacity, POOLS.with(|pools| pools[capacity / 2].pop()))
        } else {
            (capacity, None)
        };
        let block = match pooled {
            Some(block) => block,
            None => allocate(capacity)?,
        };
        // SAFETY: the block is ours, and large enough.
        unsafe { block.write(Header { count: 1, len: 0, capacity: capacity as u32, ty, contents }) };
        Ok(Object(block))
    }

    /// Takes over the reference that `word` holds.
    ///
    /// # Safety
    /// `word` must point to a live object.
    #[inline]
    pub unsafe fn from_word(word: Word) -> Object {
        // SAFETY: a pointer to a live object is not null.
        Object(unsafe { NonNull::new_unchecked(word as *mut Header) })
    }

    #[inline]
    pub fn word(&self) -> Word {
        self.0.as_ptr() as Word
    }

    /// Gives up the reference without releasing it.
    #[inline]
    pub fn into_word(self) -> Word {
        std::mem::ManuallyDrop::new(self).word()
    }

    #[inline]
    pub fn header(&self) -> &Header {
        // SAFETY: this reference keeps the object alive.
        unsafe { self.0.as_ref() }
    }

    /// Where the words after the header start.
    #[inline]
    pub fn data(&self) -> *mut Word {
        self.0.as_ptr().wrapping_add(1).cast()
    }

    #[inline]
    pub fn words(&self) -> &[Word] {
        // SAFETY: the first `len` words are initialised, and only a unique reference changes them.
        unsafe { std::slice::from_raw_parts(self.data(), self.header().len as usize) }
    }

    /// The words, to be changed; they are copied first if they are shared.
    #[inline]
    pub fn words_mut(&mut self) -> Result<&mut [Word]> {
        self.reserve(0)?;
        // SAFETY: the reference is unique.
        Ok(unsafe { std::slice::from_raw_parts_mut(self.data(), self.words().len()) })
    }

    /// Makes this the only reference to the object, with room for `extra` more words.
    #[inline]
    pub fn reserve(&mut self, extra: usize) -> Result<()> {
        let header = self.header();
        if header.count == 1 && extra <= (header.capacity - header.len) as usize {
            Ok(())
        } else {
            self.regrow(extra)
        }
    }

    fn regrow(&mut self, extra: usize) -> Result<()> {
        let &Header { count, len, capacity: old, ty, contents } = self.header();
        assert!(!matches!(contents, Contents::Range | Contents::Boxed), "these are not held as words");
        let needed = (len as usize).saturating_add(extra);
        let capacity = if extra == 0 { needed } else { needed.max((2 * len as usize).clamp(4, MAX_ITEMS)) };
        // Front room is given up here, or that of a queue would grow for ever.
        if count == 1 && old as usize > POOLED_CAPACITY && capacity > old as usize && self.front_room() == 0 {
            charge(capacity)?;
            // SAFETY: the object is large, and nothing else points to it.
            self.0 = unsafe { large::grow(self.0, capacity) }?;
            return Ok(());
        }
        let mut copy = Object::new(
            if contents == Contents::InSlab { Contents::Scalars } else { contents },
            ty,
            capacity,
        )?;
        // SAFETY: the copy has room. The items move to it if this is their only owner, else gain one.
        unsafe {
            copy_words(self.words(), copy.data());
            copy.set_len(len as usize);
            if count == 1 { self.set_len(0) } else { copy.for_counted_words(|word| retain(word)) }
        }
        *self = copy;
        Ok(())
    }

    fn front_room(&self) -> usize {
        let is_large = self.header().capacity as usize > POOLED_CAPACITY;
        // SAFETY: the object is large.
        if is_large { unsafe { large::front_room(self.0) } } else { 0 }
    }

    /// Adds `extra` words before the others, in amortised constant time for each.
    ///
    /// # Safety
    /// This must be the only reference to a built list that will have more than [`POOLED_CAPACITY`] items, and the
    /// caller must write the new words.
    pub(super) unsafe fn open_front(&mut self, extra: usize) -> Result<()> {
        if self.front_room() < extra {
            let &Header { len, capacity, ty, contents, .. } = self.header();
            // The room behind is kept, so that a list can grow at both ends in turn.
            let capacity = (capacity.min(2 * len) as usize).max(POOLED_CAPACITY + 1);
            let room = extra.max((len as usize).min(MAX_ITEMS.saturating_sub(capacity)));
            charge(room.saturating_add(capacity))?;
            let contents = if contents == Contents::InSlab { Contents::Scalars } else { contents };
            let moved = Object(large::allocate(room, capacity)?);
            // SAFETY: the new object has room, and the items move to it.
            unsafe {
                moved.0.write(Header { count: 1, len, capacity: capacity as u32, ty, contents });
                copy_words(self.words(), moved.data());
                self.set_len(0);
            }
            *self = moved;
        }
        // SAFETY: the object is large and unshared, and has the room.
        self.0 = unsafe { large::shift(self.0, extra as i32) };
        Ok(())
    }

    /// Forgets the first `count` words.
    ///
    /// # Safety
    /// This must be the only reference, and more than [`POOLED_CAPACITY`] words must be left.
    pub(super) unsafe fn close_front(&mut self, count: usize) {
        // SAFETY: as above.
        self.0 = unsafe { large::shift(self.0, -(count as i32)) };
    }

    /// # Safety
    /// This must be the only reference, and the first `len` words must be initialised.
    #[inline]
    pub unsafe fn set_len(&mut self, len: usize) {
        // SAFETY: the reference is unique.
        unsafe { self.0.as_mut().len = len as u32 }
    }

    fn for_counted_words(&self, visit: impl FnMut(Word)) {
        let words = self.words().iter().copied();
        match self.header().contents {
            Contents::Objects => words.for_each(visit),
            Contents::Tuple => {
                let typed = words.zip(self.header().ty.fields());
                typed.filter(|(_, ty)| ty.is_counted()).map(|(word, _)| word).for_each(visit);
            }
            Contents::Scalars | Contents::InSlab | Contents::Range | Contents::Boxed => {}
        }
    }
}

impl Clone for Object {
    #[inline]
    fn clone(&self) -> Object {
        // SAFETY: this reference keeps the object alive.
        unsafe { retain(self.word()) };
        Object(self.0)
    }
}

impl Drop for Object {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: this reference is live, and is not used again.
        unsafe { release(self.word()) }
    }
}

/// Most lists in a rule are so short that calling `memcpy` would cost more than the copying.
///
/// # Safety
/// `to` must have room for the words, apart from them.
#[inline]
pub unsafe fn copy_words(words: &[Word], to: *mut Word) {
    // SAFETY: the caller has made room, and each part is within the words.
    let copy = |start: usize, len: usize| unsafe {
        to.add(start).copy_from_nonoverlapping(words.as_ptr().add(start), len)
    };
    match words.len() {
        0 => {}
        len @ 1..=3 => [0, len / 2, len - 1].into_iter().for_each(|start| copy(start, 1)),
        len @ 4..=8 => [0, len - 4].into_iter().for_each(|start| copy(start, 4)),
        len => copy(0, len),
    }
}

/// Adds a reference.
///
/// # Safety
/// `word` must be a live value of a counted type.
#[inline]
pub unsafe fn retain(word: Word) {
    if word & 1 == 0 {
        // SAFETY: the word points to a live header.
        unsafe { (*(word as *mut Header)).count += 1 }
    }
}

/// Gives up a reference.
///
/// # Safety
/// The caller must own a reference to `word`, a value of a counted type.
#[inline]
pub unsafe fn release(word: Word) {
    if word & 1 == 0 {
        let header = word as *mut Header;
        // SAFETY: the word points to a live header.
        unsafe {
            (*header).count -= 1;
            if (*header).count == 0 {
                free(header);
            }
        }
    }
}

/// [`release`], for generated code to call.
///
/// # Safety
/// As for `release`.
pub unsafe extern "C" fn release_word(word: Word) {
    // SAFETY: as above.
    unsafe { release(word) }
}

/// # Safety
/// The object's last reference must just have been given up.
pub unsafe extern "C" fn free(header: *mut Header) {
    // SAFETY: the object is ours, and nothing reads it afterwards.
    unsafe {
        let object = std::mem::ManuallyDrop::new(Object::from_word(header as Word));
        match object.header().contents {
            Contents::Scalars => {}
            Contents::InSlab => return super::list_slabs::leave(header),
            _ => release_contents(&object),
        }
        let capacity = object.header().capacity as usize;
        if capacity > POOLED_CAPACITY {
            large::free(object.0);
        } else if !POOLS.with(|pools| pools[capacity / 2].push(object.0)) {
            alloc::dealloc(header.cast(), layout(capacity));
        }
    }
}

/// # Safety
/// The object's contents must not be used again.
#[inline(never)]
unsafe fn release_contents(object: &Object) {
    // A list of small Sets or Grids owns nothing, which this finds without a branch for each item.
    let all_inline = || object.words().iter().fold(1, |all, word| all & word) == 1;
    match object.header().contents {
        // SAFETY: the object holds a Rust value.
        Contents::Boxed => unsafe { super::boxed::drop_contents(object) },
        Contents::Objects if object.header().ty.may_be_inline() && all_inline() => {}
        // SAFETY: the object owns a reference to each.
        _ => object.for_counted_words(|word| unsafe { release(word) }),
    }
}

#[inline(never)]
fn allocate(capacity: usize) -> Result<NonNull<Header>> {
    if capacity > POOLED_CAPACITY {
        return charge(capacity).and_then(|()| large::allocate(0, capacity));
    }
    // SAFETY: the layout includes a header, so it is not empty.
    allocated(unsafe { alloc::alloc(layout(capacity)) })
}

#[inline]
fn charge(capacity: usize) -> Result<()> {
    if capacity > MAX_ITEMS {
        return Err(too_long(capacity));
    }
    limits::reserve((size_of::<Header>() + 8 * capacity) as u64)
}

#[cold]
fn too_long(items: usize) -> Error {
    Error::limit(format!("a list of {items} items is too long to build: the most is {MAX_ITEMS}"))
        .hint("a range or a generator is never built when a loop or a fold reads it")
}

fn layout(capacity: usize) -> Layout {
    let words = Layout::array::<Word>(size_of::<Header>() / 8 + capacity);
    words.expect("a capacity is at most MAX_ITEMS")
}

pub(super) fn allocated(block: *mut u8) -> Result<NonNull<Header>> {
    NonNull::new(block.cast()).ok_or_else(|| Error::limit("the system has no more memory to give"))
}

/// Free blocks of one capacity, linked through their first word. A rule's temporaries cycle through
/// here, at a fraction of the allocator's cost.
struct Pool {
    first: Cell<Option<NonNull<Header>>>,
    depth: Cell<u32>,
}

thread_local! {
    static POOLS: [Pool; POOLED_CAPACITY / 2 + 1] =
        const { [const { Pool { first: Cell::new(None), depth: Cell::new(0) } }; POOLED_CAPACITY / 2 + 1] };
}

/// `POOLS` has no destructor of its own, since each use would then have to test whether that has run.
pub fn close_pools_when_thread_ends() {
    struct Closer;
    impl Drop for Closer {
        fn drop(&mut self) {
            close_pools();
        }
    }
    thread_local!(static CLOSER: Closer = const { Closer });
    // A thread that is ending has closed them already.
    _ = CLOSER.try_with(|_| ());
}

/// Frees what this thread has kept for reuse, and keeps no more.
pub fn close_pools() {
    POOLS.with(|pools| {
        for (half, pool) in pools.iter().enumerate() {
            while let Some(block) = pool.pop() {
                // SAFETY: the block is free, and has this pool's capacity.
                unsafe { alloc::dealloc(block.as_ptr().cast(), layout(2 * half)) };
            }
            pool.depth.set(POOL_DEPTH);
        }
    });
}

impl Pool {
    #[inline]
    fn pop(&self) -> Option<NonNull<Header>> {
        let block = self.first.get()?;
        // SAFETY: `push` wrote the link.
        self.first.set(unsafe { block.cast().read() });
        self.depth.set(self.depth.get() - 1);
        Some(block)
    }

    /// Whether there was room for the block.
    ///
    /// # Safety
    /// The block must be free, and have this pool's capacity.
    #[inline]
    unsafe fn push(&self, block: NonNull<Header>) -> bool {
        if self.depth.get() == POOL_DEPTH {
            return false;
        }
        // SAFETY: the block is free, so its first word is ours.
        unsafe { block.cast().write(self.first.replace(Some(block))) };
        self.depth.set(self.depth.get() + 1);
        true
    }
}
