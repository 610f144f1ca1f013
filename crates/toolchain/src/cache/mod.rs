//! A content-addressed store of folders.
//!
//! An entry is filled under a temporary name and then renamed, so one that exists is complete, whatever happens to
//! the build that makes it. Its lock only spares concurrent builds from doing the same work twice. Its date is that of
//! its last use.

mod key;
mod lease;
mod space;
#[cfg(test)]
mod tests;

pub use key::Key;
pub use space::Trimmed;

use crate::folders::{cache_folder, setting};
use anyhow::{Context, Result};
use bytesize::ByteSize;
use lease::{Lease, Leases};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

/// The paths that it gives stay valid while it or a clone lives.
#[derive(Clone)]
pub struct Cache {
    /// Holds only what the cache made, so that trimming never touches other files in the folder that the user chose.
    store: PathBuf,
    limit: u64,
    lease: Arc<Lease>,
}

/// A folder that one build at a time may change.
pub struct Workspace {
    pub folder: PathBuf,
    cache: Cache,
    first_size: u64,
    _lock: File,
}

/// Entries are taken into use under the store's shared lock, and removed under its exclusive one.
enum Access {
    Shared,
    Exclusive,
}

impl Cache {
    /// The user's cache: `KILN_CACHE`, else `$XDG_CACHE_HOME/kiln`, with the limit in `KILN_CACHE_SIZE`.
    pub fn open() -> Result<Self> {
        let parse = |text: PathBuf| {
            let limit = text.to_str().and_then(|text| text.trim().parse::<ByteSize>().ok());
            limit.with_context(|| format!("KILN_CACHE_SIZE is {}; give a size such as 500MB or 20GB", text.display()))
        };
        let limit = setting("KILN_CACHE_SIZE").map(parse).transpose()?;
        Self::limited(&cache_folder()?, limit.map_or(space::DEFAULT_LIMIT, |limit| limit.as_u64()))
    }

    pub fn at(folder: &Path) -> Result<Self> {
        Self::limited(folder, space::DEFAULT_LIMIT)
    }

    fn limited(folder: &Path, limit: u64) -> Result<Self> {
        let store = folder.join("kiln-store");
        let open = || -> io::Result<Self> {
            fs::create_dir_all(&store)?;
            let lock = lock_folder(&store, Access::Exclusive)?;
            let abandoned = Leases::of(&store).abandoned;
            let lease = Lease::take(&store);
            drop(lock);
            abandoned.iter().for_each(|folder| space::delete(folder));
            Ok(Self { store: store.clone(), limit, lease: Arc::new(lease?) })
        };
        open().with_context(|| unwritable(&store))
    }

    pub fn folder(&self) -> &Path {
        &self.store
    }

    /// The folder for `key`. If there is none yet, `fill` is given an empty folder to make it in.
    pub fn entry(&self, key: &Key, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
        let entry = self.store.join(key.name());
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
        self.take_into_use(&self.store.join(key.name()))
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
        Ok(Workspace { folder: entry.join("work"), cache: self.clone(), first_size: space::size(&entry), _lock: lock })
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
            Ok(()) => self.count(space::size(entry)),
            Err(_) if self.take_into_use(entry) => {}
            Err(error) => return Err(error).with_context(|| self.unwritable()),
        }
        Ok(())
    }

    /// False when there is no such entry.
    fn take_into_use(&self, entry: &Path) -> bool {
        let _lock = self.lock_store(Access::Shared);
        mark_used(entry)
    }

    fn lock(&self, path: &Path) -> Result<File> {
        let file = File::create(path).with_context(|| self.unwritable())?;
        file.lock().with_context(|| self.unwritable())?;
        Ok(file)
    }

    fn lock_store(&self, access: Access) -> io::Result<File> {
        lock_folder(&self.store, access)
    }

    fn unwritable(&self) -> String {
        unwritable(&self.store)
    }
}

impl Drop for Workspace {
    fn drop(&mut self) {
        self.cache.count(space::size(&self.folder).saturating_sub(self.first_size));
    }
}

fn lock_folder(folder: &Path, access: Access) -> io::Result<File> {
    let folder = File::open(folder)?;
    match access {
        Access::Shared => folder.lock_shared()?,
        Access::Exclusive => folder.lock()?,
    }
    Ok(folder)
}

fn mark_used(entry: &Path) -> bool {
    File::open(entry).map(|folder| folder.set_modified(SystemTime::now())).is_ok()
}

fn unwritable(store: &Path) -> String {
    format!("cannot write to the cache {} (KILN_CACHE chooses another folder)", store.display())
}
