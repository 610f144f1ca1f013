//! Playing the sample game on a virtual display, and comparing its frame with `dotnet`'s.

use crate::commands::{cargo, root, run};
use crate::setup;
use anyhow::{Result, ensure};
use kiln_toolchain::{Cache, Compilation, Dotnet};
use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs;
use std::process::Command;

const SAMPLE: &str = "samples/invaders.cs";
const FRAMES: &str = "900";

pub fn compare(dotnet: &Dotnet) -> Result<()> {
    setup::virtual_display()?;
    let (folder, cache) = (root().join("target/game"), Cache::open()?);
    let executable = folder.join("invaders");
    run(cargo().args(["run", "--package", "kiln", "--", "build", SAMPLE, "-o"]).arg(&executable))?;
    let assembly = Compilation::program(dotnet, &cache, &[root().join(SAMPLE)], &[])?.run(dotnet, &cache)?.path;

    let play = |program: &[&OsStr], picture: &str| -> Result<Vec<u8>> {
        let (mut display, picture) = (Command::new("xvfb-run"), folder.join(picture));
        display.env("SDL_VIDEODRIVER", "x11").args(["--auto-servernum", "--server-args=-screen 0 640x480x24"]);
        run(display.args(program).arg(FRAMES).arg(&picture))?;
        Ok(fs::read(picture)?)
    };
    let expected = play(&[dotnet.command().get_program(), assembly.as_ref()], "dotnet.ppm")?;
    let actual = play(&[executable.as_ref()], "kiln.ppm")?;
    ensure!(expected.rchunks(3).collect::<HashSet<_>>().len() > 8, "the frame in {} is blank", folder.display());
    ensure!(actual == expected, "the two frames in {} differ", folder.display());
    println!("Frame {FRAMES} is the same. Both pictures are in {}.", folder.display());
    Ok(())
}
