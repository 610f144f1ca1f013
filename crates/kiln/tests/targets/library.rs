//! `--lib`: a C program calls a library through its header.

use crate::{build, machines, refuse, source, succeed};
use anyhow::{Context, Result};
use kiln_toolchain::{Cxx, Family, Target};
use std::fs;
use std::os::unix::process::ExitStatusExt;
use tempfile::TempDir;

fn call_from_c(library: &str, cxx: &Cxx, options: &[&str]) -> Result<()> {
    let folder = TempDir::new()?;
    let mut kiln = build(folder.path(), &source("Tally.cs"), &["--lib"]);
    succeed(kiln.env("CXX", &cxx.program).args(["-o", library, "--target", cxx.target.triple()]).args(options))?;
    let compile = |language: &[&str]| {
        let mut compile = cxx.command();
        compile.current_dir(folder.path()).args(language).args(["-Wall", "-Wextra", "-pedantic", "-Werror", "-I."]);
        compile.arg(source("host.c"));
        compile
    };
    succeed(compile(&["-x", "c++"]).arg("-fsyntax-only"))?;
    succeed(compile(&["-x", "c", "-std=gnu11"]).args(["-o", "host", "-L.", "-ltally", "-Wl,-rpath,$ORIGIN"]))?;

    let host = || machines::command(&folder.path().join("host"), cxx.target, None);
    assert_eq!(succeed(&mut host()?)?, "1 -7.5 -15 -22.5\n");
    let failed = host()?.arg("throw").output()?;
    let message = String::from_utf8(failed.stderr)?;
    assert_eq!(failed.status.signal(), Some(libc::SIGABRT), "{message}");
    assert!(message.contains("DivideByZeroException") && message.contains("at Tally.Divide("), "{message}");
    Ok(())
}

#[test]
fn four_threads_call_a_shared_library_while_it_collects() -> Result<()> {
    call_from_c("libtally.so", &Cxx::find()?, &["--dev"])
}

#[test]
fn four_threads_call_a_static_library_while_it_collects() -> Result<()> {
    call_from_c("libtally.a", &Cxx::find()?, &["--dev"])
}

#[test]
#[ignore = "it needs qemu"]
fn optimised_libraries_work_on_each_target_with_each_compiler() -> Result<()> {
    for target in Target::ALL {
        for family in [Family::Clang, Family::Gcc] {
            let cxx = Cxx::newest_for(family, target).with_context(|| format!("no {family:?} for {target:?}"))?;
            ["libtally.so", "libtally.a"].into_iter().try_for_each(|library| call_from_c(library, &cxx, &[]))?;
        }
    }
    Ok(())
}

#[test]
fn what_c_cannot_call_is_refused() -> Result<()> {
    let export = |name: &str, method: &str| {
        format!("[UnmanagedCallersOnly(EntryPoint = \"{name}\")] static void {method} {{ }}")
    };
    let gapped = "[StructLayout(LayoutKind.Explicit)] struct Gapped { [FieldOffset(8)] public int X; }";
    let cases = [
        (String::new(), "Wrong exports nothing"),
        (export("a);b", "F()"), "no name for a function"),
        (export("write", "F()"), "would replace the C function"),
        (export("f", "F()") + &export("f", "G()"), "has that name too"),
        (export("f", "F(Gapped value)") + gapped, "Gapped has gaps"),
    ];
    let folder = TempDir::new()?;
    for (members, expected) in cases {
        fs::write(
            folder.path().join("Wrong.cs"),
            format!("using System.Runtime.InteropServices; class C {{ {members} }}"),
        )?;
        refuse(&mut build(folder.path(), "Wrong.cs".as_ref(), &["--lib", "--dev"]), expected)?;
    }
    Ok(())
}

#[test]
fn the_users_own_header_is_not_replaced() -> Result<()> {
    let folder = TempDir::new()?;
    fs::write(folder.path().join("tally.h"), "mine")?;
    refuse(&mut build(folder.path(), &source("Tally.cs"), &["--lib", "-o", "tally.so.1"]), "which kiln did not write")?;
    assert_eq!(fs::read_to_string(folder.path().join("tally.h"))?, "mine");
    Ok(())
}
