//! Where a compiled program or library begins.

use crate::gc::{self, Thread};
use crate::machine;
use crate::platform::{self, Mutex};
use core::ffi::{CStr, c_char, c_int, c_void};
use core::mem::transmute;
use core::ptr::null_mut;
use core::sync::atomic::AtomicBool;
use core::sync::atomic::Ordering::{Acquire, Release};
use kiln_abi::{ProcessorFeature, ProgramImage};

/// For `kiln::divide`, which needs a number that the C++ compiler cannot see.
#[unsafe(export_name = "kiln_one")]
static ONE: f32 = 1.0;

type Start = extern "C" fn(Thread, c_int, *mut *mut c_char) -> c_int;

/// Runs the program on the calling thread and returns its exit code.
///
/// # Safety
/// Called once, with the image that the compiler emitted.
#[unsafe(no_mangle)]
unsafe extern "C" fn kiln_start(argc: c_int, argv: *mut *mut c_char, image: &'static ProgramImage) -> c_int {
    // SAFETY: no other thread exists yet.
    let start = unsafe { prepare(image) };
    platform::ignore_broken_pipes();
    platform::report_faults();
    platform::with_signal_stack(|| gc::attached(|thread| start(thread, argc, argv)))
}

/// Every export calls this first. The process's signals stay as its own program set them.
///
/// # Safety
/// The image is the one that the compiler emitted.
#[unsafe(no_mangle)]
unsafe extern "C" fn kiln_start_library(image: &'static ProgramImage) {
    static IS_STARTED: AtomicBool = AtomicBool::new(false);
    static TURN: Mutex<()> = Mutex::new(());
    if IS_STARTED.load(Acquire) {
        return;
    }
    let _turn = TURN.lock();
    if !IS_STARTED.load(Acquire) {
        // SAFETY: this happens once, and other callers wait.
        let start = unsafe { prepare(image) };
        gc::attached(|thread| start(thread, 0, null_mut()));
        IS_STARTED.store(true, Release);
    }
}

/// # Safety
/// Called once, before any managed code runs.
unsafe fn prepare(image: &'static ProgramImage) -> Start {
    // SAFETY: the compiler defines that many features, and two functions with these signatures.
    unsafe {
        require(core::slice::from_raw_parts(image.features, image.feature_count));
        if image.has_loader == 0 {
            platform::forbid_shared_libraries();
        }
        transmute::<*mut c_void, extern "C" fn()>(image.fill_objects)();
        gc::initialize(image);
        transmute::<*mut c_void, Start>(image.start)
    }
}

/// Ends the process unless the processor can run the compiled code. The runtime itself runs on any.
fn require(features: &[ProcessorFeature]) {
    let mut is_present = machine::feature_test();
    let mut missing = features.iter().filter(|feature| feature.is_used != 0 && !is_present(feature)).peekable();
    if missing.peek().is_none() {
        return;
    }
    let say = |text: &[u8]| _ = platform::write_all(libc::STDERR_FILENO, text);
    say(b"kiln: this processor is too old for this program: it lacks");
    for feature in missing {
        say(b" ");
        // SAFETY: the name is a C++ literal.
        say(unsafe { CStr::from_ptr(feature.name) }.to_bytes());
    }
    say(b". Build the program again with --cpu baseline.\n");
    platform::exit(1);
}
