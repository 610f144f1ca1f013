//! The server's side of a request: starts a worker, passes on what it reports, and runs what it builds.

use crate::process::Process;
use crate::protocol::{Event, Goal, Launch, Request, Task};
use crate::{Settings, WORKER_COMMAND, diagnostics, run};
use anyhow::{Context, Result, ensure};
use kiln_toolchain::Cache;
use std::io::{Read, Seek};
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::Command;
use tokio::sync::mpsc::Sender;

const LONGEST_BUILD: Duration = Duration::from_mins(10);
const LONGEST_TRACE: u64 = 1 << 20;

/// Puts the request's files in the cache. The user's own files are never written.
pub fn prepare(Request { goal, files, after }: Request, settings: &Settings) -> Result<Task> {
    let known = |stage: &String| kiln_inspect::stages().any(|known| known == stage);
    ensure!(after.as_ref().is_none_or(known), "there is no such pass");
    let references = settings.references.clone();
    if files.is_empty() {
        ensure!(!settings.inputs.is_empty(), "there is no C# file to compile");
        return Ok(Task { goal, inputs: settings.inputs.clone(), references, after });
    }
    let mut names = Vec::new();
    for (index, file) in files.iter().enumerate() {
        let is_source = Path::new(&file.name).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("cs"));
        ensure!(is_source && !file.name.contains(['/', '\0']), "{:?} is not the name of a C# file", file.name);
        // Two files may have the same name.
        names.push(format!("{index}/{}", file.name));
    }
    let contents: Vec<_> = names.iter().zip(&files).map(|(name, file)| (name.as_str(), file.text.as_bytes())).collect();
    let folder = Cache::open()?.files("explored", &contents)?;
    Ok(Task { goal, inputs: names.iter().map(|name| folder.join(name)).collect(), references, after })
}

/// Ends, with every process that it started, as soon as nobody listens.
pub async fn perform(task: Task, time_limit: Duration, events: Sender<String>) {
    let whole = async {
        let built = tokio::time::timeout(LONGEST_BUILD, build(&task, &events)).await;
        for launch in built.context("the build was stopped after 10 minutes")?? {
            let trace_file = (task.goal == Goal::Trace).then(tempfile::NamedTempFile::new).transpose()?;
            let output = run::run(launch, time_limit, trace_file.as_ref().map(|file| file.path())).await?;
            events.send(Event::Output(output).to_line()).await?;
            if let Some(file) = trace_file {
                let steps = kiln_inspect::trace::parse(&std::io::read_to_string(file.take(LONGEST_TRACE))?);
                events.send(Event::Trace { steps }.to_line()).await?;
            }
        }
        anyhow::Ok(())
    };
    let result = tokio::select! {
        result = whole => result,
        () = events.closed() => return,
    };
    if let Err(error) = result {
        events.send(diagnostics::failure(&format!("{error:#}"), &[]).to_line()).await.ok();
    }
}

async fn build(task: &Task, events: &Sender<String>) -> Result<Vec<Launch>> {
    let mut complaints = tempfile::tempfile()?;
    let mut command = Command::new(std::env::current_exe()?);
    command.arg(WORKER_COMMAND).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(complaints.try_clone()?);
    let mut worker = Process::spawn(command)?;
    let (mut input, output) = worker.child.stdin.take().zip(worker.child.stdout.take()).context("no pipes")?;
    input.write_all(&serde_json::to_vec(task)?).await?;
    drop(input);

    let (mut lines, mut launches) = (BufReader::new(output).lines(), Vec::new());
    while let Some(line) = lines.next_line().await? {
        // Events are objects, and the launches are a list.
        match line.starts_with('[') {
            true => launches = serde_json::from_str(&line)?,
            false => events.send(line + "\n").await?,
        }
    }
    let status = worker.child.wait().await?;
    complaints.rewind()?;
    ensure!(status.success(), "kiln ended with {status}\n{}", std::io::read_to_string(complaints)?);
    Ok(launches)
}
