//! Opening, reading, writing, locking and copying files.

use super::errors::SystemNative_ConvertErrorPlatformToPal;
use super::{Handle, errno, fail, native_flags, retry};
use crate::platform::write_all;
use core::ffi::{c_char, c_int, c_short, c_void};
use core::ptr::null_mut;

pub(super) fn open_flags(portable: c_int) -> c_int {
    native_flags(
        portable,
        &[
            (0x01, libc::O_WRONLY),
            (0x02, libc::O_RDWR),
            (0x10, libc::O_CLOEXEC),
            (0x20, libc::O_CREAT),
            (0x40, libc::O_EXCL),
            (0x80, libc::O_TRUNC),
            (0x100, libc::O_SYNC),
            (0x200, libc::O_NOFOLLOW),
        ],
    )
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_Open(path: *const c_char, flags: c_int, mode: libc::mode_t) -> Handle {
    retry(|| libc::open(path, open_flags(flags), mode)) as Handle
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_MksTemps(template: *mut c_char, suffix_length: c_int) -> Handle {
    retry(|| libc::mkstemps(template, suffix_length)) as Handle
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_Dup(file: Handle) -> Handle {
    retry(|| libc::fcntl(file as c_int, libc::F_DUPFD_CLOEXEC, 0)) as Handle
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_FcntlSetFD(file: Handle, flags: c_int) -> c_int {
    retry(|| libc::fcntl(file as c_int, libc::F_SETFD, native_flags(flags, &[(0x10, libc::FD_CLOEXEC)])))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_Close(file: Handle) -> c_int {
    libc::close(file as c_int)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_Read(file: Handle, buffer: *mut c_void, count: c_int) -> c_int {
    retry(|| libc::read(file as c_int, buffer, count as usize)) as c_int
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_Write(file: Handle, buffer: *const c_void, count: c_int) -> c_int {
    retry(|| libc::write(file as c_int, buffer, count as usize)) as c_int
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_PRead(file: Handle, buffer: *mut c_void, count: c_int, offset: i64) -> c_int {
    retry(|| libc::pread(file as c_int, buffer, count as usize, offset)) as c_int
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_PWrite(file: Handle, buffer: *const c_void, count: c_int, offset: i64) -> c_int {
    retry(|| libc::pwrite(file as c_int, buffer, count as usize, offset)) as c_int
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_PReadV(
    file: Handle,
    vectors: *const libc::iovec,
    count: c_int,
    offset: i64,
) -> isize {
    retry(|| libc::preadv(file as c_int, vectors, count.min(libc::UIO_MAXIOV), offset))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_PWriteV(
    file: Handle,
    vectors: *const libc::iovec,
    count: c_int,
    offset: i64,
) -> isize {
    retry(|| libc::pwritev(file as c_int, vectors, count.min(libc::UIO_MAXIOV), offset))
}

/// The portable events have Linux's layout and values. Gives a portable error.
#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_Poll(
    events: *mut libc::pollfd,
    count: u32,
    timeout: c_int,
    triggered: *mut u32,
) -> c_int {
    let result = retry(|| libc::poll(events, count.into(), timeout));
    triggered.write(result.max(0) as u32);
    if result < 0 { SystemNative_ConvertErrorPlatformToPal(errno()) } else { 0 }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_LSeek(file: Handle, offset: i64, whence: c_int) -> i64 {
    libc::lseek(file as c_int, offset, whence)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_FSync(file: Handle) -> c_int {
    retry(|| libc::fsync(file as c_int))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_FTruncate(file: Handle, length: i64) -> c_int {
    retry(|| libc::ftruncate(file as c_int, length))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_FAllocate(file: Handle, offset: i64, length: i64) -> c_int {
    retry(|| libc::fallocate(file as c_int, libc::FALLOC_FL_KEEP_SIZE, offset, length))
}

/// The portable advice has Linux's values. Gives 0 or an `errno`.
#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_PosixFAdvise(file: Handle, offset: i64, length: i64, advice: c_int) -> c_int {
    libc::posix_fadvise(file as c_int, offset, length, advice)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_FLock(file: Handle, operation: c_int) -> c_int {
    retry(|| libc::flock(file as c_int, operation))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_LockFileRegion(file: Handle, offset: i64, length: i64, kind: c_short) -> c_int {
    if offset < 0 || length < 0 {
        return fail(libc::EINVAL);
    }
    let region =
        libc::flock { l_type: kind, l_whence: libc::SEEK_SET as c_short, l_start: offset, l_len: length, l_pid: 0 };
    retry(|| libc::fcntl(file as c_int, libc::F_SETLK, &region))
}

/// Copies the contents, the times and the permissions.
#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_CopyFile(source: Handle, destination: Handle, _source_length: i64) -> c_int {
    let (source, destination) = (source as c_int, destination as c_int);
    let mut status: libc::stat = core::mem::zeroed();
    if copy_contents(source, destination) < 0 || libc::fstat(source, &mut status) < 0 {
        return -1;
    }
    let times = [
        libc::timespec { tv_sec: status.st_atime, tv_nsec: status.st_atime_nsec },
        libc::timespec { tv_sec: status.st_mtime, tv_nsec: status.st_mtime_nsec },
    ];
    // A destination that another user owns can be written, but its times and permissions cannot be changed.
    let failed = |result: c_int| result < 0 && errno() != libc::EPERM;
    if failed(libc::futimens(destination, times.as_ptr())) || failed(libc::fchmod(destination, status.st_mode & 0o777))
    {
        -1
    } else {
        0
    }
}

unsafe fn copy_contents(source: c_int, destination: c_int) -> c_int {
    // The kernel copies what it can. Pipes, /proc and some pairs of file systems need the loop below.
    while libc::copy_file_range(source, null_mut(), destination, null_mut(), 1 << 30, 0) > 0 {}
    let mut buffer = [0u8; 16 * 1024];
    loop {
        let count = retry(|| libc::read(source, buffer.as_mut_ptr().cast(), buffer.len()));
        if count <= 0 {
            return count as c_int;
        }
        if write_all(destination, &buffer[..count as usize]).is_err() {
            return -1;
        }
    }
}
