//! The arguments that say which program to compile, and how.

use crate::target::TargetArgs;
use anyhow::{Error, Result};
use clap::Args;
use clap::builder::PossibleValuesParser;
use kiln_driver::{Openness, Options, Profile};
use kiln_toolchain::{Workers, setting};
use std::num::NonZeroUsize;
use std::path::PathBuf;

#[derive(Args)]
pub struct Program {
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
    /// Optimise for what a training run did, as saved by `kiln build --pgo --save-profile`; may be repeated
    #[arg(long = "profile", value_name = "FILE", conflicts_with_all = ["dev", "interpret"])]
    profiles: Vec<PathBuf>,
    /// Leave out an optional pass of the optimiser, to find the one at fault; may be repeated
    #[arg(long = "disable-pass", value_name = "PASS", value_parser = PossibleValuesParser::new(kiln_driver::optional_passes()))]
    disabled_passes: Vec<String>,
    /// Leave the sources' folder out of stack traces and debug information, so that any checkout gives the same bytes
    #[arg(long)]
    trim_paths: bool,
    /// How many C++ files to compile at once [default: the number of cores]
    #[arg(short, long, value_name = "N", env = "KILN_JOBS")]
    jobs: Option<NonZeroUsize>,
    /// A program through which to run the C++ compiler, such as distcc or sccache [env: KILN_LAUNCHER]
    #[arg(long, value_name = "PROGRAM")]
    launcher: Option<PathBuf>,
    #[command(flatten)]
    target: TargetArgs,
}

impl TryFrom<Program> for Options {
    type Error = Error;

    fn try_from(program: Program) -> Result<Self> {
        let openness = match (program.closed, program.open) {
            _ if program.interpret => Openness::Interpreted,
            (true, _) => Openness::Closed,
            (_, true) => Openness::Open,
            _ => Openness::AsNeeded,
        };
        let launcher = program.launcher.or_else(|| setting("KILN_LAUNCHER"));
        let mut profile = None;
        for path in &program.profiles {
            profile.get_or_insert_with(Profile::default).merge(kiln_driver::read_profile(path)?);
        }
        Ok(Self {
            inputs: program.inputs,
            references: program.references,
            links: program.links,
            dev: program.dev || program.interpret,
            target: program.target.into(),
            openness,
            disabled_passes: program.disabled_passes,
            profile,
            dump: setting("KILN_DUMP"),
            trims_paths: program.trim_paths,
            workers: Workers::new(program.jobs, launcher.as_deref())?,
        })
    }
}
