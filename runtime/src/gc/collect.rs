//! One collection, from stopping the world to sweeping.

use super::cursor::Cursors;
use super::finalize::{self, FINALIZERS};
use super::handles::HANDLES;
use super::heap::{HEAP, Heap, OLDEST_GENERATION};
use super::trace::Tracer;
use super::{Thread, barrier, globals, roots, stress, verify, world};
use crate::platform;
use kiln_abi::handle_kind;

#[derive(Clone, Copy, PartialEq)]
pub enum Request {
    /// The allocation budget is spent.
    Budget,
    /// The program asks for one of .NET's generations.
    Generation(u32),
    /// Collect everything, and keep no spare memory.
    Shrink,
    Stress,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    Young,
    Full,
}

#[unsafe(no_mangle)]
extern "C" fn kiln_gc_collect(thread: Thread, generation: u32, shrink: bool) {
    collect(thread, if shrink { Request::Shrink } else { Request::Generation(generation.min(OLDEST_GENERATION)) });
}

pub fn collect(thread: Thread, request: Request) {
    let still_needed = || request != Request::Budget || HEAP.lock().policy.wants_collection();
    world::stop(thread, still_needed, |threads| collect_stopped(threads, request));
    roots::wipe_dead_stack::<512>();
}

#[inline(never)]
fn collect_stopped(threads: &[Thread], request: Request) {
    let started = platform::monotonic_nanoseconds();
    let heap = &mut *HEAP.lock();
    let generation = match request {
        Request::Generation(generation) => generation,
        Request::Shrink => OLDEST_GENERATION,
        Request::Stress if stress::wants_full_collection(heap.statistics.collections[0]) => OLDEST_GENERATION,
        _ if heap.policy.wants_full_collection(heap.blocks.occupied) => OLDEST_GENERATION,
        Request::Budget | Request::Stress => 0,
    };
    let scope = if generation == 0 { Scope::Young } else { Scope::Full };
    threads.iter().for_each(|thread| thread.with_cursors(Cursors::retire));
    if stress::is_on() {
        match verify::verify(&heap.blocks) {
            Ok(work) => stress::schedule(work),
            Err(fault) => platform::fatal(format_args!("the heap is corrupt: {fault}")),
        }
    }

    let reached = trace(heap, threads, scope);
    heap.policy.note_use(heap.blocks.in_use);
    heap.blocks.sweep();
    if heap.blocks.close_reserve() {
        super::allocate::kiln_forget_failed_allocation();
    }

    let Heap { blocks, policy, statistics } = heap;
    match scope {
        Scope::Young => policy.after_young_collection(reached, blocks.occupied),
        Scope::Full => policy.after_full_collection(blocks.occupied),
    }
    policy.start_cycle(threads.len());
    blocks.trim(match request {
        Request::Shrink => 0,
        Request::Generation(OLDEST_GENERATION) => blocks.in_use + policy.room_to_grow(blocks.occupied),
        _ => policy.recent_peak().max(blocks.in_use + policy.room_to_grow(blocks.occupied)),
    });

    statistics.collections[..=generation as usize].iter_mut().for_each(|count| *count += 1);
    statistics.generation = generation.into();
    statistics.promoted_size = reached as u64;
    statistics.old_size = reached as u64 + if scope == Scope::Young { statistics.old_size } else { 0 };
    statistics.objects_size = statistics.old_size;
    statistics.occupied_size = blocks.occupied as u64;
    statistics.committed_size = blocks.committed as u64;
    statistics.pending_finalizers = finalize::run_pending() as u64;
    let ended = platform::monotonic_nanoseconds();
    statistics.elapsed_nanoseconds = ended - globals().start_nanoseconds;
    statistics.pause_nanoseconds = ended - started;
    statistics.total_pause_nanoseconds += statistics.pause_nanoseconds;
}

/// Returns the size of the objects that were reached, not counting the old ones in a young collection.
fn trace(heap: &mut Heap, threads: &[Thread], scope: Scope) -> usize {
    let (mut handle_table, mut finalizers) = (HANDLES.lock(), FINALIZERS.lock());
    let pinned = roots::pinned_by_threads(threads, &heap.blocks, scope == Scope::Full);
    heap.statistics.pinned_objects = pinned.len() as u64;
    match scope {
        Scope::Young => heap.blocks.prepare_young_collection(),
        Scope::Full => {
            barrier::drain_log().for_each(drop);
            heap.blocks.prepare_full_collection(stress::is_on());
        }
    }
    let handles = handle_table.take_affected(scope);
    let tracer = &mut Tracer::new(&mut heap.blocks);

    pinned.into_iter().for_each(|object| tracer.pin(object));
    handles.pin(tracer);
    for slot in roots::static_slots() {
        if let Some(object) = slot.load() {
            slot.store(tracer.keep(object));
        }
    }
    handles.keep_strong(tracer);
    finalizers.keep_pending(tracer, scope);
    barrier::drain_log().for_each(|line| tracer.visit_line(line));
    handles.finish_with_dependents(tracer);

    // The order is CoreCLR's: an object that awaits its finalizer is dead only to short weak references.
    handles.update_weak(tracer, handle_kind::WEAK);
    finalizers.queue_unreached(tracer, &mut handle_table, scope);
    handles.finish_with_dependents(tracer);
    handles.update_weak(tracer, handle_kind::WEAK_TRACKING_RESURRECTION);
    handles.update_weak(tracer, handle_kind::DEPENDENT);
    tracer.reached_bytes
}
