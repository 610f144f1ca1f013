//! Uses `kiln show`, `explain`, `size`, `why` and `explore` as a user does.

mod explain;
mod explore;
mod show;
mod size_and_why;

use serde_json::Value;
use std::path::Path;
use std::process::Command;

const COSTS: &str = "crates/kiln/tests/inspection/Costs.cs";
const ITERATORS: &str = "samples/explorer/iterators.cs";
const ASYNC: &str = "samples/explorer/async.cs";
const GENERIC_VIRTUAL: &str = "samples/explorer/generic-virtual-methods.cs";

fn root() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))
}

fn kiln(arguments: &[&str]) -> Command {
    let mut kiln = Command::new(env!("CARGO_BIN_EXE_kiln"));
    kiln.current_dir(root()).args(arguments);
    kiln
}

/// The standard output of a command that succeeds.
fn printed(arguments: &[&str]) -> String {
    let output = kiln(arguments).output().unwrap();
    assert!(output.status.success(), "{arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn json(arguments: &[&str]) -> Value {
    serde_json::from_str(&printed(&[arguments, &["--json"]].concat())).unwrap()
}

/// The standard error of a command that is refused.
fn complaint(arguments: &[&str]) -> String {
    let output = kiln(arguments).output().unwrap();
    assert_eq!((output.status.code(), output.stdout.len()), (Some(1), 0), "{arguments:?}");
    String::from_utf8(output.stderr).unwrap()
}

/// The number of the file's first line that holds `text`.
fn line_of(file: &str, text: &str) -> usize {
    std::fs::read_to_string(root().join(file)).unwrap().lines().position(|line| line.contains(text)).unwrap() + 1
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is missing from:\n{text}");
    }
}
