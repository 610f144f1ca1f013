//! The compiled test programs, and universes that hold them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex};

use kiln_toolchain::{Cache, Compilation, Dotnet};
use kiln_types::{Assembly, Target, Universe};

pub static DOTNET: LazyLock<Dotnet> = LazyLock::new(|| Dotnet::find().unwrap());
pub static ORACLE: LazyLock<PathBuf> = LazyLock::new(|| compile(Compilation::program, "Oracle", &[], None));

type Recipe<E> = fn(&Dotnet, &Cache, &[PathBuf], &[PathBuf]) -> Result<Compilation, E>;

fn compile<E: std::fmt::Debug>(recipe: Recipe<E>, name: &str, references: &[PathBuf], symbol: Option<&str>) -> PathBuf {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/types/programs/{name}.cs"));
    let cache = Cache::open().unwrap();
    let mut compilation = recipe(&DOTNET, &cache, &[source], references).unwrap();
    compilation.options.extend(symbol.map(|symbol| format!("-define:{symbol}")));
    compilation.run(&DOTNET, &cache).unwrap().path
}

/// Compiles `programs/{name}.cs`.
pub fn library(name: &str, references: &[PathBuf]) -> PathBuf {
    compile(Compilation::library, name, references, None)
}

/// Compiles `programs/{name}.cs` with `NEWER` defined.
pub fn newer_library(name: &str, references: &[PathBuf]) -> PathBuf {
    compile(Compilation::library, name, references, Some("NEWER"))
}

/// Reads each file once, however many universes use it.
pub fn read(path: &Path) -> Option<&'static [u8]> {
    type Files = HashMap<PathBuf, Option<&'static [u8]>>;
    static FILES: LazyLock<Mutex<Files>> = LazyLock::new(Mutex::default);
    *FILES.lock().unwrap().entry(path.to_owned()).or_insert_with(|| Some(std::fs::read(path).ok()?.leak()))
}

/// A fresh universe that can find the class library.
pub fn universe(target: Target) -> &'static Universe {
    Universe::new(Box::new(|name| read(&DOTNET.framework_assembly(name)).map(kiln_metadata::File::Whole)), target)
        .unwrap()
}

pub fn load(path: &Path) -> Assembly {
    universe(Target::X64).load(read(path).unwrap()).unwrap()
}

pub fn names<T: ToString>(items: impl IntoIterator<Item = T>) -> Vec<String> {
    items.into_iter().map(|item| item.to_string()).collect()
}

/// The message of an error.
pub fn failure<T>(result: kiln_types::Result<T>) -> String {
    result.err().expect("it should fail").to_string()
}
