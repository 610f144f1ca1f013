//! The commands that report on a program: `show`, `explain`, `size` and `why`.

use crate::{Program, tell};
use anyhow::{Context, Result, ensure};
use clap::builder::PossibleValuesParser;
use clap::{Args, ValueEnum};
use kiln_driver::{Job, Options};
use kiln_inspect::{Compiled, Difference, Names, Size, Subject};
use serde::Serialize;
use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

#[derive(Args)]
pub struct Show {
    #[command(flatten)]
    program: Program,
    #[command(flatten)]
    method: MethodName,
    /// The stage to show
    #[arg(long = "as", value_name = "VIEW")]
    view: ViewName,
    /// For `ir`: the pass after which to show it [default: the last]
    #[arg(long, value_name = "PASS", value_parser = PossibleValuesParser::new(kiln_inspect::stages()))]
    after: Option<String>,
    /// For `csharp`: spell the names that the C# compiler made up so that they compile
    #[arg(long)]
    legal_names: bool,
    #[command(flatten)]
    output: Output,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum ViewName {
    /// The IL, in ILAsm syntax
    Il,
    /// The lowered program, decompiled from the IL
    Csharp,
    /// kiln's intermediate form
    Ir,
    /// The generated C++
    Cpp,
    /// The machine code
    Asm,
}

#[derive(Args)]
pub struct Explain {
    #[command(flatten)]
    program: Program,
    #[command(flatten)]
    method: MethodName,
    /// List every cost in the class library's inlined code, where a line has many
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    output: Output,
}

#[derive(Args)]
pub struct Sizes {
    #[command(flatten)]
    program: Program,
    /// Show the difference from another build: what `kiln size --json` printed for it, or its INPUT
    #[arg(long, value_name = "OLD")]
    diff: Option<PathBuf>,
    /// How many rows each table has
    #[arg(long, value_name = "N", default_value_t = 15)]
    top: usize,
    #[command(flatten)]
    output: Output,
}

#[derive(Args)]
pub struct Why {
    #[command(flatten)]
    program: Program,
    /// A method, type or assembly; or `open`, for what makes the program open
    #[arg(required = true)]
    name: String,
    #[command(flatten)]
    output: Output,
}

#[derive(Args)]
struct MethodName {
    /// As Type.Name, or Type.Name(int, string) for one overload [default: all of the program's own]
    #[arg(short, long = "method", value_name = "NAME")]
    method: Option<String>,
}

#[derive(Args)]
struct Output {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Show {
    pub fn execute(self) -> Result<()> {
        ensure!(self.after.is_none() || self.view == ViewName::Ir, "--after goes only with --as ir");
        ensure!(!self.legal_names || self.view == ViewName::Csharp, "--legal-names goes only with --as csharp");
        let options = self.program.try_into()?;
        let job = job(&options)?;
        let name = self.method.method.as_deref();
        let view = if matches!(self.view, ViewName::Il | ViewName::Csharp) {
            let loaded = job.load()?;
            let subject = Subject::find(&job, &loaded, name)?;
            match self.view {
                ViewName::Il => kiln_inspect::il(&loaded, &subject),
                _ if self.legal_names => kiln_inspect::csharp(&loaded, &subject, Names::Legal),
                _ => kiln_inspect::csharp(&loaded, &subject, Names::Original),
            }
        } else {
            let (compiled, subject) = compile(&job, name, self.after.as_deref())?;
            match self.view {
                ViewName::Ir => kiln_inspect::ir(&compiled, &subject),
                ViewName::Cpp => kiln_inspect::cpp(&compiled, &subject),
                _ => kiln_inspect::asm(&compiled, &subject)?,
            }
        };
        self.output.print(&view, &view)
    }
}

impl Explain {
    pub fn execute(self) -> Result<()> {
        let options = self.program.try_into()?;
        let job = job(&options)?;
        let (compiled, subject) = compile(&job, self.method.method.as_deref(), None)?;
        let explanation = kiln_inspect::explain(&compiled, &subject);
        self.output.print(&explanation, explanation.text(if self.all { usize::MAX } else { 3 }))
    }
}

impl Sizes {
    pub fn execute(self) -> Result<()> {
        let options: Options = self.program.try_into()?;
        let before = self.diff.map(|old| earlier_size(&old, &options)).transpose()?;
        let size = measure(&options)?;
        match before.map(|before| Difference::between(&before, &size)) {
            Some(difference) => self.output.print(&difference, difference.largest(self.top)),
            None => self.output.print(&size, size.largest(self.top)),
        }
    }
}

impl Why {
    pub fn execute(self) -> Result<()> {
        let options = self.program.try_into()?;
        let chains = kiln_inspect::why(&Compiled::new(&job(&options)?, None)?, &self.name)?;
        self.output.print(&chains, chains.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"))
    }
}

impl Output {
    /// A reader that stops early, such as `head`, is no error.
    fn print(&self, data: &impl Serialize, text: impl Display) -> Result<()> {
        let mut out = BufWriter::new(io::stdout().lock());
        let written =
            if self.json { writeln!(out, "{}", serde_json::to_string_pretty(data)?) } else { write!(out, "{text}") };
        match written.and_then(|()| out.flush()) {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error).context("cannot write the report"),
            _ => Ok(()),
        }
    }
}

fn job(options: &Options) -> Result<Job<'_>> {
    Job::new(options, &mut |warning| tell(warning))
}

fn compile<'a>(job: &'a Job, method: Option<&str>, stage: Option<&str>) -> Result<(Compiled<'a>, Subject)> {
    // Loading is quick, so a mistyped name need not wait for the whole program to be optimised.
    Subject::find(job, &job.load()?, method)?;
    let compiled = Compiled::new(job, stage)?;
    let subject = Subject::find(job, compiled.loaded(), method)?;
    Ok((compiled, subject))
}

fn measure(options: &Options) -> Result<Size> {
    Size::of(&Compiled::new(&job(options)?, None)?)
}

fn earlier_size(old: &Path, options: &Options) -> Result<Size> {
    if old.extension().is_none_or(|extension| !extension.eq_ignore_ascii_case("json")) {
        return measure(&Options { inputs: vec![old.into()], ..options.clone() });
    }
    serde_json::from_str(&kiln_inspect::read_source(old)?)
        .with_context(|| format!("{} is not what `kiln size --json` prints", old.display()))
}
