//! Making the profile of the class library that kiln carries.

use crate::commands::{built, cargo, release_kiln, root, run};
use crate::setup;
use anyhow::Result;
use kiln_toolchain::Dotnet;
use std::fs::File;
use std::process::Command;

pub fn library(dotnet: &Dotnet) -> Result<()> {
    setup::asp_net_core(dotnet)?;
    let (project, profile) = (root().join("crates/profile/training"), built("train/whole.profile")?);
    let mut build = Command::new(release_kiln()?);
    run(build
        .arg("build")
        .arg(project)
        .args(["--pgo", "--save-profile"])
        .arg(&profile)
        .arg("-o")
        .arg(built("train/program")?))?;
    run(cargo().args(["run", "--package", "kiln-profile", "--example", "distil"]).stdin(File::open(profile)?))
}
