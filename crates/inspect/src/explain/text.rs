//! An explanation as text: each line of source, with its remarks below it.

use super::{Explanation, Kind, Remark};
use crate::names::listed;
use crate::read_source;
use std::fmt;
use std::path::Path;

const MOST_CALLERS_NAMED: usize = 4;

impl Kind {
    fn label(self) -> &'static str {
        match self {
            Self::Devirtualized => "devirtualized",
            Self::Inlined => "inlined",
            Self::OffHeap => "off the heap",
            Self::InBounds => "in bounds",
            Self::Allocation => "allocation",
            Self::Box => "box",
            Self::IndirectCall => "indirect call",
            Self::Check => "check",
            Self::Note => "note",
        }
    }
}

impl Explanation {
    /// Of a line's remarks on the class library's code, more than `most_in_library` are only counted.
    pub fn text(&self, most_in_library: usize) -> impl fmt::Display {
        fmt::from_fn(move |out| {
            self.notes.iter().try_for_each(|note| writeln!(out, "{note}"))?;
            if self.remarks.is_empty() && self.notes.is_empty() {
                return writeln!(out, "Nothing here allocates, calls indirectly or is checked.");
            }
            let heading = |remark: &Remark| match &remark.source {
                Some(place) => place.short_path().display().to_string(),
                None => remark.method.clone(),
            };
            for (index, part) in self.remarks.chunk_by(|a, b| heading(a) == heading(b)).enumerate() {
                writeln!(out, "{}{}", if index > 0 { "\n" } else { "" }, heading(&part[0]))?;
                write_part(out, part, most_in_library)?;
            }
            Ok(())
        })
    }
}

/// The remarks on one file, or on one method that has no source.
fn write_part(out: &mut fmt::Formatter<'_>, remarks: &[Remark], most_in_library: usize) -> fmt::Result {
    let source = remarks[0].source.as_ref().and_then(|place| read_source(Path::new(&place.file)).ok());
    let lines: Vec<&str> = source.iter().flat_map(|text| text.lines()).collect();
    let margin = |remark: &Remark| match &remark.source {
        Some(place) => place.line.to_string(),
        None => format!("IL_{:04x}", remark.il_offset),
    };
    for group in remarks.chunk_by(|a, b| margin(a) == margin(b)) {
        let text = group[0].source.as_ref().and_then(|place| lines.get((place.line as usize).checked_sub(1)?));
        writeln!(out, "{}", format!("{:>7} | {}", margin(&group[0]), text.unwrap_or(&"").trim()).trim_end())?;
        let library: Vec<&Remark> = group.iter().filter(|remark| remark.in_library).collect();
        let is_counted = library.len() > most_in_library;
        for remark in group.iter().filter(|remark| !(is_counted && remark.in_library)) {
            write!(
                out,
                "{:7} |   {} {:13}  {}",
                "",
                if remark.is_gain { '+' } else { '-' },
                remark.kind.label(),
                remark.text
            )?;
            if !remark.within.is_empty() {
                write!(out, " [in {}]", listed(remark.within.iter().cloned(), MOST_CALLERS_NAMED))?;
            }
            writeln!(out)?;
        }
        if is_counted {
            let count = |kind: &[&Remark]| format!("{} {}", kind[0].kind.label(), kind.len());
            let counts: Vec<String> = library.chunk_by(|a, b| a.kind == b.kind).map(count).collect();
            writeln!(out, "{:7} |   - {:13}  {} (--all lists them)", "", "library code", counts.join(", "))?;
        }
    }
    Ok(())
}
