//! From what the user named to the program's assembly.

use crate::Options;
use anyhow::{Context, Error, Result, anyhow, bail};
use kiln_toolchain::{Cache, Compilation, Dotnet, ProjectBuild, Workspace, files_in};
use std::fs;
use std::path::{Path, PathBuf};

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
        } else if has_extension(other, &["sln", "slnx"]) {
            bail!("{} is a solution; give the project that has the entry point", other.display())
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
        [] => bail!("{} holds no project file; give a project, or the C# files themselves", folder.display()),
        several => {
            let list: String = several.iter().map(|project| format!("\n  {}", project.display())).collect();
            bail!("{} holds several projects; give one of them:{list}", folder.display())
        }
    }
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|found| extensions.iter().any(|extension| found.eq_ignore_ascii_case(extension)))
}
