//! A content-addressed store of folders.
//!
//! An entry is filled under a temporary name and then renamed, so one that exists is complete, whatever happens to
//! the build that makes it. A lock only spares concurrent builds from doing the same work twice.

use crate::folders::{cache_folder, entries};
use anyhow::{Context, Result};
use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

/// The time between trims, and for which an entry is presumed to be in use by a running build.
const HOUR: Duration = Duration::from_hours(1);
const WEEK: Duration = Duration::from_hours(7 * 24);
const BUDGET_BYTES: u64 = 5_000_000_000;

/// A digest of everything that decides an entry's content.
#[derive(Clone)]
pub struct Key {
    kind: &'static str,
    hasher: blake3::Hasher,
}

impl Key {
    /// `kind` starts the entry's name, for people who look inside the cache.
    pub fn new(kind: &'static str) -> Self {
        Self { kind, hasher: blake3::Hasher::new() }
    }

    pub fn bytes(&mut self, bytes: impl AsRef<[u8]>) -> &mut Self {
        let bytes = bytes.as_ref();
        self.hasher.update(&(bytes.len() as u64).to_le_bytes()).update(bytes);
        self
    }

    pub fn path(&mut self, path: &Path) -> &mut Self {
        self.bytes(path.as_os_str().as_encoded_bytes())
    }

    /// Adds a file's path and content.
    pub fn file(&mut self, path: &Path) -> Result<&mut Self> {
        let content = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        Ok(self.path(path).bytes(content))
    }

    /// Adds a file's path, size and modification time: for installed tools, which are too large to read each time.
    pub fn stamp(&mut self, path: &Path) -> Result<&mut Self> {
        let file = fs::metadata(path).with_context(|| format!("cannot read {}", path.display()))?;
        Ok(self.path(path).bytes(format!("{} {} {}", file.size(), file.mtime(), file.mtime_nsec())))
    }

    /// The name of the entry that this key stands for.
    pub fn name(&self) -> String {
        format!("{}-{}", self.kind, &self.hasher.finalize().to_hex()[..32])
    }
}

pub struct Cache {
    /// Holds only what the cache made, so that trimming never touches other files in the folder that the user chose.
    store: PathBuf,
}

/// A folder that one build at a time may change.
pub struct Workspace {
    pub folder: PathBuf,
    _lock: File,
}

impl Cache {
    /// The user's cache: `KILN_CACHE`, else `$XDG_CACHE_HOME/kiln`.
    pub fn open() -> Result<Self> {
        Self::at(&cache_folder()?)
    }

    pub fn at(folder: &Path) -> Result<Self> {
        let cache = Self { store: folder.join("kiln-store") };
        fs::create_dir_all(&cache.store).with_context(|| cache.unwritable())?;
        let marker = cache.store.join("trimmed");
        if age(&marker).is_none_or(|age| age > HOUR) && fs::write(&marker, "").is_ok() {
            cache.trim(BUDGET_BYTES);
        }
        Ok(cache)
    }

    pub fn folder(&self) -> &Path {
        &self.store
    }

    /// The folder for `key`. If there is none yet, `fill` is given an empty folder to make it in.
    pub fn entry(&self, key: &Key, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
        let entry = self.store.join(key.name());
        if mark_used(&entry) {
            return Ok(entry);
        }
        let lock_path = entry.with_extension("lock");
        let _lock = self.lock(&lock_path)?;
        let made = if entry.exists() { Ok(()) } else { self.make(&entry, fill) };
        // A build that locks a new file of this name at worst repeats the work.
        fs::remove_file(lock_path).ok();
        made.map(|()| entry)
    }

    pub fn has(&self, key: &Key) -> bool {
        self.store.join(key.name()).exists()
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
        let folder = self.entry(key, |_| Ok(()))?;
        Ok(Workspace { _lock: self.lock(&folder.join("lock"))?, folder })
    }

    fn make(&self, entry: &Path, fill: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
        let partial = tempfile::TempDir::with_prefix_in("partial-", &self.store).with_context(|| self.unwritable())?;
        fill(partial.path())?;
        match fs::rename(partial.path(), entry) {
            Err(error) if !entry.exists() => Err(error).with_context(|| self.unwritable()),
            _ => Ok(()),
        }
    }

    fn lock(&self, path: &Path) -> Result<File> {
        let file = File::create(path).with_context(|| self.unwritable())?;
        file.lock().with_context(|| self.unwritable())?;
        Ok(file)
    }

    /// Removes what has long gone unused, the leavings of killed builds included, and then the least recently used
    /// entries beyond `budget` bytes. A failure only wastes space.
    fn trim(&self, budget: u64) {
        let Ok(bin) = tempfile::TempDir::with_prefix_in("removed-", &self.store) else { return };
        let mut by_age: Vec<_> = entries(&self.store).filter_map(|entry| Some((age(&entry)?, entry))).collect();
        by_age.sort();
        let mut total = 0;
        for (_, entry) in by_age {
            total += size(&entry);
            let kept_for = if total > budget { HOUR } else { WEEK };
            if age(&entry).is_some_and(|age| age > kept_for) {
                // Moved first, so that no build sees half an entry.
                fs::rename(&entry, bin.path().join(entry.file_name().unwrap_or_default())).ok();
            }
        }
    }

    fn unwritable(&self) -> String {
        format!("cannot write to the cache {} (KILN_CACHE chooses another folder)", self.store.display())
    }
}

/// Puts off an entry's trimming. False when there is no such entry.
fn mark_used(entry: &Path) -> bool {
    File::open(entry).map(|folder| folder.set_modified(SystemTime::now())).is_ok()
}

fn size(entry: &Path) -> u64 {
    let files = walkdir::WalkDir::new(entry).into_iter().flatten().filter(|file| file.file_type().is_file());
    files.filter_map(|file| file.metadata().ok()).map(|file| file.len()).sum()
}

fn age(path: &Path) -> Option<Duration> {
    fs::metadata(path).ok()?.modified().ok()?.elapsed().ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::sync::atomic::{AtomicUsize, Ordering};

    #[test]
    fn keys_keep_their_parts_apart() {
        assert_ne!(Key::new("k").bytes("ab").bytes("c").name(), Key::new("k").bytes("a").bytes("bc").name());
    }

    #[test]
    fn concurrent_builds_fill_an_entry_once() -> Result<()> {
        let folder = tempfile::tempdir()?;
        let cache = Cache::at(folder.path())?;
        let fills = AtomicUsize::new(0);
        let fill = |folder: &Path| {
            fills.fetch_add(1, Ordering::Relaxed);
            Ok(fs::write(folder.join("result"), "whole")?)
        };
        std::thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| {
                    let entry = cache.entry(&Key::new("test"), fill).unwrap();
                    assert_eq!(fs::read_to_string(entry.join("result")).unwrap(), "whole");
                });
            }
        });
        assert_eq!(fills.into_inner(), 1);
        Ok(())
    }

    #[test]
    fn a_failed_fill_leaves_no_entry() -> Result<()> {
        let folder = tempfile::tempdir()?;
        let cache = Cache::at(folder.path())?;
        let failed = cache.entry(&Key::new("test"), |folder| {
            fs::write(folder.join("half"), "")?;
            anyhow::bail!("stopped")
        });
        assert_eq!(failed.unwrap_err().to_string(), "stopped");
        assert_eq!(entries(&cache.entry(&Key::new("test"), |_| Ok(()))?).count(), 0);
        Ok(())
    }

    #[test]
    fn trimming_removes_unused_entries_and_then_the_oldest() -> Result<()> {
        let folder = tempfile::tempdir()?;
        let cache = Cache::at(folder.path())?;
        let aged = |name, age| {
            let entry = cache.files("test", &[(name, &[0; 100])])?;
            File::open(&entry)?.set_modified(SystemTime::now() - age)?;
            anyhow::Ok(entry)
        };
        let kept = [aged("reused", 2 * WEEK)?, aged("a", 2 * HOUR)?, aged("b", 3 * HOUR)?, aged("c", 2 * WEEK)?];
        cache.files("test", &[("reused", &[0; 100])])?;
        for (budget, expected) in [(1000, 3), (250, 2), (0, 1)] {
            cache.trim(budget);
            assert_eq!(
                kept.iter().filter(|entry| entry.exists()).collect::<Vec<_>>(),
                Vec::from_iter(&kept[..expected])
            );
        }
        Ok(())
    }
}
