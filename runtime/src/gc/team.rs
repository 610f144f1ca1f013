//! Tracing on several cores during a pause.
//!
//! The collecting thread starts at once, and helpers join as they wake. One that runs out of work waits for another
//! to split its own.

use super::barrier::Log;
use super::space::Space;
use super::trace::{Alone, Company, Room, Tracer, Work};
use crate::platform::{self, Condvar, Mutex};
use alloc::vec::Vec;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicBool, AtomicUsize};

const LINES_AT_A_TIME: usize = 128;

struct Job<'a> {
    space: Space,
    room: Room<'a>,
    log: Log,
    next_line: AtomicUsize,
    pool: Mutex<Pool>,
    /// Some tracer waits for work.
    is_wanted: AtomicBool,
    is_done: AtomicBool,
    /// How many helpers still refer to the job.
    helpers: AtomicUsize,
    reached_bytes: AtomicUsize,
}

struct Pool {
    spare: Vec<Work>,
    busy: usize,
}

struct Helpers {
    started: usize,
    /// The address of the job, and how many more may join it.
    job: usize,
    places: usize,
}

static HELPERS: Mutex<Helpers> = Mutex::new(Helpers { started: 0, job: 0, places: 0 });
static JOB_POSTED: Condvar = Condvar::new();

impl Company for &Job<'_> {
    const HAS_PEERS: bool = true;

    #[inline]
    fn interrupts(&self, work: &Work) -> bool {
        self.is_wanted.load(Relaxed) && work.can_split()
    }
}

/// Visits the logged lines and does all of the leader's work. Its room must suffice for every copy.
pub fn trace(leader: &mut Tracer<'_>, log: Log, tracers: usize) {
    let job = Job {
        space: leader.space,
        room: leader.room,
        log,
        next_line: AtomicUsize::new(0),
        pool: Mutex::new(Pool { spare: Vec::new(), busy: 1 }),
        is_wanted: AtomicBool::new(false),
        is_done: AtomicBool::new(false),
        helpers: AtomicUsize::new(0),
        reached_bytes: AtomicUsize::new(0),
    };
    let mut helpers = HELPERS.lock();
    while helpers.started < tracers - 1 && platform::spawn(0, help).is_ok() {
        helpers.started += 1;
    }
    (helpers.job, helpers.places) = (&raw const job as usize, tracers - 1);
    drop(helpers);
    JOB_POSTED.notify_all();

    job.take_part(leader);
    HELPERS.lock().places = 0;
    wait_until(|| job.helpers.load(Acquire) == 0);
    leader.work.reached_bytes = job.reached_bytes.into_inner();
}

fn help() {
    platform::name_thread("kiln tracer".chars());
    loop {
        let mut helpers = HELPERS.lock();
        while helpers.places == 0 {
            helpers = JOB_POSTED.wait(helpers);
        }
        helpers.places -= 1;
        // SAFETY: the job outlives its places, and the helpers that it counts.
        let job = unsafe { &*(helpers.job as *const Job<'_>) };
        job.helpers.fetch_add(1, Relaxed);
        drop(helpers);
        job.pool.lock().busy += 1;
        job.take_part(&mut Tracer::new(job.space, job.room, Work::new(), Alone));
        job.helpers.fetch_sub(1, Release);
    }
}

impl Job<'_> {
    /// Starts with the work and the room that `own` has. The caller already counts as busy.
    fn take_part(&self, own: &mut Tracer<'_>) {
        let mut tracer = Tracer::new(self.space, self.room, core::mem::take(&mut own.work), self);
        core::mem::swap(&mut tracer.cursors, &mut own.cursors);
        while let first = self.next_line.fetch_add(LINES_AT_A_TIME, Relaxed)
            && first < self.log.len()
        {
            self.log.lines(first..self.log.len().min(first + LINES_AT_A_TIME)).for_each(|line| tracer.visit_line(line));
        }
        loop {
            tracer.run();
            if !tracer.work.is_done() {
                let mut pool = self.pool.lock();
                pool.spare.push(tracer.work.split());
                self.is_wanted.store(false, Relaxed);
                continue;
            }
            self.reached_bytes.fetch_add(tracer.work.reached_bytes, Relaxed);
            let Some(work) = self.wait_for_work() else { break };
            tracer.work = work;
        }
        own.cursors = tracer.cursors;
    }

    fn wait_for_work(&self) -> Option<Work> {
        let mut pool = self.pool.lock();
        pool.busy -= 1;
        loop {
            if let Some(work) = pool.spare.pop() {
                pool.busy += 1;
                return Some(work);
            }
            if pool.busy == 0 || self.is_done.load(Relaxed) {
                self.is_done.store(true, Relaxed);
                return None;
            }
            self.is_wanted.store(true, Relaxed);
            drop(pool);
            wait_until(|| !self.is_wanted.load(Relaxed) || self.is_done.load(Relaxed));
            pool = self.pool.lock();
        }
    }
}

/// Sleeping would take longer than most waits. Yielding lets a peer that shares this core go on.
fn wait_until(is_over: impl Fn() -> bool) {
    let mut spins = 0..200;
    while !is_over() {
        spins.next().map_or_else(platform::yield_processor, |_| core::hint::spin_loop());
    }
}
