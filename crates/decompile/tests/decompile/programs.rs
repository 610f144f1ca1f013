//! Whole assemblies: every method has both views, and the legal C# behaves as the original does.

use std::path::Path;

use anyhow::{Result, ensure};
use kiln_decompile::{Decompiler, Names, Subject};
use kiln_toolchain::{Cache, files_in};
use kiln_types::Assembly;
use libtest_mimic::Trial;

use crate::fixtures::{Build, UNIVERSE, compile, fixture, load, repository, run};
use crate::trial;

/// The conformance programs that are tested by default.
const SAMPLED: [&str; 3] = ["language/async-await", "language/exception-filters", "language/records-patterns-spans"];

/// The programs that print what legal C# has to change: the compiler's names, and members' flags and attributes.
const SELF_DESCRIBING: [&str; 3] = ["dynamic/", "runtime/constant-reflection", "runtime/type-names"];

/// The programs with IL that lowered C# lacks: `arglist`, a bare `ldvirtftn`, calls that must not grow the stack, and
/// calls of a library's `init` accessors.
const BEYOND_CSHARP: [&str; 3] = ["inline-il/opcodes", "inline-il/tail-calls", "library/json-source-generated"];

pub fn trials() -> Result<Vec<Trial>> {
    let mut folders = vec![repository().join("samples/explorer")];
    for entry in std::fs::read_dir(repository().join("tests/programs"))? {
        folders.push(entry?.path());
    }
    folders.sort();
    let mut trials = vec![trial("core_library", core_library).with_ignored_flag(true)];
    for build in [Build::Release, Build::Debug] {
        trials.push(trial(format!("{build:?}::structured").to_lowercase(), move || {
            check(&fixture("Structured"), build, true)
        }));
    }
    for folder in folders {
        for source in files_in(&folder, "cs")? {
            let [group, file] = [folder.file_name(), source.file_stem()].map(|part| part.unwrap_or_default().display());
            let name = format!("{group}/{file}");
            let is_sampled = name.starts_with("explorer/") || SAMPLED.contains(&name.as_str());
            let recompiles = !SELF_DESCRIBING.iter().chain(&BEYOND_CSHARP).any(|prefix| name.starts_with(prefix));
            for build in [Build::Release, Build::Debug] {
                let source = source.clone();
                let test =
                    trial(format!("{build:?}::{name}").to_lowercase(), move || check(&source, build, recompiles));
                trials.push(test.with_ignored_flag(!is_sampled || build == Build::Debug));
            }
        }
    }
    Ok(trials)
}

fn core_library() -> Result<()> {
    let assembly = UNIVERSE.corelib();
    shows_everything(assembly, &Decompiler::new(assembly, None))
}

fn shows_everything(assembly: Assembly, decompiler: &Decompiler) -> Result<()> {
    for listing in [decompiler.il(Subject::Assembly), decompiler.csharp(Subject::Assembly, Names::Original)] {
        ensure!(listing.errors.is_empty(), "{}", listing.errors.join("\n"));
    }
    for &method in assembly.types().iter().flat_map(|ty| ty.methods()) {
        if decompiler.state_machine(method).is_some() {
            let diagram = decompiler.state_diagram(method);
            let is_connected = diagram.is_some_and(|diagram| {
                (1..diagram.states.len() - 1).all(|state| diagram.transitions.iter().any(|it| it.to == state))
            });
            ensure!(is_connected, "a state of {method} cannot be reached");
        }
    }
    Ok(())
}

fn check(source: &Path, build: Build, recompiles: bool) -> Result<()> {
    let original = compile(source, build)?;
    let (assembly, decompiler) = load(&original)?;
    shows_everything(assembly, &decompiler)?;
    if !recompiles {
        return Ok(());
    }
    let text = decompiler.csharp(Subject::Assembly, Names::Legal).to_string();
    let lowered = Cache::open()?.file("decompiled", &format!("{assembly}.cs"), text.as_bytes())?;
    let (expected, actual) = (run(&original)?, run(&compile(&lowered, Build::Release)?)?);
    let difference = similar::TextDiff::from_lines(&expected, &actual);
    ensure!(expected == actual, "{} prints something else:\n{}", lowered.display(), difference.unified_diff());
    Ok(())
}
