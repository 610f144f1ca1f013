//! Comparing the workloads in `bench/` on kiln and on CoreCLR.

use crate::commands::{release_kiln, root};
use crate::measure::{measure, median, stripped_kilobytes};
use anyhow::{Context, Result, ensure};
use kiln_toolchain::{Cache, Compilation, Dotnet, files_in};
use std::path::{Path, PathBuf};
use std::process::Command;

/// Each folder, with the milliseconds that CoreCLR needs there to reach its fully optimised code.
const FOLDERS: [(&str, u32); 6] = [
    ("abstractions", 3000),
    ("applications", 3000),
    ("collector", 3000),
    ("compute", 3000),
    ("library", 5000),
    ("reflection", 3000),
];

/// The most that one workload counts for in a mean.
const GREATEST_RATIO: f64 = 10.0;

const TRAINING_MILLISECONDS: &str = "300";

#[derive(clap::Args)]
pub struct Options {
    /// Only the workloads whose FOLDER/NAME contains this text
    filter: Option<String>,
    /// Runs on each side; the median of each figure is used
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// The length of a run [default: 3000, and 5000 for library; with less, CoreCLR is not warm]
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

struct Built {
    assembly: PathBuf,
    executable: PathBuf,
    guided: Option<PathBuf>,
    seconds: f64,
}

pub fn compare(dotnet: &Dotnet, options: &Options) -> Result<()> {
    let filter = options.filter.as_deref().unwrap_or_default();
    let mut folders = Vec::new();
    for (folder, milliseconds) in FOLDERS {
        let mut sources = files_in(&root().join("bench").join(folder), "cs")?;
        sources.retain(|source| name_of(source).contains(filter));
        if !sources.is_empty() {
            folders.push((folder, options.milliseconds.unwrap_or(milliseconds), sources));
        }
    }
    ensure!(!folders.is_empty(), "no workload in bench/ has {filter:?} in its name");
    let kiln = release_kiln()?;

    println!("Ratios are CoreCLR's figure over kiln's, so above 1 kiln is ahead. Builds start from an empty cache.\n");
    print_row("workload", ["kiln us", "round", "pgo", "first", "allocated", "memory", "build s", "size KB"]);
    let (mut means, mut failures) = (Vec::new(), 0);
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
        let (ratios, guided): (Vec<_>, Vec<_>) = ratios.into_iter().unzip();
        let mean = geometric_mean(&ratios).map_or("none".to_owned(), |mean| format!("{mean:.2}x"));
        let guided = geometric_mean(&guided.into_iter().flatten().collect::<Vec<_>>());
        let guided = guided.map_or(String::new(), |mean| format!(", {mean:.2}x with a profile"));
        means.push(format!("{folder:14}{mean:>7}{guided}  ({} of {} workloads)", ratios.len(), sources.len()));
    }
    println!(
        "\nGeometric mean of round time, a workload counting for at most {GREATEST_RATIO}x:\n{}",
        means.join("\n")
    );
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

/// Prints the workload's row, and returns its ratios of round times: by default, and with a profile.
fn race(
    dotnet: &Dotnet,
    name: &str,
    built: &Built,
    milliseconds: u32,
    options: &Options,
) -> Result<(f64, Option<f64>)> {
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
    let [round, first, allocated, memory] = ratios.map(|ratio| format!("{ratio:.2}"));
    let pgo = guided.map_or("-".into(), |ratio| format!("{ratio:.2}"));
    let (seconds, size) = (format!("{:.1}", built.seconds), stripped_kilobytes(&built.executable)?.to_string());
    print_row(name, [&kiln[0].to_string(), &round, &pgo, &first, &allocated, &memory, &seconds, &size]);
    Ok((ratios[0], guided))
}

/// The checksum line and the figures of one run.
fn sample(command: &mut Command) -> Result<(String, Figures)> {
    let run = measure(command)?;
    ensure!(run.stdout.starts_with("checksum="), "the workload printed no checksum");
    let figures =
        [run.figure("round_us")?, run.figure("first_us")?, run.figure("alloc_bytes")?, run.peak_kilobytes as f64];
    Ok((run.stdout.trim_end().to_owned(), figures))
}

fn print_row(name: &str, cells: [&str; 8]) {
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
