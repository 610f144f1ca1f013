//! Builds each program in `tests/programs`, and compares its standard output and exit code with `dotnet`'s.
//!
//! The optimiser's programs are built in release, and the others with `--dev`, a few of them also in release.
//! `KILN_TEST_MODES` names the modes to build all of them in.

mod expectations;
mod machines;

use anyhow::{Context, Result, bail, ensure};
use kiln_toolchain::{Cache, Compilation, Cxx, Dotnet, Family, Key, Target};
use libtest_mimic::{Arguments, Trial};
use std::env;
use std::fs::{self, File};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::time::Duration;
use wait_timeout::ChildExt;
use walkdir::WalkDir;

struct Mode {
    name: &'static str,
    options: &'static [&'static str],
    /// None for the compiler that kiln chooses.
    compiler: Option<Family>,
    /// Whether undefined behaviour in the C++ ends the program.
    is_sanitised: bool,
    environment: &'static [(&'static str, &'static str)],
    target: Target,
    /// The processor that qemu is to be.
    model: Option<&'static str>,
    /// Makes `dotnet` see a processor like that one.
    dotnet_environment: &'static [(&'static str, &'static str)],
}

const RELEASE: Mode = Mode {
    name: "release",
    options: &[],
    compiler: None,
    is_sanitised: false,
    environment: &[],
    target: Target::HOST,
    model: None,
    dotnet_environment: &[],
};

const BASELINE: Mode =
    Mode { dotnet_environment: &[("DOTNET_EnableSSE42", "0"), ("DOTNET_EnableAES", "0")], ..RELEASE };

/// The cross compiler brings no ICU.
const INVARIANT: (&str, &str) = ("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1");

const ARM64: Mode = Mode {
    environment: &[INVARIANT],
    target: Target::ARM64,
    model: Some("cortex-a72"),
    dotnet_environment: &[("DOTNET_PreferredVectorBitWidth", "128"), ("DOTNET_MaxVectorTBitWidth", "128"), INVARIANT],
    ..RELEASE
};

static MODES: [Mode; 17] = [
    Mode { name: "dev", options: &["--dev"], ..RELEASE },
    RELEASE,
    Mode { name: "clang", compiler: Some(Family::Clang), ..RELEASE },
    Mode { name: "gcc", compiler: Some(Family::Gcc), ..RELEASE },
    Mode { name: "stress", environment: &[("KILN_GC_STRESS", "1")], ..RELEASE },
    Mode { name: "ubsan", compiler: Some(Family::Clang), is_sanitised: true, ..RELEASE },
    Mode { name: "interpreted", options: &["--interpret"], ..RELEASE },
    Mode { name: "pgo", options: &["--pgo"], ..RELEASE },
    Mode { name: "native", options: &["--cpu", "native"], ..RELEASE },
    Mode { name: "baseline", options: &["--cpu", "baseline", "--dev"], ..BASELINE },
    Mode { name: "baseline-clang", options: &["--cpu", "baseline"], compiler: Some(Family::Clang), ..BASELINE },
    Mode { name: "baseline-gcc", options: &["--cpu", "baseline"], compiler: Some(Family::Gcc), ..BASELINE },
    Mode { name: "arm64", options: &["--dev"], ..ARM64 },
    Mode { name: "arm64-clang", compiler: Some(Family::Clang), ..ARM64 },
    Mode { name: "arm64-gcc", compiler: Some(Family::Gcc), ..ARM64 },
    Mode { name: "arm64-stress", environment: &[("KILN_GC_STRESS", "1"), INVARIANT], ..ARM64 },
    Mode { name: "arm64-interpreted", options: &["--interpret"], ..ARM64 },
];

/// What is tested beyond `--dev` by default.
const SAMPLED: &[(&str, &str)] = &[
    ("dev", "dynamic/growing-generic-recursion"),
    ("dev", "dynamic/calls-across-the-interpreter"),
    ("dev", "inline-il/contexts"),
    ("dev", "inline-il/opcodes"),
    ("dev", "inline-il/tail-calls"),
    ("dev", "library/marshalling"),
    ("dev", "library/pinvoke-libc"),
    ("dev", "library/processes"),
    ("dev", "library/sockets"),
    ("interpreted", "dynamic/dynamic-methods"),
    ("interpreted", "dynamic/type-builders"),
    ("interpreted", "language/exception-filters"),
    ("interpreted", "runtime/stack-trace-lines"),
    ("release", "language/exception-filters"),
    ("release", "pitfalls/float-to-integer-saturation"),
    ("release", "pitfalls/wrapping-loop-bounds"),
    ("release", "runtime/async-iterators"),
    ("release", "runtime/async-local"),
    ("release", "runtime/async-tasks"),
    ("release", "runtime/stack-trace-lines"),
    ("stress", "language/garbage-collection"),
];

/// The folders whose programs may be open, which takes long to build. All others are built with `--closed`.
const OPEN: [&str; 2] = ["dynamic/", "library/"];

/// The interpreter has no vector instructions, optimises nothing, and is refused nothing at build time.
const COMPILED_ONLY: [&str; 3] = ["optimiser/", "refused/", "vectors/"];

/// These print what the machine is, or need ICU or .NET's native libraries, which the cross compiler does not bring.
const NOT_ON_ARM: [&str; 8] = [
    "library/compression",
    "library/cryptography",
    "library/cultures-and-time-zones",
    "library/network-download",
    "library/secure-connections",
    "runtime/collation",
    "runtime/environment-and-settings",
    "vectors/x86",
];

/// Ends a program that hangs. It is far beyond what any needs.
const PATIENCE: Duration = Duration::from_secs(300);

fn main() -> Result<ExitCode> {
    let chosen = env::var("KILN_TEST_MODES").ok();
    let chosen: Option<Vec<&str>> = chosen.as_ref().map(|modes| modes.split(',').collect());
    let known: Vec<_> = MODES.iter().map(|mode| mode.name).collect();
    if let Some(unknown) = chosen.iter().flatten().find(|name| !known.contains(name)) {
        bail!("there is no mode {unknown:?}; the modes are {}", known.join(", "));
    }

    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/programs").canonicalize()?;
    let mut trials = Vec::new();
    for mode in &MODES {
        for entry in WalkDir::new(&root).sort_by_file_name() {
            let source = entry?.into_path();
            let name = source.strip_prefix(&root)?.with_extension("").display().to_string();
            let lies_in = |folders: &[&str]| folders.iter().any(|folder| name.starts_with(folder));
            let is_closed = !lies_in(&OPEN) && !mode.options.contains(&"--interpret");
            let is_wanted = match &chosen {
                // They check what optimisation removes.
                _ if name.starts_with("optimiser/") && mode.options.contains(&"--dev") => false,
                _ if mode.options.contains(&"--interpret") && lies_in(&COMPILED_ONLY) => false,
                _ if mode.target.is_arm() && lies_in(&NOT_ON_ARM) => false,
                Some(modes) => modes.contains(&mode.name),
                None if name.starts_with("optimiser/") => mode.name == "release",
                None if name.starts_with("inline-il/") => SAMPLED.contains(&(mode.name, &name)),
                None => mode.name == "dev" && is_closed || SAMPLED.contains(&(mode.name, &name)),
            };
            if is_wanted && source.extension().is_some_and(|extension| extension == "cs") {
                let check = move || check(&source, mode, is_closed).map_err(|error| format!("{error:#}").into());
                trials.push(Trial::test(format!("{}::{name}", mode.name), check));
            }
        }
    }
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}

fn check(source: &Path, mode: &Mode, is_closed: bool) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let executable = folder.path().join(source.file_stem().context("a program has a name")?);
    let mut kiln = Command::new(env!("CARGO_BIN_EXE_kiln"));
    kiln.arg("build").arg(source).arg("-o").arg(&executable).args(mode.options).args(is_closed.then_some("--closed"));
    kiln.args(["--target", mode.target.triple()]);
    if let Some(family) = mode.compiler {
        let compiler = Cxx::newest_for(family, mode.target).with_context(|| format!("this mode needs {family:?}"))?;
        kiln.env("CXX", &compiler.program);
        if mode.is_sanitised {
            kiln.env("CXX", concat!(env!("CARGO_MANIFEST_DIR"), "/tests/programs/sanitised.sh"));
            kiln.env("SANITISED_CXX", &compiler.program);
        }
    }
    let text = fs::read_to_string(source)?;
    let libraries = Dotnet::find()?.libraries_named_in(&text);
    libraries.iter().for_each(|library| _ = kiln.arg("-r").arg(library));
    let has_expectations = mode.name == "release" && text.contains("// ir-");
    if has_expectations {
        kiln.env("KILN_DUMP", folder.path().join("dump"));
    }
    let build = kiln.current_dir(&folder).stdin(Stdio::null()).output()?;
    let messages = String::from_utf8_lossy(&build.stderr);

    let refusals: Vec<_> = text.lines().filter_map(|line| line.trim().strip_prefix("// refused: ")).collect();
    if !refusals.is_empty() {
        let is_refused = build.status.code() == Some(1) && refusals.iter().all(|refusal| messages.contains(refusal));
        ensure!(is_refused, "kiln should refuse with {refusals:?}, but ended with {}:\n{messages}", build.status);
        return Ok(());
    }
    let expected = Outcome::read(&run_on_dotnet(source, &libraries, mode)?, mode)?;
    if mode.options.contains(&"--pgo") && expected.exit_code != "0" {
        ensure!(messages.contains("the training run failed"), "a program that fails was trained:\n{messages}");
        return Ok(());
    }
    ensure!(build.status.success(), "kiln ended with {}:\n{messages}", build.status);

    // With inline IL, what `dotnet` runs is kiln's work too.
    if let Ok(stated) = fs::read(source.with_extension("expected")) {
        ensure!(stated == expected.stdout, "woven, it differs:\n{}", difference(&stated, &expected.stdout));
    }
    record(
        machines::command(&executable, mode.target, mode.model)?.envs(mode.environment.iter().copied()),
        folder.path(),
    )?;
    let actual = Outcome::read(folder.path(), mode)?;
    ensure!(
        actual.stdout == expected.stdout && actual.exit_code == expected.exit_code,
        "exit code {}; on dotnet {}\n{}standard error:\n{}",
        actual.exit_code,
        expected.exit_code,
        difference(&expected.stdout, &actual.stdout),
        String::from_utf8_lossy(&actual.stderr)
    );
    if has_expectations {
        expectations::check(&text, &fs::read_to_string(folder.path().join("dump/program.ir"))?)?;
    }
    Ok(())
}

/// The folder in the cache with the program's outcome.
fn run_on_dotnet(source: &Path, libraries: &[PathBuf], mode: &Mode) -> Result<PathBuf> {
    let (dotnet, cache) = (Dotnet::find()?, Cache::open()?);
    let mut compilation = Compilation::program(&dotnet, &cache, &[source.to_owned()], libraries)?;
    // Both sides get the same IL, which reflection can see.
    if mode.options.iter().any(|option| ["--dev", "--interpret"].contains(option)) {
        compilation.keep_variables();
    }
    let assembly = kiln_weaver::compile(&compilation, &dotnet, &cache)?.path;
    let mut key = Key::new("outcome");
    dotnet.identify(key.file(&assembly)?)?;
    for variable in ["LANG", "LC_ALL", "LC_MESSAGES", "TZ"] {
        key.bytes(env::var(variable).unwrap_or_default());
    }
    mode.dotnet_environment.iter().for_each(|(name, value)| _ = key.bytes(name).bytes(value));
    cache.entry(&key, |folder| {
        record(dotnet.command().envs(mode.dotnet_environment.iter().copied()).arg(&assembly), folder)
    })
}

/// Runs a program in an empty folder, and leaves its [`Outcome`] in `results`.
fn record(program: &mut Command, results: &Path) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    program.current_dir(scratch.path()).stdin(Stdio::null());
    program.stdout(File::create(results.join("stdout"))?).stderr(File::create(results.join("stderr"))?);
    let mut child = program.spawn()?;
    let Some(status) = child.wait_timeout(PATIENCE)? else {
        child.kill().and_then(|()| child.wait())?;
        bail!(
            "{} hangs after printing:\n{}",
            program.get_program().display(),
            fs::read_to_string(results.join("stdout"))?
        );
    };
    let exit_code =
        status.signal().map_or_else(|| status.code().unwrap_or_default().to_string(), |n| format!("signal {n}"));
    Ok(fs::write(results.join("exit-code"), exit_code)?)
}

struct Outcome {
    stdout: Vec<u8>,
    stderr: Vec<u8>,
    exit_code: String,
}

impl Outcome {
    fn read(results: &Path, mode: &Mode) -> Result<Self> {
        // `dotnet` runs on x86, and .NET leaves these operations' edge cases to the processor.
        let is_comparable = |line: &&[u8]| {
            let line = String::from_utf8_lossy(line);
            !(mode.target.is_arm() && line.contains("ConvertTo") && line.contains("Native"))
        };
        let stdout = fs::read(results.join("stdout"))?;
        Ok(Self {
            stdout: stdout.split_inclusive(|&byte| byte == b'\n').filter(is_comparable).flatten().copied().collect(),
            stderr: fs::read(results.join("stderr"))?,
            exit_code: fs::read_to_string(results.join("exit-code"))?,
        })
    }
}

fn difference(expected: &[u8], actual: &[u8]) -> String {
    let (expected, actual) = (String::from_utf8_lossy(expected), String::from_utf8_lossy(actual));
    let lines = similar::TextDiff::from_lines(&expected, &actual);
    lines.unified_diff().context_radius(1).header("dotnet", "kiln").to_string()
}
