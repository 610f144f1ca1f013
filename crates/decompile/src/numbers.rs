//! How types behave on the evaluation stack (ECMA-335 III.1.1).

use kiln_types::{Primitive, Ty, TyKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    Int32,
    Native,
    Int64,
    Float,
    Pointer,
    Ref,
    Object,
    /// A struct or a generic parameter.
    Other,
}

impl Class {
    pub fn is_integer(self) -> bool {
        self <= Self::Int64
    }
}

pub fn class(ty: Ty) -> Class {
    match (ty.underlying().primitive(), ty.kind()) {
        (Some(Primitive::Void), _) => Class::Other,
        (Some(Primitive::I64 | Primitive::U64), _) => Class::Int64,
        (Some(Primitive::IntPtr | Primitive::UIntPtr), _) => Class::Native,
        (Some(Primitive::F32 | Primitive::F64), _) => Class::Float,
        (Some(_), _) => Class::Int32,
        (None, TyKind::Pointer(_) | TyKind::FunctionPointer(_)) => Class::Pointer,
        (None, TyKind::ByRef(_)) => Class::Ref,
        (None, _) if ty.is_reference() => Class::Object,
        (None, _) => Class::Other,
    }
}

/// Of a primitive or an enum, in bytes.
pub fn size(ty: Ty) -> Option<u32> {
    Some(ty.underlying().primitive()?.size(ty.universe().target()))
}

pub fn is_small(ty: Ty) -> bool {
    size(ty).is_some_and(|size| size < 4)
}

pub fn is_unsigned(ty: Ty) -> bool {
    let primitive = ty.underlying().primitive();
    primitive.is_some_and(|each| each.signed() != each || matches!(each, Primitive::Bool | Primitive::Char))
}

/// The least and greatest values of an integer type.
pub fn range(ty: Ty) -> (i128, i128) {
    let count = 1 << (8 * size(ty).unwrap_or(8));
    match ty.primitive() {
        Some(Primitive::Bool) => (0, 1),
        _ if is_unsigned(ty) => (0, count - 1),
        _ => (-count / 2, count / 2 - 1),
    }
}

/// The value that an integer type makes of these bits. A `ulong` keeps its bits.
pub fn wrap(value: i64, ty: Ty) -> i64 {
    let unused = 64 - 8 * size(ty).unwrap_or(8);
    if is_unsigned(ty) { ((value as u64) << unused >> unused) as i64 } else { value << unused >> unused }
}

/// The number that an integer type makes of these bits.
pub fn value(bits: i64, ty: Ty) -> i128 {
    let wrapped = wrap(bits, ty);
    if is_unsigned(ty) { (wrapped as u64).into() } else { wrapped.into() }
}

/// Whether a constant on the stack survives being stored as `ty`.
pub fn fits(value: i64, ty: Ty) -> bool {
    let (least, greatest) = range(ty);
    class(ty).is_integer() && (!is_small(ty) || (least..=greatest).contains(&value.into()))
}

/// The type in which C# computes on `ty`, with the given signedness.
pub fn promoted(ty: Ty, unsigned: bool) -> Ty {
    ty.universe().primitive(match (class(ty), unsigned) {
        (Class::Float, _) => return ty,
        (Class::Other, _) if ty.parameter_position().is_some() => return ty,
        (Class::Int32, false) => Primitive::I32,
        (Class::Int32, true) => Primitive::U32,
        (Class::Int64, false) => Primitive::I64,
        (Class::Int64, true) => Primitive::U64,
        (_, false) => Primitive::IntPtr,
        (_, true) => Primitive::UIntPtr,
    })
}

/// Of two operands, the type that decides the width. The first wins a tie.
pub fn wider(first: Ty, second: Ty) -> Ty {
    let width = |ty| (class(ty), size(ty).map(|size| size.max(4)));
    if width(second) > width(first) { second } else { first }
}
