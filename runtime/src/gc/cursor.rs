//! Bumping through the holes of a block, as both allocation and copying do.

use super::blocks::{Grant, Purpose};
use super::space;
use super::space::{LINE, bump};
use core::ops::Range;

/// A hole with this much room left is not given up for an object that does not fit.
const WORTH_KEEPING: usize = 2 * LINE;

#[derive(Default)]
pub struct Cursor {
    /// What is left of the current hole.
    pub hole: Range<usize>,
    /// The part of the hole's block that follows it, and the bytes in its holes.
    rest: Range<usize>,
    rest_free: usize,
}

impl Cursor {
    /// Moves on to the next hole of the block, and returns how many bytes that leaves unused.
    fn advance(&mut self) -> Option<usize> {
        let next = space().next_hole(&mut self.rest)?;
        self.rest_free -= next.len();
        Some(core::mem::replace(&mut self.hole, next).len())
    }
}

/// One cursor for most objects, and one for those that do not fit its hole. Each hole is filled from its start with
/// no gaps, which is how the collector finds the young object around a conservative pointer.
#[derive(Default)]
pub struct Cursors {
    pub main: Cursor,
    overflow: Cursor,
    /// The bytes that were granted, less those that were passed over.
    kept: u64,
}

impl Cursors {
    /// Fails with what the next block is needed for: `usual`, or an overflow.
    pub fn allocate(&mut self, size: usize, usual: Purpose) -> Result<usize, Purpose> {
        loop {
            if let Some(address) = bump(&mut self.main.hole, size) {
                return Ok(address);
            }
            let passed_over = if self.main.hole.len() < WORTH_KEEPING {
                self.main.advance().ok_or(usual)?
            } else if let Some(address) = bump(&mut self.overflow.hole, size) {
                return Ok(address);
            } else {
                self.overflow.advance().ok_or(Purpose::Overflow { size })?
            };
            self.kept -= passed_over as u64;
        }
    }

    /// Takes the block that `allocate` asked for.
    pub fn accept(&mut self, grant: Grant, purpose: Purpose) {
        let cursor = if let Purpose::Overflow { .. } = purpose { &mut self.overflow } else { &mut self.main };
        self.kept += grant.free_bytes() as u64;
        if grant.used_lines == 0 {
            self.kept -= core::mem::replace(&mut cursor.hole, grant.range).len() as u64;
        } else {
            (cursor.rest_free, cursor.rest) = (grant.free_bytes(), grant.range);
        }
    }

    /// Counts an object that got blocks of its own.
    pub fn count_large(&mut self, size: usize) {
        self.kept += size as u64;
    }

    pub fn unused_bytes(&self) -> usize {
        [&self.main, &self.overflow].iter().map(|cursor| cursor.hole.len() + cursor.rest_free).sum()
    }

    pub fn allocated_bytes(&self) -> u64 {
        self.kept - self.unused_bytes() as u64
    }

    /// Gives up all memory, as a collection requires. False if there was none.
    pub fn retire(&mut self) -> bool {
        let had_block = self.main.hole.end != 0;
        *self = Self { kept: self.allocated_bytes(), ..Self::default() };
        had_block
    }
}
