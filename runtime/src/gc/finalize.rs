//! Objects with finalizers, and the thread that runs those. It starts when it first has work.

use super::collect::Scope;
use super::handles::Handles;
use super::trace::Tracer;
use super::{Object, Thread, side_words};
use crate::platform::{self, Condvar, Mutex};
use alloc::vec::Vec;
use kiln_abi::type_flags;

/// The managed function that calls an object's finalizer.
type Finalize = extern "C" fn(Thread, Object);

pub struct Finalizers {
    /// Registered since the last collection. A young collection looks at no others.
    recent: Vec<Object>,
    old: Vec<Object>,
    /// Found dead, and waiting for the finalizer thread.
    pending: Vec<Object>,
    /// Likewise, but these run only when no ordinary finalizer is left.
    pending_critical: Vec<Object>,
    finalize: Option<Finalize>,
    started: bool,
    thread: Option<Thread>,
    /// Some finalizer is pending or running.
    busy: bool,
    /// How often the thread has run out of work.
    times_idle: u64,
}

pub static FINALIZERS: Mutex<Finalizers> = Mutex::new(Finalizers {
    recent: Vec::new(),
    old: Vec::new(),
    pending: Vec::new(),
    pending_critical: Vec::new(),
    finalize: None,
    started: false,
    thread: None,
    busy: false,
    times_idle: 0,
});

static BUSY_CHANGED: Condvar = Condvar::new();

impl Finalizers {
    /// Pending objects have survived a collection, so they are old.
    pub fn keep_pending(&mut self, tracer: &mut Tracer<'_>, scope: Scope) {
        if scope == Scope::Full {
            for object in self.pending.iter_mut().chain(&mut self.pending_critical) {
                *object = tracer.keep(*object);
            }
        }
    }

    /// Revives the registered objects that the finished trace did not reach, and makes them pending.
    pub fn queue_unreached(&mut self, tracer: &mut Tracer<'_>, handles: &mut Handles, scope: Scope) {
        let mut candidates = core::mem::take(&mut self.recent);
        if scope == Scope::Full {
            candidates.append(&mut self.old);
        }
        // All are judged before any is revived, as one may be registered twice.
        candidates.retain(|&object| {
            match tracer.survivor(object) {
                Some(survivor) => self.old.push(survivor),
                None if object.has(type_flags::WEAK_REFERENCE) => handles.finalize_weak_reference(object),
                None => return !side_words::take_suppression(object),
            }
            false
        });
        for object in candidates {
            let object = tracer.keep(object);
            let is_critical = object.has(type_flags::CRITICAL_FINALIZER);
            (if is_critical { &mut self.pending_critical } else { &mut self.pending }).push(object);
        }
    }
}

pub fn register(object: Object) {
    FINALIZERS.lock().recent.push(object);
}

/// Wakes the finalizer thread if it has work, and returns how much.
pub fn run_pending() -> usize {
    let mut finalizers = FINALIZERS.lock();
    let count = finalizers.pending.len() + finalizers.pending_critical.len();
    if count != 0
        && let Some(finalize) = finalizers.finalize
    {
        // If the system has no thread to give, the next collection asks again.
        finalizers.started = finalizers.started || platform::spawn(0, move || serve(finalize)).is_ok();
        finalizers.busy = finalizers.started;
        BUSY_CHANGED.notify_all();
    }
    count
}

fn serve(finalize: Finalize) {
    let thread = Thread::attach();
    FINALIZERS.lock().thread = Some(thread);
    loop {
        // It waits with no managed frames, so that nothing stale on its stack keeps an object alive.
        thread.managed(|| {
            while let Some(object) = next_pending() {
                if !side_words::take_suppression(object) {
                    finalize(thread, object);
                }
                super::world::poll(thread);
            }
        });
        let mut finalizers = FINALIZERS.lock();
        if finalizers.pending.is_empty() && finalizers.pending_critical.is_empty() {
            finalizers.busy = false;
            finalizers.times_idle += 1;
            BUSY_CHANGED.notify_all();
        }
        while !finalizers.busy {
            finalizers = BUSY_CHANGED.wait(finalizers);
        }
    }
}

fn next_pending() -> Option<Object> {
    let mut finalizers = FINALIZERS.lock();
    finalizers.pending.pop().or_else(|| finalizers.pending_critical.pop())
}

#[unsafe(no_mangle)]
pub extern "C" fn kiln_gc_set_finalize(finalize: Finalize) {
    FINALIZERS.lock().finalize = Some(finalize);
}

/// Undoes a suppression, or else registers the object once more.
#[unsafe(no_mangle)]
pub extern "C" fn kiln_gc_reregister_for_finalize(object: Object) {
    if !side_words::take_suppression(object) {
        register(object);
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn kiln_gc_wait_for_finalizers(thread: Thread) {
    thread.blocking(|| {
        let mut finalizers = FINALIZERS.lock();
        let times_idle = finalizers.times_idle;
        while finalizers.busy && finalizers.times_idle == times_idle && finalizers.thread != Some(thread) {
            finalizers = BUSY_CHANGED.wait(finalizers);
        }
    });
}
