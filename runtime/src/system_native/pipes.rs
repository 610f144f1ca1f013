//! Pipes, descriptors that do not block, and watching files.

use super::file_contents::open_flags;
use super::{Handle, retry};
use core::ffi::{c_char, c_int};

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_Pipe(ends: *mut c_int, flags: c_int) -> c_int {
    libc::pipe2(ends, open_flags(flags))
}

#[unsafe(no_mangle)]
extern "C" fn SystemNative_FcntlCanGetSetPipeSz() -> c_int {
    1
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_FcntlGetPipeSz(pipe: Handle) -> c_int {
    libc::fcntl(pipe as c_int, libc::F_GETPIPE_SZ)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_FcntlSetPipeSz(pipe: Handle, size: c_int) -> c_int {
    retry(|| libc::fcntl(pipe as c_int, libc::F_SETPIPE_SZ, size))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_FcntlGetFD(file: Handle) -> c_int {
    libc::fcntl(file as c_int, libc::F_GETFD)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_FcntlGetIsNonBlocking(file: Handle, is_non_blocking: *mut c_int) -> c_int {
    let flags = libc::fcntl(file as c_int, libc::F_GETFL);
    is_non_blocking.write((flags >= 0 && flags & libc::O_NONBLOCK != 0).into());
    flags.min(0)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_FcntlSetIsNonBlocking(file: Handle, is_non_blocking: c_int) -> c_int {
    libc::ioctl(file as c_int, libc::FIONBIO, &is_non_blocking)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_INotifyInit() -> Handle {
    libc::inotify_init1(libc::IN_CLOEXEC) as Handle
}

/// The portable events have Linux's values.
#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_INotifyAddWatch(watcher: Handle, path: *const c_char, events: u32) -> c_int {
    libc::inotify_add_watch(watcher as c_int, path, events)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_INotifyRemoveWatch(watcher: Handle, watch: c_int) -> c_int {
    libc::inotify_rm_watch(watcher as c_int, watch)
}
