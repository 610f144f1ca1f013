//! The installed class library, and the C# in `programs/` compiled.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::Result;
use kiln_toolchain::{Cache, Compilation, Dotnet};

pub static DOTNET: LazyLock<Dotnet> = LazyLock::new(|| Dotnet::find().unwrap());
pub static CACHE: LazyLock<Cache> = LazyLock::new(|| Cache::open().unwrap());
pub static CORELIB_PATH: LazyLock<PathBuf> = LazyLock::new(|| DOTNET.framework_assembly("System.Private.CoreLib"));
pub static CORELIB: LazyLock<Vec<u8>> = LazyLock::new(|| fs::read(&*CORELIB_PATH).unwrap());

pub fn source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/metadata/programs").join(name)
}

/// The path of the assembly. Its PDB lies beside it, unless `options` say otherwise.
pub fn compile(name: &str, options: &[&str]) -> Result<PathBuf> {
    let mut compilation = Compilation::program(&DOTNET, &CACHE, &[source(name)], &[])?;
    compilation.options.extend(options.iter().map(|&option| option.to_owned()));
    compilation.source_root = Some(source(""));
    Ok(compilation.run(&DOTNET, &CACHE)?.path)
}
