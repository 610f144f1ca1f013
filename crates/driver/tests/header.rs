//! The linter of the runtime's header: generated code is compiled with warnings off.

use kiln_toolchain::{Cxx, Family};

#[test]
fn the_header_compiles_without_warnings() {
    let folder = tempfile::tempdir().unwrap();
    let source = folder.path().join("unit.cpp");
    std::fs::write(folder.path().join("kiln.h"), kiln_driver::header()).unwrap();
    std::fs::write(&source, "#include \"kiln.h\"\n").unwrap();
    let compilers: Vec<_> = [Family::Clang, Family::Gcc].into_iter().filter_map(Cxx::newest).collect();
    assert!(!compilers.is_empty());
    for cxx in compilers {
        let flags = ["-std=c++20", "-march=x86-64-v3", "-fsyntax-only", "-Wall", "-Wextra", "-Werror"];
        let output = cxx.command().args(flags).arg(&source).output().unwrap();
        assert!(output.status.success(), "{cxx}:\n{}", String::from_utf8_lossy(&output.stderr));
    }
}
