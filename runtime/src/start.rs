//! Where a compiled program begins.

use crate::gc::{self, Thread};
use crate::platform;
use core::ffi::{c_char, c_int};
use kiln_abi::ProgramImage;

/// Runs the program on the calling thread and returns its exit code.
///
/// # Safety
/// Called once, with the image that the compiler emitted.
#[unsafe(no_mangle)]
unsafe extern "C" fn kiln_start(argc: c_int, argv: *mut *mut c_char, image: &'static ProgramImage) -> c_int {
    type Start = extern "C" fn(Thread, c_int, *mut *mut c_char) -> c_int;
    // SAFETY: no other thread exists yet, and `start` has this signature.
    let start = unsafe {
        gc::initialize(image);
        core::mem::transmute::<*mut core::ffi::c_void, Start>(image.start)
    };
    platform::ignore_broken_pipes();
    platform::report_faults();
    platform::with_signal_stack(|| gc::attached(|thread| start(thread, argc, argv)))
}
