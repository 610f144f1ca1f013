//! Chooses the converter for a type, by CoreCLR's rules for Unix.

use super::declared::unmanaged::*;
use super::declared::{INTEROP, MarshalAs, Options};
use super::shape::Shape;
use super::structures::{Structure, has_layout};
use super::{Marshalled, Problem, overlay_type, rejected};
use crate::emit::Emitter;
use crate::failure::{Failure, Result};
use kiln_ir::{Type, Value};
use kiln_types::{Primitive, Ty, TyKind};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Site {
    Parameter,
    Result,
    /// How many structs enclose it.
    Field(u32),
    Element(u32),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// Its bytes mean the same on both sides.
    Blittable,
    Value,
    Utf8Text,
    Utf16Text,
    Builder,
    /// With whether the contents are blittable.
    Array(bool),
    Class(bool),
    Handle,
    Custom(Ty, &'static str),
}

#[derive(Clone, Copy)]
pub(super) struct Conversion {
    pub managed: Ty,
    pub converter: Ty,
    pub kind: Kind,
    pub shape: Shape,
    /// What the converter takes as its count, when that is constant.
    pub count: u32,
}

impl Conversion {
    pub fn of(ty: Ty, marshal_as: MarshalAs, options: Options, site: Site) -> Marshalled<Self> {
        let (universe, native) = (ty.universe(), marshal_as.native);
        let ty = as_type_argument(ty);
        if !options.converts {
            return Self::unconverted(ty);
        }
        if let Some((name, cookie)) = marshal_as.custom {
            if !ty.is_reference() || !matches!(site, Site::Parameter | Site::Result) {
                return rejected(
                    "Custom marshalers are only allowed on classes, strings, arrays, and boxed value types.",
                );
            }
            let kind = Kind::Custom(options.assembly.resolve_type_name(name)?, cookie);
            return Self::new(ty, "Custom", &[ty], kind, Shape::POINTER);
        }
        if let Some(primitive) = ty.underlying().primitive() {
            return Self::of_primitive(ty, primitive, native, options);
        }
        let derives_from = |name: &str| ty.can_cast_to(universe.core_type(name)?);
        if ty == universe.known.string {
            Self::of_string(ty, marshal_as, options, site)
        } else if ty.is_array() {
            Self::of_array(ty, marshal_as, options, site)
        } else if ty.is_value_type() {
            Self::of_struct(ty, native, site)
        } else if native == Some(AS_ANY) {
            Err(Failure::Unsupported("marshalling as UnmanagedType.AsAny".into()).into())
        } else if !ty.arguments().is_empty() {
            rejected("Non-blittable generic types cannot be marshaled.")
        } else if ty.is("System.Text", "StringBuilder") {
            Self::of_builder(ty, native, options, site)
        } else if derives_from("System.Delegate")? {
            require(native, &[FUNCTION_PTR], "Delegates must be paired with FunctionPtr or Interface")?;
            Self::new(ty, "FunctionPointer", &[ty], Kind::Value, Shape::POINTER)
        } else if derives_from(&format!("{INTEROP}.SafeHandle"))? || derives_from(&format!("{INTEROP}.CriticalHandle"))?
        {
            let converter = if matches!(site, Site::Field(_)) { "HandleField" } else { "LentHandle" };
            Self::new(ty, converter, &[ty], Kind::Handle, Shape::POINTER)
        } else if has_layout(ty) {
            let structure = Structure::of(ty, site.depth())?;
            match site {
                Site::Field(_) => Self::new(ty, "Structure", &[ty], Kind::Value, structure.shape),
                _ => Self::new(ty, "StructurePointer", &[ty], Kind::Class(structure.is_blittable), Shape::POINTER),
            }
        } else {
            rejected(
                "Invalid managed/unmanaged type combination (Marshaling to and from COM interface pointers isn't supported).",
            )
        }
    }

    pub fn new(managed: Ty, converter: &str, arguments: &[Ty], kind: Kind, shape: Shape) -> Marshalled<Self> {
        let converter = overlay_type(managed.universe(), converter, arguments)?;
        Ok(Self { managed, converter, kind, shape, count: 0 })
    }

    fn blittable(ty: Ty) -> Marshalled<Self> {
        Self::new(ty, "Blittable", &[ty], Kind::Blittable, Shape::of(ty)?)
    }

    fn unconverted(ty: Ty) -> Marshalled<Self> {
        let storage = Type::of(ty)?;
        if storage == Type::Addr || !storage.reference_offsets().is_empty() {
            return rejected("Cannot marshal managed types when the runtime marshalling system is disabled.");
        }
        Self::blittable(ty)
    }

    fn of_primitive(ty: Ty, primitive: Primitive, native: Option<u8>, options: Options) -> Marshalled<Self> {
        use Primitive as P;
        let converted = |name: &str, size: u32| Self::new(ty, name, &[], Kind::Value, Shape::integer(size));
        let (allowed, rule): (&[u8], _) = match (primitive, native) {
            (P::Bool, None | Some(BOOL)) => return converted("FourByteBool", 4),
            (P::Bool, Some(I1 | U1)) => return converted("OneByteBool", 1),
            (P::Bool, _) => (&[], "Boolean must be paired with I1, U1, Bool, or VariantBool"),
            (P::Char, Some(I1 | U1)) => return converted("NarrowCharacter", 1),
            (P::Char, None) if !options.is_wide => return converted("NarrowCharacter", 1),
            (P::Char, _) => (&[I2, U2], "Char must be paired with I1, U1, I2, or U2"),
            (P::I8 | P::U8, _) => (&[I1, U1], "Byte/SByte must be paired with I1 or U1"),
            (P::I16 | P::U16, _) => (&[I2, U2], "Int16/UInt16 must be paired with I2 or U2"),
            (P::I32 | P::U32, _) => (&[I4, U4, ERROR], "Int32/UInt32 must be paired with I4 or U4"),
            (P::I64 | P::U64, _) => (&[I8, U8], "Int64/UInt64 must be paired with I8 or U8"),
            (P::F32, _) => (&[R4], "Single must be paired with R4"),
            (P::F64, _) => (&[R8], "Double must be paired with R8"),
            // Pointers have become native integers by now.
            (P::IntPtr | P::UIntPtr | P::Void, _) => {
                (&[SYS_INT, SYS_UINT, FUNCTION_PTR], "IntPtr/UIntPtr must be paired with SysInt or SysUInt")
            }
        };
        require(native, allowed, rule)?;
        Self::blittable(ty)
    }

    fn of_string(ty: Ty, marshal_as: MarshalAs, options: Options, site: Site) -> Marshalled<Self> {
        let (converter, kind) = match marshal_as.native.unwrap_or(if options.is_wide { LP_WSTR } else { LP_STR }) {
            LP_STR | LP_UTF8_STR => ("Utf8String", Kind::Utf8Text),
            LP_WSTR | LP_TSTR => ("Utf16String", Kind::Utf16Text),
            BSTR | TBSTR => ("BasicString", Kind::Value),
            ANSI_BSTR => ("NarrowBasicString", Kind::Value),
            BY_VAL_TSTR if matches!(site, Site::Field(_)) => {
                let (converter, unit) =
                    if options.is_wide { ("InlineUtf16String", 2) } else { ("InlineUtf8String", 1) };
                return Self::new(ty, converter, &[], Kind::Value, Shape::integer(unit))?.inline(marshal_as.size);
            }
            _ => {
                return mismatched(
                    "String parameters and return types must be paired with LPStr, LPWStr, LPTStr, BStr, TBStr, or AnsiBStr",
                );
            }
        };
        Self::new(ty, converter, &[], kind, Shape::POINTER)
    }

    fn of_builder(ty: Ty, native: Option<u8>, options: Options, site: Site) -> Marshalled<Self> {
        if !matches!(site, Site::Parameter | Site::Result) {
            return rejected(
                "Struct or class fields cannot be of type StringBuilder. The same effect can usually be achieved by using a \
                 String field and preinitializing it to a string with length matching the length of the appropriate buffer.",
            );
        }
        require(
            native,
            &[LP_STR, LP_UTF8_STR, LP_WSTR, LP_TSTR],
            "StringBuilders must be paired with LPStr, LPWStr, or LPTStr",
        )?;
        let is_wide = native.map_or(options.is_wide, |native| matches!(native, LP_WSTR | LP_TSTR));
        Self::new(ty, if is_wide { "Utf16Builder" } else { "Utf8Builder" }, &[], Kind::Builder, Shape::POINTER)
    }

    fn of_array(ty: Ty, marshal_as: MarshalAs, options: Options, site: Site) -> Marshalled<Self> {
        match site {
            Site::Parameter => require(
                marshal_as.native,
                &[LP_ARRAY],
                "Arrays can only be marshaled as LPArray, ByValArray, or SafeArray",
            )?,
            Site::Result => return rejected("Invalid managed/unmanaged type combination."),
            Site::Field(_) if marshal_as.native == Some(BY_VAL_ARRAY) => {}
            Site::Field(_) => return mismatched("Array fields must be paired with ByValArray"),
            Site::Element(_) => return rejected("There is no marshaling support for nested arrays."),
        }
        let element = ty.element().unwrap_or(ty);
        if element.is_reference() && element != ty.universe().known.string && !element.is_array() {
            return rejected("Signature is not Interop compatible.");
        }
        // CoreCLR heeds an element's native type only where there is a choice.
        let has_choice =
            element.is_reference() || matches!(element.primitive(), Some(Primitive::Bool | Primitive::Char));
        let element_as = MarshalAs { native: marshal_as.element.filter(|_| has_choice), ..MarshalAs::default() };
        let element = Self::of(element, element_as, options, Site::Element(site.depth()))?;
        let (arguments, is_blittable) = ([element.managed, element.converter], element.kind == Kind::Blittable);
        if matches!(ty.kind(), TyKind::MultiArray(..)) && !(is_blittable && site == Site::Parameter) {
            return Err(Failure::Unsupported(format!("marshalling the elements of a {ty}")).into());
        }
        let array = element.managed.array();
        match site {
            Site::Field(_) => {
                Self::new(array, "InlineElements", &arguments, Kind::Value, element.shape)?.inline(marshal_as.size)
            }
            _ => Self::new(array, "ArrayPointer", &arguments, Kind::Array(is_blittable), Shape::POINTER),
        }
    }

    fn of_struct(ty: Ty, native: Option<u8>, site: Site) -> Marshalled<Self> {
        let is_passed = matches!(site, Site::Parameter | Site::Result);
        let by_name = |converter: &str, shape: Shape| Self::new(ty, converter, &[], Kind::Value, shape);
        match (ty.namespace(), ty.name(), native) {
            ("System", "DateTime", _) => return by_name("OleDate", Shape::float(8)),
            ("System", "Decimal", Some(CURRENCY)) => return by_name("OleCurrency", Shape::integer(8)),
            ("System", "Decimal" | "Guid", Some(LP_STRUCT)) if is_passed => {
                return Self::new(ty, "StructurePointer", &[ty], Kind::Value, Shape::POINTER);
            }
            (INTEROP, "HandleRef", _) if site == Site::Parameter => return by_name("WrappedHandle", Shape::POINTER),
            (INTEROP, "ArrayWithOffset", _) => return Err(Failure::Unsupported(format!("marshalling {ty}")).into()),
            _ => require(native, &[STRUCT], "this value type must be paired with Struct")?,
        }
        if !has_layout(ty) {
            return rejected("Structures marked with [StructLayout(LayoutKind.Auto)] cannot be marshaled.");
        }
        let structure = Structure::of(ty, site.depth())?;
        let is_special =
            ty.nullable_argument().is_some() || ty.is_byref_like() || ty.namespace() == "System.Runtime.Intrinsics";
        if is_passed && !ty.arguments().is_empty() && (is_special || !structure.is_blittable) {
            return rejected("Non-blittable generic types cannot be marshaled.");
        }
        if structure.is_blittable {
            Self::blittable(ty)
        } else {
            Self::new(ty, "Structure", &[ty], Kind::Value, structure.shape)
        }
    }

    /// `count` of these in a row, within a struct.
    pub fn inline(self, count: Option<u32>) -> Marshalled<Self> {
        match count {
            Some(count @ 1..) => Ok(Self { count, shape: self.shape.repeated(count), ..self }),
            _ => rejected("Fixed-length strings and arrays need a SizeConst that is greater than zero."),
        }
    }

    /// Whether converting to managed fills the object that is there, which a `ref` must not.
    pub fn fills_in_place(&self) -> bool {
        matches!(self.kind, Kind::Builder | Kind::Array(_) | Kind::Class(_))
    }

    /// `operands` are the addresses of the managed and the native value, the count, and the address of a `Held`.
    pub fn write(&self, out: &mut Emitter, operands: [Value; 4]) -> Result<()> {
        self.call(out, "ToNative", &operands)
    }

    pub fn read(&self, out: &mut Emitter, managed: Value, native: Value, count: Value) -> Result<()> {
        self.call(out, "ToManaged", &[managed, native, count])
    }

    pub fn free(&self, out: &mut Emitter, native: Value, count: Value) -> Result<()> {
        if self.kind == Kind::Blittable { Ok(()) } else { self.call(out, "Free", &[native, count]) }
    }

    fn call(&self, out: &mut Emitter, name: &str, operands: &[Value]) -> Result<()> {
        out.call_overlay("Stubs", name, &[self.managed, self.converter], operands).map(drop)
    }
}

impl Site {
    fn depth(self) -> u32 {
        if let Self::Field(depth) | Self::Element(depth) = self { depth } else { 0 }
    }
}

fn as_type_argument(ty: Ty) -> Ty {
    let is_pointer = matches!(ty.kind(), TyKind::Pointer(_) | TyKind::FunctionPointer(_));
    if is_pointer { ty.universe().primitive(Primitive::IntPtr) } else { ty }
}

fn require(native: Option<u8>, allowed: &[u8], rule: &str) -> Marshalled<()> {
    if native.is_none_or(|native| allowed.contains(&native)) { Ok(()) } else { mismatched(rule) }
}

fn mismatched<T>(rule: &str) -> Marshalled<T> {
    Err(Problem::Reason(format!("Invalid managed/unmanaged type combination ({rule}).")))
}
