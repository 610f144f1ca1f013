//! The options that say what to build for.

use anyhow::{Result, ensure};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use kiln_driver::{Processor, Target};

#[derive(Args)]
pub struct TargetArgs {
    #[command(flatten)]
    machine: Machine,
    /// The processors to run on [default: x86-64-v3, or any ARM64]
    #[arg(long)]
    cpu: Option<Cpu>,
    /// Make a shared library and its C header from the [UnmanagedCallersOnly] methods
    #[arg(long)]
    lib: bool,
    /// Put the C library inside the executable; with --lib, make an archive
    #[arg(long = "static")]
    is_static: bool,
}

#[derive(Args)]
pub struct Machine {
    /// The kind of machine to build for [default: this one]
    #[arg(long, value_name = "TRIPLE", value_parser = triples())]
    target: Option<Target>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Cpu {
    /// Every processor of that kind
    Baseline,
    /// Those that have all that this machine's has
    Native,
}

fn triples() -> impl TypedValueParser<Value = Target> {
    let values = Target::ALL.map(|target| PossibleValue::new(target.triple()).alias(target.rust_triple()));
    PossibleValuesParser::new(values).try_map(|name| {
        let is_named = |target: &Target| [target.triple(), target.rust_triple()].contains(&name.as_str());
        Target::ALL.into_iter().find(is_named).ok_or("it is no target")
    })
}

impl From<Machine> for Target {
    fn from(machine: Machine) -> Self {
        machine.target.unwrap_or_default()
    }
}

impl From<TargetArgs> for Target {
    fn from(TargetArgs { machine, cpu, lib, is_static }: TargetArgs) -> Self {
        let target = Self::from(machine);
        let processor = match cpu {
            _ if target.is_arm() => target.processor,
            Some(Cpu::Baseline) => Processor::X64,
            Some(Cpu::Native) if !has_x86_64_v3() => Processor::X64,
            _ => Processor::X64V3,
        };
        Self { processor, is_native: matches!(cpu, Some(Cpu::Native)), is_library: lib, is_static }
    }
}

pub fn check_runnable(target: Target) -> Result<()> {
    ensure!(!target.is_library, "a library cannot be run; use `kiln build --lib`");
    ensure!(!target.is_foreign(), "this machine cannot run a program for {}; use `kiln build`", target.triple());
    Ok(())
}

fn has_x86_64_v3() -> bool {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::is_x86_feature_detected as has;
        has!("avx2") && has!("fma") && has!("bmi1") && has!("bmi2") && has!("lzcnt") && has!("popcnt")
    }
    #[cfg(not(target_arch = "x86_64"))]
    false
}
