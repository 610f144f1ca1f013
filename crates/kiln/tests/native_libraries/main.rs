//! A program's own native library: found through `deps.json`, beside the assembly, or linked.

use anyhow::{Result, ensure};
use kiln_toolchain::{Cache, Compilation, Cxx, Dotnet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;

const RESULTS: &str = "3 8 8 9 6 3 430 65 4 10 43 ";

/// A folder with the program's assembly.
struct Application(TempDir);

impl Application {
    fn new() -> Result<Self> {
        let (dotnet, cache, this) = (Dotnet::find()?, Cache::open()?, Self(TempDir::new()?));
        let assembly = Compilation::program(&dotnet, &cache, &[source("Shapes.cs")], &[])?.run(&dotnet, &cache)?.path;
        for extension in ["dll", "runtimeconfig.json"] {
            fs::copy(assembly.with_extension(extension), this.file("Shapes").with_extension(extension))?;
        }
        Ok(this)
    }

    fn file(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn compile_library(&self, name: &str, options: &[&str]) -> Result<()> {
        let path = self.file(name);
        fs::create_dir_all(path.parent().unwrap_or(&path))?;
        let mut compile = Command::new(Cxx::find()?.program);
        compile.args(["-std=c++20", "-fPIC", "-O1", "-Wall", "-Werror"]).args(options);
        stdout(compile.arg(source("shapes.cpp")).arg("-o").arg(path)).map(drop)
    }

    fn kiln(&self, output: &Path, options: &[&str]) -> Command {
        let mut kiln = Command::new(env!("CARGO_BIN_EXE_kiln"));
        kiln.current_dir(self.0.path()).args(["build", "--dev", "Shapes.dll", "-o"]).arg(output).args(options);
        kiln
    }

    /// Runs the executable once this folder is gone, and gives the other files that the build wrote and listed.
    fn build_and_run(self, options: &[&str]) -> Result<Vec<String>> {
        let output = TempDir::new()?;
        let build = self.kiln(&output.path().join("program"), options).output()?;
        let messages = String::from_utf8(build.stderr)?;
        ensure!(build.status.success(), "{messages}");
        drop(self);
        assert_eq!(stdout(&mut Command::new(output.path().join("program")))?, RESULTS);
        let mut names = Vec::new();
        for entry in fs::read_dir(output.path())? {
            let entry = entry?;
            ensure!(messages.contains(&*entry.path().to_string_lossy()), "{entry:?} is not listed in {messages}");
            names.extend(entry.file_name().into_string().ok().filter(|name| name != "program"));
        }
        Ok(names)
    }
}

fn source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/native_libraries").join(name)
}

fn stdout(command: &mut Command) -> Result<String> {
    let output = command.output()?;
    ensure!(output.status.success(), "{command:?} failed:\n{}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}

const SHARED: &[&str] = &["-shared", "-nostdlib"];

#[test]
fn a_package_library_is_copied_and_behaves_as_on_dotnet() -> Result<()> {
    let application = Application::new()?;
    let manifest = r#"{"runtimeTarget": {"name": "t"}, "targets": {"t": {"Shapes/1": {"runtime": {"Shapes.dll": {}},
        "runtimeTargets": {"runtimes/linux-x64/native/libshapes.so": {"rid": "linux-x64", "assetType": "native"},
                           "runtimes/win-x64/native/shapes.dll": {"rid": "win-x64", "assetType": "native"}}}}},
        "libraries": {"Shapes/1": {"type": "project", "serviceable": false, "sha512": ""}}}"#;
    fs::write(application.file("Shapes.deps.json"), manifest)?;
    let early = application.kiln(&application.file("program"), &[]).output()?;
    assert!(String::from_utf8(early.stderr)?.contains("libshapes.so, which is missing"));

    application.compile_library("runtimes/linux-x64/native/libshapes.so", SHARED)?;
    assert_eq!(stdout(Dotnet::find()?.command().arg(application.file("Shapes.dll")))?, RESULTS);
    assert_eq!(application.build_and_run(&[])?, ["libshapes.so"]);
    Ok(())
}

#[test]
fn a_library_beside_the_assembly_is_copied_if_the_program_names_it() -> Result<()> {
    let application = Application::new()?;
    application.compile_library("libshapes.so", SHARED)?;
    fs::write(application.file("libunrelated.so"), "")?;
    assert_eq!(application.build_and_run(&[])?, ["libshapes.so"]);
    Ok(())
}

#[test]
fn a_linked_object_needs_no_file() -> Result<()> {
    let application = Application::new()?;
    application.compile_library("shapes.o", &["-c"])?;
    assert_eq!(application.build_and_run(&["--link", "shapes.o", "--link", "m"])?, [""; 0]);
    Ok(())
}

#[test]
fn a_linked_shared_library_is_copied_under_the_name_that_it_declares() -> Result<()> {
    let application = Application::new()?;
    application.compile_library("built/libother.so", &[SHARED, &["-Wl,-soname,libother.so.2"]].concat())?;
    assert_eq!(application.build_and_run(&["--link", "built/libother.so"])?, ["libother.so.2"]);
    Ok(())
}

#[test]
fn a_file_that_cannot_be_linked_is_named() -> Result<()> {
    let application = Application::new()?;
    for (file, cause) in [("absent.a", "No such file"), ("Shapes.runtimeconfig.json", "it is no object")] {
        let build = application.kiln(&application.file("program"), &["--link", file]).output()?;
        assert_eq!(build.status.code(), Some(1));
        assert!(String::from_utf8(build.stderr)?.contains(&format!("cannot link {file}: {cause}")));
    }
    Ok(())
}
