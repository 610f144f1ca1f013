//! The state that every managed method receives as its first argument.

use crate::{Descriptor, ObjectHeader};
use core::ffi::c_void;

records! {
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
