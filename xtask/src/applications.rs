//! Comparing the projects in `tests/applications` with `dotnet`: F#, Visual Basic and ASP.NET Core.

use crate::commands::{debug_kiln, root, run};
use crate::setup;
use anyhow::{Context, Result, ensure};
use kiln_toolchain::{Cache, Dotnet, ProjectBuild};
use std::path::Path;
use std::process::{Command, Stdio};

const PROJECTS: [&str; 3] = ["fsharp/Tour.fsproj", "visual-basic/Tour.vbproj", "web/Shop.csproj"];

#[derive(clap::Args)]
pub struct Options {
    /// Only the projects whose path contains this text
    filter: Option<String>,
    /// Build without optimisation, which is several times quicker
    #[arg(long)]
    dev: bool,
}

pub fn compare(dotnet: &Dotnet, options: &Options) -> Result<()> {
    let filter = options.filter.as_deref().unwrap_or_default();
    let chosen: Vec<_> = PROJECTS.into_iter().filter(|name| name.contains(filter)).collect();
    ensure!(!chosen.is_empty(), "no project's path contains {filter}; they are {}", PROJECTS.join(", "));
    setup::asp_net_core(dotnet)?;
    let (kiln, cache) = (debug_kiln()?, Cache::open()?);
    for name in chosen {
        let project = root().join("tests/applications").join(name);
        let executable = root().join("target/applications").join(name).with_extension("");
        let folder = project.parent().context("a project lies in a folder")?;
        let assembly = ProjectBuild::new(&project, false, false, dotnet, &cache)?.run()?.path;
        let expected = printed(dotnet.command().arg(assembly), folder)?;
        let mut build = Command::new(&kiln);
        run(build.arg("build").arg(&project).arg("-o").arg(&executable).args(options.dev.then_some("--dev")))?;
        let actual = printed(&mut Command::new(&executable), folder)?;
        let lines = similar::TextDiff::from_lines(&expected, &actual);
        ensure!(actual == expected, "{name} differs:\n{}", lines.unified_diff().header("dotnet", "kiln"));
        println!("{name} prints the same {} lines as on dotnet.", actual.lines().count());
    }
    Ok(())
}

fn printed(program: &mut Command, folder: &Path) -> Result<String> {
    let output = program.current_dir(folder).stderr(Stdio::inherit()).output()?;
    ensure!(output.status.success(), "{program:?} ended with {}", output.status);
    Ok(String::from_utf8(output.stdout)?)
}
