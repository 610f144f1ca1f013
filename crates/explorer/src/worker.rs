//! The process that compiles one version of a program.

use crate::protocol::{Event, File, Goal, Launch, Source, Task};
use crate::{diagnostics, process};
use anyhow::Result;
use kiln_driver::{Hooks, Job, Loaded, Options};
use kiln_inspect::{Compiled, Size, Subject};
use kiln_toolchain::Cache;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// Reads a task from standard input, and writes its events to standard output, each as soon as it is ready.
pub fn work() -> Result<()> {
    let task: Task = serde_json::from_reader(io::stdin().lock())?;
    perform(&task).or_else(|error| report(diagnostics::failure(&format!("{error:#}"), &task.inputs)))
}

fn perform(task: &Task) -> Result<()> {
    let (inputs, references) = (task.inputs.clone(), task.references.clone());
    let options = Options { inputs, references, dev: task.goal == Goal::Trace, ..Options::default() };
    let job = Job::new(&options, &mut |_| {})?;
    // Not before now, since the C# compiler may have started its server, which must outlive this process.
    process::lead_group();
    let launch = |title: &str, program, arguments| Launch { title: title.into(), program, arguments };
    let launches = match task.goal {
        Goal::Analyse => return analyse(&job, task.after.as_deref()),
        Goal::Trace => vec![launch("kiln, traced", kiln_inspect::trace::build(&job)?, Vec::new())],
        Goal::Run => {
            let executable = job.link(&job.translate(&Hooks::default())?)?;
            let dotnet = launch("dotnet", job.dotnet.command().get_program().into(), vec![with_libraries(&job)?]);
            vec![launch("kiln", executable, Vec::new()), dotnet]
        }
    };
    Ok(writeln!(io::stdout(), "{}", serde_json::to_string(&launches)?)?)
}

fn analyse(job: &Job, after: Option<&str>) -> Result<()> {
    let view = |name, view| report(Event::View { name, view });
    let loaded = job.load()?;
    let subject = Subject::find(job, &loaded, None)?;
    report(Event::Sources { files: sources(job, &loaded)? })?;
    view("il", kiln_inspect::il(&loaded, &subject))?;
    view("csharp", kiln_inspect::csharp(&loaded, &subject, kiln_inspect::Names::Original))?;
    report(Event::Machines { machines: kiln_inspect::machines(&loaded, &subject) })?;

    let compiled = Compiled::new(job, after)?;
    let subject = Subject::find(job, compiled.loaded(), None)?;
    view("ir", kiln_inspect::ir(&compiled, &subject))?;
    view("cpp", kiln_inspect::cpp(&compiled, &subject))?;
    report(Event::Remarks(kiln_inspect::explain(&compiled, &subject)))?;
    view("asm", kiln_inspect::asm(&compiled, &subject)?)?;
    report(Event::Size { size: Size::of(&compiled)? })
}

fn report(event: Event) -> Result<()> {
    Ok(io::stdout().write_all(event.to_line().as_bytes())?)
}

/// The files that were given, or else those that the debug information names and that somebody wrote.
fn sources(job: &Job, loaded: &Loaded) -> Result<Vec<Source>> {
    let mut paths = job.options.inputs.clone();
    if !kiln_driver::are_sources(&paths)? {
        let (cache, pdb) = (Cache::open()?, loaded.sources.pdb(loaded.importer.entry()));
        let documents = pdb.iter().flat_map(|pdb| pdb.documents().filter_map(|token| pdb.document_path(token).ok()));
        let is_code =
            |path: &Path| path.extension().is_some_and(|found| ["cs", "fs", "vb"].iter().any(|it| found == *it));
        let is_written = |path: &PathBuf| is_code(path) && path.is_file() && !path.starts_with(cache.folder());
        paths = documents.map(PathBuf::from).filter(is_written).collect();
    }
    paths.into_iter().map(|path| Ok(Source { file: File::read(&path)?, path })).collect()
}

/// The assembly, in a folder where `dotnet` finds the libraries that were named with `-r`.
fn with_libraries(job: &Job) -> Result<PathBuf> {
    let assembly = job.assembly();
    if job.options.references.is_empty() {
        return Ok(assembly.into());
    }
    let own = [assembly.into(), assembly.with_extension("runtimeconfig.json")];
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let paths = own.iter().chain(&job.references).filter(|path| path.is_file());
    let files = paths.map(|path| Ok((name(path), fs::read(path)?))).collect::<Result<Vec<_>>>()?;
    let files: Vec<_> = files.iter().map(|(name, content)| (name.as_str(), &content[..])).collect();
    Ok(Cache::open()?.files("explored", &files)?.join(name(assembly)))
}
