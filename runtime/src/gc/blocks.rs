//! Which blocks are free, which have holes to reuse, and which hold large objects.

use super::object::Object;
use super::space::{BLOCK, CHUNK, LINE, block_flag, line_state};
use super::{pager, side_words, space, stress};
use crate::platform;
use alloc::vec::Vec;
use core::ops::Range;
use core::sync::atomic::Ordering::Relaxed;
use kiln_abi::type_flags;

const LINES_PER_BLOCK: usize = BLOCK / LINE;
const BLOCKS_PER_CHUNK: usize = CHUNK / BLOCK;
/// The most of the heap that is kept back, so that a program can still throw and handle an `OutOfMemoryException`.
const LARGEST_RESERVE: usize = 4 << 20;
/// How much of that one failure gives out.
const RESERVE_STEP: usize = 8 * BLOCK;
/// A heap of so many chunks keeps the pages of the next few ready.
const SMALLEST_FOR_PAGER: usize = 16;
const CHUNKS_AHEAD: usize = 2;
const _: () = assert!(BLOCKS_PER_CHUNK == u64::BITS as usize);

#[derive(Clone, Copy, PartialEq)]
pub enum Block {
    Free,
    /// Objects that fit in a block. `used_lines` dates from the last sweep.
    Small {
        used_lines: u16,
        has_young: bool,
    },
    /// The first of `count` blocks that hold one object.
    Large {
        count: u32,
        is_old: bool,
    },
    LargeTail,
}

/// The masks have one bit for each block.
#[derive(Clone, Copy)]
struct Chunk {
    free: u64,
    /// Used since the system last cleared it.
    dirty: u64,
    /// For how many collections in a row all its blocks have been free.
    idle: u8,
}

/// Who asks for a block, which decides how full it may be.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// New objects, which need long holes to be allocated quickly.
    Nursery,
    /// Copies, which fill the small holes.
    Survivors,
    /// An object that did not fit the hole at hand.
    Overflow { size: usize },
}

/// Of the objects that will be put in a block.
#[derive(Clone, Copy, PartialEq)]
pub enum Age {
    Young,
    Old,
}

/// Memory that was taken from the heap.
pub struct Grant {
    pub range: Range<usize>,
    /// Zero for blocks that were free; else only the holes may be used.
    pub used_lines: usize,
    /// The part of `range` that may not be zero.
    pub dirty: Range<usize>,
}

impl Grant {
    pub fn free_bytes(&self) -> usize {
        self.range.len() - self.used_lines * LINE
    }
}

pub struct Blocks {
    blocks: Vec<Block>,
    chunks: Vec<Chunk>,
    /// No earlier chunk has a free block.
    first_free_chunk: usize,
    /// Blocks that are at least half free.
    roomy: Vec<u32>,
    /// Fuller blocks that are still worth filling.
    tight: Vec<u32>,
    /// What has been taken since the last sweep.
    taken: Vec<u32>,
    /// The bytes in lines and large blocks that held old objects at the last sweep.
    pub occupied: usize,
    /// The bytes in dirty blocks.
    pub committed: usize,
    /// The bytes in blocks that are not free.
    pub in_use: usize,
    /// How much of the reserve small objects may use.
    opened_reserve: usize,
}

fn ordinary_limit() -> usize {
    space().limit - (space().limit / 8).min(LARGEST_RESERVE)
}

impl Blocks {
    pub const fn new() -> Self {
        Self {
            blocks: Vec::new(),
            chunks: Vec::new(),
            first_free_chunk: 0,
            roomy: Vec::new(),
            tight: Vec::new(),
            taken: Vec::new(),
            occupied: 0,
            committed: 0,
            in_use: 0,
            opened_reserve: 0,
        }
    }

    /// The block that a heap address lies in.
    pub fn at(&self, address: usize) -> Block {
        self.blocks.get((address - space().base) / BLOCK).copied().unwrap_or(Block::Free)
    }

    /// The addresses of all the blocks that have ever been used.
    pub fn extent(&self) -> Range<usize> {
        extent(0, self.blocks.len())
    }

    pub fn take(&mut self, purpose: Purpose, age: Age) -> Option<Grant> {
        let recycled = match purpose {
            Purpose::Nursery => self.roomy.pop(),
            Purpose::Survivors => self.tight.pop().or_else(|| self.roomy.pop()),
            Purpose::Overflow { size } => {
                self.roomy.pop_if(|index| space().holes(extent(*index as usize, 1)).any(|hole| hole.len() >= size))
            }
        };
        let has_young = age == Age::Young;
        let Some(index) = recycled else {
            let (index, grant) = self.take_free(1)?;
            self.blocks[index] = Block::Small { used_lines: 0, has_young };
            return Some(grant);
        };
        self.taken.push(index);
        let Block::Small { used_lines, .. } = self.blocks[index as usize] else { unreachable!() };
        self.blocks[index as usize] = Block::Small { used_lines, has_young };
        let range = extent(index as usize, 1);
        Some(Grant { dirty: range.clone(), range, used_lines: used_lines as usize })
    }

    pub fn take_large(&mut self, size: usize) -> Option<Grant> {
        let count = size.div_ceil(BLOCK);
        let (head, grant) = self.take_free(count)?;
        self.blocks[head..head + count].fill(Block::LargeTail);
        (1..)
            .zip(space().large_blocks.over(grant.range.clone()))
            .for_each(|(place, entry)| entry.store(place, Relaxed));
        self.blocks[head] = Block::Large { count: count as u32, is_old: false };
        Some(grant)
    }

    /// Makes some more room after an allocation has failed. False when the reserve is used up.
    pub fn open_reserve(&mut self) -> bool {
        let wanted = (self.in_use + RESERVE_STEP).saturating_sub(ordinary_limit());
        self.opened_reserve = wanted.clamp(self.opened_reserve, space().limit - ordinary_limit());
        self.in_use + BLOCK <= space().limit
    }

    /// Keeps the reserve back again, if the program has let go of enough.
    pub fn close_reserve(&mut self) -> bool {
        let has_room = self.in_use + RESERVE_STEP <= ordinary_limit();
        self.opened_reserve = if has_room { 0 } else { self.opened_reserve };
        has_room
    }

    /// Takes the lowest run that fits, which keeps the heap dense and lets its top go back to the system.
    fn take_free(&mut self, count: usize) -> Option<(usize, Grant)> {
        while self.chunks.get(self.first_free_chunk).is_some_and(|chunk| chunk.free == 0) {
            self.first_free_chunk += 1;
        }
        let mut first = self.first_free_chunk * BLOCKS_PER_CHUNK;
        loop {
            first = self.find(first..usize::MAX, true);
            match self.find(first..first + count, false) {
                used if used < first + count => first = used,
                _ => break,
            }
        }
        let limit = ordinary_limit() + if count == 1 { self.opened_reserve } else { 0 };
        if self.in_use + count * BLOCK > limit || (first + count) * BLOCK > space().size {
            return None;
        }
        let next_chunk = (first + count).div_ceil(BLOCKS_PER_CHUNK);
        self.grow_to(next_chunk);
        if next_chunk >= SMALLEST_FOR_PAGER {
            self.page_in(next_chunk..(next_chunk + CHUNKS_AHEAD).min(ordinary_limit() / CHUNK));
        }
        let range = extent(first, count);
        let mut dirty = range.start..range.start;
        for index in first..first + count {
            let (chunk, bit) = self.chunk_of(index);
            let was_dirty = chunk.dirty & bit != 0;
            chunk.free &= !bit;
            chunk.dirty |= bit;
            chunk.idle = 0;
            if was_dirty {
                dirty.end = extent(index, 1).end;
            } else {
                self.committed += BLOCK;
            }
        }
        self.in_use += count * BLOCK;
        self.taken.push(first as u32);
        Some((first, Grant { range, used_lines: 0, dirty }))
    }

    fn grow_to(&mut self, chunks: usize) {
        while self.chunks.len() < chunks {
            // This waits while the pager is at work, so it is done seldom.
            if self.chunks.is_empty() || self.chunks.len().is_power_of_two() {
                platform::include_in_core_dumps(self.extent().end, self.extent().len().max(CHUNK));
            }
            self.chunks.push(Chunk { free: !0, dirty: 0, idle: 0 });
            self.blocks.extend([Block::Free; BLOCKS_PER_CHUNK]);
        }
    }

    /// The chunks then count as dirty, so that they are given back like any others.
    fn page_in(&mut self, chunks: Range<usize>) {
        for index in chunks {
            self.grow_to(index + 1);
            if self.chunks[index].dirty == 0 {
                self.chunks[index] = Chunk { free: !0, dirty: !0, idle: 0 };
                self.committed += CHUNK;
                pager::request(space().base + index * CHUNK);
            }
        }
    }

    /// The first block in `indexes` that is `free` or not, else some index past them. Blocks never used are free.
    fn find(&self, indexes: Range<usize>, free: bool) -> usize {
        let mut index = indexes.start;
        while index < indexes.end {
            let bits = self.chunks.get(index / BLOCKS_PER_CHUNK).map_or(!0, |chunk| chunk.free);
            match (if free { bits } else { !bits }) >> (index % BLOCKS_PER_CHUNK) {
                0 => index = (index + 1).next_multiple_of(BLOCKS_PER_CHUNK),
                matching => return index + matching.trailing_zeros() as usize,
            }
        }
        index
    }

    fn chunk_of(&mut self, index: usize) -> (&mut Chunk, u64) {
        (&mut self.chunks[index / BLOCKS_PER_CHUNK], 1 << (index % BLOCKS_PER_CHUNK))
    }

    /// Has the coming collection copy the young objects.
    pub fn prepare_young_collection(&mut self) {
        self.taken_blocks()
            .filter(|(_, block)| matches!(block, Block::Small { .. }))
            .for_each(|(index, _)| evacuate(index));
    }

    /// Makes every object unmarked. Sparse blocks, or with `move_all` all blocks, are evacuated along with the young.
    pub fn prepare_full_collection(&mut self, move_all: bool) {
        self.take_all();
        for (index, block) in self.taken_blocks() {
            let range = extent(index, 1);
            let Block::Small { used_lines, has_young } = block else {
                space().marks.at(range.start).store(0, Relaxed);
                continue;
            };
            if move_all || has_young || used_lines as usize <= LINES_PER_BLOCK / 4 {
                evacuate(index);
            }
            // SAFETY: the world is stopped.
            unsafe {
                space().marks.fill(range.clone(), 0);
                space().lines.fill(range, line_state::FREE);
            }
        }
    }

    /// Has the next sweep free what the background marking did not reach. All objects must be old.
    pub fn adopt_background_marks(&mut self) {
        self.take_all();
        let marked = space().for_background();
        for (index, block) in self.taken_blocks() {
            let range = extent(index, 1);
            // SAFETY: the world is stopped, and the marker rests.
            unsafe {
                space().marks.take_from(&marked.marks, range.clone());
                match block {
                    Block::Large { count, .. } if !marked.is_line_free(range.start) => {
                        marked.lines.fill(extent(index, count as usize), line_state::FREE);
                    }
                    Block::Large { .. } => {}
                    _ => space().lines.take_from(&marked.lines, range),
                }
            }
        }
    }

    /// For a background marking that is given up.
    pub fn drop_background_marks(&mut self) {
        let marked = space().for_background();
        for chunk in self.extent().step_by(CHUNK) {
            // SAFETY: the marker rests.
            unsafe {
                marked.marks.fill(chunk..chunk + CHUNK, 0);
                marked.lines.fill(chunk..chunk + CHUNK, line_state::FREE);
            }
        }
    }

    /// Has the next sweep look at every block.
    fn take_all(&mut self) {
        self.roomy.clear();
        self.tight.clear();
        self.taken.clear();
        let starts = (0..).zip(&self.blocks).filter(|(_, block)| !matches!(block, Block::Free | Block::LargeTail));
        self.taken.extend(starts.map(|(index, _)| index));
    }

    fn taken_blocks(&self) -> impl Iterator<Item = (usize, Block)> {
        self.taken.iter().map(|&index| (index as usize, self.blocks[index as usize]))
    }

    /// Whether copies of all that the coming collection may move are sure to fit, however they are packed.
    pub fn has_room_for_copies(&self) -> bool {
        self.in_use + 2 * self.taken.len() * BLOCK + CHUNK <= ordinary_limit()
    }

    /// Frees what the collection did not reach, in the blocks that it may have changed.
    pub fn sweep(&mut self) {
        // Backwards, so that the lowest blocks are the first to be reused.
        while let Some(index) = self.taken.pop() {
            let index = index as usize;
            side_words::sweep(extent(index, 1));
            match self.blocks[index] {
                Block::Small { used_lines, .. } => self.sweep_small(index, used_lines as usize),
                Block::Large { count, is_old } => self.sweep_large(index, count as usize, is_old),
                Block::Free | Block::LargeTail => unreachable!(),
            }
        }
    }

    fn sweep_small(&mut self, index: usize, previous_lines: usize) {
        let range = extent(index, 1);
        let flags = space().block_flags.at(range.start);
        flags.store(flags.load(Relaxed) & !block_flag::EVACUATING, Relaxed);
        // SAFETY: the world is stopped, so the states can be read as plain bytes, many at a time.
        let states = unsafe { &*space().lines.at(range.start).as_ptr().cast::<[u8; LINES_PER_BLOCK]>() };
        let used_lines = states.iter().map(|&state| u16::from(state != line_state::FREE)).sum::<u16>();
        self.occupied = self.occupied + used_lines as usize * LINE - previous_lines * LINE;
        self.blocks[index] = Block::Small { used_lines, has_young: false };
        if stress::is_on() {
            space().holes(range).for_each(stress::poison);
        }
        match LINES_PER_BLOCK - used_lines as usize {
            LINES_PER_BLOCK => self.release(index, 1),
            free if free >= LINES_PER_BLOCK / 2 => self.roomy.push(index as u32),
            free if free >= LINES_PER_BLOCK / 16 => self.tight.push(index as u32),
            _ => {}
        }
    }

    fn sweep_large(&mut self, head: usize, count: usize, was_old: bool) {
        let range = extent(head, count);
        if was_old {
            self.occupied -= range.len();
        }
        if space().is_marked(range.start) {
            self.occupied += range.len();
            self.blocks[head] = Block::Large { count: count as u32, is_old: true };
            return;
        }
        // SAFETY: the object is dead but still intact, and the world is stopped.
        unsafe {
            if was_old && Object::at(range.start).has(type_flags::CONTAINS_REFERENCES) {
                space().lines.fill(range.clone(), line_state::FREE);
            }
        }
        if stress::is_on() {
            stress::poison(range.clone());
        }
        space().large_blocks.over(range).iter().for_each(|entry| entry.store(0, Relaxed));
        self.release(head, count);
    }

    fn release(&mut self, first: usize, count: usize) {
        for index in first..first + count {
            self.blocks[index] = Block::Free;
            let (chunk, bit) = self.chunk_of(index);
            chunk.free |= bit;
        }
        self.in_use -= count * BLOCK;
        self.first_free_chunk = self.first_free_chunk.min(first / BLOCKS_PER_CHUNK);
    }

    /// Gives back to the system, from the top, chunks that have been free for `patience` collections, until about `wanted`
    /// bytes remain committed.
    pub fn trim(&mut self, wanted: usize, patience: u8) {
        for (index, chunk) in self.chunks.iter_mut().enumerate().rev() {
            chunk.idle = chunk.idle.saturating_add(u8::from(chunk.free == !0));
            if chunk.idle > patience && chunk.dirty != 0 && self.committed > wanted + CHUNK {
                self.committed -= chunk.dirty.count_ones() as usize * BLOCK;
                chunk.dirty = 0;
                let range = extent(index * BLOCKS_PER_CHUNK, BLOCKS_PER_CHUNK);
                for words in [space().identity_words.over(range.clone()), space().monitor_words.over(range.clone())] {
                    // SAFETY: no object is left to own these words.
                    unsafe { platform::discard(words.as_ptr() as usize, size_of_val(words)) };
                }
                // SAFETY: every block of the chunk is free.
                unsafe { platform::discard(range.start, CHUNK) };
            }
        }
    }
}

fn extent(first: usize, count: usize) -> Range<usize> {
    let start = space().base + first * BLOCK;
    start..start + count * BLOCK
}

fn evacuate(index: usize) {
    let flags = space().block_flags.at(extent(index, 1).start);
    flags.store(flags.load(Relaxed) | block_flag::EVACUATING, Relaxed);
}
