//! Address space, and the C allocator.

use core::alloc::{GlobalAlloc, Layout};
use core::ptr::null_mut;

/// Reserves zeroed memory whose pages cost nothing until they are touched. Both numbers are multiples of the page
/// size, and `alignment` is a power of two.
pub fn reserve(bytes: usize, alignment: usize) -> Option<usize> {
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
    // SAFETY: a new anonymous mapping overlaps nothing, and only its two spare ends are unmapped.
    unsafe {
        let mapping = libc::mmap(null_mut(), bytes + alignment, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0);
        if mapping == libc::MAP_FAILED {
            return None;
        }
        let start = (mapping as usize).next_multiple_of(alignment);
        let skipped = start - mapping as usize;
        if skipped != 0 {
            libc::munmap(mapping, skipped);
        }
        libc::munmap((start + bytes) as _, alignment - skipped);
        // A core dump sent through a pipe would spell out every untouched page.
        libc::madvise(start as _, bytes, libc::MADV_DONTDUMP);
        Some(start)
    }
}

/// Gives reserved pages back to the system. They read as zero afterwards.
///
/// # Safety
/// The range is whole pages from [`reserve`], and nothing needs their contents.
pub unsafe fn discard(start: usize, bytes: usize) {
    // SAFETY: the caller gives the contents up.
    unsafe {
        // Locked pages cannot be discarded.
        if libc::madvise(start as _, bytes, libc::MADV_DONTNEED) != 0 {
            (start as *mut u8).write_bytes(0, bytes);
        }
    }
}

/// Has the system supply reserved pages now, if it can, rather than when each is first touched.
pub fn populate(start: usize, bytes: usize) {
    // SAFETY: this advice changes no contents.
    unsafe { libc::madvise(start as _, bytes, libc::MADV_POPULATE_WRITE) };
}

/// Has a core dump show this part of a reserved range.
pub fn include_in_core_dumps(start: usize, bytes: usize) {
    // SAFETY: this advice changes no contents.
    unsafe { libc::madvise(start as _, bytes, libc::MADV_DODUMP) };
}

/// Hints that a reserved range will be used densely.
pub fn prefer_huge_pages(start: usize, bytes: usize) {
    // SAFETY: this advice changes no contents.
    unsafe { libc::madvise(start as _, bytes, libc::MADV_HUGEPAGE) };
}

/// Zeroed memory that will all be used and is never freed, as for [`reserve`]. Null when there is none left.
#[unsafe(no_mangle)]
extern "C" fn kiln_map_dense_memory(bytes: usize, alignment: usize) -> *mut u8 {
    let Some(start) = reserve(bytes, alignment) else { return null_mut() };
    include_in_core_dumps(start, bytes);
    prefer_huge_pages(start, bytes);
    start as *mut u8
}

/// The bytes of memory in the machine.
pub fn physical_memory() -> usize {
    // SAFETY: `sysconf` has no preconditions.
    unsafe { libc::sysconf(libc::_SC_PHYS_PAGES) as usize * libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

/// The bytes of memory in the machine that nothing uses.
pub fn unused_physical_memory() -> usize {
    // SAFETY: `sysconf` has no preconditions.
    unsafe { libc::sysconf(libc::_SC_AVPHYS_PAGES) as usize * libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

/// `malloc` and `free`.
pub struct SystemAllocator;

// SAFETY: `malloc` aligns for every primitive type, and `memalign` for the rest; `free` accepts both.
unsafe impl GlobalAlloc for SystemAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: a layout's alignment is a power of two.
        unsafe {
            if layout.align() <= align_of::<usize>() {
                libc::malloc(layout.size()).cast()
            } else {
                libc::memalign(layout.align(), layout.size()).cast()
            }
        }
    }

    unsafe fn dealloc(&self, memory: *mut u8, _: Layout) {
        // SAFETY: the memory came from `alloc`.
        unsafe { libc::free(memory.cast()) }
    }
}
