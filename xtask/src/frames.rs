//! Comparing the frame times of `bench/frames` on kiln and on CoreCLR.

use crate::bench::assembly_of;
use crate::commands::{built, release_kiln, root, run};
use crate::measure::measure;
use anyhow::{Result, ensure};
use kiln_toolchain::Dotnet;
use std::process::Command;

const FIGURES: [&str; 6] = ["median_us", "p99_us", "p999_us", "worst_us", "total_us", "paused_us"];

pub fn compare(dotnet: &Dotnet) -> Result<()> {
    let (assembly, executable) =
        (assembly_of(dotnet, &root().join("bench/frames/frame-loop.cs"))?, built("frames/loop")?);
    run(Command::new(release_kiln()?).arg("build").arg(&assembly).arg("-o").arg(&executable))?;
    let (coreclr, kiln) = (measure(dotnet.command().arg(&assembly))?, measure(&mut Command::new(executable))?);
    ensure!(kiln.stdout == coreclr.stdout, "kiln gave {} and CoreCLR {}", kiln.stdout, coreclr.stdout);
    println!("{:12}{:>12}{:>12}{:>8}", "", "CoreCLR", "kiln", "ratio");
    let print = |name: &str, theirs: f64, ours: f64| println!("{name:12}{theirs:12}{ours:12}{:8.2}", theirs / ours);
    for name in FIGURES {
        print(name, coreclr.figure(name)?, kiln.figure(name)?);
    }
    print("peak_kb", coreclr.peak_kilobytes as f64, kiln.peak_kilobytes as f64);
    Ok(())
}
