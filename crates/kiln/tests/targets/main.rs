//! `--lib`, `--static`, `--cpu` and `--target`. The tests that are ignored need qemu, and `cargo xtask targets` runs them.

mod library;
#[path = "../programs/machines.rs"]
mod machines;
mod processors;
mod static_linking;

use anyhow::{Result, ensure};
use std::path::{Path, PathBuf};
use std::process::Command;

fn source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/targets").join(name)
}

fn build(folder: &Path, input: &Path, options: &[&str]) -> Command {
    let mut kiln = Command::new(env!("CARGO_BIN_EXE_kiln"));
    kiln.current_dir(folder).arg("build").arg(input).args(options);
    kiln
}

/// Gives the standard output.
fn succeed(command: &mut Command) -> Result<String> {
    let output = command.output()?;
    ensure!(output.status.success(), "{command:?}: {}\n{}", output.status, String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}

/// The command must exit 1, and say `expected`.
fn refuse(command: &mut Command, expected: &str) -> Result<()> {
    let output = command.output()?;
    let message = String::from_utf8(output.stderr)?;
    ensure!(output.status.code() == Some(1) && message.contains(expected), "{command:?}: {}\n{message}", output.status);
    Ok(())
}
