//! The command line.

mod doctor;
mod explore;
mod help;
mod inspect;
mod log;
mod messages;
mod program;
mod target;
mod training;

use anyhow::{Context, Result};
use bytesize::ByteSize;
use clap::{CommandFactory, Parser, Subcommand};
use kiln_driver::{Destination, Options};
use kiln_toolchain::{Cache, Trimmed};
use log::Log;
use messages::{Format, tell};
use program::Program;
use std::ffi::OsString;
use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{self, ExitCode};

/// Compiles C# programs to fast native executables.
#[derive(Parser)]
#[command(name = "kiln", version, after_help = help::KILN)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print how long each stage took
    #[arg(long, global = true, help_heading = "Messages")]
    timings: bool,
    /// How to print errors and warnings
    #[arg(long, global = true, help_heading = "Messages", value_name = "FORMAT", default_value = "human")]
    message_format: Format,
}

#[derive(Subcommand)]
enum Command {
    /// Build an executable
    #[command(after_help = help::BUILD)]
    Build {
        #[command(flatten)]
        program: Program,
        /// Where to write the executable [default: the assembly's name, in the current folder]
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
        #[command(flatten)]
        training: training::Training,
    },
    /// Build a program and run it; its exit code is kiln's
    #[command(after_help = help::RUN)]
    Run {
        #[command(flatten)]
        program: Program,
        /// The program's arguments
        #[arg(last = true, value_name = "ARGS")]
        arguments: Vec<OsString>,
    },
    /// Write a CMake project that builds the program with no .NET and no kiln
    #[command(after_help = help::EMIT)]
    Emit {
        #[command(flatten)]
        program: Program,
        /// The project's folder; files that kiln did not write are never replaced
        #[arg(short, long, value_name = "DIR")]
        output: PathBuf,
    },
    /// Compile C# with inline IL into an ordinary assembly
    #[command(after_help = help::WEAVE)]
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
    #[command(after_help = help::SHOW)]
    Show(inspect::Show),
    /// Say what the optimiser gained in a method, and why its other costs remain
    #[command(after_help = help::EXPLAIN)]
    Explain(inspect::Explain),
    /// Count the executable's bytes by assembly, type and method
    #[command(after_help = help::SIZE)]
    Size(inspect::Sizes),
    /// Show the chain that keeps something in the program, or that makes it open
    #[command(after_help = help::WHY)]
    Why(inspect::Why),
    /// Serve a local web page with an editor and the stages side by side
    #[command(after_help = help::EXPLORE)]
    Explore(explore::Explore),
    #[command(name = kiln_explorer::WORKER_COMMAND, hide = true)]
    ExploreWorker,
    /// Show the tools that kiln found, and how to get those that are missing
    Doctor(target::Machine),
    /// Empty the cache, but for what running builds and programs use
    Clean,
    /// Print a script that completes kiln's arguments in a shell
    #[command(after_help = help::COMPLETIONS)]
    Completions { shell: clap_complete::Shell },
}

/// The compiler spends a sixth of its time in the C library's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let Arguments { command, timings, message_format } = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        // Every mistake exits 1; clap's own choice is 2.
        Err(error) => {
            error.print().ok();
            return ExitCode::from(u8::from(error.use_stderr()));
        }
    };
    message_format.choose();
    match Log::start(timings).and_then(|log| execute(command, log)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            tell(format_args!("error: {error:#}"));
            ExitCode::FAILURE
        }
    }
}

fn execute(command: Command, log: Log) -> Result<()> {
    let warn = &mut |warning: &str| tell(warning);
    match command {
        Command::Build { program, output, training } => {
            let mut options: Options = program.try_into()?;
            let names_archive = output.as_ref().is_some_and(|path| path.extension().is_some_and(|it| it == "a"));
            options.target.is_static |= options.target.is_library && names_archive;
            let chosen = output.map(|path| Destination::new(path, &options)).transpose()?;
            training.add_profile(&mut options)?;
            let built = kiln_driver::build(&options, warn)?;
            let destination = chosen.map_or_else(|| Destination::default_for(&built.executable, &options), Ok)?;
            let libraries = destination.write(&built.executable, &built.libraries)?;
            tell(format_args!("Built {} ({})", destination.path().display(), built.summary));
            libraries.iter().for_each(|library| tell(format_args!("  with {}", library.display())));
            Ok(())
        }
        Command::Run { program, arguments } => {
            let options: Options = program.try_into()?;
            target::check_runnable(options.target)?;
            let built = kiln_driver::build(&options, warn)?;
            drop(log);
            // The program takes over this process, so signals and the exit status are its own.
            let error = process::Command::new(&built.executable).args(arguments).exec();
            Err(error).with_context(|| format!("cannot run {}", built.executable.display()))
        }
        Command::Emit { program, output } => {
            let summary = kiln_driver::emit(&program.try_into()?, &output, warn)?;
            tell(format_args!("Wrote a CMake project to {} ({summary})", output.display()));
            Ok(())
        }
        Command::Weave { inputs, output, references } => {
            kiln_driver::weave(&Options { inputs, references, ..Options::default() }, &output, warn)?;
            tell(format_args!("Wrote {}", output.display()));
            Ok(())
        }
        Command::Show(show) => show.execute(),
        Command::Explain(explain) => explain.execute(),
        Command::Size(size) => size.execute(),
        Command::Why(why) => why.execute(),
        Command::Explore(explore) => explore.execute(),
        Command::ExploreWorker => kiln_explorer::work(),
        Command::Doctor(machine) => doctor::report(machine.into()),
        Command::Clean => clean(),
        Command::Completions { shell } => {
            // clap_complete would panic at a closed pipe.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "kiln", &mut script);
            Ok(io::stdout().write_all(&script)?)
        }
    }
}

fn clean() -> Result<()> {
    let folder = kiln_toolchain::cache_folder()?;
    let Trimmed { removed, kept } = Cache::clean(&folder)?;
    tell(format_args!("Removed {} from {}", ByteSize(removed).display().si(), folder.display()));
    if kept > 0 {
        tell(format_args!("Kept {} that running builds or programs may need", ByteSize(kept).display().si()));
    }
    Ok(())
}
