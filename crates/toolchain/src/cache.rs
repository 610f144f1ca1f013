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

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
const KEPT_UNUSED: Duration = Duration::from_secs(7 * DAY.as_secs());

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
        cache.trim();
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

    /// Once a day, removes what has gone unused, the leavings of killed builds included. A failure only wastes space.
    fn trim(&self) {
        let marker = self.store.join("trimmed");
        if age(&marker).is_some_and(|age| age < DAY) || fs::write(&marker, "").is_err() {
            return;
        }
        let Ok(bin) = tempfile::TempDir::with_prefix_in("removed-", &self.store) else { return };
        for entry in entries(&self.store).filter(|entry| age(entry).is_some_and(|age| age > KEPT_UNUSED)) {
            // Moved first, so that no build sees half an entry.
            fs::rename(&entry, bin.path().join(entry.file_name().unwrap_or_default())).ok();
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
    fn trimming_removes_only_unused_entries() -> Result<()> {
        let folder = tempfile::tempdir()?;
        let cache = Cache::at(folder.path())?;
        let (unused, used) = (cache.files("test", &[("a", b"")])?, cache.files("test", &[("b", b"")])?);
        let foreign = folder.path().join("notes.txt");
        fs::write(&foreign, "")?;
        for path in [&unused, &used, &foreign, &cache.store.join("trimmed")] {
            File::open(path)?.set_modified(SystemTime::now() - KEPT_UNUSED - DAY)?;
        }
        cache.files("test", &[("b", b"")])?;
        Cache::at(folder.path())?;
        assert_eq!([unused.exists(), used.exists(), foreign.exists()], [false, true, true]);
        Ok(())
    }
}
