//! The tests of the command line that are too slow for `cargo xtask test`, or need more tools.

use crate::commands::{cargo, debug_kiln, root, run};
use crate::{dist, setup};
use anyhow::{Context, Result};
use kiln_toolchain::Dotnet;
use std::process::Command;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Route {
    /// From what `cargo xtask dist` makes, with the NuGet package
    Archive,
    /// By `cargo install --locked --git`, from the last commit
    Git,
}

pub fn test(dotnet: &Dotnet, filter: Option<String>) -> Result<()> {
    setup::cmake()?;
    let feed = tempfile::tempdir()?;
    dist::pack(dotnet, &debug_kiln()?, feed.path())?;
    run(tests().args(["--ignored", "--skip", "distcc::"]).args(filter).env("KILN_FEED", feed.path()))
}

pub fn test_distcc() -> Result<()> {
    setup::distcc()?;
    run(tests().args(["--ignored", "distcc::"]))
}

pub fn test_installed(dotnet: &Dotnet, route: Route) -> Result<()> {
    setup::cmake()?;
    let (prefix, mut tests) = (tempfile::tempdir()?, tests());
    match route {
        Route::Archive => {
            let archive = dist::make(dotnet)?;
            let mut tar = Command::new("tar");
            run(tar.args(["--extract", "--strip-components=1", "--file"]).arg(&archive).arg("-C").arg(prefix.path()))?;
            tests.arg("msbuild::").env("KILN_FEED", archive.parent().context("the archive lies in a folder")?);
        }
        Route::Git => {
            let mut install = cargo();
            install.args(["install", "--locked", "--git", &format!("file://{}", root().display()), "kiln"]);
            // In a target folder that has been used, cargo takes another commit's crates to be up to date.
            run(install.arg("--root").arg(prefix.path()).arg("--target-dir").arg(prefix.path().join("target")))?;
        }
    }
    tests.env("KILN_UNDER_TEST", prefix.path().join("bin/kiln")).env("KILN_CACHE", prefix.path().join("cache"));
    run(tests.args(["--include-ignored", "a_new_console_project"]))
}

fn tests() -> Command {
    let mut tests = cargo();
    tests.args(["test", "--package", "kiln", "--test", "command_line", "--"]);
    tests
}
