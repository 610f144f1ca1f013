//! The functions of the C++ header that more than one stage knows about.

use crate::{Builtin, Effects};

impl Builtin {
    pub const fn new(name: &'static str, effects: Effects) -> Self {
        Self { name, effects, takes_thread: false }
    }

    pub const fn with_thread(name: &'static str, effects: Effects) -> Self {
        Self { name, effects, takes_thread: true }
    }
}

/// `[reference or address]` The object lives, and does not move, at least until here.
pub const KEEP_ALIVE: Builtin = Builtin::new("keep_alive", Effects::Ordered);
/// `[array, dimension]` For a multi-dimensional array.
pub const ARRAY_LENGTH: Builtin = Builtin::new("array_length", Effects::Pure);
/// `[array, rank + dimension]`
pub const ARRAY_LOWER_BOUND: Builtin = Builtin::new("array_lower_bound", Effects::Pure);
/// `[]` Lets the collector stop this thread.
pub const POLL: Builtin = Builtin::with_thread("poll", Effects::Collects);
/// `[i64]` Stack memory that lasts until the function returns.
pub const STACK_ALLOCATE: Builtin = Builtin::new("stack_allocate", Effects::Writes);
/// `[record, type or null, filter or 0, shared variables]` Links a clause's record into the thread's chain of handlers.
pub const ENTER_TRY: Builtin = Builtin::with_thread("enter_try", Effects::Writes);
/// `[record]` Unlinks the record, and those that were linked after it.
pub const LEAVE_TRY: Builtin = Builtin::with_thread("leave_try", Effects::Writes);
/// `[]` Yields the exception that is unwinding the stack, and stops the unwinding.
pub const TAKE_EXCEPTION: Builtin = Builtin::with_thread("take_exception", Effects::Writes);
/// `[]` The address of the function's own frame.
pub const FRAME_ADDRESS: Builtin = Builtin::new("frame_address", Effects::Ordered);
/// `[destination, source, size]`
pub const COPY_BYTES: Builtin = Builtin::new("copy_bytes", Effects::Writes);
/// `[destination, byte, size]`
pub const FILL_BYTES: Builtin = Builtin::new("fill_bytes", Effects::Writes);
/// `[first, second, size]`
pub const BYTES_EQUAL: Builtin = Builtin::new("bytes_equal", Effects::Reads);
/// They use the memory at their operands, and keep no address.
pub const ON_BYTES: [Builtin; 3] = [COPY_BYTES, FILL_BYTES, BYTES_EQUAL];
/// `[]` Marks one side of a branch as cold. It is the first instruction of that block.
pub const UNLIKELY: Builtin = Builtin::new("unlikely", Effects::Ordered);
/// `[number]` Gives the number, and hides from the C++ compiler where it came from.
pub const OPAQUE: Builtin = Builtin::new("opaque", Effects::Pure);
/// `[number]` Adds 1 to a counter of a training build.
pub const COUNT: Builtin = Builtin::new("count", Effects::Ordered);
/// `[number, descriptor or code]` Counts where an indirect call of a training build goes.
pub const COUNT_TARGET: Builtin = Builtin::new("count_target", Effects::Ordered);
/// `[]` The start of a C# statement, where a debugger can stop.
pub const STATEMENT: Builtin = Builtin::with_thread("statement", Effects::Ordered);
/// `[]` The record of the clause that will catch the exception that is unwinding the stack.
pub const CATCHER: Builtin = Builtin::with_thread("catcher", Effects::Writes);
/// `[exception, catcher]`
pub const RESUME_UNWINDING: Builtin = Builtin::with_thread("resume_unwinding", Effects::Writes);
