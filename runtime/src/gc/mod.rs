//! The collector: generational Immix with sticky mark bits. `docs/runtime.md` gives the tour.
//!
//! The heap is precise, and any object may move. Stacks, registers and thread statics are conservative, and pin what
//! they point into. Objects move and die only while every other thread is in native mode.

mod allocate;
mod background;
mod barrier;
mod blocks;
mod collect;
mod cursor;
mod finalize;
mod handles;
mod heap;
mod object;
mod pager;
mod policy;
mod roots;
mod settings;
mod side_words;
mod space;
mod stress;
mod team;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;
mod thread;
mod trace;
mod verify;
mod world;

pub use object::Object;
pub use side_words::{monitor_word, on_monitor_death};
pub use thread::{Thread, attached};
pub use world::is_single_threaded;

use crate::platform::{self, ThreadLocal};
use core::cell::UnsafeCell;
use core::mem::MaybeUninit;
use kiln_abi::ProgramImage;
use space::Space;

/// What never changes after start-up.
struct Globals {
    space: Space,
    image: &'static ProgramImage,
    current_thread: ThreadLocal,
    start_nanoseconds: u64,
}

struct GlobalsCell(UnsafeCell<MaybeUninit<Globals>>);

// SAFETY: written once, before a second thread can look.
unsafe impl Sync for GlobalsCell {}

static GLOBALS: GlobalsCell = GlobalsCell(UnsafeCell::new(MaybeUninit::uninit()));

/// Reserves the heap.
///
/// # Safety
/// Called once, before anything else in this module.
pub(crate) unsafe fn initialize(image: &'static ProgramImage) {
    let limit = settings::heap_limit(image);
    let (Some(space), Some(current_thread)) = (Space::reserve(limit), ThreadLocal::new(thread::detach_at_exit)) else {
        platform::fatal(format_args!("the system has no room for the heap; raise `ulimit -v`"));
    };
    let globals = Globals { space, image, current_thread, start_nanoseconds: platform::monotonic_nanoseconds() };
    // SAFETY: nothing reads the cell yet.
    unsafe { GLOBALS.0.get().write(MaybeUninit::new(globals)) };
    if let Some(period) = settings::stress_period() {
        stress::set_period(period);
    }
    if !settings::is_concurrent(image) {
        heap::HEAP.lock().policy.latency = policy::Latency::Batch;
    }
}

#[inline]
fn globals() -> &'static Globals {
    // SAFETY: `initialize` comes before every other call.
    unsafe { (*GLOBALS.0.get()).assume_init_ref() }
}

#[inline]
fn space() -> &'static Space {
    &globals().space
}
