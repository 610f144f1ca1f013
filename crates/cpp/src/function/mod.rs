//! Prints one function: its variables, labels and statements.

mod debugging;
mod expressions;
mod places;
mod plan;
mod statements;
mod type_tests;

pub use debugging::debugged_statements;

use crate::data::CallSites;
use crate::declarations::Declarations;
use crate::text::{Scope, comment};
use cranelift_entity::{EntitySet, SecondaryMap};
use indexmap::IndexMap;
use kiln_import::Statements;
use kiln_ir::cfg::Cfg;
use kiln_ir::*;
use plan::Plan;

struct Printer<'a, 'unit> {
    declarations: &'a mut Declarations<'unit>,
    sites: &'a mut CallSites<'unit>,
    id: FunctionId,
    function: &'a Function,
    plan: Plan,
    scope: Scope,
    variables: SecondaryMap<Value, String>,
    slots: SecondaryMap<Slot, String>,
    /// The variables to declare, by type.
    locals: IndexMap<String, Vec<String>>,
    temporaries: usize,
    /// The statements of the block being printed.
    out: Lines,
    /// The value whose statement is being printed.
    current: Option<Value>,
    indent: usize,
    /// The blocks that a `goto` leads to.
    labelled: EntitySet<Block>,
    /// For each statement at the end of the function that failed checks jump to, its label and the value of its lines.
    traps: IndexMap<String, (String, Option<Value>)>,
    /// Present when a debugger shows the function as C#. Each line then has an instruction of its statement as its value.
    statements: Option<Statements>,
    /// Such an instruction for the line being printed, and for the start of each block.
    statement: Option<Value>,
    running: SecondaryMap<Block, Option<Value>>,
}

#[derive(Default)]
struct Lines {
    text: String,
    /// For each line, the value that it computes or tests.
    values: Vec<Option<Value>>,
}

impl Lines {
    fn add(&mut self, line: impl std::fmt::Display, value: Option<Value>) {
        line!(self.text, "{line}");
        self.values.push(value);
    }

    fn append(&mut self, other: Self) {
        self.text += &other.text;
        self.values.extend(other.values);
    }
}

/// The text, and the value that each of its lines computes or tests.
pub fn print<'unit>(
    declarations: &mut Declarations<'unit>,
    sites: &mut CallSites<'unit>,
    id: FunctionId,
) -> (String, Vec<Option<Value>>) {
    let function = &*declarations.context.program.functions[&id];
    let cfg = Cfg::new(function);
    let (mut name, result) = (declarations.function(id).to_string(), declarations.ty(function.result));
    let statements = debugged_statements(declarations.context, id);
    let mut printer = Printer {
        declarations,
        sites,
        id,
        function,
        plan: Plan::new(function, &cfg),
        scope: Scope::default(),
        variables: SecondaryMap::new(),
        slots: SecondaryMap::new(),
        locals: IndexMap::new(),
        temporaries: 0,
        out: Lines::default(),
        current: None,
        indent: 1,
        labelled: EntitySet::new(),
        traps: IndexMap::new(),
        statements,
        statement: None,
        running: SecondaryMap::new(),
    };
    let (mut parameters, mut prologue) = if printer.is_debugged() {
        printer.find_running_statements(&cfg);
        printer.declare_source_variables()
    } else {
        (function.parameters().iter().map(|&value| printer.declare_parameter(value)).collect(), String::new())
    };
    let body = printer.body(&cfg);

    if id.role == Role::NativeEntry {
        line!(prologue, "    kiln::ManagedMode kiln_mode;\n    Thread* t = kiln_mode.thread;");
    } else {
        parameters.insert(0, "Thread* t".into());
    }
    let hiding = if printer.is_debugged() { "TEMPORARY " } else { "" };
    for (ty, names) in &printer.locals {
        let (ty, separator) =
            ty.strip_suffix('*').map_or((format!("{ty} "), ", "), |pointee| (format!("{pointee} *"), ", *"));
        names.chunks(8).for_each(|names| line!(prologue, "    {hiding}{ty}{};", names.join(separator)));
    }
    let returns = function.blocks.values().any(|block| block.terminator.exit == Exit::Return);
    let attributes = if printer.declarations.context.importer.is_too_long_to_optimise(id) {
        "METHOD NOT_OPTIMISED"
    } else if function.keeps_frame || !returns || printer.sites.needs_frame(id) {
        "METHOD NO_INLINE"
    } else {
        "METHOD"
    };
    let result_name = id.method.signature().map(|signature| format!("{} ", signature.result)).unwrap_or_default();
    let (mut head, parameters) = (format!("// {}\n", comment(format!("{result_name}{id}"))), parameters.join(", "));
    if printer.is_debugged() {
        // Its parameters have other types than callers declare, so it shares only its symbol with that declaration.
        name += "_shown";
        line!(head, "METHOD {result} {name}({parameters}) {};", printer.declarations.link_name(id));
    }
    head += &format!("{attributes} {result} {name}({parameters}) {{\n{prologue}");
    let mut whole = Lines { values: vec![None; head.lines().count()], text: head };
    whole.append(body);
    whole.add('}', None);
    let whole = printer.with_source_lines(whole);
    (whole.text, whole.values)
}

impl Printer<'_, '_> {
    fn body(&mut self, cfg: &Cfg) -> Lines {
        // What leads only to a throw goes last, where it interrupts neither the reader nor the processor.
        let cold = cfg.cold_blocks(self.function);
        let mut order: Vec<Block> = cfg.order.iter().copied().filter(|&block| !self.plan.is_nested(block)).collect();
        order[1..].sort_by_key(|&block| cold.contains(block));
        self.plan.cold = cold;
        let mut texts = Vec::new();
        for (position, &block) in order.iter().enumerate() {
            self.block(block, order.get(position + 1).copied());
            texts.push(std::mem::take(&mut self.out));
        }
        let mut body = Lines::default();
        for (&block, text) in order.iter().zip(texts) {
            if self.labelled.contains(block) {
                let first = text.values.first().copied().unwrap_or(self.running[block]).filter(|_| self.is_debugged());
                body.add(format_args!("{block}:{}", if text.values.is_empty() { ";" } else { "" }), first);
            }
            body.append(text);
        }
        for (statement, (label, statement_value)) in std::mem::take(&mut self.traps) {
            body.add(format_args!("{label}:"), statement_value);
            body.add(format_args!("    {statement}"), statement_value);
            body.add(format_args!("    {}", self.leave_with_exception()), statement_value);
        }
        body
    }

    fn declare_parameter(&mut self, value: Value) -> String {
        self.variables[value] = self.choose_name(self.function[value].name);
        format!("{} {}", self.declarations.ty(self.function[value].ty), self.variables[value])
    }

    fn choose_name(&mut self, wanted: Option<&str>) -> String {
        // A temporary must not pass for the C# variable that it once had the value of.
        let wanted = wanted.filter(|_| !self.is_debugged());
        if wanted.is_none() {
            self.temporaries += 1;
        }
        self.scope.declare(&wanted.map_or_else(|| format!("v{}", self.temporaries), str::to_owned))
    }

    fn declare_local(&mut self, ty: Type, wanted: Option<&str>) -> String {
        let name = self.choose_name(wanted);
        self.locals.entry(self.declarations.ty(ty)).or_default().push(name.clone());
        name
    }

    fn variable(&mut self, value: Value) -> String {
        if self.variables[value].is_empty() {
            self.variables[value] = self.declare_local(self.function[value].ty, self.function[value].name);
        }
        self.variables[value].clone()
    }

    fn slot(&mut self, slot: Slot) -> String {
        if self.slots[slot].is_empty() {
            let SlotData { ty, count, name, .. } = self.function[slot];
            self.slots[slot] = self.choose_name(name);
            let (ty, name) = (self.declarations.ty(ty), &self.slots[slot]);
            let (ty, declarator) =
                if count == 1 { (ty, name.clone()) } else { (format!("alignas(16) {ty}"), format!("{name}[{count}]")) };
            self.locals.entry(ty).or_default().push(declarator);
        }
        self.slots[slot].clone()
    }

    fn say(&mut self, statement: impl std::fmt::Display) {
        let value = if self.is_debugged() { self.statement } else { self.current };
        self.out.add(format_args!("{:width$}{statement}", "", width = 4 * self.indent), value);
    }

    fn helper_call(&mut self, helper: Helper, arguments: &str) -> String {
        let callee = self.declarations.context.program.helpers[&helper];
        format!("{}(t{arguments})", self.declarations.function(callee))
    }

    fn leave_with_exception(&mut self) -> String {
        match self.function.result {
            Type::Void => "return;".into(),
            // g++ 12 cannot return a vector, or a struct that holds one, from bare braces.
            ty @ (Type::Struct(_) | Type::Vector(..)) => format!("return {}{{}};", self.declarations.ty(ty)),
            _ => "return {};".into(),
        }
    }

    fn leave(&mut self) {
        let statement = self.leave_with_exception();
        self.say(statement);
    }
}
