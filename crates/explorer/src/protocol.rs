//! What the page, the server and the worker say to each other. `page/src/protocol.ts` is the page's side.

use kiln_inspect::{Explanation, Machine, Size, View, read_source, trace};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

#[derive(Serialize, Deserialize)]
pub struct File {
    pub name: String,
    pub text: String,
}

impl File {
    pub fn read(path: &Path) -> anyhow::Result<Self> {
        Ok(Self { name: path.file_name().unwrap_or_default().to_string_lossy().into(), text: read_source(path)? })
    }
}

/// What the page starts with.
#[derive(Serialize)]
pub struct Setup {
    pub examples: Vec<File>,
    /// What `kiln explore` was given. It has no files when it is a project or an assembly, which cannot be edited.
    pub input: Option<Vec<File>>,
    pub stages: Vec<&'static str>,
}

#[derive(Deserialize)]
pub struct Request {
    pub goal: Goal,
    /// With none, the program is the one that `kiln explore` was given.
    pub files: Vec<File>,
    /// The stage of the IR to show.
    pub after: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Goal {
    Analyse,
    Run,
    Trace,
}

/// A worker's standard input.
#[derive(Serialize, Deserialize)]
pub struct Task {
    pub goal: Goal,
    pub inputs: Vec<PathBuf>,
    pub references: Vec<PathBuf>,
    pub after: Option<String>,
}

/// A program that a worker has built, and that the server is to run.
#[derive(Serialize, Deserialize)]
pub struct Launch {
    pub title: String,
    pub program: PathBuf,
    pub arguments: Vec<PathBuf>,
}

#[derive(Serialize)]
#[serde(tag = "event", rename_all = "lowercase")]
pub enum Event {
    /// The files that places refer to.
    Sources {
        files: Vec<Source>,
    },
    View {
        name: &'static str,
        view: View,
    },
    Machines {
        machines: Vec<Machine>,
    },
    Remarks(Explanation),
    Size {
        size: Size,
    },
    Output(Output),
    Trace {
        steps: Vec<trace::Step>,
    },
    Failure {
        message: String,
        diagnostics: Vec<Diagnostic>,
    },
}

#[derive(Serialize)]
pub struct Source {
    pub path: PathBuf,
    #[serde(flatten)]
    pub file: File,
}

#[derive(Serialize)]
pub struct Output {
    pub title: String,
    /// Standard output and standard error, as they came.
    pub text: String,
    pub milliseconds: f64,
    pub succeeded: bool,
    pub ending: String,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct Diagnostic {
    /// An index in the request's files.
    pub file: usize,
    pub line: u32,
    pub column: Option<u32>,
    pub message: String,
}

impl Event {
    pub fn to_line(&self) -> String {
        serde_json::to_string(self).expect("events hold only text and numbers") + "\n"
    }
}
