//! Ending the program with a message and `SIGABRT`, as CoreCLR does, when it overflows a stack or follows a wild pointer.

use super::{fatal, write_all};
use crate::machine::{frame_in, stack_pointer_in};
use core::ffi::{c_int, c_void};
use core::mem::{MaybeUninit, transmute, zeroed};
use core::ptr::null_mut;
use core::sync::atomic::{AtomicPtr, Ordering::Relaxed};
use kiln_abi::ThreadContext;

/// Room for the processor's largest state, and for printing.
const SIGNAL_STACK_SIZE: usize = 32 * 1024;
/// A fault this close to the stack pointer is taken as an overflow.
const LARGEST_FRAME: usize = 64 * 1024;

/// Managed code that prints a trace, from the instruction, the frame pointer and the address that faulted.
type Reporter = extern "C" fn(&mut ThreadContext, usize, usize, usize);

static REPORTER: AtomicPtr<c_void> = AtomicPtr::new(null_mut());

#[unsafe(no_mangle)]
extern "C" fn kiln_set_overflow_reporter(report: Reporter) {
    REPORTER.store(report as *mut c_void, Relaxed);
}

pub fn report_faults() {
    extern "C" fn handle(_: c_int, details: &libc::siginfo_t, context: &libc::ucontext_t) {
        // SAFETY: a `SIGSEGV` has an address.
        let address = unsafe { details.si_addr() } as usize;
        if address.abs_diff(stack_pointer_in(context)) > LARGEST_FRAME {
            fatal(format_args!("the program accessed protected memory at {address:#x}"));
        }
        _ = write_all(libc::STDERR_FILENO, b"Stack overflow.\n");
        // SAFETY: only a `Reporter` is stored, and a context may be all zeros. No collection waits for such a one.
        unsafe {
            if let Some(report) = transmute::<*mut c_void, Option<Reporter>>(REPORTER.load(Relaxed)) {
                let (code, frame) = frame_in(context);
                report(&mut zeroed(), code, frame, address);
            }
            libc::abort()
        }
    }

    // SAFETY: the handler has the signature that `SA_SIGINFO` asks for.
    unsafe {
        let sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
        let action = libc::sigaction { sa_sigaction: handle as *const c_void as usize, sa_flags, ..zeroed() };
        libc::sigaction(libc::SIGSEGV, &action, null_mut());
    }
}

/// Runs `work` with a stack for the handler above. That lies in this frame, at the end that does not overflow.
#[inline(never)]
pub fn with_signal_stack<R>(work: impl FnOnce() -> R) -> R {
    let mut space = MaybeUninit::<[u8; SIGNAL_STACK_SIZE]>::uninit();
    let stack = libc::stack_t { ss_sp: space.as_mut_ptr().cast(), ss_size: SIGNAL_STACK_SIZE, ss_flags: 0 };
    // SAFETY: the space is taken back below, before this frame ends.
    unsafe { libc::sigaltstack(&stack, null_mut()) };
    let result = work();
    // SAFETY: this only disables it.
    unsafe { libc::sigaltstack(&libc::stack_t { ss_flags: libc::SS_DISABLE, ..stack }, null_mut()) };
    result
}
