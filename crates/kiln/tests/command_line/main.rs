//! Uses the `kiln` program as a user does.

mod cache;
mod distcc;
mod emit;
mod inputs;
mod interruptions;
mod messages;
mod msbuild;
mod profiles;

use kiln_toolchain::{Cache, Compilation, Dotnet, setting};
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use tempfile::TempDir;

const HELLO: &str = "Console.WriteLine(\"héllo\");";
const LIBRARY: &str = "public static class Greeter { public static string Text() => \"héllo\"; }";
const USES_LIBRARY: &str = "Console.WriteLine(Greeter.Text());";
const EXPORTS: &str = "static class Exports { [System.Runtime.InteropServices.UnmanagedCallersOnly(EntryPoint = \"twice\")] \
    static int Twice(int x) => 2 * x; }";
const PROJECT: &str = "<Project Sdk='Microsoft.NET.Sdk'><PropertyGroup><OutputType>Exe</OutputType>\
    <TargetFramework>net10.0</TargetFramework></PropertyGroup></Project>";

/// The user's current folder. Its name has a space, a comma and an accent.
struct Folder(TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(TempDir::with_prefix("kiln, café ").unwrap());
        for (name, text) in files {
            folder.write(name, text);
        }
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    fn write_script(&self, name: &str, text: &str) {
        self.write(name, format!("#!/bin/sh\n{text}\n"));
        fs::set_permissions(self.path(name), fs::Permissions::from_mode(0o755)).unwrap();
    }

    fn dotnet(&self, arguments: &[&str]) -> Command {
        let mut dotnet = Dotnet::find().unwrap().command();
        dotnet.current_dir(self.0.path()).args(arguments);
        dotnet
    }

    fn kiln(&self, arguments: &[&str]) -> Command {
        // `cargo xtask installed` names a copy that lies away from the checkout.
        let mut kiln = Command::new(setting("KILN_UNDER_TEST").unwrap_or(env!("CARGO_BIN_EXE_kiln").into()));
        kiln.current_dir(self.0.path()).args(arguments).env("LC_ALL", "C.UTF-8");
        kiln
    }

    /// kiln on a machine with no tools, but for those that the caller then names.
    fn kiln_without_tools(&self, arguments: &[&str]) -> Command {
        let mut kiln = self.kiln(arguments);
        kiln.env_clear().env("HOME", self.0.path());
        kiln
    }

    /// Adds `lib/Greeter.dll`, and `bin/app.dll`, which uses it.
    fn with_assemblies() -> Self {
        let folder = Self::with(&[("Greeter.cs", LIBRARY), ("app.cs", USES_LIBRARY)]);
        let (dotnet, cache) = (Dotnet::find().unwrap(), Cache::open().unwrap());
        let keep = |name: &str, compilation: anyhow::Result<Compilation>| {
            folder.write(name, fs::read(compilation.unwrap().run(&dotnet, &cache).unwrap().path).unwrap());
        };
        keep("lib/Greeter.dll", Compilation::library(&dotnet, &cache, &[folder.path("Greeter.cs")], &[]));
        let references = [folder.path("lib/Greeter.dll")];
        keep("bin/app.dll", Compilation::program(&dotnet, &cache, &[folder.path("app.cs")], &references));
        folder
    }
}

/// Returns standard output.
#[track_caller]
fn succeeds(command: &mut Command) -> String {
    let Output { status, stdout, stderr } = command.output().unwrap();
    assert!(status.success(), "{status}\n{}", String::from_utf8_lossy(&[&stderr[..], &stdout].concat()));
    String::from_utf8(stdout).unwrap()
}

/// Returns standard error.
#[track_caller]
fn messages_of(command: &mut Command) -> String {
    let Output { status, stderr, .. } = command.output().unwrap();
    let messages = String::from_utf8(stderr).unwrap();
    assert!(status.success(), "{status}\n{messages}");
    messages
}

/// The paths of the files below a folder, sorted.
fn files_below(folder: &Path) -> Vec<String> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().map(Result::unwrap);
    let files = entries.filter(|entry| !entry.file_type().is_dir());
    files.map(|file| file.path().strip_prefix(folder).unwrap().display().to_string()).collect()
}

#[track_caller]
fn fails(command: &mut Command, phrases: &[&str]) {
    let Output { status, stdout, stderr } = command.output().unwrap();
    let message = String::from_utf8_lossy(&stderr);
    assert_eq!((status.code(), stdout.as_slice()), (Some(1), &[][..]), "{message}");
    for phrase in phrases {
        assert!(message.contains(phrase), "no {phrase:?} in:\n{message}");
    }
}

#[test]
fn the_executable_runs_alone_with_an_empty_environment() {
    let folder = Folder::with(&[("my app, é.cs", HELLO)]);
    assert_eq!(succeeds(&mut folder.kiln(&["build", "my app, é.cs"])), "");
    let elsewhere = Folder::with(&[]);
    fs::rename(folder.path("my app, é"), elsewhere.path("hello")).unwrap();
    assert_eq!(succeeds(Command::new(elsewhere.path("hello")).current_dir(elsewhere.path("")).env_clear()), "héllo\n");
}

#[test]
fn run_passes_on_arguments_exit_codes_and_signals() {
    let program = "if (args.Length == 0) throw new Exception(); Console.Write(string.Join('|', args)); return 7;";
    let folder = Folder::with(&[("echo.cs", program)]);
    let output = folder.kiln(&["run", "echo.cs", "--dev", "--", "--dev", "a b", "", "é"]).output().unwrap();
    assert_eq!((output.status.code(), output.stdout.as_slice()), (Some(7), "--dev|a b||é".as_bytes()));
    const SIGABRT: i32 = 6;
    assert_eq!(folder.kiln(&["run", "echo.cs", "--dev"]).output().unwrap().status.signal(), Some(SIGABRT));
}

#[test]
fn an_edit_is_noticed_and_an_unchanged_build_runs_no_compiler() {
    let folder = Folder::with(&[("app.cs", USES_LIBRARY), ("greeter.cs", LIBRARY)]);
    let run = || folder.kiln(&["run", "app.cs", "greeter.cs", "--dev"]);
    assert_eq!(succeeds(&mut run()), "héllo\n");
    folder.write("greeter.cs", LIBRARY.replace('h', "j"));
    assert_eq!(succeeds(&mut run()), "jéllo\n");
    let log = String::from_utf8(run().env("KILN_LOG", "info").output().unwrap().stderr).unwrap();
    assert!(log.contains("build") && !log.contains("translate") && !log.contains("link"), "{log}");
}

#[test]
fn sources_are_read_as_editors_save_them() {
    let class = |name: &str| format!("static class {name}\r\n{{\r\n    public const string Text = \"é€\";\r\n}}\r\n");
    let utf16 = |name: &str, bytes: fn(u16) -> [u8; 2]| -> Vec<u8> {
        format!("\u{feff}{}", class(name)).encode_utf16().flat_map(bytes).collect()
    };
    let folder = Folder::with(&[("Main.CS", "#!/usr/bin/env dotnet\nConsole.Write(A.Text + B.Text + C.Text);")]);
    folder.write("a.cs", format!("\u{feff}{}", class("A")));
    folder.write("b.cs", utf16("B", u16::to_le_bytes));
    folder.write("c.cs", utf16("C", u16::to_be_bytes));
    assert_eq!(succeeds(&mut folder.kiln(&["run", "Main.CS", "a.cs", "b.cs", "c.cs", "--dev"])), "é€é€é€");
}

#[test]
fn a_new_console_project_runs() {
    let folder = Folder::with(&[]);
    succeeds(&mut folder.dotnet(&["new", "console", "-o", "app"]));
    assert_eq!(succeeds(&mut folder.kiln(&["run", "app", "--dev"])), "Hello, World!\n");
    succeeds(&mut folder.kiln(&["build", "app", "--dev"]));
    assert_eq!(succeeds(&mut Command::new(folder.path("app/app"))), "Hello, World!\n");
    assert!(!folder.path("app/bin").exists());
}

#[test]
fn libraries_are_found_beside_the_program_or_through_the_option() {
    let folder = Folder::with_assemblies();
    fails(&mut folder.kiln(&["build", "bin/app.dll"]), &["Greeter.dll beside app.dll", "-r"]);
    fails(&mut folder.kiln(&["build", "app.cs"]), &["app.cs(1,19): error CS0103", "-r LIB.dll"]);
    fs::copy(folder.path("lib/Greeter.dll"), folder.path("renamed.dll")).unwrap();
    assert_eq!(succeeds(&mut folder.kiln(&["run", "bin/app.dll", "-r", "renamed.dll", "--dev"])), "héllo\n");
    assert_eq!(succeeds(&mut folder.kiln(&["run", "app.cs", "-r", "lib/Greeter.dll", "--dev"])), "héllo\n");
    fs::rename(folder.path("lib/Greeter.dll"), folder.path("bin/Greeter.dll")).unwrap();
    folder.write("bin/unrelated.dll", "not an assembly");
    assert_eq!(succeeds(&mut folder.kiln(&["run", "bin/app.dll", "--dev"])), "héllo\n");
}

#[test]
fn a_csharp_error_names_its_line_and_keeps_the_earlier_output() {
    let folder = Folder::with(&[("bad.cs", "\nint x = \"text\";"), ("out", "earlier"), ("app/app.csproj", PROJECT)]);
    fails(&mut folder.kiln(&["build", "bad.cs", "-o", "out"]), &["bad.cs(2,9): error CS0029"]);
    fs::rename(folder.path("bad.cs"), folder.path("app/bad.cs")).unwrap();
    fails(&mut folder.kiln(&["build", "app", "-o", "out"]), &["bad.cs(2,9): error CS0029"]);
    assert_eq!(fs::read_to_string(folder.path("out")).unwrap(), "earlier");
}

#[test]
fn a_file_that_is_no_program_is_refused() {
    let folder = Folder::with_assemblies();
    let assembly = fs::read(folder.path("bin/app.dll")).unwrap();
    for content in [&b""[..], b"some text", &assembly[..assembly.len() / 4]] {
        folder.write("bad.dll", content);
        fails(&mut folder.kiln(&["build", "bad.dll"]), &["cannot load bad.dll", "Give C# files"]);
        fails(&mut folder.kiln(&["build", "app.cs", "-r", "bad.dll"]), &["cannot load bad.dll", "-r takes"]);
    }
    fails(&mut folder.kiln(&["build", "lib/Greeter.dll"]), &["Greeter.dll is a library"]);
}

#[test]
fn mistaken_arguments_say_what_to_give() {
    let solution = r#"Project("{FAE04EC0}") = "App", "src\App\App.csproj", "{5C9F7570}""#;
    let folder =
        Folder::with(&[("a.cs", HELLO), ("two/x.csproj", ""), ("two/y.csproj", ""), ("none/all.sln", solution)]);
    folder.write("script.cs", "#!/usr/bin/env dotnet\n#:package Humanizer@2.14.1\n");
    let refuses = |arguments: &[&str], phrases: &[&str]| fails(&mut folder.kiln(arguments), phrases);
    refuses(&["build"], &["<INPUT>"]);
    refuses(&["build", "absent.cs"], &["cannot read absent.cs"]);
    refuses(&["build", "a.cs", "-r", "absent.dll"], &["cannot read absent.dll"]);
    refuses(&["build", "a.cs", "two"], &["two is no C# file"]);
    refuses(&["build", "two"], &["give one of them", "two/x.csproj", "two/y.csproj"]);
    refuses(&["build", "none"], &["none holds no project file", "none/src/App/App.csproj"]);
    refuses(&["build", "none/all.sln"], &["give the project", "none/src/App/App.csproj"]);
    refuses(&["build", "script.cs"], &["script.cs:2", "dotnet project convert"]);
    refuses(&["build", "a.cs", "-o", "two"], &["two is not a file"]);
    refuses(&["build", "a.cs", "-o", "./a.cs"], &["is also an input"]);
    assert_eq!(fs::read_to_string(folder.path("a.cs")).unwrap(), HELLO);
}

#[test]
fn a_missing_tool_says_how_to_get_it() {
    let folder = Folder::with(&[("a.cs", HELLO)]);
    let build = || folder.kiln_without_tools(&["build", "a.cs"]);
    let root = Dotnet::find().unwrap().root;
    fails(&mut build(), &[".NET 10 SDK was not found", "DOTNET_ROOT"]);
    fails(build().env("DOTNET_ROOT", folder.path("absent")), &["absent, which holds no .NET SDK", "Install"]);
    fails(build().env("DOTNET_ROOT", &root), &["no C++ compiler was found", "Install clang++"]);
    fails(build().env("DOTNET_ROOT", &root).env("CXX", Path::new("/absent/c++")), &["CXX is /absent/c++", "Install"]);
}

#[test]
fn doctor_lists_what_is_there_and_what_is_missing() {
    let folder = Folder::with(&[]);
    assert!(succeeds(&mut folder.kiln(&["doctor"])).contains(&Dotnet::find().unwrap().runtime_version));
    let output = folder.kiln_without_tools(&["doctor"]).output().unwrap();
    assert_eq!(
        (output.status.code(), String::from_utf8_lossy(&output.stdout).matches("MISSING").count()),
        (Some(1), 2)
    );
}
