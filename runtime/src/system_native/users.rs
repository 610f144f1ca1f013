//! Users and groups.

use super::set_errno;
use core::ffi::{c_char, c_int};
use core::ptr::null_mut;

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_GetEUid() -> libc::uid_t {
    libc::geteuid()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_GetEGid() -> libc::gid_t {
    libc::getegid()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_GetGroups(capacity: c_int, groups: *mut libc::gid_t) -> c_int {
    libc::getgroups(capacity, groups)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_SetEUid(user: libc::uid_t) -> c_int {
    libc::seteuid(user)
}

/// When `count` is too small, it becomes the number that is needed.
#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_GetGroupList(
    name: *const c_char,
    group: libc::gid_t,
    groups: *mut libc::gid_t,
    count: *mut c_int,
) -> c_int {
    libc::getgrouplist(name, group, groups, count)
}

#[repr(C)]
struct User {
    name: *mut c_char,
    password: *mut c_char,
    id: libc::uid_t,
    group: libc::gid_t,
    description: *mut c_char,
    home: *mut c_char,
    shell: *mut c_char,
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_GetPwUidR(
    id: libc::uid_t,
    user: *mut User,
    buffer: *mut c_char,
    size: c_int,
) -> c_int {
    find_user(user, |entry, found| libc::getpwuid_r(id, entry, buffer, size as usize, found))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_GetPwNamR(
    name: *const c_char,
    user: *mut User,
    buffer: *mut c_char,
    size: c_int,
) -> c_int {
    find_user(user, |entry, found| libc::getpwnam_r(name, entry, buffer, size as usize, found))
}

/// Gives 0, -1 when there is no such user, or an `errno`. The text lies in the caller's buffer.
unsafe fn find_user(user: *mut User, search: impl Fn(&mut libc::passwd, &mut *mut libc::passwd) -> c_int) -> c_int {
    let mut entry: libc::passwd = core::mem::zeroed();
    let mut found = null_mut();
    let mut error = libc::EINTR;
    while error == libc::EINTR {
        error = search(&mut entry, &mut found);
    }
    user.write(User {
        name: entry.pw_name,
        password: entry.pw_passwd,
        id: entry.pw_uid,
        group: entry.pw_gid,
        description: entry.pw_gecos,
        home: entry.pw_dir,
        shell: entry.pw_shell,
    });
    if error == 0 && found.is_null() { -1 } else { error }
}

/// The caller frees the result.
#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_GetGroupName(id: libc::gid_t) -> *mut c_char {
    let mut size = 512;
    loop {
        let buffer = libc::malloc(size);
        if buffer.is_null() {
            return null_mut();
        }
        let mut entry: libc::group = core::mem::zeroed();
        let mut found = null_mut();
        let error = libc::getgrgid_r(id, &mut entry, buffer.cast(), size, &mut found);
        let name = if found.is_null() { null_mut() } else { libc::strdup(entry.gr_name) };
        libc::free(buffer);
        if error != libc::ERANGE && error != libc::EINTR {
            set_errno(error);
            return name;
        }
        size *= 2;
    }
}
