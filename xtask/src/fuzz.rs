//! Comparing generated programs with `dotnet`.

use crate::commands::{built, debug_kiln};
use crate::setup;
use anyhow::{Context, Result, ensure};
use kiln_fuzz::{Bench, Mode, Program};
use kiln_toolchain::Family;
use std::path::PathBuf;
use std::time::SystemTime;

#[derive(clap::Args)]
pub struct Options {
    /// The first program's seed [default: from the clock]
    #[arg(long)]
    seed: Option<u64>,
    /// How many programs to generate, each from the next seed
    #[arg(long, default_value_t = 4)]
    programs: u64,
    /// How many cases each has. Many more than the default get less effort from the optimiser
    #[arg(long, default_value_t = 200)]
    cases: usize,
    /// Of dev, interpreted, release, clang and gcc. With none, only dotnet runs, which checks the grammar
    #[arg(long, value_delimiter = ',', num_args = 0.., default_value = "dev,interpreted,release", value_parser = mode_named)]
    mode: Vec<Mode>,
    /// How many of a program's mismatches to shrink
    #[arg(long, default_value_t = 1)]
    shrink: usize,
    /// The kiln to test [default: a debug build, which verifies the IR after every pass]
    #[arg(long, value_name = "PATH")]
    kiln: Option<PathBuf>,
}

fn mode_named(name: &str) -> Result<Mode> {
    Ok(Mode::NAMED.iter().find(|mode| mode.0 == name).context("there is no such mode")?.1)
}

pub fn compare(options: &Options) -> Result<()> {
    if options.mode.contains(&Mode::Release(Some(Family::Clang))) {
        setup::clang()?;
    }
    let kiln = options.kiln.clone().map_or_else(debug_kiln, Ok)?;
    let first = options.seed.unwrap_or(SystemTime::UNIX_EPOCH.elapsed()?.as_secs());
    let mut failures = 0;
    for seed in (0..options.programs).map(|index| first.wrapping_add(index)) {
        let (bench, program) = (Bench::new(&kiln)?, Program::generate(seed, options.cases));
        let folder = built(&format!("fuzz/{seed}"))?;
        let outcome = bench.compare(&program, &options.mode);
        if !outcome.as_ref().is_ok_and(Vec::is_empty) {
            Bench::save(&program, &folder)?;
        }
        let mut mismatches = outcome.with_context(|| format!("seed {seed}, in {}", folder.display()))?;
        let methods = bench.count_methods(&program)?;
        println!("seed {seed}: {} cases, {methods} methods, {} mismatches", options.cases, mismatches.len());
        for mismatch in &mismatches {
            println!("case {}, {:?}: {}", mismatch.case, mismatch.mode, mismatch.description);
        }
        failures += usize::from(!mismatches.is_empty());
        mismatches.sort_by_key(|mismatch| (program.cases[mismatch.case].text().len(), mismatch.case));
        mismatches.dedup_by_key(|mismatch| mismatch.case);
        for mismatch in mismatches.iter().take(options.shrink) {
            let folder = folder.join(format!("case-{}", mismatch.case));
            Bench::save(&kiln_fuzz::shrink(&bench, &program, mismatch)?, &folder)?;
            println!("case {} is shrunk in {}", mismatch.case, folder.display());
        }
    }
    ensure!(
        failures == 0,
        "{failures} of {} programs differ; they are in {}",
        options.programs,
        built("fuzz")?.display()
    );
    Ok(())
}
