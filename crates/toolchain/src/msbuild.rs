//! Building a project with `dotnet build`.

use crate::cache::{Cache, Key, Workspace};
use crate::dotnet::Dotnet;
use crate::process::{execute, judge};
use crate::roslyn::Assembly;
use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Imported into every project, to keep the cache's path out of its assembly.
const PATH_MAP_TARGETS: &str = include_str!("path_map.targets");

/// Exists while MSBuild runs, and after it is killed. It goes by dates, so it would trust a file that it half wrote.
const UNFINISHED: &str = "unfinished";

/// A project's output. No other build changes it while the workspace is held.
pub struct BuiltProject {
    pub assembly: PathBuf,
    pub warnings: String,
    pub workspace: Workspace,
}

/// Builds in Release. What would go to `bin` and `obj` goes to the cache, so the project's folder stays as it is.
pub struct ProjectBuild<'a> {
    pub project: &'a Path,
    command: Command,
    workspace: Workspace,
}

impl<'a> ProjectBuild<'a> {
    /// `trims_paths` leaves each project's folder out of the paths in its assembly and PDB.
    /// `keeps_variables` leaves each local variable in the IL for a debugger to find.
    pub fn new(
        project: &'a Path,
        trims_paths: bool,
        keeps_variables: bool,
        dotnet: &Dotnet,
        cache: &Cache,
    ) -> Result<Self> {
        let path = project.canonicalize().with_context(|| format!("cannot read {}", project.display()))?;
        let workspace = cache.workspace(
            Key::new("project").path(&path).path(&dotnet.sdk_dir).bytes([trims_paths.into(), keeps_variables.into()]),
        )?;
        if workspace.folder.join(UNFINISHED).exists() {
            fs::remove_dir_all(&workspace.folder).and_then(|()| fs::create_dir(&workspace.folder))?;
        }

        let mut command = dotnet.command();
        // `global.json` is looked up from the current folder.
        command.current_dir(path.parent().unwrap_or(&path));
        command.arg("build").arg(Path::new(".").join(path.file_name().unwrap_or_default()));
        command.args(["-c", "Release", "-target:Build", "-nodeReuse:false", "-getProperty:TargetPath"]);
        // The launcher and the audit of packages would each need a NuGet feed, and the executable uses neither.
        command.args(["-property:UseAppHost=false", "-property:NuGetAudit=false"]);
        command.arg(property("ArtifactsPath", &workspace.folder));
        let targets = cache.file("targets", "path_map.targets", PATH_MAP_TARGETS.as_bytes())?;
        command.arg(property("CustomAfterDirectoryBuildTargets", &targets));
        command.arg(format!("-property:KilnTrimPaths={trims_paths}"));
        command.args(keeps_variables.then_some("-property:DebugSymbols=true"));
        Ok(Self { project, command, workspace })
    }

    /// The project's own folder in the cache.
    pub fn folder(&self) -> &Path {
        &self.workspace.folder
    }

    /// From now on, `program` compiles each project's C# in place of csc, with this variable in its environment.
    pub fn use_compiler(&mut self, program: &Path, artifacts: &Path, (variable, value): (&str, &Path)) {
        self.command.arg(property("CscToolPath", program.parent().unwrap_or(program)));
        self.command.arg(property("CscToolExe", Path::new(program.file_name().unwrap_or_default())));
        // Of two values for a property, MSBuild takes the later.
        self.command.arg(property("ArtifactsPath", artifacts)).env(variable, value);
    }

    pub fn run(&mut self) -> Result<Assembly> {
        let _span = tracing::info_span!("msbuild").entered();
        let project = self.project.display();
        let unfinished = self.workspace.folder.join(UNFINISHED);
        fs::write(&unfinished, "").with_context(|| format!("cannot write to {}", self.workspace.folder.display()))?;
        let output = execute(&mut self.command)?;
        if output.status.code().is_some() {
            fs::remove_file(unfinished)?;
        }
        let printed = judge(&self.command, &output, &format!("{project} does not build; fix these errors:"))?;
        let path = PathBuf::from(printed.stdout.lines().last().unwrap_or_default());
        ensure!(
            path.is_file(),
            "{project} does not build one assembly; give it a single <TargetFramework>, such as net10.0"
        );
        Ok(Assembly { path, warnings: printed.stderr })
    }

    pub fn finish(self, Assembly { path, warnings }: Assembly) -> BuiltProject {
        BuiltProject { assembly: path, warnings, workspace: self.workspace }
    }
}

/// The option that sets an MSBuild property, in whose value these characters have meanings.
fn property(name: &str, path: &Path) -> String {
    let escape = |c: char| if "%$@';,?*\"".contains(c) { format!("%{:02X}", c as u32) } else { c.to_string() };
    format!("-property:{name}={}", path.to_string_lossy().chars().map(escape).collect::<String>())
}
