//! What metadata says about marshalling: `[MarshalAs]`, directions, character sets and the options of a call.

use crate::failure::Result;
use kiln_metadata::{Reader, Token, rows};
use kiln_types::{Assembly, Attribute, AttributeValue, Method, Ty};

pub(super) const INTEROP: &str = "System.Runtime.InteropServices";

/// The values of `UnmanagedType`.
pub(super) mod unmanaged {
    pub const BOOL: u8 = 2;
    pub const I1: u8 = 3;
    pub const U1: u8 = 4;
    pub const I2: u8 = 5;
    pub const U2: u8 = 6;
    pub const I4: u8 = 7;
    pub const U4: u8 = 8;
    pub const I8: u8 = 9;
    pub const U8: u8 = 10;
    pub const R4: u8 = 11;
    pub const R8: u8 = 12;
    pub const CURRENCY: u8 = 15;
    pub const BSTR: u8 = 19;
    pub const LP_STR: u8 = 20;
    pub const LP_WSTR: u8 = 21;
    pub const LP_TSTR: u8 = 22;
    pub const BY_VAL_TSTR: u8 = 23;
    pub const STRUCT: u8 = 27;
    pub const BY_VAL_ARRAY: u8 = 30;
    pub const SYS_INT: u8 = 31;
    pub const SYS_UINT: u8 = 32;
    pub const ANSI_BSTR: u8 = 35;
    pub const TBSTR: u8 = 36;
    pub const FUNCTION_PTR: u8 = 38;
    pub const AS_ANY: u8 = 40;
    pub const LP_ARRAY: u8 = 42;
    pub const LP_STRUCT: u8 = 43;
    pub const CUSTOM_MARSHALER: u8 = 44;
    pub const ERROR: u8 = 45;
    pub const LP_UTF8_STR: u8 = 48;
    /// Stands for an element type that was left out.
    pub const NONE: u8 = 0x50;
}

/// A marshalling descriptor (ECMA-335 II.23.4).
#[derive(Clone, Copy, Default)]
pub(super) struct MarshalAs {
    pub native: Option<u8>,
    pub element: Option<u8>,
    pub size: Option<u32>,
    pub size_parameter: Option<usize>,
    /// The name of the marshaler's type, and its cookie.
    pub custom: Option<(&'static str, &'static str)>,
}

impl MarshalAs {
    /// Of a field or a parameter.
    pub fn of(assembly: Assembly, token: Token) -> Result<Self> {
        let Some(row) = assembly.metadata().field_marshal(token)? else { return Ok(Self::default()) };
        let reader = &mut Reader::new(row.native_type, "a marshalling descriptor");
        let number = |reader: &mut Reader| (!reader.is_empty()).then(|| reader.compressed()).transpose();
        let element = |number: Option<u32>| number.map(|code| code as u8).filter(|&code| code != unmanaged::NONE);
        let mut this = Self { native: Some(reader.u8()?), ..Self::default() };
        match this.native {
            Some(unmanaged::BY_VAL_TSTR | unmanaged::BY_VAL_ARRAY) => {
                (this.size, this.element) = (number(reader)?, element(number(reader)?));
            }
            Some(unmanaged::LP_ARRAY) => {
                this.element = element(number(reader)?);
                let (parameter, size, has_parameter) = (number(reader)?, number(reader)?, number(reader)?);
                this.size = size;
                this.size_parameter = parameter.filter(|_| has_parameter != Some(0)).map(|index| index as usize);
            }
            Some(unmanaged::CUSTOM_MARSHALER) => {
                let mut text = || reader.compressed().and_then(|length| reader.text(length as usize));
                let [_guid, _native_name, marshaler, cookie] = [text()?, text()?, text()?, text()?];
                this.custom = Some((marshaler, cookie));
            }
            _ => {}
        }
        Ok(this)
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Parameter {
    pub marshal_as: MarshalAs,
    pub is_in: bool,
    pub is_out: bool,
}

impl Parameter {
    /// The result, and then each parameter.
    pub fn all_of(method: Method) -> Result<Vec<Self>> {
        let (assembly, mut all) = (method.assembly(), vec![Self::default(); method.signature()?.parameters.len() + 1]);
        for token in assembly.metadata().params(Token(method.token()))? {
            let row = assembly.metadata().get::<rows::Param>(token)?;
            if let Some(parameter) = all.get_mut(usize::from(row.sequence)) {
                let marshal_as = MarshalAs::of(assembly, token)?;
                *parameter = Self { marshal_as, is_in: row.flags & 1 != 0, is_out: row.flags & 2 != 0 };
            }
        }
        Ok(all)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Options {
    /// Whose declaration this is.
    pub assembly: Assembly,
    /// Whether text is UTF-16 by default, rather than UTF-8.
    pub is_wide: bool,
    /// False under `[DisableRuntimeMarshalling]`, where values cross as they are.
    pub converts: bool,
    pub sets_last_error: bool,
    /// The function gives an `HRESULT`, and its result through a last parameter.
    pub returns_hresult: bool,
}

impl Options {
    pub fn of_assembly(assembly: Assembly) -> Self {
        let disables =
            assembly_attribute(assembly, "System.Runtime.CompilerServices", "DisableRuntimeMarshallingAttribute");
        Self { assembly, is_wide: false, converts: disables.is_none(), sets_last_error: false, returns_hresult: false }
    }

    pub fn of_import(method: Method) -> Result<Self> {
        const CHARACTER_SET: u16 = 0x6;
        const UNICODE: u16 = 0x4;
        let (image, token) = (method.assembly().metadata(), Token(method.token()));
        let flags = image.impl_map(token)?.map_or(0, |map| map.flags);
        let implementation = image.get::<rows::MethodDef>(token)?.impl_flags;
        Ok(Self {
            is_wide: flags & CHARACTER_SET == UNICODE,
            sets_last_error: method.native_import().is_some_and(|import| import.sets_last_error),
            returns_hresult: implementation & kiln_metadata::flags::method_impl::PRESERVE_SIG == 0,
            ..Self::of_assembly(method.assembly())
        })
    }

    pub fn of_delegate(ty: Ty) -> Result<Self> {
        const UNICODE: i64 = 3;
        let attribute = ty.attribute(INTEROP, "UnmanagedFunctionPointerAttribute");
        let named = attribute.map(|attribute| attribute.arguments()).transpose()?.unwrap_or_default().named;
        let has = |name: &str, value: AttributeValue| named.contains(&(name.to_owned(), value));
        Ok(Self {
            is_wide: has("CharSet", AttributeValue::Integer(UNICODE)),
            sets_last_error: has("SetLastError", AttributeValue::Bool(true)),
            ..Self::of_assembly(ty.assembly())
        })
    }

    /// For the fields that `ty` declares.
    pub fn of_structure(ty: Ty) -> Self {
        const STRING_FORMAT: u32 = 0x3_0000;
        const UNICODE: u32 = 0x1_0000;
        let is_wide = ty.attributes_flags() & STRING_FORMAT == UNICODE;
        Self { assembly: ty.assembly(), is_wide, converts: true, sets_last_error: false, returns_hresult: false }
    }
}

/// The value of `[DefaultDllImportSearchPaths]` on a P/Invoke or its assembly.
pub(super) fn search_path(method: Method) -> Result<Option<i32>> {
    const NAME: &str = "DefaultDllImportSearchPathsAttribute";
    let attribute = method.attribute(INTEROP, NAME).or_else(|| assembly_attribute(method.assembly(), INTEROP, NAME));
    Ok(match attribute.map(|attribute| attribute.arguments()).transpose()?.unwrap_or_default().fixed[..] {
        [AttributeValue::Integer(paths)] => Some(paths as i32),
        _ => None,
    })
}

fn assembly_attribute(assembly: Assembly, namespace: &str, name: &str) -> Option<Attribute> {
    assembly.attributes().into_iter().find(|attribute| attribute.type_name() == (namespace, name))
}
