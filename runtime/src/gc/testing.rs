//! A heap for unit tests, and types to fill it with.

use super::allocate::kiln_allocate;
use super::{Object, Thread, attached, initialize};
use kiln_abi::{Descriptor, ProgramImage, type_flags};
use std::sync::atomic::AtomicUsize;
use std::sync::{Mutex, Once, PoisonError};

/// The one static field of the program that the tests stand for.
pub(super) static STATIC_FIELD: AtomicUsize = AtomicUsize::new(0);

/// Runs a test in managed mode. There is one heap, so tests take turns.
pub fn run<R>(test: impl FnOnce(Thread) -> R) -> R {
    static INITIALIZE: Once = Once::new();
    static TURN: Mutex<()> = Mutex::new(());
    INITIALIZE.call_once(|| {
        let static_roots = Box::leak(Box::new(STATIC_FIELD.as_ptr().cast()));
        // SAFETY: an image holds only integers and raw pointers.
        let empty = unsafe { std::mem::zeroed() };
        let image = ProgramImage { static_roots, static_root_count: 1, thread_statics_size: 64, ..empty };
        // SAFETY: this happens once, before any test.
        unsafe { initialize(Box::leak(Box::new(image))) };
    });
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    // A failed test must still detach, or the next collection would wait for it forever.
    attached(|thread| std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| test(thread))))
        .unwrap_or_else(|failure| std::panic::resume_unwind(failure))
}

pub fn new_object(thread: Thread) -> Object {
    const PLAIN: &Descriptor = &descriptor(16, 0, 0, 0);
    kiln_allocate(thread, PLAIN)
}

pub(super) const fn descriptor(base_size: u32, component_size: u16, references: u64, flags: u32) -> Descriptor {
    let flags = flags | if references != 0 { type_flags::CONTAINS_REFERENCES } else { 0 };
    // SAFETY: a descriptor holds only integers and raw pointers.
    Descriptor { base_size, component_size, references, flags, ..unsafe { std::mem::zeroed() } }
}
