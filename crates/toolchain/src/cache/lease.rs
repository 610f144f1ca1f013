//! Which builds are running, and since when.
//!
//! Each has a folder with a locked file. The system drops the lock however the build ends.

use crate::folders::entries;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use tempfile::TempDir;

/// The folder of the store that holds the leases.
pub(super) const FOLDER: &str = "running";
const LOCK: &str = "lock";

/// While it lives, no entry that was used since its start is removed.
pub(super) struct Lease {
    folder: TempDir,
    _lock: File,
}

/// The leases in a store.
#[derive(Default)]
pub(super) struct Leases {
    pub earliest_start: Option<SystemTime>,
    /// The folders of builds that were killed.
    pub abandoned: Vec<PathBuf>,
}

// Both need the store's exclusive lock, or a lease that is not yet locked would look abandoned.
impl Lease {
    pub fn take(store: &Path) -> io::Result<Self> {
        fs::create_dir_all(store.join(FOLDER))?;
        let folder = TempDir::with_prefix_in("build-", store.join(FOLDER))?;
        let lock = File::create(folder.path().join(LOCK))?;
        lock.lock()?;
        lock.set_modified(SystemTime::now())?;
        Ok(Self { folder, _lock: lock })
    }

    /// For unfinished work, which goes with the lease.
    pub fn scratch(&self) -> io::Result<TempDir> {
        TempDir::with_prefix_in("partial-", self.folder.path())
    }
}

impl Leases {
    pub fn of(store: &Path) -> Self {
        let mut leases = Self::default();
        for folder in entries(&store.join(FOLDER)) {
            let held = File::open(folder.join(LOCK)).ok().filter(|lock| lock.try_lock_shared().is_err());
            match held.and_then(|lock| lock.metadata().ok()?.modified().ok()) {
                Some(start) => leases.earliest_start = Some(leases.earliest_start.map_or(start, |it| it.min(start))),
                None => leases.abandoned.push(folder),
            }
        }
        leases
    }
}
