//! Disassembles parts of an executable with binutils' `objdump`.

use anyhow::{Context, Result, ensure};
use std::ops::Range;
use std::path::Path;
use std::process::Command;

/// Starting `objdump` again costs about as much as disassembling this many bytes.
const WIDEST_GAP: u64 = 16 << 10;

#[derive(Debug, PartialEq)]
pub struct Instruction {
    pub address: u64,
    /// In Intel's syntax. An address that `objdump` knows is written `4010a0 <name+0x10>`.
    pub text: String,
    /// The name of a C++ file and a line in it, then those of the calls that the C++ compiler inlined it through.
    pub lines: Vec<(String, usize)>,
}

/// At least the instructions in `ranges`, by address.
pub fn disassemble(executable: &Path, mut ranges: Vec<Range<u64>>) -> Result<Vec<Instruction>> {
    let objdump = kiln_toolchain::find_program("objdump")
        .context("objdump was not found. Install binutils with your package manager, and put it on PATH.")?;
    ranges.sort_by_key(|range| range.start);
    let mut instructions = Vec::new();
    for run in ranges.chunk_by(|earlier, later| later.start <= earlier.end + WIDEST_GAP) {
        let mut command = Command::new(&objdump);
        command.args(["--disassemble", "--disassemble-zeroes", "--no-show-raw-insn", "--wide", "--demangle"]);
        command.args(["--disassembler-options=intel", "--line-numbers", "--inlines"]).env("LC_ALL", "C");
        command.arg(format!("--start-address={:#x}", run[0].start));
        command.arg(format!("--stop-address={:#x}", run[run.len() - 1].end)).arg(executable);
        let output = command.output().with_context(|| format!("cannot run {}", objdump.display()))?;
        ensure!(output.status.success(), "{} failed:\n{}", objdump.display(), String::from_utf8_lossy(&output.stderr));
        instructions.extend(parse(&String::from_utf8_lossy(&output.stdout)));
    }
    Ok(instructions)
}

/// A line's place is printed when it changes, and the calls around it before each instruction.
fn parse(listing: &str) -> Vec<Instruction> {
    let (mut instructions, mut own_line, mut callers) = (Vec::new(), None, Vec::new());
    for line in listing.lines() {
        let instruction = line.split_once(":\t").map(|(address, text)| (u64::from_str_radix(address.trim(), 16), text));
        if let Some((Ok(address), text)) = instruction {
            let lines = own_line.iter().cloned().chain(callers.drain(..)).collect();
            instructions.push(Instruction { address, text: text.trim().into(), lines });
        } else if let Some(caller) = line.strip_prefix("inlined by ") {
            callers.extend(file_and_line(caller));
        } else if line.ends_with(">:") {
            own_line = None;
        } else if let Some(place) = file_and_line(line) {
            own_line = Some(place);
        }
    }
    instructions
}

fn file_and_line(text: &str) -> Option<(String, usize)> {
    let (file, rest) = text.rsplit_once('/')?.1.split_once(':')?;
    Some((file.into(), rest.split(' ').next()?.parse().ok()?))
}
