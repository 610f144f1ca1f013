//! `kiln explore`.

use crate::tell;
use anyhow::Result;
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

#[derive(clap::Args)]
pub struct Explore {
    /// C# files, a project or its folder, or an assembly [default: the built-in examples]
    #[arg(value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// A library that the program refers to; may be repeated
    #[arg(short, long = "reference", value_name = "LIB.dll")]
    references: Vec<PathBuf>,
    /// The port on 127.0.0.1 [default: any that is free]
    #[arg(long)]
    port: Option<u16>,
    /// How long each run of the program may take
    #[arg(long, value_name = "SECONDS", default_value_t = 10, value_parser = clap::value_parser!(u64).range(1..=3600))]
    time_limit: u64,
}

impl Explore {
    pub fn execute(self) -> Result<()> {
        let Self { inputs, references, port, time_limit } = self;
        let time_limit = Duration::from_secs(time_limit);
        let settings = kiln_explorer::Settings { inputs, references, port: port.unwrap_or(0), time_limit };
        kiln_explorer::serve(settings, |address| {
            tell("Open this address in a browser. Whoever has it can run code as you. Ctrl+C stops the explorer.");
            writeln!(io::stdout(), "{address}").ok();
        })
    }
}
