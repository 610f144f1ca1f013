//! Facts about this process and this machine, and the debug log.

use super::fail;
use crate::platform::write_all;
use core::ffi::{CStr, c_char, c_int, c_long};
use core::ptr::null_mut;
use core::slice;

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_GetPid() -> c_int {
    libc::getpid()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_TryGetUInt32OSThreadId() -> u32 {
    libc::gettid() as u32
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_SchedGetCpu() -> c_int {
    libc::sched_getcpu()
}

/// The caller frees the result.
#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_GetProcessPath() -> *mut c_char {
    libc::realpath(c"/proc/self/exe".as_ptr(), null_mut())
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_SysConf(name: c_int) -> c_long {
    match name {
        1 => libc::sysconf(libc::_SC_CLK_TCK),
        2 => libc::sysconf(libc::_SC_PAGESIZE),
        _ => fail(libc::EINVAL),
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_GetHostName(name: *mut c_char, capacity: c_int) -> c_int {
    libc::gethostname(name, capacity as usize)
}

unsafe fn system_names() -> libc::utsname {
    let mut names = core::mem::zeroed();
    libc::uname(&mut names);
    names
}

/// The caller frees the result.
#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_GetUnixRelease() -> *mut c_char {
    libc::strdup(system_names().release.as_ptr())
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_GetUnixVersion(version: *mut c_char, capacity: &mut c_int) -> c_int {
    let libc::utsname { sysname, release, version: build, .. } = system_names();
    let format = c"%s %s %s".as_ptr();
    let length =
        libc::snprintf(version, *capacity as usize, format, sysname.as_ptr(), release.as_ptr(), build.as_ptr());
    if length < *capacity {
        return 0;
    }
    *capacity = length + 1;
    -1
}

/// A value of `System.Runtime.InteropServices.Architecture`, or -1 for "the same as the process".
#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_GetOSArchitecture() -> c_int {
    match CStr::from_ptr(system_names().machine.as_ptr()).to_bytes() {
        b"x86_64" => 1,
        b"aarch64" => 3,
        _ => -1,
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_SysLog(priority: c_int, format: *const c_char, argument: *const c_char) {
    libc::syslog(libc::LOG_USER | priority, format, argument);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_Log(text: *const u8, length: c_int) {
    _ = write_all(libc::STDOUT_FILENO, slice::from_raw_parts(text, length as usize));
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_LogError(text: *const u8, length: c_int) {
    _ = write_all(libc::STDERR_FILENO, slice::from_raw_parts(text, length as usize));
}
