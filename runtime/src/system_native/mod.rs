//! The entry points of libSystem.Native, through which the class library reaches the operating system.
//!
//! Names, layouts and constants are those that .NET 10 declares in `Interop.Sys`. The functions run in native mode,
//! so they may block, and report failure as libc does, through `errno`.

#![expect(
    unsafe_op_in_unsafe_fn,
    reason = "all share one invariant: the class library passes pointers that are valid for the libc call of that name"
)]

mod children;
mod directories;
mod errors;
mod file_contents;
mod file_status;
mod libraries;
mod low_level_monitor;
mod memory;
mod network;
mod pipes;
mod process;
mod random;
mod signals;
mod terminal;
mod time;
mod users;

use crate::platform::{errno, set_errno};
use core::ffi::c_int;

/// A file descriptor, as wide as the `SafeHandle` that holds it.
type Handle = isize;

/// Sets `errno` and gives the result that tells the caller to read it.
fn fail<T: From<i8>>(error: c_int) -> T {
    set_errno(error);
    T::from(-1)
}

/// Repeats a call for as long as signals interrupt it.
fn retry<T: From<i8> + PartialEq>(mut call: impl FnMut() -> T) -> T {
    loop {
        let result = call();
        if result != T::from(-1) || errno() != libc::EINTR {
            return result;
        }
    }
}

/// Converts the class library's portable flags to this system's, by pairs of `(portable, native)` bits.
fn native_flags(portable: c_int, pairs: &[(c_int, c_int)]) -> c_int {
    pairs.iter().filter(|(bit, _)| portable & bit != 0).fold(0, |flags, (_, native)| flags | native)
}

fn portable_flags(native: c_int, pairs: &[(c_int, c_int)]) -> c_int {
    pairs.iter().filter(|(_, bit)| native & bit != 0).fold(0, |flags, (portable, _)| flags | portable)
}
