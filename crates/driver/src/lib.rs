//! The pipeline from C# to an executable, as a library.

mod compile;
mod dependencies;
mod emit;
mod generated_folder;
mod input;
mod library;
mod linked;
mod native_libraries;
mod output;
mod references;
mod report;
mod runtime;
mod runtime_config;
mod sources;
mod training;
mod weave;

pub use compile::{Hooks, Loaded, Translation};
pub use emit::emit;
pub use input::are_sources;
pub use kiln_optimise::optional_passes;
pub use kiln_profile::Profile;
pub use kiln_types::{Processor, Target};
pub use output::{Destination, ProfileDestination};
pub use report::Opening;
pub use runtime::header;
pub use sources::Sources;
pub use training::{read_profile, train};
pub use weave::weave;

use anyhow::{Context, Result, ensure};
use compile::Request;
use dependencies::Dependencies;
use input::{EntryAssembly, Input};
use kiln_toolchain::{Cache, Cxx, Dotnet, Flags, HEADER_NAME, Key, NativeBuild, Unit, Workers};
use library::Interface;
use linked::Linked;
use native_libraries::NativeLibraries;
use references::Resolved;
use runtime_config::RuntimeConfig;
use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::{env, fs};

#[derive(Clone, Default)]
pub struct Options {
    /// C# files, or one project, folder or assembly.
    pub inputs: Vec<PathBuf>,
    pub references: Vec<PathBuf>,
    /// Native libraries to link: files, or names for the linker to find.
    pub links: Vec<PathBuf>,
    pub dev: bool,
    pub target: Target,
    pub openness: Openness,
    /// Optional passes of the optimiser to leave out, when looking for the one at fault.
    pub disabled_passes: Vec<String>,
    /// What guides the optimiser.
    pub profile: Option<Profile>,
    /// A folder for the generated C++. With it, the program is translated even if nothing changed.
    pub dump: Option<PathBuf>,
    /// Leaves the sources' folder out of the paths in the executable.
    pub trims_paths: bool,
    pub workers: Workers,
}

impl Options {
    fn flags(&self) -> Flags {
        Flags { dev: self.dev, target: self.target }
    }
}

/// Whether the executable may carry metadata, a type loader and an interpreter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Openness {
    #[default]
    AsNeeded,
    Closed,
    Open,
    /// Open, with the user's own methods left to the interpreter. It needs the dev profile, which inlines none of them.
    Interpreted,
}

pub struct Built {
    /// In the cache, and named after the assembly.
    pub executable: PathBuf,
    /// The native libraries that it needs, which lie beside it.
    pub libraries: Vec<PathBuf>,
    /// Whether the program is closed or open, and why.
    pub summary: String,
    /// Keeps the files from being removed.
    _cache: Cache,
}

/// What the C++ compiler is given.
struct Native {
    units: Vec<Unit>,
    /// Each string that the program may load a native library by.
    names: HashSet<String>,
    is_open: bool,
    interface: Option<Interface>,
    summary: String,
}

pub fn build(options: &Options, warn: &mut dyn FnMut(&str)) -> Result<Built> {
    let _span = tracing::info_span!("build").entered();
    let job = Job::new(options, warn)?;
    let cxx = Cxx::for_target(options.target)?;
    let translate = || Ok(Native::of(&job.translate(&Hooks::default())?));
    let dumped = options.dump.as_deref().map(|folder| dump(folder, translate)).transpose()?;

    let mut key = Key::new("program");
    key.bytes(options.disabled_passes.join(",")).bytes([options.openness as u8]);
    key.bytes(options.profile.as_ref().map(Profile::to_text).unwrap_or_default());
    job.dotnet.identify(&mut key)?;
    for folder in &job.frameworks {
        key.path(folder);
    }
    for (name, value) in &job.runtime_options {
        key.bytes(name).bytes(value);
    }
    for assembly in job.references.iter().chain(&job.extras).chain([&job.entry.path]) {
        key.file(assembly)?.bytes(fs::read(assembly.with_extension("pdb")).unwrap_or_default());
    }
    job.executable(&cxx, key, || dumped.map_or_else(translate, Ok))
}

/// A program whose C# has been compiled. Each further stage can be run on its own.
pub struct Job<'a> {
    pub options: &'a Options,
    pub dotnet: Dotnet,
    /// The program's other assemblies.
    pub references: Vec<PathBuf>,
    extras: Vec<PathBuf>,
    frameworks: Vec<PathBuf>,
    cache: Cache,
    entry: EntryAssembly,
    overlay: PathBuf,
    runtime_options: Vec<(String, String)>,
    linked: Linked,
    native_libraries: NativeLibraries,
}

impl<'a> Job<'a> {
    pub fn new(options: &'a Options, warn: &mut dyn FnMut(&str)) -> Result<Self> {
        let input = Input::classify(&options.inputs)?;
        let libraries = references::read_named(&options.references)?;
        let linked = Linked::read(&options.links, options.target)?;
        let (dotnet, cache) = (Dotnet::find()?, Cache::open()?);

        let entry = input.assembly(options, &dotnet, &cache, warn)?;
        let RuntimeConfig { options: runtime_options, frameworks } = RuntimeConfig::read(&entry.path)?;
        let dependencies = Dependencies::read(&entry.path, options.target)?;
        let frameworks = dotnet.framework_dirs(&frameworks)?;
        let Resolved { references, extras } =
            references::resolve(&entry.path, libraries, &dependencies.assemblies, &frameworks, &cache, warn)?;
        ensure!(
            options.target.is_library || references::is_program(&entry.path)?,
            "{} is a library: it has no entry point. Give the program that uses it, set <OutputType> to Exe, or add --lib.",
            entry.path.file_name().unwrap_or_default().display()
        );
        let assemblies: Vec<&Path> = [&entry.path].into_iter().chain(&references).map(PathBuf::as_path).collect();
        let native_libraries = NativeLibraries::find(
            &dotnet.framework_dir,
            &assemblies,
            &dependencies.native,
            &linked.shared,
            options.target,
        )?;
        let overlay = kiln_overlay::compile(&dotnet, &cache)?;
        Ok(Self {
            options,
            dotnet,
            references,
            extras,
            frameworks,
            cache,
            entry,
            overlay,
            runtime_options,
            linked,
            native_libraries,
        })
    }

    /// The assembly with the entry point.
    pub fn assembly(&self) -> &Path {
        &self.entry.path
    }

    pub fn load(&self) -> Result<Loaded> {
        self.request(&Hooks::default(), |request| compile::load(request, kiln_import::Linkage::Closed))
    }

    pub fn translate(&self, hooks: &Hooks) -> Result<Translation> {
        tracing::info_span!("translate").in_scope(|| self.request(hooks, compile::compile))
    }

    /// The executable for a translation, in the cache.
    pub fn link(&self, translation: &Translation) -> Result<PathBuf> {
        self.link_native(Native::of(translation))
    }

    fn link_native(&self, native: Native) -> Result<PathBuf> {
        let mut key = Key::new("program");
        key.path(Path::new(self.name()));
        for unit in &native.units {
            key.bytes(&unit.text).bytes([u8::from(unit.cold)]);
        }
        self.executable(&Cxx::for_target(self.options.target)?, key, || Ok(native)).map(|built| built.executable)
    }

    /// The object files of some units: the code that is linked, and which line each instruction comes from.
    pub fn objects_with_lines(&self, units: &[&kiln_cpp::Unit]) -> Result<Vec<PathBuf>> {
        let with_lines = |unit: &&kiln_cpp::Unit| Unit {
            line_table: true,
            text: unit.text_without_directives(),
            ..native_unit(unit)
        };
        let units: Vec<Unit> = units.iter().map(with_lines).collect();
        self.native_build(&Cxx::for_target(self.options.target)?, &header(), &[]).compile_all(&units)
    }

    fn native_build<'b>(&'b self, cxx: &'b Cxx, header: &'b str, libraries: &'b [OsString]) -> NativeBuild<'b> {
        let (flags, workers) = (self.options.flags(), &self.options.workers);
        NativeBuild { cxx, cache: &self.cache, header, libraries, flags, workers }
    }

    fn request<T>(&self, hooks: &Hooks, stage: fn(&Request) -> Result<T>) -> Result<T> {
        stage(&Request {
            entry: &self.entry.path,
            overlay: &self.overlay,
            frameworks: &self.frameworks,
            references: &self.references,
            extras: &self.extras,
            runtime_version: &self.dotnet.runtime_version,
            runtime_options: &self.runtime_options,
            runtime_symbols: &runtime::symbols()?,
            linked: &self.linked,
            dev: self.options.dev,
            target: self.options.target,
            openness: self.options.openness,
            disabled_passes: &self.options.disabled_passes,
            profile: self.options.profile.as_ref(),
            dump: self.options.dump.as_deref(),
            hooks,
        })
    }

    fn name(&self) -> &OsStr {
        self.entry.path.file_stem().unwrap_or_default()
    }

    /// `key` stands for the units, which are asked for only when the executable is not in the cache.
    fn executable(&self, cxx: &Cxx, mut key: Key, native: impl FnOnce() -> Result<Native>) -> Result<Built> {
        let (cache, header) = (&self.cache, header());
        let file = library::file_name(self.name(), cxx.target);
        let summary_in = |folder: &Path| folder.join(self.name()).with_added_extension("txt");
        self.native_build(cxx, &header, &self.linked.name_arguments()).identify(key.stamp(&env::current_exe()?)?)?;
        for file in self.native_libraries.files().chain(&self.linked.files) {
            key.file(file)?;
        }
        key.bytes(self.linked.names.join("/"));
        let folder = cache.entry(&key, |folder| {
            let Native { units, names, is_open, interface, summary } = native()?;
            let absent = self.native_libraries.copy(&names, folder)?;
            fs::write(summary_in(folder), summary + &absent)?;
            let archives = runtime::archives(cache, cxx.target, is_open)?.into_iter().map(Into::into).collect();
            let libraries = &[self.linked.arguments(folder)?, archives].concat();
            let build = self.native_build(cxx, &header, libraries);
            match interface {
                Some(interface) => interface.build(&build, &units, &folder.join(&file)),
                None => build.build(&units, &folder.join(&file)),
            }
        })?;
        let libraries = self.native_libraries.copied_to(&folder);
        let summary = fs::read_to_string(summary_in(&folder))?;
        Ok(Built { executable: folder.join(file), libraries, summary, _cache: cache.clone() })
    }
}

impl Drop for Job<'_> {
    fn drop(&mut self) {
        self.cache.keep_within_limit();
    }
}

impl Native {
    fn of(Translation { program, cpp, opening, interface, .. }: &Translation) -> Self {
        let names = native_libraries::names_in(program, &cpp.carried);
        let summary = match opening {
            Some(opening) => format!("open, since {}", opening.cause),
            None => if program.is_open { "open" } else { "closed" }.into(),
        };
        Self {
            units: cpp.units.iter().map(native_unit).collect(),
            names,
            is_open: program.is_open,
            interface: interface.clone(),
            summary,
        }
    }
}

fn native_unit(unit: &kiln_cpp::Unit) -> Unit {
    Unit { name: unit.name.clone(), text: unit.text.clone(), cold: unit.is_cold, line_table: false }
}

fn dump(folder: &Path, translate: impl Fn() -> Result<Native>) -> Result<Native> {
    let unwritable = || format!("cannot write to {}", folder.display());
    fs::create_dir_all(folder).and_then(|()| fs::write(folder.join(HEADER_NAME), header())).with_context(unwritable)?;
    let native = translate()?;
    for unit in &native.units {
        fs::write(folder.join(unit.file_name()), &unit.text).with_context(unwritable)?;
    }
    Ok(native)
}
