//! The names that stack traces show, spelled as CoreCLR spells them.

use super::{array, code_address};
use crate::declarations::Declarations;
use crate::names::Symbol;
use crate::text::bytes_literal;
use kiln_import::Origin;
use kiln_ir::{FunctionId, Role, Table};
use kiln_types::{AttributeValue, Method, Ty, TyKind};
use rustc_hash::FxHashMap;
use std::rc::Rc;

const COMPILER_SERVICES: &str = "System.Runtime.CompilerServices";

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
        let has_frame = function.instructions().any(|value| function[value].op.may_throw());
        let names =
            if has_frame && origin(&id) != Origin::Overlay && is_shown(id) { describe(id) } else { Default::default() };
        let [owner, method, parameters] = names.0.map(|text| pool.add(&text));
        frames.push(format!(
            "{{{}, {owner}, {method}, {parameters}, {assembly}, {}}}",
            code_address(declarations, id),
            u8::from(names.1)
        ));
    }
    let (name, items) = (declarations.table(Table::FrameNames), array("kiln::FrameName", "frames", &frames));
    format!(
        "{items}static const char frame_text[] =\n{};\nkiln::FrameNames {name} = {{frames, {}, frame_text, METHODS_START, METHODS_END, MARKS_START, MARKS_END}};\n\n",
        pool.lines,
        frames.len()
    )
}

/// The record of the first of `chain` that a trace shows, which leads to the others.
pub fn inlined_frame(declarations: &mut Declarations, chain: &'static [FunctionId]) -> Option<Rc<str>> {
    let importer = declarations.context.importer;
    let first =
        chain.iter().position(|&id| importer.origin(id.method.assembly()) != Origin::Overlay && is_shown(id))?;
    Some(declarations.symbol(Symbol::Inlined(&chain[first..]), |declarations, name| {
        let caller =
            inlined_frame(declarations, &chain[first + 1..]).map_or("nullptr".into(), |caller| format!("&{caller}"));
        let (texts, is_async) = describe(chain[first]);
        let texts = texts.map(|text| bytes_literal(text.as_bytes())).join(", ");
        format!("static kiln::InlinedFrame {name} = {{{texts}, {}, {caller}}};", u8::from(is_async))
    }))
}

fn is_shown(id: FunctionId) -> bool {
    let (method, hidden) = (id.method, ("System.Diagnostics", "StackTraceHiddenAttribute"));
    let is_method = matches!(id.original().role, Role::Body | Role::NullReceiver | Role::Filter(_) | Role::AsyncStep);
    // A start stands for the state machine's frame, which does not share the method's attributes.
    id.role == Role::AsyncStart
        || is_method
            && !method.is_aggressive_inlining()
            && !method.has_attribute(hidden.0, hidden.1)
            && !method.owner().has_attribute(hidden.0, hidden.1)
}

/// The type, method and parameters of a frame, and whether it is an async method's.
fn describe(id: FunctionId) -> ([String; 3], bool) {
    let (method, state_machine) = source_of(id.method.definition());
    let parameters = method.signature().map(|signature| &signature.parameters[..]).unwrap_or_default();
    let names = method.parameter_names().into_iter().chain(std::iter::repeat(""));
    let parameters: Vec<String> = parameters
        .iter()
        .zip(names)
        .map(|(&ty, name)| format!("{} {name}", short_name(ty)).trim_end().into())
        .collect();
    let mut parameters = parameters.join(", ");
    if matches!(state_machine, Some("IteratorStateMachineAttribute" | "AsyncIteratorStateMachineAttribute")) {
        parameters += ")+MoveNext(";
    }
    let generic = method.generic_parameter_names();
    let name =
        if generic.is_empty() { method.name().into() } else { format!("{}[{}]", method.name(), generic.join(",")) };
    (
        [full_name(method.owner()), name, parameters],
        id.role == Role::AsyncStart || state_machine.is_some_and(|attribute| attribute.starts_with("Async")),
    )
}

/// The iterator or async method that `method` is the state machine of, with the attribute that says so.
fn source_of(method: Method) -> (Method, Option<&'static str>) {
    let machine = method.owner();
    let source_name =
        machine.name().strip_prefix('<').and_then(|name| name.rsplit_once('>')).filter(|_| method.name() == "MoveNext");
    let candidates = machine.declaring_type().zip(source_name).map(|(outer, (name, _))| outer.methods_named(name));
    for candidate in candidates.unwrap_or_default() {
        for name in
            ["AsyncStateMachineAttribute", "IteratorStateMachineAttribute", "AsyncIteratorStateMachineAttribute"]
        {
            let arguments =
                candidate.attribute(COMPILER_SERVICES, name).and_then(|attribute| attribute.arguments().ok());
            if arguments.is_some_and(
                |arguments| matches!(arguments.fixed[..], [AttributeValue::Type(Some(ty))] if ty == machine),
            ) {
                return (candidate, Some(name));
            }
        }
    }
    (method, None)
}

fn full_name(ty: Ty) -> String {
    match (ty.declaring_type(), ty.namespace()) {
        (Some(outer), _) => format!("{}.{}", full_name(outer), ty.name()),
        (None, "") => ty.name().into(),
        (None, namespace) => format!("{namespace}.{}", ty.name()),
    }
}

fn short_name(ty: Ty) -> String {
    match ty.kind() {
        TyKind::Array(element) => format!("{}[]", short_name(element)),
        TyKind::MultiArray(element, rank) => {
            format!("{}[{}]", short_name(element), ",".repeat(usize::from(rank) - 1))
        }
        TyKind::Pointer(element) => format!("{}*", short_name(element)),
        TyKind::ByRef(element) => format!("{}&", short_name(element)),
        _ => ty.name().into(),
    }
}
