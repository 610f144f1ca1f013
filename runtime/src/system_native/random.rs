//! Random bytes from the kernel.

use super::retry;
use core::ffi::c_int;

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_GetCryptographicallySecureRandomBytes(buffer: *mut u8, length: c_int) -> c_int {
    let mut filled = 0;
    while filled < length as usize {
        let count = retry(|| libc::getrandom(buffer.add(filled).cast(), length as usize - filled, 0));
        if count < 0 {
            return -1;
        }
        filled += count as usize;
    }
    0
}

#[unsafe(no_mangle)]
unsafe extern "C" fn SystemNative_GetNonCryptographicallySecureRandomBytes(buffer: *mut u8, length: c_int) {
    // These bytes seed `Random` and string hashing, and the caller cannot be told of a failure.
    assert!(
        SystemNative_GetCryptographicallySecureRandomBytes(buffer, length) == 0,
        "the system gives no random bytes"
    );
}
