//! Comparing the workloads in `bench/` on kiln and on CoreCLR.

use crate::commands::{release_kiln, root};
use crate::measure::{measure, median, stripped_kilobytes};
use anyhow::{Context, Result, ensure};
use kiln_toolchain::{Cache, Compilation, Dotnet, files_in};
use std::path::{Path, PathBuf};
use std::process::Command;

/// Each folder, with the milliseconds that CoreCLR needs there to reach its fully optimised code.
const FOLDERS: [(&str, u32); 7] = [
    ("abstractions", 3000),
    ("applications", 5000),
    ("collector", 3000),
    ("compute", 3000),
    ("library", 5000),
    ("ordinary", 5000),
    ("reflection", 3000),
];

/// The folders whose mean is the headline figure.
const HEADLINE: [&str; 3] = ["abstractions", "compute", "library"];

/// The most that one workload counts for in a mean.
const GREATEST_RATIO: f64 = 10.0;

const TRAINING_MILLISECONDS: &str = "300";

#[derive(clap::Args)]
pub struct Options {
    /// Only the workloads whose FOLDER/NAME contains one of these texts
    filters: Vec<String>,
    /// Runs on each side; the median of each figure is used
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// The length of a run [default: 3000 or 5000, by folder; with less, CoreCLR is not warm]
    #[arg(long)]
    milliseconds: Option<u32>,
    /// Decides the workloads' inputs
    #[arg(long, default_value_t = 1)]
    seed: u32,
    /// Builds open programs, as reflection would
    #[arg(long)]
    open: bool,
    /// Also builds with a profile, trained on the next seed
    #[arg(long)]
    pgo: bool,
}

/// Microseconds of a round and of the first round, bytes allocated by a round, and peak kilobytes.
type Figures = [f64; 4];

#[derive(Clone)]
struct Ratios {
    round: f64,
    guided: Option<f64>,
    memory: f64,
}

struct Built {
    assembly: PathBuf,
    executable: PathBuf,
    guided: Option<PathBuf>,
    seconds: f64,
}

pub fn compare(dotnet: &Dotnet, options: &Options) -> Result<()> {
    let filters = &options.filters;
    let mut folders = Vec::new();
    for (folder, milliseconds) in FOLDERS {
        let mut sources = files_in(&root().join("bench").join(folder), "cs")?;
        sources.retain(|source| filters.is_empty() || filters.iter().any(|filter| name_of(source).contains(filter)));
        if !sources.is_empty() {
            folders.push((folder, options.milliseconds.unwrap_or(milliseconds), sources));
        }
    }
    ensure!(!folders.is_empty(), "no workload in bench/ has one of {filters:?} in its name");
    let kiln = release_kiln()?;

    println!("Ratios are CoreCLR's figure over kiln's, so above 1 kiln is ahead. Builds start from an empty cache.\n");
    print_row("workload", ["kiln us", "round", "pgo", "first", "allocated", "memory", "build s", "size KB"]);
    let (mut means, mut headline, mut failures) = (Vec::new(), Vec::new(), 0);
    for (folder, milliseconds, sources) in folders {
        let mut ratios = Vec::new();
        for source in &sources {
            let (name, scratch) = (name_of(source), tempfile::tempdir()?);
            match build(dotnet, &kiln, source, scratch.path(), options)
                .map(|built| race(dotnet, &name, &built, milliseconds, options))
            {
                Ok(Ok(ratio)) => ratios.push(ratio),
                Ok(Err(error)) if error.root_cause().to_string().starts_with("kiln does not support") => {
                    println!(
                        "{name:38} refused: {}",
                        error.root_cause().to_string().lines().next().unwrap_or_default()
                    );
                }
                Ok(Err(error)) => {
                    failures += 1;
                    println!("{name:38} FAILED: {error:#}");
                }
                Err(error) => println!("{name:38} not built: {error:#}"),
            }
        }
        means.push((folder.to_owned(), ratios.clone()));
        headline.extend(ratios.into_iter().filter(|_| HEADLINE.contains(&folder)));
    }
    means.push((HEADLINE.join(", "), headline));
    println!("\nGeometric means, a workload counting for at most {GREATEST_RATIO}:");
    print_row("folder", ["workloads", "round", "pgo", "memory"]);
    for (name, all) in means.iter().filter(|(_, all)| !all.is_empty()) {
        let mean =
            |ratio: fn(&Ratios) -> Option<f64>| cell(geometric_mean(&all.iter().filter_map(ratio).collect::<Vec<_>>()));
        let count = all.len().to_string();
        print_row(name, [&count, &mean(|one| Some(one.round)), &mean(|one| one.guided), &mean(|one| Some(one.memory))]);
    }
    ensure!(failures == 0, "{failures} of the workloads failed");
    Ok(())
}

fn name_of(source: &Path) -> String {
    source.strip_prefix(root().join("bench")).unwrap_or(source).with_extension("").display().to_string()
}

pub fn assembly_of(dotnet: &Dotnet, workload: &Path) -> Result<PathBuf> {
    let (cache, sources) = (Cache::open()?, [workload.to_owned(), root().join("bench/Harness.cs")]);
    let libraries = dotnet.libraries_named_in(&std::fs::read_to_string(workload)?);
    Ok(Compilation::program(dotnet, &cache, &sources, &libraries)?.run(dotnet, &cache)?.path)
}

/// Both sides get the same assembly.
fn build(dotnet: &Dotnet, kiln: &Path, source: &Path, scratch: &Path, options: &Options) -> Result<Built> {
    let assembly = assembly_of(dotnet, source)?;
    let build_as = |executable: &Path, more: &[&str]| {
        let mut command = Command::new(kiln);
        command.env("KILN_CACHE", scratch).arg("build").args(options.open.then_some("--open"));
        measure(command.arg(&assembly).arg("-o").arg(executable).args(more))
    };
    let (executable, guided) = (scratch.join("workload"), options.pgo.then(|| scratch.join("guided")));
    let seconds = build_as(&executable, &[])?.elapsed.as_secs_f64();
    if let Some(guided) = &guided {
        build_as(guided, &["--pgo", "--", &(options.seed + 1).to_string(), TRAINING_MILLISECONDS])?;
    }
    Ok(Built { assembly, executable, guided, seconds })
}

/// Prints the workload's row.
fn race(dotnet: &Dotnet, name: &str, built: &Built, milliseconds: u32, options: &Options) -> Result<Ratios> {
    let arguments = [options.seed.to_string(), milliseconds.to_string()];
    let (mut coreclr, mut kiln, mut guided) = (Vec::new(), Vec::new(), Vec::new());
    // Interleaved, so that a change in the machine's speed falls on all.
    for _ in 0..options.runs {
        let (expected, figures) = sample(dotnet.command().arg(&built.assembly).args(&arguments)).context("CoreCLR")?;
        coreclr.push(figures);
        for (executable, runs) in [&built.executable].into_iter().chain(&built.guided).zip([&mut kiln, &mut guided]) {
            let (checksum, figures) = sample(Command::new(executable).args(&arguments)).context("kiln")?;
            runs.push(figures);
            ensure!(checksum == expected, "kiln gave {checksum} and CoreCLR {expected}");
        }
    }
    let (coreclr, kiln) = (medians(&coreclr), medians(&kiln));
    let guided = built.guided.as_ref().map(|_| ratio(coreclr[0], medians(&guided)[0]));
    let ratios: Figures = std::array::from_fn(|index| ratio(coreclr[index], kiln[index]));
    let [round, first, allocated, memory] = ratios.map(|ratio| cell(Some(ratio)));
    let (seconds, size) = (format!("{:.1}", built.seconds), stripped_kilobytes(&built.executable)?.to_string());
    print_row(name, [&kiln[0].to_string(), &round, &cell(guided), &first, &allocated, &memory, &seconds, &size]);
    Ok(Ratios { round: ratios[0], guided, memory: ratios[3] })
}

/// The checksum line and the figures of one run.
fn sample(command: &mut Command) -> Result<(String, Figures)> {
    let run = measure(command)?;
    ensure!(run.stdout.starts_with("checksum="), "the workload printed no checksum");
    let figures =
        [run.figure("round_us")?, run.figure("first_us")?, run.figure("alloc_bytes")?, run.peak_kilobytes as f64];
    Ok((run.stdout.trim_end().to_owned(), figures))
}

fn cell(ratio: Option<f64>) -> String {
    ratio.map_or("-".into(), |ratio| format!("{ratio:.2}"))
}

fn print_row<const CELLS: usize>(name: &str, cells: [&str; CELLS]) {
    println!("{name:38}{}", cells.map(|cell| format!("{cell:>10}")).concat());
}

fn medians(runs: &[Figures]) -> Figures {
    std::array::from_fn(|index| median(runs.iter().map(|figures| figures[index]).collect()))
}

fn ratio(coreclr: f64, kiln: f64) -> f64 {
    if coreclr == kiln { 1.0 } else { coreclr / kiln }
}

fn geometric_mean(ratios: &[f64]) -> Option<f64> {
    let logarithms: f64 = ratios.iter().map(|ratio| ratio.min(GREATEST_RATIO).ln()).sum();
    (!ratios.is_empty()).then(|| (logarithms / ratios.len() as f64).exp())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_workload_counts_for_at_most_ten() {
        assert!((geometric_mean(&[1000.0, 0.4]).unwrap() - 2.0).abs() < 1e-12);
        assert_eq!(geometric_mean(&[]), None);
    }

    #[test]
    fn each_figure_has_its_own_median() {
        assert_eq!(medians(&[[1., 9., 0., 4.], [3., 7., 0., 6.], [2., 1., 5., 9.]]), [2., 7., 0., 6.]);
        assert_eq!(medians(&[[1.; 4], [2.; 4]]), [1.5; 4]);
    }

    #[test]
    fn no_allocation_on_either_side_is_a_tie() {
        assert_eq!(ratio(0.0, 0.0), 1.0);
    }
}
