//! How ILAsm spells names, types, members and constants. It reads tokens as they are, so no other assembly loads.

use std::sync::LazyLock;

use kiln_metadata::signature::{self, Convention, ElementType, MethodSignature, Type};
use kiln_metadata::{Image, Reader, Table, Token, rows};
use rustc_hash::FxHashSet;

use super::keywords;
use crate::error::{Error, Result};
use crate::listing::commas;

/// How many tokens may lead to one another. A damaged file can make them cyclic.
const REFERENCE_LIMIT: u32 = 64;

#[derive(Clone, Copy)]
pub struct Syntax<'a> {
    pub image: &'static Image<'static>,
    /// The names of the generic parameters in scope. Others are written as numbers.
    pub type_parameters: &'a [&'static str],
    pub method_parameters: &'a [&'static str],
    depth: u32,
}

impl Syntax<'_> {
    pub fn new(image: &'static Image<'static>) -> Self {
        Self { image, type_parameters: &[], method_parameters: &[], depth: 0 }
    }

    fn deeper(self) -> Result<Self> {
        let depth = self.depth + 1;
        if depth < REFERENCE_LIMIT { Ok(Self { depth, ..self }) } else { Err(Error::TooDeep("a reference to a type")) }
    }

    /// A TypeDef, TypeRef or TypeSpec.
    pub fn type_token(self, token: Token) -> Result<String> {
        Ok(match token.table() {
            Some(Table::TypeSpec) => {
                self.deeper()?.ty(&signature::type_spec(self.image.get::<rows::TypeSpec>(token)?.signature)?)?
            }
            Some(Table::TypeRef) => {
                let rows::TypeRef { scope, namespace, name } = self.image.get(token)?;
                let scope = match scope.table() {
                    Some(Table::TypeRef) => self.deeper()?.type_token(scope)? + "/",
                    Some(Table::AssemblyRef) => {
                        format!("[{}]", dotted(self.image.get::<rows::AssemblyRef>(scope)?.name))
                    }
                    _ => String::new(),
                };
                scope + &qualified(namespace, name)
            }
            _ => {
                let rows::TypeDef { namespace, name, .. } = self.image.get(token)?;
                match self.image.enclosing_type(token)? {
                    Some(outer) => format!("{}/{}", self.deeper()?.type_token(outer)?, qualified(namespace, name)),
                    None => qualified(namespace, name),
                }
            }
        })
    }

    pub fn ty(self, tree: &Type) -> Result<String> {
        let parameter = |marks, names: &[&str], position: u32| match names.get(position as usize) {
            Some(name) => format!("{marks}{}", dotted(name)),
            None => format!("{marks}{position}"),
        };
        Ok(match tree {
            Type::Element(element) => element_name(*element).to_owned(),
            Type::Named { token, is_value_type, arguments } => {
                let kind = if *is_value_type { "valuetype" } else { "class" };
                format!("{kind} {}{}", self.type_token(*token)?, self.arguments(arguments)?)
            }
            Type::TypeParameter(position) => parameter("!", self.type_parameters, *position),
            Type::MethodParameter(position) => parameter("!!", self.method_parameters, *position),
            Type::Array(element) => self.ty(element)? + "[]",
            Type::MultiArray { element, rank, sizes, lower_bounds } => {
                let dimension = |at: usize| match (lower_bounds.get(at), sizes.get(at)) {
                    (Some(&low), Some(&size)) => format!("{low}...{}", i64::from(low) + i64::from(size) - 1),
                    (Some(low), None) => format!("{low}..."),
                    (None, Some(size)) => size.to_string(),
                    (None, None) => if *rank == 1 { "..." } else { "" }.to_owned(),
                };
                format!(
                    "{}[{}]",
                    self.ty(element)?,
                    (0..usize::from(*rank)).map(dimension).collect::<Vec<_>>().join(",")
                )
            }
            Type::Pointer(element) => self.ty(element)? + "*",
            Type::ByRef(element) => self.ty(element)? + "&",
            Type::FunctionPointer(signature) => format!("method {}", self.signature(signature, " *")?),
            Type::Modified { modifier, is_required, inner } => {
                let kind = if *is_required { "modreq" } else { "modopt" };
                format!("{} {kind}({})", self.ty(inner)?, self.type_token(*modifier)?)
            }
            Type::Pinned(inner) => self.ty(inner)? + " pinned",
        })
    }

    fn arguments(self, arguments: &[Type]) -> Result<String> {
        if arguments.is_empty() {
            return Ok(String::new());
        }
        Ok(format!("<{}>", commas(arguments.iter().map(|argument| self.ty(argument)))?))
    }

    /// `name` goes between the result and the parameters.
    pub fn signature(self, signature: &MethodSignature, name: &str) -> Result<String> {
        let parameters = commas(signature.parameters.iter().enumerate().map(|(at, parameter)| {
            self.ty(parameter).map(|text| if signature.sentinel == Some(at) { format!("..., {text}") } else { text })
        }))?;
        Ok(format!("{}{}{name}({parameters})", convention(signature), self.ty(&signature.result)?))
    }

    /// A member's signature speaks of its own generic parameters, not of those in scope.
    fn unscoped(self) -> Self {
        Self { type_parameters: &[], method_parameters: &[], ..self }
    }

    /// `Owner::Name`, and the signature's blob.
    fn member(self, token: Token) -> Result<(String, &'static [u8])> {
        let (owner, name, blob) = match token.table() {
            Some(Table::MethodDef) => {
                let rows::MethodDef { name, signature, .. } = self.image.get(token)?;
                (self.image.method_owner(token)?, name, signature)
            }
            Some(Table::Field) => {
                let rows::Field { name, signature, .. } = self.image.get(token)?;
                (self.image.field_owner(token)?, name, signature)
            }
            _ => {
                let rows::MemberRef { parent, name, signature } = self.image.get(token)?;
                (if parent.is(Table::MethodDef) { self.image.method_owner(parent)? } else { parent }, name, signature)
            }
        };
        Ok((format!("{}::{}", self.type_token(owner)?, dotted(name)), blob))
    }

    pub fn method(self, token: Token) -> Result<String> {
        let (token, arguments) = if token.is(Table::MethodSpec) {
            let rows::MethodSpec { method, instantiation } = self.image.get(token)?;
            (method, signature::instantiation(instantiation)?)
        } else {
            (token, Vec::new())
        };
        let (name, blob) = self.member(token)?;
        let signature = signature::method(blob)?;
        let arguments = match signature.generic_arity {
            arity @ 1.. if arguments.is_empty() => format!("<[{arity}]>"),
            _ => self.arguments(&arguments)?,
        };
        self.unscoped().signature(&signature, &format!(" {name}{arguments}"))
    }

    pub fn field(self, token: Token) -> Result<String> {
        let (name, blob) = self.member(token)?;
        Ok(format!("{} {name}", self.unscoped().ty(&signature::field(blob)?)?))
    }

    /// The operand of `ldtoken`.
    pub fn any_token(self, token: Token) -> Result<String> {
        match token.table() {
            Some(Table::TypeDef | Table::TypeRef | Table::TypeSpec) => self.type_token(token),
            Some(Table::Field | Table::MemberRef) if signature::is_field(self.member(token)?.1) => {
                Ok(format!("field {}", self.field(token)?))
            }
            _ => Ok(format!("method {}", self.method(token)?)),
        }
    }
}

pub fn convention(signature: &MethodSignature) -> String {
    let this = match (signature.has_this, signature.explicit_this) {
        (true, true) => "instance explicit ",
        (true, false) => "instance ",
        (false, _) => "",
    };
    let kind = match signature.convention {
        Convention::Managed => "",
        Convention::C => "unmanaged cdecl ",
        Convention::StdCall => "unmanaged stdcall ",
        Convention::ThisCall => "unmanaged thiscall ",
        Convention::FastCall => "unmanaged fastcall ",
        Convention::VarArg => "vararg ",
        Convention::Unmanaged => "unmanaged ",
    };
    [this, kind].concat()
}

fn element_name(element: ElementType) -> &'static str {
    match element {
        ElementType::Void => "void",
        ElementType::Bool => "bool",
        ElementType::Char => "char",
        ElementType::I8 => "int8",
        ElementType::U8 => "uint8",
        ElementType::I16 => "int16",
        ElementType::U16 => "uint16",
        ElementType::I32 => "int32",
        ElementType::U32 => "uint32",
        ElementType::I64 => "int64",
        ElementType::U64 => "uint64",
        ElementType::F32 => "float32",
        ElementType::F64 => "float64",
        ElementType::String => "string",
        ElementType::TypedReference => "typedref",
        ElementType::IntPtr => "native int",
        ElementType::UIntPtr => "native uint",
        ElementType::Object => "object",
    }
}

pub fn qualified(namespace: &str, name: &str) -> String {
    if namespace.is_empty() { dotted(name) } else { format!("{}.{}", dotted(namespace), dotted(name)) }
}

/// A name, in quotes unless it is made of identifiers and dots (II.5.3).
pub fn dotted(name: &str) -> String {
    static RESERVED: LazyLock<FxHashSet<&str>> = LazyLock::new(|| keywords::reserved().collect());
    let is_identifier = |part: &str| {
        part.starts_with(|first: char| !first.is_ascii_digit())
            && part.chars().all(|each| each.is_ascii_alphanumeric() || "_$@`?".contains(each))
    };
    if matches!(name, ".ctor" | ".cctor") || (name.split('.').all(is_identifier) && !RESERVED.contains(name)) {
        name.to_owned()
    } else {
        quoted(name, '\'')
    }
}

pub fn quoted(text: &str, quote: char) -> String {
    let mut result = String::from(quote);
    for each in text.chars() {
        match each {
            '\n' => result += "\\n",
            '\r' => result += "\\r",
            '\t' => result += "\\t",
            _ if each == quote || each == '\\' => result.extend(['\\', each]),
            _ if each.is_control() => result += &format!("\\{:03o}", u32::from(each)),
            _ => result.push(each),
        }
    }
    result.push(quote);
    result
}

/// Text with unpaired surrogates has no quoted form.
pub fn string(units: &[u16]) -> String {
    match String::from_utf16(units) {
        Ok(text) => quoted(&text, '"'),
        Err(_) => format!("bytearray {}", bytes(&units.iter().flat_map(|unit| unit.to_le_bytes()).collect::<Vec<_>>())),
    }
}

pub fn bytes(bytes: &[u8]) -> String {
    format!("({})", bytes.iter().map(|byte| format!("{byte:02x}")).collect::<Vec<_>>().join(" "))
}

/// The value of a literal field, or a parameter's default.
pub fn constant(constant: rows::Constant) -> Result<String> {
    let Some(element) = ElementType::from_code(constant.element_type as u8) else { return Ok("nullref".to_owned()) };
    let mut reader = Reader::new(constant.value, "a constant");
    let value = match element {
        ElementType::Bool => (reader.u8()? != 0).to_string(),
        ElementType::I8 => reader.i8()?.to_string(),
        ElementType::U8 => reader.u8()?.to_string(),
        ElementType::I16 => reader.i16()?.to_string(),
        ElementType::Char | ElementType::U16 => reader.u16()?.to_string(),
        ElementType::I32 => reader.i32()?.to_string(),
        ElementType::U32 => reader.u32()?.to_string(),
        ElementType::I64 => reader.i64()?.to_string(),
        ElementType::U64 => (reader.i64()? as u64).to_string(),
        // An integer here gives the bits.
        ElementType::F32 => format!("{:#010x}", reader.u32()?),
        ElementType::F64 => format!("{:#018x}", reader.i64()?),
        _ => return Ok(string(&reader.list(constant.value.len() as u32 / 2, Reader::u16)?)),
    };
    Ok(format!("{}({value})", element_name(element)))
}
