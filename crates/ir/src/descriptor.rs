//! The parts of a type's descriptor that do not depend on the rest of the program.

use crate::Type;
use kiln_abi::{object_layout, type_flags};
use kiln_types::{Primitive, Ty, TyKind};

/// The size of an instance of a class, or of a box.
pub fn object_size(ty: Ty) -> u32 {
    ty.object_size().unwrap_or(object_layout::MINIMUM_SIZE)
}

/// The size of an array without its elements, and that of each.
pub fn array_sizes(array: Ty) -> (u32, u32) {
    let shape = if let TyKind::MultiArray(_, rank) = array.kind() { 8 * u32::from(rank) } else { 0 };
    (object_layout::ARRAY_DATA_OFFSET + shape, array.element().map_or(0, value_size))
}

pub fn value_size(ty: Ty) -> u32 {
    if ty.is_open() { 0 } else { ty.value_size().unwrap_or(0) }
}

/// The base size and the component size.
pub fn sizes(ty: Ty) -> (u32, u32) {
    match ty.kind() {
        _ if ty == ty.universe().known.string => (object_layout::STRING_DATA_OFFSET + 2, 2),
        TyKind::Array(_) | TyKind::MultiArray(..) => array_sizes(ty),
        TyKind::Named if !ty.is_open() && !ty.is_interface() => (object_size(ty), 0),
        _ => (0, 0),
    }
}

/// The bytes of an array or string, with at least one after its last element, as in the heap.
pub fn array_size(ty: Ty, length: u32) -> u64 {
    let (base, component) = sizes(ty);
    (u64::from(base) + u64::from(length) * u64::from(component) + 1).next_multiple_of(object_layout::ALIGNMENT.into())
}

pub fn can_have_objects(ty: Ty) -> bool {
    !ty.is_open() && !ty.is_abstract() && (ty.is_reference() || ty.is_value_type())
}

pub fn rank(ty: Ty) -> u8 {
    if let TyKind::MultiArray(_, rank) = ty.kind() { rank } else { ty.is_array().into() }
}

/// What an array holds, a pointer points to, or an enum or `Nullable<T>` wraps.
pub fn element(ty: Ty) -> Option<Ty> {
    ty.element().or(ty.nullable_argument()).or(ty.is_enum().then(|| ty.underlying()))
}

/// A class's base, or what reflection gives for a generic parameter.
pub fn base(ty: Ty) -> Option<Ty> {
    if ty.parameter_position().is_some() { ty.parameter_base().ok() } else { ty.base().ok().flatten() }
}

/// The generic arguments, or the result and parameters of a function pointer.
pub fn arguments(ty: Ty) -> Vec<Ty> {
    if let TyKind::FunctionPointer(signature) = ty.kind() { signature.parts() } else { ty.arguments().to_vec() }
}

/// The type whose `TypeDefinition` this one shares.
pub fn definition_of(ty: Ty) -> Option<Ty> {
    match ty.kind() {
        TyKind::Named => Some(ty.definition()),
        TyKind::Parameter { .. } => Some(ty),
        _ => None,
    }
}

pub fn attributes(definition: Ty) -> u32 {
    definition.parameter_position().unwrap_or(definition.attributes_flags())
}

pub fn nullable_value_offset(ty: Ty) -> u32 {
    ty.nullable_argument().filter(|_| !ty.is_open()).and_then(|_| ty.field("value").ok()?.offset().ok()).unwrap_or(0)
}

/// All but `CONSTRUCTED`.
pub fn flags(ty: Ty) -> u32 {
    let words = reference_words(ty);
    let traits = [
        (sizes(ty).1 != 0, type_flags::HAS_COMPONENTS),
        (!words.is_empty(), type_flags::CONTAINS_REFERENCES),
        (words.iter().any(|&word| word >= u64::BITS), type_flags::WIDE_REFERENCES),
    ];
    traits.into_iter().chain(kind_flags(ty)).filter(|flag| flag.0).fold(0, |flags, flag| flags | flag.1)
}

/// Which words of an object, or of each element of an array, are references.
pub fn reference_words(ty: Ty) -> Vec<u32> {
    let in_variable = |ty: Ty| Type::of(ty).map_or(&[][..], Type::reference_offsets);
    let (offsets, start) = match ty.kind() {
        _ if ty.is_open() || ty.is_interface() => return Vec::new(),
        TyKind::Array(element) | TyKind::MultiArray(element, _) => (in_variable(element), 0),
        TyKind::Named if ty.is_value_type() => (in_variable(ty), object_layout::HEADER_SIZE),
        TyKind::Named => (ty.layout().map_or(&[][..], |layout| &layout.reference_offsets), 0),
        _ => return Vec::new(),
    };
    offsets.iter().map(|offset| (start + offset) / 8).collect()
}

fn kind_flags(ty: Ty) -> [(bool, u32); 11] {
    let mut ancestors = std::iter::successors(Some(ty), |ty| ty.base().ok().flatten());
    let is_core = ty.kind() == TyKind::Named && ty.assembly() == ty.universe().corelib();
    [
        (!ty.is_open() && matches!(ty.finalizer(), Ok(Some(_))), type_flags::HAS_FINALIZER),
        (
            ancestors.any(|ty| ty.is("System.Runtime.ConstrainedExecution", "CriticalFinalizerObject")),
            type_flags::CRITICAL_FINALIZER,
        ),
        (ty.is_value_type(), type_flags::VALUE_TYPE),
        (ty.is_interface(), type_flags::INTERFACE),
        (ty.is_enum(), type_flags::ENUM),
        (ty.is_enum() && ty.has_attribute("System", "FlagsAttribute"), type_flags::FLAGS_ENUM),
        (ty.nullable_argument().is_some(), type_flags::NULLABLE),
        (ty.is_byref_like(), type_flags::BYREF_LIKE),
        (ty.is_delegate(), type_flags::DELEGATE),
        (ty.is_open(), type_flags::OPEN),
        (
            is_core && (ty.is("System", "WeakReference") || ty.is("System", "WeakReference`1")),
            type_flags::WEAK_REFERENCE,
        ),
    ]
}

/// ECMA-335, II.23.1.16.
pub fn element_kind(ty: Ty) -> u8 {
    use Primitive::*;
    const FROM_ONE: [Primitive; 13] = [Void, Bool, Char, I8, U8, I16, U16, I32, U32, I64, U64, F32, F64];
    match (ty.primitive(), ty.kind()) {
        (Some(IntPtr), _) => 0x18,
        (Some(UIntPtr), _) => 0x19,
        (Some(primitive), _) => {
            FROM_ONE.iter().position(|&listed| listed == primitive).map_or(0, |index| index as u8 + 1)
        }
        (_, TyKind::Pointer(_)) => 0x0F,
        (_, TyKind::ByRef(_)) => 0x10,
        (_, TyKind::Named) if ty.is_value_type() => 0x11,
        (_, TyKind::Named) => 0x12,
        (_, TyKind::Parameter { of_method: false, .. }) => 0x13,
        (_, TyKind::MultiArray(..)) => 0x14,
        (_, TyKind::FunctionPointer(_)) => 0x1B,
        (_, TyKind::Array(_)) => 0x1D,
        (_, TyKind::Parameter { .. }) => 0x1E,
    }
}
