//! `kiln doctor`.

use anyhow::{Result, ensure};
use bytesize::ByteSize;
use kiln_toolchain::{Cache, Cxx, Dotnet, Flags, NativeBuild, Rust, Target, Unit, Workers};
use std::io::{self, Write};

/// Prints a line for each thing that a build needs, and fails if any is missing.
pub fn report(target: Target) -> Result<()> {
    let mut findings = vec![(".NET", describe_dotnet()), ("C++", describe_cxx(target)), ("Cache", describe_cache())];
    if target.is_foreign() {
        findings.push(("Rust", Rust::for_target(target).map(|rust| rust.to_string())));
    }
    for (subject, finding) in &findings {
        match finding {
            Ok(found) => writeln!(io::stdout(), "{subject:6} ok       {found}")?,
            Err(error) => writeln!(io::stdout(), "{subject:6} MISSING  {error:#}")?,
        }
    }
    ensure!(findings.iter().all(|(_, finding)| finding.is_ok()), "kiln cannot build until what is missing is there");
    Ok(())
}

fn describe_dotnet() -> Result<String> {
    let dotnet = Dotnet::find()?;
    let sdk = dotnet.sdk_dir.file_name().unwrap_or_default().display();
    Ok(format!("SDK {sdk}, runtime {} ({})", dotnet.runtime_version, dotnet.root.display()))
}

fn describe_cache() -> Result<String> {
    let cache = Cache::open()?;
    let (used, limit) = cache.usage();
    let [used, limit] = [used.unwrap_or_default(), limit].map(|bytes| ByteSize(bytes).display().si());
    Ok(format!("{used} of {limit} ({})", cache.folder().display()))
}

/// Builds a small program, because a compiler can be there without its linker or the C library's files.
fn describe_cxx(target: Target) -> Result<String> {
    let cxx = Cxx::for_target(target)?;
    let folder = tempfile::tempdir()?;
    let unit = Unit {
        name: "main".into(),
        text: "#include \"kiln.h\"\nint main() {}\n".into(),
        cold: false,
        line_table: false,
    };
    NativeBuild {
        cxx: &cxx,
        cache: &Cache::at(folder.path())?,
        header: &kiln_driver::header(),
        libraries: &[],
        flags: Flags { dev: false, target },
        workers: &Workers::default(),
    }
    .build(&[unit], &folder.path().join("program"))?;
    Ok(match &cxx.lld {
        Some(lld) => format!("{cxx}, linking with {}", lld.display()),
        None => format!("{cxx}, with its default linker"),
    })
}
