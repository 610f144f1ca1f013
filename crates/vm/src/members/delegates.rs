//! Which methods a delegate may be bound to, and the code that it then calls.

use kiln_abi::Descriptor;
use kiln_ir::{FunctionId, Role};
use kiln_types::{Method, Result, Ty, TyKind};

use super::number;
use crate::code::{Code, code_of};
use crate::failure::report;
use crate::types::type_of;
use crate::vm;

/// How a delegate's arguments become its method's.
#[derive(Clone, Copy, PartialEq)]
enum Binding {
    None,
    /// The target comes first.
    Closed,
    Open,
}

/// `target` is the type of the object to close over, or null. With `is_relaxed`, references may vary.
#[unsafe(no_mangle)]
extern "C" fn kiln_vm_delegate_binding(
    delegate: *mut Descriptor,
    method: Method,
    target: *mut Descriptor,
    is_relaxed: bool,
) -> isize {
    let target = (!target.is_null()).then(|| type_of(target));
    number(|| Ok(binding(type_of(delegate), method, target, is_relaxed)? as usize))
}

fn binding(delegate: Ty, method: Method, target: Option<Ty>, is_relaxed: bool) -> Result<Binding> {
    let (offered, wanted, owner) = (delegate.method("Invoke")?.signature()?, method.signature()?, method.owner());
    let this = wanted.has_this.then(|| if owner.is_value_type() { owner.by_ref() } else { owner });
    let parameters: Vec<Ty> = this.into_iter().chain(wanted.parameters.iter().copied()).collect();
    let (binding, passed) = match parameters.len().checked_sub(offered.parameters.len()) {
        Some(0) if target.is_none() => (Binding::Open, &parameters[..]),
        Some(1) => (Binding::Closed, &parameters[1..]),
        _ => return Ok(Binding::None),
    };
    let mut fits = offered.vararg == wanted.vararg && is_assignable(wanted.result, offered.result, is_relaxed)?;
    for (&from, &to) in offered.parameters.iter().zip(passed) {
        fits = fits && is_assignable(from, to, is_relaxed)?;
    }
    if binding == Binding::Closed {
        let first = if wanted.has_this { owner } else { parameters[0] };
        fits = fits && (wanted.has_this || first.is_always_reference()?);
        if let Some(target) = target {
            fits = fits && target.derives_from(first)?;
        }
    }
    Ok(if fits { binding } else { Binding::None })
}

/// Whether a value of type `from` is, bit for bit, also a `to`.
fn is_assignable(from: Ty, to: Ty, is_relaxed: bool) -> Result<bool> {
    if from.underlying() == to.underlying() {
        return Ok(true);
    }
    let is_pointer = |ty: Ty| matches!(ty.kind(), TyKind::Pointer(_));
    let is_same_kind = (from.is_always_reference()? && to.is_always_reference()?) || is_pointer(from);
    Ok(is_relaxed && is_same_kind && from.derives_from(to)?)
}

/// The function that takes a delegate's target first. `target` is its type, or null if there is none.
#[unsafe(no_mangle)]
extern "C" fn kiln_vm_delegate_code(method: Method, target: *mut Descriptor, is_open: bool) -> Code {
    let role = |role| Ok(FunctionId { method, role });
    let function = match (is_open, method.is_static(), target.is_null()) {
        (true, _, _) => role(Role::IgnoringTarget),
        (_, true, _) => role(Role::Body),
        _ if method.owner().is_value_type() => role(Role::Unboxing),
        (_, _, true) => role(Role::NullReceiver),
        (_, _, false) => vm().importer.resolve(type_of(target), method),
    };
    address(function)
}

/// What `ldftn` gives.
#[unsafe(no_mangle)]
extern "C" fn kiln_vm_method_pointer(method: Method) -> Code {
    let is_native = method.has_attribute("System.Runtime.InteropServices", "UnmanagedCallersOnlyAttribute");
    address(Ok(FunctionId { method, role: if is_native { Role::NativeEntry } else { Role::Body } }))
}

fn address(function: Result<FunctionId>) -> Code {
    report(function.and_then(code_of)).unwrap_or(0)
}
