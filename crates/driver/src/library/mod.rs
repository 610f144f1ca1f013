//! What `--lib` makes: a library, and a C header for its exports.

mod header;

use anyhow::{Context, Result, bail, ensure};
use kiln_import::{Export, Importer};
use kiln_toolchain::{NativeBuild, Target, Unit};
use std::collections::{HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};

#[derive(Clone)]
pub(crate) struct Interface {
    names: Vec<String>,
    pub header: String,
}

impl Interface {
    pub fn of(importer: &Importer, runtime_symbols: &HashSet<String>) -> Result<Self> {
        let (exports, assembly) = (importer.exports(), importer.entry().name());
        ensure!(
            !exports.is_empty(),
            "{assembly} exports nothing. Mark a static method with [UnmanagedCallersOnly(EntryPoint = \"name\")]."
        );
        let mut used = crate::runtime::imports()?;
        used.extend(importer.overlay_symbols().into_iter().chain(runtime_symbols.iter().cloned()));
        let mut owners = HashMap::new();
        for Export { name, function } in &exports {
            let method = function.method;
            let problem = match owners.insert(name, method) {
                Some(other) => format!("{other} has that name too"),
                None if !header::is_free_name(name) => "that is no name for a function in C and C++".into(),
                None if used.contains(name) || name == "main" => "it would replace the C function of that name".into(),
                None if !method.is_static() || method.is_open() => "it must be static, and not generic".into(),
                None => continue,
            };
            bail!("cannot export {method} as {name:?}: {problem}");
        }
        let header = header::print(&exports)?;
        Ok(Self { names: exports.into_iter().map(|export| export.name).collect(), header })
    }

    /// Writes the library, and the header beside it.
    pub fn build(&self, build: &NativeBuild, units: &[Unit], output: &Path) -> Result<()> {
        fs::write(header_of(output), &self.header)?;
        if build.cxx.target.is_static {
            build.archive(&build.compile_all(units)?, &self.names, output)
        } else {
            build.build(units, output)
        }
    }
}

/// The name of the executable or library that an assembly becomes.
pub(crate) fn file_name(assembly: &OsStr, target: Target) -> OsString {
    let extension = if target.is_static { "a" } else { "so" };
    if target.is_library { format!("lib{}.{extension}", assembly.display()).into() } else { assembly.into() }
}

/// `libshapes.h` for `libshapes.a` or `libshapes.so.1`.
pub(crate) fn header_of(library: &Path) -> PathBuf {
    let name = library.file_name().unwrap_or_default().to_string_lossy();
    name.split_once(".so.")
        .map_or_else(|| library.with_extension("h"), |(stem, _)| library.with_file_name(format!("{stem}.h")))
}

/// Fails if the header would replace a file that kiln did not write.
pub(crate) fn check_header_place(library: &Path) -> Result<()> {
    let path = header_of(library);
    ensure!(path != library, "{} is the name of the library's header; name another file with -o", path.display());
    if path.exists() {
        let text = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
        ensure!(
            text.starts_with(header::FIRST_LINE.as_bytes()),
            "the library's header would replace {}, which kiln did not write; name another file with -o",
            path.display()
        );
    }
    Ok(())
}
