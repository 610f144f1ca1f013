//! Runs the user's program, within limits.

use crate::process::Process;
use crate::protocol::{Launch, Output};
use anyhow::Result;
use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};
use tokio::io::AsyncReadExt;
use tokio::net::unix::pipe;
use tokio::process::Command;
use tokio::time::timeout;

const MOST_OUTPUT: usize = 256 << 10;

/// For the pipe to close once the program's group has been killed. A process that left the group can hold it open.
const LAST_OUTPUT_WAIT: Duration = Duration::from_millis(500);

pub async fn run(launch: Launch, time_limit: Duration, trace_file: Option<&Path>) -> Result<Output> {
    let (reader, writer) = std::io::pipe()?;
    let mut command = Command::new(&launch.program);
    command.args(&launch.arguments).stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer).process_group(0);
    command.envs(trace_file.map(|file| (kiln_inspect::trace::FILE_VARIABLE, file)));
    let mut reader = pipe::Receiver::from_owned_fd(reader.into())?.take(MOST_OUTPUT as u64 + 1);

    let (start, mut printed) = (Instant::now(), Vec::new());
    let mut process = Process::spawn(command)?;
    let overflow = async {
        if reader.read_to_end(&mut printed).await.is_err() || printed.len() <= MOST_OUTPUT {
            std::future::pending().await
        }
    };
    let status = tokio::select! {
        status = process.child.wait() => Some(status?),
        () = overflow => None,
        () = tokio::time::sleep(time_limit) => None,
    };
    let milliseconds = start.elapsed().as_secs_f64() * 1000.0;
    drop(process);
    timeout(LAST_OUTPUT_WAIT, reader.read_to_end(&mut printed)).await.ok();

    let is_cut = printed.len() > MOST_OUTPUT;
    printed.truncate(MOST_OUTPUT);
    let ending = match status {
        _ if is_cut => format!("stopped after {} KB of output", MOST_OUTPUT >> 10),
        Some(status) => status.code().map_or_else(|| status.to_string(), |code| format!("exit code {code}")),
        None => format!("stopped after {} s", time_limit.as_secs()),
    };
    let succeeded = !is_cut && status.is_some_and(|status| status.success());
    Ok(Output { title: launch.title, text: String::from_utf8_lossy(&printed).into(), milliseconds, succeeded, ending })
}
