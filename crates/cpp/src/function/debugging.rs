//! What a debugger needs of a function in a dev build: the variables and lines of its C#.

use super::{Lines, Printer};
use crate::Context;
use crate::shown_types::{source_name, variable_type};
use crate::text::name_literal;
use kiln_import::{Statement, Statements};
use kiln_ir::cfg::Cfg;
use kiln_ir::{Constant, Function, FunctionId, Op, Role, Slot, SlotData, Type, Value};
use kiln_simplify::Profile;
use kiln_types::Method;

/// `None` for a function that a debugger shows as C++.
pub fn debugged_statements(context: &Context, id: FunctionId) -> Option<Statements> {
    let has_il = matches!(id.original().role, Role::Body | Role::NullReceiver | Role::Filter(_));
    (context.profile == Profile::Dev && has_il).then(|| context.importer.statements(id.method))?
}

fn is_state_machine(method: Method) -> bool {
    method.name() == "MoveNext" && method.owner().name().starts_with('<')
}

/// The variables that lambdas and local functions use are fields of one that the C# compiler makes up.
fn readable(name: &str) -> &str {
    if name.starts_with("CS$<>8__locals") { "captured" } else { name }
}

impl Printer<'_, '_> {
    pub(super) fn is_debugged(&self) -> bool {
        self.statements.is_some()
    }

    /// Gives the declarations of the parameters, and those of the other variables.
    pub(super) fn declare_source_variables(&mut self) -> (Vec<String>, String) {
        let (mut locals, mut copies) = (String::new(), String::new());
        let parameters = self.function.parameters().iter().map(|&value| self.source_parameter(value, &mut copies));
        let parameters = parameters.collect();
        for (slot, data) in &self.function.slots {
            if let (SlotData { name: Some(name), declared: Some(ty), stays_in_memory: true, .. }, true) =
                (*data, self.slots[slot].is_empty())
            {
                let (shown, name) = (variable_type(self.declarations, ty, data.ty), self.scope.declare(readable(name)));
                line!(locals, "    {shown} {name};");
                self.slots[slot] = self.lvalue(&name, &shown, data.ty);
            }
        }
        if is_state_machine(self.id.method) && !matches!(self.id.role, Role::Filter(_)) {
            self.refer_to_hoisted_variables(&mut copies);
        }
        (parameters, locals + &copies)
    }

    /// A parameter that the C# assigns is also its own slot, so its first value is copied.
    fn source_parameter(&mut self, value: Value, copies: &mut String) -> String {
        let (parameter, raw) = (&self.function[value], self.declarations.ty(self.function[value].ty));
        // A struct's members decide which registers pass it.
        let declared = parameter.declared.filter(|_| !matches!(parameter.ty, Type::Struct(_)));
        let shown = declared.map_or_else(|| raw.clone(), |ty| variable_type(self.declarations, ty, parameter.ty));
        let name = self.scope.declare(parameter.name.unwrap_or("argument"));
        self.variables[value] = self.lvalue(&name, &shown, parameter.ty);
        let is_home = |slot: &SlotData| {
            slot.stays_in_memory
                && slot.count == 1
                && (slot.name, slot.declared) == (parameter.name, parameter.declared)
        };
        let mut homes = self.function.slots.iter().filter(|(_, slot)| is_home(slot));
        // A local may have a parameter's name and type, so the home is the slot that the parameter is first stored to.
        if let Some((slot, data)) = homes.find(|&(slot, _)| self.is_initialized_from(slot, value)) {
            self.slots[slot] = self.lvalue(&name, &shown, data.ty);
            let copy = self.choose_name(None);
            line!(copies, "    TEMPORARY {raw} {copy} = {};", self.variables[value]);
            self.variables[value] = copy;
        }
        format!("{shown} {name}")
    }

    fn is_initialized_from(&self, slot: Slot, parameter: Value) -> bool {
        let function = self.function;
        let mut stores = function[Function::ENTRY].instructions.iter().map(|&value| &function[value]);
        let first = stores.find(|store| {
            matches!(store.op, Op::Store(..)) && function.constant(store.operands[0]) == Some(Constant::Slot(slot))
        });
        first.is_some_and(|store| store.operands[1] == parameter)
    }

    /// The variables that live across an `await` or a `yield` are fields of the state machine.
    fn refer_to_hoisted_variables(&mut self, out: &mut String) {
        let (Some(&receiver), Ok(layout)) = (self.function.parameters().first(), self.id.method.owner().layout())
        else {
            return;
        };
        for &(field, offset) in &layout.fields {
            let is_receiver = field.name().ends_with("__this");
            let Some(ty) = field.ty().ok().filter(|_| is_receiver || !field.name().starts_with("<>")) else { continue };
            let shown = variable_type(self.declarations, ty, Type::of_field(field));
            let name = self.scope.declare(source_name(field));
            line!(out, "    {shown}& {name} = *({shown}*)((Addr){} + {offset});", self.variables[receiver]);
        }
    }

    fn lvalue(&mut self, variable: &str, shown: &str, storage: Type) -> String {
        let raw = self.declarations.ty(storage);
        if raw == shown { variable.into() } else { format!("AS({raw}, {variable})") }
    }

    /// Notes that the code from here on belongs to the statement of `instruction`, if C# has one for it.
    pub(super) fn enter_statement(&mut self, instruction: Value) {
        if self.statement_of(instruction).is_some() {
            self.statement = Some(instruction);
        }
    }

    fn statement_of(&self, instruction: Value) -> Option<Statement> {
        let statements = self.statements.as_ref()?;
        statements.at(self.function.positions_around(self.function[instruction].position).last()?.offset)
    }

    /// For each block, an instruction of the statement that is still running when it starts. Code that the C# compiler
    /// made up goes with that, so the first code of every line is where one of its statements starts.
    pub(super) fn find_running_statements(&mut self, cfg: &Cfg) {
        for &block in &cfg.order {
            let Some(dominator) = cfg.dominator(block).filter(|_| block != Function::ENTRY) else { continue };
            let mut instructions = self.function[dominator].instructions.iter().copied();
            let last = instructions.rfind(|&value| !self.plan.is_inline(value) && self.statement_of(value).is_some());
            self.running[block] = last.or(self.running[dominator]);
        }
    }

    /// Says before each line of the function which line of C# it stands for.
    pub(super) fn with_source_lines(&self, lines: Lines) -> Lines {
        let Some(statements) = &self.statements else { return lines };
        let mut opening = statements.first().unwrap_or_default();
        let closing = Statement { line: statements.closing_line().unwrap_or(opening.line), ..opening.clone() };
        // A breakpoint on the first statement must not stop each time that the method resumes.
        if is_state_machine(self.id.method) && opening.line > 1 {
            opening.line -= 1;
        }
        let (mut placed, mut file) = (Lines::default(), None);
        for (index, (text, &value)) in lines.text.lines().zip(&lines.values).enumerate() {
            let outside = || if index + 1 == lines.values.len() { &closing } else { &opening }.clone();
            let statement = value.and_then(|value| self.statement_of(value)).unwrap_or_else(outside);
            if file.as_ref() == Some(&statement.file) {
                placed.add(format_args!("#line {}", statement.line), None);
            } else {
                placed.add(format_args!("#line {} {}", statement.line, name_literal(&statement.file)), None);
                file = Some(statement.file);
            }
            placed.add(text, value);
        }
        placed
    }
}
