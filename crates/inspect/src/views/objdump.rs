//! Disassembles a part of an object file with binutils' `objdump`.

use anyhow::{Context, Result, ensure};
use kiln_toolchain::{Target, binary_utility};
use std::ops::Range;
use std::path::Path;
use std::process::Command;

pub struct Instruction {
    pub addresses: Range<u64>,
    /// In Intel's or Arm's syntax, with 0 for what the linker fills in. A jump's target is written `1a0 <name+0x10>`.
    pub text: String,
    pub relocations: Vec<Relocation>,
    /// The name of a C++ file and a line in it, then those of the calls that the C++ compiler inlined it through.
    pub lines: Vec<(String, usize)>,
}

/// The bytes at `address` are to hold that of `symbol`, plus `addend`.
pub struct Relocation {
    pub address: u64,
    /// As a distance from those bytes.
    pub is_relative: bool,
    /// Only its place within a page, as Arm's instructions take it.
    pub is_low_part: bool,
    pub symbol: String,
    pub addend: i64,
}

pub fn disassemble(object: &Path, section: &str, range: Range<u64>, target: Target) -> Result<Vec<Instruction>> {
    let objdump = binary_utility("objdump", target)?;
    let mut command = Command::new(&objdump);
    command.args(["--disassemble", "--disassemble-zeroes", "--reloc", "--no-show-raw-insn", "--wide"]);
    command.args((!target.is_arm()).then_some("--disassembler-options=intel"));
    command.args(["--line-numbers", "--inlines", "--section", section]);
    command.arg(format!("--start-address={:#x}", range.start)).arg(format!("--stop-address={:#x}", range.end));
    let output = command.arg(object).env("LC_ALL", "C").output();
    let output = output.with_context(|| format!("cannot run {}", objdump.display()))?;
    ensure!(output.status.success(), "{} failed:\n{}", objdump.display(), String::from_utf8_lossy(&output.stderr));
    Ok(parse(&String::from_utf8_lossy(&output.stdout), range.end))
}

/// A line's place is printed when it changes, and the calls around it before each instruction.
fn parse(listing: &str, end: u64) -> Vec<Instruction> {
    let (mut instructions, mut own_line, mut callers) = (Vec::<Instruction>::new(), None, Vec::new());
    for line in listing.lines() {
        let (first, rest) = line.split_once('\t').unwrap_or_default();
        let fields: Vec<&str> = rest.split('\t').collect();
        // Arm's operands follow a tab too, so the text ends where a relocation starts.
        let (text, relocations) =
            fields.split_at(fields.iter().position(|field| field.contains(": R_")).unwrap_or(fields.len()));
        if let Some(address) = first.trim().strip_suffix(':').and_then(hexadecimal) {
            instructions.last_mut().into_iter().for_each(|last| last.addresses.end = address);
            instructions.push(Instruction {
                addresses: address..end,
                text: text.join(" ").trim().into(),
                relocations: Vec::new(),
                lines: own_line.iter().cloned().chain(callers.drain(..)).collect(),
            });
        } else if let Some(caller) = line.strip_prefix("inlined by ") {
            callers.extend(file_and_line(caller));
        } else if line.ends_with(">:") {
            own_line = None;
        } else if let Some(place) = file_and_line(line) {
            own_line = Some(place);
        }
        if let (Some(last), [place, target, ..]) = (instructions.last_mut(), relocations) {
            last.relocations.extend(relocation(place, target));
        }
    }
    instructions
}

/// Reads `1b: R_X86_64_PC32` and `name-0x8`.
fn relocation(place: &str, target: &str) -> Option<Relocation> {
    let (address, kind) = place.split_once(": ")?;
    let (symbol, addend) = match (target.rsplit_once("+0x"), target.rsplit_once("-0x")) {
        (Some((symbol, digits)), _) => (symbol, hexadecimal(digits)? as i64),
        (_, Some((symbol, digits))) => (symbol, -(hexadecimal(digits)? as i64)),
        _ => (target, 0),
    };
    let is_relative = kind.contains("X86") && (kind.contains("PC") || kind.contains("PLT"));
    let is_low_part = kind.contains("LO12");
    Some(Relocation { address: hexadecimal(address.trim())?, is_relative, is_low_part, symbol: symbol.into(), addend })
}

fn file_and_line(text: &str) -> Option<(String, usize)> {
    let (file, rest) = text.rsplit_once('/')?.1.split_once(':')?;
    Some((file.into(), rest.split(' ').next()?.parse().ok()?))
}

pub fn hexadecimal(digits: &str) -> Option<u64> {
    u64::from_str_radix(digits, 16).ok()
}
