//! Custom attributes and their argument blobs (ECMA-335 II.23.3).

use kiln_metadata::signature::ElementType;
use kiln_metadata::{Reader, Table, Token, rows};

use crate::{Assembly, Context, Method, Primitive, Result, Ty, TyKind};

const PROLOG: u16 = 1;
const NULL_STRING: u8 = 0xFF;
const NULL_ARRAY: u32 = u32::MAX;
const FIELD: u8 = 0x53;
const PROPERTY: u8 = 0x54;
const ARRAY_TAG: u8 = 0x1D;
const TYPE_TAG: u8 = 0x50;
const OBJECT_TAG: u8 = 0x51;
const ENUM_TAG: u8 = 0x55;
/// How deeply arrays of objects may hold each other.
const NESTING_LIMIT: u32 = 32;

#[derive(Clone, Copy, Debug)]
pub struct Attribute {
    assembly: Assembly,
    type_name: (&'static str, &'static str),
    constructor: Token,
    blob: &'static [u8],
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct AttributeArguments {
    pub fixed: Vec<AttributeValue>,
    pub named: Vec<(String, AttributeValue)>,
    /// The type of each named argument, and of each value that is passed as an `object`, in the order of the blob.
    pub tags: Vec<Ty>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum AttributeValue {
    Bool(bool),
    /// Also a character or an enum. A `ulong` keeps its bits.
    Integer(i64),
    Float(f64),
    String(Option<String>),
    Type(Option<Ty>),
    /// A null array is empty.
    Array(Vec<AttributeValue>),
}

impl Assembly {
    /// Rows too damaged to name their attribute are left out.
    pub fn attributes_of(self, parent: Token) -> impl Iterator<Item = Attribute> {
        let image = self.metadata();
        image.custom_attributes(parent).filter_map(move |row| {
            let rows::CustomAttribute { constructor, value, .. } = row.ok()?;
            let ty = if constructor.is(Table::MemberRef) {
                image.get::<rows::MemberRef>(constructor).ok()?.parent
            } else {
                image.method_owner(constructor).ok()?
            };
            Some(Attribute { assembly: self, type_name: self.type_name(ty).ok()?, constructor, blob: value })
        })
    }

    pub fn find_attribute(self, parent: u32, namespace: &str, name: &str) -> Option<Attribute> {
        self.attributes_of(Token(parent)).find(|attribute| attribute.type_name == (namespace, name))
    }
}

impl Attribute {
    /// The namespace and name.
    pub fn type_name(&self) -> (&'static str, &'static str) {
        self.type_name
    }

    pub fn constructor(&self) -> Result<Method> {
        self.assembly.resolve_method(self.constructor.0, Context::EMPTY)
    }

    pub fn arguments(&self) -> Result<AttributeArguments> {
        let parameters = &self.constructor()?.signature()?.parameters;
        if self.blob.is_empty() && parameters.is_empty() {
            return Ok(AttributeArguments::default());
        }
        let mut blob =
            Blob { assembly: self.assembly, reader: Reader::new(self.blob, "a custom attribute"), tags: Vec::new() };
        match blob.read(Reader::u16)? {
            PROLOG => {}
            other => return blob.invalid("prolog", other),
        }
        let fixed = parameters.iter().map(|&ty| blob.value(ty, 0)).collect::<Result<_>>()?;
        let named = (0..blob.read(Reader::u16)?).map(|_| blob.named_argument()).collect::<Result<_>>()?;
        Ok(AttributeArguments { fixed, named, tags: blob.tags })
    }
}

struct Blob {
    assembly: Assembly,
    reader: Reader<'static>,
    tags: Vec<Ty>,
}

impl Blob {
    fn read<T>(&mut self, read: impl FnOnce(&mut Reader<'static>) -> kiln_metadata::Result<T>) -> Result<T> {
        self.assembly.read(|_| read(&mut self.reader))
    }

    fn invalid<T>(&self, what: &'static str, value: impl Into<u64>) -> Result<T> {
        Err(self.assembly.malformed(self.reader.invalid(what, value)))
    }

    fn named_argument(&mut self) -> Result<(String, AttributeValue)> {
        match self.read(Reader::u8)? {
            FIELD | PROPERTY => {}
            other => return self.invalid("kind of named argument", other),
        }
        let ty = self.tagged_type()?;
        Ok((self.text()?.unwrap_or_default().to_owned(), self.value(ty, 0)?))
    }

    fn tagged_type(&mut self) -> Result<Ty> {
        let is_array = self.reader.eat(ARRAY_TAG);
        let universe = self.assembly.universe();
        let ty = match self.read(Reader::u8)? {
            TYPE_TAG => universe.known.system_type,
            OBJECT_TAG => universe.known.object,
            ENUM_TAG => self.assembly.resolve_type_name(self.text()?.unwrap_or_default())?,
            code => match ElementType::from_code(code) {
                Some(element) => universe.element_type(element),
                None => return self.invalid("type of argument", code),
            },
        };
        let ty = if is_array { ty.array() } else { ty };
        self.tags.push(ty);
        Ok(ty)
    }

    fn value(&mut self, ty: Ty, depth: u32) -> Result<AttributeValue> {
        let known = &ty.universe().known;
        if depth > NESTING_LIMIT {
            return self.invalid("depth of arguments", depth);
        }
        if let TyKind::Array(element) = ty.kind() {
            let count = Some(self.read(Reader::u32)?).filter(|&count| count != NULL_ARRAY).unwrap_or(0);
            return (0..count)
                .map(|_| self.value(element, depth + 1))
                .collect::<Result<_>>()
                .map(AttributeValue::Array);
        }
        Ok(match ty.underlying().primitive() {
            Some(Primitive::Bool) => AttributeValue::Bool(self.read(Reader::u8)? != 0),
            Some(Primitive::I8) => AttributeValue::Integer(self.read(Reader::i8)?.into()),
            Some(Primitive::U8) => AttributeValue::Integer(self.read(Reader::u8)?.into()),
            Some(Primitive::I16) => AttributeValue::Integer(self.read(Reader::i16)?.into()),
            Some(Primitive::U16 | Primitive::Char) => AttributeValue::Integer(self.read(Reader::u16)?.into()),
            Some(Primitive::I32) => AttributeValue::Integer(self.read(Reader::i32)?.into()),
            Some(Primitive::U32) => AttributeValue::Integer(self.read(Reader::u32)?.into()),
            Some(Primitive::I64 | Primitive::U64) => AttributeValue::Integer(self.read(Reader::i64)?),
            Some(Primitive::F32) => AttributeValue::Float(self.read(Reader::f32)?.into()),
            Some(Primitive::F64) => AttributeValue::Float(self.read(Reader::f64)?),
            None if ty == known.string => AttributeValue::String(self.text()?.map(str::to_owned)),
            None if ty == known.system_type => {
                AttributeValue::Type(self.text()?.map(|name| self.assembly.resolve_type_name(name)).transpose()?)
            }
            None if ty == known.object => {
                let actual = self.tagged_type()?;
                self.value(actual, depth + 1)?
            }
            _ => return Err(self.assembly.malformed(format_args!("an attribute cannot take a '{ty}'"))),
        })
    }

    fn text(&mut self) -> Result<Option<&'static str>> {
        if self.reader.eat(NULL_STRING) {
            return Ok(None);
        }
        let length = self.read(Reader::compressed)?;
        self.read(|reader| reader.text(length as usize)).map(Some)
    }
}
