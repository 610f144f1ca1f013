//! How the 32 bits that the collector keeps for each object say who holds its monitor.
//!
//! The word is 0 while the monitor is free. Otherwise it holds the owner's id and how often that thread has entered
//! again, or, when those do not fit, `SPILLED` and an index into a table of them.

use crate::gc;
use crate::platform::Mutex;
use alloc::vec::Vec;

/// A thread may be queued to enter. This is the only bit that others change while the monitor is held.
pub const CONTENDED: u32 = 1 << 31;
const SPILLED: u32 = 1 << 30;
const OWNER_BITS: u32 = 22;
const REENTRY: u32 = 1 << OWNER_BITS;
const OWNER_MASK: u32 = REENTRY - 1;

#[derive(Clone, Copy)]
pub struct Hold {
    pub owner: u32,
    pub reentries: u64,
}

struct Spilled {
    holds: Vec<Hold>,
    unused: Vec<u32>,
}

static SPILLED_HOLDS: Mutex<Spilled> = Mutex::new(Spilled { holds: Vec::new(), unused: Vec::new() });

/// The word after `owner` has entered, if it may and neither word needs a table entry.
#[inline]
pub fn entered(word: u32, owner: u32) -> Option<u32> {
    if word == 0 {
        return (owner <= OWNER_MASK).then_some(owner);
    }
    Some(word.wrapping_add(REENTRY)).filter(|next| holds_inline(word, owner) && next & SPILLED == 0)
}

/// The word after `owner` has left, if it may, the word needs no table entry, and nobody must be woken.
#[inline]
pub fn exited(word: u32, owner: u32) -> Option<u32> {
    let next = if word & !CONTENDED >= REENTRY { Some(word - REENTRY) } else { (word == owner).then_some(0) };
    next.filter(|_| holds_inline(word, owner))
}

#[inline]
fn holds_inline(word: u32, owner: u32) -> bool {
    word & SPILLED == 0 && word & OWNER_MASK == owner
}

/// A word that is no longer wanted must be given to `discard`.
pub fn encode(hold: Hold) -> u32 {
    if hold.owner <= OWNER_MASK && hold.reentries < u64::from(SPILLED >> OWNER_BITS) {
        return hold.owner | (hold.reentries as u32) << OWNER_BITS;
    }
    gc::on_monitor_death(discard);
    let mut spilled = SPILLED_HOLDS.lock();
    let index = spilled.unused.pop().unwrap_or_else(|| {
        spilled.holds.push(hold);
        spilled.holds.len() as u32 - 1
    });
    spilled.holds[index as usize] = hold;
    SPILLED | index
}

/// Another thread's word may be out of date by now, but it never decodes as the caller's own.
pub fn decode(word: u32) -> Hold {
    match spilled_index(word) {
        Some(index) => SPILLED_HOLDS.lock().holds[index as usize],
        None => Hold { owner: word & OWNER_MASK, reentries: ((word & !CONTENDED) >> OWNER_BITS).into() },
    }
}

pub fn discard(word: u32) {
    if let Some(index) = spilled_index(word) {
        let mut spilled = SPILLED_HOLDS.lock();
        spilled.holds[index as usize].owner = 0;
        spilled.unused.push(index);
    }
}

fn spilled_index(word: u32) -> Option<u32> {
    (word & SPILLED != 0).then_some(word & (SPILLED - 1))
}
