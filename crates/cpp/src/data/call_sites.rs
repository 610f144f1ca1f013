//! The places of one unit's calls, from which stack traces get their lines and inlined frames.
//!
//! Code refers to a site by its number, so it stays the same when an edit only moves lines. A return address belongs to
//! the first mark that follows it in its function. That holds only if the C++ compiler inlines neither a function with
//! marks nor what their calls lead to.

use crate::Context;
use crate::names::Symbol;
use crate::text::bytes_literal;
use indexmap::IndexSet;
use kiln_import::{Frame, FrameText};
use kiln_ir::{Function, FunctionId, Op, Value};
use rustc_hash::{FxHashMap, FxHashSet};

pub struct CallSites<'a> {
    context: &'a Context<'a>,
    symbol: String,
    marked: FxHashSet<FunctionId>,
    callees: FxHashSet<FunctionId>,
    /// Each with the number of the site that it was inlined at. They count from 1, since 0 has no frame.
    sites: IndexSet<(Frame, usize)>,
}

impl<'a> CallSites<'a> {
    pub fn new(context: &'a Context<'a>, functions: &[FunctionId]) -> Self {
        let marked: FxHashSet<_> = functions.iter().copied().filter(|&id| needs_marks(context, id)).collect();
        let mut callees = FxHashSet::default();
        for function in marked.iter().map(|id| &context.program.functions[id]) {
            let ops = traceable(context, function).map(|value| function[value].op);
            callees.extend(ops.filter_map(|op| if let Op::Call(callee) = op { Some(callee) } else { None }));
        }
        let symbol = format!("{}_sites", context.names.of(Symbol::Function(functions[0])));
        Self { context, symbol, marked, callees, sites: IndexSet::new() }
    }

    pub fn needs_frame(&self, id: FunctionId) -> bool {
        self.marked.contains(&id) || self.callees.contains(&id)
    }

    /// The number of the site of an instruction, if its call has a mark.
    pub fn number(&mut self, id: FunctionId, function: &Function, instruction: Value) -> Option<usize> {
        (self.marked.contains(&id) && self.context.is_traceable(function[instruction].op)).then(|| {
            let frames = self.context.importer.frames(&function.activations(id, function[instruction].position));
            frames.into_iter().rfold(0, |caller, frame| self.sites.insert_full((frame, caller)).0 + 1)
        })
    }

    /// What the unit's code needs before it, and the table that can lie anywhere. `None` if there are no marks.
    pub fn print(&self) -> Option<(String, String)> {
        if self.marked.is_empty() {
            return None;
        }
        let (importer, symbol) = (self.context.importer, &self.symbol);
        let (mut methods, mut statements, mut sites) = (IndexSet::new(), FxHashMap::default(), String::new());
        for (&(frame, caller), number) in self.sites.iter().zip(1..) {
            let statement = frame.at.and_then(|(method, offset)| {
                statements.entry(method).or_insert_with(|| importer.statements(method)).as_ref()?.at_or_before(offset)
            });
            let (file, line, column) = statement.map(|at| (at.file, at.line, at.column)).unwrap_or_default();
            let method = frame.is_listed.then(|| methods.insert_full((Frame { at: None, ..frame }, file)).0);
            let method = method.map_or("nullptr".into(), |method| format!("site_methods + {method}"));
            let distance = if caller == 0 { 0 } else { number - caller };
            let (offset, clauses) = (frame.il_offset(), frame.linked_clauses());
            line!(sites, "    {{{method}, {distance}, {offset}, {line}, {column}, {clauses}}},");
        }
        let methods: String = methods.iter().map(|(frame, file)| self.method_record(*frame, file)).collect();
        let table = format!(
            "static kiln::FrameMethod site_methods[] = {{\n{methods}}};\nSITE_TABLE {symbol}[] = {{\n    {{}},\n{sites}}};\n"
        );
        Some((format!("#define CALL_SITES \"{symbol}\"\n\n"), table))
    }

    fn method_record(&self, frame: Frame, file: &str) -> String {
        let (FrameText { parts, is_async, is_hidden }, method) = (frame.text(), frame.id.method);
        let texts = parts.iter().map(String::as_str).chain([method.assembly().name(), file]);
        let texts: Vec<String> = texts.map(|text| bytes_literal(text.as_bytes())).collect();
        let token = if self.context.program.is_open { method.token() } else { 0 };
        format!("    {{{}, {token:#x}, {}, {}}},\n", texts.join(", "), u8::from(is_async), u8::from(is_hidden))
    }
}

/// Marks take room and keep the C++ compiler from inlining, so the class library has them only around the user's code.
fn needs_marks(context: &Context, id: FunctionId) -> bool {
    let (importer, function) = (context.importer, &context.program.functions[&id]);
    let mut parts = function.inlined_calls.iter().map(|call| call.callee).chain([id]);
    // The interpreter has the frame of a method that is left to it.
    !context.program.deferred.contains(&id)
        && parts.any(|part| importer.traces_exactly(part))
        && traceable(context, function).any(|value| {
            let frames = importer.frames(&function.activations(id, function[value].position));
            frames.iter().any(|frame| frame.is_listed && importer.traces_exactly(frame.id))
        })
}

fn traceable(context: &Context, function: &Function) -> impl Iterator<Item = Value> {
    function.instructions().filter(|&value| context.is_traceable(function[value].op))
}
