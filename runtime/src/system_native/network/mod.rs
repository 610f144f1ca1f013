//! Sockets, name resolution and network interfaces. Most functions here give a portable error, or 0.

mod addresses;
mod changes;
mod events;
mod interfaces;
mod messages;
mod names;
mod options;
mod sockets;

use super::errno;
use super::errors::SystemNative_ConvertErrorPlatformToPal as portable_error;
use core::ffi::c_int;

/// The portable error for what a libc call returned.
fn status<T: From<i8> + PartialOrd>(result: T) -> c_int {
    if result < T::from(0) { portable_error(errno()) } else { 0 }
}

/// As `status`, for a call that returns how many bytes it moved.
unsafe fn counted<T: TryFrom<isize> + Default>(result: isize, count: *mut T) -> c_int {
    count.write(T::try_from(result.max(0)).unwrap_or_default());
    status(result)
}

/// Looks a portable number up in pairs of `(portable, native)`.
fn to_native(pairs: &[(c_int, c_int)], portable: c_int) -> Option<c_int> {
    pairs.iter().find(|pair| pair.0 == portable).map(|pair| pair.1)
}

fn to_portable(pairs: &[(c_int, c_int)], native: c_int) -> Option<c_int> {
    pairs.iter().find(|pair| pair.1 == native).map(|pair| pair.0)
}
