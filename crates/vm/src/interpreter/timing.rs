//! The report that `KILN_INTERPRETED` asks for: which methods were interpreted, and for how long.

use super::{ROUTINES, Routine};
use std::cell::Cell;
use std::io::Write;
use std::sync::Once;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::Instant;

#[derive(Default)]
pub struct Totals {
    calls: AtomicU64,
    /// Nanoseconds, without those of callees.
    running: AtomicU64,
    preparing: AtomicU64,
}

static IS_WANTED: AtomicBool = AtomicBool::new(false);

thread_local! {
    /// The routine that this thread is running, and since when.
    static CURRENT: Cell<Option<(&'static Routine, Instant)>> = const { Cell::new(None) };
}

/// No routine runs before it has been prepared, so this is where timing starts.
pub fn prepare<T>(routine: &Routine, work: impl FnOnce() -> T) -> T {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| {
        if std::env::var_os("KILN_INTERPRETED").is_some_and(|value| !value.is_empty() && value != "0") {
            IS_WANTED.store(true, Relaxed);
            // SAFETY: the function has the signature that `atexit` asks for.
            unsafe { libc::atexit(report) };
        }
    });
    let start = Instant::now();
    let prepared = charge_to(None, work);
    routine.timing.preparing.fetch_add(start.elapsed().as_nanos() as u64, Relaxed);
    prepared
}

#[inline]
pub fn is_wanted() -> bool {
    IS_WANTED.load(Relaxed)
}

/// `None` stands for compiled code.
#[inline(always)]
pub fn charge_to<T>(routine: Option<&'static Routine>, work: impl FnOnce() -> T) -> T {
    let outer = is_wanted().then(|| {
        routine.map(|routine| routine.timing.calls.fetch_add(1, Relaxed));
        switch_to(routine)
    });
    let result = work();
    outer.map(switch_to);
    result
}

#[cold]
fn switch_to(next: Option<&'static Routine>) -> Option<&'static Routine> {
    let now = Instant::now();
    let (previous, since) = CURRENT.replace(next.map(|next| (next, now)))?;
    previous.timing.running.fetch_add((now - since).as_nanos() as u64, Relaxed);
    Some(previous)
}

extern "C" fn report() {
    let totals = |routine: &&Routine| {
        let Totals { calls, running, preparing } = &routine.timing;
        ([running, preparing, calls].map(|total| total.load(Relaxed)), routine.id.to_string())
    };
    let mut lines: Vec<_> =
        ROUTINES.0.read().values().filter(|routine| routine.program().is_some()).map(totals).collect();
    lines.sort_by(|a, b| b.cmp(a));
    let sum = lines.iter().fold([0; 3], |sum, (line, _)| [0, 1, 2].map(|column| sum[column] + line[column]));
    let mut text = format!("{:>12} {:>12} {:>12}  interpreted method\n", "running ms", "preparing ms", "calls");
    for ([running, preparing, calls], name) in [(sum, format!("all {}", lines.len()))].into_iter().chain(lines) {
        text += &format!("{:12.3} {:12.3} {calls:12}  {name}\n", running as f64 / 1e6, preparing as f64 / 1e6);
    }
    _ = std::io::stderr().write_all(text.as_bytes());
}
