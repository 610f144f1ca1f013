//! Waiting on a word, and the mutex and condition variable built on that.
//!
//! None of these tells the collector that it waits. A thread in managed mode may take only a mutex whose holders
//! never wait for a collection.

use super::{errno, keeping_errno};
use core::cell::UnsafeCell;
use core::ops::{Deref, DerefMut};
use core::sync::atomic::AtomicU32;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::time::Duration;

/// Sleeps while `word` holds `expected`, and may wake early. Returns false when the time ran out. Keeps `errno`.
pub fn futex_wait(word: &AtomicU32, expected: u32, timeout: Option<Duration>) -> bool {
    let timeout = timeout.map(|time| libc::timespec { tv_sec: time.as_secs() as _, tv_nsec: time.subsec_nanos() as _ });
    let timeout = timeout.as_ref().map_or(core::ptr::null(), core::ptr::from_ref);
    let operation = libc::FUTEX_WAIT | libc::FUTEX_PRIVATE_FLAG;
    keeping_errno(|| {
        // SAFETY: the word and the timeout outlive the call.
        let result = unsafe { libc::syscall(libc::SYS_futex, word.as_ptr(), operation, expected, timeout) };
        result == 0 || errno() != libc::ETIMEDOUT
    })
}

/// Wakes at most `count` of the threads that sleep on `word`.
pub fn futex_wake(word: &AtomicU32, count: i32) {
    // SAFETY: the kernel only uses the word's address as a key.
    unsafe { libc::syscall(libc::SYS_futex, word.as_ptr(), libc::FUTEX_WAKE | libc::FUTEX_PRIVATE_FLAG, count) };
}

const UNLOCKED: u32 = 0;
const LOCKED: u32 = 1;
const CONTENDED: u32 = 2;

pub struct Mutex<T> {
    state: AtomicU32,
    value: UnsafeCell<T>,
}

// SAFETY: only the holder of the lock reaches the value.
unsafe impl<T: Send> Sync for Mutex<T> {}

impl<T> Mutex<T> {
    pub const fn new(value: T) -> Self {
        Self { state: AtomicU32::new(UNLOCKED), value: UnsafeCell::new(value) }
    }

    #[inline]
    pub fn lock(&self) -> MutexGuard<'_, T> {
        if !try_lock(&self.state) {
            lock_contended(&self.state);
        }
        MutexGuard { mutex: self }
    }
}

#[inline]
fn try_lock(state: &AtomicU32) -> bool {
    state.compare_exchange(UNLOCKED, LOCKED, Acquire, Relaxed).is_ok()
}

#[cold]
fn lock_contended(state: &AtomicU32) {
    for _ in 0..100 {
        if state.load(Relaxed) == UNLOCKED && try_lock(state) {
            return;
        }
        core::hint::spin_loop();
    }
    while state.swap(CONTENDED, Acquire) != UNLOCKED {
        futex_wait(state, CONTENDED, None);
    }
}

pub struct MutexGuard<'a, T> {
    mutex: &'a Mutex<T>,
}

impl<T> Deref for MutexGuard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: the lock is held.
        unsafe { &*self.mutex.value.get() }
    }
}

impl<T> DerefMut for MutexGuard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: the lock is held.
        unsafe { &mut *self.mutex.value.get() }
    }
}

impl<T> Drop for MutexGuard<'_, T> {
    #[inline]
    fn drop(&mut self) {
        if self.mutex.state.swap(UNLOCKED, Release) == CONTENDED {
            futex_wake(&self.mutex.state, 1);
        }
    }
}

#[derive(Default)]
pub struct Condvar {
    notifications: AtomicU32,
}

impl Condvar {
    pub const fn new() -> Self {
        Self { notifications: AtomicU32::new(0) }
    }

    /// May wake early.
    pub fn wait<'a, T>(&self, guard: MutexGuard<'a, T>) -> MutexGuard<'a, T> {
        self.wait_timeout(guard, None).0
    }

    /// May wake early. The flag is false when the time ran out.
    pub fn wait_timeout<'a, T>(
        &self,
        guard: MutexGuard<'a, T>,
        timeout: Option<Duration>,
    ) -> (MutexGuard<'a, T>, bool) {
        let seen = self.notifications.load(Relaxed);
        let mutex = guard.mutex;
        drop(guard);
        let woken = futex_wait(&self.notifications, seen, timeout);
        (mutex.lock(), woken)
    }

    pub fn notify_one(&self) {
        self.notify(1);
    }

    pub fn notify_all(&self) {
        self.notify(i32::MAX);
    }

    fn notify(&self, count: i32) {
        self.notifications.fetch_add(1, Relaxed);
        futex_wake(&self.notifications, count);
    }
}
