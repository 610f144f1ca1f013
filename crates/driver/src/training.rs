//! Building a program that counts what it does, running it, and reading the profile.

use crate::{Hooks, Job, Native, Openness, Options, Translation};
use anyhow::{Context, Result, bail, ensure};
use kiln_cpp::Symbol;
use kiln_import::lasting_name;
use kiln_profile::{Counters, Profile};
use kiln_toolchain::Unit;
use object::{Object, ObjectSymbol};
use signal_hook::consts::{SIGINT, SIGTERM};
use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::sync::Arc;

/// Names the file in which an open program lists each method that it interprets.
const INTERPRETED_VARIABLE: &str = "KILN_TRAINING_INTERPRETED";

pub fn read_profile(path: &Path) -> Result<Profile> {
    let read = || Profile::parse(fs::read_to_string(path)?.trim_start_matches('\u{feff}'));
    read().with_context(|| format!("cannot use the profile {}", path.display()))
}

/// The program shares kiln's terminal. `say` is told when it starts.
pub fn train(options: &Options, arguments: &[OsString], say: &mut dyn FnMut(&str)) -> Result<Profile> {
    let _span = tracing::info_span!("train").entered();
    let options = &Options {
        disabled_passes: kiln_optimise::passes_without_own_il().map(String::from).collect(),
        // Counters keep some code from folding away, which may be code that opens the program.
        openness: if options.openness == Openness::Closed { Openness::AsNeeded } else { options.openness },
        profile: None,
        dump: None,
        ..options.clone()
    };
    let (job, counters) = (Job::new(options, &mut |_| {})?, Arc::new(Counters::default()));
    let translation = job.translate(&Hooks { counters: Some(counters.clone()), ..Hooks::default() })?;

    let scratch = job.cache.scratch()?;
    let folder = std::path::absolute(scratch.path())?;
    let (counts, interpreted) = (folder.join("counts"), folder.join("interpreted"));
    let mut native = Native::of(&translation);
    let text = counters.definitions(&counts);
    native.units.push(Unit { name: "counters".into(), text, cold: false, line_table: false });
    let executable = job.link_native(native)?;
    fs::write(&counts, vec![0; counters.size()]).and_then(|()| fs::write(&interpreted, ""))?;

    say(&format!("Training {}", job.name().display()));
    let mut program = Command::new(&executable);
    let status = run_until_stopped(program.args(arguments).env(INTERPRETED_VARIABLE, &interpreted))?;
    // A server is stopped by a signal, which .NET programs may also turn into an exit code.
    let was_stopped =
        [SIGINT, SIGTERM].iter().any(|&signal| status.signal() == Some(signal) || status.code() == Some(128 + signal));
    if !status.success() && !was_stopped {
        bail!("the training run failed ({status}), so nothing was written. Its arguments go after `--`.");
    }

    let (names, counts) = (symbols_by_address(&executable, &translation)?, fs::read(&counts)?);
    ensure!(counts.len() == counters.size(), "the training run's counts are damaged");
    let name_at = |address| match *names.get(&address)? {
        Symbol::Function(id) => Some(lasting_name(id.method)),
        Symbol::Descriptor(class) => Some(lasting_name(class)),
        _ => None,
    };
    Ok(counters.read(&translation.loaded.importer, &counts, &name_at, &fs::read_to_string(&interpreted)?))
}

/// Ctrl-C reaches the program and kiln alike, and here ends only the program. If kiln ends, so does the program.
fn run_until_stopped(program: &mut Command) -> Result<ExitStatus> {
    use std::sync::atomic::{AtomicBool, Ordering};
    let has_ended = Arc::new(AtomicBool::new(false));
    signal_hook::flag::register_conditional_default(SIGINT, has_ended.clone())?;
    let status = kiln_toolchain::ending_with_parent(program).status();
    has_ended.store(true, Ordering::SeqCst);
    status.context("cannot start the training run")
}

fn symbols_by_address(executable: &Path, translation: &Translation) -> Result<HashMap<u64, Symbol>> {
    let bytes = fs::read(executable)?;
    let file = object::File::parse(&*bytes)?;
    let known = |symbol: object::Symbol| Some((symbol.address(), *translation.cpp.symbols.get(symbol.name().ok()?)?));
    Ok(file.symbols().filter_map(known).collect())
}
