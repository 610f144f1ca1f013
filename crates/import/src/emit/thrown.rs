//! IL can throw any object. It travels in a `RuntimeWrappedException`, which an assembly sees only if it asks to, as
//! every C# assembly does.

use super::Emitter;
use crate::failure::Result;
use kiln_ir::Value;
use kiln_types::{Attribute, AttributeValue, Ty};

impl Emitter<'_> {
    pub fn wraps_thrown_objects(&self) -> bool {
        let asks = |attribute: &Attribute| {
            let is_wrapping = |named: &(String, AttributeValue)| {
                named.0 == "WrapNonExceptionThrows" && matches!(named.1, AttributeValue::Bool(true))
            };
            attribute.type_name() == ("System.Runtime.CompilerServices", "RuntimeCompatibilityAttribute")
                && attribute.arguments().is_ok_and(|arguments| arguments.named.iter().any(is_wrapping))
        };
        !self.origin.is_user() || self.method.assembly().attributes().iter().any(asks)
    }

    /// What this method's handlers and filters receive for `exception`.
    pub fn thrown_object(&mut self, exception: Value) -> Result<Value> {
        if self.wraps_thrown_objects() { Ok(exception) } else { self.call_helper("Unwrap", &[], &[exception]) }
    }

    /// The body of the filter that stands for a `catch` clause which must look inside the wrapper.
    pub fn filter_by_type(&mut self, caught: Ty) -> Result<()> {
        let exception = self.parameters()[0];
        let thrown = self.thrown_object(exception)?;
        let verdict = self.is_instance(caught, thrown.into())?;
        self.return_value(verdict);
        Ok(())
    }
}
