//! Marking the old objects while the program runs.
//!
//! This marking has tables of its own, so young collections go on meanwhile, and it rests during each. It needs no
//! barrier of its own: each young collection shows it the lines that were written, and it ends in a pause in which the
//! roots lead to nothing new.

use super::space;
use super::trace::{Alone, Company, Tracer, Work};
use crate::platform::{self, Condvar, Mutex, MutexGuard};
use core::sync::atomic::AtomicBool;
use core::sync::atomic::Ordering::Relaxed;

pub struct Marker {
    /// `None` between markings.
    pub work: Option<Work>,
    has_thread: bool,
}

static MARKER: Mutex<Marker> = Mutex::new(Marker { work: None, has_thread: false });
static MUST_REST: AtomicBool = AtomicBool::new(false);
static MAY_GO_ON: Condvar = Condvar::new();

/// Marks until the reached objects have this size, or until a pause begins.
struct Until(usize);

impl Company for Until {
    const HAS_PROGRAM: bool = true;

    #[inline]
    fn interrupts(&self, work: &Work) -> bool {
        work.reached_bytes >= self.0 || MUST_REST.load(Relaxed)
    }
}

/// The marker rests for as long as the guard lives.
pub fn rest() -> MutexGuard<'static, Marker> {
    MUST_REST.store(true, Relaxed);
    let marker = MARKER.lock();
    MUST_REST.store(false, Relaxed);
    marker
}

/// With no core or thread to spare, the pauses do all the marking, a part in each.
pub fn go_on(mut marker: MutexGuard<'static, Marker>, has_spare_core: bool) {
    if has_spare_core && marker.has_work() {
        marker.has_thread = marker.has_thread || platform::spawn(0, serve).is_ok();
        drop(marker);
        MAY_GO_ON.notify_one();
    }
}

/// For a pause, once all objects are old.
pub fn tracer(work: Work) -> Tracer<'static> {
    Tracer::new(space().for_background(), &|_| None, work, Alone)
}

pub fn mark_until(reached_bytes: usize, work: Work) -> Work {
    let mut tracer = Tracer::new(space().for_background(), &|_| None, work, Until(reached_bytes));
    tracer.run();
    tracer.work
}

impl Marker {
    fn has_work(&self) -> bool {
        self.work.as_ref().is_some_and(|work| !work.is_done())
    }
}

fn serve() {
    platform::name_thread("kiln marker".chars());
    platform::give_way_on_waking();
    let mut marker = MARKER.lock();
    loop {
        while MUST_REST.load(Relaxed) || !marker.has_work() {
            marker = MAY_GO_ON.wait(marker);
        }
        marker.work = marker.work.take().map(|work| mark_until(usize::MAX, work));
    }
}
