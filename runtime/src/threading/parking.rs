//! Putting a thread to sleep until another wakes or interrupts it.

use crate::gc::Thread;
use crate::platform::{futex_wait, futex_wake, monotonic_nanoseconds};
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicBool, AtomicU32};
use core::time::Duration;

/// How a wait ended, in the numbers that `WaitHandle` expects. A wait on several objects adds the index of one.
pub mod outcome {
    pub const SIGNALED: u32 = 0;
    pub const ABANDONED: u32 = 0x80;
    pub const INTERRUPTED: u32 = 0xC0;
    pub const TIMED_OUT: u32 = 0x102;
    /// The thread tried to release a monitor or mutex that it does not hold.
    pub const NOT_OWNER: u32 = 0x120;
    pub const TOO_MANY_POSTS: u32 = 0x12A;
}

const STILL_WAITING: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub struct Limits {
    deadline: Option<u64>,
    interruptible: bool,
}

impl Limits {
    pub const NONE: Self = Self { deadline: None, interruptible: false };

    /// An interruptible wait. A negative number of milliseconds is for ever.
    pub fn timeout(milliseconds: i32) -> Self {
        let deadline = u64::try_from(milliseconds).ok().map(|time| match time {
            0 => 0,
            _ => monotonic_nanoseconds() + time * 1_000_000,
        });
        Self { deadline, interruptible: true }
    }

    pub fn uninterruptible(self) -> Self {
        Self { interruptible: false, ..self }
    }

    fn time_left(self) -> Option<Duration> {
        self.deadline.map(|deadline| Duration::from_nanos(deadline.saturating_sub(monotonic_nanoseconds())))
    }
}

/// One for each thread, which waits for one thing at a time.
#[derive(Default)]
pub struct Parker {
    /// Changes whenever `outcome` or `interrupted` has.
    changes: AtomicU32,
    outcome: AtomicU32,
    interrupted: AtomicBool,
    parked: AtomicBool,
}

impl Parker {
    /// Starts a wait. It comes before the thread joins a queue.
    pub fn prepare(&self) {
        self.outcome.store(STILL_WAITING, Relaxed);
    }

    /// Gives what `finish` was told, or nothing when a limit came first.
    pub fn park(&self, thread: Thread, limits: Limits) -> Option<u32> {
        self.parked.store(limits.interruptible, Relaxed);
        thread.blocking(|| {
            loop {
                let seen = self.changes.load(Acquire);
                let time_left = limits.time_left();
                if self.outcome().is_some() || self.is_interrupted(limits) || time_left == Some(Duration::ZERO) {
                    break;
                }
                futex_wait(&self.changes, seen, time_left);
            }
        });
        self.parked.store(false, Relaxed);
        self.outcome()
    }

    pub fn outcome(&self) -> Option<u32> {
        Some(self.outcome.load(Acquire)).filter(|&outcome| outcome != STILL_WAITING)
    }

    /// Ends the wait, under the lock of the queue that the thread was taken from. `wake` must follow.
    pub fn finish(&self, outcome: u32) {
        self.outcome.store(outcome, Release);
    }

    pub fn wake(&self) {
        self.changes.fetch_add(1, Release);
        futex_wake(&self.changes, 1);
    }

    pub fn interrupt(&self) {
        self.interrupted.store(true, Relaxed);
        self.wake();
    }

    fn is_interrupted(&self, limits: Limits) -> bool {
        limits.interruptible && self.interrupted.load(Relaxed)
    }

    /// Consumes a pending interrupt, if the limits allow one.
    pub fn take_interrupt(&self, limits: Limits) -> bool {
        self.is_interrupted(limits) && self.interrupted.swap(false, Relaxed)
    }

    /// The outcome of a wait that a limit ended.
    pub fn give_up(&self, limits: Limits) -> u32 {
        if self.take_interrupt(limits) { outcome::INTERRUPTED } else { outcome::TIMED_OUT }
    }

    pub fn has_reached(&self, limits: Limits) -> bool {
        self.is_interrupted(limits) || limits.time_left() == Some(Duration::ZERO)
    }

    /// Whether `Thread.ThreadState` includes `WaitSleepJoin`.
    pub fn is_parked(&self) -> bool {
        self.parked.load(Relaxed)
    }
}
