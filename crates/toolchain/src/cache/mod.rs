//! A content-addressed store of folders.
//!
//! An entry is filled under a temporary name and then renamed, so one that exists is complete, whatever happens to
//! the build that makes it. Its lock only spares concurrent builds from doing the same work twice. Its date is that of
//! its last use.

mod key;
mod lease;
mod store;
#[cfg(test)]
mod tests;

pub use key::Key;
pub use store::Trimmed;

use crate::folders::{cache_folder, setting};
use anyhow::{Context, Result};
use bytesize::ByteSize;
use lease::{Lease, Leases};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;
use store::{Access, Store, lock_folder};

/// The paths that it gives stay valid while it or a clone lives.
#[derive(Clone)]
pub struct Cache {
    store: Store,
    lease: Arc<Lease>,
}

/// A folder that one build at a time may change.
pub struct Workspace {
    pub folder: PathBuf,
    cache: Cache,
    first_size: u64,
    _lock: File,
}

impl Cache {
    /// The user's cache, with the limit in `KILN_CACHE_SIZE`.
    pub fn open() -> Result<Self> {
        let parse = |text: PathBuf| {
            let limit = text.to_str().and_then(|text| text.trim().parse::<ByteSize>().ok());
            limit.with_context(|| format!("KILN_CACHE_SIZE is {}; give a size such as 500MB or 20GB", text.display()))
        };
        let limit = setting("KILN_CACHE_SIZE").map(parse).transpose()?;
        Self::limited(&cache_folder()?, limit.map_or(store::DEFAULT_LIMIT, |limit| limit.as_u64()))
    }

    pub fn at(folder: &Path) -> Result<Self> {
        Self::limited(folder, store::DEFAULT_LIMIT)
    }

    fn limited(folder: &Path, limit: u64) -> Result<Self> {
        let store = Store::within(folder, limit);
        let take_lease = || {
            fs::create_dir_all(&store.folder)?;
            let lock = store.lock(Access::Exclusive)?;
            let (abandoned, lease) = (Leases::of(&store.folder).abandoned, Lease::take(&store.folder));
            drop(lock);
            abandoned.iter().for_each(|folder| store::delete(folder));
            lease
        };
        Ok(Self { lease: Arc::new(take_lease().with_context(|| store.unwritable())?), store })
    }

    /// Removes all in this cache that no running build or program uses. It needs no room on the disk.
    pub fn clean(folder: &Path) -> Result<Trimmed> {
        let store = Store::within(folder, 0);
        if store.folder.exists() { store.trim(0).with_context(|| store.unwritable()) } else { Ok(Trimmed::default()) }
    }

    pub fn folder(&self) -> &Path {
        &self.store.folder
    }

    /// The bytes in use, if they have been measured, and their limit.
    pub fn usage(&self) -> (Option<u64>, u64) {
        (self.store.bytes(), self.store.limit)
    }

    pub fn keep_within_limit(&self) {
        self.store.keep_within_limit();
    }

    /// The folder for `key`. If there is none yet, `fill` is given an empty folder to make it in.
    pub fn entry(&self, key: &Key, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
        let entry = self.folder().join(key.name());
        if self.take_into_use(&entry) {
            return Ok(entry);
        }
        let lock_path = entry.with_extension("lock");
        let _lock = self.lock(&lock_path)?;
        let made = if self.take_into_use(&entry) { Ok(()) } else { self.make(&entry, fill) };
        // A build that locks a new file of this name at worst repeats the work.
        fs::remove_file(lock_path).ok();
        made.map(|()| entry)
    }

    pub fn has(&self, key: &Key) -> bool {
        self.take_into_use(&self.folder().join(key.name()))
    }

    /// A folder with exactly these files, each given by its relative path and content.
    pub fn files(&self, kind: &'static str, files: &[(&str, &[u8])]) -> Result<PathBuf> {
        let mut key = Key::new(kind);
        for (name, content) in files {
            key.bytes(name).bytes(content);
        }
        self.entry(&key, |folder| {
            files.iter().try_for_each(|(name, content)| {
                let path = folder.join(name);
                fs::create_dir_all(path.parent().unwrap_or(folder))
                    .and_then(|()| fs::write(&path, content))
                    .with_context(|| self.unwritable())
            })
        })
    }

    /// The path of a file with this name and content.
    pub fn file(&self, kind: &'static str, name: &str, content: &[u8]) -> Result<PathBuf> {
        Ok(self.files(kind, &[(name, content)])?.join(name))
    }

    /// A lasting folder for a tool that tracks its own inputs. Waits until no other build holds it.
    pub fn workspace(&self, key: &Key) -> Result<Workspace> {
        // The work lies a level down, since a change to a folder would change its date.
        let entry = self.entry(key, |entry| Ok(fs::create_dir(entry.join("work"))?))?;
        let lock = lock_folder(&entry, Access::Exclusive).with_context(|| self.unwritable())?;
        Ok(Workspace { folder: entry.join("work"), cache: self.clone(), first_size: store::size(&entry), _lock: lock })
    }

    /// A folder that goes when it is dropped, or after this build is killed.
    pub fn scratch(&self) -> Result<tempfile::TempDir> {
        self.lease.scratch().with_context(|| self.unwritable())
    }

    fn make(&self, entry: &Path, fill: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
        let partial = self.scratch()?;
        fill(partial.path())?;
        mark_used(partial.path());
        match fs::rename(partial.path(), entry) {
            Ok(()) => self.store.count(store::size(entry)),
            Err(_) if self.take_into_use(entry) => {}
            Err(error) => return Err(error).with_context(|| self.unwritable()),
        }
        Ok(())
    }

    /// False when there is no such entry.
    fn take_into_use(&self, entry: &Path) -> bool {
        let _lock = self.store.lock(Access::Shared);
        mark_used(entry)
    }

    fn lock(&self, path: &Path) -> Result<File> {
        let file = File::create(path).with_context(|| self.unwritable())?;
        file.lock().with_context(|| self.unwritable())?;
        Ok(file)
    }

    fn unwritable(&self) -> String {
        self.store.unwritable()
    }
}

impl Drop for Workspace {
    fn drop(&mut self) {
        self.cache.store.count(store::size(&self.folder).saturating_sub(self.first_size));
    }
}

fn mark_used(entry: &Path) -> bool {
    File::open(entry).map(|folder| folder.set_modified(SystemTime::now())).is_ok()
}
