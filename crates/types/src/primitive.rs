//! The types that signatures spell with one byte and the machine handles directly.

use kiln_metadata::signature::ElementType;

use crate::Target;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Primitive {
    Void,
    Bool,
    Char,
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
    IntPtr,
    UIntPtr,
}

impl Primitive {
    /// Each with its name in the `System` namespace, in declaration order.
    pub(crate) const NAMED: [(Self, &'static str); 15] = [
        (Self::Void, "Void"),
        (Self::Bool, "Boolean"),
        (Self::Char, "Char"),
        (Self::I8, "SByte"),
        (Self::U8, "Byte"),
        (Self::I16, "Int16"),
        (Self::U16, "UInt16"),
        (Self::I32, "Int32"),
        (Self::U32, "UInt32"),
        (Self::I64, "Int64"),
        (Self::U64, "UInt64"),
        (Self::F32, "Single"),
        (Self::F64, "Double"),
        (Self::IntPtr, "IntPtr"),
        (Self::UIntPtr, "UIntPtr"),
    ];

    pub(crate) fn from_element(element: ElementType) -> Option<Self> {
        Some(match element {
            ElementType::Void => Self::Void,
            ElementType::Bool => Self::Bool,
            ElementType::Char => Self::Char,
            ElementType::I8 => Self::I8,
            ElementType::U8 => Self::U8,
            ElementType::I16 => Self::I16,
            ElementType::U16 => Self::U16,
            ElementType::I32 => Self::I32,
            ElementType::U32 => Self::U32,
            ElementType::I64 => Self::I64,
            ElementType::U64 => Self::U64,
            ElementType::F32 => Self::F32,
            ElementType::F64 => Self::F64,
            ElementType::IntPtr => Self::IntPtr,
            ElementType::UIntPtr => Self::UIntPtr,
            ElementType::String | ElementType::Object | ElementType::TypedReference => return None,
        })
    }

    /// Also its alignment. `Void` is an empty struct, so it takes one byte.
    pub fn size(self, target: Target) -> u32 {
        match self {
            Self::Void | Self::Bool | Self::I8 | Self::U8 => 1,
            Self::Char | Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
            Self::IntPtr | Self::UIntPtr => target.pointer_size(),
        }
    }

    /// The signed counterpart of an unsigned integer; any other, `Bool` and `Char` included, is its own.
    pub fn signed(self) -> Self {
        match self {
            Self::U8 => Self::I8,
            Self::U16 => Self::I16,
            Self::U32 => Self::I32,
            Self::U64 => Self::I64,
            Self::UIntPtr => Self::IntPtr,
            other => other,
        }
    }
}
