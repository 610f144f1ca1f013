//! The machine code, with labels and the program's own names in place of addresses.
//!
//! It is read from object files, so that only the units that are shown need to be compiled. Linking only fills in
//! their addresses.

use super::objdump::{Instruction, Relocation, disassemble, hexadecimal};
use super::{Line, Section, Selection, View};
use crate::{Compiled, Place, Set, Subject};
use anyhow::{Context, Result};
use kiln_cpp::{Symbol, Unit};
use kiln_ir::FunctionId;
use object::{Object, ObjectSymbol};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;

/// Where the header's `METHOD` puts a function.
pub(crate) const METHODS_SECTION: &str = "kiln_methods";
const MNEMONIC_WIDTH: usize = 7;

pub fn asm(compiled: &Compiled, subject: &Subject) -> Result<View> {
    let Selection { functions, notes } = Selection::in_program(compiled, subject);
    let is_shown = |unit: &&Unit| unit.definitions.iter().any(|definition| functions.contains_key(&definition.id));
    let units: Vec<&Unit> = compiled.translation.cpp.units.iter().filter(is_shown).collect();
    let mut sections = Vec::new();
    for (unit, object) in units.iter().zip(compiled.job.objects_with_lines(&units)?) {
        let mut ranges =
            functions_in(compiled, &object).with_context(|| format!("cannot read {}", object.display()))?;
        ranges.retain(|(id, _)| functions.contains_key(id));
        let whole = ranges.iter().map(|(_, range)| range.clone()).reduce(|a, b| a.start.min(b.start)..a.end.max(b.end));
        let code = disassemble(
            &object,
            METHODS_SECTION,
            whole.context("a unit lacks its functions")?,
            compiled.job.options.target,
        )?;
        for (id, range) in ranges {
            let index = |address| code.partition_point(|instruction| instruction.addresses.start < address);
            let title = compiled.names.function(id);
            let head = format!("; {title}: {} bytes", range.end - range.start);
            let body = Printer { compiled, unit }.function(&code[index(range.start)..index(range.end)], &range);
            let section = Section { title, lines: [head.into()].into_iter().chain(body).collect() };
            sections.push((functions.get_index_of(&id), section));
        }
    }
    sections.sort_by_key(|(order, _)| *order);
    Ok(View { comment: ";", notes, sections: sections.into_iter().map(|(_, section)| section).collect() })
}

fn functions_in(compiled: &Compiled, object: &Path) -> Result<Vec<(FunctionId, Range<u64>)>> {
    let bytes = std::fs::read(object)?;
    let mut functions = Vec::new();
    for symbol in object::File::parse(&*bytes)?.symbols().filter(|symbol| symbol.is_definition()) {
        if let Some(&Symbol::Function(id)) = compiled.translation.cpp.symbols.get(symbol.name()?) {
            functions.push((id, symbol.address()..symbol.address() + symbol.size()));
        }
    }
    Ok(functions)
}

struct Printer<'a> {
    compiled: &'a Compiled<'a>,
    unit: &'a Unit,
}

impl Printer<'_> {
    fn function(&self, code: &[Instruction], range: &Range<u64>) -> Vec<Line> {
        let jumps = code.iter().filter(|it| {
            !["call", "bl ", "adr"].iter().any(|other| it.text.starts_with(other)) && it.relocations.is_empty()
        });
        let targets = jumps.filter_map(|jump| split_target(&jump.text)).map(|(_, address, _)| address);
        let mut labels: BTreeSet<u64> = targets.filter(|address| range.contains(address)).collect();
        // A jump table leads to what follows an unconditional jump, where no direct jump need lead.
        let ends =
            |instruction: &Instruction| ["jmp", "ret", "b ", "br "].iter().any(|end| instruction.text.starts_with(end));
        let starts = code.windows(2).filter(|pair| ends(&pair[0]) && !pair[1].text.contains("nop"));
        labels.extend(starts.map(|pair| pair[1].addresses.start));
        let labels: FxHashMap<u64, String> = labels.into_iter().zip(1..).map(|(at, n)| (at, format!("L{n}"))).collect();

        let mut lines = Vec::new();
        for instruction in code {
            lines.extend(labels.get(&instruction.addresses.start).map(|label| format!("{label}:").into()));
            let text = self.with_names(instruction, &labels);
            let (mnemonic, operands) = text.split_once(' ').unwrap_or((&text, ""));
            let text = format!("    {mnemonic:MNEMONIC_WIDTH$} {}", operands.trim_start()).trim_end().into();
            lines.push(Line { text, source: self.source(instruction) });
        }
        lines
    }

    fn with_names(&self, instruction: &Instruction, labels: &FxHashMap<u64, String>) -> String {
        let Instruction { text, addresses, relocations, .. } = instruction;
        let name = |relocation: &Relocation| {
            // The processor counts from the end of the instruction.
            let rest = if relocation.is_relative { addresses.end - relocation.address } else { 0 };
            match relocation.addend + rest as i64 {
                0 => self.name(&relocation.symbol),
                offset => format!("{}{offset:+}", self.name(&relocation.symbol)),
            }
        };
        let is_arm = self.compiled.job.options.target.is_arm();
        let text = text.split(if is_arm { "//" } else { " #" }).next().unwrap_or(text).trim_end();
        if let Some((mnemonic, address, symbol)) = split_target(text) {
            let target = relocations.first().map(name).or_else(|| labels.get(&address).cloned());
            return format!("{mnemonic} {}", target.unwrap_or_else(|| self.name(symbol)));
        }
        if is_arm {
            let Some(low) = relocations.iter().find(|it| it.is_low_part).map(name) else { return text.into() };
            return match text.strip_suffix(']') {
                Some(start) => format!("{start}, :lo12:{low}]"),
                None => text.replace("#0x0", &format!(":lo12:{low}")),
            };
        }
        let (mut text, mut immediate) = (text.replace(',', ", ").replace(" PTR", ""), String::new());
        // An immediate operand comes last, both in the bytes and in the text.
        for relocation in relocations.iter().rev() {
            let is_last = !relocation.is_relative && relocation.address + 4 >= addresses.end;
            if let Some(start) = text.strip_suffix(" 0x0").filter(|_| is_last) {
                (immediate, text) = (format!(" {}", name(relocation)), start.into());
            } else if let Some(blank) = ["[rip+0x0]", "ds:0x0"].into_iter().find(|blank| text.contains(blank)) {
                text = text.replacen(blank, &format!("[{}]", name(relocation)), 1);
            } else {
                text = text.replacen("0x0]", &format!("{}]", name(relocation)), 1);
            }
        }
        text + &immediate
    }

    fn name(&self, symbol: &str) -> String {
        let meaning = self.compiled.translation.cpp.symbols.get(symbol);
        let demangled = || cpp_demangle::Symbol::new(symbol).ok()?.demangle().ok();
        meaning
            .and_then(|&meaning| self.compiled.names.symbol(meaning))
            .or_else(demangled)
            .unwrap_or_else(|| symbol.into())
    }

    fn source(&self, instruction: &Instruction) -> Vec<Place> {
        let own = instruction.lines.iter().filter(|(file, _)| file.strip_suffix(".cpp") == Some(&self.unit.name));
        let places = own.filter_map(|(_, line)| {
            let (definitions, index) = (&self.unit.definitions, line.checked_sub(1)?);
            let definition = definitions[..definitions.partition_point(|found| found.first_line <= index)].last()?;
            let value = (*definition.values.get(index - definition.first_line)?)?;
            let function = &self.compiled.program().functions[&definition.id];
            Some(self.compiled.places.around(function, function[value].position))
        });
        places.flatten().collect::<Set<_>>().into_iter().collect()
    }
}

/// `call 1a0 <name>` as its three parts.
fn split_target(text: &str) -> Option<(&str, u64, &str)> {
    let (start, name) = text.strip_suffix('>')?.split_once(" <")?;
    let (mnemonic, address) = start.rsplit_once(' ')?;
    Some((mnemonic.trim_end(), hexadecimal(address)?, name))
}
