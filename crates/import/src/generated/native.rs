//! Methods whose code is C: the runtime's functions and P/Invokes.

use crate::emit::{Emitter, Typed};
use crate::failure::{Failure, Result, opens, unsupported};
use crate::overlay::{find_attribute, text};
use crate::{Origin, argument_storage, is_made_at_run_time};
use kiln_ir::{Builtin, Effects, Native, Op, Type, Value, intern};
use kiln_types::{AttributeValue, Method, Primitive, Signature, Ty, TyKind};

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
        if out.origin > Origin::Framework || !out.importer.settings.runtime_symbols.contains(import.entry_point) {
            return unsupported(format!("the native function {} of {}", import.entry_point, import.library));
        }
        let is_brief = method.has_attribute("System.Runtime.InteropServices", "SuppressGCTransitionAttribute");
        let effects = if is_brief { Effects::Writes } else { Effects::Collects };
        Native { symbol: Some(import.entry_point), effects, in_native_mode: !is_brief }
    } else if is_made_at_run_time(method) {
        return Err(Failure::Rejected("ThrowBadImage", format!("The method '{method}' has no body.")));
    } else if out.origin == Origin::Overlay && method.is_virtual() {
        return opens(format!("reflection: {}.{}", method.slot_declaration()?.owner(), method.name()));
    } else {
        return unsupported(format!("the runtime's internal call {}.{}", method.owner(), method.name()));
    };
    call(out, native, method.signature()?.result, &operands)
}

/// `operands` start with the function's address.
pub(crate) fn call_pointer(out: &mut Emitter, signature: &Signature, operands: &[Value]) -> Result<Value> {
    let mut types = signature.parameters.iter().chain([&signature.result]);
    if let Some(ty) = types.find(|&&ty| out.origin.is_user() && !is_blittable(ty)) {
        return unsupported(format!("marshalling {ty} for a native call"));
    }
    call(out, Native { symbol: None, effects: Effects::Collects, in_native_mode: true }, signature.result, operands)
}

fn call(out: &mut Emitter, native: Native, result: Ty, operands: &[Value]) -> Result<Value> {
    let storage = Type::of(result)?;
    let result = out.emit(Op::CallNative(native), storage.widened(), operands);
    // C leaves the upper bits of a narrow result undefined.
    Ok(out.narrow(storage, result))
}

/// Whether a value means the same, byte for byte, to native code.
pub(crate) fn is_blittable(ty: Ty) -> bool {
    match (ty.underlying().primitive(), ty.kind()) {
        (Some(primitive), _) => !matches!(primitive, Primitive::Bool | Primitive::Char),
        (_, TyKind::Pointer(_) | TyKind::FunctionPointer(_)) => true,
        _ => {
            let mut fields = ty.fields().iter().filter(|field| !field.is_static());
            ty.is_value_type() && fields.all(|field| field.ty().is_ok_and(is_blittable))
        }
    }
}
