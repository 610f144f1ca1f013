//! The views of small programs, and whole programs decompiled, compiled again and compared with the originals.
//!
//! The conformance programs and the core library are ignored tests, which `cargo xtask conformance` runs.

mod damage;
mod fixtures;
mod programs;
mod views;

use std::process::ExitCode;

use anyhow::Result;
use libtest_mimic::{Arguments, Trial};

fn main() -> Result<ExitCode> {
    let trials = [views::trials(), damage::trials(), programs::trials()?].into_iter().flatten().collect();
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}

fn trial(name: impl Into<String>, test: impl FnOnce() -> Result<()> + Send + 'static) -> Trial {
    Trial::test(name, || test().map_err(|error| format!("{error:#}").into()))
}

/// A trial for each function, named after it.
macro_rules! trials {
    ($($test:ident),* $(,)?) => { vec![$(crate::trial(stringify!($test), $test)),*] };
}
use trials;
