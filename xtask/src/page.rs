//! The explorer's page, which is in TypeScript.

use crate::commands::{debug_kiln, run};
use crate::setup;
use anyhow::{Context, Result};
use std::env;
use std::process::Command;

/// Runs the type checker and the linter, and fails if the bundled assets are out of date.
pub fn check() -> Result<()> {
    run(&mut script("check")?)
}

pub fn test_in_browser() -> Result<()> {
    run(script("test")?.env("KILN", debug_kiln()?).env("CHROMIUM", setup::chromium()?))
}

/// One of the scripts in `package.json`, once the packages are installed.
fn script(name: &str) -> Result<Command> {
    let npm = setup::npm()?;
    // npm finds Node.js on PATH, which the tool folder need not be on.
    let path = env::var_os("PATH").unwrap_or_default();
    let path = env::join_paths(env::split_paths(&path).chain([npm.parent().context("npm lies in a folder")?.into()]))?;
    let npm = |arguments: &[&str]| {
        let mut command = Command::new(&npm);
        command.env("PATH", &path).args(["--prefix", "crates/explorer/page"]).args(arguments);
        command
    };
    run(&mut npm(&["ci", "--ignore-scripts", "--prefer-offline", "--no-audit", "--no-fund"]))?;
    Ok(npm(&["run", name]))
}
