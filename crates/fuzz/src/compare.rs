//! Builds and runs a program with kiln and with `dotnet`.

use crate::grammar::pattern;
use crate::program::{HARNESS, Program, case_at};
use anyhow::{Context, Result, bail, ensure};
use kiln_metadata::{Image, Table};
use kiln_toolchain::{Cache, Compilation, Cxx, Dotnet, Family};
use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;

/// Ends a run that hangs. It counts processor time, so a busy machine does not trip it.
const SECONDS_PER_RUN: u32 = 60;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    Dev,
    Interpreted,
    /// With that compiler, or the one that kiln chooses. It is run a second time under collector stress.
    Release(Option<Family>),
}

impl Mode {
    pub const NAMED: [(&str, Self); 5] = [
        ("dev", Self::Dev),
        ("interpreted", Self::Interpreted),
        ("release", Self::Release(None)),
        ("clang", Self::Release(Some(Family::Clang))),
        ("gcc", Self::Release(Some(Family::Gcc))),
    ];
}

#[derive(Debug)]
pub struct Mismatch {
    pub case: usize,
    pub mode: Mode,
    pub description: String,
}

/// The tools, and a folder to work in.
pub struct Bench {
    kiln: PathBuf,
    dotnet: Dotnet,
    cache: Cache,
    folder: TempDir,
}

impl Bench {
    pub fn new(kiln: &Path) -> Result<Self> {
        Ok(Self { kiln: kiln.to_owned(), dotnet: Dotnet::find()?, cache: Cache::open()?, folder: TempDir::new()? })
    }

    /// A build that fails is a mismatch of the case that its message names.
    pub fn compare(&self, program: &Program, modes: &[Mode]) -> Result<Vec<Mismatch>> {
        let assembly = self.compile(program)?;
        let on_dotnet = |setting| run(&[&self.dotnet.root.join("dotnet"), &assembly], &[setting], program.cases.len());
        // The unoptimising JIT compiler is the quicker oracle. It has faults too, so the other gives a second opinion.
        let expected = on_dotnet(("DOTNET_TC_CallCounting", "0"))?;
        let optimised = LazyCell::new(|| on_dotnet(("DOTNET_TieredCompilation", "0")).unwrap_or_default());
        if let Some((case, Err(ending))) = expected.iter().enumerate().find(|line| line.1.is_err()) {
            bail!("on dotnet, case {case} {ending}");
        }
        let mut mismatches = Vec::new();
        for &mode in modes {
            let executable = self.folder.path().join("cases");
            if let Err(message) = self.build(&assembly, mode, &executable)? {
                let named = pattern(r"Case(\d+)").captures(&message).and_then(|name| name[1].parse().ok());
                let case = named.with_context(|| format!("the {mode:?} build failed:\n{message}"))?;
                let start: Vec<_> = message.lines().filter(|line| !line.is_empty()).take(6).collect();
                mismatches.push(Mismatch {
                    case,
                    mode,
                    description: format!("the build failed: {}", start.join("\n")),
                });
                continue;
            }
            let stresses: &[_] = if matches!(mode, Mode::Release(_)) { &["0", "1"] } else { &["0"] };
            for &stress in stresses {
                let actual = run(&[&executable], &[("KILN_GC_STRESS", stress)], expected.len())?;
                for (case, (expected, actual)) in expected.iter().zip(actual).enumerate() {
                    let is_known = mismatches.iter().any(|known: &Mismatch| (known.case, known.mode) == (case, mode));
                    if *expected != actual && !is_known && (*optimised).get(case) != Some(&actual) {
                        let [expected, actual] = [expected, &actual].map(|(Ok(text) | Err(text))| text);
                        let description = format!("KILN_GC_STRESS={stress}\n  dotnet: {expected}\n  kiln:   {actual}");
                        mismatches.push(Mismatch { case, mode, description });
                    }
                }
            }
        }
        Ok(mismatches)
    }

    /// The cases that the C# compiler finds errors in first. Without them it may find more.
    pub fn rejected_cases(&self, program: &Program) -> Result<BTreeSet<usize>> {
        let Err(error) = self.compile(program) else { return Ok(BTreeSet::new()) };
        let (message, source) = (format!("{error:#}"), program.source());
        let errors = pattern(r"Cases\.cs\((\d+),\d+\): error");
        let cases: BTreeSet<_> =
            errors.captures_iter(&message).filter_map(|error| case_at(&source, error[1].parse().ok()?)).collect();
        ensure!(!cases.is_empty(), error);
        Ok(cases)
    }

    /// Those of the cases, their helpers, lambdas and state machines, and the harness's few.
    pub fn count_methods(&self, program: &Program) -> Result<u32> {
        Ok(Image::parse(&fs::read(self.compile(program)?)?)?.row_count(Table::MethodDef))
    }

    /// Writes the program's two C# files.
    pub fn save(program: &Program, folder: &Path) -> Result<()> {
        fs::create_dir_all(folder)?;
        fs::write(folder.join("Harness.cs"), HARNESS)?;
        Ok(fs::write(folder.join("Cases.cs"), program.source())?)
    }

    fn compile(&self, program: &Program) -> Result<PathBuf> {
        Self::save(program, self.folder.path())?;
        let sources = ["Cases.cs", "Harness.cs"].map(|name| self.folder.path().join(name));
        let mut compilation = Compilation::program(&self.dotnet, &self.cache, &sources, &[])?;
        compilation.trim_paths(&sources)?;
        compilation.options.extend((!program.is_optimised).then(|| "-optimize-".to_owned()));
        Ok(kiln_weaver::compile(&compilation, &self.dotnet, &self.cache)?.path)
    }

    /// The inner error is what kiln said.
    fn build(&self, assembly: &Path, mode: Mode, executable: &Path) -> Result<Result<(), String>> {
        let mut kiln = Command::new(&self.kiln);
        kiln.arg("build").arg(assembly).arg("-o").arg(executable);
        match mode {
            Mode::Dev => kiln.args(["--closed", "--dev"]),
            Mode::Interpreted => kiln.arg("--interpret"),
            Mode::Release(_) => kiln.arg("--closed"),
        };
        if let Mode::Release(Some(family)) = mode {
            kiln.env("CXX", Cxx::newest(family).with_context(|| format!("this mode needs {family:?}"))?.program);
        }
        let output = kiln.output().with_context(|| format!("cannot run {}", self.kiln.display()))?;
        Ok(if output.status.success() { Ok(()) } else { Err(String::from_utf8_lossy(&output.stderr).into_owned()) })
    }
}

/// For each case, its line, or how it ended the process. The next process then starts from the case after it.
fn run(command: &[&Path], settings: &[(&str, &str)], cases: usize) -> Result<Vec<Result<String, String>>> {
    let mut lines = Vec::new();
    while lines.len() < cases {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", &format!("ulimit -c 0; ulimit -t {SECONDS_PER_RUN}; exec \"$@\""), "sh"]).args(command);
        let output = shell.arg(lines.len().to_string()).envs(settings.iter().copied()).env("LC_ALL", "C").output()?;
        lines.extend(String::from_utf8_lossy(&output.stdout).lines().map(|line| Ok(line.to_owned())));
        if lines.len() < cases || !output.status.success() {
            let said = String::from_utf8_lossy(&output.stderr);
            lines.truncate(cases - 1);
            lines.push(Err(format!("ended with {}: {}", output.status, said.lines().next().unwrap_or_default())));
        }
    }
    Ok(lines)
}
