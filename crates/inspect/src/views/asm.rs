//! The machine code in the executable, with labels and the program's own names in place of addresses.

use super::objdump::{Instruction, disassemble};
use super::{Line, Section, Selection, View};
use crate::{Compiled, Executable, Map, Place, Set, Subject};
use anyhow::Result;
use kiln_cpp::{Definition, Symbol};
use kiln_ir::FunctionId;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::ops::Range;

const MNEMONIC_WIDTH: usize = 7;

pub fn asm(compiled: &Compiled, subject: &Subject, executable: &Executable) -> Result<View> {
    let Selection { functions, mut notes } = Selection::in_program(compiled, subject);
    let mut ranges: Map<FunctionId, Option<Range<u64>>> = functions.keys().map(|&id| (id, None)).collect();
    for symbol in &executable.symbols {
        if let Some(Symbol::Function(id)) = compiled.translation.cpp.symbols.get(&symbol.name)
            && let Some(range) = ranges.get_mut(id)
        {
            *range = Some(symbol.addresses.clone());
        }
    }
    let code = disassemble(&executable.path, ranges.values().flatten().cloned().collect())?;
    let units = compiled.translation.cpp.units.iter();
    let units = units.map(|unit| (format!("{}.cpp", unit.name), &unit.definitions[..])).collect();
    let printer = Printer { compiled, executable, units };

    let mut sections = Vec::new();
    for (id, range) in ranges {
        let title = compiled.names.function(id);
        let Some(range) = range else {
            notes.push(format!("{title} is not in the executable: the C++ compiler inlined or dropped every call"));
            continue;
        };
        let index = |address| code.partition_point(|instruction| instruction.address < address);
        let head = format!("; {title}: {} bytes", range.end - range.start);
        let body = printer.function(&code[index(range.start)..index(range.end)], &range);
        sections.push(Section { title, lines: [head.into()].into_iter().chain(body).collect() });
    }
    Ok(View { comment: ";", notes, sections })
}

struct Printer<'a> {
    compiled: &'a Compiled<'a>,
    executable: &'a Executable,
    units: FxHashMap<String, &'a [Definition]>,
}

impl Printer<'_> {
    fn function(&self, code: &[Instruction], range: &Range<u64>) -> Vec<Line> {
        let jumps = code.iter().filter(|instruction| instruction.text.starts_with('j'));
        let targets = jumps.filter_map(|jump| split_target(&jump.text)).map(|(_, address, _)| address);
        let mut labels: BTreeSet<u64> = targets.filter(|address| range.contains(address)).collect();
        // A jump table leads to what follows an unconditional jump, where no direct jump need lead.
        let ends = |instruction: &Instruction| ["jmp", "ret"].iter().any(|end| instruction.text.starts_with(end));
        let is_padding = |instruction: &Instruction| instruction.text.contains("nop");
        labels
            .extend(code.windows(2).filter(|pair| ends(&pair[0]) && !is_padding(&pair[1])).map(|pair| pair[1].address));
        let labels: FxHashMap<u64, String> = labels.into_iter().zip(1..).map(|(at, n)| (at, format!("L{n}"))).collect();

        let mut lines = Vec::new();
        for instruction in code {
            lines.extend(labels.get(&instruction.address).map(|label| format!("{label}:").into()));
            let text = self.with_names(&instruction.text, &labels).replace(" PTR", "");
            let (mnemonic, operands) = text.split_once(' ').unwrap_or((&text, ""));
            let text = format!("    {mnemonic:MNEMONIC_WIDTH$} {}", operands.trim_start()).trim_end().into();
            lines.push(Line { text, source: self.source(instruction) });
        }
        lines
    }

    fn with_names(&self, text: &str, labels: &FxHashMap<u64, String>) -> String {
        let Some((before, address, known_as)) = split_target(text) else {
            // Code is not position-independent, so an address can be any constant.
            let constants = text.split("0x").skip(1).filter_map(|rest| rest.split([']', ',']).next());
            let names = constants.filter_map(|digits| self.name(u64::from_str_radix(digits, 16).ok()?));
            return names.fold(text.replace(',', ", "), |text, name| format!("{text}  ; {name}"));
        };
        let name = labels.get(&address).cloned().or_else(|| self.name(address));
        let before = before.replace(',', ", ");
        match before.strip_suffix('#') {
            Some(instruction) => match name {
                Some(name) => format!("{}  ; {name}", instruction.trim_end()),
                // `objdump` would name it after whatever precedes it, unless it is imported.
                None if known_as.contains('@') => format!("{}  ; {known_as}", instruction.trim_end()),
                None => instruction.trim_end().into(),
            },
            None => format!("{before} {}", name.filter(|name| !name.starts_with("_Z")).unwrap_or(known_as.into())),
        }
    }

    fn name(&self, address: u64) -> Option<String> {
        let symbol = self.executable.symbol_at(address)?;
        let meaning = self.compiled.translation.cpp.symbols.get(&symbol.name);
        let name = meaning.and_then(|&meaning| self.compiled.names.symbol(meaning)).unwrap_or(symbol.name.clone());
        Some(match address - symbol.addresses.start {
            0 => name,
            offset => format!("{name} + {offset}"),
        })
    }

    fn source(&self, instruction: &Instruction) -> Vec<Place> {
        let places = instruction.lines.iter().filter_map(|(file, line)| {
            let (definitions, index) = (self.units.get(file)?, line.checked_sub(1)?);
            let definition = definitions[..definitions.partition_point(|found| found.first_line <= index)].last()?;
            let value = (*definition.values.get(index - definition.first_line)?)?;
            let function = &self.compiled.program().functions[&definition.id];
            Some(self.compiled.places.around(function, function[value].position))
        });
        places.flatten().collect::<Set<_>>().into_iter().collect()
    }
}

/// `call 4010a0 <name>` as its three parts.
fn split_target(text: &str) -> Option<(&str, u64, &str)> {
    let (start, name) = text.strip_suffix('>')?.split_once(" <")?;
    let (before, address) = start.rsplit_once(' ')?;
    Some((before.trim_end(), u64::from_str_radix(address, 16).ok()?, name))
}
