//! From assemblies to C++.

use crate::Openness;
use crate::library::Interface;
use crate::linked::Linked;
use crate::report::{self, Opening};
use crate::sources::Sources;
use anyhow::{Context, Result, anyhow};
use kiln_cpp::Printed;
use kiln_import::{Importer, Instrument, Linkage, Profiling, Settings};
use kiln_metadata::File;
use kiln_optimise::{Facts, Observer};
use kiln_profile::{Counters, Typical};
use kiln_reach::Program;
use kiln_simplify::Profile;
use kiln_types::{Target, Universe};
use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub struct Request<'a> {
    /// The assembly with the entry point.
    pub entry: &'a Path,
    pub overlay: &'a Path,
    /// The folders of the class library: .NET's own, and those of the other shared frameworks that the program names.
    pub frameworks: &'a [PathBuf],
    /// The program's other assemblies, each in a file named after it. They come before the framework's.
    pub references: &'a [PathBuf],
    /// Satellite assemblies, and those of the framework that the user named.
    pub extras: &'a [PathBuf],
    pub runtime_version: &'a str,
    /// The `configProperties` of `runtimeconfig.json`.
    pub runtime_options: &'a [(String, String)],
    /// What the runtime's archive defines.
    pub runtime_symbols: &'a HashSet<String>,
    pub linked: &'a Linked,
    pub dev: bool,
    pub target: Target,
    pub openness: Openness,
    pub disabled_passes: &'a [String],
    pub profile: Option<&'a kiln_profile::Profile>,
    /// A folder for the IR, and for what was reached and why.
    pub dump: Option<&'a Path>,
    pub hooks: &'a Hooks,
}

/// Ways for a tool to watch the compiler, or to add to the program.
#[derive(Default)]
pub struct Hooks {
    pub instrument: Option<Instrument>,
    pub observer: Option<Observer>,
    /// Makes it a training build.
    pub counters: Option<Arc<Counters>>,
}

/// The program's assemblies, ready to be compiled.
pub struct Loaded {
    pub importer: Importer,
    pub sources: Arc<Sources>,
}

pub struct Translation {
    pub loaded: Loaded,
    pub program: Program,
    pub facts: Facts,
    pub cpp: Printed,
    /// Why the program had to be open.
    pub opening: Option<Opening>,
    /// What a library shows to C.
    pub(crate) interface: Option<Interface>,
}

impl Request<'_> {
    fn optimiser_options(&self) -> kiln_optimise::Options {
        let profile = if self.dev { Profile::Dev } else { Profile::Release };
        kiln_optimise::Options {
            profile,
            disabled: self.disabled_passes.to_vec(),
            observer: self.hooks.observer.clone(),
        }
    }
}

/// Callees are simplified before their callers, so the stack is as deep as the program's longest chain of calls.
const STACK_SIZE: usize = 1 << 30;

pub fn compile(request: &Request) -> Result<Translation> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, || translate(request))?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn translate(request: &Request) -> Result<Translation> {
    let options = request.optimiser_options();
    let attempt = |linkage| -> Result<_> {
        let loaded = tracing::info_span!("load").in_scope(|| load(request, linkage))?;
        let built = tracing::info_span!("optimise").in_scope(|| kiln_optimise::build(&loaded.importer, &options))?;
        Ok((loaded, built))
    };
    let first = attempt(match request.openness {
        Openness::AsNeeded | Openness::Closed => Linkage::Closed,
        Openness::Open | Openness::Interpreted => Linkage::Open,
    })?;
    let (Loaded { importer, .. }, (program, _)) = &first;
    let opening = Opening::of(program, importer);
    // The two kinds of program lay out some types differently, so the second attempt shares nothing with the first.
    let starts_again = opening.is_some() && request.openness == Openness::AsNeeded;
    let (Loaded { importer, sources }, (program, facts)) = if starts_again {
        drop(first);
        attempt(Linkage::Open)?
    } else {
        first
    };
    if let Some(folder) = request.dump {
        report::dump(&program, folder).with_context(|| format!("cannot write to {}", folder.display()))?;
    }
    report::check_refusals(&program, &importer)?;
    let interface = request.target.is_library.then(|| Interface::of(&importer, request.runtime_symbols)).transpose()?;
    let cpp = tracing::info_span!("print").in_scope(|| kiln_cpp::print(&importer, &program, &facts, options.profile));
    Ok(Translation { loaded: Loaded { importer, sources }, program, facts, cpp, opening, interface })
}

pub fn load(request: &Request, linkage: Linkage) -> Result<Loaded> {
    let options = request.optimiser_options();
    let name_of = |path: &Path| path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let mut files = crate::references::assemblies_in(request.frameworks)?;
    let framework = files.values().map(|path| name_of(path)).collect();
    files.extend(request.references.iter().map(|path| (name_of(path).to_lowercase(), path.clone())));
    let resolver = move |name: &str| map_file(files.get(&name.to_lowercase())?).ok().map(File::Whole);
    let universe = Universe::new(Box::new(resolver), request.target)?;

    let (entry, overlay) = (universe.load(map_file(request.entry)?)?, universe.load(map_file(request.overlay)?)?);
    let own = request.references.iter().map(|path| (name_of(path), path.as_path()));
    let sources = Arc::new(Sources::read(own.chain([(entry.name().to_owned(), request.entry)])));
    let (pdbs, linked) = (sources.clone(), request.linked.clone());
    let mut libraries = Vec::new();
    for path in request.references.iter().chain(request.extras) {
        let name = name_of(path);
        // The satellites of one assembly share a name.
        let library = if name.ends_with(".resources") {
            universe.load_apart(File::Whole(map_file(path)?))
        } else {
            universe.assembly(&name)
        };
        libraries.push(library?);
    }
    let settings = Settings {
        entry,
        overlay,
        libraries,
        linkage,
        framework,
        runtime_symbols: request.runtime_symbols.clone(),
        is_linked: Box::new(move |import| linked.binds(import)),
        runtime_options: request.runtime_options.to_vec(),
        defers_user_code: request.openness == Openness::Interpreted,
        debuggable: request.dev,
        expands_formats: options.runs(kiln_optimise::FORMATS),
        splits_async: options.runs(kiln_optimise::ASYNC),
        pdb: Box::new(move |assembly| pdbs.pdb(assembly)),
        instrument: request.hooks.instrument,
        profiling: match (request.hooks.counters.clone(), request.profile) {
            (Some(counters), _) => Profiling::Counting(Box::new(move |method, probe| counters.place(method, probe))),
            (None, Some(profile)) => Profiling::Guided(kiln_profile::guide(profile, universe)),
            (None, None) if options.runs(kiln_optimise::LIBRARY_COUNTS) => {
                Profiling::Guided(Box::new(Typical::new([universe.corelib(), overlay])))
            }
            (None, None) => Profiling::Off,
        },
    };
    let importer = Importer::new(universe, settings).map_err(|error| {
        anyhow!("kiln does not support the class library of .NET {}:\n{error}", request.runtime_version)
    })?;
    Ok(Loaded { importer, sources })
}

/// The mapping lasts as long as the types that are read from it, which is to the end of the process.
fn map_file(path: &Path) -> Result<&'static [u8]> {
    let file = fs::File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
    // SAFETY: like every compiler, kiln relies on its inputs not being rewritten in place while it runs.
    let mapping = unsafe { memmap2::Mmap::map(&file) }.with_context(|| format!("cannot read {}", path.display()))?;
    Ok(Box::leak(Box::new(mapping)))
}
