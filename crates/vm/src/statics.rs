//! Static fields, static constructors and static objects: the compiled ones, and the others.

use crate::code::code_of;
use crate::failure::report;
use crate::memo::Memo;
use crate::runtime::{allocate_static, kiln_gc_add_root};
use crate::types::{descriptor_of, descriptor_unchecked, type_of};
use crate::{image, literals, vm};
use kiln_abi::{ClassInitializer, Descriptor, StaticPlace};
use kiln_ir::{Constant, StaticObject, Type};
use kiln_payload::Entity;
use kiln_types::{Field, Primitive, Result, Ty};
use std::ptr::null_mut;
use std::sync::atomic::{AtomicU32, Ordering};

pub fn place_of(field: Field) -> Result<*mut StaticPlace> {
    static PLACES: Memo<Field, usize> = Memo::new();
    PLACES.get_or_compute(field, || Ok(Box::into_raw(Box::new(make_place(field)?)) as usize)).map(|place| place as _)
}

/// Not for a thread-static field.
pub fn address_of(field: Field) -> Result<*mut u8> {
    // SAFETY: places are never freed.
    place_of(field).map(|place| unsafe { (*place).address })
}

fn make_place(field: Field) -> Result<StaticPlace> {
    static HOLDERS: AtomicU32 = AtomicU32::new(0);
    let (compiled, ty) = (image::find(Entity::Static(field)), field.ty()?);
    let storage = Type::of(ty)?;
    let mut place =
        StaticPlace { address: null_mut(), thread_offset: 0, holder: null_mut(), holder_length: 1, holder_number: 0 };
    match (compiled, field.is_thread_static()) {
        (Some(address), false) => place.address = address as _,
        (Some(offset), true) => place.thread_offset = offset,
        (None, false) => {
            place.address = allocate_static(storage.size() as usize);
            if let Some(data) = field.initial_data()? {
                // SAFETY: the data has the size of the field.
                unsafe { place.address.copy_from(data.as_ptr(), data.len()) };
            }
            for &offset in storage.reference_offsets() {
                // SAFETY: the memory is never freed, and starts as null.
                unsafe { kiln_gc_add_root(place.address as usize + offset as usize) };
            }
        }
        (None, true) => {
            let is_plain = storage.reference_offsets().is_empty();
            place.holder = descriptor_of(if is_plain { ty.universe().primitive(Primitive::U8) } else { ty }.array())?;
            place.holder_length = if is_plain { storage.size() } else { 1 };
            place.holder_number = HOLDERS.fetch_add(1, Ordering::Relaxed);
        }
    }
    Ok(place)
}

/// Null when nothing need run.
pub fn initializer_of(ty: Ty) -> Result<*mut ClassInitializer> {
    static INITIALIZERS: Memo<Ty, usize> = Memo::new();
    let compute = || match (image::find(Entity::Initializer(ty)), vm().importer.class_constructor(ty)) {
        (Some(compiled), _) => Ok(compiled),
        (None, Some(constructor)) if !ty.is_open() => {
            let (run, descriptor) = (code_of(constructor.into())? as _, descriptor_of(ty)?);
            Ok(Box::into_raw(Box::new(ClassInitializer { done: 0, state: 0, run, descriptor })) as usize)
        }
        _ => Ok(0),
    };
    INITIALIZERS.get_or_compute(ty, compute).map(|initializer| initializer as _)
}

/// The value of a constant that only linking gives.
pub fn link(constant: Constant) -> Result<usize> {
    match constant {
        Constant::String(text) => Ok(literals::literal(text)),
        Constant::Descriptor(ty) => Ok(descriptor_unchecked(ty) as usize),
        Constant::Object(object) => object_address(object),
        Constant::Function(id) => code_of(id),
        Constant::Static(field) => address_of(field).map(|address| address as usize),
        Constant::Table(table) => Ok(image::find(Entity::Table(table)).unwrap_or(0)),
        _ => unreachable!("{constant:?} is no symbol"),
    }
}

/// The importer's own static objects are immutable and refer only to others, so they are no roots.
fn object_address(object: StaticObject) -> Result<usize> {
    static OBJECTS: Memo<StaticObject, usize> = Memo::new();
    OBJECTS.get_or_compute(object, || {
        if let Some(compiled) = image::find(Entity::Object(object.name())) {
            return Ok(compiled);
        }
        let mut bytes = object.contents().bytes.clone();
        for &(offset, address) in &object.contents().addresses {
            bytes[offset as usize..][..size_of::<usize>()].copy_from_slice(&link(address)?.to_ne_bytes());
        }
        let memory = allocate_static(bytes.len());
        // SAFETY: that many bytes have just been allocated.
        unsafe { memory.copy_from(bytes.as_ptr(), bytes.len()) };
        Ok(memory as usize)
    })
}

#[unsafe(no_mangle)]
extern "C" fn kiln_vm_static_place(field: Field) -> *mut StaticPlace {
    report(place_of(field)).unwrap_or(null_mut())
}

#[unsafe(no_mangle)]
extern "C" fn kiln_vm_initializer_of(ty: *mut Descriptor, initializer: &mut *mut ClassInitializer) -> bool {
    report(initializer_of(type_of(ty))).map(|found| *initializer = found).is_some()
}
