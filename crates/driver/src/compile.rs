//! From assemblies to C++.

use anyhow::{Result, bail};
use kiln_toolchain::Unit;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

pub struct Request<'a> {
    /// The assembly with the entry point.
    pub entry: &'a Path,
    pub overlay: &'a Path,
    pub framework_dir: &'a Path,
    /// The program's other assemblies, each in a file named after it. They come before the framework's.
    pub references: &'a [PathBuf],
    pub runtime_version: &'a str,
    /// The `configProperties` of `runtimeconfig.json`.
    pub runtime_options: &'a [(String, String)],
    /// What the runtime's archive defines.
    pub runtime_symbols: &'a HashSet<String>,
    pub dev: bool,
}

pub fn compile(request: &Request) -> Result<Vec<Unit>> {
    bail!("cannot compile {}: the translation of IL is not written yet", request.entry.display())
}
