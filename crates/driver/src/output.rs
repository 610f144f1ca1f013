//! Putting the executable and the profile where the user wants them.

use crate::{Options, Profile, library, read_profile};
use anyhow::{Context, Result, ensure};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::{fs, io};

/// A path that an executable may be written to.
pub struct Destination(PathBuf);

impl Destination {
    /// Refuses a path whose replacement would lose something other than an earlier output.
    pub fn new(path: PathBuf, options: &Options) -> Result<Self> {
        if let Ok(existing) = fs::metadata(&path) {
            ensure!(existing.is_file(), "the output {} is not a file; name a file with -o", path.display());
            let mut inputs =
                options.inputs.iter().chain(&options.references).chain(&options.links).flat_map(fs::metadata);
            ensure!(
                !inputs.any(|input| (input.dev(), input.ino()) == (existing.dev(), existing.ino())),
                "the output {} is also an input; name another file with -o",
                path.display()
            );
        }
        if options.target.is_library {
            library::check_header_place(&path)?;
        }
        Ok(Self(path))
    }

    /// The executable's name in the current folder, or inside a folder of that name, as a project's often is.
    pub fn default_for(executable: &Path, options: &Options) -> Result<Self> {
        let name = Path::new(executable.file_name().unwrap_or_default());
        Self::new(if name.is_dir() { name.join(name) } else { name.to_owned() }, options)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Writes the executable, and beside it the native libraries that it needs, and a library's header. Gives their paths.
    pub fn write(&self, executable: &Path, libraries: &[PathBuf]) -> Result<Vec<PathBuf>> {
        let mut written = Vec::new();
        for library in libraries {
            let path = self.0.with_file_name(library.file_name().unwrap_or_default());
            ensure!(path != self.0, "the program needs a library named {}; name another file with -o", path.display());
            // The program's own library may already be there, as itself or behind a link.
            if fs::read(&path).ok() != Some(fs::read(library)?) {
                replace(&path, library)?;
            }
            written.push(path);
        }
        if library::header_of(executable).is_file() && library::header_of(executable) != executable {
            replace(&library::header_of(&self.0), &library::header_of(executable))?;
            written.push(library::header_of(&self.0));
        }
        replace(&self.0, executable).map(|()| written)
    }
}

/// A path that a profile may be written to.
pub struct ProfileDestination(PathBuf);

impl ProfileDestination {
    /// Refuses a path whose replacement would lose something other than a profile.
    pub fn new(path: PathBuf) -> Result<Self> {
        if fs::metadata(&path).is_ok_and(|existing| existing.len() != 0) {
            read_profile(&path).context("--save-profile replaces only a profile")?;
        }
        Ok(Self(path))
    }

    pub fn write(&self, profile: &Profile) -> Result<()> {
        let written = replace_with(&self.0, |partial| {
            fs::write(partial, profile.to_text())?;
            fs::set_permissions(partial, fs::Permissions::from_mode(0o644))
        });
        written.with_context(|| format!("cannot write the profile {}", self.0.display()))
    }
}

fn replace(path: &Path, source: &Path) -> Result<()> {
    replace_with(path, |partial| fs::copy(source, partial).map(drop))
        .with_context(|| format!("cannot write {}; name another file with -o", path.display()))
}

/// Takes one step: whatever happens, the file is either the old one or the new one.
fn replace_with(path: &Path, write: impl FnOnce(&Path) -> io::Result<()>) -> io::Result<()> {
    let path = std::path::absolute(path)?;
    let folder = path.parent().unwrap_or(&path);
    fs::create_dir_all(folder)?;
    let partial = tempfile::NamedTempFile::with_prefix_in(".kiln-", folder)?.into_temp_path();
    write(&partial)?;
    Ok(partial.persist(&path)?)
}
