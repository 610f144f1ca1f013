//! The linter of the runtime's header: generated code is compiled with warnings off.

use kiln_toolchain::{Cxx, Family, Flags, Processor, Target};

/// Each compiler that is installed, for each processor that it has the C library of.
#[test]
fn the_header_compiles_without_warnings() {
    let folder = tempfile::tempdir().unwrap();
    let source = folder.path().join("unit.cpp");
    std::fs::write(folder.path().join("kiln.h"), kiln_driver::header()).unwrap();
    std::fs::write(&source, "#include \"kiln.h\"\n").unwrap();
    let compilers_for = |processor| {
        [Family::Clang, Family::Gcc].map(|family| Cxx::newest_for(family, Target { processor, ..Target::HOST }))
    };
    let compilers: Vec<_> = Processor::ALL.into_iter().flat_map(compilers_for).flatten().collect();
    assert!(!compilers.is_empty());
    for cxx in compilers {
        let mut check = cxx.command();
        check.args(Flags { dev: true, target: cxx.target }.compile(cxx.family).iter().filter(|&&flag| flag != "-w"));
        let output = check.args(["-fsyntax-only", "-Wall", "-Wextra", "-Werror"]).arg(&source).output().unwrap();
        assert!(output.status.success(), "{cxx} for {:?}:\n{}", cxx.target, String::from_utf8_lossy(&output.stderr));
    }
}
