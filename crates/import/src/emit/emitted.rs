//! What differs for methods that a program makes while it runs.

use super::Emitter;
use crate::failure::{Failure, Result};
use kiln_ir::builtins::KEEP_ALIVE;
use kiln_ir::{Constant, Op, SlotData, Type, Value};
use kiln_types::{Context, Member, Method, Ty};

/// No build has seen such a method. So a mistake anywhere in it makes it throw on entry, as under a JIT.
pub fn is_made_at_run_time(method: Method) -> bool {
    method.is_emitted() || method.assembly().is_dynamic()
}

impl Emitter<'_> {
    /// As on CoreCLR, a `DynamicMethod` may use anything.
    pub(super) fn check_access(&self, member: Member) -> Result<()> {
        let (user, scope) = (self.method, self.method.owner());
        if !user.assembly().is_dynamic() || user.is_emitted() {
            return Ok(());
        }
        // A type argument of generic code may be one that only its caller sees.
        let is_generic = user.context() != Context::EMPTY;
        let sees = |types: &[Ty]| is_generic || types.iter().all(|&ty| scope.can_access(ty));
        let uses = |owner: Ty, flags| sees(&[owner]) && (owner.is_array() || scope.can_use(owner.definition(), flags));
        let (helper, target) = match member {
            Member::Type(ty) if !sees(&[ty]) => ("ThrowTypeAccess", format!("type '{ty}'")),
            Member::Method(method) if !uses(method.owner(), method.attributes_flags()) || !sees(method.arguments()) => {
                ("ThrowMethodAccess", format!("method '{method}'"))
            }
            Member::Field(field) if !uses(field.owner(), field.attributes_flags()) => {
                ("ThrowFieldAccess", format!("field '{field}'"))
            }
            _ => return Ok(()),
        };
        Err(Failure::Rejected(helper, format!("Attempt by method '{user}' to access {target} failed.")))
    }

    /// The `DynamicMethod` object, in the code of one.
    pub fn dynamic_method(&mut self) -> Option<Value> {
        Some(self.reference_at(self.method.emitted_body()?.keeper))
    }

    /// What an `ldstr` pushes.
    pub fn string_literal(&mut self, token: u32) -> Result<Value> {
        Ok(match self.method.string_address(token) {
            Some(address) => self.reference_at(address),
            None => {
                let text = Constant::utf16(self.method.string_operand(token)?);
                self.constant(text)
            }
        })
    }

    fn reference_at(&mut self, address: usize) -> Value {
        let address = self.i64(address as i64);
        let address = self.bitcast(Type::Addr, address);
        self.load(Type::Ref, address)
    }

    /// A frame keeps its `DynamicMethod` from being collected, since its caller need not.
    pub fn enter_emitted_body(&mut self) {
        let Some((body, keeper)) = self.method.emitted_body().zip(self.dynamic_method()) else { return };
        let slot =
            self.function.slots.push(SlotData { stays_in_memory: true, ..SlotData::buffer(Type::Ref, 1, "keeper") });
        let slot = self.constant(Constant::Slot(slot));
        self.store(Type::Ref, slot, keeper);
        self.builtin(KEEP_ALIVE, Type::Void, &[slot]);
        if body.preparation != 0 {
            let code = self.i64(body.preparation as i64);
            self.emit(Op::CallIndirect, Type::Void, &[code, keeper]);
        }
    }
}
