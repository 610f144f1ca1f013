//! A linked program, and its symbols.

use crate::views::Selection;
use crate::{Compiled, Subject};
use anyhow::{Context, Result};
use object::{Object, ObjectSection, ObjectSymbol};
use std::ops::Range;
use std::path::PathBuf;

pub struct Executable {
    pub path: PathBuf,
    /// By address. They do not overlap.
    pub(crate) symbols: Vec<Symbol>,
    /// What takes room in the file, with its size. Line tables that only inspection adds are left out.
    pub(crate) sections: Vec<(String, u64)>,
    pub(crate) file_size: u64,
}

pub(crate) struct Symbol {
    pub name: String,
    pub addresses: Range<u64>,
    /// Its index in the sections; `None` for zeroed data, which takes no room in the file.
    pub section: Option<usize>,
}

impl Executable {
    /// The same code that `kiln build` makes, with line tables for the functions of `subject`.
    pub fn link(compiled: &Compiled, subject: Option<&Subject>) -> Result<Self> {
        let shown = subject.map(|subject| Selection::in_program(compiled, subject).functions).unwrap_or_default();
        let is_shown = |unit: &kiln_cpp::Unit| unit.definitions.iter().any(|found| shown.contains_key(&found.id));
        let path = compiled.job.link(&compiled.translation, is_shown)?;
        let unreadable = || format!("cannot read {}", path.display());
        let bytes = std::fs::read(&path).with_context(unreadable)?;
        let file = object::File::parse(&*bytes).with_context(unreadable)?;

        let (mut sections, mut indexes, mut file_size) = (Vec::new(), Vec::new(), bytes.len() as u64);
        for section in file.sections() {
            let (name, size) = (section.name()?, section.file_range().map_or(0, |(_, size)| size));
            if name.starts_with(".debug_") && !compiled.job.options.dev {
                file_size -= size;
            } else if size > 0 {
                sections.push((name.to_owned(), size));
                indexes.push(section.index());
            }
        }
        let mut symbols = Vec::new();
        for symbol in file.symbols().filter(|symbol| symbol.is_definition() && symbol.size() > 0) {
            symbols.push(Symbol {
                name: symbol.name()?.to_owned(),
                addresses: symbol.address()..symbol.address() + symbol.size(),
                section: indexes.iter().position(|&index| Some(index) == symbol.section_index()),
            });
        }
        symbols.sort_by_key(|symbol| symbol.addresses.start);
        symbols.dedup_by(|later, earlier| later.addresses.start < earlier.addresses.end);
        Ok(Self { path, symbols, sections, file_size })
    }

    pub(crate) fn symbol_at(&self, address: u64) -> Option<&Symbol> {
        let index = self.symbols.partition_point(|symbol| symbol.addresses.end <= address);
        self.symbols.get(index).filter(|symbol| symbol.addresses.contains(&address))
    }
}
