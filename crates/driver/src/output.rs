//! Putting the executable where the user wants it.

use crate::Options;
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
            let mut inputs = options.inputs.iter().chain(&options.references).flat_map(fs::metadata);
            ensure!(
                !inputs.any(|input| (input.dev(), input.ino()) == (existing.dev(), existing.ino())),
                "the output {} is also an input; name another file with -o",
                path.display()
            );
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

    /// Replaces the file in one step: whatever happens, it is either the old one or the new one.
    pub fn write(&self, executable: &Path) -> Result<()> {
        let replace = || -> std::io::Result<()> {
            let path = std::path::absolute(&self.0)?;
            let folder = path.parent().unwrap_or(&path);
            fs::create_dir_all(folder)?;
            let partial = tempfile::NamedTempFile::with_prefix_in(".kiln-", folder)?.into_temp_path();
            fs::copy(executable, &partial)?;
            Ok(partial.persist(&path)?)
        };
        replace().with_context(|| format!("cannot write {}; name another file with -o", self.0.display()))
    }
}
