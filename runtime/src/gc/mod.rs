//! The collector: generational Immix with sticky mark bits. `docs/runtime.md` gives the tour.
//!
//! The heap is precise, and any object may move. Stacks, registers and thread statics are conservative, and pin what
//! they point into. A collection happens only while every other thread is in native mode.

mod allocate;
mod barrier;
mod blocks;
mod collect;
mod cursor;
mod finalize;
mod handles;
mod heap;
mod object;
mod policy;
mod roots;
mod side_words;
mod space;
mod stress;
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

use crate::platform::{self, ThreadLocal};
use core::cell::UnsafeCell;
use core::ffi::CStr;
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
    let limit = setting(c"DOTNET_GCHeapHardLimit", 16).unwrap_or_else(platform::physical_memory);
    let (Some(space), Some(current_thread)) = (Space::reserve(limit), ThreadLocal::new(thread::detach_at_exit)) else {
        platform::fatal(format_args!("the system has no room for the heap; raise `ulimit -v`"));
    };
    let globals = Globals { space, image, current_thread, start_nanoseconds: platform::monotonic_nanoseconds() };
    // SAFETY: nothing reads the cell yet.
    unsafe { GLOBALS.0.get().write(MaybeUninit::new(globals)) };
    if let Some(period) = setting(c"KILN_GC_STRESS", 10) {
        stress::set_period(period);
    }
}

/// A number from the environment. Zero and nothing both mean that it is not set.
fn setting(name: &CStr, radix: u32) -> Option<usize> {
    let text = platform::environment_variable(name)?.to_bytes();
    let digits = if radix == 16 { text.strip_prefix(b"0x").unwrap_or(text) } else { text };
    match str::from_utf8(digits).map(|digits| usize::from_str_radix(digits, radix)) {
        _ if text.is_empty() => None,
        Ok(Ok(number)) => (number != 0).then_some(number),
        _ => platform::fatal(format_args!("{} must be a number in base {radix}", name.to_str().unwrap_or_default())),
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
