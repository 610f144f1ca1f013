//! Sources with inline IL, made into an assembly for `dotnet`.

use crate::dependencies::Dependencies;
use crate::input::Input;
use crate::runtime_config::RuntimeConfig;
use crate::{Destination, Options, references};
use anyhow::{Context, Result};
use kiln_toolchain::{Cache, Dotnet};
use std::path::{Path, PathBuf};

/// Writes the assembly and its PDB. A program also gets its runtime configuration and its libraries beside it.
pub fn weave(options: &Options, output: &Path, warn: &mut dyn FnMut(&str)) -> Result<()> {
    let is_dll = output.extension().is_some_and(|extension| extension == "dll");
    let name = output.file_stem().and_then(|name| name.to_str()).filter(|_| is_dll);
    let name = name.with_context(|| format!("the output {} must be named like NAME.dll", output.display()))?;
    let destination = Destination::new(output.to_owned(), options)?;
    let input = Input::classify(&options.inputs)?;
    let libraries = references::read_named(&options.references)?;
    let (dotnet, cache) = (Dotnet::find()?, Cache::open()?);

    let assembly = input.program_or_library(name, options, &dotnet, &cache, warn)?;
    let mut companions = vec![(assembly.path.with_extension("pdb"), output.with_extension("pdb"))];
    let mut beside = Vec::new();
    if references::is_program(&assembly.path)? {
        const CONFIGURATION: &str = "runtimeconfig.json";
        companions.push((assembly.path.with_extension(CONFIGURATION), output.with_extension(CONFIGURATION)));
        let listed = Dependencies::read(&assembly.path, options.target)?.assemblies;
        let frameworks = RuntimeConfig::read(&assembly.path)?.frameworks;
        let frameworks = dotnet.framework_dirs(&frameworks)?;
        let resolved = references::resolve(&assembly.path, libraries, &listed, &frameworks, &cache, warn)?;
        // `dotnet` finds the assemblies of its frameworks itself.
        let is_own = |path: &PathBuf| !path.starts_with(dotnet.root.join("shared"));
        for satellite in resolved.extras.into_iter().filter(is_own) {
            let culture = satellite.parent().and_then(Path::file_name).unwrap_or_default();
            let copy = output.with_file_name(culture).join(satellite.file_name().unwrap_or_default());
            companions.push((satellite, copy));
        }
        beside.extend(resolved.references);
    } else if let Some(own) = assembly.path.file_name().filter(|&own| Some(own) != output.file_name()) {
        warn(&format!("warning: .NET finds this library only in a file named {}", own.display()));
    }
    for (source, copy) in companions.into_iter().filter(|(source, _)| source.exists()) {
        Destination::new(copy, options)?.write(&source, &[])?;
    }
    cache.keep_within_limit();
    destination.write(&assembly.path, &beside).map(drop)
}
