//! The type loader, interpreter and reflection that open programs link. See `docs/reflection.md`.
//!
//! It starts on first use. Its functions run in managed mode and hold no lock while they load a type, since binding a
//! plug-in's reference calls managed code. What they make lasts until the program ends.

mod assemblies;
mod calls;
mod code;
mod dispatch;
mod emit;
mod failure;
mod heap;
mod image;
mod interpreter;
mod literals;
mod members;
mod memo;
mod runtime;
mod statics;
mod types;

use kiln_import::{Importer, Linkage, Profiling, Settings};
use kiln_types::Universe;
use std::sync::LazyLock;

struct Vm {
    universe: &'static Universe,
    importer: Importer,
}

fn vm() -> &'static Vm {
    static VM: LazyLock<Vm> = LazyLock::new(|| start().unwrap_or_else(|error| failure::fatal(error)));
    &VM
}

fn start() -> Result<Vm, Box<dyn std::error::Error>> {
    let universe = Universe::new(Box::new(image::assembly_file), image::target())?;
    universe.allow_any_depth();
    let (entry, overlay) = (universe.assembly(image::assembly_name(0))?, universe.assembly(image::assembly_name(1))?);
    let settings = Settings {
        entry,
        overlay,
        libraries: Vec::new(),
        linkage: Linkage::Interpreted,
        framework: image::framework_names().map(String::from).collect(),
        runtime_symbols: image::natives().map(|(name, _)| name.into()).collect(),
        is_linked: Box::new(|_| false),
        runtime_options: image::options().map(|(name, value)| (name.into(), value.into())).collect(),
        defers_user_code: false,
        debuggable: false,
        expands_formats: false,
        splits_async: false,
        pdb: Box::new(assemblies::pdb_of),
        instrument: None,
        profiling: Profiling::Off,
    };
    Ok(Vm { universe, importer: Importer::new(universe, settings)? })
}
