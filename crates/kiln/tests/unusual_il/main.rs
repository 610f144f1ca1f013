//! IL that Roslyn never emits has the meaning that CoreCLR gives it, or is refused by name.

use kiln_toolchain::{Cache, Compilation, Dotnet};
use std::fs;
use std::path::Path;
use std::process::{Command, Output};
use tempfile::TempDir;

/// A folder with `cases.dll`, made from `listing`, and all that `dotnet` needs to run it.
fn assemble(listing: &str) -> TempDir {
    let (dotnet, cache, folder) = (Dotnet::find().unwrap(), Cache::open().unwrap(), TempDir::new().unwrap());
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/unusual_il/Assembler.cs");
    let assembler = Compilation::program(&dotnet, &cache, &[source], &[]).unwrap().run(&dotnet, &cache).unwrap().path;
    fs::write(folder.path().join("listing"), listing).unwrap();
    fs::copy(&assembler, folder.path().join("Assembler.dll")).unwrap();
    fs::copy(assembler.with_extension("runtimeconfig.json"), folder.path().join("cases.runtimeconfig.json")).unwrap();
    printed(dotnet.command().current_dir(&folder).arg(&assembler).args(["listing", "cases.dll"]));
    folder
}

fn kiln(folder: &TempDir, arguments: &[&str]) -> Command {
    let mut kiln = Command::new(env!("CARGO_BIN_EXE_kiln"));
    kiln.current_dir(folder).args(arguments).arg("cases.dll");
    kiln
}

#[track_caller]
fn printed(command: &mut Command) -> String {
    let Output { status, stdout, stderr } = command.env("LC_ALL", "C").output().unwrap();
    assert!(status.success(), "{status}\n{}", String::from_utf8_lossy(&stderr));
    String::from_utf8(stdout).unwrap()
}

#[test]
fn each_case_gives_what_coreclr_gives() {
    let folder = assemble(include_str!("cases.txt"));
    let expected = printed(Dotnet::find().unwrap().command().current_dir(&folder).arg("cases.dll"));
    assert!(expected.lines().count() > 200 && !expected.contains("InvalidProgram"), "{expected}");
    for arguments in [&["run", "--dev"][..], &["run"]] {
        let actual = printed(&mut kiln(&folder, arguments));
        let difference = similar::TextDiff::from_lines(&expected, &actual);
        assert!(actual == expected, "{arguments:?}\n{}", difference.unified_diff().context_radius(0));
    }
}

#[test]
fn what_cannot_be_compiled_is_named() {
    for (listing, message) in [
        ("arglist; pop; ldnull", "arglist in a method without a variable argument list"),
        ("ldarga.s 0; constrained. Void; callvirt Object::ToString", "a value of type void"),
        ("ldarg.0; ldarg.1; conv.i; calli Object Void", "Void"),
        ("ldarg.0; add", "IL_0001: the stack is empty"),
        ("ldarg.0; ldarg.2; add; box Int32", "I32 and F64 do not go together"),
        ("ldarg.0; brtrue join; ldnull; join:; ldnull", "the stack has different depths where paths join"),
    ] {
        let output = kiln(&assemble(listing), &["build", "--dev"]).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && said.contains("Cases.Case0") && said.contains(message), "{said}");
    }
}
