//! Where instructions come from, as stack traces and debuggers see it.

use super::{Translator, token_of};
use kiln_ir::builtins::STATEMENT;
use kiln_ir::{Position, Type};
use kiln_metadata::il::Opcode;

impl Translator<'_> {
    pub(super) fn begin_instruction(&mut self) {
        let offset = self.instruction().offset;
        if self.stack.is_empty()
            || self.starts_handler(offset)
            || self.out.origin.is_user() && self.follows_complete_call()
        {
            self.reported_offset = offset;
        }
        let (reported_offset, heat) = (self.reported_offset, self.heat);
        self.out.position = Some(Position { reported_offset, heat, ..Position::new(self.out.method, offset) });
        if self.statements.as_ref().is_some_and(|statements| statements.one_starts_at(offset)) {
            self.out.builtin(STATEMENT, Type::Void, &[]);
        }
    }

    fn starts_handler(&self, offset: u32) -> bool {
        self.body.clauses.iter().any(|clause| clause.handler_start == offset)
    }

    /// CoreCLR's first tier notes the offset where the stack is empty, and after a `nop` or a call that gives nothing.
    /// A constructor gives nothing, except that of a string or an array.
    fn follows_complete_call(&self) -> bool {
        let Some(previous) = self.code[..self.cursor].last() else { return false };
        let gives_nothing = |callee: kiln_types::Method| {
            let owner = callee.owner();
            let is_factory = callee.is_constructor() && (owner.is_array() || owner == owner.universe().known.string);
            !is_factory && callee.signature().is_ok_and(|signature| signature.result.is_void())
        };
        match previous.opcode {
            Opcode::Nop => true,
            // Code that has not been translated, since it is never reached, must not load its callee.
            Opcode::Call | Opcode::Callvirt | Opcode::Newobj
                if !self.labels.contains_key(&self.instruction().offset) =>
            {
                self.out.method.method_operand(token_of(previous)).is_ok_and(gives_nothing)
            }
            _ => false,
        }
    }
}
