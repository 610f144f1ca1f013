//! Methods whose code is C: the runtime's functions and P/Invokes.

use crate::emit::{Emitter, Typed};
use crate::failure::{Failure, Result, opens, unsupported};
use crate::overlay::{find_attribute, text};
use crate::{Origin, argument_storage, interop, is_made_at_run_time};
use kiln_ir::{Builtin, Effects, Native, Op, Type, Value, intern};
use kiln_types::{AttributeValue, Method};

pub(crate) const CURRENT_THREAD: Builtin = Builtin::with_thread("current_thread", Effects::Pure);

/// The body of a method that has no IL.
pub(super) fn define(out: &mut Emitter, method: Method, arguments: &[Typed]) -> Result<Value> {
    let mut operands = Vec::new();
    for (&argument, storage) in arguments.iter().zip(argument_storage(method)?) {
        operands.push(out.coerce(argument, storage)?);
    }
    let native = if let Some(attribute) = find_attribute(method.attributes(), "RuntimeImportAttribute") {
        let arguments = attribute.arguments()?;
        let is_set = |name: &str| {
            arguments.named.iter().any(|named| named.0 == name && matches!(named.1, AttributeValue::Bool(true)))
        };
        let symbol = arguments.fixed.first().map(|symbol| intern(text(symbol)));
        let effects = match (is_set("Pure"), is_set("Leaf")) {
            (true, _) => Effects::Pure,
            // The type loader calls the program's own code to find what a plug-in refers to.
            (_, true) if symbol.is_some_and(|symbol| symbol.starts_with("kiln_vm_")) => Effects::Collects,
            (_, true) => Effects::Writes,
            _ => {
                operands.insert(0, out.builtin(CURRENT_THREAD, Type::I64, &[]));
                Effects::Collects
            }
        };
        Native { symbol, effects, in_native_mode: false }
    } else if let Some(import) = method.native_import() {
        return interop::call_import(out, method, import, &operands);
    } else if is_made_at_run_time(method) {
        return Err(Failure::Rejected("ThrowBadImage", format!("The method '{method}' has no body.")));
    } else if out.origin == Origin::Overlay && method.is_virtual() {
        return opens(format!("reflection: {}.{}", method.slot_declaration()?.owner(), method.name()));
    } else {
        return unsupported(format!("the runtime's internal call {}.{}", method.owner(), method.name()));
    };
    Ok(out.call_native(native, Type::of(method.signature()?.result)?, &operands))
}

impl Emitter<'_> {
    pub(crate) fn call_native(&mut self, native: Native, result: Type, operands: &[Value]) -> Value {
        let value = self.emit(Op::CallNative(native), result.widened(), operands);
        // C leaves the upper bits of a narrow result undefined.
        self.narrow(result, value)
    }
}
