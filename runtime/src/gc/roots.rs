//! Conservative roots: from words that may be pointers to the objects that they point into.

use super::blocks::{Block, Blocks};
use super::object::Slot;
use super::space::{BLOCK, LINE};
use super::{Object, Thread, globals, space};
use crate::platform::Mutex;
use alloc::vec::Vec;
use core::ops::Range;

/// The objects that stacks, registers and thread statics point into, each once. The marks must be as the last
/// collection left them.
pub fn pinned_by_threads(threads: &[Thread], blocks: &Blocks, include_old: bool) -> Vec<Object> {
    let space = space();
    let mut addresses = Vec::new();
    for thread in threads {
        thread.for_each_root_word(|word| {
            if space.contains(word) && (include_old || space.is_line_free(word)) {
                addresses.push(word);
            }
        });
    }
    // In order of address, each run of young objects is walked only once.
    addresses.sort_unstable();
    let mut walked_to = 0;
    let mut objects = Vec::new();
    for address in addresses {
        let candidate = match blocks.at(address) {
            Block::Small { .. } if !space.is_line_free(address) => space.marked_object_before(address),
            Block::Small { has_young: true, .. } => young_object_at(address, &mut walked_to),
            _ => space.large_object_at(address),
        };
        if candidate != objects.last().copied() {
            objects.extend(candidate.filter(|object| object.extent().contains(&address)));
        }
    }
    objects
}

/// Walks the hole around `address`, from its start or from `walked_to`, where the previous walk ended.
fn young_object_at(address: usize, walked_to: &mut usize) -> Option<Object> {
    let mut next = address & !(LINE - 1);
    while next > *walked_to && !next.is_multiple_of(BLOCK) && space().is_line_free(next - LINE) {
        next -= LINE;
    }
    next = next.max(*walked_to);
    // Reusing the size of a repeated type lets the processor run ahead of the loads.
    let (mut repeated_header, mut size) = (usize::MAX, 0);
    loop {
        *walked_to = next;
        let object = first_young_object(next..address + 1)?;
        if object.header() != repeated_header {
            size = object.size();
            repeated_header = if object.descriptor().component_size == 0 { object.header() } else { usize::MAX };
        }
        next += size;
        if next > address {
            return Some(object);
        }
    }
}

/// `run` starts at the start of a nursery hole, or at the end of an object in one.
#[inline]
pub fn first_young_object(run: Range<usize>) -> Option<Object> {
    // SAFETY: the hole was zeroed and then filled from its start, so this word is a header or zero.
    unsafe { (!run.is_empty() && *(run.start as *const usize) != 0).then(|| Object::at(run.start)) }
}

/// The references in the static fields that an open program has made.
static ADDED_SLOTS: Mutex<Vec<usize>> = Mutex::new(Vec::new());

/// # Safety
///
/// `slot` holds a reference, or null, for as long as the program runs.
#[unsafe(no_mangle)]
unsafe extern "C" fn kiln_gc_add_root(slot: usize) {
    ADDED_SLOTS.lock().push(slot);
}

/// The references in static fields. The world must be stopped.
pub fn static_slots() -> impl Iterator<Item = Slot> {
    let added = ADDED_SLOTS.lock();
    // SAFETY: a slot is an address, and only a running thread can add to the list.
    let added: &[Slot] = unsafe { core::slice::from_raw_parts(added.as_ptr().cast(), added.len()) };
    compiled_slots().iter().chain(added).copied()
}

fn compiled_slots() -> &'static [Slot] {
    let image = globals().image;
    if image.static_roots.is_null() {
        return &[];
    }
    // SAFETY: the compiler lists the addresses of that many references.
    unsafe { core::slice::from_raw_parts(image.static_roots.cast(), image.static_root_count) }
}

/// Clears what the runtime has just left below the stack pointer. A later frame that does not write all of its slots
/// would otherwise show those addresses to the collector for as long as it runs.
#[inline(never)]
pub fn wipe_dead_stack<const WORDS: usize>() {
    core::hint::black_box(&mut [0_usize; WORDS]);
}
