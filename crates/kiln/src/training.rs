//! The arguments that ask for a training run.

use crate::messages::tell;
use anyhow::{Result, ensure};
use clap::Args;
use kiln_driver::{Options, ProfileDestination};
use std::ffi::OsString;
use std::path::PathBuf;

#[derive(Args)]
pub struct Training {
    /// First run the program once, and then optimise it for what it did; Ctrl-C ends that run
    #[arg(long, conflicts_with_all = ["dev", "interpret"])]
    pgo: bool,
    /// Keep what that run did, and what any --profile holds, for later builds
    #[arg(long, value_name = "FILE", requires = "pgo")]
    save_profile: Option<PathBuf>,
    /// The program's arguments in the run that --pgo makes
    #[arg(last = true, value_name = "ARGS", requires = "pgo")]
    arguments: Vec<OsString>,
}

impl Training {
    pub fn add_profile(self, options: &mut Options) -> Result<()> {
        if !self.pgo {
            return Ok(());
        }
        ensure!(
            !options.target.is_library && !options.target.is_foreign(),
            "--pgo needs a program that this machine can run. Train one that uses the same code with --pgo \
             --save-profile FILE, and give that file to this build with --profile."
        );
        let destination = self.save_profile.map(ProfileDestination::new).transpose()?;
        let trained = kiln_driver::train(options, &self.arguments, &mut |message| tell(message))?;
        let profile = options.profile.get_or_insert_default();
        profile.merge(trained);
        destination.map_or(Ok(()), |destination| destination.write(profile))
    }
}
