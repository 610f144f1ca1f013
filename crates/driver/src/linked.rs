//! The native libraries that `--link` names.

use anyhow::{Context, Result, bail, ensure};
use kiln_types::{NativeImport, Target};
use object::read::archive::ArchiveFile;
use object::{Object, ObjectKind, ObjectSymbol};
use std::collections::HashSet;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

#[derive(Clone, Default)]
pub struct Linked {
    /// Objects, archives and shared libraries.
    pub files: Vec<PathBuf>,
    /// Those of the files that the executable needs beside it.
    pub shared: Vec<PathBuf>,
    /// Libraries that the linker is to find, without `lib` or an extension.
    pub names: Vec<String>,
    /// What the files define.
    symbols: HashSet<String>,
}

impl Linked {
    pub fn read(libraries: &[PathBuf], target: Target) -> Result<Self> {
        let mut this = Self::default();
        for library in libraries {
            let text = library.to_string_lossy();
            let is_file_name =
                text.contains('/') || text.contains(".so") || text.ends_with(".a") || text.ends_with(".o");
            if is_file_name || library.is_file() {
                this.add_file(library).with_context(|| format!("cannot link {text}"))?;
            } else {
                ensure!(!text.is_empty(), "--link needs a file, or the name of a library");
                this.names.push(text.strip_prefix("lib").unwrap_or(&text).to_owned());
            }
        }
        if let Some(shared) = this.shared.first().filter(|_| target.is_static) {
            bail!("cannot link the shared library {} with --static; give its archive", shared.display());
        }
        Ok(this)
    }

    fn add_file(&mut self, path: &Path) -> Result<()> {
        let bytes = fs::read(path)?;
        if let Ok(archive) = ArchiveFile::parse(&*bytes) {
            self.symbols.extend(archive_symbols(&archive)?);
        } else if let Ok(file) = object::File::parse(&*bytes) {
            let is_shared = file.kind() == ObjectKind::Dynamic;
            let symbols = if is_shared { file.dynamic_symbols() } else { file.symbols() };
            let defined = symbols.filter(|symbol| symbol.is_global() && !symbol.is_undefined());
            self.symbols.extend(defined.filter_map(|symbol| symbol.name().ok()).map(str::to_owned));
            self.shared.extend(is_shared.then(|| path.to_owned()));
        } else {
            bail!(
                "it is no object, archive or shared library. For a library of the system give its name, as in --link m"
            );
        }
        self.files.push(std::path::absolute(path)?);
        Ok(())
    }

    /// Whether a P/Invoke is bound at link time.
    pub fn binds(&self, import: NativeImport) -> bool {
        let stem = import.library.split(".so").next().unwrap_or_default();
        self.symbols.contains(import.entry_point)
            || self.names.iter().any(|name| name == stem.strip_prefix("lib").unwrap_or(stem))
    }

    /// For the linker, which is to find the shared libraries in `folder`.
    pub fn arguments(&self, folder: &Path) -> Result<Vec<OsString>> {
        let mut arguments: Vec<OsString> = self.unshared().map(Into::into).collect();
        if !self.shared.is_empty() {
            arguments.extend([kiln_toolchain::BESIDE_ITSELF.into(), "-L".into(), folder.into()]);
        }
        for library in &self.shared {
            arguments.push(format!("-l:{}", crate::native_libraries::loaded_name(library)?).into());
        }
        arguments.extend(self.name_arguments());
        Ok(arguments)
    }

    /// The objects and archives.
    pub fn unshared(&self) -> impl Iterator<Item = &PathBuf> {
        let is_shared =
            |file: &PathBuf| self.shared.iter().any(|shared| file.ends_with(shared.file_name().unwrap_or_default()));
        self.files.iter().filter(move |file| !is_shared(file))
    }

    pub fn name_arguments(&self) -> Vec<OsString> {
        self.names.iter().map(|name| format!("-l{name}").into()).collect()
    }
}

pub(crate) fn archive_symbols(archive: &ArchiveFile) -> Result<HashSet<String>> {
    let index = archive.symbols()?.context("the archive has no index; run ranlib on it")?;
    index.map(|symbol| Ok(String::from_utf8_lossy(symbol?.name()).into_owned())).collect()
}
