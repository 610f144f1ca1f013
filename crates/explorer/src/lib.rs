//! A local web page that shows a program's stages side by side, and runs it.
//!
//! The compiler keeps what it loads until its process ends. So the server gives each request to a worker, a new process
//! that it can also stop when the next edit comes. The worker's events go to the page as they come, one to a line.

mod assets;
mod diagnostics;
mod guard;
mod process;
mod protocol;
mod run;
mod server;
mod tasks;
mod worker;

pub use server::serve;
pub use worker::work;

use std::path::PathBuf;
use std::time::Duration;

/// The subcommand of this executable that calls [`work`].
pub const WORKER_COMMAND: &str = "explore-worker";

pub struct Settings {
    /// As for a build. With none, the page starts with an example.
    pub inputs: Vec<PathBuf>,
    pub references: Vec<PathBuf>,
    /// 0 takes any that is free.
    pub port: u16,
    /// For each run of the program.
    pub time_limit: Duration,
}
