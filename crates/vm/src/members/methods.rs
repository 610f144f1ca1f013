//! Methods: finding them, their rows, their instantiations and their bodies.

use std::ffi::CStr;

use kiln_abi::{Descriptor, FrameMethod};
use kiln_metadata::ClauseKind;
use kiln_types::{Context, Method, Result, Ty, TypeError};

use super::{List, bytes, descriptor, list, list_of_types, number, types_at};
use crate::failure::report;
use crate::types::{descriptor_of, type_of};
use crate::vm;

#[unsafe(no_mangle)]
extern "C" fn kiln_vm_first_method(owner: *mut Descriptor) -> Option<Method> {
    let owner = type_of(owner);
    if owner.is_array() { owner.array_methods().first().copied() } else { owner.methods().first().copied() }
}

#[unsafe(no_mangle)]
extern "C" fn kiln_vm_next_method(method: Method) -> Option<Method> {
    method.next_declared()
}

/// The same method of another instantiation of its owner. Nothing if `owner` is no such type.
#[unsafe(no_mangle)]
extern "C" fn kiln_vm_method_of(owner: *mut Descriptor, method: Method) -> Option<Method> {
    let owner = type_of(owner);
    (owner.definition() == method.owner().definition()).then(|| method.uninstantiated().with_owner(owner))
}

#[unsafe(no_mangle)]
extern "C" fn kiln_vm_inlined_method(frame: &FrameMethod) -> Option<Method> {
    // SAFETY: the compiler gives each such frame of an open program the name of its assembly.
    let assembly = unsafe { CStr::from_ptr(frame.assembly_name) }.to_string_lossy();
    report(vm().universe.assembly(&assembly).and_then(|assembly| assembly.resolve_method(frame.token, Context::EMPTY)))
}

#[unsafe(no_mangle)]
extern "C" fn kiln_vm_default_constructor(owner: *mut Descriptor) -> Option<Method> {
    type_of(owner).default_constructor()
}

/// The static method that does the work of a string's constructor.
#[unsafe(no_mangle)]
extern "C" fn kiln_vm_string_factory(constructor: Method) -> Option<Method> {
    let missing = || TypeError::MissingMethod { name: constructor.to_string() };
    report(constructor.string_factory().and_then(|factory| factory.ok_or_else(missing)))
}

#[unsafe(no_mangle)]
extern "C" fn kiln_vm_method_owner(method: Method) -> *mut Descriptor {
    descriptor(Ok(method.owner()))
}

#[unsafe(no_mangle)]
extern "C" fn kiln_vm_method_name(method: Method, length: &mut i32) -> *const u8 {
    bytes(method.name().as_bytes(), length)
}

#[unsafe(no_mangle)]
extern "C" fn kiln_vm_method_token(method: Method) -> u32 {
    method.token()
}

#[unsafe(no_mangle)]
extern "C" fn kiln_vm_method_flags(method: Method) -> u32 {
    method.attributes_flags().into()
}

#[unsafe(no_mangle)]
extern "C" fn kiln_vm_method_implementation_flags(method: Method) -> u32 {
    if method.array_accessor().is_some() { 0 } else { method.implementation_flags().into() }
}

/// A method that has none gets a number past its owner's slots.
#[unsafe(no_mangle)]
extern "C" fn kiln_vm_method_slot(method: Method) -> isize {
    number(|| Ok(method.slot_number()?.unwrap_or(i32::MAX as usize)))
}

#[unsafe(no_mangle)]
extern "C" fn kiln_vm_method_arity(method: Method) -> i32 {
    method.generic_arity() as i32
}

#[unsafe(no_mangle)]
extern "C" fn kiln_vm_method_arguments(method: Method) -> List {
    list_of_types(|| Ok(method.arguments().to_vec()))
}

#[unsafe(no_mangle)]
extern "C" fn kiln_vm_method_uninstantiated(method: Method) -> Method {
    method.uninstantiated()
}

#[unsafe(no_mangle)]
extern "C" fn kiln_vm_method_definition(method: Method) -> Method {
    method.definition()
}

/// # Safety
///
/// `arguments` must point to `count` descriptors.
#[unsafe(no_mangle)]
unsafe extern "C" fn kiln_vm_method_instantiate(
    method: Method,
    arguments: *const *mut Descriptor,
    count: usize,
) -> Option<Method> {
    // SAFETY: the caller's promise.
    report(method.instantiate(&unsafe { types_at(arguments, count) }))
}

/// Empty for a method without IL. Otherwise the address and length of the code, the greatest depth of its stack, whether
/// it clears its locals, their token and their count; the type of each local and whether it is pinned; and for each
/// clause its kind, the start and length of its block and of its handler, and its type's token or its filter's start.
#[unsafe(no_mangle)]
extern "C" fn kiln_vm_method_body(method: Method) -> List {
    list(|| {
        let Some(body) = method.body()? else { return Ok(Vec::new()) };
        let locals = method.assembly().resolve_locals(body.locals_token, method.context())?;
        let mut words = vec![body.code.as_ptr() as usize, body.code.len(), body.max_stack.into()];
        words.extend([body.init_locals.into(), body.locals_token as usize, locals.len()]);
        for local in locals {
            words.extend([address_of(local.ty)?, local.pinned.into()]);
        }
        for clause in body.clauses {
            let (kind, detail) = match clause.kind {
                ClauseKind::Catch(token) => (0, token),
                ClauseKind::Filter(start) => (1, start),
                ClauseKind::Finally => (2, 0),
                ClauseKind::Fault => (4, 0),
            };
            let (block, handler) = (clause.try_end - clause.try_start, clause.handler_end - clause.handler_start);
            words.extend([kind, clause.try_start, block, clause.handler_start, handler, detail].map(|n| n as usize));
        }
        Ok(words)
    })
}

fn address_of(ty: Ty) -> Result<usize> {
    Ok(descriptor_of(ty)? as usize)
}
