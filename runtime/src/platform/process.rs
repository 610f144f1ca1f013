//! The process: its environment, `errno`, and its sudden end.

use core::ffi::CStr;
use core::fmt::{self, Write};

/// Prints `kiln: message` on standard error and aborts.
#[cold]
pub fn fatal(message: fmt::Arguments<'_>) -> ! {
    // The process ends whether or not the message gets out.
    let _ = writeln!(StandardError, "kiln: {message}");
    // SAFETY: `abort` has no preconditions.
    unsafe { libc::abort() }
}

struct StandardError;

impl Write for StandardError {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        // SAFETY: the pointer and length describe `text`.
        let written = unsafe { libc::write(libc::STDERR_FILENO, text.as_ptr().cast(), text.len()) };
        if written < 0 { Err(fmt::Error) } else { Ok(()) }
    }
}

/// The value of a variable in the native environment, which the runtime never changes.
pub fn environment_variable(name: &CStr) -> Option<&'static CStr> {
    // SAFETY: `getenv` returns null or a terminated string.
    unsafe {
        let value = libc::getenv(name.as_ptr());
        (!value.is_null()).then(|| CStr::from_ptr(value))
    }
}

pub fn errno() -> i32 {
    // SAFETY: the location is this thread's own.
    unsafe { *libc::__errno_location() }
}

pub fn set_errno(value: i32) {
    // SAFETY: the location is this thread's own.
    unsafe { *libc::__errno_location() = value }
}

/// Runs `work` and puts `errno` back as it was.
pub fn keeping_errno<R>(work: impl FnOnce() -> R) -> R {
    let saved = errno();
    let result = work();
    set_errno(saved);
    result
}
