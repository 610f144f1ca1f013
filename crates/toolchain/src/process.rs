//! Running a tool to its end.

use anyhow::{Context, Result, bail};
use std::process::{Command, Stdio};

/// What a tool printed, without the last line break.
pub(crate) struct Printed {
    pub stdout: String,
    pub stderr: String,
}

/// When the tool fails, the error is `failure` and then its standard error, or without any its standard output.
pub(crate) fn run(command: &mut Command, failure: &str) -> Result<Printed> {
    tracing::trace!(?command);
    let output = command.stdin(Stdio::null()).output();
    let program = command.get_program().display();
    let output = output.with_context(|| format!("cannot run {program}"))?;
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim_end().to_owned();
    if output.status.success() {
        return Ok(Printed { stdout: text(&output.stdout), stderr: text(&output.stderr) });
    }
    let printed = text(if output.stderr.trim_ascii().is_empty() { &output.stdout } else { &output.stderr });
    if printed.is_empty() || output.status.code().is_none() {
        bail!("{program} ended with {}\n{printed}", output.status);
    }
    bail!("{failure}\n{}", printed.trim_start())
}
