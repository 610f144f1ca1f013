//! The views of what the C# compiler wrote. They need no more than the assemblies.

use super::{Line, Section, View};
use crate::Subject;
use crate::places::Places;
use crate::subject::decompiler;
use kiln_decompile::{Decompiler, Listing, Names};
use kiln_driver::Loaded;

pub fn il(loaded: &Loaded, subject: &Subject) -> View {
    view(loaded, subject, |decompiler, part| decompiler.il(part))
}

pub fn csharp(loaded: &Loaded, subject: &Subject, names: Names) -> View {
    view(loaded, subject, |decompiler, part| decompiler.csharp(part, names))
}

fn view(loaded: &Loaded, subject: &Subject, list: impl Fn(&Decompiler, kiln_decompile::Subject) -> Listing) -> View {
    let places = Places::new(loaded.sources.clone());
    let section = |title: String, assembly, part| {
        let Listing { lines, .. } = list(&decompiler(loaded, assembly), part);
        let line = |kiln_decompile::Line { text, method, offset, length, .. }| {
            let source = method.zip(offset).map(|(method, start)| places.over(method, start..start + length));
            Line { text, source: source.unwrap_or_default() }
        };
        Section { title, lines: lines.into_iter().map(line).collect() }
    };
    let entry = loaded.importer.entry();
    let sections = match &subject.named {
        None => vec![section(entry.to_string(), entry, kiln_decompile::Subject::Assembly)],
        Some(named) => (named.iter())
            .map(|&method| section(method.to_string(), method.assembly(), kiln_decompile::Subject::Method(method)))
            .collect(),
    };
    View { comment: "//", notes: Vec::new(), sections }
}
