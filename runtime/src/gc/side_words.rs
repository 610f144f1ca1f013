//! What few objects need and so no header holds: a hash code, a monitor, and two flags.
//!
//! These words lie in side tables and move with their object. A block's flags say whether it has any.

use super::object::WORD;
use super::space::{GRANULE, SideTable, block_flag};
use super::{Object, space};
use crate::platform::Mutex;
use alloc::boxed::Box;
use core::ops::Range;
use core::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use core::sync::atomic::{AtomicPtr, AtomicU32};

/// An identity word holds a hash code as wide as CoreCLR's, or zero, and these flags.
const HASH_BITS: u32 = 26;
const HASH_MASK: u32 = (1 << HASH_BITS) - 1;
const FINALIZER_SUPPRESSED: u32 = 1 << 31;
const PINNED: u32 = 1 << 30;

static RELEASE_MONITOR: Mutex<Option<fn(u32)>> = Mutex::new(None);

#[derive(Clone, Copy)]
enum Kind {
    Identity,
    Monitor,
}

impl Kind {
    const ALL: [Self; 2] = [Self::Identity, Self::Monitor];

    #[inline]
    fn flag(self) -> u8 {
        match self {
            Self::Identity => block_flag::HAS_IDENTITY_WORDS,
            Self::Monitor => block_flag::HAS_MONITOR_WORDS,
        }
    }

    #[inline]
    fn table(self) -> &'static SideTable<AtomicU32, GRANULE> {
        match self {
            Self::Identity => &space().identity_words,
            Self::Monitor => &space().monitor_words,
        }
    }

    /// Reads a heap object's word without touching the table needlessly.
    #[inline]
    fn read(self, object: Object) -> u32 {
        let has_words = space().block_flags.at(object.address()).load(Relaxed) & self.flag() != 0;
        if has_words { self.table().at(object.address()).load(Relaxed) } else { 0 }
    }

    /// A heap object's word, ready to be written.
    #[inline]
    fn word(self, object: Object) -> &'static AtomicU32 {
        let flags = space().block_flags.at(object.address());
        if flags.load(Relaxed) & self.flag() == 0 {
            flags.fetch_or(self.flag(), Relaxed);
        }
        self.table().at(object.address())
    }
}

/// A word for the object's monitor, at first zero. It is the object's only until the object next moves.
#[inline]
pub fn monitor_word(object: Object) -> &'static AtomicU32 {
    if space().contains(object.address()) { Kind::Monitor.word(object) } else { static_monitor_word(object) }
}

/// Has `release` called, with the world stopped, for each monitor word other than zero whose object dies.
pub fn on_monitor_death(release: fn(u32)) {
    *RELEASE_MONITOR.lock() = Some(release);
}

/// Static objects never die, so their words are in a hash table that only grows.
#[inline(never)]
fn static_monitor_word(object: Object) -> &'static AtomicU32 {
    struct Entry {
        object: Object,
        word: AtomicU32,
        next: AtomicPtr<Entry>,
    }
    static BUCKETS: [AtomicPtr<Entry>; 64] = [const { AtomicPtr::new(core::ptr::null_mut()) }; 64];

    let mut link = &BUCKETS[scramble(object.address()) as usize % BUCKETS.len()];
    loop {
        // SAFETY: a linked entry is never freed.
        match unsafe { link.load(Acquire).as_ref() } {
            Some(entry) if entry.object == object => return &entry.word,
            Some(entry) => link = &entry.next,
            None => {
                let entry =
                    Box::into_raw(Box::new(Entry { object, word: AtomicU32::new(0), next: AtomicPtr::default() }));
                if link.compare_exchange(core::ptr::null_mut(), entry, AcqRel, Acquire).is_err() {
                    // SAFETY: no other thread has seen it.
                    drop(unsafe { Box::from_raw(entry) });
                }
            }
        }
    }
}

/// A hash code other than zero.
fn scramble(number: usize) -> u32 {
    const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;
    let mixed = (number as u64).wrapping_mul(GOLDEN_RATIO);
    (((mixed ^ (mixed >> 32)).wrapping_mul(GOLDEN_RATIO) >> (64 - HASH_BITS)) as u32).max(1)
}

/// Zero if the object has never been asked for its hash code.
#[unsafe(no_mangle)]
extern "C" fn kiln_gc_existing_hash_code(object: Object) -> u32 {
    if space().contains(object.address()) {
        Kind::Identity.read(object) & HASH_MASK
    } else {
        scramble(object.address())
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn kiln_gc_hash_code(object: Object) -> u32 {
    /// Young objects reuse the same few addresses. Racing threads may draw the same number, which does no harm.
    static SERIAL: AtomicU32 = AtomicU32::new(0);
    if let hash @ 1.. = kiln_gc_existing_hash_code(object) {
        return hash;
    }
    let serial = SERIAL.load(Relaxed).wrapping_add(1);
    SERIAL.store(serial, Relaxed);
    let hash = scramble(object.address() ^ (serial as usize).rotate_right(32));
    match Kind::Identity
        .word(object)
        .fetch_update(Relaxed, Relaxed, |word| (word & HASH_MASK == 0).then_some(word | hash))
    {
        Ok(_) => hash,
        Err(word) => word & HASH_MASK,
    }
}

/// Objects with finalizers are never static.
#[unsafe(no_mangle)]
pub extern "C" fn kiln_gc_suppress_finalize(object: Object) {
    Kind::Identity.word(object).fetch_or(FINALIZER_SUPPRESSED, Relaxed);
}

/// Whether the object's finalizer was suppressed. A suppression cancels one registration, so this clears it.
pub fn take_suppression(object: Object) -> bool {
    Kind::Identity.read(object) & FINALIZER_SUPPRESSED != 0
        && Kind::Identity.word(object).fetch_and(!FINALIZER_SUPPRESSED, Relaxed) & FINALIZER_SUPPRESSED != 0
}

/// Keeps a heap object where it is for the rest of its life.
#[unsafe(no_mangle)]
pub extern "C" fn kiln_gc_pin_forever(object: Object) {
    Kind::Identity.word(object).fetch_or(PINNED, Relaxed);
}

pub fn is_pinned(object: Object) -> bool {
    Kind::Identity.read(object) & PINNED != 0
}

/// Moves the words of an object, whose block has these `flags`, to its copy.
pub fn transfer(original: Object, copy: Object, flags: u8) {
    for kind in Kind::ALL.into_iter().filter(|kind| flags & kind.flag() != 0) {
        let word = kind.table().at(original.address());
        if let value @ 1.. = word.load(Relaxed) {
            word.store(0, Relaxed);
            kind.word(copy).store(value, Relaxed);
        }
    }
}

/// Clears the words of the objects in `block` that died.
pub fn sweep(block: Range<usize>) {
    let flags = space().block_flags.at(block.start);
    for kind in Kind::ALL.into_iter().filter(|kind| flags.load(Relaxed) & kind.flag() != 0) {
        let release = if let Kind::Monitor = kind { *RELEASE_MONITOR.lock() } else { None };
        let mut any_left = false;
        for (granule, word) in block.clone().step_by(GRANULE).zip(kind.table().over(block.clone())) {
            let value @ 1.. = word.load(Relaxed) else { continue };
            if space().is_marked(granule) || space().is_marked(granule + WORD) {
                any_left = true;
            } else {
                word.store(0, Relaxed);
                release.inspect(|release| release(value));
            }
        }
        if !any_left {
            flags.fetch_and(!kind.flag(), Relaxed);
        }
    }
}
