//! Variable argument lists. CoreCLR on Linux compiles no method that has one or passes one, and throws when it is called.

use super::{Translator, token_of};
use crate::failure::Result;
use kiln_metadata::il::{Instruction, Opcode};

impl Translator<'_> {
    pub(super) fn uses_varargs(&self) -> Result<bool> {
        let source = self.out.method;
        let passes_list = |instruction: &Instruction| match instruction.opcode {
            Opcode::Call | Opcode::Callvirt | Opcode::Newobj => source.is_vararg_operand(token_of(instruction)),
            Opcode::Calli => source.signature_operand(token_of(instruction)).is_ok_and(|it| it.vararg),
            _ => false,
        };
        Ok(source.signature()?.vararg || self.out.origin.is_user() && self.code.iter().any(passes_list))
    }
}
