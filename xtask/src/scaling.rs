//! How compile time grows with the size of a method, a type or a program.

use crate::commands::{release_kiln, root};
use crate::measure::measure;
use anyhow::{Context, Result};
use kiln_toolchain::{Cache, Compilation, Dotnet, files_in};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const FACTOR: usize = 10;

#[derive(clap::Args)]
pub struct Options {
    /// Only the programs whose name contains this text
    filter: Option<String>,
    /// How often the smaller program repeats its lines
    #[arg(long, default_value_t = 200)]
    size: usize,
    /// Build with --dev
    #[arg(long)]
    dev: bool,
    /// Leave out the C++ compiler
    #[arg(long)]
    translate_only: bool,
    /// The kiln to measure [default: a release build]
    #[arg(long, value_name = "PATH")]
    kiln: Option<PathBuf>,
}

/// Processor seconds.
#[derive(Clone, Copy)]
struct Cost {
    kiln: f64,
    cxx: f64,
}

pub fn report(dotnet: &Dotnet, options: &Options) -> Result<()> {
    let kiln = options.kiln.clone().map_or_else(release_kiln, Ok)?;
    // A cache of its own, so that no earlier run has compiled these programs.
    let scratch = tempfile::tempdir()?;
    let cost_of = |template: &str, size| cost(dotnet, &kiln, &expand(template, size), scratch.path(), options);
    println!("Processor seconds beyond those for size 1, at sizes {} and {}", options.size, FACTOR * options.size);
    println!("{:24}{:>24}{:>24}", "", "kiln", "C++");
    for path in files_in(&root().join("tests/scaling"), "txt")? {
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        if options.filter.as_ref().is_some_and(|filter| !name.contains(filter)) {
            continue;
        }
        let template = fs::read_to_string(&path)?;
        // The first build compiles the overlay and the library's units.
        let [_, base, small, large] =
            [2, 1, options.size, FACTOR * options.size].map(|size| cost_of(&template, size).context(name.to_string()));
        let (base, small, large) = (base?, small?, large?);
        let column = |part: fn(Cost) -> f64| {
            let [small, large] = [small, large].map(|cost| (part(cost) - part(base)).max(0.0));
            let ratio = if small < 0.02 { "-".into() } else { format!("{:.0}x", large / small) };
            format!("{small:10.2}{large:8.2}{ratio:>6}")
        };
        println!("{name:24}{}{}", column(|cost| cost.kiln), column(|cost| cost.cxx));
    }
    Ok(())
}

/// A line with `#` is repeated, with a number from 1 in its place. `@` stands for the number before it, and `$` for the last.
fn expand(template: &str, size: usize) -> String {
    let mut text = String::new();
    for line in template.replace('$', &size.to_string()).split_inclusive('\n') {
        let last = if line.contains('#') { size } else { 1 };
        text.extend((1..=last).map(|at| line.replace('#', &at.to_string()).replace('@', &(at - 1).to_string())));
    }
    text
}

fn cost(dotnet: &Dotnet, kiln: &Path, text: &str, folder: &Path, options: &Options) -> Result<Cost> {
    let (source, cache) = (folder.join("sized.cs"), Cache::open()?);
    fs::write(&source, text)?;
    let assembly = Compilation::program(dotnet, &cache, &[source], &[])?.run(dotnet, &cache)?.path;
    let seconds = |verb: &str| -> Result<f64> {
        let mut command = Command::new(kiln);
        command.env("KILN_CACHE", folder.join("cache")).arg(verb).arg(&assembly).arg("-o").arg(folder.join(verb));
        Ok(measure(command.args(options.dev.then_some("--dev")))?.processor_time.as_secs_f64())
    };
    let translation = seconds("emit")?;
    Ok(Cost { kiln: translation, cxx: if options.translate_only { 0.0 } else { seconds("build")? - translation } })
}
