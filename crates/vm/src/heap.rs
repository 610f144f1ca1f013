//! The memory of this crate. Loading types touches megabytes at once, where huge pages save most of the time.

use dlmalloc::{Allocator, Dlmalloc};
use std::alloc::{GlobalAlloc, Layout};
use std::ptr::null_mut;
use std::sync::{Mutex, MutexGuard, PoisonError};

const HUGE_PAGE: usize = 2 << 20;

#[global_allocator]
static HEAP: Heap = Heap(Mutex::new(Dlmalloc::new_with_allocator(HugePages)));

/// Never freed. Of a large range, only the pages that are touched cost anything.
pub fn zeros(length: usize) -> &'static mut [u8] {
    let mapped = if length < HUGE_PAGE { null_mut() } else { map_huge_pages(length) };
    // SAFETY: the mapping is new, at least that long, and never removed.
    if mapped.is_null() { vec![0; length].leak() } else { unsafe { std::slice::from_raw_parts_mut(mapped, length) } }
}

/// Null when there is no memory left.
fn map_huge_pages(size: usize) -> *mut u8 {
    let (protection, flags) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
    let size = size.next_multiple_of(HUGE_PAGE);
    // SAFETY: a new anonymous mapping overlaps nothing, and the advice is about a part of it.
    unsafe {
        let mapping = libc::mmap(null_mut(), size + HUGE_PAGE, protection, flags, -1, 0);
        if mapping == libc::MAP_FAILED {
            return null_mut();
        }
        let start = mapping.map_addr(|address| address.next_multiple_of(HUGE_PAGE));
        libc::madvise(start, size, libc::MADV_HUGEPAGE);
        start.cast()
    }
}

struct HugePages;

// SAFETY: each allocation is a mapping of its own, of at least the size that is reported.
unsafe impl Allocator for HugePages {
    fn alloc(&self, size: usize) -> (*mut u8, usize, u32) {
        (map_huge_pages(size), size.next_multiple_of(HUGE_PAGE), 0)
    }

    fn remap(&self, _: *mut u8, _: usize, _: usize, _: bool) -> *mut u8 {
        null_mut()
    }

    fn free_part(&self, _: *mut u8, _: usize, _: usize) -> bool {
        false
    }

    fn free(&self, _: *mut u8, _: usize) -> bool {
        false
    }

    fn can_release_part(&self, _: u32) -> bool {
        false
    }

    fn allocates_zeros(&self) -> bool {
        true
    }

    fn page_size(&self) -> usize {
        HUGE_PAGE
    }
}

struct Heap(Mutex<Dlmalloc<HugePages>>);

impl Heap {
    fn lock(&self) -> MutexGuard<'_, Dlmalloc<HugePages>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

// SAFETY: `Dlmalloc` has the same contract, and the lock allocates nothing.
unsafe impl GlobalAlloc for Heap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's.
        unsafe { self.lock().malloc(layout.size(), layout.align()) }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: the caller's.
        unsafe { self.lock().free(memory, layout.size(), layout.align()) }
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller's.
        unsafe { self.lock().realloc(memory, layout.size(), layout.align(), size) }
    }
}
