//! Paths and assemblies that are far from what a new project has.

use crate::{Folder, HELLO, fails, succeeds};
use kiln_toolchain::{Cache, Compilation, Dotnet, Reference};
use std::fs;
use std::path::PathBuf;
use std::process::Command;

/// For `Renamed00` and so on. Two are the same, as an obfuscator makes those of members that differ in their types.
const NAMES: [&str; 9] =
    ["a b.*/", "\u{200b}\u{202e}", "x\n#if\\", "\"??/%s{", "\u{1}", "\u{1}", "1,[+]&", "</*'>,+", "😀`1"];

fn compiled(source: PathBuf) -> Vec<u8> {
    let (dotnet, cache) = (Dotnet::find().unwrap(), Cache::open().unwrap());
    let assembly = Compilation::program(&dotnet, &cache, &[source], &[]).unwrap().run(&dotnet, &cache).unwrap();
    fs::read(assembly.path).unwrap()
}

fn rename(mut bytes: Vec<u8>, names: &[&str]) -> Vec<u8> {
    for (number, name) in names.iter().enumerate() {
        let old = format!("Renamed{number:02}");
        while let Some(at) = bytes.windows(old.len()).position(|window| window == old.as_bytes()) {
            bytes[at..][..old.len()].fill(0);
            bytes[at..][..name.len()].copy_from_slice(name.as_bytes());
        }
    }
    bytes
}

/// A Debug build against .NET Standard 2.0, whose reference assembly the SDK has for its own use.
fn obfuscated() -> Folder {
    let (dotnet, cache) = (Dotnet::find().unwrap(), Cache::open().unwrap());
    let compilation = Compilation {
        name: "old".into(),
        sources: vec![concat!(env!("CARGO_MANIFEST_DIR"), "/tests/command_line/Obfuscated.cs").into()],
        references: vec![Reference { path: dotnet.roslyn_dir().join("../../ref/netstandard.dll"), alias: None }],
        options: ["-target:exe", "-optimize-", "-nullable:disable"].map(String::from).into(),
        source_root: None,
    };
    let assembly = compilation.run(&dotnet, &cache).unwrap().path;
    let config = r#"{"runtimeOptions":{"tfm":"netcoreapp3.1","rollForward":"Major",
        "framework":{"name":"Microsoft.NETCore.App","version":"3.1.0"}}}"#;
    let folder = Folder::with(&[("old.runtimeconfig.json", config)]);
    for extension in ["dll", "pdb"] {
        folder
            .write(&format!("old.{extension}"), rename(fs::read(assembly.with_extension(extension)).unwrap(), &NAMES));
    }
    folder
}

#[test]
fn an_obfuscated_debug_build_for_an_old_framework_runs_as_on_dotnet() {
    let folder = obfuscated();
    let expected = succeeds(folder.dotnet(&["old.dll"]).env("LC_ALL", "C.UTF-8"));
    assert!(expected.contains(NAMES[2]) && !expected.contains("Renamed"), "{expected}");
    for profile in ["--closed", "--dev", "--interpret"] {
        let actual = succeeds(&mut folder.kiln(&["run", "old.dll", profile]));
        let difference = similar::TextDiff::from_lines(&expected, &actual);
        assert!(actual == expected, "{profile}\n{}", difference.unified_diff());
    }
}

#[test]
fn state_machines_of_unusual_shape_run_as_written() {
    let assembly = compiled(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/command_line/Woven.cs").into());
    let folder = Folder::with(&[]);
    folder.write("woven.dll", rename(assembly, &["<F>d__0", "<>t__builder", "<G>d__1", "<>v__promiseOfValueOrEnd"]));
    assert_eq!(succeeds(&mut folder.kiln(&["run", "woven.dll"])), "10\n");
}

#[test]
fn a_method_of_great_length_is_compiled_without_optimisation() {
    let steps = "x = x * 31 + 7 ^ 5;\n".repeat(8000);
    let folder = Folder::with(&[("long.cs", &format!("int x = args.Length;\n{steps}Console.Write(x);"))]);
    let expected = (0..8000).fold(0_i32, |x, _| x.wrapping_mul(31).wrapping_add(7) ^ 5);
    assert_eq!(succeeds(&mut folder.kiln(&["run", "long.cs"])), expected.to_string());
    let shown = succeeds(&mut folder.kiln(&["show", "long.cs", "--method", "Program.<Main>$", "--as", "cpp"]));
    assert!(shown.contains("METHOD NOT_OPTIMISED"));
}

#[test]
fn a_method_that_is_both_static_and_not_is_named() {
    const IL_FOR_PUBLIC_STATIC: [u8; 4] = [0, 0, 0x96, 0];
    const STATIC: u8 = 0x10;
    let folder = Folder::with_assemblies();
    let mut library = fs::read(folder.path("lib/Greeter.dll")).unwrap();
    let flags = library.windows(4).position(|window| window == IL_FOR_PUBLIC_STATIC).unwrap();
    library[flags + 2] &= !STATIC;
    folder.write("bin/Greeter.dll", library);
    fails(
        &mut folder.kiln(&["build", "bin/app.dll", "--dev"]),
        &["Greeter.Text()", "disagree on whether it is static"],
    );
}

#[test]
fn a_parameter_of_type_void_is_named() {
    const USHORT_SBYTE_CHAR: [u8; 3] = [0x07, 0x04, 0x03];
    const VOID: u8 = 0x01;
    let source = "await Wait(1, 2, '3'); static async Task Wait(ushort a, sbyte b, char c) => await Task.Yield();";
    let folder = Folder::with(&[("wait.cs", source)]);
    let mut assembly = compiled(folder.path("wait.cs"));
    let parameters = assembly.windows(3).position(|window| window == USHORT_SBYTE_CHAR).unwrap();
    assembly[parameters + 1] = VOID;
    folder.write("wait.dll", assembly);
    fails(&mut folder.kiln(&["build", "wait.dll", "--dev"]), &["Wait", "a parameter has type void"]);
}

#[test]
fn a_path_may_hold_what_compilers_and_shells_give_a_meaning() {
    let awkward = "-a;b=c, 'é' $(d) %20 #/@x";
    let source = format!("./{awkward}/-main; 1.cs");
    let folder = Folder::with(&[(&source, HELLO)]);
    let output = format!("./{awkward}/out; \"1\"");
    succeeds(&mut folder.kiln(&["build", &source, "--dev", "-o", &output]));
    assert_eq!(succeeds(Command::new(folder.path(&output)).env_clear()), "héllo\n");
    folder.write("a*.cs", HELLO);
    fails(&mut folder.kiln(&["build", "a*.cs"]), &["the C# compiler cannot take the path"]);
}
