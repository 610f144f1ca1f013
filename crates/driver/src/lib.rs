//! The pipeline from C# to an executable, as a library.

mod compile;
mod input;
mod output;
mod references;
mod report;
mod runtime;
mod runtime_config;
mod sources;

pub use compile::{Request, compile};
pub use kiln_optimise::optional_passes;
pub use output::Destination;
pub use runtime::header;

use anyhow::{Context, Result};
use input::Input;
use kiln_toolchain::{Cache, Cxx, Dotnet, HEADER_NAME, Key, NativeBuild, Unit};
use std::path::{Path, PathBuf};
use std::{env, fs};

pub struct Options {
    /// C# files, or one project, folder or assembly.
    pub inputs: Vec<PathBuf>,
    pub references: Vec<PathBuf>,
    pub dev: bool,
    /// Optional passes of the optimiser to leave out, when looking for the one at fault.
    pub disabled_passes: Vec<String>,
    /// A folder for the generated C++. With it, the program is translated even if nothing changed.
    pub dump: Option<PathBuf>,
}

/// Builds the program, and returns the path of its executable in the cache. The file is named after the assembly.
pub fn build(options: &Options, warn: &mut dyn FnMut(&str)) -> Result<PathBuf> {
    let _span = tracing::info_span!("build").entered();
    let input = Input::classify(&options.inputs)?;
    let libraries = references::read_named(&options.references)?;
    let (dotnet, cxx, cache) = (Dotnet::find()?, Cxx::find()?, Cache::open()?);

    let entry = input.assembly(&options.references, &dotnet, &cache, warn)?;
    let runtime_options = runtime_config::options(&entry.path)?;
    let references = references::resolve(&entry.path, libraries, &dotnet, &cache, warn)?;

    let translate = || {
        let request = Request {
            entry: &entry.path,
            overlay: &kiln_overlay::compile(&dotnet, &cache)?,
            framework_dir: &dotnet.framework_dir,
            references: &references,
            runtime_version: &dotnet.runtime_version,
            runtime_options: &runtime_options,
            runtime_symbols: &runtime::symbols()?,
            dev: options.dev,
            disabled_passes: &options.disabled_passes,
            dump: options.dump.as_deref(),
        };
        tracing::info_span!("translate").in_scope(|| compile(&request))
    };
    let dumped = options.dump.as_deref().map(|folder| dump(folder, translate)).transpose()?;

    let mut key = Key::new("program");
    key.stamp(&env::current_exe()?)?.bytes([u8::from(options.dev)]);
    key.bytes(options.disabled_passes.join(","));
    dotnet.identify(&mut key)?;
    cxx.identify(&mut key)?;
    for (name, value) in &runtime_options {
        key.bytes(name).bytes(value);
    }
    for assembly in references.iter().chain([&entry.path]) {
        key.file(assembly)?.bytes(fs::read(assembly.with_extension("pdb")).unwrap_or_default());
    }

    let name = entry.path.file_stem().unwrap_or_default();
    let folder = cache.entry(&key, |folder| {
        let units = dumped.map_or_else(translate, Ok)?;
        let archives = &[runtime::archive(&cache)?];
        NativeBuild { cxx: &cxx, cache: &cache, header: &header(), archives, dev: options.dev }
            .build(&units, &folder.join(name))
    })?;
    Ok(folder.join(name))
}

fn dump(folder: &Path, translate: impl Fn() -> Result<Vec<Unit>>) -> Result<Vec<Unit>> {
    let unwritable = || format!("cannot write to {}", folder.display());
    fs::create_dir_all(folder).and_then(|()| fs::write(folder.join(HEADER_NAME), header())).with_context(unwritable)?;
    let units = translate()?;
    for unit in &units {
        fs::write(folder.join(unit.file_name()), &unit.text).with_context(unwritable)?;
    }
    Ok(units)
}
