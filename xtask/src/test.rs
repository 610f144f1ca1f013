//! The checks and tests.

use crate::commands::{cargo, run};
use crate::{page, setup};
use anyhow::Result;
use kiln_toolchain::{Dotnet, Target};
use std::process::Command;

#[derive(clap::Args)]
pub struct Conformance {
    /// Only the programs whose path contains this text
    filter: Option<String>,
    /// Only these modes
    #[arg(long, value_delimiter = ',', default_value = "dev,clang,gcc,stress,interpreted,decompiled")]
    mode: Vec<String>,
}

/// The C# analysers and the C++ warnings are tests, in the `overlay`, `weaver` and `driver` crates.
pub fn everything(dotnet: &Dotnet) -> Result<()> {
    run(cargo().args(["fmt", "--all", "--check"]))?;
    let format = ["format", "whitespace", ".", "--folder", "--verify-no-changes", "--include"];
    run(dotnet.command().args(format).args(["overlay/", "samples/", "weaver/", "crates/profile/training/"]))?;
    run(Command::new(setup::program("shellcheck")?).args([".ci/run", "weaver/csc.sh"]))?;
    page::check()?;
    setup::cmake()?;
    run(cargo().args(["clippy", "--workspace", "--all-targets", "--", "--deny", "warnings"]))?;
    setup::program("gdb")?;
    run(cargo().args(["test", "--workspace", "--no-fail-fast"]))
}

pub fn views(filter: Option<String>) -> Result<()> {
    run(cargo().args(["test", "--package", "kiln", "--test", "views", "--", "--include-ignored"]).args(filter))
}

pub fn targets() -> Result<()> {
    setup::clang()?;
    Target::ALL.into_iter().try_for_each(setup::target)?;
    run(cargo().args(["test", "--package", "kiln", "--test", "targets", "--", "--include-ignored"]))
}

pub fn conformance(selection: &Conformance) -> Result<()> {
    let has_mode = |part| selection.mode.iter().any(|mode| mode.contains(part));
    if has_mode("clang") || has_mode("ubsan") {
        setup::clang()?;
    }
    for (_, target) in [("baseline", Target::X64), ("arm64", Target::ARM64)].into_iter().filter(|it| has_mode(it.0)) {
        setup::target(target)?;
    }
    let (decompiled, builds): (Vec<_>, Vec<_>) =
        selection.mode.iter().map(String::as_str).partition(|&mode| mode == "decompiled");
    if !builds.is_empty() {
        let mut test = cargo();
        test.args(["test", "--package", "kiln", "--test", "programs", "--"]).args(&selection.filter);
        run(test.env("KILN_TEST_MODES", builds.join(",")))?;
    }
    if !decompiled.is_empty() {
        let test = ["test", "--package", "kiln-decompile", "--test", "decompile", "--", "--include-ignored"];
        run(cargo().args(test).args(&selection.filter))?;
    }
    Ok(())
}
