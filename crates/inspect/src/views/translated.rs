//! The IR and the C++.

use super::{Line, Section, Selection, View};
use crate::compiled::IMPORT;
use crate::{Compiled, Map, Set, Subject};
use kiln_ir::{Function, FunctionId, Symbols, Value};
use std::sync::Arc;

/// After the stage that `compiled` was asked to keep.
pub fn ir(compiled: &Compiled, subject: &Subject) -> View {
    let Selection { functions, notes } = match compiled.stage.as_deref() {
        None => Selection::in_program(compiled, subject),
        Some(IMPORT) => Selection::among(compiled, subject, imported(compiled, subject).iter()),
        Some(_) => Selection::among(compiled, subject, compiled.seen.functions.iter()),
    };
    let section = |(&id, function): (&FunctionId, &Arc<Function>)| {
        let title = compiled.names.function(id);
        let body = Symbols::default().lines(function).into_iter();
        let lines = body.map(|(text, value)| line(compiled, function, text, value));
        Section { lines: [format!("; {title}").into()].into_iter().chain(lines).collect(), title }
    };
    View { comment: ";", notes, sections: functions.iter().map(section).collect() }
}

pub fn cpp(compiled: &Compiled, subject: &Subject) -> View {
    let Selection { functions, notes } = Selection::in_program(compiled, subject);
    let mut sections = Vec::new();
    for unit in &compiled.translation.cpp.units {
        for definition in &unit.definitions {
            let Some((order, &id, function)) = functions.get_full(&definition.id) else { continue };
            let texts = unit.text.lines().skip(definition.first_line);
            let lines = texts.zip(&definition.values).filter(|(text, _)| !kiln_cpp::is_line_directive(text));
            let lines = lines.map(|(text, &value)| line(compiled, function, text.into(), value));
            sections.push((order, Section { title: compiled.names.function(id), lines: lines.collect() }));
        }
    }
    sections.sort_by_key(|(order, _)| *order);
    View { comment: "//", notes, sections: sections.into_iter().map(|(_, section)| section).collect() }
}

fn line(compiled: &Compiled, function: &Function, text: String, value: Option<Value>) -> Line {
    Line { text, source: compiled.places.around(function, value.and_then(|value| function[value].position)) }
}

/// Each instantiation that the program uses, and each method that needs no type arguments.
fn imported(compiled: &Compiled, subject: &Subject) -> Map<FunctionId, Arc<Function>> {
    let closed = subject.methods.iter().filter(|method| !method.is_open() && !method.is_abstract());
    let mut ids: Set<FunctionId> = closed.map(|&method| method.into()).collect();
    for (&id, function) in &compiled.program().functions {
        ids.extend(subject.inside(id, function).into_iter().map(FunctionId::from));
        ids.extend(subject.includes(id.method).then(|| id.original()));
    }
    ids.into_iter().filter_map(|id| Some((id, Arc::new(compiled.importer().import(id).ok()?)))).collect()
}
