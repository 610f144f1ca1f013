//! `kiln emit`, and building what it writes with no .NET and no kiln.

use crate::{EXPORTS, Folder, HELLO, fails, succeeds};
use kiln_toolchain::{Cxx, Family, find_program};
use std::fs;
use std::path::PathBuf;
use std::process::Command;

/// Moves the project in `out` elsewhere, and builds it there. Gives the folder of its products.
fn build_elsewhere(folder: &Folder, family: Family) -> (tempfile::TempDir, PathBuf) {
    let elsewhere = tempfile::TempDir::with_prefix("kiln café ").unwrap();
    fs::rename(folder.path("out"), elsewhere.path().join("project")).unwrap();
    let cxx = Cxx::newest(family).or_else(|| Cxx::find().ok()).unwrap();
    let cmake = |arguments: &[&str]| {
        let mut cmake = Command::new(find_program("cmake").expect("`cargo xtask test` installs CMake"));
        cmake.current_dir(&elsewhere).env_clear().env("PATH", "/usr/bin:/bin").env("CXX", &cxx.program);
        succeeds(cmake.args(arguments));
    };
    let make = format!("-DCMAKE_MAKE_PROGRAM={}", find_program("make").unwrap().display());
    cmake(&["-S", "project", "-B", "build", &make]);
    cmake(&["--build", "build", "--parallel", "2"]);
    let products = elsewhere.path().join("moved");
    fs::rename(elsewhere.path().join("build"), &products).unwrap();
    fs::remove_dir_all(elsewhere.path().join("project")).unwrap();
    (elsewhere, products)
}

#[track_caller]
fn check_prints(folder: &Folder, family: Family, name: &str, expected: &str) {
    let (_elsewhere, products) = build_elsewhere(folder, family);
    assert_eq!(succeeds(Command::new(products.join(name)).env_clear()), expected);
}

#[test]
fn the_project_builds_with_gcc_and_spares_the_users_files() {
    let folder = Folder::with(&[("my $app, é.cs", HELLO), ("out/CMakeLists.txt", "mine")]);
    let emit = || folder.kiln(&["emit", "my $app, é.cs", "--dev", "-o", "out"]);
    fails(&mut emit(), &["would replace", "CMakeLists.txt"]);
    assert_eq!(fs::read_to_string(folder.path("out/CMakeLists.txt")).unwrap(), "mine");
    fs::remove_file(folder.path("out/CMakeLists.txt")).unwrap();
    succeeds(&mut emit());
    check_prints(&folder, Family::Gcc, "my $app, é", "héllo\n");
}

#[test]
#[ignore = "cargo xtask shipping"]
fn a_new_console_project_builds_with_each_compiler() {
    let folder = Folder::with(&[]);
    succeeds(&mut folder.dotnet(&["new", "console", "-o", "app"]));
    assert_eq!(succeeds(&mut folder.kiln(&["run", "app"])), "Hello, World!\n");
    for family in [Family::Gcc, Family::Clang] {
        succeeds(&mut folder.kiln(&["emit", "app", "-o", "out"]));
        check_prints(&folder, family, "app", "Hello, World!\n");
    }
}

#[test]
#[ignore = "cargo xtask shipping"]
fn an_open_program_builds_with_its_native_libraries() {
    let program = r#"
        using System.Runtime.InteropServices;
        var method = typeof(string).GetMethod(args.Length > 0 ? args[0] : "ToUpperInvariant", Type.EmptyTypes)!;
        Console.Write($"{method.Invoke("open", null)} {linked()} {shared()} {loaded()} {cbrt(8 + args.Length)}");
        [DllImport("linked")] static extern int linked();
        [DllImport("shared")] static extern int shared();
        [DllImport("loaded")] static extern int loaded();
        [DllImport("m")] static extern double cbrt(double x);"#;
    let folder = Folder::with(&[("app.cs", program)]);
    succeeds(&mut folder.kiln(&["weave", "app.cs", "-o", "app.dll"]));
    for (name, kind, file) in
        [("linked", "-c", "linked.o"), ("shared", "-shared", "libshared.so"), ("loaded", "-shared", "libloaded.so")]
    {
        folder.write("code.cpp", format!("extern \"C\" int {name}() {{ return {}; }}", name.as_bytes()[1]));
        let mut compile = Cxx::find().unwrap().command();
        succeeds(compile.current_dir(folder.path("")).args([kind, "-fPIC", "-nostdlib", "code.cpp", "-o", file]));
    }
    let links = ["--link", "linked.o", "--link", "libshared.so", "--link", "m"];
    succeeds(folder.kiln(&["emit", "app.dll", "--dev", "--open", "-o", "out"]).args(links));
    check_prints(&folder, Family::Clang, "app", "OPEN 105 104 111 2");
}

#[test]
#[ignore = "cargo xtask shipping"]
fn a_static_executable_builds() {
    let folder = Folder::with(&[("app.cs", HELLO)]);
    succeeds(&mut folder.kiln(&["emit", "app.cs", "--dev", "--static", "--cpu", "baseline", "-o", "out"]));
    check_prints(&folder, Family::Gcc, "app", "héllo\n");
}

#[test]
#[ignore = "cargo xtask shipping"]
fn a_library_is_a_part_of_another_project() {
    let host = "#include <libsums.h>\n#include <stdio.h>\nint main() { printf(\"%d\", twice(21)); }";
    let project = "cmake_minimum_required(VERSION 3.18)\nproject(host CXX)\nadd_subdirectory(sums)\n\
        add_executable(host host.cpp)\ntarget_link_libraries(host kiln_program)\n\
        set_target_properties(host PROPERTIES BUILD_RPATH_USE_ORIGIN ON)";
    for options in [&[][..], &["--static"]] {
        let folder = Folder::with(&[("sums.cs", EXPORTS), ("out/host.cpp", host), ("out/CMakeLists.txt", project)]);
        succeeds(folder.kiln(&["emit", "sums.cs", "--dev", "--lib", "-o", "out/sums"]).args(options));
        check_prints(&folder, Family::Gcc, "host", "42");
    }
}
