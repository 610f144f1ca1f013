//! The heap's address range, and the side tables that are indexed by address.
//!
//! Everything is reserved at once and costs nothing until it is touched.

use super::object::{Object, WORD, set_bits};
use crate::platform;
use core::ops::Range;
use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicU8, AtomicU32, AtomicU64};
use kiln_abi::{heap_line, object_layout};

pub const LINE: usize = 1 << heap_line::SHIFT;
/// What a thread takes from the heap at a time. It stays in the first-level cache between zeroing and use.
pub const BLOCK: usize = 32 << 10;
/// The unit in which the heap grows and shrinks: one huge page.
pub const CHUNK: usize = 2 << 20;
/// No two objects start in the same granule.
pub const GRANULE: usize = object_layout::MINIMUM_SIZE as usize;
/// The bytes that one word of mark bits covers.
const MARK_SPAN: usize = 64 * WORD;

/// A program that allocates little should not pay for clearing huge pages.
const SMALL_PAGE_PREFIX: usize = 2 * CHUNK;
const SMALLEST_SPACE: usize = 16 << 20;
/// The barrier's log numbers lines with 32 bits.
const LARGEST_SPACE: usize = LINE << 32;

pub mod line_state {
    /// Unused, or holding only young objects.
    pub const FREE: u8 = 0;
    pub const WATCHED: u8 = kiln_abi::heap_line::WATCHED;
    /// Old, and in the barrier's log.
    pub const LOGGED: u8 = 2;
}

pub mod block_flag {
    /// The running collection copies objects out of this block.
    pub const EVACUATING: u8 = 1;
    pub const HAS_IDENTITY_WORDS: u8 = 1 << 1;
    pub const HAS_MONITOR_WORDS: u8 = 1 << 2;
}

/// One `T`, at first zero, for every `SPAN` bytes of the heap. Addresses outside the heap wrap around.
pub struct SideTable<T, const SPAN: usize> {
    entries: *const T,
    address_mask: usize,
}

impl<T, const SPAN: usize> Clone for SideTable<T, SPAN> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, const SPAN: usize> Copy for SideTable<T, SPAN> {}

impl<T: 'static, const SPAN: usize> SideTable<T, SPAN> {
    /// Takes the table's memory from the reservation at `next`.
    fn carve(next: &mut usize, space_size: usize) -> Self {
        let entries = *next as *const T;
        *next += (space_size / SPAN * size_of::<T>()).next_multiple_of(64 << 10);
        Self { entries, address_mask: space_size - 1 }
    }

    #[inline]
    pub fn at(&self, address: usize) -> &'static T {
        // SAFETY: the mask keeps the index inside the table, which is never unmapped.
        unsafe { &*self.entries.add((address & self.address_mask) / SPAN) }
    }

    /// The entries for a range of the heap that is not empty.
    #[inline]
    pub fn over(&self, range: Range<usize>) -> &'static [T] {
        let first = (range.start & self.address_mask) / SPAN;
        let last = ((range.end - 1) & self.address_mask) / SPAN;
        // SAFETY: as for `at`.
        unsafe { core::slice::from_raw_parts(self.entries.add(first), (last + 1).saturating_sub(first)) }
    }

    /// # Safety
    /// No other thread uses these entries, and `T` is valid with `byte` in each of its bytes.
    #[inline]
    pub unsafe fn fill(&self, range: Range<usize>, byte: u8) {
        let entries = self.over(range);
        // SAFETY: the entries are atomics, so they may be written through a shared reference.
        unsafe { entries.as_ptr().cast_mut().write_bytes(byte, entries.len()) };
    }

    /// Takes another table's entries, and leaves zeros there.
    ///
    /// # Safety
    /// No other thread uses the entries of either.
    pub unsafe fn take_from(&self, other: &Self, range: Range<usize>) {
        let entries = self.over(range.clone());
        // SAFETY: as for `fill`.
        unsafe {
            entries.as_ptr().cast_mut().copy_from_nonoverlapping(other.at(range.start), entries.len());
            other.fill(range, 0);
        }
    }
}

#[derive(Clone, Copy)]
pub struct Space {
    pub base: usize,
    /// A power of two, to which `base` is aligned.
    pub size: usize,
    /// How much of it may be used.
    pub limit: usize,
    pub lines: SideTable<AtomicU8, LINE>,
    /// One bit for each word, set at the start of each old object.
    pub marks: SideTable<AtomicU64, MARK_SPAN>,
    /// What a background marking has reached. Between two markings they are zero.
    background_lines: SideTable<AtomicU8, LINE>,
    background_marks: SideTable<AtomicU64, MARK_SPAN>,
    /// For each block of a large object, its place among them, counting from 1.
    pub large_blocks: SideTable<AtomicU32, BLOCK>,
    pub block_flags: SideTable<AtomicU8, BLOCK>,
    /// Room for the barrier to log every line once.
    pub log: SideTable<AtomicU32, LINE>,
    pub identity_words: SideTable<AtomicU32, GRANULE>,
    pub monitor_words: SideTable<AtomicU32, GRANULE>,
}

impl Space {
    /// Settles for less than `limit` when the system refuses.
    pub fn reserve(limit: usize) -> Option<Self> {
        let mut size = limit.clamp(SMALLEST_SPACE, LARGEST_SPACE).next_power_of_two();
        // The side tables together are smaller than the heap, and follow it.
        let base = loop {
            match platform::reserve(2 * size, size) {
                Some(base) => break base,
                None if size > SMALLEST_SPACE => size /= 2,
                None => return None,
            }
        };
        platform::prefer_huge_pages(base + SMALL_PAGE_PREFIX, size - SMALL_PAGE_PREFIX);
        let next = &mut (base + size);
        Some(Self {
            base,
            size,
            limit: limit.min(size),
            block_flags: SideTable::carve(next, size),
            lines: SideTable::carve(next, size),
            marks: SideTable::carve(next, size),
            background_lines: SideTable::carve(next, size),
            background_marks: SideTable::carve(next, size),
            large_blocks: SideTable::carve(next, size),
            log: SideTable::carve(next, size),
            identity_words: SideTable::carve(next, size),
            monitor_words: SideTable::carve(next, size),
        })
    }

    /// The same heap, with the background marking's marks and lines.
    pub fn for_background(&self) -> Self {
        Self { lines: self.background_lines, marks: self.background_marks, ..*self }
    }

    #[inline]
    pub fn contains(&self, address: usize) -> bool {
        address.wrapping_sub(self.base) < self.size
    }

    #[inline]
    pub fn is_marked(&self, address: usize) -> bool {
        self.marks.at(address).load(Relaxed) & mark_bit(address) != 0
    }

    /// Between collections this means young. During one, it means not yet reached, or moved.
    #[inline]
    pub fn is_unmarked(&self, object: Object) -> bool {
        self.contains(object.address()) && !self.is_marked(object.address())
    }

    /// No other thread may be marking in the same block.
    #[inline]
    pub fn mark(&self, object: Object) {
        let word = self.marks.at(object.address());
        word.store(word.load(Relaxed) | mark_bit(object.address()), Relaxed);
    }

    /// Marks an object unless another thread has.
    #[inline]
    pub fn mark_first(&self, object: Object) -> bool {
        let bit = mark_bit(object.address());
        self.marks.at(object.address()).fetch_or(bit, Relaxed) & bit == 0
    }

    /// The large object whose blocks include `address`.
    #[inline]
    pub fn large_object_at(&self, address: usize) -> Option<Object> {
        let earlier_blocks = self.large_blocks.at(address).load(Relaxed).checked_sub(1)? as usize;
        // SAFETY: a large object gets its header before its thread can stop.
        Some(unsafe { Object::at((address & !(BLOCK - 1)) - earlier_blocks * BLOCK) })
    }

    /// The last marked object that starts in the same block as `address`, and not after it.
    pub fn marked_object_before(&self, address: usize) -> Option<Object> {
        let mut span = address & !(MARK_SPAN - 1);
        let mut bits = self.marks.at(span).load(Relaxed) & (mark_bit(address) | (mark_bit(address) - 1));
        while bits == 0 {
            if span.is_multiple_of(BLOCK) {
                return None;
            }
            span -= MARK_SPAN;
            bits = self.marks.at(span).load(Relaxed);
        }
        // SAFETY: mark bits are set only where objects start.
        Some(unsafe { Object::at(span + bits.ilog2() as usize * WORD) })
    }

    /// The marked objects that start in the line at `line`.
    #[inline]
    pub fn marked_objects_in_line(&self, line: usize) -> impl Iterator<Item = Object> + use<> {
        let bits = (self.marks.at(line).load(Relaxed) >> (line % MARK_SPAN / WORD)) & ((1 << (LINE / WORD)) - 1);
        // SAFETY: mark bits are set only where objects start.
        set_bits(bits).map(move |index| unsafe { Object::at(line + index as usize * WORD) })
    }

    #[inline]
    pub fn is_line_free(&self, address: usize) -> bool {
        self.lines.at(address).load(Relaxed) == line_state::FREE
    }

    /// Makes the lines of an object old. Only the collector does this.
    #[inline(always)]
    pub fn watch_lines(&self, object: Range<usize>) {
        if object.end - object.start <= LINE {
            self.lines.at(object.start).store(line_state::WATCHED, Relaxed);
            self.lines.at(object.end - 1).store(line_state::WATCHED, Relaxed);
        } else {
            // SAFETY: only tracers use these lines now, and all write the same.
            unsafe { self.lines.fill(object, line_state::WATCHED) };
        }
    }

    /// The runs of free lines in `range`, which is whole lines.
    pub fn holes(&self, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let mut rest = range;
        core::iter::from_fn(move || self.next_hole(&mut rest))
    }

    /// Takes the first run of free lines, and what precedes it, off `rest`.
    pub fn next_hole(&self, rest: &mut Range<usize>) -> Option<Range<usize>> {
        let start = self.skip_lines(rest.clone(), false);
        rest.start = self.skip_lines(start..rest.end, true);
        (start < rest.start).then_some(start..rest.start)
    }

    fn skip_lines(&self, mut range: Range<usize>, free: bool) -> usize {
        while range.start < range.end && self.is_line_free(range.start) == free {
            range.start += LINE;
        }
        range.start
    }
}

#[inline]
fn mark_bit(address: usize) -> u64 {
    1 << (address / WORD % 64)
}

/// Takes `size` bytes off the front of `range`.
#[inline]
pub fn bump(range: &mut Range<usize>, size: usize) -> Option<usize> {
    let start = range.start;
    (start + size <= range.end).then(|| {
        range.start += size;
        start
    })
}
