//! Where kiln keeps and looks for things.

use anyhow::{Context, Result};
use std::path::{Path, PathBuf};
use std::{env, fs};

/// Where `cargo xtask setup` installs missing tools. It is laid out as a conda environment.
pub fn tool_folder() -> Result<PathBuf> {
    Ok(xdg_folder("XDG_DATA_HOME", ".local/share")?.join("kiln/tools"))
}

/// `KILN_CACHE`, else `$XDG_CACHE_HOME/kiln`.
pub fn cache_folder() -> Result<PathBuf> {
    match setting("KILN_CACHE") {
        Some(folder) => Ok(std::path::absolute(folder)?),
        None => Ok(xdg_folder("XDG_CACHE_HOME", ".cache")?.join("kiln")),
    }
}

/// The folders that may hold a tool: those on `PATH`, then the tool folder's.
pub(crate) fn program_folders() -> Vec<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&path)
        .filter_map(|folder| std::path::absolute(folder).ok())
        .chain(tool_folder().map(|tools| tools.join("bin")))
        .collect()
}

/// The first program of this name on `PATH` or in the tool folder.
pub fn find_program(name: impl AsRef<Path>) -> Option<PathBuf> {
    program_folders().into_iter().map(|folder| folder.join(&name)).find(|path| path.is_file())
}

/// The path in an environment variable. An empty value counts as unset.
pub fn setting(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn xdg_folder(variable: &str, below_home: &str) -> Result<PathBuf> {
    // The XDG specification says to ignore relative paths.
    setting(variable)
        .filter(|folder| folder.is_absolute())
        .or_else(|| Some(env::home_dir()?.join(below_home)))
        .with_context(|| format!("there is no home folder; set HOME or {variable}"))
}

/// The files directly in `folder` that have this extension, in any case, sorted.
pub fn files_in(folder: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).with_context(|| format!("cannot list {}", folder.display()))? {
        let path = entry?.path();
        if path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension)) && path.is_file() {
            files.push(path);
        }
    }
    files.sort();
    Ok(files)
}

/// What a folder holds, or nothing when it cannot be read: for searches that try many places.
pub(crate) fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}
