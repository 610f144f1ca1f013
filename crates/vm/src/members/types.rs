//! Types: making them, their generic parameters, their interfaces and their slots.

use kiln_abi::Descriptor;
use kiln_types::{Method, TyKind};

use super::{List, bytes, descriptor, list, list_of_types, number, types_at};
use crate::types::type_of;

/// A TypeDef or GenericParam token, or 0.
#[unsafe(no_mangle)]
extern "C" fn kiln_vm_type_token(ty: *mut Descriptor) -> u32 {
    let ty = type_of(ty);
    ty.token().max(ty.parameter_token())
}

#[unsafe(no_mangle)]
extern "C" fn kiln_vm_type_name(ty: *mut Descriptor, length: &mut i32) -> *const u8 {
    bytes(type_of(ty).name().as_bytes(), length)
}

/// Reflection itself adds the generic interfaces of a vector.
#[unsafe(no_mangle)]
extern "C" fn kiln_vm_type_interfaces(ty: *mut Descriptor) -> List {
    let ty = type_of(ty);
    list_of_types(|| Ok(if ty.is_array() { ty.universe().known.array } else { ty }.interfaces()?.to_vec()))
}

#[unsafe(no_mangle)]
extern "C" fn kiln_vm_type_pointer(ty: *mut Descriptor) -> *mut Descriptor {
    descriptor(Ok(type_of(ty).pointer()))
}

#[unsafe(no_mangle)]
extern "C" fn kiln_vm_type_by_ref(ty: *mut Descriptor) -> *mut Descriptor {
    descriptor(Ok(type_of(ty).by_ref()))
}

/// # Safety
///
/// `arguments` must point to `count` descriptors.
#[unsafe(no_mangle)]
unsafe extern "C" fn kiln_vm_type_instantiate(
    generic: *mut Descriptor,
    arguments: *const *mut Descriptor,
    count: usize,
) -> *mut Descriptor {
    // SAFETY: the caller's promise.
    descriptor(type_of(generic).instantiate(&unsafe { types_at(arguments, count) }))
}

/// The position of the first argument that breaks the constraints of `method`, or of `generic` if there is no method.
/// It is `count` when none does.
///
/// # Safety
///
/// `arguments` must point to `count` descriptors.
#[unsafe(no_mangle)]
unsafe extern "C" fn kiln_vm_first_violation(
    generic: *mut Descriptor,
    method: Option<Method>,
    arguments: *const *mut Descriptor,
    count: usize,
) -> isize {
    // SAFETY: the caller's promise.
    let arguments = unsafe { types_at(arguments, count) };
    number(|| {
        let (context, parameters) = match method {
            Some(method) => (method.instantiate(&arguments)?.context(), method.uninstantiated().arguments()),
            None => (type_of(generic).instantiate(&arguments)?.context(), type_of(generic).definition().arguments()),
        };
        Ok(context.first_violation(parameters)?.unwrap_or(count))
    })
}

/// Judges one argument in the context of `method`, or of `owner` if there is no method.
#[unsafe(no_mangle)]
extern "C" fn kiln_vm_parameter_accepts(
    parameter: *mut Descriptor,
    owner: *mut Descriptor,
    method: Option<Method>,
    argument: *mut Descriptor,
) -> isize {
    let context = method.map_or_else(|| type_of(owner).context(), Method::context);
    number(|| type_of(parameter).accepts(type_of(argument), context).map(usize::from))
}

#[unsafe(no_mangle)]
extern "C" fn kiln_vm_parameter_constraints(parameter: *mut Descriptor) -> List {
    list_of_types(|| type_of(parameter).constraints())
}

#[unsafe(no_mangle)]
extern "C" fn kiln_vm_parameter_method(parameter: *mut Descriptor) -> Option<Method> {
    type_of(parameter).parameter_method()
}

#[unsafe(no_mangle)]
extern "C" fn kiln_vm_is_unmanaged_function_pointer(ty: *mut Descriptor) -> bool {
    matches!(type_of(ty).kind(), TyKind::FunctionPointer(signature) if signature.unmanaged)
}

#[unsafe(no_mangle)]
extern "C" fn kiln_vm_slot_count(ty: *mut Descriptor) -> isize {
    number(|| Ok(type_of(ty).slots()?.len()))
}

/// The method in a slot, or nothing past the last. An interface's static virtual methods follow its slots.
#[unsafe(no_mangle)]
extern "C" fn kiln_vm_slot_occupant(ty: *mut Descriptor, slot: usize) -> List {
    let ty = type_of(ty);
    list(|| {
        let slots = ty.slots()?;
        let mut statics = ty.methods().iter().filter(|method| method.is_static() && method.is_virtual());
        let occupant = match slots.get(slot) {
            Some(&slot) if ty.is_interface() => Some(slot.with_owner(ty)),
            Some(&slot) => Some(ty.occupant_of(slot)?),
            None => statics.nth(slot - slots.len()).copied(),
        };
        Ok(occupant.into_iter().map(Method::address).collect())
    })
}

/// The method of a class that stands for an interface's, or nothing.
#[unsafe(no_mangle)]
extern "C" fn kiln_vm_implementation(ty: *mut Descriptor, declared: Method) -> List {
    list(|| Ok(type_of(ty).implementation_of(declared)?.into_iter().map(Method::address).collect()))
}

/// # Safety
///
/// `start` must point to `length` bytes.
#[unsafe(no_mangle)]
unsafe extern "C" fn kiln_vm_md5(start: *const u8, length: usize, hash: &mut [u8; 16]) {
    // SAFETY: the caller's promise.
    *hash = md5::compute(unsafe { std::slice::from_raw_parts(start, length) }).0;
}
