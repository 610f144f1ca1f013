//! Compiling the SDK's C# compiler, and comparing what it writes, and how fast, with `dotnet csc.dll`.

use crate::commands::{built, release_kiln, root};
use crate::measure::{measure, median};
use anyhow::{Result, ensure};
use kiln_toolchain::{Dotnet, files_in};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;

const PROGRAMS: [&str; 2] = ["tests/programs/language", "tests/programs/pitfalls"];
const USINGS: [&str; 6] =
    ["System", "System.Collections.Generic", "System.IO", "System.Linq", "System.Threading", "System.Threading.Tasks"];
/// The large input has these workloads so many times over.
const WORKLOADS: [&str; 3] = ["bench/abstractions", "bench/applications", "bench/compute"];
const COPIES: usize = 10;
const WARM_UP_RUNS: usize = 12;

#[derive(clap::Args)]
pub struct Options {
    /// Compare the compiler that an earlier run built
    #[arg(long)]
    reuse: bool,
}

pub fn compare(dotnet: &Dotnet, options: &Options) -> Result<()> {
    let (assembly, native) = (dotnet.roslyn_dir().join("csc.dll"), built("roslyn/csc")?);
    if !options.reuse {
        let mut kiln = Command::new(release_kiln()?);
        let build = measure(kiln.args(["build", "--timings"]).arg(&assembly).arg("-o").arg(&native))?;
        println!("{}Built in {:.0?}, with at most {} MB", build.stderr, build.elapsed, build.peak_kilobytes / 1000);
    }
    let race = Race { dotnet, assembly, native, references: dotnet.reference_assemblies()?, folder: TempDir::new()? };
    fs::write(race.folder.path().join("usings.cs"), USINGS.map(|name| format!("global using {name};\n")).concat())?;
    race.on_small_programs()?;
    race.against_a_warm_server()
}

struct Race<'a> {
    dotnet: &'a Dotnet,
    assembly: PathBuf,
    native: PathBuf,
    references: Vec<PathBuf>,
    folder: TempDir,
}

impl Race<'_> {
    fn on_small_programs(&self) -> Result<()> {
        let mut ratios = Vec::new();
        for folder in PROGRAMS {
            for source in files_in(&root().join(folder), "cs")? {
                let [theirs, ours] = self.both(&[], &[source])?;
                ratios.push(theirs / ours);
            }
        }
        println!("Assemblies, PDBs and messages are the same for {} programs.", ratios.len());
        let lowest = ratios.iter().copied().fold(f64::INFINITY, f64::min);
        println!("The median is {:.1}x faster than `dotnet csc.dll`, and the lowest {lowest:.1}x.", median(ratios));
        Ok(())
    }

    fn against_a_warm_server(&self) -> Result<()> {
        let (mut sources, mut lines) = (vec![root().join("bench/Harness.cs"), "-target:library".into()], 0);
        for folder in WORKLOADS.repeat(COPIES) {
            for workload in files_in(&root().join(folder), "cs")? {
                let (text, copy) = (fs::read_to_string(workload)?, format!("Copy{}", sources.len()));
                lines += text.lines().count();
                sources.push(Path::new(&copy).with_extension("cs"));
                fs::write(self.folder.path().join(&sources[sources.len() - 1]), format!("namespace {copy};\n{text}"))?;
            }
        }
        let server = [&format!("-shared:kiln-roslyn-{}", std::process::id()), "-keepalive:20"];
        let times = (0..WARM_UP_RUNS + 5).map(|_| self.both(&server, &sources)).collect::<Result<Vec<_>>>()?;
        let [theirs, ours] = [0, 1].map(|side| median(times[WARM_UP_RUNS..].iter().map(|pair| pair[side]).collect()));
        println!("{lines} lines take {ours:.2} s, and {theirs:.2} s on a warm server: {:.2}x.", theirs / ours);
        Ok(())
    }

    /// The seconds that `dotnet csc.dll` and the native compiler take to write the same.
    fn both(&self, dotnet_options: &[&str], sources: &[PathBuf]) -> Result<[f64; 2]> {
        let (theirs, expected) =
            self.compile(self.dotnet.command().arg(&self.assembly).args(dotnet_options), sources)?;
        let (ours, actual) = self.compile(&mut Command::new(&self.native), sources)?;
        ensure!(actual == expected, "the two compilers differ on {}", sources[0].display());
        Ok([theirs, ours])
    }

    fn compile(&self, csc: &mut Command, sources: &[PathBuf]) -> Result<(f64, [Vec<u8>; 3])> {
        csc.current_dir(&self.folder).args(["-noconfig", "-deterministic", "-optimize", "-unsafe", "-debug:portable"]);
        csc.args(self.references.iter().map(|path| format!("-r:{}", path.display())));
        let run = measure(csc.args(["-nologo", "-nullable:enable", "-out:program.dll", "usings.cs"]).args(sources))?;
        let take = |name: &str| -> Result<_> {
            let path = self.folder.path().join(name);
            Ok(fs::read(&path).and_then(|bytes| fs::remove_file(&path).map(|()| bytes))?)
        };
        // On `dotnet` too, the order of some warnings changes from run to run.
        let mut messages: Vec<_> = run.stdout.lines().collect();
        messages.sort_unstable();
        Ok((run.elapsed.as_secs_f64(), [take("program.dll")?, take("program.pdb")?, messages.join("\n").into_bytes()]))
    }
}
