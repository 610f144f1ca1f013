use super::*;
use crate::folders::entries;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

const MEGABYTE: u64 = 1_000_000;

/// An entry of a little over a megabyte, which a finished build used this long ago.
fn used_ago(folder: &Path, name: &str, hours: u64) -> Result<PathBuf> {
    let entry = Cache::at(folder)?.files("test", &[(name, &vec![1; MEGABYTE as usize])])?;
    File::open(&entry)?.set_modified(SystemTime::now() - Duration::from_hours(hours))?;
    Ok(entry)
}

#[test]
fn keys_keep_their_parts_apart() {
    assert_ne!(Key::new("k").bytes("ab").bytes("c").name(), Key::new("k").bytes("a").bytes("bc").name());
}

#[test]
fn concurrent_builds_fill_an_entry_once() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let fills = AtomicUsize::new(0);
    let fill = |folder: &Path| {
        fills.fetch_add(1, Ordering::Relaxed);
        Ok(fs::write(folder.join("result"), "whole")?)
    };
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| {
                let entry = Cache::at(folder.path()).unwrap().entry(&Key::new("test"), fill).unwrap();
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
fn disused_entries_go_and_then_the_least_recently_used() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let mut all = Vec::new();
    for (name, hours) in [("a", 1), ("b", 2), ("c", 3), ("d", 2 * store::LONGEST_DISUSE.as_secs() / 3600)] {
        all.push(used_ago(folder.path(), name, hours)?);
    }
    for (limit, expected) in [(9 * MEGABYTE, 3), (3 * MEGABYTE, 2), (2 * MEGABYTE, 1), (0, 0)] {
        Cache::limited(folder.path(), limit)?.keep_within_limit();
        assert_eq!(Vec::from_iter(all.iter().filter(|entry| entry.exists())), Vec::from_iter(&all[..expected]));
    }
    Ok(())
}

#[test]
fn the_ledger_follows_new_entries_and_workspaces() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let cache = Cache::at(folder.path())?;
    cache.keep_within_limit();
    used_ago(folder.path(), "a", 1)?;

    let workspace = cache.workspace(&Key::new("test"))?;
    fs::write(workspace.folder.join("c"), vec![1; MEGABYTE as usize])?;
    drop(workspace);
    assert_eq!(cache.usage().0.map(|bytes| bytes / MEGABYTE), Some(2));
    Ok(())
}

#[test]
fn cleaning_spares_running_builds_and_programs_and_other_files() -> Result<()> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("notes"), "mine")?;
    let (unused, reused) = (used_ago(folder.path(), "unused", 1)?, used_ago(folder.path(), "reused", 1)?);
    let copy_cat = |entry: &Path| Ok(Command::new("cp").arg("/bin/cat").arg(entry).status().map(drop)?);
    let program = Cache::at(folder.path())?.entry(&Key::new("program"), copy_cat)?;
    let mut running = Command::new(program.join("cat")).stdin(Stdio::piped()).spawn()?;
    let build = Cache::at(folder.path())?;
    build.files("test", &[("reused", &vec![1; MEGABYTE as usize])])?;

    Cache::clean(folder.path())?;
    assert_eq!([&unused, &reused, &program].map(|entry| entry.exists()), [false, true, true]);
    drop(build);
    running.wait()?;
    assert_eq!(Cache::clean(folder.path())?.kept, 0);
    let files = walkdir::WalkDir::new(folder.path()).into_iter().flatten().filter(|file| file.file_type().is_file());
    assert_eq!(Vec::from_iter(files.map(|file| file.file_name().to_owned())), ["notes"]);
    Ok(())
}

#[test]
fn builds_keep_their_entries_while_another_cleans() -> Result<()> {
    let (folder, is_done) = (tempfile::tempdir()?, AtomicBool::new(false));
    let build = || {
        for round in 0..100u8 {
            let cache = Cache::at(folder.path())?;
            let files =
                (0..4).map(|name| cache.file("test", "file", &[round % 3, name])).collect::<Result<Vec<_>>>()?;
            files.iter().try_for_each(|file| fs::read(file).map(drop))?;
        }
        anyhow::Ok(())
    };
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while !is_done.load(Ordering::Relaxed) {
                Cache::clean(folder.path()).unwrap();
            }
        });
        let results = [scope.spawn(build), scope.spawn(build)].map(|build| build.join().unwrap());
        is_done.store(true, Ordering::Relaxed);
        results.into_iter().collect()
    })
}
