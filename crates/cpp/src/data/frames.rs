//! The table that names the frames of stack traces.

use super::{array, code_address};
use crate::declarations::Declarations;
use crate::text::bytes_literal;
use kiln_import::Origin;
use kiln_ir::{FunctionId, Table};
use rustc_hash::FxHashMap;

/// Strings that end with a zero, each stored once. The empty one is at offset 0.
#[derive(Default)]
struct Pool {
    lines: String,
    size: usize,
    offsets: FxHashMap<String, usize>,
}

impl Pool {
    fn add(&mut self, text: &str) -> usize {
        *self.offsets.entry(text.into()).or_insert_with(|| {
            line!(self.lines, "    {}", bytes_literal(format!("{text}\0").as_bytes()));
            self.size += text.len() + 1;
            self.size - text.len() - 1
        })
    }
}

pub fn print(declarations: &mut Declarations) -> String {
    let context = declarations.context;
    if !context.program.tables.contains(&Table::FrameNames) {
        return String::new();
    }
    let mut pool = Pool::default();
    pool.add("");
    let origin = |id: &FunctionId| context.importer.origin(id.method.assembly());
    let ids = || context.program.functions.keys().copied();
    ids().for_each(|id| _ = pool.add(id.method.assembly().name()));
    let mut frames = Vec::new();
    for id in ids() {
        let assembly = if origin(&id) == Origin::Overlay { 0 } else { pool.add(id.method.assembly().name()) };
        let function = &context.program.functions[&id];
        let has_frame = !context.program.deferred.contains(&id)
            && function.instructions().any(|value| function[value].op.may_throw());
        let text = has_frame.then(|| context.importer.frame_text(id)).flatten().unwrap_or_default();
        let [owner, method, parameters] = text.parts.map(|text| pool.add(&text));
        frames.push(format!(
            "{{{}, {owner}, {method}, {parameters}, {assembly}, {}, {}}}",
            code_address(declarations, id),
            u8::from(text.is_async),
            u8::from(text.is_hidden)
        ));
    }
    let (name, items) = (declarations.table(Table::FrameNames), array("kiln::FrameName", "frames", &frames));
    format!(
        "{items}static const char frame_text[] =\n{};\nkiln::FrameNames {name} = {{frames, {}, frame_text, METHODS_START, METHODS_END, MARKS_START, MARKS_END}};\n\n",
        pool.lines,
        frames.len()
    )
}
