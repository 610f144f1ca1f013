//! Writing generated files into a folder that may also hold the user's own.
//!
//! A list in the folder names each file that kiln wrote, with a digest. Only a file that still has its digest is ever
//! replaced or removed.

use anyhow::{Context, Result, bail, ensure};
use kiln_toolchain::Key;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path};

const LIST: &str = ".kiln-files";
const HEADING: &str =
    "What `kiln emit` wrote. It replaces or removes only these files, and only while they are unchanged.";
const MOST_NAMED: usize = 10;

/// Paths in the folder, each with a digest.
type Listed = BTreeSet<(String, String)>;

/// Writes nothing if any of the user's files is in the way. A file that is already right keeps its date.
pub(crate) fn write(folder: &Path, files: &BTreeMap<String, Vec<u8>>) -> Result<()> {
    let unwritable = |path: &Path| format!("cannot write {}", path.display());
    fs::create_dir_all(folder).with_context(|| unwritable(folder))?;
    let lock = File::open(folder).with_context(|| unwritable(folder))?;
    lock.lock().with_context(|| unwritable(folder))?;

    let earlier = read_list(folder)?;
    let is_ours = |name: &str, found: &str| earlier.contains(&(name.to_owned(), found.to_owned()));
    let (mut listed, mut outdated, mut in_the_way) = (Listed::new(), Vec::new(), Vec::new());
    for (name, content) in files {
        let wanted = digest(content);
        match digest_at(&folder.join(name)) {
            Some(found) if !is_ours(name, &found) => in_the_way.extend((found != wanted).then_some(name)),
            found => {
                outdated.extend((found.as_ref() != Some(&wanted)).then_some((name, content)));
                listed.insert((name.clone(), wanted));
            }
        }
    }
    if !in_the_way.is_empty() {
        let names: String = in_the_way.iter().take(MOST_NAMED).map(|name| format!("\n  {name}")).collect();
        bail!(
            "{} has files that kiln would replace, but did not write or were changed since. Move them, or name another \
             folder with -o:{names}{}",
            folder.display(),
            if in_the_way.len() > MOST_NAMED { "\n  and more" } else { "" }
        );
    }

    // Both versions are listed until the end, so that an interrupted run can be repeated.
    let write_list = |listed: &Listed| {
        let lines: String = listed.iter().map(|(name, digest)| format!("{digest} {name}\n")).collect();
        replace(&folder.join(LIST), format!("{HEADING}\n{lines}").as_bytes()).with_context(|| unwritable(folder))
    };
    write_list(&(&earlier | &listed))?;
    for (name, content) in outdated {
        replace(&folder.join(name), content).with_context(|| unwritable(&folder.join(name)))?;
    }
    for (name, digest) in earlier.iter().filter(|(name, _)| !files.contains_key(name)) {
        let path = folder.join(name);
        if digest_at(&path).as_ref() == Some(digest) {
            fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))?;
        }
    }
    write_list(&listed)
}

fn read_list(folder: &Path) -> Result<Listed> {
    let path = folder.join(LIST);
    let text = match fs::read_to_string(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Listed::new()),
        text => text.with_context(|| format!("cannot read {}", path.display()))?,
    };
    let mut lines = text.lines();
    ensure!(lines.next() == Some(HEADING), "{} is not kiln's; move it, or name another folder with -o", path.display());
    let is_inside = |name: &str| Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
    let entries = lines.filter_map(|line| line.split_once(' ')).filter(|(_, name)| is_inside(name));
    Ok(entries.map(|(digest, name)| (name.to_owned(), digest.to_owned())).collect())
}

fn digest(content: &[u8]) -> String {
    Key::new("file").bytes(content).name()
}

/// None where nothing lies. A link, a folder or an unreadable file has a digest that is no file's.
fn digest_at(path: &Path) -> Option<String> {
    match fs::symlink_metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        Ok(found) if found.is_file() => Some(fs::read(path).map_or_else(|_| "?".into(), |content| digest(&content))),
        _ => Some("?".into()),
    }
}

fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let mut partial =
        tempfile::Builder::new().prefix(".kiln-").permissions(Permissions::from_mode(0o666)).tempfile_in(folder)?;
    partial.write_all(content)?;
    partial.persist(path)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::time::SystemTime;

    fn emit(folder: &Path, files: &[(&str, &str)]) -> Result<()> {
        write(folder, &files.iter().map(|&(name, text)| (name.into(), text.into())).collect())
    }

    fn read(folder: &Path, name: &str) -> Option<String> {
        fs::read_to_string(folder.join(name)).ok()
    }

    #[test]
    fn only_unchanged_generated_files_are_replaced_or_removed() -> Result<()> {
        let folder = tempfile::tempdir()?;
        let folder = folder.path();
        fs::write(folder.join("equal"), "1")?;
        emit(folder, &[("src/same", "1"), ("src/new", "1"), ("src/gone", "1"), ("src/edited", "1"), ("equal", "1")])?;
        fs::write(folder.join("src/edited"), "mine")?;
        fs::write(folder.join("src/added"), "mine")?;
        File::open(folder.join("src/same"))?.set_modified(SystemTime::UNIX_EPOCH)?;
        emit(folder, &[("src/same", "1"), ("src/new", "2")])?;
        let found = ["src/new", "src/gone", "src/edited", "src/added", "equal"].map(|name| read(folder, name));
        assert_eq!(found.each_ref().map(Option::as_deref), [Some("2"), None, Some("mine"), Some("mine"), Some("1")]);
        assert_eq!(fs::metadata(folder.join("src/same"))?.modified()?, SystemTime::UNIX_EPOCH);
        Ok(())
    }

    #[test]
    fn nothing_is_written_while_the_users_files_are_in_the_way() -> Result<()> {
        let folder = tempfile::tempdir()?;
        let folder = folder.path();
        emit(folder, &[("edited", "1"), ("other", "1")])?;
        fs::write(folder.join("edited"), "mine")?;
        fs::write(folder.join("own"), "mine")?;
        std::os::unix::fs::symlink("absent", folder.join("link"))?;
        let files = ["edited", "link", "other", "own", "own/below"].map(|name| (name, "2"));
        let error = emit(folder, &files).unwrap_err().to_string();
        assert!(error.ends_with(":\n  edited\n  link\n  own\n  own/below"), "{error}");
        assert_eq!(["edited", "own", "other"].map(|name| read(folder, name).unwrap()), ["mine", "mine", "1"]);
        Ok(())
    }
}
