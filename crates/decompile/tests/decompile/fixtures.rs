//! Compiling, loading and running the programs under test.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::LazyLock;

use anyhow::{Context, Result};
use kiln_decompile::Decompiler;
use kiln_metadata::File;
use kiln_metadata::Pdb;
use kiln_toolchain::{Cache, Compilation, Dotnet};
use kiln_types::{Assembly, Target, Universe};

pub static DOTNET: LazyLock<Dotnet> = LazyLock::new(|| Dotnet::find().unwrap());

/// A universe is never freed, so all tests share one.
pub static UNIVERSE: LazyLock<&Universe> = LazyLock::new(|| {
    let find = |name: &str| {
        read(&DOTNET.framework_assembly(name)).or_else(|| read(&DOTNET.sdk_dir.join(format!("{name}.dll"))))
    };
    Universe::new(Box::new(move |name| find(name).map(File::Whole)), Target::X64).unwrap()
});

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
    let libraries = DOTNET.libraries_named_in(&std::fs::read_to_string(source)?);
    let mut compilation = Compilation::program(&DOTNET, &cache, &[source.canonicalize()?], &libraries)?;
    compilation.options.extend((build == Build::Debug).then(|| "-optimize-".to_owned()));
    Ok(kiln_weaver::compile(&compilation, &DOTNET, &cache)?.path)
}

fn read(path: &Path) -> Option<&'static [u8]> {
    Some(std::fs::read(path).ok()?.leak())
}

pub fn load(path: &Path) -> Result<(Assembly, Decompiler<'static>)> {
    let assembly = UNIVERSE.load_apart(File::Whole(read(path).context("the assembly is missing")?))?;
    let pdb = read(&path.with_extension("pdb")).map(Pdb::parse).transpose()?;
    Ok((assembly, Decompiler::new(assembly, pdb.map(|pdb| &*Box::leak(Box::new(pdb))))))
}

/// The standard output, and a last line with the exit status.
pub fn run(assembly: &Path) -> Result<String> {
    let folder = tempfile::tempdir()?;
    let output = DOTNET.command().arg(assembly).current_dir(folder.path()).stdin(Stdio::null()).output()?;
    Ok(format!("{}\n{}\n", String::from_utf8_lossy(&output.stdout), output.status))
}
