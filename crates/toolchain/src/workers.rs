//! How many C++ compilers run at once, and through what.

use crate::folders::find_program;
use anyhow::{Context, Result};
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::Command;

/// None of this changes the output, so it is in no key.
#[derive(Clone, Debug, Default)]
pub struct Workers {
    /// By default, one for each core.
    jobs: Option<NonZeroUsize>,
    /// A program such as distcc or sccache, which takes the compiler's whole command as its arguments.
    launcher: Option<PathBuf>,
}

impl Workers {
    pub fn new(jobs: Option<NonZeroUsize>, launcher: Option<&Path>) -> Result<Self> {
        let find = |name: &Path| {
            let is_bare = name.components().count() == 1;
            let program = if is_bare { find_program(name) } else { std::path::absolute(name).ok() };
            program.filter(|program| program.is_file()).with_context(|| {
                format!(
                    "the launcher {} was not found; give a program on PATH, or a path, without arguments",
                    name.display()
                )
            })
        };
        Ok(Self { jobs, launcher: launcher.map(find).transpose()? })
    }

    pub(crate) fn pool(&self, tasks: usize) -> Result<ThreadPool> {
        let jobs = self.jobs.map_or_else(std::thread::available_parallelism, Ok)?;
        Ok(ThreadPoolBuilder::new().num_threads(tasks.clamp(1, jobs.get())).build()?)
    }

    pub(crate) fn launch(&self, compiler: Command) -> Command {
        let Some(launcher) = &self.launcher else { return compiler };
        let mut command = Command::new(launcher);
        command.arg(compiler.get_program()).args(compiler.get_args());
        command.envs(compiler.get_envs().filter_map(|(name, value)| Some((name, value?))));
        command
    }
}
