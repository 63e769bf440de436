//! Many short lists of Ints side by side in one block, such as the neighbours of a graph's vertices. They
//! take less memory than the allocator would give them, and lie on pages that are large.
//!
//! A slab is aligned to its size, and starts with the number of its owners: its lists, and whatever fills it.

use std::alloc::{self, Layout};
use std::ptr::NonNull;

use super::object::{Contents, Header, Object, POOLED_CAPACITY, Word, allocated};
use crate::base::error::Result;
use crate::base::limits;
use crate::ir::types::Type;

const BYTES: usize = 4 << 20;
const LAYOUT: Layout = match Layout::from_size_align(BYTES, BYTES) {
    Ok(layout) => layout,
    Err(_) => unreachable!(),
};

/// Fills one slab after another.
#[derive(Default)]
pub struct Slabs {
    /// The current one, and the bytes of it that are used.
    open: Option<(NonNull<Header>, usize)>,
}

impl Slabs {
    /// An empty list of Ints. It must be short, since a long one grows by asking the allocator to move it.
    pub fn list(&mut self, capacity: u32) -> Result<Object> {
        assert!(capacity as usize <= POOLED_CAPACITY);
        let size = size_of::<Header>() + 8 * capacity as usize;
        let (slab, used) = match self.open.filter(|(_, used)| used + size <= BYTES) {
            Some(open) => open,
            None => {
                *self = Slabs::default();
                limits::reserve(BYTES as u64)?;
                // SAFETY: the layout is not empty, and the new block has room for its count.
                let slab = unsafe {
                    allocated(limits::expecting_refusal(|| alloc::alloc(LAYOUT)))
                        .inspect(|slab| slab.cast::<usize>().write(1))?
                };
                (slab, size_of::<usize>())
            }
        };
        self.open = Some((slab, used + size));
        // SAFETY: the slab is alive and has room, and the new list becomes one of its owners.
        unsafe {
            *slab.cast::<usize>().as_mut() += 1;
            let header = slab.byte_add(used);
            header.write(Header { count: 1, len: 0, capacity, ty: Type::INT, contents: Contents::InSlab });
            Ok(Object::from_word(header.as_ptr() as Word))
        }
    }
}

impl Drop for Slabs {
    fn drop(&mut self) {
        // SAFETY: this was one of the slab's owners.
        self.open.take().into_iter().for_each(|(slab, _)| unsafe { leave(slab.as_ptr()) });
    }
}

/// Gives up one owner's share.
///
/// # Safety
/// `inside` must point into a slab, of which the caller is an owner.
pub unsafe fn leave(inside: *mut Header) {
    let owners = inside.map_addr(|address| address & !(BYTES - 1)).cast::<usize>();
    // SAFETY: the slab is alive, and nothing points into it once it has no owners.
    unsafe {
        *owners -= 1;
        if *owners == 0 {
            alloc::dealloc(owners.cast(), LAYOUT);
        }
    }
}
