//! The native half of `System.Threading.Thread`.

use super::parking::{Limits, Parker, outcome};
use super::waitable::{self, OwnedMutexes, Waitable};
use crate::gc::{self, Thread};
use crate::platform::{self, Condvar, Mutex, ThreadLocal};
use alloc::boxed::Box;
use alloc::vec::Vec;
use core::ffi::c_void;
use core::sync::atomic::AtomicU32;
use core::sync::atomic::Ordering::{AcqRel, Relaxed};

// Bits of `System.Threading.ThreadState`.
const BACKGROUND: u32 = 4;
const UNSTARTED: u32 = 8;
const STOPPED: u32 = 16;
const WAIT_SLEEP_JOIN: u32 = 32;

/// Leaves room for a collection, which runs on the stack of the thread that allocates.
const MINIMUM_STACK_SIZE: usize = 256 * 1024;
/// What `EnsureSufficientExecutionStack` promises.
const SUFFICIENT_STACK_SIZE: usize = 128 * 1024;

/// Records are reused and never freed, so ids stay small and a late wake-up touches valid memory.
pub struct ThreadRecord {
    /// `Thread.ManagedThreadId`; never 0.
    pub id: u32,
    pub parker: Parker,
    pub mutexes: OwnedMutexes,
    /// Changed only under the lock of `THREADS`.
    state: AtomicU32,
    /// The running thread and its `Thread` object each count as one.
    users: AtomicU32,
    ended: Waitable,
}

pub type Record = &'static ThreadRecord;

struct Threads {
    created: u32,
    unused: Vec<Record>,
    foreground: u32,
    /// Tells when a thread that the program did not start ends.
    adopted: Option<ThreadLocal>,
}

static THREADS: Mutex<Threads> = Mutex::new(Threads { created: 0, unused: Vec::new(), foreground: 0, adopted: None });
static FOREGROUND_ENDED: Condvar = Condvar::new();

impl ThreadRecord {
    fn change_state(&self, change: impl FnOnce(u32) -> u32) {
        let mut threads = THREADS.lock();
        let old = self.state.load(Relaxed);
        let new = change(old);
        self.state.store(new, Relaxed);
        threads.foreground = threads.foreground + u32::from(new == 0) - u32::from(old == 0);
        if old == 0 && threads.foreground == 0 {
            FOREGROUND_ENDED.notify_all();
        }
    }

    fn end(&'static self) {
        waitable::abandon_mutexes(self);
        self.change_state(|_| STOPPED);
        waitable::kiln_event_set(&self.ended, true);
        kiln_thread_release(self);
    }
}

/// A record for a thread that has not started, with one user.
#[unsafe(no_mangle)]
pub(super) extern "C" fn kiln_thread_create() -> Record {
    let mut threads = THREADS.lock();
    let record = threads.unused.pop().unwrap_or_else(|| {
        threads.created += 1;
        Box::leak(Box::new(ThreadRecord {
            id: threads.created,
            parker: Parker::default(),
            mutexes: OwnedMutexes::default(),
            state: AtomicU32::new(0),
            users: AtomicU32::new(0),
            ended: Waitable::event(true, false),
        }))
    });
    record.state.store(UNSTARTED, Relaxed);
    record.users.store(1, Relaxed);
    record
}

#[unsafe(no_mangle)]
extern "C" fn kiln_thread_retain(record: Record) {
    record.users.fetch_add(1, Relaxed);
}

#[unsafe(no_mangle)]
extern "C" fn kiln_thread_release(record: Record) {
    if record.users.fetch_sub(1, AcqRel) == 1 {
        record.parker.take_interrupt(Limits::timeout(-1));
        waitable::kiln_event_set(&record.ended, false);
        THREADS.lock().unused.push(record);
    }
}

/// A record for the main thread, which lasts as long as the process.
#[unsafe(no_mangle)]
extern "C" fn kiln_thread_adopt_main() -> Record {
    let record = kiln_thread_create();
    record.change_state(|_| 0);
    record
}

/// A record for the calling thread, which native code started.
#[unsafe(no_mangle)]
extern "C" fn kiln_thread_adopt() -> Record {
    unsafe extern "C" fn end(record: *mut c_void) {
        // SAFETY: only records are stored under this key.
        unsafe { &*record.cast::<ThreadRecord>() }.end();
    }

    let record = kiln_thread_create();
    record.change_state(|_| BACKGROUND);
    let mut threads = THREADS.lock();
    let key = threads.adopted.get_or_insert_with(|| ThreadLocal::new(end).expect("no thread-local key is left"));
    // SAFETY: `end` takes a record.
    unsafe { key.set(core::ptr::from_ref(record).cast_mut().cast()) };
    record
}

/// Runs the managed `body(argument)` on a new thread. Gives false when the system has none to give.
#[unsafe(no_mangle)]
pub(super) extern "C" fn kiln_thread_start(
    record: Record,
    stack_size: usize,
    body: extern "C" fn(Thread, usize),
    argument: usize,
) -> bool {
    kiln_thread_retain(record);
    record.change_state(|state| state & !UNSTARTED);
    let stack_size = if stack_size == 0 { 0 } else { stack_size.max(MINIMUM_STACK_SIZE) };
    let started = platform::spawn(stack_size, move || {
        gc::attached(|thread| body(thread, argument));
        record.end();
    });
    if started.is_err() {
        record.change_state(|state| state | UNSTARTED);
        kiln_thread_release(record);
    }
    started.is_ok()
}

#[unsafe(no_mangle)]
extern "C" fn kiln_thread_id(record: Record) -> u32 {
    record.id
}

#[unsafe(no_mangle)]
extern "C" fn kiln_thread_state(record: Record) -> u32 {
    record.state.load(Relaxed) | if record.parker.is_parked() { WAIT_SLEEP_JOIN } else { 0 }
}

#[unsafe(no_mangle)]
extern "C" fn kiln_thread_set_background(record: Record, background: bool) {
    record.change_state(|state| if background && state != STOPPED { state | BACKGROUND } else { state & !BACKGROUND });
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn kiln_thread_interrupt(record: Record) {
    record.parker.interrupt();
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn kiln_thread_join(thread: Thread, me: Record, other: Record, milliseconds: i32) -> u32 {
    if other.state.load(Relaxed) == STOPPED {
        return outcome::SIGNALED;
    }
    waitable::wait_one(thread, me, &other.ended, Limits::timeout(milliseconds))
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn kiln_thread_sleep(thread: Thread, me: Record, milliseconds: i32) -> u32 {
    let limits = Limits::timeout(milliseconds);
    if milliseconds == 0 {
        kiln_thread_yield(thread);
    } else {
        me.parker.prepare();
        me.parker.park(thread, limits);
    }
    me.parker.give_up(limits)
}

#[unsafe(no_mangle)]
extern "C" fn kiln_thread_yield(thread: Thread) {
    thread.blocking(platform::yield_processor);
}

#[unsafe(no_mangle)]
extern "C" fn kiln_thread_spin(iterations: i32) {
    (0..iterations).for_each(|_| core::hint::spin_loop());
}

/// Shows the calling thread under this name in debuggers and process lists.
#[unsafe(no_mangle)]
unsafe extern "C" fn kiln_thread_set_name(name: *const u16, length: usize) {
    // SAFETY: the overlay passes the characters of a string.
    let name = unsafe { core::slice::from_raw_parts(name, length) };
    platform::name_thread(char::decode_utf16(name.iter().copied()).flatten());
}

/// The address below which the calling thread's stack counts as nearly full.
#[unsafe(no_mangle)]
extern "C" fn kiln_thread_stack_limit() -> usize {
    platform::stack_bounds().map_or(0, |stack| stack.start) + SUFFICIENT_STACK_SIZE
}

/// Called when `Main` has returned, after which its thread counts as stopped.
#[unsafe(no_mangle)]
extern "C" fn kiln_wait_for_foreground_threads(thread: Thread, main: Record) {
    main.change_state(|_| BACKGROUND | STOPPED);
    thread.blocking(|| {
        let mut threads = THREADS.lock();
        while threads.foreground != 0 {
            threads = FOREGROUND_ENDED.wait(threads);
        }
    });
}

#[unsafe(no_mangle)]
extern "C" fn kiln_process_wide_barrier() {
    platform::process_wide_barrier();
}
