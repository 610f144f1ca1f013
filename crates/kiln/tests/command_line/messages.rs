//! Help, completions, colours and timings.

use crate::{Folder, HELLO, fails, messages_of, succeeds};
use std::process::Command;

#[test]
fn help_has_examples() {
    let folder = Folder::with(&[]);
    assert!(succeeds(&mut folder.kiln(&["--help"])).contains("Examples:\n  kiln run hello.cs"));
    for command in ["build", "run", "emit", "weave", "show", "explain", "size", "why", "explore", "completions"] {
        assert!(succeeds(&mut folder.kiln(&[command, "--help"])).contains(&format!("\n  kiln {command}")), "{command}");
    }
}

#[test]
fn bash_completes_an_option() {
    let folder = Folder::with(&[]);
    let script = succeeds(&mut folder.kiln(&["completions", "bash"]));
    let ask = r#"COMP_WORDS=(kiln build --laun); COMP_CWORD=2; _kiln kiln --laun build; echo "${COMPREPLY[@]}""#;
    folder.write("complete.sh", script + ask);
    assert_eq!(succeeds(Command::new("bash").arg(folder.path("complete.sh"))), "--launcher\n");
}

#[test]
fn colours_need_a_terminal_and_obey_no_color() {
    let folder = Folder::with(&[]);
    let has_colours = |variables: &[(&str, &str)]| {
        let output = folder.kiln_without_tools(&["build", "absent.cs"]).envs(variables.iter().copied()).output();
        output.unwrap().stderr.contains(&0x1b)
    };
    assert!(!has_colours(&[]));
    assert!(has_colours(&[("CLICOLOR_FORCE", "1")]));
    assert!(!has_colours(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}

#[test]
fn bad_settings_are_named() {
    let folder = Folder::with(&[("a.cs", HELLO)]);
    fails(&mut folder.kiln(&["build", "a.cs", "--jobs", "0"]), &["--jobs"]);
    fails(&mut folder.kiln(&["build", "a.cs", "--launcher", "distcc g++"]), &["distcc g++ was not found"]);
    fails(folder.kiln(&["build", "a.cs"]).env("KILN_CACHE_SIZE", "lots"), &["KILN_CACHE_SIZE is lots"]);
}

#[test]
fn timings_show_that_an_edit_compiles_few_units() {
    let folder = Folder::with(&[("app.cs", HELLO)]);
    let build = || messages_of(&mut folder.kiln(&["build", "app.cs", "--dev", "--timings"]));
    build();
    folder.write("app.cs", format!("{HELLO} Console.WriteLine(@\"{}\");", folder.path("").display()));
    let timings = build();
    assert!(timings.contains("    translate\n") && timings.contains("    link\n"), "{timings}");
    let counts = regex::Regex::new(r"c\+\+, units: (\d+), compiled: (\d+)").unwrap().captures(&timings).unwrap();
    let [units, compiled] = [1, 2].map(|group| counts[group].parse::<u32>().unwrap());
    assert!((1..=3).contains(&compiled) && units > 6, "{timings}");
}
