//! Coverage-guided fuzzing of the readers, from assemblies that are compiled here.

use crate::commands::{built, cargo, root, run};
use crate::measure::measure;
use anyhow::{Context, Result};
use kiln_toolchain::{Cache, Compilation, Dotnet, Target, files_in};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const SEED_FOLDERS: [&str; 4] =
    ["tests/programs/language", "tests/programs/inline-il", "tests/programs/pitfalls", "tests/programs/optimiser"];

/// What cargo-fuzz asks of rustc, less the sanitisers, which need a nightly compiler. The readers are safe Rust.
const COVERAGE: &str = "-Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=3 \
    -Cllvm-args=-sanitizer-coverage-inline-8bit-counters -Cllvm-args=-sanitizer-coverage-pc-table";

const LIMITS: [&str; 3] = ["-timeout=10", "-malloc_limit_mb=512", "-rss_limit_mb=6000"];

#[derive(clap::Args)]
pub struct Options {
    /// Only these readers
    #[arg(value_parser = ["metadata", "il", "pdb"], default_values = ["metadata", "il", "pdb"])]
    readers: Vec<String>,
    /// Processor time for each
    #[arg(long, default_value_t = 1800)]
    seconds: u64,
    /// Reads this one file instead
    #[arg(long, value_name = "FILE")]
    replay: Option<PathBuf>,
}

pub fn fuzz(dotnet: &Dotnet, options: &Options) -> Result<()> {
    let (cache, fuzzer) = (Cache::open()?, build()?);
    let overlay = kiln_overlay::compile(dotnet, &cache)?;
    for reader in &options.readers {
        let command = || {
            let mut command = Command::new(&fuzzer);
            command.env("READER", reader).env("FRAMEWORK", &dotnet.framework_dir).env("OVERLAY", &overlay).args(LIMITS);
            command
        };
        if let Some(file) = &options.replay {
            run(command().arg(std::path::absolute(file)?))?;
            continue;
        }
        let folder = built(&format!("fuzz-readers/{reader}"))?;
        write_seeds(dotnet, &cache, if reader == "pdb" { "pdb" } else { "dll" }, &folder.join("corpus"))?;
        let (mut seconds, mut runs) = (0.0, 0);
        // Loaded assemblies are never freed, so the runs are spread over processes.
        while seconds < options.seconds as f64 {
            let left = format!("-max_total_time={}", (options.seconds as f64 - seconds).ceil());
            let mut batch = command();
            batch.current_dir(&folder).args([
                "corpus",
                "-runs=40000",
                "-verbosity=0",
                "-print_funcs=0",
                "-print_final_stats=1",
                &left,
            ]);
            let ended = match measure(&mut batch) {
                // The limit is by the clock, so a busy machine can bring a quick input to it.
                Err(_) if replay_timeouts(&folder, command)? => continue,
                ended => ended.with_context(|| format!("the input is in {}", folder.display()))?,
            };
            let count = ended.stderr.lines().find_map(|line| line.strip_prefix("stat::number_of_executed_units:"));
            runs += count.context("libFuzzer gave no count")?.trim().parse::<u64>()?;
            seconds += ended.processor_time.as_secs_f64();
        }
        println!("{reader}: no fault in {runs} inputs and {seconds:.0} seconds");
    }
    Ok(())
}

/// Gives the inputs that timed out a second run, and deletes those that pass. True if there were any.
fn replay_timeouts(folder: &Path, command: impl Fn() -> Command) -> Result<bool> {
    let mut has_replayed = false;
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_name().to_string_lossy().starts_with("timeout-") {
            measure(command().arg(entry.path())).with_context(|| format!("the input is {}", entry.path().display()))?;
            fs::remove_file(entry.path())?;
            has_replayed = true;
        }
    }
    Ok(has_replayed)
}

/// With a target named, build scripts are left without the instrumentation.
fn build() -> Result<PathBuf> {
    let (folder, triple) = (built("fuzz-readers/build")?, Target::HOST.rust_triple());
    let mut build = cargo();
    build.args(["build", "--package", "kiln-fuzz-readers", "--features", "libfuzzer-sys", "--target", triple]);
    run(build.arg("--target-dir").arg(&folder).env("RUSTFLAGS", COVERAGE))?;
    Ok(folder.join(triple).join("debug/fuzz-readers"))
}

fn write_seeds(dotnet: &Dotnet, cache: &Cache, extension: &str, corpus: &Path) -> Result<()> {
    fs::create_dir_all(corpus)?;
    for folder in SEED_FOLDERS {
        for source in files_in(&root().join(folder), "cs")? {
            let compilation = Compilation::program(dotnet, cache, &[source], &[])?;
            let seed = kiln_weaver::compile(&compilation, dotnet, cache)?.path.with_extension(extension);
            fs::copy(&seed, corpus.join(seed.file_name().unwrap_or_default()))?;
        }
    }
    Ok(())
}
