//! The memory of this crate. Loading types touches megabytes at once, where huge pages save most of the time.

use crate::runtime::kiln_map_dense_memory;
use dlmalloc::{Allocator, Dlmalloc};
use std::alloc::{GlobalAlloc, Layout};
use std::ptr::null_mut;
use std::sync::{Mutex, MutexGuard, PoisonError};

const HUGE_PAGE: usize = 2 << 20;

#[global_allocator]
static HEAP: Heap = Heap(Mutex::new(Dlmalloc::new_with_allocator(HugePages)));

struct HugePages;

// SAFETY: each allocation is a mapping of its own, of at least the size that is reported.
unsafe impl Allocator for HugePages {
    fn alloc(&self, size: usize) -> (*mut u8, usize, u32) {
        let size = size.next_multiple_of(HUGE_PAGE);
        (kiln_map_dense_memory(size, HUGE_PAGE), size, 0)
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
