//! Building a project with `dotnet build`.

use crate::cache::{Cache, Key, Workspace};
use crate::dotnet::Dotnet;
use crate::process::run;
use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};

/// A project's output. No other build changes it while the workspace is held.
pub struct BuiltProject {
    pub assembly: PathBuf,
    pub warnings: String,
    pub workspace: Workspace,
}

impl Dotnet {
    /// Builds in Release. What would go to `bin` and `obj` goes to the cache, so the project's folder stays as it is.
    pub fn build_project(&self, project: &Path, cache: &Cache) -> Result<BuiltProject> {
        let _span = tracing::info_span!("msbuild").entered();
        let path = project.canonicalize().with_context(|| format!("cannot read {}", project.display()))?;
        let workspace = cache.workspace(Key::new("project").path(&path).path(&self.sdk_dir))?;

        let mut build = self.command();
        // `global.json` is looked up from the current folder.
        build.current_dir(path.parent().unwrap_or(&path));
        build.arg("build").arg(Path::new(".").join(path.file_name().unwrap_or_default()));
        build.args(["-c", "Release", "-target:Build", "-nodeReuse:false"]);
        // The launcher and the audit of packages would each need a NuGet feed, and the executable uses neither.
        build.args(["-property:UseAppHost=false", "-property:NuGetAudit=false"]);
        build.arg(format!("-property:ArtifactsPath={}", escaped(&workspace.folder)));
        build.arg("-getProperty:TargetPath");
        let printed = run(&mut build, &format!("{} does not build; fix these errors:", project.display()))?;

        let assembly = PathBuf::from(printed.stdout.lines().last().unwrap_or_default());
        ensure!(
            assembly.is_file(),
            "{} does not build one assembly; give it a single <TargetFramework>, such as net10.0",
            project.display()
        );
        Ok(BuiltProject { assembly, warnings: printed.stderr, workspace })
    }
}

/// A path as the value of an MSBuild property, in which these characters have meanings.
fn escaped(path: &Path) -> String {
    let escape = |c: char| if "%$@';,?*\"".contains(c) { format!("%{:02X}", c as u32) } else { c.to_string() };
    path.to_string_lossy().chars().map(escape).collect()
}
