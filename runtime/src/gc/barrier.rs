//! The write barrier's log: the old lines that were written since the last collection.
//!
//! The barrier does not test whether an address is in the heap. One that is not wraps around to some line, which at
//! worst is logged for nothing.

use super::object::WORD;
use super::space;
use super::space::{LINE, Space, block_flag, line_state};
use crate::machine::prefetch;
use core::ops::Range;
use core::sync::atomic::Ordering::{Relaxed, Release};
use core::sync::atomic::{AtomicUsize, fence};

static LOG_LENGTH: AtomicUsize = AtomicUsize::new(0);

#[unsafe(no_mangle)]
pub extern "C" fn kiln_write_barrier(address: usize) {
    let space = space();
    let state = space.lines.at(address);
    if state.load(Relaxed) == line_state::WATCHED && state.swap(line_state::LOGGED, Relaxed) == line_state::WATCHED {
        let line_number = (address & (space.size - 1)) / LINE;
        space.log.at(LOG_LENGTH.fetch_add(1, Relaxed) * LINE).store(line_number as u32, Relaxed);
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn kiln_write_barrier_range(start: usize, bytes: usize) {
    if space().contains(start) {
        (start & !(LINE - 1)..start + bytes).step_by(LINE).for_each(|line| kiln_write_barrier(line));
    }
}

/// Like `memmove`, but no other thread can see half a reference, and the barrier is applied.
///
/// # Safety
/// Both ranges are valid, and are whole aligned words.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kiln_move_references(destination: *mut usize, source: *const usize, bytes: usize) {
    // A thread that finds one of these objects there must also find its contents.
    fence(Release);
    // SAFETY: the index is within both ranges. Volatile keeps the loops from becoming a call of `memmove`.
    let move_word = |index| unsafe { destination.add(index).write_volatile(source.add(index).read_volatile()) };
    if (destination as usize).wrapping_sub(source as usize) >= bytes {
        (0..bytes / WORD).for_each(move_word);
    } else {
        (0..bytes / WORD).rev().for_each(move_word);
    }
    kiln_write_barrier_range(destination as usize, bytes);
}

/// The lines that were written before the current pause, which can be read until it ends.
#[derive(Clone, Copy)]
pub struct Log(usize);

impl Log {
    pub fn take() -> Self {
        Self(LOG_LENGTH.swap(0, Relaxed))
    }

    pub fn len(self) -> usize {
        self.0
    }

    pub fn addresses(self) -> impl Iterator<Item = usize> {
        (0..self.0).map(line_at)
    }

    /// Watches the lines again without visiting them.
    pub fn forget(&mut self) {
        self.addresses().for_each(watch);
        self.0 = 0;
    }

    /// Watches some of the lines again, yielding their addresses.
    pub fn lines(self, indexes: Range<usize>) -> impl Iterator<Item = usize> {
        let space = space();
        indexes.map(move |index| {
            // The lines are scattered, and so are the young objects that they refer to.
            prefetch_line(space, line_at(index + 12));
            prefetch_young_targets(space, line_at(index + 4));
            let line = line_at(index);
            watch(line);
            line
        })
    }
}

fn line_at(index: usize) -> usize {
    space().base + space().log.at(index * LINE).load(Relaxed) as usize * LINE
}

fn watch(line: usize) {
    space().lines.at(line).store(line_state::WATCHED, Relaxed);
}

fn prefetch_line(space: &Space, line: usize) {
    prefetch(line);
    prefetch(line + LINE / 2);
    prefetch(space.marks.at(line).as_ptr() as usize);
}

/// Takes every word for a reference, which can do no harm.
fn prefetch_young_targets(space: &Space, line: usize) {
    // SAFETY: the whole heap is readable, and the world is stopped.
    for word in unsafe { *(line as *const [usize; LINE / WORD]) } {
        let word = if space.contains(word) { word } else { line };
        let is_young = space.block_flags.at(word).load(Relaxed) & block_flag::EVACUATING != 0;
        prefetch(if is_young { word } else { line });
    }
}
