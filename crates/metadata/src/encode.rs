//! Copies a signature (II.23.2) from one module to another, in which the same types have other tokens.

use crate::schema::CodedIndex;
use crate::signature::{self, Convention, MethodSignature, Type, code};
use crate::{Error, Token};

/// The signature of a field or method, with each token replaced by what `translate` gives for it.
pub fn translate_signature<E>(
    blob: &[u8],
    malformed: impl Fn(Error) -> E,
    translate: impl FnMut(Token) -> Result<Token, E>,
) -> Result<Vec<u8>, E> {
    let mut writer = Writer { bytes: Vec::with_capacity(blob.len()), translate };
    if signature::is_field(blob) {
        writer.wrapped(signature::FIELD, &signature::field(blob).map_err(malformed)?)?;
    } else {
        writer.method(&signature::method(blob).map_err(malformed)?)?;
    }
    Ok(writer.bytes)
}

/// `number` must be below 2^29.
pub(crate) fn push_compressed(bytes: &mut Vec<u8>, number: u32) {
    let bits = [7, 14].into_iter().find(|bits| number < 1 << bits);
    push_in_bits(bytes, number, bits.unwrap_or(29));
}

fn push_compressed_signed(bytes: &mut Vec<u8>, number: i32) {
    let bits = [7, 14].into_iter().find(|bits| matches!(number >> (bits - 1), 0 | -1)).unwrap_or(29);
    push_in_bits(bytes, number.rotate_left(1).cast_unsigned() & ((1 << bits) - 1), bits);
}

fn push_in_bits(bytes: &mut Vec<u8>, number: u32, bits: u32) {
    match bits {
        7 => bytes.push(number as u8),
        14 => bytes.extend((number as u16 | 0x8000).to_be_bytes()),
        _ => bytes.extend((number | 0xC000_0000).to_be_bytes()),
    }
}

struct Writer<F> {
    bytes: Vec<u8>,
    translate: F,
}

impl<E, F: FnMut(Token) -> Result<Token, E>> Writer<F> {
    fn method(&mut self, tree: &MethodSignature) -> Result<(), E> {
        let convention = match tree.convention {
            Convention::Unmanaged => signature::UNMANAGED,
            listed => listed as u8,
        };
        let is_generic = tree.generic_arity > 0;
        let flags = [
            (is_generic, signature::GENERIC),
            (tree.has_this, signature::HAS_THIS),
            (tree.explicit_this, signature::EXPLICIT_THIS),
        ];
        self.bytes.push(flags.iter().filter(|(is_set, _)| *is_set).fold(convention, |header, (_, flag)| header | flag));
        if is_generic {
            self.number(tree.generic_arity);
        }
        self.number(tree.parameters.len() as u32);
        self.ty(&tree.result)?;
        for (index, parameter) in tree.parameters.iter().enumerate() {
            if tree.sentinel == Some(index) {
                self.bytes.push(signature::SENTINEL);
            }
            self.ty(parameter)?;
        }
        Ok(())
    }

    fn ty(&mut self, tree: &Type) -> Result<(), E> {
        match *tree {
            Type::Element(element) => self.bytes.push(element as u8),
            Type::Named { token, is_value_type, ref arguments } => {
                if !arguments.is_empty() {
                    self.bytes.push(code::INSTANCE);
                }
                self.token(if is_value_type { code::VALUE_TYPE } else { code::CLASS }, token)?;
                if !arguments.is_empty() {
                    self.number(arguments.len() as u32);
                }
                arguments.iter().try_for_each(|argument| self.ty(argument))?;
            }
            Type::TypeParameter(position) => self.tagged(code::TYPE_PARAMETER, position),
            Type::MethodParameter(position) => self.tagged(code::METHOD_PARAMETER, position),
            Type::Array(ref element) => self.wrapped(code::ARRAY, element)?,
            Type::MultiArray { ref element, rank, ref sizes, ref lower_bounds } => {
                self.wrapped(code::MULTI_ARRAY, element)?;
                self.tagged(rank, sizes.len() as u32);
                sizes.iter().for_each(|&size| self.number(size));
                self.number(lower_bounds.len() as u32);
                lower_bounds.iter().for_each(|&bound| push_compressed_signed(&mut self.bytes, bound));
            }
            Type::Pointer(ref element) => self.wrapped(code::POINTER, element)?,
            Type::ByRef(ref element) => self.wrapped(code::BY_REF, element)?,
            Type::FunctionPointer(ref signature) => {
                self.bytes.push(code::FUNCTION_POINTER);
                self.method(signature)?;
            }
            Type::Modified { modifier, is_required, ref inner } => {
                self.token(if is_required { code::REQUIRED } else { code::OPTIONAL }, modifier)?;
                self.ty(inner)?;
            }
            Type::Pinned(ref inner) => self.wrapped(code::PINNED, inner)?,
        }
        Ok(())
    }

    fn wrapped(&mut self, code: u8, inner: &Type) -> Result<(), E> {
        self.bytes.push(code);
        self.ty(inner)
    }

    fn token(&mut self, code: u8, token: Token) -> Result<(), E> {
        let translated = (self.translate)(token)?;
        self.tagged(code, CodedIndex::TypeDefOrRef.encode(translated).unwrap_or_default());
        Ok(())
    }

    fn tagged(&mut self, code: u8, number: u32) {
        self.bytes.push(code);
        self.number(number);
    }

    fn number(&mut self, number: u32) {
        push_compressed(&mut self.bytes, number);
    }
}
