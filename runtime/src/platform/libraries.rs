//! Shared libraries.

use core::ffi::{CStr, c_char, c_void};
use core::ptr::null_mut;
use core::sync::atomic::AtomicBool;
use core::sync::atomic::Ordering::Relaxed;

static IS_FORBIDDEN: AtomicBool = AtomicBool::new(false);

/// For a static executable. Its `dlopen` would bring in a second C library, which works only by luck.
pub fn forbid_shared_libraries() {
    IS_FORBIDDEN.store(true, Relaxed);
}

/// Why no library can be loaded, if none can.
pub fn loading_obstacle() -> Option<&'static CStr> {
    IS_FORBIDDEN.load(Relaxed).then_some(c"a program that was built with --static cannot load shared libraries")
}

/// Null when it fails.
///
/// # Safety
/// `file` is terminated, or null for the program itself.
pub unsafe fn load_library(file: *const c_char) -> *mut c_void {
    // SAFETY: the caller's promise.
    if loading_obstacle().is_some() { null_mut() } else { unsafe { libc::dlopen(file, libc::RTLD_LAZY) } }
}
