//! Compiling a sample, and running it beside `dotnet`.

use crate::commands::{release_kiln, root, run};
use crate::measure::{measure, stripped_kilobytes};
use anyhow::{Result, ensure};
use kiln_toolchain::{Cache, Compilation, Dotnet};
use std::process::Command;

const SAMPLE: &str = "samples/orders.cs";

pub fn show(dotnet: &Dotnet) -> Result<()> {
    let kiln = release_kiln()?;
    let executable = kiln.with_file_name("orders");
    run(Command::new(kiln).args(["build", SAMPLE, "-o"]).arg(&executable))?;
    let cache = Cache::open()?;
    let assembly = Compilation::program(dotnet, &cache, &[root().join(SAMPLE)], &[])?.run(dotnet, &cache)?;

    let on_dotnet = measure(dotnet.command().arg(assembly.path))?;
    let native = measure(&mut Command::new(&executable))?;
    for (name, result) in [("dotnet", &on_dotnet), ("kiln", &native)] {
        let (milliseconds, megabytes) = (result.elapsed.as_secs_f64() * 1e3, result.peak_kilobytes / 1024);
        println!("\n--- {name}: {milliseconds:.1} ms, {megabytes} MB of memory\n{}", result.stdout.trim_end());
    }
    ensure!(native.stdout == on_dotnet.stdout, "the two outputs differ");
    println!("\nThe outputs are the same. The executable is {} KB stripped.", stripped_kilobytes(&executable)?);
    Ok(())
}
