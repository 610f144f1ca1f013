//! How long a small edit takes to reach a new executable, and how long hello world takes to start.

use crate::commands::{release_kiln, root};
use crate::measure::{Measurement, measure, stripped_kilobytes};
use anyhow::{Context, Result, ensure};
use kiln_toolchain::{Cache, Compilation, Dotnet};
use std::fs;
use std::path::Path;
use std::process::Command;

const SAMPLE: &str = "samples/orders.cs";

/// Each replaces one text of the sample with another.
const EDITS: [(&str, &str, &str); 5] = [
    ("nothing", "", ""),
    ("a constant", "200_000", "300_000"),
    ("a new literal", "\ntry\n", "\nConsole.WriteLine(\"Checking\");\ntry\n"),
    ("a new lambda", ".GroupBy(", ".Where(order => order.Cents > 500).GroupBy("),
    ("a new type", "\nenum Region", "\nConsole.WriteLine(new Note(3)); record Note(int Number);\nenum Region"),
];

const USINGS: &str = "global using System; global using System.Collections.Generic; global using System.Linq; \
                      global using System.Threading.Tasks;";

pub fn report(dotnet: &Dotnet) -> Result<()> {
    let (kiln, scratch) = (release_kiln()?, tempfile::tempdir()?);
    let (folder, original) = (scratch.path(), fs::read_to_string(root().join(SAMPLE))?);
    let build = |text: &str, options: &[&str]| {
        fs::write(folder.join("app.cs"), text)?;
        let mut command = Command::new(&kiln);
        measure(
            command.current_dir(folder).env("KILN_CACHE", folder).args(["build", "app.cs", "--timings"]).args(options),
        )
    };

    let hello = fs::read_to_string(root().join("samples/hello.cs"))?;
    build(&hello, &[])?;
    report_start(dotnet, &folder.join("app.cs"), &folder.join("app"))?;

    fs::write(folder.join("app.cs"), &original)?;
    let csc = cold_csc_seconds(dotnet, folder)?;
    println!("A cold `dotnet csc.dll` on {SAMPLE}: {csc:.2} s\n");
    println!("{:9}{:16}{:>8}{:>12}  C++", "profile", "edit", "seconds", "times csc");
    for (profile, options) in [("--dev", &["--dev"][..]), ("release", &[])] {
        let print = |edit: &str, build: Measurement| {
            let seconds = build.elapsed.as_secs_f64();
            let units = build.stderr.lines().find_map(|line| line.split_once("c++, ")).map_or("", |(_, units)| units);
            println!("{profile:9}{edit:16}{seconds:8.2}{:12.1}  {units}", seconds / csc);
        };
        print("(first build)", build(&original, options)?);
        for (edit, old, new) in EDITS {
            ensure!(original.contains(old), "{SAMPLE} no longer has {old:?}");
            print(edit, build(&original.replacen(old, new, 1), options).context(edit)?);
        }
    }
    Ok(())
}

fn report_start(dotnet: &Dotnet, source: &Path, executable: &Path) -> Result<()> {
    const RUNS: usize = 50;
    let cache = Cache::open()?;
    let assembly = Compilation::program(dotnet, &cache, &[source.to_owned()], &[])?.run(dotnet, &cache)?.path;
    let on_dotnet = best_seconds(dotnet.command().arg(assembly), RUNS)?;
    let native = best_seconds(&mut Command::new(executable), RUNS)?;
    println!(
        "Hello world: {} KB stripped; {:.2} ms against {:.1} ms on dotnet, which is {:.0}x",
        stripped_kilobytes(executable)?,
        native * 1e3,
        on_dotnet * 1e3,
        on_dotnet / native
    );
    Ok(())
}

/// Without the compiler server, and without the source generators that kiln also runs.
fn cold_csc_seconds(dotnet: &Dotnet, folder: &Path) -> Result<f64> {
    fs::write(folder.join("usings.cs"), USINGS)?;
    let mut csc = dotnet.command();
    csc.current_dir(folder).arg(dotnet.roslyn_dir().join("csc.dll"));
    csc.args(["-nologo", "-noconfig", "-optimize", "app.cs", "usings.cs"]);
    let references = dotnet.reference_assemblies()?;
    best_seconds(csc.args(references.iter().map(|path| format!("-reference:{}", path.display()))), 5)
}

/// Other work on the machine adds whole time slices, which would swamp a run of a millisecond.
fn best_seconds(command: &mut Command, runs: usize) -> Result<f64> {
    (0..runs).try_fold(f64::INFINITY, |best, _| Ok(best.min(measure(command)?.elapsed.as_secs_f64())))
}
