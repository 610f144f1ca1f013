//! Native memory and memory-mapped files.

use super::file_contents::open_flags;
use super::{Handle, native_flags};
use core::ffi::{c_char, c_int, c_void};
use core::ptr::null_mut;

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_Malloc(size: usize) -> *mut c_void {
    libc::malloc(size)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_Calloc(count: usize, size: usize) -> *mut c_void {
    libc::calloc(count, size)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_Realloc(block: *mut c_void, size: usize) -> *mut c_void {
    libc::realloc(block, size)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_Free(block: *mut c_void) {
    libc::free(block);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_AlignedAlloc(alignment: usize, size: usize) -> *mut c_void {
    libc::aligned_alloc(alignment, size)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_AlignedRealloc(block: *mut c_void, alignment: usize, size: usize) -> *mut c_void {
    let moved = libc::aligned_alloc(alignment, size);
    if !moved.is_null() && !block.is_null() {
        libc::memcpy(moved, block, size.min(libc::malloc_usable_size(block)));
        libc::free(block);
    }
    moved
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_AlignedFree(block: *mut c_void) {
    libc::free(block);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_MMap(
    address: *mut c_void,
    length: usize,
    protection: c_int,
    flags: c_int,
    file: Handle,
    offset: i64,
) -> *mut c_void {
    let protection = native_flags(protection, &[(1, libc::PROT_READ), (2, libc::PROT_WRITE), (4, libc::PROT_EXEC)]);
    let flags = native_flags(flags, &[(1, libc::MAP_SHARED), (2, libc::MAP_PRIVATE), (0x10, libc::MAP_ANONYMOUS)]);
    let mapped = libc::mmap(address, length, protection, flags, file as c_int, offset);
    if mapped == libc::MAP_FAILED { null_mut() } else { mapped }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_MUnmap(address: *mut c_void, length: usize) -> c_int {
    libc::munmap(address, length)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_MSync(address: *mut c_void, length: usize, flags: c_int) -> c_int {
    let flags = native_flags(flags, &[(1, libc::MS_ASYNC), (2, libc::MS_SYNC), (0x10, libc::MS_INVALIDATE)]);
    libc::msync(address, length, flags)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_MAdvise(address: *mut c_void, length: usize, advice: c_int) -> c_int {
    libc::madvise(address, length, native_flags(advice, &[(1, libc::MADV_DONTFORK)]))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_ShmOpen(name: *const c_char, flags: c_int, mode: libc::mode_t) -> Handle {
    libc::shm_open(name, open_flags(flags), mode) as Handle
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_ShmUnlink(name: *const c_char) -> c_int {
    libc::shm_unlink(name)
}

#[unsafe(no_mangle)]
extern "C" fn SystemNative_IsMemfdSupported() -> c_int {
    1
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_MemfdCreate(name: *const c_char, read_only: c_int) -> Handle {
    let file = libc::memfd_create(name, libc::MFD_CLOEXEC | libc::MFD_ALLOW_SEALING);
    if file >= 0 && read_only != 0 && libc::fcntl(file, libc::F_ADD_SEALS, libc::F_SEAL_WRITE) < 0 {
        libc::close(file);
        return -1;
    }
    file as Handle
}
