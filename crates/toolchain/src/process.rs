//! Running a tool to its end, or to kiln's.

use anyhow::{Context, Result, bail};
use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Output, Stdio};

/// What a tool printed, without the last line break.
pub(crate) struct Printed {
    pub stdout: String,
    pub stderr: String,
}

/// When the tool fails, the error is `failure` and then its standard error, or without any its standard output.
pub(crate) fn run(command: &mut Command, failure: &str) -> Result<Printed> {
    let output = execute(command)?;
    judge(command, &output, failure)
}

pub(crate) fn execute(command: &mut Command) -> Result<Output> {
    tracing::trace!(?command);
    let output = Guard::start().and_then(|guard| command.process_group(guard.group()).stdin(Stdio::null()).output());
    output.with_context(|| format!("cannot run {}", command.get_program().display()))
}

pub(crate) fn judge(command: &Command, output: &Output, failure: &str) -> Result<Printed> {
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim_end().to_owned();
    if output.status.success() {
        return Ok(Printed { stdout: text(&output.stdout), stderr: text(&output.stderr) });
    }
    let printed = text(if output.stderr.trim_ascii().is_empty() { &output.stdout } else { &output.stderr });
    if printed.is_empty() || output.status.code().is_none() {
        bail!("{} ended with {}\n{printed}", command.get_program().display(), output.status);
    }
    bail!("{failure}\n{}", printed.trim_start())
}

/// For a program that must stay in kiln's process group, to keep the terminal. It gets SIGTERM if kiln dies.
pub fn ending_with_parent(command: &mut Command) -> &mut Command {
    let ask = || Ok(rustix::process::set_parent_process_death_signal(Some(rustix::process::Signal::TERM))?);
    // SAFETY: the closure makes one system call, and neither allocates nor locks.
    unsafe { command.pre_exec(ask) }
}

/// The leader of a tool's process group. It ends the group if its input closes before it is dismissed, which happens
/// however kiln dies. A signal handler would miss SIGKILL, and a parent-death signal the tool's own children.
struct Guard(Child);

impl Guard {
    fn start() -> io::Result<Self> {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", "read -r dismissed || kill -TERM 0"]).env_clear().process_group(0);
        shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(Self)
    }

    fn group(&self) -> i32 {
        self.0.id().cast_signed()
    }
}

impl Drop for Guard {
    /// A server that the tool started, as csc does, stays for later builds.
    fn drop(&mut self) {
        if let Some(input) = &mut self.0.stdin {
            input.write_all(b"\n").ok();
        }
        self.0.wait().ok();
    }
}
