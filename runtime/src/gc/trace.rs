//! Marking what is reachable, and copying it out of the blocks that are being evacuated.
//!
//! All collections trace alike. They differ in what starts out marked, and in who else is at work.

use super::blocks::{Grant, Purpose};
use super::cursor::Cursors;
use super::object::Slot;
use super::space::{BLOCK, LINE, Space, block_flag, bump};
use super::{Object, side_words, space};
use crate::machine::prefetch;
use alloc::vec::Vec;
use core::ops::Range;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::fence;
use kiln_abi::{Descriptor, type_flags};

/// Larger objects stay where they are, and are scanned a piece at a time.
const LARGEST_COPY: usize = BLOCK / 4;
/// How many marked objects are on their way into the cache while one is scanned.
const PREFETCH_DEPTH: usize = 16;
/// How much of a large object is scanned before following what it refers to.
const PIECE: usize = 4 * LINE;

/// What has been reached and is still to be scanned.
#[derive(Default)]
pub struct Work {
    /// These are in the cache.
    copied: Vec<Object>,
    /// Marked in place, and not yet read.
    marked: Vec<Object>,
    /// What is left of each large object.
    large: Vec<(Object, Range<usize>)>,
    /// The size of everything that was reached.
    pub reached_bytes: usize,
}

impl Work {
    pub const fn new() -> Self {
        Self { copied: Vec::new(), marked: Vec::new(), large: Vec::new(), reached_bytes: 0 }
    }

    pub fn is_done(&self) -> bool {
        self.copied.is_empty() && self.marked.is_empty() && self.large.is_empty()
    }

    #[inline]
    pub fn can_split(&self) -> bool {
        self.copied.len() > 1 || self.marked.len() > 1 || self.large.last().is_some_and(|it| it.1.len() > 2 * PIECE)
    }

    /// Gives away the older half, which tends to lead to the most.
    pub fn split(&mut self) -> Self {
        let older_half = |stack: &mut Vec<Object>| stack.drain(..stack.len() / 2).collect();
        let long = self.large.iter_mut().filter(|(_, rest)| rest.len() > 2 * PIECE);
        let second_halves = long.map(|(object, rest)| {
            let middle = rest.start + rest.len() / 2 / PIECE * PIECE;
            (*object, middle..core::mem::replace(&mut rest.end, middle))
        });
        let large = second_halves.collect();
        Self { copied: older_half(&mut self.copied), marked: older_half(&mut self.marked), large, reached_bytes: 0 }
    }
}

/// Who else is at work during a trace.
pub trait Company {
    /// Other tracers, which may reach the same objects.
    const HAS_PEERS: bool = false;
    /// The program, whose young objects are not this trace's business.
    const HAS_PROGRAM: bool = false;

    /// Whether the tracer should return, with `work` still to do.
    fn interrupts(&self, work: &Work) -> bool;
}

pub struct Alone;

impl Company for Alone {
    #[inline]
    fn interrupts(&self, _: &Work) -> bool {
        false
    }
}

/// Gives a block for copies, unless the heap is full.
pub type Room<'a> = &'a (dyn Fn(Purpose) -> Option<Grant> + Sync);

pub struct Tracer<'a, C = Alone> {
    /// With the marks and lines that this trace sets.
    pub space: Space,
    pub room: Room<'a>,
    pub work: Work,
    /// Where copies go.
    pub cursors: Cursors,
    company: C,
}

impl Tracer<'_> {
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
        if self.space.is_unmarked(object) { object.forwarding().err() } else { Some(object) }
    }
}

impl<'a, C: Company> Tracer<'a, C> {
    pub fn new(space: Space, room: Room<'a>, work: Work, company: C) -> Self {
        Self { space, room, work, cursors: Cursors::default(), company }
    }

    #[inline(always)]
    fn visit(&mut self, slot: Slot) {
        let Some(object) = slot.load().filter(|&object| self.space.is_unmarked(object)) else { return };
        if C::HAS_PROGRAM {
            if space().is_marked(object.address()) {
                self.mark_in_place(object);
            }
            return;
        }
        let reached = self.reach(object);
        if reached != object {
            slot.store(reached);
        }
    }

    /// Visits the slots of the marked objects in a line.
    pub fn visit_line(&mut self, line: usize) {
        let earlier = self.space.large_object_at(line).or_else(|| self.space.marked_object_before(line));
        if C::HAS_PEERS {
            // It may be a copy that a peer has just made.
            fence(Acquire);
        }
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
        let descriptor = match object.forwarding() {
            Ok(descriptor) => descriptor,
            Err(copy) => return copy,
        };
        let size = object.size_by(descriptor);
        if flags == block_flag::EVACUATING
            && size <= LARGEST_COPY
            && let Some(destination) = bump(&mut self.cursors.main.hole, size)
        {
            return self.copy(object, descriptor, destination, size);
        }
        self.evacuate_slowly(object, descriptor, size, flags)
    }

    #[inline(never)]
    fn evacuate_slowly(&mut self, object: Object, descriptor: &Descriptor, size: usize, flags: u8) -> Object {
        if size > LARGEST_COPY || side_words::is_pinned(object) {
            return self.mark_in_place(object);
        }
        let Some(destination) = self.find_room(size) else {
            assert!(!C::HAS_PEERS, "a peer could copy an object that stays");
            return self.mark_in_place(object);
        };
        let copy = self.copy(object, descriptor, destination, size);
        if copy.address() == destination {
            side_words::transfer(object, copy, flags);
        }
        copy
    }

    #[inline(always)]
    fn mark_in_place(&mut self, object: Object) -> Object {
        if !C::HAS_PEERS {
            self.space.mark(object);
        } else if !self.space.mark_first(object) {
            return object;
        }
        self.work.marked.push(object);
        object
    }

    /// Gives a peer's copy if that was made first. This one is then unmarked, and so is free.
    #[inline(always)]
    fn copy(&mut self, object: Object, descriptor: &Descriptor, destination: usize, size: usize) -> Object {
        // SAFETY: `destination` was just taken from a hole that only this tracer uses.
        let copy = unsafe { object.copy_to(destination, size) };
        if !C::HAS_PEERS {
            object.forward(copy);
        } else if let Err(earlier) = object.forward_first(descriptor, copy) {
            return earlier;
        } else {
            fence(Release);
        }
        // The block is this tracer's, and so are its marks.
        self.space.mark(copy);
        self.space.watch_lines(destination..destination + size);
        self.work.reached_bytes += size;
        if descriptor.flags & type_flags::CONTAINS_REFERENCES != 0 {
            self.work.copied.push(copy);
        }
        copy
    }

    /// Fails when the heap is full, and then the object stays where it is.
    fn find_room(&mut self, size: usize) -> Option<usize> {
        loop {
            match self.cursors.allocate(size, Purpose::Survivors) {
                Ok(address) => return Some(address),
                Err(purpose) => self.cursors.accept((self.room)(purpose)?, purpose),
            }
        }
    }

    /// Reaches everything that the objects reached so far refer to, unless it is interrupted.
    pub fn run(&mut self) {
        while self.drain_small()
            && let Some((object, rest)) = self.work.large.pop()
        {
            // Following each piece at once bounds the stacks, and puts elements next to what they refer to.
            let end = if object.descriptor().component_size == 0 { rest.end } else { rest.end.min(rest.start + PIECE) };
            if end < rest.end {
                self.work.large.push((object, end..rest.end));
            }
            self.visit_part(object, rest.start..end);
        }
    }

    /// False if it was interrupted.
    #[inline(never)]
    fn drain_small(&mut self) -> bool {
        let mut queue = [None; PREFETCH_DEPTH];
        let (mut head, mut tail) = (0, 0);
        loop {
            if self.company.interrupts(&self.work) {
                self.work.marked.extend(queue.into_iter().flatten());
                return false;
            }
            let object = if let Some(copy) = self.work.copied.pop() {
                copy
            } else {
                while tail - head < PREFETCH_DEPTH
                    && let Some(object) = self.work.marked.pop()
                {
                    prefetch(object.address());
                    prefetch(object.address() + 48);
                    queue[tail % PREFETCH_DEPTH] = Some(object);
                    tail += 1;
                }
                let Some(object) = queue[head % PREFETCH_DEPTH].take() else { return true };
                head += 1;
                let size = object.size();
                self.work.reached_bytes += size;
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
            self.work.large.push((object, object.extent()));
        }
    }
}
