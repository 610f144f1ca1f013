//! `--cpu` and `--target`.

use crate::{build, machines, refuse, source, succeed};
use anyhow::{Context, Result};
use kiln_toolchain::{Cxx, Family, Target};
use std::process::Command;
use tempfile::TempDir;

const FOR_ARM: [&str; 2] = ["--target", "aarch64-linux-gnu"];

#[test]
fn options_that_do_not_go_together_are_refused() -> Result<()> {
    let (folder, input) = (TempDir::new()?, source("Processor.cs"));
    refuse(&mut build(folder.path(), &input, &["--target", "mips-linux-gnu"]), "aarch64-linux-gnu")?;
    refuse(build(folder.path(), &input, &FOR_ARM).args(["--cpu", "native"]), "--cpu native is for")?;
    let run = |options: &[&str], expected| {
        refuse(Command::new(env!("CARGO_BIN_EXE_kiln")).arg("run").arg(&input).args(options), expected)
    };
    run(&FOR_ARM, "cannot run a program for aarch64-linux-gnu")?;
    run(&["--lib"], "a library cannot be run")
}

#[test]
#[ignore = "it needs qemu"]
fn a_program_sees_the_processor_that_it_was_built_for() -> Result<()> {
    let folder = TempDir::new()?;
    let run = |options: &[&str], target, model| {
        succeed(&mut build(folder.path(), &source("Processor.cs"), options))?;
        machines::command(&folder.path().join("Processor"), target, model)
    };
    assert_eq!(
        succeed(&mut run(&["--cpu", "baseline"], Target::X64, Some("Opteron_G1"))?)?,
        "X64 linux-x64 16 Sse2 Vector128\nfused unfused unfused\n-2147483648\n"
    );
    assert_eq!(
        succeed(&mut run(&[], Target::X64, Some("Haswell"))?)?,
        "X64 linux-x64 32 Sse2 Sse42 Avx2 Vector128 Vector256\nfused fused fused\n-2147483648\n"
    );
    assert_eq!(
        succeed(&mut run(&FOR_ARM, Target::ARM64, Some("cortex-a53"))?)?,
        "Arm64 linux-arm64 16 Vector128\nfused fused fused\n2147483647\n"
    );
    refuse(&mut run(&[], Target::X64, Some("Nehalem"))?, "it lacks FMA MOVBE AVX F16C BMI AVX2 BMI2 LZCNT.")?;
    // The instructions are there, but the system does not save their registers.
    refuse(&mut run(&[], Target::X64, Some("Haswell,-xsave"))?, "it lacks FMA AVX F16C AVX2.")?;
    assert!(succeed(&mut run(&["--cpu", "native"], Target::X64, None)?)?.starts_with("X64 linux-x64"));
    refuse(&mut run(&["--cpu", "native"], Target::X64, Some("Opteron_G1"))?, "too old")
}

/// C checks each argument that it gets, and C# each that comes back.
#[test]
#[ignore = "it needs qemu"]
fn structs_cross_as_each_calling_convention_says() -> Result<()> {
    for target in Target::ALL {
        let folder = TempDir::new()?;
        let mut compile = Cxx::newest_for(Family::Gcc, target).context("g++ is missing")?.command();
        compile.args(["-std=c++20", "-Wall", "-Wextra", "-Werror", "-O1", "-fPIC", "-shared", "-o", "libcrossing.so"]);
        succeed(compile.current_dir(&folder).arg(source("crossing.cpp")))?;
        for mode in ["--dev", "--interpret"] {
            succeed(&mut build(
                folder.path(),
                &source("Crossing.cs"),
                &[mode, "--target", target.triple(), "--cpu", "baseline"],
            ))?;
            let oldest = if target.is_arm() { "cortex-a53" } else { "Opteron_G1" };
            let printed = succeed(&mut machines::command(&folder.path().join("Crossing"), target, Some(oldest))?)?;
            assert_eq!(printed, "................\n", "{mode} for {}", target.triple());
        }
    }
    Ok(())
}

#[test]
#[ignore = "it needs a cross compiler"]
fn the_assembly_view_is_the_targets() -> Result<()> {
    let mut show = Command::new(env!("CARGO_BIN_EXE_kiln"));
    show.arg("show").arg(source("Processor.cs")).args(FOR_ARM).args(["--method", "Ordering.Publish", "--as", "asm"]);
    let listing = succeed(&mut show)?;
    for expected in ["ldarb ", "stlrb ", "dmb ", ".4s", "Ordering.s_ready", "L1:"] {
        assert!(listing.contains(expected), "no {expected:?} in\n{listing}");
    }
    Ok(())
}
