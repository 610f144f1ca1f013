//! Inline IL as a user meets it. What its programs print is tested in `tests/programs/inline-il`.

use kiln_metadata::il::Opcode;
use kiln_toolchain::Dotnet;
use std::collections::HashSet;
use std::fs;
use std::path::Path;
use std::process::Command;
use tempfile::TempDir;

/// Its name has a space, a comma and an accent.
fn folder_with(files: &[(&str, &[u8])]) -> TempDir {
    let folder = TempDir::with_prefix("kiln, café ").unwrap();
    for (name, content) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, content)).unwrap();
    }
    folder
}

/// Returns standard error.
#[track_caller]
fn kiln(folder: &TempDir, arguments: &[&str], exit_code: i32) -> String {
    let mut kiln = Command::new(env!("CARGO_BIN_EXE_kiln"));
    let output = kiln.current_dir(folder).args(arguments).env("KILN_LOG", "kiln_weaver=info").output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr).into_owned();
    assert_eq!(output.status.code(), Some(exit_code), "{said}");
    said
}

#[track_caller]
fn dotnet(folder: &TempDir, assembly: &str) -> String {
    let output =
        Dotnet::find().unwrap().command().current_dir(folder).arg(assembly).env("LC_ALL", "C").output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn mistakes_are_reported_at_their_lines() {
    for source in [include_str!("operands.cs"), include_str!("flow.cs"), include_str!("stack.cs")] {
        let program = format!("{source}class Program {{ static void Main() {{ }} }}");
        let said = kiln(&folder_with(&[("faulty.cs", program.as_bytes())]), &["build", "faulty.cs"], 1);
        let mut errors: Vec<_> = said.lines().filter(|line| line.starts_with("faulty.cs(")).collect();
        errors.retain(|line| !line.contains("): note: "));
        for (number, line) in (1..).zip(source.lines()) {
            let Some((code, message)) = line.split_once("// error: ") else { continue };
            let is_expected =
                |error: &&str| error.starts_with(&format!("faulty.cs({number},")) && error.contains(message);
            let found = errors.iter().position(is_expected).unwrap_or_else(|| panic!("line {number}:\n{said}"));
            errors.remove(found);
            assert!(said.contains(&format!("{number} | {}", &code[..code.len().min(80)])), "line {number}:\n{said}");
        }
        assert!(errors.is_empty(), "{errors:#?}");
    }
}

#[test]
fn every_opcode_has_a_test() {
    let run = include_str!("../../../../tests/programs/inline-il/opcodes.cs");
    let words = run.split(['(', ')', ',']).map(|word| word.replace('@', "").replace('_', "."));
    let words: HashSet<_> = words.collect();
    let names = (0..=u16::MAX).filter_map(Opcode::from_code).map(|opcode| opcode.name().trim_end_matches('.'));
    // No C# filter can hold it; `operands.cs` tests the message that says so.
    assert_eq!(names.filter(|&name| !words.contains(name)).collect::<Vec<_>>(), ["endfilter"]);
}

#[test]
fn the_manuals_examples_print_what_it_says() {
    let manual = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/inline-il.md")).unwrap();
    let examples = manual.split("```csharp\n").skip(1).map(|rest| rest.split_once("```").unwrap().0);
    let program: String = examples.map(|example| format!("{{\n{example}}}\n")).collect();
    let printed = program.lines().filter(|line| line.contains("Console.WriteLine"));
    let expected: String = printed.map(|line| format!("{}\n", line.split_once("; // ").unwrap().1)).collect();

    let folder = folder_with(&[("manual.cs", program.as_bytes())]);
    let said = kiln(&folder, &["weave", "manual.cs", "-o", "out/examples.dll"], 0);
    assert!(!said.contains("warning"), "{said}");
    assert_eq!(dotnet(&folder, "out/examples.dll"), expected);
}

#[test]
fn a_woven_library_serves_a_program_that_needs_no_weaver() {
    const LIBRARY: &str = "\u{feff}public static class Bits {\r\n\
        public static int Divide(int a, int b) {\r\n\
            il(ldarg,\r\n a); il(pop);\r\n\
            il(ldarg, a); il(ldarg, b); return il<int>(div.un);\r\n\
        } }";
    const PROGRAM: &str = "static int il(int add) => Bits.Divide(-2, add);
        Console.WriteLine(il(2));
        try { il(0); } catch (Exception error) { Console.WriteLine(error.StackTrace); }";
    let wide: Vec<u8> = LIBRARY.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let folder = folder_with(&[("bits.cs", &wide), ("app.cs", PROGRAM.as_bytes())]);

    kiln(&folder, &["weave", "bits.cs", "-o", "Bits.dll"], 0);
    assert!(!folder.path().join("Bits.runtimeconfig.json").exists());
    let log = kiln(&folder, &["weave", "app.cs", "-r", "Bits.dll", "-o", "app.dll"], 0);
    assert!(!log.contains("weaver"), "{log}");
    let printed = dotnet(&folder, "app.dll");
    assert!(printed.starts_with("2147483647\n") && printed.contains("bits.cs:line 5"), "{printed}");

    assert!(kiln(&folder, &["weave", "app.dll", "-o", "again.dll"], 1).contains("nothing to weave"));
    assert!(kiln(&folder, &["weave", "app.cs", "-o", "app"], 1).contains("must be named like NAME.dll"));
}

#[test]
fn a_project_is_woven_with_its_generators_and_resources() {
    const PROJECT: &str = "<Project Sdk='Microsoft.NET.Sdk'><PropertyGroup><OutputType>Exe</OutputType>\
        <TargetFramework>net10.0</TargetFramework><TreatWarningsAsErrors>true</TreatWarningsAsErrors></PropertyGroup>\
        <ItemGroup><EmbeddedResource Include='note.txt' LogicalName='note'/></ItemGroup></Project>";
    const PROGRAM: &str = "partial class Program {
        [System.Text.RegularExpressions.GeneratedRegex(\"[0-9]+\")]
        private static partial System.Text.RegularExpressions.Regex Digits();
        static void Main() {
            var note = new System.IO.StreamReader(typeof(Program).Assembly.GetManifestResourceStream(\"note\"));
            il(call, Digits);
            il(ldloc, note);
            il(callvirt, note.ReadToEnd);
            il(callvirt, Digits().Match(\"\"));
            il(call, System.Console.Write(default(object)));
        } }";
    let faulty = PROGRAM.replace("il(call, Digits);", "");
    let folder = folder_with(&[
        ("app/app.csproj", PROJECT.as_bytes()),
        ("app/note.txt", b"room 101"),
        ("app/Program.cs", faulty.as_bytes()),
    ]);
    let said = kiln(&folder, &["build", "app"], 1);
    assert!(said.contains("Program.cs(9,13): error: stack underflow") && said.contains("9 |   "), "{said}");

    fs::write(folder.path().join("app/Program.cs"), PROGRAM).unwrap();
    kiln(&folder, &["weave", "app", "-o", "app.dll"], 0);
    assert_eq!(dotnet(&folder, "app.dll"), "101");
}
