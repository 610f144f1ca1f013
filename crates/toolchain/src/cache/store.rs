//! The folder of entries, and keeping it within its limit.
//!
//! A ledger holds the store's size, so a build learns whether there is anything to do by reading one short file.

use super::lease::{self, Leases};
use crate::folders::entries;
use std::cmp::Reverse;
use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

pub(super) const DEFAULT_LIMIT: u64 = 10_000_000_000;
const LEDGER: &str = "size";
/// How long the ledger is believed. A killed build may have left something out of it.
const DAY: Duration = Duration::from_hours(24);
pub(super) const LONGEST_DISUSE: Duration = Duration::from_hours(30 * 24);

/// In bytes of disk.
#[derive(Debug, Default)]
pub struct Trimmed {
    pub removed: u64,
    pub kept: u64,
}

struct Ledger {
    bytes: u64,
    /// When the entries were last measured, in seconds from 1970.
    measured: u64,
}

/// Holds only what the cache made, so that trimming never touches other files in the folder that the user chose.
#[derive(Clone)]
pub(super) struct Store {
    pub folder: PathBuf,
    pub limit: u64,
}

/// Entries are taken into use under the store's shared lock, and removed under its exclusive one.
pub(super) enum Access {
    Shared,
    Exclusive,
}

impl Store {
    pub fn within(cache: &Path, limit: u64) -> Self {
        Self { folder: cache.join("kiln-store"), limit }
    }

    pub fn lock(&self, access: Access) -> io::Result<File> {
        lock_folder(&self.folder, access)
    }

    pub fn unwritable(&self) -> String {
        format!("cannot write to the cache {} (KILN_CACHE chooses another folder)", self.folder.display())
    }

    /// Removes the least recently used entries if the store is over its limit. A failure only wastes space.
    pub fn keep_within_limit(&self) {
        let is_good = |ledger: Ledger| ledger.bytes <= self.limit && now().abs_diff(ledger.measured) < DAY.as_secs();
        if !self.lock(Access::Shared).is_ok_and(|_lock| self.ledger().is_some_and(is_good)) {
            // With room to spare, so that the next builds need not do this again.
            self.trim(self.limit / 10 * 9).ok();
        }
    }

    /// None until the entries have been measured.
    pub fn bytes(&self) -> Option<u64> {
        self.ledger().map(|ledger| ledger.bytes)
    }

    pub fn count(&self, added: u64) {
        if let Ok(_lock) = self.lock(Access::Exclusive)
            && let Some(ledger) = self.ledger()
        {
            self.write_ledger(Ledger { bytes: ledger.bytes + added, ..ledger });
        }
    }

    pub fn trim(&self, budget: u64) -> io::Result<Trimmed> {
        let _span = tracing::info_span!("trim the cache").entered();
        let list = || entries(&self.folder).filter(|entry| !entry.ends_with(lease::FOLDER) && !entry.ends_with(LEDGER));
        // Measuring and deleting are slow, so other builds wait only for the choice.
        let mut sizes: HashMap<_, _> = list().map(|entry| (entry.clone(), size(&entry))).collect();
        let lock = self.lock(Access::Exclusive)?;
        let Leases { earliest_start: in_use_since, abandoned } = Leases::of(&self.folder);
        let mut by_use: Vec<(SystemTime, PathBuf)> =
            list().filter_map(|entry| Some((fs::symlink_metadata(&entry).ok()?.modified().ok()?, entry))).collect();
        by_use.sort_by_key(|&(used, _)| Reverse(used));

        let (mut trimmed, mut doomed) = (Trimmed::default(), Vec::new());
        for (used, entry) in by_use {
            let bytes = sizes.remove(&entry).unwrap_or_else(|| size(&entry));
            let fits = trimmed.kept + trimmed.removed + bytes <= budget && budget > 0;
            let is_wanted = fits && !used.elapsed().is_ok_and(|age| age > LONGEST_DISUSE);
            // A date in the future comes from a clock that was wrong.
            let is_in_use = in_use_since.is_some_and(|start| used >= start) && used <= SystemTime::now() + DAY;
            if is_wanted || is_in_use || is_running(&entry) {
                trimmed.kept += bytes;
            } else {
                trimmed.removed += bytes;
                doomed.push(entry);
            }
        }
        if trimmed.kept == 0 && budget == 0 {
            fs::remove_file(self.folder.join(LEDGER)).ok();
        } else {
            self.write_ledger(Ledger { bytes: trimmed.kept, measured: now() });
        }
        // Moved out of sight first, so that no build finds half an entry. There they look abandoned until they are gone.
        let bin = |entry: &PathBuf| {
            let place = self.folder.join(lease::FOLDER).join(entry.file_name()?);
            delete(&place);
            // Even a rename fails on a disk that is full.
            fs::rename(entry, &place).inspect_err(|_| delete(entry)).ok().map(|()| place)
        };
        let binned: Vec<PathBuf> = doomed.iter().filter_map(bin).collect();
        drop(lock);
        binned.iter().chain(&abandoned).for_each(|place| delete(place));
        Ok(trimmed)
    }

    fn ledger(&self) -> Option<Ledger> {
        let text = fs::read_to_string(self.folder.join(LEDGER)).ok()?;
        let (bytes, measured) = text.strip_suffix('\n')?.split_once(' ')?;
        Some(Ledger { bytes: bytes.parse().ok()?, measured: measured.parse().ok()? })
    }

    /// A ledger that is cut short is not believed.
    fn write_ledger(&self, Ledger { bytes, measured }: Ledger) {
        fs::write(self.folder.join(LEDGER), format!("{bytes} {measured}\n")).ok();
    }
}

/// `kiln run` starts a program from its entry, beside the libraries that it may yet load. Linux lets nobody write to a
/// program that is running.
fn is_running(entry: &Path) -> bool {
    let mut programs =
        entries(entry).filter(|file| file.metadata().is_ok_and(|it| it.is_file() && it.mode() & 0o100 != 0));
    programs
        .any(|file| File::options().write(true).open(file).is_err_and(|it| it.kind() == ErrorKind::ExecutableFileBusy))
}

pub(super) fn lock_folder(folder: &Path, access: Access) -> io::Result<File> {
    let folder = File::open(folder)?;
    match access {
        Access::Shared => folder.lock_shared()?,
        Access::Exclusive => folder.lock()?,
    }
    Ok(folder)
}

pub(super) fn size(entry: &Path) -> u64 {
    let files = walkdir::WalkDir::new(entry).into_iter().flatten().flat_map(|file| file.metadata());
    files.map(|file| file.len().max(512 * file.blocks())).sum()
}

pub(super) fn delete(path: &Path) {
    fs::remove_dir_all(path).or_else(|_| fs::remove_file(path)).ok();
}

fn now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs()
}
