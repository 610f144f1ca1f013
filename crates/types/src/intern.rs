//! What the handles share: identity, stable hashes and caches.
//!
//! Nothing that can fail runs under a lock, so loading may recurse and threads cannot deadlock. Two threads may then
//! compute the same entry; the first to finish wins. Failures are not cached.

use std::hash::Hash;
use std::sync::OnceLock;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{Result, Ty};

/// Declares a copyable handle to leaked data that has a `hash` field. Equality is identity.
macro_rules! handle {
    ($(#[$documentation:meta])* $name:ident($data:ty)) => {
        $(#[$documentation])*
        #[derive(Clone, Copy)]
        #[repr(transparent)]
        pub struct $name(pub(crate) &'static $data);

        impl $name {
            /// Made from names alone, so it is the same in every run and every program.
            pub fn stable_hash(self) -> u64 {
                self.0.hash
            }

            /// The handle as a number, for code in another language.
            pub fn address(self) -> usize {
                std::ptr::from_ref(self.0) as usize
            }
        }

        impl PartialEq for $name {
            fn eq(&self, other: &Self) -> bool {
                std::ptr::eq(self.0, other.0)
            }
        }

        impl Eq for $name {}

        // Hashing the address would make the order of a map differ between runs.
        impl std::hash::Hash for $name {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                state.write_u64(self.0.hash);
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Display::fmt(self, formatter)
            }
        }
    };
}
pub(crate) use handle;

pub(crate) fn leak<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

pub(crate) fn hash_text(seed: u64, text: &str) -> u64 {
    xxh3_64_with_seed(text.as_bytes(), seed)
}

pub(crate) fn hash_number(seed: u64, number: u64) -> u64 {
    xxh3_64_with_seed(&number.to_le_bytes(), seed)
}

pub(crate) fn hash_types(seed: u64, types: &[Ty]) -> u64 {
    types.iter().fold(seed, |hash, ty| hash_number(hash, ty.stable_hash()))
}

pub(crate) fn cached<T>(cell: &OnceLock<T>, compute: impl FnOnce() -> Result<T>) -> Result<&T> {
    if let Some(value) = cell.get() {
        return Ok(value);
    }
    let value = compute()?;
    Ok(cell.get_or_init(|| value))
}

pub(crate) fn empty_cells<T>(count: usize) -> Box<[OnceLock<T>]> {
    (0..count).map(|_| OnceLock::new()).collect()
}

/// The remembered results of a function.
pub(crate) struct Memo<K, V>(Mutex<FxHashMap<K, V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, V: Copy> Memo<K, V> {
    /// `create` runs under the lock, so it must not use this memo.
    pub(crate) fn intern(&self, key: K, create: impl FnOnce() -> V) -> V {
        *self.0.lock().entry(key).or_insert_with(create)
    }

    pub(crate) fn contains(&self, key: &K) -> bool {
        self.0.lock().contains_key(key)
    }

    pub(crate) fn get_or_compute(&self, key: K, compute: impl FnOnce() -> Result<V>) -> Result<V> {
        if let Some(&value) = self.0.lock().get(&key) {
            return Ok(value);
        }
        let value = compute()?;
        Ok(*self.0.lock().entry(key).or_insert(value))
    }
}

/// The instantiations of one generic type or method.
pub(crate) struct Instances<T>(Mutex<FxHashMap<&'static [Ty], T>>);

impl<T> Default for Instances<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Copy> Instances<T> {
    /// `create` runs under the lock, so it must only allocate.
    pub(crate) fn intern(&self, arguments: &[Ty], create: impl FnOnce(&'static [Ty]) -> T) -> T {
        let mut instances = self.0.lock();
        if let Some(&instance) = instances.get(arguments) {
            return instance;
        }
        let arguments = &*arguments.to_vec().leak();
        *instances.entry(arguments).or_insert(create(arguments))
    }
}
