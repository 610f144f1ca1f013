//! The opcodes that call methods or take their addresses.

use super::Translator;
use crate::emit::Typed;
use crate::failure::{Result, invalid};
use crate::interop;
use kiln_ir::{Constant, FunctionId, Op, Role, Type, Value};
use kiln_metadata::il::Opcode;
use kiln_types::Ty;

impl Translator<'_> {
    pub(super) fn call_method(&mut self) -> Result<()> {
        let method = self.method_named_by(self.instruction())?;
        let signature = method.signature()?;
        let arguments = self.pop_many(signature.parameters.len() + usize::from(signature.has_this))?;
        let is_virtual = self.instruction().opcode == Opcode::Callvirt;
        if self.prefixes.tail && self.call_in_place(method, &arguments, is_virtual)? {
            return Ok(());
        }
        if self.rewrite_call(method, &arguments)? {
            return Ok(());
        }
        let result = match (method.array_accessor(), self.prefixes.constrained) {
            (Some(accessor), _) => {
                self.out.access_array(method.owner(), accessor, &arguments, self.prefixes.read_only)?
            }
            (_, Some(ty)) => self.out.call_constrained(ty, method, &arguments)?,
            _ if is_virtual => self.out.call_virtual(method, &arguments)?,
            _ => self.out.call_unchecked(method, &arguments)?,
        };
        self.push_result(result, signature.result);
        Ok(())
    }

    pub(super) fn call_indirect(&mut self) -> Result<()> {
        let signature = self.out.method.signature_operand(self.token())?;
        let code = self.pop_as(Type::I64)?;
        let arguments = self.pop_many(signature.parameters.len())?;
        let mut operands = vec![code];
        if signature.has_this {
            operands.push(self.pop_value()?);
        }
        for (argument, &ty) in arguments.into_iter().zip(&signature.parameters) {
            operands.push(self.out.coerce(argument, Type::of(ty)?)?);
        }
        self.out.check_not_null(code);
        if self.prefixes.tail && self.call_pointer_in_place(&signature, &operands)? {
            return Ok(());
        }
        let result = if signature.unmanaged {
            interop::call_pointer(&mut self.out, &signature, &operands)?
        } else {
            self.out.emit(Op::CallIndirect, Type::of(signature.result)?.widened(), &operands)
        };
        self.push_result(result, signature.result);
        Ok(())
    }

    pub(super) fn push_result(&mut self, value: Value, ty: Ty) {
        if !ty.is_void() {
            self.push(Typed::new(value, ty));
        }
    }

    pub(super) fn new_object(&mut self) -> Result<Typed> {
        let constructor = self.method_named_by(self.instruction())?;
        if constructor.is_static() {
            return invalid(format!("{constructor} is not a constructor"));
        }
        let arguments = self.pop_many(constructor.signature()?.parameters.len())?;
        self.out.new_object(constructor, &arguments)
    }

    pub(super) fn function_pointer(&mut self) -> Result<Value> {
        let mut method = self.method_named_by(self.instruction())?;
        if let Some(ty) = self.prefixes.constrained {
            method = self.out.resolve_static(ty, method)?.unwrap_or(method);
        }
        self.out.check_allowed(method)?;
        crate::signature_of(method.into())?;
        self.out.initialize_module(method.assembly());
        let is_native = method.has_attribute("System.Runtime.InteropServices", "UnmanagedCallersOnlyAttribute");
        let role = if is_native { Role::NativeEntry } else { Role::Body };
        Ok(self.out.constant(Constant::Function(FunctionId { method, role })))
    }
}
