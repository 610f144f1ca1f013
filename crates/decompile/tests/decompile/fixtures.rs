//! Compiling, loading and running the programs under test.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::{LazyLock, Mutex};

use anyhow::{Context, Result};
use kiln_decompile::Decompiler;
use kiln_metadata::Pdb;
use kiln_toolchain::{Cache, Compilation, Dotnet};
use kiln_types::{Assembly, Target, Universe};

pub static DOTNET: LazyLock<Dotnet> = LazyLock::new(|| Dotnet::find().unwrap());

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Build {
    Release,
    Debug,
}

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/decompile/programs/{name}.cs"))
}

pub fn compile(source: &Path, build: Build) -> Result<PathBuf> {
    let cache = Cache::open()?;
    let mut compilation = Compilation::program(&DOTNET, &cache, &[source.canonicalize()?], &[])?;
    compilation.options.extend((build == Build::Debug).then(|| "-optimize-".to_owned()));
    Ok(compilation.run(&DOTNET, &cache)?.path)
}

/// Reads each file once, however many universes use it.
fn read(path: &Path) -> Option<&'static [u8]> {
    type Files = HashMap<PathBuf, Option<&'static [u8]>>;
    static FILES: LazyLock<Mutex<Files>> = LazyLock::new(Mutex::default);
    *FILES.lock().unwrap().entry(path.to_owned()).or_insert_with(|| Some(std::fs::read(path).ok()?.leak()))
}

/// A fresh universe that can find the class library.
pub fn universe() -> Result<&'static Universe> {
    Ok(Universe::new(Box::new(|name| read(&DOTNET.framework_assembly(name))), Target::X64)?)
}

pub fn load(path: &Path) -> Result<(Assembly, Decompiler<'static>)> {
    let assembly = universe()?.load(read(path).context("the assembly is missing")?)?;
    let pdb = read(&path.with_extension("pdb")).map(Pdb::parse).transpose()?;
    Ok((assembly, Decompiler::new(assembly, pdb)))
}

/// The standard output, and a last line with the exit status.
pub fn run(assembly: &Path) -> Result<String> {
    let folder = tempfile::tempdir()?;
    let output = DOTNET.command().arg(assembly).current_dir(folder.path()).stdin(Stdio::null()).output()?;
    Ok(format!("{}\n{}\n", String::from_utf8_lossy(&output.stdout), output.status))
}
