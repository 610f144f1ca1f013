//! The types of values and of memory.

use kiln_types::{Field, Layout, Primitive, Result, Ty, TyKind};

/// The four narrow integers exist only in memory: a load widens them to `I32` and a store cuts them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    I8,
    U8,
    I16,
    U16,
    I32,
    /// Also native integers and unmanaged pointers.
    I64,
    F32,
    F64,
    /// An object reference.
    Ref,
    /// A managed pointer.
    Addr,
    Struct(Ty),
    Vector(Lane, u8),
}

spelled! {
    pub enum Lane {
        I8 = "i8",
        U8 = "u8",
        I16 = "i16",
        U16 = "u16",
        I32 = "i32",
        U32 = "u32",
        I64 = "i64",
        U64 = "u64",
        F32 = "f32",
        F64 = "f64",
    }
}

impl Lane {
    /// The lane for a vector's type argument, when vectors support it.
    pub fn of(ty: Ty) -> Option<Self> {
        Some(match ty.primitive()? {
            Primitive::I8 => Self::I8,
            Primitive::U8 => Self::U8,
            Primitive::I16 => Self::I16,
            Primitive::U16 => Self::U16,
            Primitive::I32 => Self::I32,
            Primitive::U32 => Self::U32,
            Primitive::I64 | Primitive::IntPtr => Self::I64,
            Primitive::U64 | Primitive::UIntPtr => Self::U64,
            Primitive::F32 => Self::F32,
            Primitive::F64 => Self::F64,
            Primitive::Void | Primitive::Bool | Primitive::Char => return None,
        })
    }

    pub fn size(self) -> u8 {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    /// What the C++ header calls a vector of these lanes.
    pub fn vector_name(self, bytes: u8) -> String {
        format!("{self}x{}", bytes / self.size())
    }
}

impl Type {
    /// How a variable of type `ty` is stored. A struct that comes out of here has a valid layout.
    pub fn of(ty: Ty) -> Result<Self> {
        if let Some(primitive) = ty.underlying().primitive() {
            return Ok(Self::of_primitive(primitive));
        }
        Ok(match ty.kind() {
            TyKind::ByRef(_) => Self::Addr,
            TyKind::Pointer(_) | TyKind::FunctionPointer(_) => Self::I64,
            _ if !ty.is_value_type() => Self::Ref,
            _ => {
                let size = ty.layout()?.size;
                match ty.arguments() {
                    [lane] if is_vector(ty) && size <= ty.universe().target().vector_size() => {
                        Self::Vector(Lane::of(*lane).unwrap_or(Lane::U8), size as u8)
                    }
                    _ => Self::Struct(ty),
                }
            }
        })
    }

    /// How a field of a type with a valid layout is stored.
    pub fn of_field(field: Field) -> Self {
        // The layout needed every value type, so a type that fails to load can only be a class.
        field.ty().and_then(Self::of).unwrap_or(Self::Ref)
    }

    fn of_primitive(primitive: Primitive) -> Self {
        match primitive {
            Primitive::Void => Self::Void,
            Primitive::I8 => Self::I8,
            Primitive::Bool | Primitive::U8 => Self::U8,
            Primitive::I16 => Self::I16,
            Primitive::Char | Primitive::U16 => Self::U16,
            Primitive::I32 | Primitive::U32 => Self::I32,
            Primitive::I64 | Primitive::U64 | Primitive::IntPtr | Primitive::UIntPtr => Self::I64,
            Primitive::F32 => Self::F32,
            Primitive::F64 => Self::F64,
        }
    }

    /// The type of a value loaded from memory of this type.
    pub fn widened(self) -> Self {
        match self {
            Self::I8 | Self::U8 | Self::I16 | Self::U16 => Self::I32,
            other => other,
        }
    }

    pub fn size(self) -> u32 {
        match self {
            Self::Void => 0,
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::F32 => 4,
            Self::I64 | Self::F64 | Self::Ref | Self::Addr => 8,
            Self::Struct(ty) => layout_of(ty).size,
            Self::Vector(_, bytes) => bytes.into(),
        }
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Self::I32 | Self::I64)
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    /// Where the object references lie in a value of this type.
    pub fn reference_offsets(self) -> &'static [u32] {
        match self {
            Self::Ref => &[0],
            Self::Struct(ty) => &layout_of(ty).reference_offsets,
            _ => &[],
        }
    }

    /// The fields of a struct that is nothing more than its fields: no overlap, repetition or declared extra bytes.
    pub fn plain_fields(self) -> Option<&'static [(Field, u32)]> {
        let Self::Struct(ty) = self else { return None };
        let layout = layout_of(ty);
        let end = layout.fields.last().map_or(1, |&(field, offset)| offset + Self::of_field(field).size());
        let is_plain = !has_explicit_layout(ty) && layout.repeat == 1 && layout.size - end < layout.alignment.max(1);
        is_plain.then_some(&layout.fields)
    }
}

/// Whether the program chose the offsets of the fields of `ty`, so that the bytes between them may hold data too.
pub fn has_explicit_layout(ty: Ty) -> bool {
    const EXPLICIT_LAYOUT: u32 = 0x10;
    ty.attributes_flags() & EXPLICIT_LAYOUT != 0
}

/// The layout of a type that occurs in IR.
pub fn layout_of(ty: Ty) -> &'static Layout {
    ty.layout().expect("the importer lays out each type before it enters the IR")
}

/// The offset of an instance field that occurs in IR.
pub fn offset_of(field: Field) -> u32 {
    field.offset().expect("the importer lays out each field before it enters the IR")
}

fn is_vector(ty: Ty) -> bool {
    const INTRINSICS: &str = "System.Runtime.Intrinsics";
    (ty.is(INTRINSICS, "Vector128`1") || ty.is(INTRINSICS, "Vector256`1") || ty.is("System.Numerics", "Vector`1"))
        && ty.assembly() == ty.universe().corelib()
}
