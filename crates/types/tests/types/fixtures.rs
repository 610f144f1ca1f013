//! The compiled test programs, and universes that hold them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex};

use kiln_toolchain::{Cache, Compilation, Dotnet};
use kiln_types::{Assembly, Target, Universe};

pub static DOTNET: LazyLock<Dotnet> = LazyLock::new(|| Dotnet::find().unwrap());
pub static ORACLE: LazyLock<PathBuf> = LazyLock::new(|| compile(Compilation::program, &["Oracle"], &[]));

type Recipe<E> = fn(&Dotnet, &Cache, &[PathBuf], &[PathBuf]) -> Result<Compilation, E>;

fn compile<E: std::fmt::Debug>(recipe: Recipe<E>, names: &[&str], references: &[PathBuf]) -> PathBuf {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/types/programs");
    let sources: Vec<_> = names.iter().map(|name| folder.join(format!("{name}.cs"))).collect();
    let cache = Cache::open().unwrap();
    recipe(&DOTNET, &cache, &sources, references).unwrap().run(&DOTNET, &cache).unwrap().path
}

/// Compiles `programs/{name}.cs`.
pub fn library(name: &str, references: &[PathBuf]) -> PathBuf {
    compile(Compilation::library, &[name], references)
}

/// Reads each file once, however many universes use it.
pub fn read(path: &Path) -> Option<&'static [u8]> {
    static FILES: LazyLock<Mutex<HashMap<PathBuf, Option<&'static [u8]>>>> = LazyLock::new(Mutex::default);
    *FILES.lock().unwrap().entry(path.to_owned()).or_insert_with(|| Some(std::fs::read(path).ok()?.leak()))
}

/// A fresh universe that can find the class library.
pub fn universe(target: Target) -> &'static Universe {
    Universe::new(Box::new(|name| read(&DOTNET.framework_assembly(name))), target).unwrap()
}

pub fn load(path: &Path) -> Assembly {
    universe(Target::X64).load(read(path).unwrap()).unwrap()
}
