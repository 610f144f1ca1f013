//! A closed program has arrays and boxes only of the types that its code names.

use crate::emit::{Emitter, Typed};
use kiln_ir::{FunctionId, Op, Value};
use kiln_types::Method;

impl Emitter<'_> {
    /// Opens the program if the user's call of `method` may ask for an array or a box of any type.
    pub(crate) fn require_named_element(&mut self, method: Method, arguments: &[Typed]) {
        let element = match (method.name(), method.owner().name(), arguments) {
            ("CreateInstance", "Array", [element, ..]) | ("MakeArrayType", "Type", [element, ..]) => element,
            ("ToArray", "ArrayList", [_, element]) | ("Box", "RuntimeHelpers", [_, element]) => element,
            _ => return,
        };
        let is_core = method.assembly() == self.importer.universe.corelib();
        if is_core && self.origin.is_user() && !self.importer.is_open() && !self.has_array_type(element.value) {
            self.note_opening(&format!("reflection: {}.{}", method.owner(), method.name()));
        }
    }

    fn has_array_type(&self, ty: Value) -> bool {
        match self.function[ty].op {
            Op::CallVirtual(method) | Op::Call(FunctionId { method, .. }) if method.name() == "GetElementType" => true,
            _ => self.constant_type(ty).is_some(),
        }
    }
}
