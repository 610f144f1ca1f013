//! Marking what is reachable, and copying it out of the blocks that are being evacuated.
//!
//! Young and full collections trace alike. They differ in what starts out marked.

use super::blocks::{Age, Blocks, Purpose};
use super::cursor::Cursors;
use super::object::Slot;
use super::space::{BLOCK, LINE, Space, block_flag, bump};
use super::{Object, side_words, space};
use crate::machine::prefetch;
use alloc::vec::Vec;
use core::ops::Range;
use core::sync::atomic::Ordering::Relaxed;
use kiln_abi::type_flags;

/// Larger objects stay where they are, and are scanned a piece at a time.
const LARGEST_COPY: usize = BLOCK / 4;
/// How many marked objects are on their way into the cache while one is scanned.
const PREFETCH_DEPTH: usize = 16;
/// How much of a large object is scanned before following what it refers to.
const PIECE: usize = 4 * LINE;

pub struct Tracer<'a> {
    space: Space,
    blocks: &'a mut Blocks,
    /// Copies whose slots are still to be visited. They are in the cache.
    copied: Vec<Object>,
    /// Objects marked in place and not yet read.
    marked: Vec<Object>,
    /// Large objects whose slots are still to be visited.
    large: Vec<Object>,
    /// Where copies go.
    cursors: Cursors,
    /// The size of everything that was reached.
    pub reached_bytes: usize,
}

impl<'a> Tracer<'a> {
    pub fn new(blocks: &'a mut Blocks) -> Self {
        let (copied, marked, large, cursors) = Default::default();
        Self { space: *space(), blocks, copied, marked, large, cursors, reached_bytes: 0 }
    }

    /// Keeps an object alive where it is. All pinning comes before anything else is traced.
    pub fn pin(&mut self, object: Object) {
        if self.space.is_unmarked(object) {
            self.mark_in_place(object);
        }
    }

    /// Keeps an object alive, and returns where it now is.
    #[inline(never)]
    pub fn keep(&mut self, object: Object) -> Object {
        if self.space.is_unmarked(object) { self.reach(object) } else { object }
    }

    /// Where an object is now, if it has been reached.
    pub fn survivor(&self, object: Object) -> Option<Object> {
        if self.space.is_unmarked(object) { object.copy() } else { Some(object) }
    }

    #[inline(always)]
    fn visit(&mut self, slot: Slot) {
        if let Some(object) = slot.load()
            && self.space.is_unmarked(object)
        {
            let reached = self.reach(object);
            if reached != object {
                slot.store(reached);
            }
        }
    }

    /// Visits the slots in an old line.
    pub fn visit_line(&mut self, line: usize) {
        let earlier = self.blocks.large_object_at(line).or_else(|| self.space.marked_object_before(line));
        for object in earlier.into_iter().chain(self.space.marked_objects_in_line(line).filter(|o| o.address() > line))
        {
            self.visit_part(object, line..line + LINE);
        }
    }

    #[inline(never)]
    fn visit_part(&mut self, object: Object, part: Range<usize>) {
        object.for_each_slot_in(
            part,
            #[inline(always)]
            |slot| self.visit(slot),
        );
    }

    #[inline(always)]
    fn reach(&mut self, object: Object) -> Object {
        let flags = self.space.block_flags.at(object.address()).load(Relaxed);
        if flags & block_flag::EVACUATING == 0 {
            return self.mark_in_place(object);
        }
        if let Some(copy) = object.copy() {
            return copy;
        }
        let size = object.size();
        if flags == block_flag::EVACUATING
            && size <= LARGEST_COPY
            && let Some(destination) = bump(&mut self.cursors.main.hole, size)
        {
            return self.copy(object, destination, size);
        }
        self.evacuate_slowly(object, size, flags)
    }

    #[inline(never)]
    fn evacuate_slowly(&mut self, object: Object, size: usize, flags: u8) -> Object {
        if size <= LARGEST_COPY
            && !side_words::is_pinned(object)
            && let Some(destination) = self.find_room(size)
        {
            let copy = self.copy(object, destination, size);
            side_words::transfer(object, copy, flags);
            return copy;
        }
        self.mark_in_place(object)
    }

    #[inline(always)]
    fn mark_in_place(&mut self, object: Object) -> Object {
        self.space.mark(object);
        self.marked.push(object);
        object
    }

    #[inline(always)]
    fn copy(&mut self, object: Object, destination: usize, size: usize) -> Object {
        let has_references = object.has(type_flags::CONTAINS_REFERENCES);
        // SAFETY: `destination` was just taken from a hole that only this collection uses.
        let copy = unsafe { object.move_to(destination, size) };
        self.space.mark(copy);
        self.space.watch_lines(destination..destination + size);
        self.reached_bytes += size;
        if has_references {
            self.copied.push(copy);
        }
        copy
    }

    /// Fails when the heap is full, and then the object stays where it is.
    fn find_room(&mut self, size: usize) -> Option<usize> {
        loop {
            match self.cursors.allocate(size, Purpose::Survivors) {
                Ok(address) => return Some(address),
                Err(purpose) => self.cursors.accept(self.blocks.take(purpose, Age::Old)?, purpose),
            }
        }
    }

    /// Reaches everything that the objects reached so far refer to.
    pub fn finish(&mut self) {
        self.drain_small();
        while let Some(object) = self.large.pop() {
            // Following each piece at once bounds the stacks, and puts elements next to what they refer to.
            let extent = object.extent();
            let piece = if object.descriptor().component_size == 0 { extent.len() } else { PIECE };
            for start in extent.step_by(piece) {
                self.visit_part(object, start..start + piece);
                self.drain_small();
            }
        }
    }

    #[inline(never)]
    fn drain_small(&mut self) {
        let mut queue = [None; PREFETCH_DEPTH];
        let (mut head, mut tail) = (0, 0);
        loop {
            let object = if let Some(copy) = self.copied.pop() {
                copy
            } else {
                while tail - head < PREFETCH_DEPTH
                    && let Some(object) = self.marked.pop()
                {
                    prefetch(object.address());
                    prefetch(object.address() + 48);
                    queue[tail % PREFETCH_DEPTH] = Some(object);
                    tail += 1;
                }
                let Some(object) = queue[head % PREFETCH_DEPTH].take() else { return };
                head += 1;
                let size = object.size();
                self.reached_bytes += size;
                if size > LARGEST_COPY {
                    self.occupy_large(object, size);
                    continue;
                }
                self.space.watch_lines(object.address()..object.address() + size);
                object
            };
            match object.simple_slots() {
                Some(slots) => {
                    for slot in slots {
                        self.visit(slot);
                    }
                }
                None if object.has(type_flags::CONTAINS_REFERENCES) => self.visit_part(object, 0..usize::MAX),
                None => {}
            }
        }
    }

    #[cold]
    fn occupy_large(&mut self, object: Object, size: usize) {
        let has_references = object.has(type_flags::CONTAINS_REFERENCES);
        // An object with blocks of its own needs its lines only for the barrier.
        if has_references || size <= BLOCK {
            self.space.watch_lines(object.extent());
        }
        if has_references {
            self.large.push(object);
        }
    }
}
