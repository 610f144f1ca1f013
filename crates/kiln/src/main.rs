//! The command line.

mod doctor;
mod explore;
mod inspect;

use anyhow::{Context, Result};
use clap::builder::PossibleValuesParser;
use clap::{Args, Parser};
use kiln_driver::{Built, Destination, Openness, Options};
use std::ffi::OsString;
use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{self, ExitCode};
use std::{env, fmt};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::FmtSpan;
use tracing_subscriber::prelude::*;

/// Compiles C# programs to fast native executables.
#[derive(Parser)]
#[command(name = "kiln", version)]
enum Command {
    /// Build an executable
    Build {
        #[command(flatten)]
        program: Program,
        /// Where to write the executable [default: the assembly's name, in the current folder]
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Build a program and run it; its exit code is kiln's
    Run {
        #[command(flatten)]
        program: Program,
        /// The program's arguments
        #[arg(last = true, value_name = "ARGS")]
        arguments: Vec<OsString>,
    },
    /// Compile C# with inline IL into an ordinary assembly
    Weave {
        /// C# files, or a project or its folder
        #[arg(required = true, value_name = "INPUT")]
        inputs: Vec<PathBuf>,
        /// Where to write the assembly; C# files make an assembly of this name
        #[arg(short, long, value_name = "OUT.dll")]
        output: PathBuf,
        /// A library that the C# files refer to; may be repeated
        #[arg(short, long = "reference", value_name = "LIB.dll")]
        references: Vec<PathBuf>,
    },
    /// Show what a method becomes at one stage
    Show(inspect::Show),
    /// Say what the optimiser gained in a method, and why its other costs remain
    Explain(inspect::Explain),
    /// Count the executable's bytes by assembly, type and method
    Size(inspect::Sizes),
    /// Show the chain that keeps something in the program, or that makes it open
    Why(inspect::Why),
    /// Serve a local web page with an editor and the stages side by side
    Explore(explore::Explore),
    #[command(name = kiln_explorer::WORKER_COMMAND, hide = true)]
    ExploreWorker,
    /// Show the tools that kiln found, and how to get those that are missing
    Doctor,
}

#[derive(Args)]
struct Program {
    /// C# files, a project or its folder, or an assembly
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// A library that the program refers to; may be repeated
    #[arg(short, long = "reference", value_name = "LIB.dll")]
    references: Vec<PathBuf>,
    /// A native library whose functions are bound at link time: a file, or a name such as `m`; may be repeated
    #[arg(long = "link", value_name = "NATIVE_LIB")]
    links: Vec<PathBuf>,
    /// Build quickly: no optimisation, and full debug information
    #[arg(long)]
    dev: bool,
    /// Fail if the program needs metadata and an interpreter at run time
    #[arg(long, conflicts_with = "open")]
    closed: bool,
    /// Include metadata and an interpreter even if nothing needs them
    #[arg(long)]
    open: bool,
    /// Leave the program's own methods to the interpreter, to compare it with compiled code; implies --dev and --open
    #[arg(long, conflicts_with = "closed")]
    interpret: bool,
    /// Leave out an optional pass of the optimiser, to find the one at fault; may be repeated
    #[arg(long = "disable-pass", value_name = "PASS", value_parser = PossibleValuesParser::new(kiln_driver::optional_passes()))]
    disabled_passes: Vec<String>,
}

impl From<Program> for Options {
    fn from(Program { inputs, references, links, dev, closed, open, interpret, disabled_passes }: Program) -> Self {
        let openness = match (closed, open) {
            _ if interpret => Openness::Interpreted,
            (true, _) => Openness::Closed,
            (_, true) => Openness::Open,
            _ => Openness::AsNeeded,
        };
        Self {
            inputs,
            references,
            links,
            dev: dev || interpret,
            openness,
            disabled_passes,
            dump: kiln_toolchain::setting("KILN_DUMP"),
        }
    }
}

fn main() -> ExitCode {
    let command = match Command::try_parse() {
        Ok(command) => command,
        // Every mistake exits 1; clap's own choice is 2.
        Err(error) => {
            error.print().ok();
            return ExitCode::from(u8::from(error.use_stderr()));
        }
    };
    match start_logging().and_then(|()| execute(command)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            tell(format_args!("error: {error:#}"));
            ExitCode::FAILURE
        }
    }
}

fn execute(command: Command) -> Result<()> {
    let build = |options: &Options| kiln_driver::build(options, &mut |warning| tell(warning));
    match command {
        Command::Build { program, output } => {
            let options = program.into();
            let chosen = output.map(|path| Destination::new(path, &options)).transpose()?;
            let Built { executable, libraries, summary } = build(&options)?;
            let destination = chosen.map_or_else(|| Destination::default_for(&executable, &options), Ok)?;
            let libraries = destination.write(&executable, &libraries)?;
            tell(format_args!("Built {} ({summary})", destination.path().display()));
            libraries.iter().for_each(|library| tell(format_args!("  with {}", library.display())));
            Ok(())
        }
        Command::Run { program, arguments } => {
            let executable = build(&program.into())?.executable;
            // The program takes over this process, so signals and the exit status are its own.
            let error = process::Command::new(&executable).args(arguments).exec();
            Err(error).with_context(|| format!("cannot run {}", executable.display()))
        }
        Command::Weave { inputs, output, references } => {
            let options = Options { inputs, references, ..Options::default() };
            kiln_driver::weave(&options, &output, &mut |warning| tell(warning))?;
            tell(format_args!("Wrote {}", output.display()));
            Ok(())
        }
        Command::Show(show) => show.execute(),
        Command::Explain(explain) => explain.execute(),
        Command::Size(size) => size.execute(),
        Command::Why(why) => why.execute(),
        Command::Explore(explore) => explore.execute(),
        Command::ExploreWorker => kiln_explorer::work(),
        Command::Doctor => doctor::report(),
    }
}

/// Unlike `eprintln!`, goes on when nobody reads standard error.
fn tell(message: impl fmt::Display) {
    writeln!(io::stderr(), "{message}").ok();
}

fn start_logging() -> Result<()> {
    if let Some(filter) = env::var("KILN_LOG").ok().filter(|filter| !filter.is_empty()) {
        let targets: Targets = filter.parse().context("KILN_LOG should be a level, such as info or debug")?;
        let log = tracing_subscriber::fmt::layer().with_writer(io::stderr).with_span_events(FmtSpan::CLOSE);
        let log = log.with_timer(tracing_subscriber::fmt::time::uptime()).with_target(false);
        tracing_subscriber::registry().with(log).with(targets).init();
    }
    Ok(())
}
