//! The system's allocator, with large blocks on huge pages: tables are read at random.

use std::alloc::{GlobalAlloc, Layout, System};

const LARGE: usize = 4 << 20;

pub struct Allocator;

// SAFETY: every block is the system's.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are passed on.
        advised(unsafe { System.alloc(layout) }, layout.size())
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        advised(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as above.
        advised(unsafe { System.realloc(block, layout, size) }, size)
    }
}

#[inline]
fn advised(block: *mut u8, size: usize) -> *mut u8 {
    if size >= LARGE {
        let page = block.map_addr(|address| address & !0xfff);
        // SAFETY: the advice changes no contents, whatever the range, and a refusal is no matter.
        unsafe { libc::madvise(page.cast(), size + (block.addr() - page.addr()), libc::MADV_HUGEPAGE) };
    }
    block
}
