//! Compiling the SDK's C# compiler, and comparing what it writes, and how fast, with `dotnet csc.dll`.

use crate::commands::{built, release_kiln, root};
use crate::measure::measure;
use anyhow::{Result, ensure};
use kiln_toolchain::{Dotnet, files_in};
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

const PROGRAMS: [&str; 3] = ["samples", "tests/programs/language", "tests/programs/pitfalls"];
const USINGS: [&str; 6] =
    ["System", "System.Collections.Generic", "System.IO", "System.Linq", "System.Threading", "System.Threading.Tasks"];

pub fn compare(dotnet: &Dotnet) -> Result<()> {
    let (assembly, native) = (dotnet.roslyn_dir().join("csc.dll"), built("roslyn/csc")?);
    let build = measure(Command::new(release_kiln()?).arg("build").arg(&assembly).arg("-o").arg(&native))?;
    println!("Built {} in {:.0?}, with at most {} MB", native.display(), build.elapsed, build.peak_kilobytes / 1000);

    let scratch = tempfile::tempdir()?;
    fs::write(scratch.path().join("usings.cs"), USINGS.map(|name| format!("global using {name};\n")).concat())?;
    let references = files_in(&dotnet.reference_pack, "dll")?;
    let compile = |csc: &mut Command, source: &Path| -> Result<(Duration, [Vec<u8>; 3])> {
        csc.current_dir(&scratch).args(["-noconfig", "-deterministic", "-optimize", "-unsafe", "-debug:portable"]);
        csc.args(references.iter().map(|path| format!("-r:{}", path.display())));
        let run = measure(csc.args(["-nullable:enable", "-out:program.dll", "usings.cs"]).arg(source))?;
        let take = |name: &str| -> Result<_> {
            let path = scratch.path().join(name);
            Ok(fs::read(&path).and_then(|bytes| fs::remove_file(&path).map(|()| bytes))?)
        };
        Ok((run.elapsed, [take("program.dll")?, take("program.pdb")?, run.stdout.into_bytes()]))
    };
    let mut times = Vec::new();
    for folder in PROGRAMS {
        for source in files_in(&root().join(folder), "cs")? {
            let (theirs, expected) = compile(dotnet.command().arg(&assembly), &source)?;
            let (ours, actual) = compile(&mut Command::new(&native), &source)?;
            ensure!(actual == expected, "the two compilers differ on {}", source.display());
            times.push((theirs.div_duration_f64(ours), theirs, ours));
        }
    }
    times.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (lowest, (median, theirs, ours)) = (times[0].0, times[times.len() / 2]);
    println!("Assemblies, PDBs and messages are the same for {} programs.", times.len());
    println!("The median is {median:.1}x faster ({ours:.0?} against {theirs:.0?}), and the lowest {lowest:.1}x.");
    Ok(())
}
