//! What the collector shows of itself.

use crate::ObjectHeader;

records! {
    /// The start of what a `GCHandle` or `DependentHandle` points to. Only the runtime writes it.
    HandleTargets {
        target: *mut ObjectHeader,
        /// What a dependent handle keeps alive for as long as its target lives.
        dependent: *mut ObjectHeader,
    }

    /// Sizes are in bytes.
    HeapStatistics {
        /// For each of .NET's three generations, how often it has been collected.
        collections: [u64; 3],
        /// Old objects, and all that were allocated since the last collection.
        objects_size: u64,
        limit: u64,
        total_pause_nanoseconds: u64,
        /// This field and those below describe the end of the last collection.
        generation: u64,
        was_in_background: u64,
        /// Since the program started.
        elapsed_nanoseconds: u64,
        pause_nanoseconds: u64,
        old_size: u64,
        occupied_size: u64,
        committed_size: u64,
        promoted_size: u64,
        pinned_objects: u64,
        pending_finalizers: u64,
    }
}

constants! {
    /// The unit in which the heap is reused, and in which stores into old objects are remembered.
    heap_line: u8 {
        SHIFT = 7,
        /// The state of a line that holds old objects and has not been written since the last collection.
        WATCHED = 1,
    }

    /// The first four are the values of `GCHandleType`.
    handle_kind: u32 {
        WEAK = 0,
        WEAK_TRACKING_RESURRECTION = 1,
        NORMAL = 2,
        PINNED = 3,
        DEPENDENT = 4,
    }
}
