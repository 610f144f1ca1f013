//! Signature blobs (II.23.2), parsed into trees whose leaves are tokens.

use crate::schema::CodedIndex;
use crate::{Cause, Reader, Result, Token};

/// How deeply types may nest in one signature. It bounds the recursion of whatever walks the tree.
pub const MAXIMUM_DEPTH: u32 = 128;
const MAXIMUM_RANK: u32 = 32;

const KIND_MASK: u8 = 0x0F;
pub(crate) const FIELD: u8 = 0x06;
const LOCALS: u8 = 0x07;
const PROPERTY: u8 = 0x08;
const INSTANTIATION: u8 = 0x0A;
pub(crate) const GENERIC: u8 = 0x10;
pub(crate) const HAS_THIS: u8 = 0x20;
pub(crate) const EXPLICIT_THIS: u8 = 0x40;
pub(crate) const SENTINEL: u8 = 0x41;
pub(crate) const UNMANAGED: u8 = 0x09;

/// The first bytes of the types that take more than one (II.23.1.16).
pub(crate) mod code {
    pub const POINTER: u8 = 0x0F;
    pub const BY_REF: u8 = 0x10;
    pub const VALUE_TYPE: u8 = 0x11;
    pub const CLASS: u8 = 0x12;
    pub const TYPE_PARAMETER: u8 = 0x13;
    pub const MULTI_ARRAY: u8 = 0x14;
    pub const INSTANCE: u8 = 0x15;
    pub const FUNCTION_POINTER: u8 = 0x1B;
    pub const ARRAY: u8 = 0x1D;
    pub const METHOD_PARAMETER: u8 = 0x1E;
    pub const REQUIRED: u8 = 0x1F;
    pub const OPTIONAL: u8 = 0x20;
    pub const PINNED: u8 = 0x45;
}

macro_rules! element_types {
    ($($name:ident = $code:literal),*) => {
        /// A type that a signature spells with one byte (II.23.1.16).
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum ElementType { $($name = $code),* }

        impl ElementType {
            pub fn from_code(code: u8) -> Option<Self> {
                match code {
                    $($code => Some(Self::$name),)*
                    _ => None,
                }
            }
        }
    };
}

element_types! {
    Void = 0x01, Bool = 0x02, Char = 0x03, I8 = 0x04, U8 = 0x05, I16 = 0x06, U16 = 0x07, I32 = 0x08, U32 = 0x09,
    I64 = 0x0A, U64 = 0x0B, F32 = 0x0C, F64 = 0x0D, String = 0x0E, TypedReference = 0x16, IntPtr = 0x18,
    UIntPtr = 0x19, Object = 0x1C
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Element(ElementType),
    /// A TypeDef, TypeRef or TypeSpec. With `arguments`, it is a generic definition to be instantiated over them.
    Named {
        token: Token,
        is_value_type: bool,
        arguments: Vec<Type>,
    },
    TypeParameter(u32),
    MethodParameter(u32),
    /// One dimension, counted from zero.
    Array(Box<Type>),
    /// The rank is from 1 to 32. Sizes and bounds may be given for fewer dimensions.
    MultiArray {
        element: Box<Type>,
        rank: u8,
        sizes: Vec<u32>,
        lower_bounds: Vec<i32>,
    },
    Pointer(Box<Type>),
    ByRef(Box<Type>),
    FunctionPointer(Box<MethodSignature>),
    Modified {
        modifier: Token,
        is_required: bool,
        inner: Box<Type>,
    },
    /// Belongs only at the top of a local's type, where modifiers may still precede it.
    Pinned(Box<Type>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct MethodSignature {
    pub convention: Convention,
    pub has_this: bool,
    /// The first of `parameters` is `this`.
    pub explicit_this: bool,
    pub generic_arity: u32,
    pub result: Type,
    pub parameters: Vec<Type>,
    /// At a vararg call site, the index of the first extra argument.
    pub sentinel: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Convention {
    Managed,
    C,
    StdCall,
    ThisCall,
    FastCall,
    VarArg,
    /// The platform's default, or what the result's modifiers say.
    Unmanaged = 9,
}

impl Convention {
    pub fn is_unmanaged(self) -> bool {
        !matches!(self, Self::Managed | Self::VarArg)
    }
}

/// Tells a MemberRef to a field from one to a method.
pub fn is_field(blob: &[u8]) -> bool {
    blob.first() == Some(&FIELD)
}

/// The signature of a MethodDef, a MemberRef or a `calli`.
pub fn method(blob: &[u8]) -> Result<MethodSignature> {
    read_method(&mut Reader::new(blob, "a method signature"), 0)
}

/// The type of a property, with the parameters of an indexer.
pub fn property(blob: &[u8]) -> Result<MethodSignature> {
    let mut reader = Reader::new(blob, "a property signature");
    match reader.u8()? {
        header if header & !HAS_THIS == PROPERTY => read_after_header(&mut reader, header & HAS_THIS, 0),
        header => Err(reader.at(0).invalid("kind of signature", header)),
    }
}

pub fn field(blob: &[u8]) -> Result<Type> {
    read_type(&mut after_kind(blob, FIELD, "a field signature")?, 0)
}

/// The type of a field, or the result and then the parameters of a method or property.
pub fn parts(blob: &[u8]) -> Result<Vec<Type>> {
    let signature = match blob.first() {
        Some(&FIELD) => return Ok(vec![field(blob)?]),
        Some(header) if header & KIND_MASK == PROPERTY => property(blob)?,
        _ => method(blob)?,
    };
    Ok([vec![signature.result], signature.parameters].concat())
}

pub fn locals(blob: &[u8]) -> Result<Vec<Type>> {
    read_types(&mut after_kind(blob, LOCALS, "a signature of locals")?, 0)
}

/// The type arguments of a MethodSpec.
pub fn instantiation(blob: &[u8]) -> Result<Vec<Type>> {
    read_types(&mut after_kind(blob, INSTANTIATION, "a method instantiation")?, 0)
}

pub fn type_spec(blob: &[u8]) -> Result<Type> {
    read_type(&mut Reader::new(blob, "a type signature"), 0)
}

fn after_kind<'a>(blob: &'a [u8], expected: u8, structure: &'static str) -> Result<Reader<'a>> {
    let mut reader = Reader::new(blob, structure);
    match reader.u8()? {
        kind if kind == expected => Ok(reader),
        kind => Err(reader.at(0).invalid("kind of signature", kind)),
    }
}

fn read_method(reader: &mut Reader, depth: u32) -> Result<MethodSignature> {
    let header = reader.u8()?;
    read_after_header(reader, header, depth)
}

fn read_after_header(reader: &mut Reader, header: u8, depth: u32) -> Result<MethodSignature> {
    let convention = match header & KIND_MASK {
        0x0 => Convention::Managed,
        0x1 => Convention::C,
        0x2 => Convention::StdCall,
        0x3 => Convention::ThisCall,
        0x4 => Convention::FastCall,
        0x5 => Convention::VarArg,
        UNMANAGED => Convention::Unmanaged,
        other => return Err(reader.invalid("calling convention", other)),
    };
    let generic_arity = if header & GENERIC != 0 { reader.compressed()? } else { 0 };
    if generic_arity > u16::MAX.into() {
        return Err(reader.invalid("number of type parameters", generic_arity));
    }
    let count = reader.compressed()?;
    let result = read_type(reader, depth)?;
    let (mut parameters, mut sentinel) = (Vec::new(), None);
    for _ in 0..count {
        if sentinel.is_none() && reader.eat(SENTINEL) {
            sentinel = Some(parameters.len());
        }
        parameters.push(read_type(reader, depth)?);
    }
    let (has_this, explicit_this) = (header & HAS_THIS != 0, header & EXPLICIT_THIS != 0);
    Ok(MethodSignature { convention, has_this, explicit_this, generic_arity, result, parameters, sentinel })
}

fn read_types(reader: &mut Reader, depth: u32) -> Result<Vec<Type>> {
    let count = reader.compressed()?;
    reader.list(count, |reader| read_type(reader, depth))
}

fn read_type(reader: &mut Reader, depth: u32) -> Result<Type> {
    if depth >= MAXIMUM_DEPTH {
        return Err(reader.error(Cause::TooDeep));
    }
    let inner = |reader: &mut Reader| read_type(reader, depth + 1).map(Box::new);
    let start = reader.clone();
    Ok(match reader.u8()? {
        code::POINTER => Type::Pointer(inner(reader)?),
        code::BY_REF => Type::ByRef(inner(reader)?),
        code @ (code::VALUE_TYPE | code::CLASS) => {
            Type::Named { token: read_token(reader)?, is_value_type: code == code::VALUE_TYPE, arguments: Vec::new() }
        }
        code::TYPE_PARAMETER => Type::TypeParameter(reader.compressed()?),
        code::MULTI_ARRAY => read_shape(inner(reader)?, reader)?,
        code::INSTANCE => read_instance(reader, depth + 1)?,
        code::FUNCTION_POINTER => Type::FunctionPointer(Box::new(read_method(reader, depth + 1)?)),
        code::ARRAY => Type::Array(inner(reader)?),
        code::METHOD_PARAMETER => Type::MethodParameter(reader.compressed()?),
        code @ (code::REQUIRED | code::OPTIONAL) => {
            Type::Modified { modifier: read_token(reader)?, is_required: code == code::REQUIRED, inner: inner(reader)? }
        }
        code::PINNED => Type::Pinned(inner(reader)?),
        code => Type::Element(ElementType::from_code(code).ok_or_else(|| start.invalid("element type", code))?),
    })
}

fn read_instance(reader: &mut Reader, depth: u32) -> Result<Type> {
    match read_type(reader, depth)? {
        Type::Named { token, is_value_type, arguments } if arguments.is_empty() => match read_types(reader, depth)? {
            arguments if arguments.is_empty() => Err(reader.error(Cause::Missing("type argument"))),
            arguments => Ok(Type::Named { token, is_value_type, arguments }),
        },
        _ => Err(reader.error(Cause::Missing("generic type to instantiate"))),
    }
}

fn read_shape(element: Box<Type>, reader: &mut Reader) -> Result<Type> {
    let rank = reader.compressed()?;
    if !(1..=MAXIMUM_RANK).contains(&rank) {
        return Err(reader.invalid("array rank", rank));
    }
    let size_count = reader.compressed()?;
    let sizes = reader.list(size_count, Reader::compressed)?;
    let bound_count = reader.compressed()?;
    let lower_bounds = reader.list(bound_count, Reader::compressed_signed)?;
    Ok(Type::MultiArray { element, rank: rank as u8, sizes, lower_bounds })
}

fn read_token(reader: &mut Reader) -> Result<Token> {
    let coded = reader.compressed()?;
    CodedIndex::TypeDefOrRef.decode(coded).ok_or_else(|| reader.invalid("type reference", coded))
}
