//! Runs the installed tools on small inputs.

use anyhow::Result;
use kiln_toolchain::{Cache, Compilation, Cxx, Dotnet, Family, Flags, NativeBuild, ProjectBuild, Unit, Workers};
use object::read::elf::{Dyn, ElfFile64};
use object::{Endianness, Object, elf};
use std::fs;
use std::process::Command;
use tempfile::TempDir;

/// A folder whose name has the separators of csc's, MSBuild's and the linker's options.
fn awkward_folder() -> Result<TempDir> {
    Ok(TempDir::with_prefix("é, a=b; ")?)
}

#[test]
fn csharp_is_compiled_again_only_when_it_changes() -> Result<()> {
    let (dotnet, folder) = (Dotnet::find()?, awkward_folder()?);
    let cache = Cache::at(folder.path())?;
    let sources = [folder.path().join("a, b.cs")];
    let compile = |text: &str| {
        fs::write(&sources[0], text)?;
        Compilation::program(&dotnet, &cache, &sources, &[])?.run(&dotnet, &cache)
    };
    let text = "string s = null; Console.Write(new[] { 1, 2 }.Sum() + s);";
    let first = compile(text)?;
    assert!(first.warnings.contains("CS8600"), "{}", first.warnings);
    assert_eq!(dotnet.command().arg(&first.path).output()?.stdout, b"3");
    let again = compile(text)?;
    assert_eq!((&again.path, again.warnings.as_str()), (&first.path, ""));
    assert_eq!(dotnet.command().arg(compile("Console.Write(4);")?.path).output()?.stdout, b"4");
    Ok(())
}

#[test]
fn a_project_builds_outside_its_folder() -> Result<()> {
    let (dotnet, folder, cache) = (Dotnet::find()?, TempDir::with_prefix("é, a ")?, TempDir::with_prefix("é, b ")?);
    let project = folder.path().join("app.csproj");
    let properties = "<OutputType>Exe</OutputType><TargetFramework>net10.0</TargetFramework>";
    fs::write(
        &project,
        format!("<Project Sdk='Microsoft.NET.Sdk'><PropertyGroup>{properties}</PropertyGroup></Project>"),
    )?;
    fs::write(folder.path().join("Program.cs"), "System.Console.Write(5);")?;
    let built = ProjectBuild::new(&project, false, false, &dotnet, &Cache::at(cache.path())?)?.run()?;
    assert_eq!(built.warnings, "");
    assert_eq!(dotnet.command().arg(&built.path).output()?.stdout, b"5");
    assert_eq!(fs::read_dir(folder.path())?.count(), 2);
    Ok(())
}

#[test]
fn executables_depend_only_on_the_c_library() -> Result<()> {
    let folder = awkward_folder()?;
    let cache = Cache::at(folder.path())?;
    let unit = |name: &str, code: &str, cold| Unit {
        name: name.into(),
        text: format!("#include \"kiln.h\"\n{code}"),
        cold,
        line_table: false,
    };
    let units = [
        unit("main", "int main(int count, char**) { return power(count); }", false),
        unit("power", "int power(int n) { return __builtin_pow(7.5, n + 1); }", true),
    ];
    let compilers: Vec<_> = [Family::Clang, Family::Gcc].into_iter().filter_map(Cxx::newest).collect();
    assert!(!compilers.is_empty());
    for (cxx, dev) in compilers.iter().flat_map(|cxx| [(cxx, false), (cxx, true)]) {
        let output = folder.path().join("program");
        let header = "#include <stdint.h>\nint power(int32_t);";
        NativeBuild {
            cxx,
            cache: &cache,
            header,
            libraries: &[],
            flags: Flags { dev, ..Flags::default() },
            workers: &Workers::default(),
        }
        .build(&units, &output)?;
        assert_eq!(Command::new(&output).env_clear().status()?.code(), Some(56), "{cxx}");

        let bytes = fs::read(&output)?;
        let file = ElfFile64::<Endianness>::parse(&*bytes)?;
        assert_eq!(file.section_by_name(".debug_info").is_some(), dev, "{cxx}");
        let (endian, sections) = (file.endian(), file.elf_section_table());
        let (entries, names) = sections.dynamic(endian, &*bytes)?.expect("a dynamic section");
        let names = sections.strings(endian, &*bytes, names)?;
        for entry in entries.iter().filter(|entry| entry.is_string(endian)) {
            let name = String::from_utf8_lossy(entry.string(endian, names)?);
            let is_system = ["libc.", "libm.", "libpthread.", "libdl."].iter().any(|library| name.starts_with(library));
            assert!(entry.tag32(endian) == Some(elf::DT_NEEDED) && is_system, "{cxx}: {name}");
        }
    }
    Ok(())
}
