//! Running an executable on another machine than this one, through qemu-user.

use anyhow::{Context, Result, ensure};
use kiln_toolchain::{Cxx, Target, find_program};
use std::path::Path;
use std::process::Command;

/// `model` is one of qemu's processors. Without one, this machine runs what it can.
pub fn command(executable: &Path, target: Target, model: Option<&str>) -> Result<Command> {
    if !target.is_foreign() && model.is_none() {
        return Ok(Command::new(executable));
    }
    let name = if target.is_arm() { "qemu-aarch64" } else { "qemu-x86_64" };
    let mut qemu =
        Command::new(find_program(name).with_context(|| format!("{name} was not found; install qemu-user"))?);
    qemu.args(model.iter().flat_map(|model| ["-cpu", model]));
    if target.is_foreign() {
        let found = Cxx::for_target(target)?.command().arg("-print-file-name=libc.so.6").output()?;
        ensure!(found.status.success(), "the C++ compiler has no C library for {}", target.triple());
        let library = Path::new(str::from_utf8(&found.stdout)?.trim()).canonicalize()?;
        qemu.arg("-L").arg(library.ancestors().nth(2).context("the C library lies in ROOT/lib")?);
    }
    qemu.arg(executable);
    Ok(qemu)
}
