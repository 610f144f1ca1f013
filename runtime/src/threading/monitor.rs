//! `System.Threading.Monitor`.
//!
//! An uncontended enter or exit is at most one compare-and-swap on the object's lock word. Threads that must sleep queue in a
//! table keyed by the object's address, which stays the same because their stacks pin it.

use super::lock_word::{self, CONTENDED, Hold};
use super::parking::{Limits, outcome};
use super::thread::Record;
use crate::gc::{Object, Thread, is_single_threaded, monitor_word};
use crate::platform::{Mutex, MutexGuard};
use alloc::vec::Vec;
use core::sync::atomic::Ordering::{self, Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicU32, AtomicU64};

/// Before it sleeps, a thread pauses for 2 to the power of each of these. Looking sooner would take the cache line from an
/// owner that is about to enter again.
const SPIN_ROUNDS: core::ops::Range<u32> = 5..9;

struct Sleeper {
    thread: Record,
    object: usize,
    /// False while it waits for a pulse.
    entering: bool,
}

static SLEEPERS: [Mutex<Vec<Sleeper>>; 61] = [const { Mutex::new(Vec::new()) }; _];
static CONTENTIONS: AtomicU64 = AtomicU64::new(0);

#[derive(Clone, Copy)]
struct Monitor {
    object: Object,
    word: &'static AtomicU32,
}

impl Monitor {
    #[inline]
    fn of(object: Object) -> Self {
        Self { object, word: monitor_word(object) }
    }

    fn sleepers(self) -> MutexGuard<'static, Vec<Sleeper>> {
        SLEEPERS[self.object.address() % SLEEPERS.len()].lock()
    }

    fn held_by(self, id: u32) -> Option<Hold> {
        Some(lock_word::decode(self.word.load(Relaxed))).filter(|hold| hold.owner == id)
    }

    fn try_take(self, word: u32) -> bool {
        self.word.compare_exchange(0, word, Acquire, Relaxed).is_ok()
    }

    /// The fast path. While there is one managed thread, it needs no atomic instruction.
    #[inline]
    fn try_change(self, usual: u32, change: impl Fn(u32) -> Option<u32>, ordering: Ordering) -> bool {
        if is_single_threaded() {
            return change(self.word.load(Relaxed)).map(|new| self.word.store(new, Relaxed)).is_some();
        }
        // Reading first would fetch the line from another core twice: to share it, and then to own it.
        let try_from = |old| change(old).map(|new| self.word.compare_exchange(old, new, ordering, Relaxed));
        try_from(usual).and_then(|first| first.map_or_else(try_from, |_| Some(first))).is_some_and(|last| last.is_ok())
    }

    /// Changes how often the owner has entered.
    fn update(self, hold: Hold) {
        let old = self.word.load(Relaxed) & !CONTENDED;
        self.word.fetch_xor(old ^ lock_word::encode(hold), Relaxed);
        lock_word::discard(old);
    }

    /// Takes the monitor from its present owner, another thread.
    ///
    /// An exit wakes one sleeper and clears `CONTENDED`, so that further exits wake no more. A thread that may have
    /// been woken so has `slept` set, and must put the bit back however it leaves.
    fn acquire(self, thread: Thread, me: Record, hold: Hold, limits: Limits, mut slept: bool) -> u32 {
        let word = lock_word::encode(hold);
        loop {
            if self.spin_to_take(if slept { word | CONTENDED } else { word }) {
                return outcome::SIGNALED;
            }
            let sleepers = self.sleepers();
            if self.word.fetch_update(Relaxed, Relaxed, |word| (word != 0).then_some(word | CONTENDED)).is_err() {
                continue;
            }
            if me.parker.has_reached(limits) {
                lock_word::discard(word);
                return me.parker.give_up(limits);
            }
            CONTENTIONS.fetch_add(u64::from(!slept), Relaxed);
            self.enqueue(me, true, sleepers);
            self.sleep(thread, me, limits);
            slept = true;
        }
    }

    fn spin_to_take(self, word: u32) -> bool {
        { SPIN_ROUNDS }.any(|round| {
            (0..1 << round).for_each(|_| core::hint::spin_loop());
            self.word.load(Relaxed) == 0 && self.try_take(word)
        })
    }

    fn enqueue(self, me: Record, entering: bool, mut sleepers: MutexGuard<'_, Vec<Sleeper>>) {
        me.parker.prepare();
        sleepers.push(Sleeper { thread: me, object: self.object.address(), entering });
    }

    /// Sleeps and leaves the queue. Gives false if the thread was still waiting for a pulse.
    fn sleep(self, thread: Thread, me: Record, limits: Limits) -> bool {
        let woken = me.parker.park(thread, limits).is_some();
        self.object.keep_alive();
        woken || {
            let mut sleepers = self.sleepers();
            let index = sleepers.iter().position(|sleeper| sleeper.thread.id == me.id);
            index.is_none_or(|index| sleepers.remove(index).entering)
        }
    }

    /// Frees the monitor, however often it was entered.
    fn release(self) {
        let old = self.word.swap(0, Release);
        lock_word::discard(old);
        if old & CONTENDED == 0 {
            return;
        }
        let mut sleepers = self.sleepers();
        let next = sleepers.iter().position(|sleeper| sleeper.object == self.object.address() && sleeper.entering);
        if let Some(index) = next {
            let parker = &sleepers.remove(index).thread.parker;
            parker.finish(outcome::SIGNALED);
            drop(sleepers);
            parker.wake();
        }
    }
}

/// Enters if that takes no waiting.
#[unsafe(no_mangle)]
pub(super) extern "C" fn kiln_monitor_try_enter(object: Object, id: u32) -> bool {
    #[cold]
    fn try_enter_slowly(monitor: Monitor, id: u32) -> bool {
        if let Some(hold) = monitor.held_by(id) {
            monitor.update(Hold { reentries: hold.reentries + 1, ..hold });
            return true;
        }
        let word = lock_word::encode(Hold { owner: id, reentries: 0 });
        let taken = monitor.word.load(Relaxed) == 0 && monitor.try_take(word);
        if !taken {
            lock_word::discard(word);
        }
        taken
    }

    let monitor = Monitor::of(object);
    monitor.try_change(0, |word| lock_word::entered(word, id), Acquire) || try_enter_slowly(monitor, id)
}

/// Enters after `kiln_monitor_try_enter` has failed.
#[unsafe(no_mangle)]
pub(super) extern "C" fn kiln_monitor_enter(thread: Thread, me: Record, object: Object, milliseconds: i32) -> u32 {
    let hold = Hold { owner: me.id, reentries: 0 };
    let outcome = Monitor::of(object).acquire(thread, me, hold, Limits::timeout(milliseconds), false);
    object.keep_alive();
    outcome
}

/// Gives false if the thread does not hold the monitor.
#[unsafe(no_mangle)]
pub(super) extern "C" fn kiln_monitor_exit(object: Object, id: u32) -> bool {
    #[cold]
    fn exit_slowly(monitor: Monitor, id: u32) -> bool {
        match monitor.held_by(id) {
            Some(Hold { reentries: 0, .. }) => monitor.release(),
            Some(hold) => monitor.update(Hold { reentries: hold.reentries - 1, ..hold }),
            None => return false,
        }
        true
    }

    let monitor = Monitor::of(object);
    monitor.try_change(id, |word| lock_word::exited(word, id), Release) || exit_slowly(monitor, id)
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn kiln_monitor_is_entered(object: Object, id: u32) -> bool {
    Monitor::of(object).held_by(id).is_some()
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn kiln_monitor_wait(thread: Thread, me: Record, object: Object, milliseconds: i32) -> u32 {
    let monitor = Monitor::of(object);
    let Some(hold) = monitor.held_by(me.id) else { return outcome::NOT_OWNER };
    let limits = Limits::timeout(milliseconds);
    monitor.enqueue(me, false, monitor.sleepers());
    monitor.release();
    let pulsed = monitor.sleep(thread, me, limits);
    let outcome = if pulsed { outcome::SIGNALED } else { me.parker.give_up(limits) };
    monitor.acquire(thread, me, hold, Limits::NONE, pulsed);
    object.keep_alive();
    outcome
}

/// Moves waiters to the queue of threads that want to enter. Gives false if the thread does not hold the monitor.
#[unsafe(no_mangle)]
pub(super) extern "C" fn kiln_monitor_pulse(object: Object, id: u32, all: bool) -> bool {
    let monitor = Monitor::of(object);
    if monitor.held_by(id).is_none() {
        return false;
    }
    let mut sleepers = monitor.sleepers();
    let waiting = sleepers.iter_mut().filter(|sleeper| sleeper.object == object.address() && !sleeper.entering);
    for sleeper in waiting.take(if all { usize::MAX } else { 1 }) {
        sleeper.entering = true;
        monitor.word.fetch_or(CONTENDED, Relaxed);
    }
    true
}

#[unsafe(no_mangle)]
extern "C" fn kiln_monitor_contentions() -> u64 {
    CONTENTIONS.load(Relaxed)
}
