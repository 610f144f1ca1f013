//! Stress mode, which `KILN_GC_STRESS=N` turns on: collect about every `N` allocations, move all that can move,
//! poison what is freed, and verify the heap each time.

use super::policy::Need;
use core::ops::Range;
use core::sync::atomic::AtomicUsize;
use core::sync::atomic::Ordering::Relaxed;

/// Words of this byte are not addresses, so using a stale reference faults at once.
const POISON: u8 = 0xDB;
/// Work is counted in slots and objects verified. This much is free; after it the period grows with the heap.
const FREE_WORK: usize = 20_000_000;
/// What each allocation then pays towards verifying. The rate falls as the program goes on, down to the last.
const WORK_PER_ALLOCATION: (usize, usize) = (4096, 64);
/// What a collection costs in the same units when there is nothing to verify.
const FIXED_WORK: usize = 1000;

static PERIOD: AtomicUsize = AtomicUsize::new(0);
static COUNTDOWN: AtomicUsize = AtomicUsize::new(0);
static WORK_DONE: AtomicUsize = AtomicUsize::new(0);

/// Zero turns stress mode off.
pub fn set_period(period: usize) {
    PERIOD.store(period, Relaxed);
    COUNTDOWN.store(period, Relaxed);
}

#[inline]
pub fn is_on() -> bool {
    PERIOD.load(Relaxed) != 0
}

/// Counts an allocation, and says whether to collect before it.
#[inline]
pub fn is_due() -> bool {
    is_on() && COUNTDOWN.fetch_sub(1, Relaxed) == 1
}

pub fn need(collections_so_far: u64) -> Need {
    match collections_so_far % 20 {
        4 | 7 | 10 | 19 => Need::Full,
        5 | 11 => Need::Background,
        _ => Need::Young,
    }
}

pub fn tracers(collections_so_far: u64) -> Option<usize> {
    (is_on() && collections_so_far.is_multiple_of(7)).then_some(3)
}

/// Sets the time of the next collection, given what verifying has just cost.
pub fn schedule(work: usize) {
    let work = work + FIXED_WORK;
    let done = WORK_DONE.fetch_add(work, Relaxed);
    let rate = (WORK_PER_ALLOCATION.0 >> (done / (4 * FREE_WORK)).min(16)).max(WORK_PER_ALLOCATION.1);
    // The remainder varies the period, so that it does not fall into step with a loop.
    let delay = if done < FREE_WORK { 0 } else { work / rate + done % 7 };
    COUNTDOWN.store(PERIOD.load(Relaxed).saturating_add(delay), Relaxed);
}

pub fn poison(freed: Range<usize>) {
    // SAFETY: the sweep passes only memory that holds no live object.
    unsafe { (freed.start as *mut u8).write_bytes(POISON, freed.len()) };
}
