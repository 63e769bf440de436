//! The system's allocator, with large blocks on huge pages, since tables are read at random, and with an orderly
//! exit when it has no more to give.

use std::alloc::{GlobalAlloc, Layout, System};

use grundy::base::limits;

const LARGE: usize = 4 << 20;

pub struct Allocator;

/// Call before any thread is started. glibc reserves 64 MB of address space for each thread's arena.
pub fn fit_to_address_space() {
    #[cfg(target_env = "gnu")]
    if let Some(bytes) = limits::address_space() {
        // SAFETY: it only changes a setting.
        unsafe { libc::mallopt(libc::M_ARENA_MAX, (bytes >> 30).clamp(1, 256) as i32) };
    }
}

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
    if block.is_null() {
        refused();
    } else if size >= LARGE {
        let page = block.map_addr(|address| address & !0xfff);
        // SAFETY: the advice changes no contents, whatever the range, and a refusal is no matter.
        unsafe { libc::madvise(page.cast(), size + (block.addr() - page.addr()), libc::MADV_HUGEPAGE) };
    }
    block
}

/// Rust would abort. This is a limit like any other, with the same exit status.
#[cold]
fn refused() {
    const MESSAGE: &str = "grundy: the system has no more memory to give\n";
    if !limits::expects_refusal() {
        // SAFETY: it writes a constant, and neither call allocates or takes a lock.
        unsafe {
            libc::write(libc::STDERR_FILENO, MESSAGE.as_ptr().cast(), MESSAGE.len());
            libc::_exit(3);
        }
    }
}
