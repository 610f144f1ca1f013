//! Fields: finding them, their rows and their places.

use kiln_abi::{Descriptor, object_layout};
use kiln_types::{Context, Field};

use super::{List, bytes, descriptor, list, number};
use crate::failure::report;
use crate::types::type_of;

/// Those that have storage, in CoreCLR's order: the instance's, then the static ones, then the thread's.
#[unsafe(no_mangle)]
extern "C" fn kiln_vm_fields(owner: *mut Descriptor) -> List {
    let owner = type_of(owner);
    let mut statics: Vec<_> = owner.fields().iter().filter(|field| field.is_static() && !field.is_literal()).collect();
    statics.sort_by_cached_key(|field| field.is_thread_static());
    list(|| Ok(owner.instance_fields().chain(statics.into_iter().copied()).map(Field::address).collect()))
}

#[unsafe(no_mangle)]
extern "C" fn kiln_vm_field_with_token(owner: *mut Descriptor, token: u32) -> Option<Field> {
    let owner = type_of(owner);
    report(owner.assembly().resolve_field(token, Context::EMPTY)).map(|field| field.with_owner(owner))
}

#[unsafe(no_mangle)]
extern "C" fn kiln_vm_field_owner(field: Field) -> *mut Descriptor {
    descriptor(Ok(field.owner()))
}

#[unsafe(no_mangle)]
extern "C" fn kiln_vm_field_type(field: Field) -> *mut Descriptor {
    descriptor(field.ty())
}

#[unsafe(no_mangle)]
extern "C" fn kiln_vm_field_name(field: Field, length: &mut i32) -> *const u8 {
    bytes(field.name().as_bytes(), length)
}

#[unsafe(no_mangle)]
extern "C" fn kiln_vm_field_token(field: Field) -> u32 {
    field.token()
}

#[unsafe(no_mangle)]
extern "C" fn kiln_vm_field_flags(field: Field) -> u32 {
    field.attributes_flags().into()
}

#[unsafe(no_mangle)]
extern "C" fn kiln_vm_field_is_thread_static(field: Field) -> bool {
    field.is_thread_static()
}

/// From the start of the struct, or from the end of the object's header.
#[unsafe(no_mangle)]
extern "C" fn kiln_vm_field_offset(field: Field) -> isize {
    let header = if field.owner().is_value_type() { 0 } else { object_layout::HEADER_SIZE };
    number(|| Ok((field.offset()? - header) as usize))
}

/// The address and size of the field's data in its image, or nothing.
#[unsafe(no_mangle)]
extern "C" fn kiln_vm_field_data(field: Field) -> List {
    list(|| Ok(field.initial_data()?.map_or(Vec::new(), |data| vec![data.as_ptr() as usize, data.len()])))
}
