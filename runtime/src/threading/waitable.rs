//! Events, semaphores and mutexes.
//!
//! One lock guards them all, which makes waiting for several at once atomic. Whoever signals an object acquires it on
//! behalf of its waiters, so a signal that is reset at once is not lost.

use super::parking::{Limits, outcome};
use super::thread::Record;
use crate::gc::Thread;
use crate::platform::{Mutex, MutexGuard};
use alloc::boxed::Box;
use alloc::vec::Vec;
use core::cell::{Cell, RefCell};
use core::ptr;

static LOCK: Mutex<()> = Mutex::new(());

/// Proof that `LOCK` is held.
type Locked = MutexGuard<'static, ()>;

pub struct Waitable {
    state: Cell<State>,
    /// In the order in which they are served.
    waiters: RefCell<Vec<Waiter>>,
}

#[derive(Clone, Copy)]
enum State {
    Event { manual_reset: bool, set: bool },
    Semaphore { count: i32, maximum: i32 },
    FreeMutex { abandoned: bool },
    HeldMutex { owner: Record, depth: u64 },
}

/// The mutexes that a thread abandons if it ends.
#[derive(Default)]
pub struct OwnedMutexes(RefCell<Vec<Handle>>);

// SAFETY: the cells are touched only under `LOCK`.
unsafe impl Sync for Waitable {}
// SAFETY: as for `Waitable`.
unsafe impl Sync for OwnedMutexes {}

/// Valid until it is closed. The class library's `SafeWaitHandle` puts that off until no call is using it.
type Handle = &'static Waitable;

#[derive(Clone, Copy)]
struct Waiter {
    thread: Record,
    /// On the waiting thread's stack, so valid for as long as the waiter is queued.
    objects: &'static [Handle],
    needs_all: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    First,
    Last,
}

impl Waitable {
    fn new(state: State) -> Self {
        Self { state: Cell::new(state), waiters: RefCell::default() }
    }

    pub fn event(manual_reset: bool, set: bool) -> Self {
        Self::new(State::Event { manual_reset, set })
    }

    /// The state that it would have once `thread` acquired it, if that is possible now.
    fn acquired_by(&self, thread: Record) -> Option<State> {
        match self.state.get() {
            State::Event { manual_reset, set: true } => Some(State::Event { manual_reset, set: manual_reset }),
            State::Semaphore { count: count @ 1.., maximum } => Some(State::Semaphore { count: count - 1, maximum }),
            State::FreeMutex { .. } => Some(State::HeldMutex { owner: thread, depth: 1 }),
            State::HeldMutex { owner, depth } if owner.id == thread.id => {
                Some(State::HeldMutex { owner, depth: depth + 1 })
            }
            _ => None,
        }
    }

    fn try_acquire(&'static self, thread: Record, _: &Locked) -> Option<u32> {
        let State::FreeMutex { abandoned } = self.state.replace(self.acquired_by(thread)?) else {
            return Some(outcome::SIGNALED);
        };
        thread.mutexes.0.borrow_mut().push(self);
        Some(if abandoned { outcome::ABANDONED } else { outcome::SIGNALED })
    }

    /// Sets the state, and ends each wait that this satisfies.
    fn signal(&self, state: State, locked: &Locked) {
        self.state.set(state);
        let mut index = 0;
        while let Some(waiter) = self.waiter_if_available(index) {
            if let Some(outcome) = waiter.try_acquire(locked) {
                waiter.leave_queues(locked);
                waiter.thread.parker.finish(outcome);
                waiter.thread.parker.wake();
            } else {
                index += 1;
            }
        }
    }

    fn waiter_if_available(&self, index: usize) -> Option<Waiter> {
        self.waiters.borrow().get(index).copied().filter(|waiter| self.acquired_by(waiter.thread).is_some())
    }

    /// Gives a semaphore's previous count, or the outcome that says why it cannot be released.
    fn release(&self, me: Record, count: i32, locked: &Locked) -> Result<i32, u32> {
        let (previous, state) = match self.state.get() {
            State::Event { manual_reset, .. } => (0, State::Event { manual_reset, set: true }),
            State::Semaphore { count: previous, maximum } if count <= maximum - previous => {
                (previous, State::Semaphore { count: previous + count, maximum })
            }
            State::Semaphore { .. } => return Err(outcome::TOO_MANY_POSTS),
            State::HeldMutex { owner, depth: 1 } if owner.id == me.id => {
                self.disown(owner);
                (0, State::FreeMutex { abandoned: false })
            }
            State::HeldMutex { owner, depth } if owner.id == me.id => (0, State::HeldMutex { owner, depth: depth - 1 }),
            _ => return Err(outcome::NOT_OWNER),
        };
        self.signal(state, locked);
        Ok(previous)
    }

    fn disown(&self, owner: Record) {
        owner.mutexes.0.borrow_mut().retain(|&mutex| !ptr::eq(mutex, self));
    }
}

impl Waiter {
    /// # Safety
    /// `objects` outlives the wait.
    unsafe fn new(thread: Record, objects: *const Handle, count: usize, needs_all: bool) -> Self {
        // SAFETY: the caller's promise.
        Self { thread, objects: unsafe { core::slice::from_raw_parts(objects, count) }, needs_all }
    }

    fn try_acquire(self, locked: &Locked) -> Option<u32> {
        let outcomes = self.objects.iter().map(|object| object.try_acquire(self.thread, locked));
        if !self.needs_all {
            (0..).zip(outcomes).find_map(|(index, outcome)| Some(outcome? + index))
        } else if self.objects.iter().all(|object| object.acquired_by(self.thread).is_some()) {
            outcomes.flatten().max()
        } else {
            None
        }
    }

    fn leave_queues(self, _: &Locked) {
        for object in self.objects {
            object.waiters.borrow_mut().retain(|other| other.thread.id != self.thread.id);
        }
    }

    fn wait(self, thread: Thread, place: Place, limits: Limits, locked: Locked) -> u32 {
        let parker = &self.thread.parker;
        if parker.take_interrupt(limits) {
            return outcome::INTERRUPTED;
        }
        if let Some(outcome) = self.try_acquire(&locked) {
            return outcome;
        }
        if parker.has_reached(limits) {
            return parker.give_up(limits);
        }
        parker.prepare();
        for object in self.objects {
            let mut waiters = object.waiters.borrow_mut();
            let index = if place == Place::First { 0 } else { waiters.len() };
            waiters.insert(index, self);
        }
        drop(locked);
        parker.park(thread, limits).unwrap_or_else(|| {
            let locked = LOCK.lock();
            self.leave_queues(&locked);
            parker.outcome().unwrap_or_else(|| parker.give_up(limits))
        })
    }
}

fn wait_for(thread: Thread, me: Record, object: Handle, place: Place, limits: Limits, locked: Locked) -> u32 {
    // SAFETY: the wait ends within this call.
    unsafe { Waiter::new(me, &object, 1, false) }.wait(thread, place, limits, locked)
}

pub fn wait_one(thread: Thread, me: Record, object: Handle, limits: Limits) -> u32 {
    wait_for(thread, me, object, Place::Last, limits, LOCK.lock())
}

pub fn abandon_mutexes(thread: Record) {
    let locked = LOCK.lock();
    for mutex in thread.mutexes.0.take() {
        mutex.signal(State::FreeMutex { abandoned: true }, &locked);
    }
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn kiln_event_create(manual_reset: bool, set: bool) -> Handle {
    Box::leak(Box::new(Waitable::event(manual_reset, set)))
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn kiln_semaphore_create(count: i32, maximum: i32) -> Handle {
    Box::leak(Box::new(Waitable::new(State::Semaphore { count, maximum })))
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn kiln_mutex_create(owner: Option<Record>) -> Handle {
    let mutex: Handle = Box::leak(Box::new(Waitable::new(State::FreeMutex { abandoned: false })));
    if let Some(owner) = owner {
        mutex.try_acquire(owner, &LOCK.lock());
    }
    mutex
}

/// # Safety
/// `object` came from one of the three functions above, and is not used again.
#[unsafe(no_mangle)]
unsafe extern "C" fn kiln_waitable_close(object: *mut Waitable) {
    // A thread whose wait has ended may get here while the signaller still looks at the object, under the lock.
    let _locked = LOCK.lock();
    // SAFETY: the caller's promise.
    let object = unsafe { Box::from_raw(object) };
    if let State::HeldMutex { owner, .. } = object.state.get() {
        object.disown(owner);
    }
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn kiln_event_set(event: &Waitable, set: bool) {
    let locked = LOCK.lock();
    if let State::Event { manual_reset, .. } = event.state.get() {
        event.signal(State::Event { manual_reset, set }, &locked);
    }
}

/// Releases a mutex once or a semaphore `count` times. Gives the previous count, or -1 if that is not allowed.
#[unsafe(no_mangle)]
pub(super) extern "C" fn kiln_waitable_release(me: Record, object: &Waitable, count: i32) -> i32 {
    object.release(me, count, &LOCK.lock()).unwrap_or(-1)
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn kiln_wait_one(
    thread: Thread,
    me: Record,
    object: Handle,
    milliseconds: i32,
    interruptible: bool,
) -> u32 {
    let limits = Limits::timeout(milliseconds);
    wait_one(thread, me, object, if interruptible { limits } else { limits.uninterruptible() })
}

/// For the thread pool: the latest thread to wait is woken first, so that the others can time out and retire.
#[unsafe(no_mangle)]
extern "C" fn kiln_wait_first_in_line(thread: Thread, me: Record, object: Handle, milliseconds: i32) -> u32 {
    wait_for(thread, me, object, Place::First, Limits::timeout(milliseconds).uninterruptible(), LOCK.lock())
}

/// # Safety
/// `objects` holds `count` handles, which are all different if `all` is set.
#[unsafe(no_mangle)]
pub(super) unsafe extern "C" fn kiln_wait_many(
    thread: Thread,
    me: Record,
    objects: *const Handle,
    count: usize,
    all: bool,
    milliseconds: i32,
) -> u32 {
    // SAFETY: the wait ends within this call.
    unsafe { Waiter::new(me, objects, count, all) }.wait(
        thread,
        Place::Last,
        Limits::timeout(milliseconds),
        LOCK.lock(),
    )
}

#[unsafe(no_mangle)]
extern "C" fn kiln_signal_and_wait(
    thread: Thread,
    me: Record,
    signal: &Waitable,
    wait: Handle,
    milliseconds: i32,
) -> u32 {
    let locked = LOCK.lock();
    match signal.release(me, 1, &locked) {
        Ok(_) => wait_for(thread, me, wait, Place::Last, Limits::timeout(milliseconds), locked),
        Err(outcome) => outcome,
    }
}
