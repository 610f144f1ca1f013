//! Child processes that end, with their own children, when they are dropped.

use anyhow::{Context, Result};
use tokio::process::{Child, Command};

pub struct Process {
    pub child: Child,
    /// The child's id, which is also that of the group that it leads, once it has one.
    group: libc::pid_t,
}

impl Process {
    /// Takes the command, so that its copies of the child's pipes are closed.
    pub fn spawn(mut command: Command) -> Result<Self> {
        let child = command.kill_on_drop(true).spawn();
        let child = child.with_context(|| format!("cannot run {}", command.as_std().get_program().display()))?;
        let group = child.id().context("a new process has no id")?.try_into()?;
        Ok(Self { child, group })
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // SAFETY: kill has no preconditions. Without such a group it does nothing.
        unsafe { libc::kill(-self.group, libc::SIGKILL) };
    }
}

/// Makes this process lead a group, which the children that it starts from now on are in.
pub fn lead_group() {
    // SAFETY: setpgid has no preconditions.
    unsafe { libc::setpgid(0, 0) };
}
