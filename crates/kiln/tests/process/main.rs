//! Compares a compiled program with `dotnet` under different locales, inputs, outputs and signals.

use kiln_toolchain::{Cache, Compilation, Dotnet};
use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::LazyLock;

const SOURCE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/process/Probe.cs");

static EXECUTABLE: LazyLock<PathBuf> = LazyLock::new(|| {
    let executable = Path::new(env!("CARGO_TARGET_TMPDIR")).join("probe");
    let mut kiln = Command::new(env!("CARGO_BIN_EXE_kiln"));
    assert!(kiln.args(["build", "--dev", SOURCE, "-o"]).arg(&executable).status().unwrap().success());
    executable
});

fn compiled() -> Command {
    Command::new(&*EXECUTABLE)
}

fn on_dotnet() -> Command {
    let (dotnet, cache) = (Dotnet::find().unwrap(), Cache::open().unwrap());
    let assembly = Compilation::program(&dotnet, &cache, &[SOURCE.into()], &[]).unwrap().run(&dotnet, &cache).unwrap();
    let mut command = dotnet.command();
    command.arg(assembly.path);
    command
}

fn without_locale(command: &mut Command) -> &mut Command {
    command.env_remove("LANG").env_remove("LC_ALL").env_remove("LC_MESSAGES")
}

/// Gives what `run` found for both.
#[track_caller]
fn same<T: PartialEq + std::fmt::Debug>(run: impl Fn(&mut Command) -> T) -> T {
    let [actual, expected] = [compiled(), on_dotnet()].map(|mut command| run(without_locale(&mut command)));
    assert_eq!(actual, expected);
    actual
}

/// Sends a line once nobody reads the program's output, unless `keep_output` is set.
fn with_input(command: &mut Command, keep_output: bool) -> Output {
    let mut child = command.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take_if(|_| !keep_output);
    child.stdin.take().unwrap().write_all("línea\n".as_bytes()).unwrap();
    child.wait_with_output().unwrap()
}

#[test]
fn text_follows_the_locale() {
    let settings: [&[(&str, &str)]; 9] = [
        &[],
        &[("LANG", "C")],
        &[("LANG", "C.UTF-8")],
        &[("LANG", "en_US.UTF-8")],
        &[("LANG", "en_US.UTF-8"), ("LC_ALL", "de_DE.UTF-8")],
        &[("LANG", "de_DE.ISO-8859-1")],
        &[("LC_MESSAGES", "tr_TR.US-ASCII")],
        &[("LANG", "de_DE.KOI8-R")],
        &[("LANG", "de_DE.UTF-8"), ("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1")],
    ];
    for variables in settings {
        let output = same(|program| program.arg("text").envs(variables.iter().copied()).output().unwrap());
        assert!(output.status.success());
    }
}

#[test]
fn icu_is_loaded_only_for_a_culture() {
    for (locale, is_loaded) in [("C.UTF-8", "False\n"), ("en_US.UTF-8", "True\n")] {
        let output = compiled().env_clear().env("LANG", locale).arg("icu").output().unwrap();
        assert!(String::from_utf8(output.stdout).unwrap().ends_with(is_loaded), "{locale}");
    }
}

#[test]
fn arguments_variables_and_input_arrive() {
    let output = same(|program| {
        program.args(["inputs", "é \u{1F600}"]).envs([("NAMÉ", "a=ü"), ("DOTNET_PROCESSOR_COUNT", "37")]);
        with_input(program.stdout(Stdio::piped()), true)
    });
    assert_eq!(output.stdout, "é \u{1F600}|a=ü|37|línea\n".as_bytes());
}

#[test]
fn an_argument_that_is_not_utf8_gets_replacement_characters() {
    let argument: &OsStr = std::os::unix::ffi::OsStrExt::from_bytes(b"a\xFFb\xF0\x9F");
    let output = with_input(without_locale(&mut compiled()).arg("inputs").arg(argument).stdout(Stdio::piped()), true);
    assert!(output.stdout.starts_with("a\u{FFFD}b\u{FFFD}|".as_bytes()));
}

#[test]
fn a_reader_that_left_is_ignored_and_a_full_disk_is_reported() {
    let closed = same(|program| with_input(program.arg("write").stdout(Stdio::piped()), false));
    assert!(closed.status.success() && closed.stderr.is_empty());
    let full = same(|program| with_input(program.arg("write").stdout(File::create("/dev/full").unwrap()), false));
    assert!(full.stderr.ends_with(b" 28\n"));
}

#[test]
fn process_exit_handlers_run_only_if_a_signal_is_cancelled() {
    let cases: [(_, &[&str]); 4] =
        [(libc::SIGTERM, &[]), (libc::SIGINT, &[]), (libc::SIGINT, &["observe"]), (libc::SIGINT, &["cancel"])];
    let endings = cases.map(|(signal, handling)| {
        same(|program| {
            // SAFETY: `signal` may be called after a fork. A shell ignores SIGINT in what it starts in the background.
            unsafe { program.pre_exec(|| Ok(_ = libc::signal(libc::SIGINT, libc::SIG_DFL))) };
            let mut child =
                program.arg("exit").args(handling).stdin(Stdio::null()).stdout(Stdio::piped()).spawn().unwrap();
            let mut output = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
            assert_eq!(output.next().as_deref(), Some("ready"));
            // SAFETY: the child has not been waited for, so the id is still its own.
            unsafe { libc::kill(child.id() as i32, signal) };
            (output.collect::<Vec<_>>().join(" "), child.wait().unwrap())
        })
        .0
    });
    assert_eq!(endings, ["", "", "ControlC", "ControlC exiting"]);
}

#[test]
fn a_full_heap_throws_an_exception_that_can_be_caught() {
    let output = same(|program| program.arg("memory").env("DOTNET_GCHeapHardLimit", "2000000").output().unwrap());
    assert_eq!(String::from_utf8_lossy(&output.stdout).matches(": True ").count(), 3);
}

#[test]
fn the_collector_takes_its_settings_from_the_environment() {
    for (name, value) in [("DOTNET_gcConcurrent", "0"), ("DOTNET_GCHeapHardLimitPercent", "1E")] {
        let output = same(|program| program.arg("collector").env(name, value).output().unwrap());
        assert!(output.stdout.ends_with(b"Batch"));
    }
}

#[test]
fn a_stack_overflow_names_the_methods_that_recur() {
    let overflow = |program: &mut Command| {
        let folder = tempfile::tempdir().unwrap();
        let output = program.current_dir(&folder).output().unwrap();
        let text = String::from_utf8(output.stderr).unwrap();
        let cycle = text.split("--------------------------------\n").nth(1).unwrap_or_else(|| panic!("{text}"));
        let methods = cycle.lines().map(|line| line.split('(').next().unwrap().trim().to_owned());
        (text.lines().next().unwrap().to_owned(), methods.collect::<BTreeSet<_>>(), output.status.signal())
    };
    // CoreCLR sometimes dies without a word if the methods allocate, so it is no oracle for that.
    let allocating = overflow(compiled().args(["overflow", "allocating"]));
    for (first_line, cycle, signal) in [same(|program| overflow(program.arg("overflow"))), allocating] {
        assert_eq!((first_line.as_str(), signal), ("Stack overflow.", Some(libc::SIGABRT)));
        assert_eq!(Vec::from_iter(cycle), ["at Limits.Across", "at Limits.Down"]);
    }
}

#[test]
fn a_signal_has_its_effect_unless_a_handler_cancels_it() {
    let (lines, ending) = same(|program| {
        let mut child = program.arg("signals").stdin(Stdio::null()).stdout(Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
        let mut lines = Vec::from_iter(output.next());
        for signal in [libc::SIGUSR1, libc::SIGTERM] {
            // SAFETY: the child has not been waited for, so the id is still its own.
            unsafe { libc::kill(child.id() as i32, signal) };
            lines.extend(output.next());
        }
        (lines, child.wait().unwrap().signal())
    });
    assert_eq!((lines.join(" ").as_str(), ending), ("ready 10 SIGTERM", Some(libc::SIGTERM)));
}
