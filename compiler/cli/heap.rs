//! Puts the heap on huge pages, without which page faults take a tenth of a compilation.
//!
//! `mimalloc` is no faster here, and takes a third more memory.

use std::alloc::{GlobalAlloc, Layout, System};

const PAGE_BYTES: usize = 4 << 10;
const HUGE_PAGE_BYTES: usize = 2 << 20;

/// The system's allocator, with huge pages for each block that can fill one.
struct Heap;

#[global_allocator]
static HEAP: Heap = Heap;

// SAFETY: each method hands its arguments to `System`, and its result back.
unsafe impl GlobalAlloc for Heap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller promises what `System` asks.
        advise(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above. Such a block may stay mostly untouched, so it gets no advice.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as above.
        advise(unsafe { System.realloc(block, layout, size) }, size)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }
}

#[inline]
fn advise(block: *mut u8, size: usize) -> *mut u8 {
    if size >= HUGE_PAGE_BYTES && !block.is_null() {
        let before = block.addr() % PAGE_BYTES;
        // SAFETY: this advice changes no contents. It covers whole pages, so a mapping stays in one piece.
        unsafe { libc::madvise(block.wrapping_sub(before).cast(), before + size, libc::MADV_HUGEPAGE) };
    }
    block
}

/// Makes room on huge pages for the small blocks too. Only the pages that are touched take memory.
pub fn reserve() {
    const ROOM_BYTES: i32 = 48 << 20;
    // SAFETY: these calls only set parameters and ask where the heap ends, and no other thread is running yet.
    #[cfg(target_env = "gnu")]
    unsafe {
        let start = libc::sbrk(0);
        libc::mallopt(libc::M_MMAP_THRESHOLD, HUGE_PAGE_BYTES as i32);
        libc::mallopt(libc::M_TRIM_THRESHOLD, i32::MAX);
        libc::mallopt(libc::M_TOP_PAD, ROOM_BYTES);
        drop(std::hint::black_box(Vec::<u8>::with_capacity(HUGE_PAGE_BYTES / 2)));
        libc::mallopt(libc::M_TOP_PAD, HUGE_PAGE_BYTES as i32);
        advise(start.cast(), libc::sbrk(0).addr() - start.addr());
        // What lies before the first huge page is left unused.
        std::mem::forget(std::hint::black_box(Vec::<u8>::with_capacity(start.addr().wrapping_neg() % HUGE_PAGE_BYTES)));
    }
}
