//! Puts the heap on huge pages, without which page faults take a tenth of a compilation.
//!
//! `mimalloc` is no faster here, and takes a third more memory.

use std::alloc::{GlobalAlloc, Layout, System};

const PAGE_BYTES: usize = 4 << 10;
const HUGE_PAGE_BYTES: usize = 2 << 20;

/// The system's allocator, but for blocks that can fill a huge page. Each of those is a mapping of whole huge pages,
/// which the kernel keeps aligned, and so unbroken, when it moves to grow.
struct Heap;

#[global_allocator]
static HEAP: Heap = Heap;

#[inline]
fn mapped_bytes(size: usize, align: usize) -> Option<usize> {
    (size >= HUGE_PAGE_BYTES && align <= PAGE_BYTES).then(|| size.next_multiple_of(HUGE_PAGE_BYTES))
}

// SAFETY: a block's layout tells whether it is `System`'s or a mapping, so each goes back to where it came from. A
// mapping is aligned to a page, and starts as zeros.
unsafe impl GlobalAlloc for Heap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller promises what `System` asks.
        mapped_bytes(layout.size(), layout.align()).map_or_else(|| unsafe { System.alloc(layout) }, map)
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        mapped_bytes(layout.size(), layout.align()).map_or_else(|| unsafe { System.alloc_zeroed(layout) }, map)
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller promises that `block` is ours with this layout, and that `size` is valid for it.
        unsafe {
            match [layout.size(), size].map(|size| mapped_bytes(size, layout.align())) {
                [None, None] => System.realloc(block, layout, size),
                [Some(old), Some(new)] => or_null(libc::mremap(block.cast(), old, new, libc::MREMAP_MAYMOVE)),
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

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller promises that `block` is ours with this layout.
        unsafe {
            match mapped_bytes(layout.size(), layout.align()) {
                Some(bytes) => _ = libc::munmap(block.cast(), bytes),
                None => System.dealloc(block, layout),
            }
        }
    }
}

#[cold]
fn map(bytes: usize) -> *mut u8 {
    let (access, kind) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
    // SAFETY: a new mapping at an address of the kernel's choice touches nothing else.
    let block = or_null(unsafe { libc::mmap(std::ptr::null_mut(), bytes, access, kind, -1, 0) });
    advise(block, bytes);
    block
}

fn or_null(mapping: *mut libc::c_void) -> *mut u8 {
    if mapping == libc::MAP_FAILED { std::ptr::null_mut() } else { mapping.cast() }
}

fn advise(start: *mut u8, bytes: usize) {
    let before = start.addr() % PAGE_BYTES;
    // SAFETY: this advice changes no contents, and fails harmlessly where nothing is mapped.
    unsafe { libc::madvise(start.wrapping_sub(before).cast(), before + bytes, libc::MADV_HUGEPAGE) };
}

/// Makes room on huge pages for the small blocks too. Only the pages that are touched take memory.
pub fn reserve() {
    const ROOM_BYTES: i32 = 128 << 20;
    // SAFETY: these calls only set parameters and ask where the heap ends, and no other thread is running yet.
    #[cfg(target_env = "gnu")]
    unsafe {
        let start = libc::sbrk(0);
        libc::mallopt(libc::M_MMAP_THRESHOLD, 2 * HUGE_PAGE_BYTES as i32);
        libc::mallopt(libc::M_TRIM_THRESHOLD, i32::MAX);
        libc::mallopt(libc::M_TOP_PAD, ROOM_BYTES);
        drop(std::hint::black_box(Vec::<u8>::with_capacity(HUGE_PAGE_BYTES / 2)));
        libc::mallopt(libc::M_TOP_PAD, HUGE_PAGE_BYTES as i32);
        advise(start.cast(), libc::sbrk(0).addr() - start.addr());
        // What lies before the first huge page is left unused.
        std::mem::forget(std::hint::black_box(Vec::<u8>::with_capacity(start.addr().wrapping_neg() % HUGE_PAGE_BYTES)));
    }
}
