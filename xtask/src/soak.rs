//! Running sixteen busy threads for a long time.

use crate::commands::{built, release_kiln, run};
use anyhow::Result;
use std::path::PathBuf;
use std::process::Command;

#[derive(clap::Args)]
pub struct Options {
    #[arg(long, default_value_t = 600)]
    seconds: u32,
    /// The kiln to test [default: a release build]
    #[arg(long, value_name = "PATH")]
    kiln: Option<PathBuf>,
}

/// The program checks its own results and memory.
pub fn soak(options: &Options) -> Result<()> {
    let (kiln, executable) = (options.kiln.clone().map_or_else(release_kiln, Ok)?, built("soak")?);
    run(Command::new(kiln).args(["build", "tests/soak.cs", "--closed", "-o"]).arg(&executable))?;
    run(Command::new(executable).arg(options.seconds.to_string()))
}
