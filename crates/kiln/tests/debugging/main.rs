//! What gdb shows of a program, and how the lines in its stack traces get there.

use kiln_toolchain::{Cache, Compilation, Dotnet, find_program};
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

const SOURCE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/debugging/Shop.cs");
const TEXT: &str = include_str!("Shop.cs");

static DEV: LazyLock<PathBuf> =
    LazyLock::new(|| build(Path::new(SOURCE), &Path::new(env!("CARGO_TARGET_TMPDIR")).join("debugging"), &["--dev"]));

/// Leaves the executable in `folder`, and the C++ in its `dump`.
fn build(input: &Path, folder: &Path, options: &[&str]) -> PathBuf {
    fs::create_dir_all(folder).unwrap();
    let (executable, mut kiln) = (folder.join("shop"), Command::new(env!("CARGO_BIN_EXE_kiln")));
    kiln.env("KILN_DUMP", folder.join("dump")).arg("build").arg(input).arg("-o").arg(&executable).args(options);
    let output = kiln.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    executable
}

fn line_of(comment: &str) -> usize {
    TEXT.lines().position(|line| line.ends_with(&format!("// {comment}"))).unwrap() + 1
}

fn gdb(executable: &Path, commands: &[&str]) -> String {
    let mut gdb = Command::new(find_program("gdb").expect("gdb is missing; `cargo xtask test` installs it"));
    gdb.args(["-batch", "-nx", "-ex", "set width 0", "-ex", "set print address off"]).env("LC_ALL", "C.UTF-8");
    let output = gdb.args(commands.iter().flat_map(|command| ["-ex", command])).arg(executable).output().unwrap();
    String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned()
}

/// What gdb prints for `commands` once the dev build has stopped at the line with this comment.
fn stopped_at(comment: &str, commands: &[&str]) -> String {
    gdb(&DEV, &[&[&format!("break Shop.cs:{}", line_of(comment)), "run"], commands].concat())
}

#[track_caller]
fn assert_has_in_order(text: &str, parts: &[&str]) {
    parts.iter().fold(text, |rest, part| rest.split_once(part).unwrap_or_else(|| panic!("no {part:?} in:\n{text}")).1);
}

/// What a program that ends with an exception says about it.
fn failure_of(command: &mut Command) -> String {
    let folder = tempfile::tempdir().unwrap();
    String::from_utf8(command.current_dir(&folder).output().unwrap().stderr).unwrap()
}

/// Gives the assembly, and what `dotnet` says when it fails.
fn on_dotnet(source: &Path, options: &[&str]) -> (PathBuf, String) {
    let (dotnet, cache) = (Dotnet::find().unwrap(), Cache::open().unwrap());
    let mut compilation = Compilation::program(&dotnet, &cache, &[source.into()], &[]).unwrap();
    compilation.options.extend(options.iter().map(|&option| option.into()));
    let assembly = compilation.run(&dotnet, &cache).unwrap().path;
    let failure = failure_of(dotnet.command().arg(&assembly));
    (assembly, failure)
}

#[test]
fn gdb_prints_variables_by_their_names() {
    let commands = [
        "info locals",
        "print discount",
        "print rounded",
        "print note->text",
        "print *rates->items@rates->length",
        "print price.Currency->text",
        "print *self",
        "print self->Customer->text",
        "print *self->Amounts->_items->items@self->Amounts->_size",
    ];
    let values = ["total = 42\n", "i = 8\n", "unused = 38\n", "initial = 103 U'g'\n", "::Large\n", "Cents = 995"];
    let printed = ["= 4\n", "::True\n", "u\"gift\"", "{0.5, 1.25}", "u\"EUR\"", "Id = 4000000000", "Zoë", "{20, 22}"];
    let shown = stopped_at("all set", &commands);
    values.iter().for_each(|value| assert_has_in_order(&shown, &[value]));
    assert_has_in_order(&shown, &printed);
    assert_has_in_order(&stopped_at("second loop", &["print i"]), &["$1 = 7\n"]);
    assert_has_in_order(&stopped_at("hoisted", &["print +given", "print +item"]), &["$1 = 1\n", "$2 = 3\n"]);
}

#[test]
fn gdb_follows_the_lines_of_the_source() {
    let shown = gdb(&DEV, &[&["break Shop.Order.Total", "run", "backtrace"][..], &["next"; 4]].concat());
    let (first, caller) = (line_of("first"), line_of("caller"));
    let frames = ["#0  Shop.Order.Total (", "discount=3", &format!("Shop.cs:{first}\n"), "#1  Shop.Program.Main ("];
    assert_has_in_order(&shown, &[&frames[..], &[&format!("Shop.cs:{caller}\n")]].concat());
    let lines: Vec<usize> = shown.lines().filter_map(|line| line.split_once('\t')?.0.parse().ok()).collect();
    assert_eq!(lines, [first, first + 1, first + 3, first + 1, first + 3], "{shown}");

    // This statement has no code but that of leaving the method.
    let returning = line_of("all set") + 2;
    let shown = gdb(&DEV, &[&format!("break Shop.cs:{returning}"), "run", "finish"]);
    assert_has_in_order(&shown, &[&format!("{returning}\t"), "Value returned is $1 = 40"]);
}

#[test]
fn a_release_build_has_names_and_lines_and_an_edit_moves_only_those() {
    let folder = tempfile::tempdir().unwrap();
    let source = folder.path().join("Shop é.cs");
    let units = |text: &str| {
        fs::write(&source, text).unwrap();
        _ = fs::remove_dir_all(folder.path().join("dump"));
        let executable = build(&source, folder.path(), &[]);
        assert_has_in_order(&gdb(&executable, &["info functions Shop"]), &["Shop.Program.Main\n"]);
        assert!(Command::new("strip").arg(&executable).status().unwrap().success());
        assert_eq!(failure_of(&mut Command::new(executable)), on_dotnet(&source, &[]).1);
        let files = fs::read_dir(folder.path().join("dump")).unwrap().map(|entry| entry.unwrap().path());
        let units = files.filter(|file| file.extension().is_some_and(|extension| extension == "cpp"));
        units.map(|file| (file.display().to_string(), fs::read(file).unwrap())).collect::<BTreeMap<_, _>>()
    };
    let (before, after) = (units(TEXT), units(&format!("\n\n{TEXT}")));
    assert!(before.keys().eq(after.keys()));
    let changed: Vec<_> = before.keys().filter(|&name| before[name] != after[name]).collect();
    assert!(!changed.is_empty() && changed.iter().all(|name| name.ends_with("-sites.cpp")), "{changed:?}");
}

#[test]
fn lines_come_from_an_embedded_pdb_and_never_from_a_stale_one() {
    let folder = tempfile::tempdir().unwrap();
    let (embedded, expected) = on_dotnet(Path::new(SOURCE), &["-debug:embedded", "-optimize-"]);
    assert!(expected.contains("Shop.cs:line "), "{expected}");
    assert_eq!(failure_of(&mut Command::new(build(&embedded, folder.path(), &["--dev"]))), expected);

    let (separate, expected) = on_dotnet(Path::new(SOURCE), &[]);
    let (other, _) = on_dotnet(Path::new(SOURCE), &["-optimize-"]);
    let assembly = folder.path().join("Shop.dll");
    fs::copy(separate, &assembly).unwrap();
    fs::copy(other.with_extension("pdb"), assembly.with_extension("pdb")).unwrap();
    let without_lines: String = expected.lines().flat_map(|line| [line.split(" in /").next().unwrap(), "\n"]).collect();
    assert_eq!(failure_of(&mut Command::new(build(&assembly, folder.path(), &["--dev"]))), without_lines);
}
