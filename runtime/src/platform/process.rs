//! The process: its environment, `errno`, and its sudden end.

use core::ffi::{CStr, c_char};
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
        write_all(libc::STDERR_FILENO, text.as_bytes()).map_err(|_| fmt::Error)
    }
}

/// Writes every byte, waiting for room if the file does not block. The error is an `errno`.
pub fn write_all(file: i32, mut bytes: &[u8]) -> Result<(), i32> {
    while !bytes.is_empty() {
        // SAFETY: the pointer and length describe `bytes`.
        let written = unsafe { libc::write(file, bytes.as_ptr().cast(), bytes.len()) };
        match (usize::try_from(written), errno()) {
            (Ok(written), _) => bytes = &bytes[written..],
            (_, libc::EINTR) => {}
            (_, libc::EAGAIN) => {
                // SAFETY: there is one event.
                unsafe { libc::poll(&mut libc::pollfd { fd: file, events: libc::POLLOUT, revents: 0 }, 1, -1) };
            }
            (_, error) => return Err(error),
        }
    }
    Ok(())
}

/// Runs the C library's exit handlers and ends the process.
pub fn exit(code: i32) -> ! {
    // SAFETY: `exit` has no preconditions.
    unsafe { libc::exit(code) }
}

/// Makes a write to a closed pipe fail with `EPIPE`, where it would end the process.
pub fn ignore_broken_pipes() {
    // SAFETY: no handler is installed.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_IGN) };
}

/// Strings of the form `NAME=value`, ending with null.
pub fn environment() -> *const *const c_char {
    unsafe extern "C" {
        static mut environ: *const *const c_char;
    }
    // SAFETY: the runtime never changes the environment.
    unsafe { environ }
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
