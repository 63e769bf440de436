//! The memory of objects that are too large to be pooled. It may have room at the front too, so that a list
//! can grow or shrink there by moving only its header.
//!
//! | words | what |
//! |---|---|
//! | any number | the *front room* |
//! | 1 | that number |
//! | 3 | the [`Header`] |
//! | its `capacity` | the contents, and the room behind them |

use std::alloc::{self, Layout};
use std::ptr::NonNull;

use super::object::{Header, Word, allocated};
use crate::base::error::Result;
use crate::base::limits;

/// Only the header is left to be written.
pub fn allocate(front_room: usize, capacity: usize) -> Result<NonNull<Header>> {
    // SAFETY: the layout is not empty, and the block has the front room and a word after it.
    unsafe {
        let block = allocated(limits::expecting_refusal(|| alloc::alloc(layout(front_room + capacity))))?;
        Ok(place_header(block.cast(), front_room))
    }
}

/// # Safety
/// Here and below, `header` must be that of a live large object, to which nothing else points.
pub unsafe fn front_room(header: NonNull<Header>) -> usize {
    // SAFETY: as above.
    unsafe { header.cast::<usize>().sub(1).read() }
}

/// # Safety
/// As above. `capacity` must be greater than it was.
pub unsafe fn grow(header: NonNull<Header>, capacity: usize) -> Result<NonNull<Header>> {
    // SAFETY: the block was allocated with this layout, and keeps its contents.
    unsafe {
        let ((block, old), room) = (block_of(header), front_room(header));
        let grow = || alloc::realloc(block.as_ptr().cast(), old, layout(room + capacity).size());
        let mut header = place_header(allocated(limits::expecting_refusal(grow))?.cast(), room);
        header.as_mut().capacity = capacity as u32;
        Ok(header)
    }
}

/// Moves the header so that the contents gain `words` at the front, not yet written, or lose them if it is negative.
///
/// # Safety
/// As above. There must be that much front room, or that many words in use; and the object must stay large.
pub unsafe fn shift(header: NonNull<Header>, words: i32) -> NonNull<Header> {
    // SAFETY: the new place is within the block, and the header is read before anything is written over it.
    unsafe {
        let (old, block) = (header.read(), block_of(header).0);
        let moved = place_header(block, front_room(header).wrapping_sub(words as usize));
        let (len, capacity) = (old.len.wrapping_add_signed(words), old.capacity.wrapping_add_signed(words));
        moved.write(Header { len, capacity, ..old });
        moved
    }
}

/// # Safety
/// As above.
pub unsafe fn free(header: NonNull<Header>) {
    // SAFETY: the block was allocated with this layout.
    unsafe {
        let (block, layout) = block_of(header);
        alloc::dealloc(block.as_ptr().cast(), layout);
    }
}

/// # Safety
/// As above.
unsafe fn block_of(header: NonNull<Header>) -> (NonNull<Word>, Layout) {
    // SAFETY: the block starts before the front room.
    unsafe {
        let room = front_room(header);
        (header.cast::<Word>().sub(room + 1), layout(room + header.as_ref().capacity as usize))
    }
}

/// Notes the front room, and gives the place of the header.
///
/// # Safety
/// The block must have more words than `front_room`.
unsafe fn place_header(block: NonNull<Word>, front_room: usize) -> NonNull<Header> {
    // SAFETY: as above.
    unsafe {
        block.add(front_room).write(front_room as Word);
        block.add(front_room + 1).cast()
    }
}

fn layout(words: usize) -> Layout {
    const _: () = assert!(size_of::<Header>() == 3 * size_of::<Word>());
    Layout::array::<Word>(4 + words).expect("a capacity is at most MAX_ITEMS")
}
