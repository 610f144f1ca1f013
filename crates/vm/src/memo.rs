//! Caches that threads share. No lock is held while an entry is computed; the first to be stored wins.

use kiln_types::Result;
use parking_lot::RwLock;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::{BuildHasher, Hash};
use std::ptr::null_mut;
use std::sync::atomic::{AtomicPtr, Ordering};

pub struct Memo<K, V>(pub RwLock<FxHashMap<K, V>>);

impl<K: Eq + Hash, V: Copy> Memo<K, V> {
    pub const fn new() -> Self {
        Self(RwLock::new(FxHashMap::with_hasher(FxBuildHasher)))
    }

    pub fn get(&self, key: &K) -> Option<V> {
        self.0.read().get(key).copied()
    }

    pub fn get_or_insert(&self, key: K, compute: impl FnOnce() -> V) -> V {
        self.get(&key).unwrap_or_else(|| {
            let value = compute();
            *self.0.write().entry(key).or_insert(value)
        })
    }

    pub fn get_or_compute(&self, key: K, compute: impl FnOnce() -> Result<V>) -> Result<V> {
        if let Some(value) = self.get(&key) {
            return Ok(value);
        }
        let value = compute()?;
        Ok(*self.0.write().entry(key).or_insert(value))
    }
}

const RECENT_PAIRS: usize = 2048;

/// For questions that are asked on every call or cast. A recent answer is found without a lock.
pub struct PairMemo {
    recent: [AtomicPtr<[usize; 3]>; RECENT_PAIRS],
    all: Memo<[usize; 2], &'static [usize; 3]>,
}

impl PairMemo {
    pub const fn new() -> Self {
        Self { recent: [const { AtomicPtr::new(null_mut()) }; RECENT_PAIRS], all: Memo::new() }
    }

    #[inline]
    pub fn get_or_compute(&self, key: [usize; 2], compute: impl FnOnce() -> Result<usize>) -> Result<usize> {
        let place = &self.recent[FxBuildHasher.hash_one((key[0], key[1])) as usize % RECENT_PAIRS];
        // SAFETY: the table holds null, or entries that never change and are never freed.
        match unsafe { place.load(Ordering::Acquire).as_ref() } {
            Some(&[first, second, value]) if [first, second] == key => Ok(value),
            _ => self.remember(place, key, compute),
        }
    }

    #[cold]
    fn remember(
        &self,
        place: &AtomicPtr<[usize; 3]>,
        key: [usize; 2],
        compute: impl FnOnce() -> Result<usize>,
    ) -> Result<usize> {
        let entry = self.all.get_or_compute(key, || Ok(Box::leak(Box::new([key[0], key[1], compute()?]))))?;
        place.store(std::ptr::from_ref(entry).cast_mut(), Ordering::Release);
        Ok(entry[2])
    }
}
