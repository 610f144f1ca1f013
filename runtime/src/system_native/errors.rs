//! `errno`, its messages, and its portable numbers (`Interop.Error`).

use super::{errno, set_errno};
use core::ffi::{c_char, c_int};

/// Portable numbers are this plus the second half of a pair in `ERRORS`.
const PORTABLE_BASE: c_int = 0x1_0000;
const NOT_STANDARD: c_int = 0x1_FFFF;

/// Two portable errors have no `errno`, so they stand for themselves, negated.
const HOST_NOT_FOUND: c_int = 0x2_0001;
const SOCKET_ERROR: c_int = 0x2_0002;

#[rustfmt::skip]
const ERRORS: &[(u8, u8)] = &pairs![
    E2BIG = 0x01, EACCES = 0x02, EADDRINUSE = 0x03, EADDRNOTAVAIL = 0x04, EAFNOSUPPORT = 0x05,
    EAGAIN = 0x06, EALREADY = 0x07, EBADF = 0x08, EBADMSG = 0x09, EBUSY = 0x0A,
    ECANCELED = 0x0B, ECHILD = 0x0C, ECONNABORTED = 0x0D, ECONNREFUSED = 0x0E, ECONNRESET = 0x0F,
    EDEADLK = 0x10, EDESTADDRREQ = 0x11, EDOM = 0x12, EDQUOT = 0x13, EEXIST = 0x14,
    EFAULT = 0x15, EFBIG = 0x16, EHOSTUNREACH = 0x17, EIDRM = 0x18, EILSEQ = 0x19,
    EINPROGRESS = 0x1A, EINTR = 0x1B, EINVAL = 0x1C, EIO = 0x1D, EISCONN = 0x1E,
    EISDIR = 0x1F, ELOOP = 0x20, EMFILE = 0x21, EMLINK = 0x22, EMSGSIZE = 0x23,
    EMULTIHOP = 0x24, ENAMETOOLONG = 0x25, ENETDOWN = 0x26, ENETRESET = 0x27, ENETUNREACH = 0x28,
    ENFILE = 0x29, ENOBUFS = 0x2A, ENODEV = 0x2C, ENOENT = 0x2D, ENOEXEC = 0x2E,
    ENOLCK = 0x2F, ENOLINK = 0x30, ENOMEM = 0x31, ENOMSG = 0x32, ENOPROTOOPT = 0x33,
    ENOSPC = 0x34, ENOSYS = 0x37, ENOTCONN = 0x38, ENOTDIR = 0x39, ENOTEMPTY = 0x3A,
    ENOTRECOVERABLE = 0x3B, ENOTSOCK = 0x3C, ENOTSUP = 0x3D, ENOTTY = 0x3E, ENXIO = 0x3F,
    EOVERFLOW = 0x40, EOWNERDEAD = 0x41, EPERM = 0x42, EPIPE = 0x43, EPROTO = 0x44,
    EPROTONOSUPPORT = 0x45, EPROTOTYPE = 0x46, ERANGE = 0x47, EROFS = 0x48, ESPIPE = 0x49,
    ESRCH = 0x4A, ESTALE = 0x4B, ETIMEDOUT = 0x4D, ETXTBSY = 0x4E, EXDEV = 0x4F,
    ESOCKTNOSUPPORT = 0x5E, EPFNOSUPPORT = 0x60, ESHUTDOWN = 0x6C, EHOSTDOWN = 0x70, ENODATA = 0x71,
];

macro_rules! pairs {
    ($($name:ident = $portable:literal,)*) => { [$((libc::$name as u8, $portable),)*] };
}

use pairs;

#[unsafe(no_mangle)]
pub(super) extern "C" fn SystemNative_ConvertErrorPlatformToPal(error: c_int) -> c_int {
    match ERRORS.iter().find(|&&(native, _)| c_int::from(native) == error) {
        Some(&(_, portable)) => PORTABLE_BASE + c_int::from(portable),
        None if error == 0 => 0,
        None => NOT_STANDARD,
    }
}

#[unsafe(no_mangle)]
extern "C" fn SystemNative_ConvertErrorPalToPlatform(error: c_int) -> c_int {
    match ERRORS.iter().find(|&&(_, portable)| PORTABLE_BASE + c_int::from(portable) == error) {
        Some(&(native, _)) => native.into(),
        None if matches!(error, 0 | HOST_NOT_FOUND | SOCKET_ERROR) => -error,
        None => -1,
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_StrErrorR(error: c_int, buffer: *mut c_char, size: c_int) -> *const c_char {
    match error.wrapping_neg() {
        HOST_NOT_FOUND => libc::gai_strerror(libc::EAI_NONAME),
        SOCKET_ERROR => c"Unknown socket error".as_ptr(),
        _ => {
            libc::strerror_r(error, buffer, size as usize);
            buffer
        }
    }
}

#[unsafe(no_mangle)]
extern "C" fn SystemNative_GetErrNo() -> c_int {
    errno()
}

#[unsafe(no_mangle)]
extern "C" fn SystemNative_SetErrNo(error: c_int) {
    set_errno(error);
}
