//! The state that allocating threads share, and what the program may ask about it.

use super::blocks::Blocks;
use super::collect::{self, Request};
use super::policy::{Latency, Policy};
use super::{Object, Thread, globals, settings, space};
use crate::platform::{self, Mutex};
use kiln_abi::HeapStatistics;

/// .NET has three generations. Here objects are young or old, and the old count as the last.
pub const OLDEST_GENERATION: u32 = 2;

pub struct Heap {
    pub blocks: Blocks,
    pub policy: Policy,
    pub statistics: HeapStatistics,
}

pub static HEAP: Mutex<Heap> = Mutex::new(Heap {
    blocks: Blocks::new(),
    policy: Policy::new(),
    // SAFETY: the statistics are all integers.
    statistics: unsafe { core::mem::zeroed() },
});

#[unsafe(no_mangle)]
pub extern "C" fn kiln_gc_statistics(thread: Thread, statistics: &mut HeapStatistics) {
    let unused = thread.with_cursors(|cursors| cursors.unused_bytes());
    let heap = HEAP.lock();
    *statistics = HeapStatistics {
        objects_size: heap.statistics.objects_size - unused as u64,
        limit: space().limit as u64,
        ..heap.statistics
    };
}

#[unsafe(no_mangle)]
extern "C" fn kiln_gc_extend_budget(bytes: usize) {
    HEAP.lock().policy.extend_budget(bytes);
}

/// Takes a `GCLatencyMode`.
#[unsafe(no_mangle)]
extern "C" fn kiln_gc_set_latency_mode(mode: u32) {
    HEAP.lock().policy.latency = match mode {
        0 => Latency::Batch,
        1 => Latency::Interactive,
        _ => Latency::Low,
    };
}

#[unsafe(no_mangle)]
extern "C" fn kiln_gc_is_concurrent() -> bool {
    settings::is_concurrent(globals().image)
}

#[unsafe(no_mangle)]
extern "C" fn kiln_gc_physical_memory() -> u64 {
    platform::container_memory().unwrap_or_else(platform::physical_memory) as u64
}

#[unsafe(no_mangle)]
extern "C" fn kiln_gc_memory_load() -> u64 {
    platform::container_memory_in_use()
        .unwrap_or_else(|| platform::physical_memory() - platform::unused_physical_memory()) as u64
}

/// Static objects belong to no generation, which .NET reports as the largest number.
#[unsafe(no_mangle)]
extern "C" fn kiln_gc_generation(object: Object) -> i32 {
    /// CoreCLR starts objects of this size in its last generation.
    const LARGE_OBJECT: usize = 85_000;
    if !space().contains(object.address()) {
        i32::MAX
    } else if space().is_marked(object.address()) || object.size() >= LARGE_OBJECT {
        OLDEST_GENERATION as i32
    } else {
        0
    }
}

#[unsafe(no_mangle)]
extern "C" fn kiln_gc_change_pressure(thread: Thread, bytes: isize) {
    let mut heap = HEAP.lock();
    heap.policy.change_pressure(bytes);
    if bytes > 0 && heap.policy.wants_collection() {
        drop(heap);
        collect::collect(thread, Request::Budget);
    }
}
