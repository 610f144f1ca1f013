//! Small programs do not carry the parts of the class library that they never use.

use std::fs;
use std::process::Command;

/// Gives the executable's size with its symbols.
#[track_caller]
fn build_without(source: &str, unwanted: &[&str]) -> u64 {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("app.cs"), source).unwrap();
    let mut kiln = Command::new(env!("CARGO_BIN_EXE_kiln"));
    assert!(kiln.current_dir(&folder).env("KILN_DUMP", "dump").args(["build", "app.cs"]).status().unwrap().success());
    let reached = fs::read_to_string(folder.path().join("dump/reach.txt")).unwrap();
    assert!(reached.contains("System.Console"));
    for name in unwanted {
        assert_eq!(reached.lines().find(|line| line.contains(name)), None);
    }
    fs::metadata(folder.path().join("app")).unwrap().len()
}

#[test]
fn hello_world_is_small() {
    let size = build_without("Console.WriteLine(\"Hello\");", &["ConsolePal", "StreamWriter", "CultureData"]);
    assert!(size <= 600_000, "{size} bytes");
}

#[test]
fn formatting_a_number_needs_neither_calendars_nor_collation() {
    build_without("Console.WriteLine($\"{args.Length - 1.5:F2}\");", &["DateTimeFormatInfo", "CompareInfo"]);
}
