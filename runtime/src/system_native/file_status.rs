//! What is known about a file or a file system, apart from the contents.

use super::{Handle, fail, retry};
use core::ffi::{c_char, c_int, c_void};

#[repr(C)]
struct FileStatus {
    /// Says whether `birth_time` is known, which on Linux it never is.
    flags: u32,
    mode: u32,
    user: u32,
    group: u32,
    size: i64,
    access_time: [i64; 2],
    write_time: [i64; 2],
    change_time: [i64; 2],
    birth_time: [i64; 2],
    device: u64,
    represented_device: u64,
    inode: u64,
    user_flags: u32,
}

unsafe fn read_status(output: *mut FileStatus, read: impl Fn(&mut libc::stat) -> c_int) -> c_int {
    let mut status: libc::stat = core::mem::zeroed();
    let result = retry(|| read(&mut status));
    if result == 0 {
        output.write(FileStatus {
            flags: 0,
            mode: status.st_mode,
            user: status.st_uid,
            group: status.st_gid,
            size: status.st_size,
            access_time: [status.st_atime, status.st_atime_nsec],
            write_time: [status.st_mtime, status.st_mtime_nsec],
            change_time: [status.st_ctime, status.st_ctime_nsec],
            birth_time: [0, 0],
            device: status.st_dev,
            represented_device: status.st_rdev,
            inode: status.st_ino,
            user_flags: 0,
        });
    }
    result
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_Stat(path: *const c_char, output: *mut FileStatus) -> c_int {
    read_status(output, |status| libc::stat(path, status))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_LStat(path: *const c_char, output: *mut FileStatus) -> c_int {
    read_status(output, |status| libc::lstat(path, status))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_FStat(file: Handle, output: *mut FileStatus) -> c_int {
    read_status(output, |status| libc::fstat(file as c_int, status))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_Access(path: *const c_char, mode: c_int) -> c_int {
    libc::access(path, mode)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_ChMod(path: *const c_char, mode: libc::mode_t) -> c_int {
    retry(|| libc::chmod(path, mode))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_FChMod(file: Handle, mode: libc::mode_t) -> c_int {
    retry(|| libc::fchmod(file as c_int, mode))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_UTimensat(path: *const c_char, times: *const libc::timespec) -> c_int {
    retry(|| libc::utimensat(libc::AT_FDCWD, path, times, libc::AT_SYMLINK_NOFOLLOW))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_FUTimens(file: Handle, times: *const libc::timespec) -> c_int {
    retry(|| libc::futimens(file as c_int, times))
}

// Linux has no flag that hides a file.

#[unsafe(no_mangle)]
extern "C" fn SystemNative_CanGetHiddenFlag() -> c_int {
    0
}

#[unsafe(no_mangle)]
extern "C" fn SystemNative_LChflagsCanSetHiddenFlag() -> c_int {
    0
}

#[unsafe(no_mangle)]
extern "C" fn SystemNative_LChflags(_path: *const c_char, _flags: u32) -> c_int {
    fail(libc::ENOTSUP)
}

#[unsafe(no_mangle)]
extern "C" fn SystemNative_FChflags(_file: Handle, _flags: u32) -> c_int {
    fail(libc::ENOTSUP)
}

#[unsafe(no_mangle)]
extern "C" fn SystemNative_GetDeviceIdentifiers(device: libc::dev_t, major: &mut u32, minor: &mut u32) {
    (*major, *minor) = (libc::major(device), libc::minor(device));
}

/// The file system's magic number, or 0.
#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_GetFileSystemType(file: Handle) -> u32 {
    let mut system: libc::statfs = core::mem::zeroed();
    retry(|| libc::fstatfs(file as c_int, &mut system));
    system.f_type as u32
}

/// Linux knows file systems by number, so the name is left empty.
#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_GetFileSystemTypeNameForMountPoint(
    path: *const c_char,
    name: *mut c_char,
    _capacity: c_int,
    magic: *mut i64,
) -> c_int {
    let mut system: libc::statfs = core::mem::zeroed();
    let result = retry(|| libc::statfs(path, &mut system));
    name.write(0);
    magic.write(system.f_type);
    result
}

#[repr(C)]
struct Space {
    available: u64,
    free: u64,
    total: u64,
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_GetSpaceInfoForMountPoint(path: *const c_char, space: *mut Space) -> c_int {
    let mut system: libc::statfs = core::mem::zeroed();
    let result = retry(|| libc::statfs(path, &mut system));
    let bytes = |blocks| blocks * system.f_bsize as u64;
    space.write(Space {
        available: bytes(system.f_bavail),
        free: bytes(system.f_bfree),
        total: bytes(system.f_blocks),
    });
    result
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_GetAllMountPoints(
    found: extern "C" fn(*mut c_void, *const c_char),
    context: *mut c_void,
) -> c_int {
    let table = libc::setmntent(c"/proc/mounts".as_ptr(), c"re".as_ptr());
    if table.is_null() {
        return -1;
    }
    let mut entry: libc::mntent = core::mem::zeroed();
    let mut text = [0; 8192];
    while !libc::getmntent_r(table, &mut entry, text.as_mut_ptr(), text.len() as c_int).is_null() {
        found(context, entry.mnt_dir);
    }
    libc::endmntent(table);
    0
}
