//! Compares programs of several assemblies with `dotnet`: translated resources, plug-ins, and a library that changed.

use kiln_toolchain::{Cache, Compilation, Dotnet, ProjectBuild};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

const CULTURES: [&str; 5] = ["en-GB", "fr-CA", "fr-FR", "de", "ja"];

static DOTNET: LazyLock<Dotnet> = LazyLock::new(|| Dotnet::find().unwrap());
static CACHE: LazyLock<Cache> = LazyLock::new(|| Cache::open().unwrap());

fn source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/assemblies").join(name)
}

#[track_caller]
fn printed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(output.status.success(), "{command:?} ended with {}:\n{stdout}{stderr}", output.status);
    stdout
}

/// The executable lies alone in `folder`, so it can use only what it carries.
fn build(assembly: &Path, folder: &Path, options: &[&str]) -> PathBuf {
    let executable = folder.join("program");
    printed(
        Command::new(env!("CARGO_BIN_EXE_kiln")).arg("build").arg(assembly).args(options).arg("-o").arg(&executable),
    );
    executable
}

#[track_caller]
fn assert_same(actual: &str, expected: &str) {
    let lines = similar::TextDiff::from_lines(expected, actual);
    assert!(actual == expected, "{}", lines.unified_diff().context_radius(1).header("dotnet", "kiln"));
}

fn copy(file: &Path, folder: &Path) -> PathBuf {
    let target = folder.join(file.file_name().unwrap());
    fs::create_dir_all(folder).and_then(|()| fs::copy(file, &target)).unwrap();
    target
}

#[test]
fn satellites_are_carried_or_found_beside_the_executable() {
    let file = source("resources/App/App.csproj");
    let msbuild = ProjectBuild::new(&file, false, false, &DOTNET, &CACHE).unwrap();
    let project = kiln_weaver::build_project(msbuild, &DOTNET, &CACHE).unwrap();
    let expected = printed(DOTNET.command().arg(&project.assembly).args(CULTURES));
    assert!(
        expected.contains("fr-CA: Allô | Au revoir | Only in English") && expected.contains("de: ja"),
        "{expected}"
    );
    let folder = tempfile::tempdir().unwrap();
    let closed = build(&project.assembly, folder.path(), &["--dev", "--closed"]);
    assert_same(&printed(Command::new(closed).args(CULTURES)), &expected);

    // Japanese comes after the build.
    let (output, untranslated) = (project.assembly.parent().unwrap(), tempfile::tempdir().unwrap());
    for entry in walkdir::WalkDir::new(output).into_iter().filter_entry(|entry| entry.file_name() != "ja") {
        let file = entry.unwrap().into_path();
        if file.is_file() {
            copy(&file, untranslated.path().join(file.strip_prefix(output).unwrap()).parent().unwrap());
        }
    }
    copy(&output.join("ja/App.resources.dll"), &folder.path().join("ja"));
    let assembly = untranslated.path().join("App.dll");
    let open = build(&assembly, folder.path(), &["--interpret"]);
    assert_same(&printed(Command::new(open).args(CULTURES)), &expected);

    let closed = build(&assembly, folder.path(), &["--dev", "--closed"]);
    let refused = Command::new(closed).arg("ja").current_dir(folder.path()).output().unwrap();
    let message = String::from_utf8_lossy(&refused.stderr);
    assert!(message.contains("ja/App.resources.dll, which was added after the build"), "{message}");
}

#[test]
fn plug_ins_load_as_on_dotnet() {
    let (plug_ins, folder) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let library = |name: &str, references: &[PathBuf], place: &str| {
        let sources = [source(&format!("plug-ins/{name}.cs"))];
        let mut compilation = Compilation::library(&DOTNET, &CACHE, &sources, references).unwrap();
        let symbols = [("two", "NEWER"), ("past", "OLDER")].into_iter().filter(|&(folder, _)| folder == place);
        compilation.options.extend(symbols.map(|(_, symbol)| format!("-define:{symbol}")));
        let assembly = compilation.run(&DOTNET, &CACHE).unwrap().path;
        copy(&assembly, &plug_ins.path().join(place));
        if (name, place) == ("Plugin", "two") {
            copy(&assembly.with_extension("pdb"), &plug_ins.path().join(place));
        }
        assembly
    };
    let contract = library("Contract", &[], "shared");
    library("Late", &[library("Contract", &[], "past")], "shared");
    library("Surface", &[], "shared");
    for place in ["one", "two"] {
        library("Plugin", &[contract.clone(), library("Helper", &[], place)], place);
    }
    let host = Compilation::program(&DOTNET, &CACHE, &[source("plug-ins/Host.cs")], std::slice::from_ref(&contract));
    let (compiled, home) = (host.unwrap().run(&DOTNET, &CACHE).unwrap().path, plug_ins.path().join("host"));
    let [host, ..] =
        [&compiled, &compiled.with_extension("runtimeconfig.json"), &contract].map(|file| copy(file, &home));

    let expected = printed(DOTNET.command().arg(&host).arg(plug_ins.path()));
    assert!(expected.contains("work: 42") && expected.contains("work: 210"), "{expected}");
    assert!(expected.contains("Plugin.cs:line "), "{expected}");
    let executable = build(&host, folder.path(), &["--dev"]);
    assert_same(&printed(Command::new(executable).arg(plug_ins.path())), &expected);
}

#[test]
fn types_that_a_newer_library_breaks_do_not_load() {
    let supplier = |options: &[&str]| {
        let mut compilation = Compilation::library(&DOTNET, &CACHE, &[source("versions/Supplier.cs")], &[]).unwrap();
        compilation.options.extend(options.iter().map(|&option| option.to_owned()));
        compilation.run(&DOTNET, &CACHE).unwrap().path
    };
    let customer = Compilation::program(&DOTNET, &CACHE, &[source("versions/Customer.cs")], &[supplier(&[])]);
    let (compiled, folder) = (customer.unwrap().run(&DOTNET, &CACHE).unwrap().path, tempfile::tempdir().unwrap());
    let files = [&compiled, &compiled.with_extension("runtimeconfig.json"), &supplier(&["-define:NEWER"])];
    let [customer, ..] = files.map(|file| copy(file, folder.path()));

    let expected = printed(DOTNET.command().arg(&customer));
    assert_eq!(expected.matches("Exception").count(), 11, "{expected}");
    assert_same(&printed(&mut Command::new(build(&customer, folder.path(), &["--dev", "--closed"]))), &expected);
}
