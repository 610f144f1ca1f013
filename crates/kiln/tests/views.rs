//! Shows every method of each conformance program in each view. That is slow, so it is left to `cargo xtask views`.

use anyhow::{Context, Result, ensure};
use kiln_toolchain::Dotnet;
use libtest_mimic::{Arguments, Trial};
use serde_json::Value;
use std::fs;
use std::path::Path;
use std::process::{Command, ExitCode};
use walkdir::WalkDir;

fn main() -> Result<ExitCode> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/programs").canonicalize()?;
    let mut trials = Vec::new();
    for entry in WalkDir::new(&root).sort_by_file_name() {
        let source = entry?.into_path();
        let name = source.strip_prefix(&root)?.with_extension("").display().to_string();
        if source.extension().is_some_and(|it| it == "cs") && !fs::read_to_string(&source)?.contains("// refused: ") {
            let check = move || check(&source).map_err(|error| format!("{error:#}").into());
            trials.push(Trial::test(name, check).with_ignored_flag(true));
        }
    }
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}

fn check(source: &Path) -> Result<()> {
    for view in [&["il"][..], &["csharp"], &["ir", "--after", "import"], &["ir"], &["cpp"], &["asm"]] {
        let shown = kiln(source, &[&["show", "--as"], view].concat())?;
        let sections = shown["sections"].as_array().context("no sections")?;
        let lines = |section: &Value| section["lines"].as_array().cloned().unwrap_or_default();
        ensure!(sections.iter().all(|section| lines(section).len() > 1), "{view:?} has an empty section");
        let lines: Vec<Value> = sections.iter().flat_map(lines).collect();
        let error =
            lines.iter().filter_map(|line| line["text"].as_str()).find(|text| text.trim().starts_with("// error:"));
        ensure!(error.is_none(), "{view:?} has {error:?}");
        let is_placed = |line: &Value| line["source"][0]["file"].as_str() == source.to_str();
        ensure!(lines.iter().any(is_placed), "no line of {view:?} leads to the source");
    }
    let explained = kiln(source, &["explain"])?;
    let remarks = explained["remarks"].as_array().context("no remarks")?;
    let unreasoned = remarks.iter().find(|remark| remark["text"].as_str().is_none_or(|text| text.ends_with(": ")));
    ensure!(unreasoned.is_none(), "a remark has no reason: {unreasoned:?}");
    Ok(())
}

fn kiln(source: &Path, arguments: &[&str]) -> Result<Value> {
    let mut kiln = Command::new(env!("CARGO_BIN_EXE_kiln"));
    kiln.args(arguments).arg("--json").arg(source);
    for library in Dotnet::find()?.libraries_named_in(&fs::read_to_string(source)?) {
        kiln.arg("-r").arg(library);
    }
    let output = kiln.output()?;
    let messages = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "kiln {arguments:?} ended with {}:\n{messages}", output.status);
    Ok(serde_json::from_slice(&output.stdout)?)
}
