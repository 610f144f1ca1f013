//! The views of what the C# compiler wrote. They need no more than the assemblies.

use super::{Line, Section, View};
use crate::subject::decompiler;
use crate::{Place, Subject};
use kiln_decompile::{Decompiler, Listing, Source};
use kiln_driver::Loaded;

pub fn il(loaded: &Loaded, subject: &Subject) -> View {
    view(loaded, subject, |decompiler, part| decompiler.il(part))
}

fn view(loaded: &Loaded, subject: &Subject, list: impl Fn(&Decompiler, kiln_decompile::Subject) -> Listing) -> View {
    let section = |title: String, assembly, part| {
        let Listing { lines, documents, .. } = list(&decompiler(loaded, assembly), part);
        let line = |line: kiln_decompile::Line| Line {
            text: line.text,
            source: line.source.and_then(|source| place(&documents, source)).into_iter().collect(),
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

fn place(documents: &[String], source: Source) -> Option<Place> {
    Some(Place::new(documents.get(source.document)?.clone(), source.span))
}
