//! Putting the executable where the user wants it.

use crate::{Options, library};
use anyhow::{Context, Result, ensure};
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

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

/// Takes one step: whatever happens, the file is either the old one or the new one.
fn replace(path: &Path, source: &Path) -> Result<()> {
    let replace = || -> std::io::Result<()> {
        let path = std::path::absolute(path)?;
        let folder = path.parent().unwrap_or(&path);
        fs::create_dir_all(folder)?;
        let partial = tempfile::NamedTempFile::with_prefix_in(".kiln-", folder)?.into_temp_path();
        fs::copy(source, &partial)?;
        Ok(partial.persist(&path)?)
    };
    replace().with_context(|| format!("cannot write {}; name another file with -o", path.display()))
}
