//! The command's memory. Small objects come from mimalloc, which is quicker than the system. Large ones
//! come from the system, which grows them without copying and takes them back at once, on huge pages.

use std::alloc::{GlobalAlloc, Layout, System};

use mimalloc::MiMalloc;

const LARGE: usize = 2 << 20;

pub struct Allocator;

// SAFETY: a block's size alone says which allocator it belongs to, and a block that crosses over is moved.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are passed on.
        unsafe {
            if layout.size() < LARGE {
                MiMalloc.alloc(layout)
            } else {
                huge(System.alloc(layout), layout.size())
            }
        }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        unsafe {
            if layout.size() < LARGE {
                MiMalloc.alloc_zeroed(layout)
            } else {
                huge(System.alloc_zeroed(layout), layout.size())
            }
        }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe {
            if layout.size() < LARGE {
                MiMalloc.dealloc(block, layout)
            } else {
                System.dealloc(block, layout)
            }
        }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as above; and a new block has room for what is copied.
        unsafe {
            match (layout.size() < LARGE, size < LARGE) {
                (true, true) => MiMalloc.realloc(block, layout, size),
                (false, false) => huge(System.realloc(block, layout, size), size),
                _ => {
                    let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
                    if !moved.is_null() {
                        moved.copy_from_nonoverlapping(block, size.min(layout.size()));
                        self.dealloc(block, layout);
                    }
                    moved
                }
            }
        }
    }
}

/// Asks for huge pages, since tables are read at random. It is only advice, so a refusal is no matter.
#[cfg(target_os = "linux")]
fn huge(block: *mut u8, size: usize) -> *mut u8 {
    let page = block.map_addr(|address| address & !0xfff);
    // SAFETY: the advice changes no contents, whatever the range.
    unsafe { libc::madvise(page.cast(), size + (block.addr() - page.addr()), libc::MADV_HUGEPAGE) };
    block
}

#[cfg(not(target_os = "linux"))]
fn huge(block: *mut u8, _size: usize) -> *mut u8 {
    block
}
