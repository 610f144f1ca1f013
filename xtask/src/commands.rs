//! Running other programs from the root of the repository.

use anyhow::{Context, Result, ensure};
use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies in the repository")
}

pub fn cargo() -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    // `cargo run` describes xtask in these. Build scripts that watch them would make cargo build everything twice.
    for (name, _) in env::vars_os() {
        if name.to_str().is_some_and(|name| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_")) {
            cargo.env_remove(name);
        }
    }
    cargo
}

/// Runs a command in view of the user.
pub fn run(command: &mut Command) -> Result<()> {
    let words: Vec<_> = [command.get_program()].into_iter().chain(command.get_args()).collect();
    let line = words.join(" ".as_ref()).to_string_lossy().into_owned();
    eprintln!("$ {line}");
    let status = command.current_dir(root()).status().with_context(|| format!("cannot run `{line}`"))?;
    ensure!(status.success(), "`{line}` ended with {status}");
    Ok(())
}

/// Builds kiln with optimisation, and returns its path.
pub fn release_kiln() -> Result<PathBuf> {
    run(cargo().args(["build", "--release", "--package", "kiln"]))?;
    built("release/kiln")
}

/// Builds kiln as the tests do, and returns its path.
pub fn debug_kiln() -> Result<PathBuf> {
    run(cargo().args(["build", "--package", "kiln"]))?;
    built("debug/kiln")
}

/// A path in the target folder.
pub fn built(path: &str) -> Result<PathBuf> {
    Ok(env::current_exe()?.ancestors().nth(2).context("xtask runs from a target folder")?.join(path))
}
