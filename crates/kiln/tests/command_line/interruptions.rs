//! Builds that end early. A launcher stands where the C++ compiler would, and does the harm.

use crate::{Folder, fails, files_below, succeeds};
use std::fs::{self, File};
use std::os::unix::process::ExitStatusExt;
use std::process::Command;

/// A program that no cache has, an earlier output, and the launcher.
fn folder_with_launcher(script: &str) -> Folder {
    let folder = Folder::with(&[("out/app", "earlier")]);
    folder.write("app.cs", format!("Console.Write(@\"{}\");", folder.path("").display()));
    folder.write_script("launcher", script);
    folder
}

fn build(folder: &Folder, options: &[&str]) -> Command {
    let mut kiln = folder.kiln(&["build", "app.cs", "--dev", "-o", "out/app"]);
    kiln.args(options).env("FOLDER", folder.path(""));
    kiln
}

const HARMED: &[&str] = &["--jobs", "1", "--launcher", "./launcher"];

#[track_caller]
fn check_nothing_is_lost(folder: &Folder) {
    assert_eq!(files_below(&folder.path("out")), ["app"]);
    assert_eq!(fs::read_to_string(folder.path("out/app")).unwrap(), "earlier");
    succeeds(&mut build(folder, &[]));
    assert_eq!(succeeds(&mut Command::new(folder.path("out/app"))), folder.path("").display().to_string());
}

#[test]
fn a_killed_build_takes_its_compilers_children_with_it() {
    let folder =
        folder_with_launcher(r#"cd "$FOLDER" && flock alive sh -c "kill -KILL $PPID; sleep 30; touch survived""#);
    assert_eq!(build(&folder, HARMED).output().unwrap().status.signal(), Some(libc::SIGKILL));
    File::open(folder.path("alive")).unwrap().lock().unwrap();
    assert!(!folder.path("survived").exists());
    check_nothing_is_lost(&folder);
}

#[test]
#[ignore = "cargo xtask shipping"]
fn a_killed_compilers_half_object_is_not_kept() {
    let folder = folder_with_launcher(r#"for last; do :; done; echo half >"$last"; kill -KILL $$"#);
    fails(&mut build(&folder, HARMED), &["launcher ended with signal: 9"]);
    check_nothing_is_lost(&folder);
}

#[test]
#[ignore = "cargo xtask shipping"]
fn a_compiler_without_room_fails_the_build() {
    let folder = folder_with_launcher(r#"trap '' XFSZ; ulimit -f 1; exec "$@""#);
    fails(&mut build(&folder, HARMED), &["failed on the generated file"]);
    check_nothing_is_lost(&folder);
}
