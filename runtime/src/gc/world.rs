//! The attached threads, and stopping them all.
//!
//! To stop the world, a thread takes the registry's lock, sets every poll word, and waits until every thread is in
//! native mode. A thread that leaves native mode reads its poll word afterwards, so one of the two sees the other.

use super::Thread;
use super::allocate::kiln_gc_thread_allocated_bytes;
use crate::platform::{Mutex, futex_wait, futex_wake};
use alloc::vec::Vec;
use core::sync::atomic::Ordering::{Relaxed, Release, SeqCst};
use core::sync::atomic::{AtomicBool, AtomicU32};
use core::time::Duration;

struct Registry {
    threads: Vec<Thread>,
    /// What the threads that have ended allocated.
    departed_bytes: u64,
}

/// Taken only in native mode, as it is held throughout a collection.
static REGISTRY: Mutex<Registry> = Mutex::new(Registry { threads: Vec::new(), departed_bytes: 0 });

/// How many threads wait for a collection to end. The next one lets them go first, so none starves.
static PARKED: AtomicU32 = AtomicU32::new(0);

/// No two threads have ever been attached at once, so locks need no atomic instructions. The collector's own threads
/// and those of native code do not count. It changes only while the world is stopped.
#[unsafe(export_name = "kiln_single_threaded")]
static IS_SINGLE_THREADED: AtomicBool = AtomicBool::new(true);

/// The answer holds until the caller next polls or leaves managed mode.
#[inline]
pub fn is_single_threaded() -> bool {
    IS_SINGLE_THREADED.load(Relaxed)
}

pub fn add(thread: Thread) {
    let threads = &mut REGISTRY.lock().threads;
    if is_single_threaded() && !threads.is_empty() {
        while_stopped(threads, |_| IS_SINGLE_THREADED.store(false, Relaxed));
    }
    threads.push(thread);
}

pub fn remove(thread: Thread) {
    let mut registry = REGISTRY.lock();
    registry.departed_bytes += kiln_gc_thread_allocated_bytes(thread);
    registry.threads.retain(|&other| other != thread);
}

/// Runs `work` with every thread stopped, unless `still_needed` says that another thread got there first.
pub fn stop(thread: Thread, still_needed: impl FnOnce() -> bool, work: impl FnOnce(&[Thread])) {
    thread.blocking(|| {
        wait_for_parked_threads();
        let registry = REGISTRY.lock();
        if still_needed() {
            while_stopped(&registry.threads, work);
        }
    });
}

fn while_stopped(threads: &[Thread], work: impl FnOnce(&[Thread])) {
    threads.iter().for_each(|thread| thread.poll().store(1, SeqCst));
    threads.iter().for_each(|&thread| wait_until_native(thread));
    work(threads);
    threads.iter().for_each(|thread| thread.poll().store(0, Release));
}

fn wait_for_parked_threads() {
    while let parked @ 1.. = PARKED.load(Relaxed) {
        futex_wait(&PARKED, parked, None);
    }
}

fn wait_until_native(thread: Thread) {
    let mut spins = 0..200;
    while thread.in_native_mode().load(SeqCst) == 0 {
        if spins.next().is_some() {
            core::hint::spin_loop();
        } else {
            // A thread that parks wakes us. One that calls native code does not, which keeps those calls cheap.
            futex_wait(thread.in_native_mode(), 0, Some(Duration::from_micros(50)));
        }
    }
}

/// For a thread that left native mode and found its poll word set. Its recorded frame is still good, and the
/// collector may be reading it.
#[cold]
#[unsafe(no_mangle)]
pub extern "C" fn kiln_wait_for_collection(thread: Thread) {
    PARKED.fetch_add(1, Relaxed);
    thread.in_native_mode().store(1, SeqCst);
    futex_wake(thread.in_native_mode(), 1);
    let registry = REGISTRY.lock();
    thread.in_native_mode().store(0, SeqCst);
    drop(registry);
    if PARKED.fetch_sub(1, Relaxed) == 1 {
        futex_wake(&PARKED, i32::MAX);
    }
}

/// Stops here if a collection is waiting for this thread.
pub fn poll(thread: Thread) {
    if thread.poll().load(Relaxed) != 0 {
        kiln_stop_at_poll(thread);
    }
}

#[unsafe(no_mangle)]
extern "C" fn kiln_stop_at_poll(thread: Thread) {
    thread.blocking(|| {});
}

/// Unless it is `precise`, this leaves out up to a block for each other thread.
#[unsafe(no_mangle)]
pub extern "C" fn kiln_gc_total_allocated_bytes(thread: Thread, precise: bool) -> u64 {
    let publish = |&thread: &Thread| _ = kiln_gc_thread_allocated_bytes(thread);
    if precise {
        stop(thread, || true, |threads| threads.iter().for_each(publish));
    } else {
        publish(&thread);
    }
    thread.blocking(|| {
        let registry = REGISTRY.lock();
        registry.departed_bytes
            + registry.threads.iter().map(|thread| thread.published_bytes().load(Relaxed)).sum::<u64>()
    })
}
