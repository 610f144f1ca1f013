//! The state that every managed method receives as its first argument.

use crate::{Descriptor, ObjectHeader};
use core::ffi::c_void;

records! {
    /// What a thread that runs native code may still refer to: its stack from here up, and its callee-saved registers.
    NativeFrame {
        stack_pointer: usize,
        /// As many as ARM64 has.
        registers: [u64; 19],
    }

    /// Aligned to 64 bytes, and followed by the thread-static fields, which start as zero.
    ThreadContext {
        /// The exception that is unwinding the stack; tested after each call that may throw.
        exception: *mut ObjectHeader,
        /// The clause that will catch `exception`.
        catcher: *mut Handler,
        /// The innermost clause whose `try` block is running.
        handlers: *mut Handler,
        allocation_cursor: *mut u8,
        allocation_limit: *mut u8,
        /// Not zero when the thread must stop at its next poll.
        poll: u32,
        /// Not zero while the thread leaves the heap alone, so that a collection need not wait for it.
        in_native_mode: u32,
        /// The write barrier tests `line_states[(address >> heap_line::SHIFT) & line_mask]`.
        line_states: *mut u8,
        line_mask: usize,
        /// Valid in native mode.
        native_frame: NativeFrame,
        /// Where the managed frames end.
        stack_top: usize,
    }

    /// What a call from native into managed code sets aside until it returns.
    ManagedEntry {
        native_frame: NativeFrame,
        stack_top: usize,
        handlers: *mut Handler,
    }

    /// A `catch` clause. It lives in the frame of its method while the `try` block runs.
    Handler {
        previous: *mut Handler,
        /// Null for a filter, and for a clause that catches everything.
        catch_type: *mut Descriptor,
        /// A managed `static int(object exception, void* shared)`, or null.
        filter: *mut c_void,
        /// The variables that the method shares with its filters.
        shared: *mut c_void,
    }
}
