//! Naming a member for the type loader of an open program, by its owner's descriptor and its token.

use super::Emitter;
use crate::failure::{Result, opens};
use crate::result_type;
use kiln_ir::{Op, Type, Value};
use kiln_types::{Field, Method};

impl Emitter<'_> {
    pub fn method_handle(&mut self, method: Method) -> Result<Value> {
        if !self.importer.is_open() {
            return opens(format!("reflection: the handle of {}.{}", method.owner(), method.name()));
        }
        self.call_about(method, "MethodHandle")
    }

    pub fn field_handle(&mut self, field: Field) -> Result<Value> {
        if !self.importer.is_open() {
            return opens(format!("reflection: the handle of {field}"));
        }
        let operands = [self.descriptor(field.owner()), self.i32(field.token() as i32)];
        self.call_helper("FieldHandle", &[], &operands)
    }

    /// Passes the function's own arguments on, and returns the result.
    pub fn call_interpreted(&mut self, method: Method) -> Result<()> {
        let operands = [&[self.call_about(method, "InterpretedCode")?], &self.parameters()[..]].concat();
        let result = self.emit(Op::CallIndirect, result_type(method)?, &operands);
        self.return_value(result);
        Ok(())
    }

    /// Calls a helper with the method's owner, its token, and its own type arguments or null.
    fn call_about(&mut self, method: Method, helper: &str) -> Result<Value> {
        let is_instance = method != method.uninstantiated();
        let arguments = if is_instance { self.type_array(method.arguments())? } else { self.zero(Type::Ref) };
        let operands = [self.descriptor(method.owner()), self.i32(method.token() as i32), arguments];
        self.call_helper(helper, &[], &operands)
    }
}
