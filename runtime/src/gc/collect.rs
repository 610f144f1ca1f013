//! One pause, from stopping the world to sweeping.

use super::background::{self, Marker};
use super::barrier::Log;
use super::blocks::Age;
use super::cursor::Cursors;
use super::finalize::{self, FINALIZERS};
use super::handles::{Affected, HANDLES};
use super::heap::{HEAP, Heap, OLDEST_GENERATION};
use super::policy::Need;
use super::space::LINE;
use super::trace::{Alone, Tracer, Work};
use super::{Object, Thread, globals, roots, space, stress, team, verify, world};
use crate::platform::{self, Mutex};
use kiln_abi::handle_kind;

/// For so many collections a free chunk keeps its pages. A heap that swings would fault them in again and again.
const PATIENCE: u8 = 64;

#[derive(Clone, Copy, PartialEq)]
pub enum Request {
    /// The allocation budget is spent.
    Budget,
    /// The program asks for one of .NET's generations.
    Generation(u32),
    /// Collect the young objects now, and the old ones in the background.
    #[cfg(test)]
    Background,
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
    let (heap, mut marker) = (&mut *HEAP.lock(), background::rest());
    let need = match request {
        Request::Generation(0) => Need::Young,
        Request::Generation(_) | Request::Shrink => Need::Full,
        #[cfg(test)]
        Request::Background => Need::Background,
        Request::Stress => stress::need(heap.statistics.collections[0]),
        Request::Budget => heap.policy.need(heap.blocks.occupied),
    };
    let allocating = threads.iter().filter(|thread| thread.with_cursors(Cursors::retire)).count();
    if stress::is_on() {
        match verify::verify(&heap.blocks) {
            Ok(work) => stress::schedule(work),
            Err(fault) => platform::fatal(format_args!("the heap is corrupt: {fault}")),
        }
    }

    let mut log = Log::take();
    let ends_marking = if need == Need::Full {
        if marker.work.take().is_some() {
            heap.blocks.drop_background_marks();
        }
        log.forget();
        heap.statistics.old_size = collect_in_pause(heap, threads, Scope::Full, log) as u64;
        heap.policy.after_full_collection(heap.blocks.occupied, heap.blocks.in_use);
        false
    } else {
        let promoted = collect_in_pause(heap, threads, Scope::Young, log);
        heap.statistics.old_size += promoted as u64;
        let ran = started - globals().start_nanoseconds - heap.statistics.elapsed_nanoseconds;
        let running_per_pause = ran / (platform::monotonic_nanoseconds() - started).max(1);
        heap.policy.after_young_collection(promoted, log.len(), heap.blocks.occupied, running_per_pause);
        (need == Need::Background || marker.work.is_some()) && advance_marking(heap, &mut marker, threads, log)
    };
    if heap.blocks.close_reserve() {
        super::allocate::kiln_forget_failed_allocation();
    }

    let Heap { blocks, policy, statistics } = heap;
    policy.start_cycle(allocating, marker.work.is_some());
    let wanted = blocks.in_use + policy.room_to_grow(blocks.occupied);
    match request {
        Request::Shrink => blocks.trim(0, 0),
        Request::Generation(OLDEST_GENERATION) => blocks.trim(wanted, 0),
        _ => blocks.trim(wanted, PATIENCE),
    }

    let generation = match request {
        Request::Generation(generation) if !ends_marking => generation,
        _ if ends_marking || need == Need::Full => OLDEST_GENERATION,
        _ => 0,
    };
    statistics.collections[..=generation as usize].iter_mut().for_each(|count| *count += 1);
    statistics.generation = generation.into();
    statistics.was_in_background = ends_marking.into();
    statistics.objects_size = statistics.old_size;
    statistics.occupied_size = blocks.occupied as u64;
    statistics.committed_size = blocks.committed as u64;
    statistics.pending_finalizers = finalize::run_pending() as u64;
    background::go_on(marker, policy.cores() > 1);
    let ended = platform::monotonic_nanoseconds();
    statistics.elapsed_nanoseconds = ended - globals().start_nanoseconds;
    statistics.pause_nanoseconds = ended - started;
    statistics.total_pause_nanoseconds += statistics.pause_nanoseconds;
}

/// Returns the size of the objects that were reached, not counting the old ones in a young collection.
fn collect_in_pause(heap: &mut Heap, threads: &[Thread], scope: Scope, log: Log) -> usize {
    let pinned = roots::pinned_by_threads(threads, &heap.blocks, scope == Scope::Full);
    heap.statistics.pinned_objects = pinned.len() as u64;
    let expected = match scope {
        Scope::Young => {
            heap.blocks.prepare_young_collection();
            heap.policy.expected_work(log.len())
        }
        Scope::Full => {
            heap.blocks.prepare_full_collection(stress::is_on());
            heap.statistics.old_size as usize + heap.policy.expected_work(0)
        }
    };
    let tracers = stress::tracers(heap.statistics.collections[0]).unwrap_or_else(|| heap.policy.tracers(expected));
    let is_shared = tracers > 1 && heap.blocks.has_room_for_copies();
    let blocks = Mutex::new(&mut heap.blocks);
    let room = |purpose| blocks.lock().take(purpose, Age::Old);
    let tracer = &mut Tracer::new(*space(), &room, Work::new(), Alone);

    let handles = keep_roots(tracer, &pinned, scope);
    if is_shared {
        team::trace(tracer, log, tracers);
    } else {
        log.lines(0..log.len()).for_each(|line| tracer.visit_line(line));
    }
    let reached = finish(tracer, &handles, scope);
    heap.blocks.sweep();
    heap.statistics.promoted_size = reached as u64;
    reached
}

/// Starts or goes on with a background marking, just after a young collection. True if that ends it.
fn advance_marking(heap: &mut Heap, marker: &mut Marker, threads: &[Thread], log: Log) -> bool {
    let Heap { blocks, policy, statistics } = heap;
    let is_starting = marker.work.is_none();
    if is_starting {
        policy.start_marking(blocks.occupied);
    }
    let mut tracer = background::tracer(marker.work.take().unwrap_or_default());
    let due = policy.marking_due(blocks.occupied, statistics.old_size as usize);
    let may_end = tracer.work.is_done() || due == usize::MAX;
    // An object whose line is still free there has yet to be scanned.
    let marked = tracer.space;
    log.addresses().filter(|&line| !marked.is_line_free(line)).for_each(|line| tracer.visit_line(line));

    let handles =
        may_end.then(|| keep_roots(&mut tracer, &roots::pinned_by_threads(threads, blocks, true), Scope::Full));
    // What has just been promoted is all that should be left. If there is much more, a later pause tries again.
    let to_end = if may_end && !is_starting { 2 * statistics.promoted_size as usize + LINE } else { 0 };
    tracer.work = background::mark_until(due.max(tracer.work.reached_bytes + to_end), tracer.work);
    let Some(handles) = handles.filter(|_| tracer.work.is_done()) else {
        marker.work = Some(tracer.work);
        return false;
    };
    statistics.old_size = finish(&mut tracer, &handles, Scope::Full) as u64;
    statistics.promoted_size = statistics.old_size;
    policy.end_marking(blocks.occupied);
    blocks.adopt_background_marks();
    blocks.sweep();
    policy.after_full_collection(blocks.occupied, blocks.in_use);
    true
}

fn keep_roots(tracer: &mut Tracer<'_>, pinned: &[Object], scope: Scope) -> Affected {
    let handles = HANDLES.lock().take_affected(scope);
    pinned.iter().for_each(|&object| tracer.pin(object));
    handles.pin(tracer);
    for slot in roots::static_slots() {
        if let Some(object) = slot.load() {
            slot.store(tracer.keep(object));
        }
    }
    handles.keep_strong(tracer);
    FINALIZERS.lock().keep_pending(tracer, scope);
    handles
}

/// Completes the trace, deals with what it did not reach, and returns the size of what it did.
fn finish(tracer: &mut Tracer<'_>, handles: &Affected, scope: Scope) -> usize {
    handles.finish_with_dependents(tracer);
    // The order is CoreCLR's: an object that awaits its finalizer is dead only to short weak references.
    handles.update_weak(tracer, handle_kind::WEAK);
    FINALIZERS.lock().queue_unreached(tracer, &mut HANDLES.lock(), scope);
    handles.finish_with_dependents(tracer);
    handles.update_weak(tracer, handle_kind::WEAK_TRACKING_RESURRECTION);
    handles.update_weak(tracer, handle_kind::DEPENDENT);
    tracer.work.reached_bytes
}
