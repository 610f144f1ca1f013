//! What the cache keeps, and that it changes no output. Each test has caches of its own.

use crate::{Folder, HELLO, PROJECT, files_below, messages_of, succeeds};
use kiln_toolchain::{Cxx, Family};
use std::fs;
use std::process::{Command, Stdio};

const THROWS: &str = "try { throw new System.Exception(); } catch (System.Exception e) { System.Console.Write(e); }";

fn kiln(folder: &Folder, arguments: &[&str]) -> Command {
    let mut kiln = folder.kiln(arguments);
    kiln.env("KILN_CACHE", folder.path("cache"));
    kiln
}

#[test]
#[ignore = "cargo xtask shipping"]
fn another_folder_and_cache_give_the_same_bytes() {
    let folders = [(); 2].map(|()| Folder::with(&[("app/app.cs", THROWS), ("app/app.csproj", PROJECT)]));
    let check = |arguments: &[&str], cxx: Option<Cxx>| {
        let outputs = folders.each_ref().map(|folder| {
            let mut command = kiln(folder, arguments);
            succeeds(command.arg("--trim-paths").envs(cxx.iter().map(|cxx| ("CXX", &cxx.program))));
            let files = files_below(&folder.path("out")).into_iter();
            files.map(|name| (fs::read(folder.path("out").join(&name)).unwrap(), name)).collect::<Vec<_>>()
        });
        assert_eq!(outputs[0].len(), outputs[1].len(), "{arguments:?}");
        for (first, second) in outputs[0].iter().zip(&outputs[1]) {
            assert!(first == second, "{} differs after {arguments:?}", first.1);
        }
    };
    check(&["build", "app/app.cs", "-o", "out/app"], None);
    for cxx in [Family::Clang, Family::Gcc].into_iter().filter_map(Cxx::newest) {
        check(&["build", "app/app.cs", "--dev", "-o", "out/app"], Some(cxx));
    }
    // An open program carries its assembly, whose identity follows from its PDB.
    check(&["emit", "app/app.cs", "--dev", "--open", "-o", "out/files"], None);
    check(&["emit", "app", "--dev", "--open", "-o", "out/project"], None);
}

#[test]
#[ignore = "cargo xtask shipping"]
fn concurrent_builds_share_a_small_cache_that_clean_empties() {
    let folder = Folder::with(&[("cache/notes", "mine")]);
    let start = |name: &str| {
        folder.write(&format!("{name}.cs"), format!("Console.Write(\"{name}\");"));
        let mut run = kiln(&folder, &["run", &format!("{name}.cs"), "--dev"]);
        run.env("KILN_CACHE_SIZE", "1MB").stdout(Stdio::piped()).spawn().unwrap()
    };
    let runs = ["a", "b", "c"].map(|name| (name, start(name)));
    succeeds(&mut kiln(&folder, &["clean"]));
    for (name, run) in runs {
        assert_eq!(run.wait_with_output().unwrap().stdout, name.as_bytes());
    }
    // Only what the last build used is left.
    assert_eq!(start("a").wait_with_output().unwrap().stdout, b"a");
    let programs = files_below(&folder.path("cache")).into_iter().filter(|name| name.contains("/program-"));
    assert_eq!(programs.filter(|name| name.ends_with(".txt")).count(), 1);

    assert!(messages_of(&mut kiln(&folder, &["clean"])).starts_with("Removed "));
    assert_eq!(files_below(&folder.path("cache")), ["notes"]);
}

#[test]
#[ignore = "cargo xtask shipping"]
fn a_library_that_the_linker_finds_is_part_of_the_key() {
    let program =
        "Console.Write(answer()); [System.Runtime.InteropServices.DllImport(\"answer\")] static extern int answer();";
    let folder = Folder::with(&[("app.cs", program)]);
    for answer in ["1", "2"] {
        folder.write("answer.cpp", format!("extern \"C\" int answer() {{ return {answer}; }}"));
        succeeds(Cxx::find().unwrap().command().current_dir(folder.path("")).args(["-c", "answer.cpp"]));
        succeeds(Command::new("ar").current_dir(folder.path("")).args(["rcs", "libanswer.a", "answer.o"]));
        let mut run = folder.kiln(&["run", "app.cs", "--dev", "--link", "answer"]);
        assert_eq!(succeeds(run.env("LIBRARY_PATH", folder.path(""))), answer);
    }
}

#[test]
#[ignore = "cargo xtask shipping"]
fn a_new_type_leaves_the_class_librarys_release_code_alone() {
    let start =
        format!("{HELLO} object[] all = [new Exception(), 1, \"a\"]; Console.Write(all[args.Length] is IFormattable);");
    let folder = Folder::with(&[]);
    let library_units = |more: &str| {
        folder.write("app.cs", format!("{start} {more}"));
        succeeds(&mut folder.kiln(&["emit", "app.cs", "-o", "out"]));
        let names = files_below(&folder.path("out/src")).into_iter().filter(|name| name.starts_with("library-"));
        names.map(|name| fs::read_to_string(folder.path("out/src").join(name)).unwrap()).collect::<Vec<_>>()
    };
    let before = library_units("GC.KeepAlive(all);");
    assert!(before.iter().any(|text| text.contains("has_type_in_")));
    let types = "class A; class B; class C; class D;";
    let after = library_units(&format!(
        "GC.KeepAlive(all); all = [new A(), new B(), new C(), new D()]; GC.KeepAlive(all); {types}"
    ));
    assert!(before == after);
}
