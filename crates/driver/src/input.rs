//! From what the user named to the program's assembly.

use crate::Options;
use anyhow::{Context, Error, Result, anyhow, bail};
use kiln_toolchain::{Cache, Compilation, Dotnet, ProjectBuild, Workspace, files_in};
use std::fs;
use std::path::{Path, PathBuf};

const SOLUTION_EXTENSIONS: [&str; 2] = ["sln", "slnx"];
const PROJECT_EXTENSIONS: [&str; 3] = ["csproj", "fsproj", "vbproj"];

/// What the C# compiler reports when a file or library was left out.
const UNKNOWN_NAME_ERRORS: [&str; 4] = ["CS0012", "CS0103", "CS0234", "CS0246"];

pub(crate) enum Input {
    Sources(Vec<PathBuf>),
    Project(PathBuf),
    Assembly(PathBuf),
}

pub(crate) struct EntryAssembly {
    pub path: PathBuf,
    /// Keeps other builds of the same project from changing its output.
    _workspace: Option<Workspace>,
}

impl Input {
    pub fn classify(paths: &[PathBuf]) -> Result<Self> {
        for path in paths {
            fs::metadata(path).with_context(|| format!("cannot read {}; check the path", path.display()))?;
        }
        let Some(other) = paths.iter().find(|path| path.is_dir() || !has_extension(path, &["cs"])) else {
            return Ok(Self::Sources(paths.to_vec()));
        };
        if paths.len() > 1 {
            bail!(
                "{} is no C# file. Give C# files, or one project, folder or assembly. Libraries go after -r, and the \
                 program's arguments after --.",
                other.display()
            );
        }
        if other.is_dir() {
            Ok(Self::Project(project_in(other)?))
        } else if has_extension(other, &PROJECT_EXTENSIONS) {
            Ok(Self::Project(other.clone()))
        } else if has_extension(other, &SOLUTION_EXTENSIONS) {
            Err(advise_on_solution(other))
        } else {
            Ok(Self::Assembly(other.clone()))
        }
    }

    pub fn assembly(
        &self,
        options: &Options,
        dotnet: &Dotnet,
        cache: &Cache,
        warn: &mut dyn FnMut(&str),
    ) -> Result<EntryAssembly> {
        let (path, warnings, workspace) = match self {
            Self::Sources(sources) => {
                let kind = if options.target.is_library { Compilation::library } else { Compilation::program };
                let mut compilation = kind(dotnet, cache, sources, &options.references)?;
                if options.trims_paths {
                    compilation.trim_paths(sources)?;
                }
                allow_shebangs(&mut compilation, sources)?;
                if options.dev {
                    compilation.keep_variables();
                }
                let assembly = kiln_weaver::compile(&compilation, dotnet, cache).map_err(advise_on_unknown_names)?;
                (assembly.path, assembly.warnings, None)
            }
            Self::Project(project) => {
                let build = ProjectBuild::new(project, options.trims_paths, options.dev, dotnet, cache)?;
                let built = kiln_weaver::build_project(build, dotnet, cache)?;
                (built.assembly, built.warnings, Some(built.workspace))
            }
            Self::Assembly(path) => (path.clone(), String::new(), None),
        };
        warnings.lines().for_each(warn);
        Ok(EntryAssembly { path, _workspace: workspace })
    }

    /// As [`Self::assembly`], but C# files make an assembly of this name, which is a library if they have no entry point.
    pub fn program_or_library(
        &self,
        name: &str,
        options: &Options,
        dotnet: &Dotnet,
        cache: &Cache,
        warn: &mut dyn FnMut(&str),
    ) -> Result<EntryAssembly> {
        const NO_ENTRY_POINT: &str = "error CS5001:";
        let sources = match self {
            Self::Sources(sources) => sources,
            Self::Project(_) => return self.assembly(options, dotnet, cache, warn),
            Self::Assembly(path) => bail!("{} is no C# file or project, so there is nothing to weave", path.display()),
        };
        let references = &options.references;
        let compile = |kind| kiln_weaver::compile(&Compilation { name: name.to_owned(), ..kind }, dotnet, cache);
        let assembly = match compile(Compilation::program(dotnet, cache, sources, references)?) {
            Err(error) if error.to_string().contains(NO_ENTRY_POINT) => {
                compile(Compilation::library(dotnet, cache, sources, references)?)
            }
            program => program,
        };
        let assembly = assembly.map_err(advise_on_unknown_names)?;
        assembly.warnings.lines().for_each(warn);
        Ok(EntryAssembly { path: assembly.path, _workspace: None })
    }
}

/// Whether the inputs are C# files, rather than a project or an assembly.
pub fn are_sources(inputs: &[PathBuf]) -> Result<bool> {
    Ok(matches!(Input::classify(inputs)?, Input::Sources(_)))
}

fn advise_on_unknown_names(error: Error) -> Error {
    let message = format!("{error:#}");
    if UNKNOWN_NAME_ERRORS.iter().any(|code| message.contains(code)) {
        return anyhow!("{message}\nIf a name is defined elsewhere, add its C# file, or its library with -r LIB.dll.");
    }
    error
}

fn project_in(folder: &Path) -> Result<PathBuf> {
    let mut projects = Vec::new();
    for extension in PROJECT_EXTENSIONS {
        projects.extend(files_in(folder, extension)?);
    }
    match projects.as_slice() {
        [project] => Ok(project.clone()),
        [] => {
            let solution = SOLUTION_EXTENSIONS.iter().find_map(|extension| files_in(folder, extension).ok()?.pop());
            let advice = solution.map_or("Give a project, or the C# files themselves.".into(), |solution| {
                advise_on_solution(&solution).to_string()
            });
            bail!("{} holds no project file. {advice}", folder.display())
        }
        several => {
            let list: String = several.iter().map(|project| format!("\n  {}", project.display())).collect();
            bail!("{} holds several projects; give one of them:{list}", folder.display())
        }
    }
}

/// Both kinds of solution have the paths of their projects in quotes.
fn advise_on_solution(solution: &Path) -> Error {
    let text = String::from_utf8_lossy(&fs::read(solution).unwrap_or_default()).replace('\\', "/");
    let projects = text.split('"').map(Path::new).filter(|path| has_extension(path, &PROJECT_EXTENSIONS));
    let list: String = projects.map(|project| format!("\n  {}", solution.with_file_name(project).display())).collect();
    let ending = if list.is_empty() { "" } else { ":" };
    anyhow!("{} is a solution; give the project that has the entry point{ending}{list}", solution.display())
}

/// The C# compiler takes a `#!` line only along with `#:` directives, which it would then ignore.
fn allow_shebangs(compilation: &mut Compilation, sources: &[PathBuf]) -> Result<()> {
    let read = |source: &PathBuf| Ok(String::from_utf8_lossy(&fs::read(source)?).into_owned());
    let texts = sources.iter().map(read).collect::<Result<Vec<_>>>()?;
    if !texts.iter().any(|text| text.trim_start_matches('\u{feff}').starts_with("#!")) {
        return Ok(());
    }
    let is_directive =
        |line: &str| line.trim_start().strip_prefix("#:").is_some_and(|name| name.starts_with(char::is_alphabetic));
    for (source, text) in sources.iter().zip(&texts) {
        if let Some(index) = text.trim_start_matches('\u{feff}').lines().position(is_directive) {
            let place = format!("{}:{}", source.display(), index + 1);
            bail!("{place}: kiln does not read `#:` directives; make a project with `dotnet project convert`");
        }
    }
    compilation.options.push("-features:FileBasedProgram".into());
    Ok(())
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|found| extensions.iter().any(|extension| found.eq_ignore_ascii_case(extension)))
}
