//! Directories, and the names in them.

use super::{errno, retry, set_errno};
use core::ffi::{c_char, c_int};
use core::ptr::null_mut;

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_GetCwd(buffer: *mut c_char, size: c_int) -> *mut c_char {
    libc::getcwd(buffer, size as usize)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_ChDir(path: *const c_char) -> c_int {
    retry(|| libc::chdir(path))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_MkDir(path: *const c_char, mode: libc::mode_t) -> c_int {
    retry(|| libc::mkdir(path, mode))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_MkdTemp(template: *mut c_char) -> *mut c_char {
    libc::mkdtemp(template)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_RmDir(path: *const c_char) -> c_int {
    retry(|| libc::rmdir(path))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_OpenDir(path: *const c_char) -> *mut libc::DIR {
    loop {
        let directory = libc::opendir(path);
        if !directory.is_null() || errno() != libc::EINTR {
            return directory;
        }
    }
}

#[repr(C)]
struct DirectoryEntry {
    name: *const c_char,
    name_length: c_int,
    kind: c_int,
}

/// Gives 0, -1 at the end, or an `errno`. The name is valid until the next call.
#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_ReadDir(directory: *mut libc::DIR, output: *mut DirectoryEntry) -> c_int {
    set_errno(0);
    let entry = libc::readdir(directory);
    if entry.is_null() {
        return if errno() == 0 { -1 } else { errno() };
    }
    let name = (&raw const (*entry).d_name).cast();
    output.write(DirectoryEntry { name, name_length: libc::strlen(name) as c_int, kind: (*entry).d_type.into() });
    0
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_CloseDir(directory: *mut libc::DIR) -> c_int {
    libc::closedir(directory)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_Rename(old: *const c_char, new: *const c_char) -> c_int {
    retry(|| libc::rename(old, new))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_Unlink(path: *const c_char) -> c_int {
    retry(|| libc::unlink(path))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_Link(target: *const c_char, link: *const c_char) -> c_int {
    retry(|| libc::link(target, link))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_SymLink(target: *const c_char, link: *const c_char) -> c_int {
    retry(|| libc::symlink(target, link))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_ReadLink(path: *const c_char, buffer: *mut c_char, size: c_int) -> c_int {
    libc::readlink(path, buffer, size as usize) as c_int
}

/// The caller frees the result.
#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_RealPath(path: *const c_char) -> *mut c_char {
    libc::realpath(path, null_mut())
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_MkFifo(path: *const c_char, mode: libc::mode_t) -> c_int {
    retry(|| libc::mkfifo(path, mode))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_MkNod(path: *const c_char, mode: libc::mode_t, major: u32, minor: u32) -> c_int {
    retry(|| libc::mknod(path, mode, libc::makedev(major, minor)))
}
