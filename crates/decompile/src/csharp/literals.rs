//! Constants.

use kiln_metadata::signature::ElementType;
use kiln_metadata::{Reader, rows};
use kiln_types::{Primitive, Ty};

use super::code::{Code, Precedence};
use super::scope::Scope;
use crate::error::Result;
use crate::numbers::{self, Class};

impl Scope {
    /// Unless it `is_exact`, the constant need only convert to `ty` by itself.
    pub fn integer(&self, bits: i64, ty: Ty, is_exact: bool) -> Code {
        let value = numbers::wrap(bits, ty);
        let plain = |suffix| signed(digits(value, ty) + suffix);
        match ty.primitive() {
            Some(Primitive::Bool) => Code::primary((value != 0).to_string()),
            Some(Primitive::Char) => Code::primary(quoted(&[value as u16], '\'')),
            Some(Primitive::I32 | Primitive::I64 | Primitive::U32 | Primitive::U64) => {
                let (least, greatest) = numbers::range(ty);
                match (ty.primitive(), numbers::value(value, ty)) {
                    (_, number) if number == greatest => Code::primary(self.ty(ty) + ".MaxValue"),
                    (_, number) if number == least && least != 0 => Code::primary(self.ty(ty) + ".MinValue"),
                    (Some(Primitive::U32), _) if is_exact => plain("u"),
                    (Some(Primitive::I64), _) if is_exact => plain("L"),
                    (Some(Primitive::U64), _) if is_exact => plain("UL"),
                    _ => plain(""),
                }
            }
            Some(Primitive::F32 | Primitive::F64) => self.float(bits as f64, ty),
            None if ty.is_enum() => self.enum_value(value, ty),
            None if value == 0 && !is_exact => Code::primary("null"),
            _ if i32::try_from(numbers::value(value, ty)).is_err() => {
                Code::primary(format!("unchecked({})", plain("").cast(&self.ty(ty))))
            }
            Some(_) if !is_exact => plain(""),
            _ => plain("").cast(&self.ty(ty)),
        }
    }

    fn enum_value(&self, value: i64, ty: Ty) -> Code {
        let members = ty.enum_members().unwrap_or_default();
        let members = members.iter().map(|&(name, bits)| (name, numbers::wrap(bits as i64, ty)));
        let named = |name| Code::primary(format!("{}.{}", self.qualifier(ty), self.identifier(name)));
        if let Some((name, _)) = members.clone().find(|&(_, bits)| bits == value) {
            return named(name);
        }
        let (mut rest, mut flags) = (value, Vec::new());
        for (name, bits) in members.filter(|(_, bits)| bits.count_ones() == 1) {
            flags.extend((rest & bits != 0).then(|| named(name)));
            rest &= !bits;
        }
        let union = flags.into_iter().reduce(|left, right| Code::binary(left, "|", Precedence::BitOr, right));
        let is_union = rest == 0 && ty.has_attribute("System", "FlagsAttribute");
        union.filter(|_| is_union).unwrap_or_else(|| signed(digits(value, ty)).cast(&self.ty(ty)))
    }

    pub fn float(&self, value: f64, ty: Ty) -> Code {
        let special = match value {
            f64::INFINITY => ".PositiveInfinity",
            f64::NEG_INFINITY => ".NegativeInfinity",
            _ if value.is_nan() => ".NaN",
            _ if ty.primitive() == Some(Primitive::F32) => return signed(format!("{:?}f", value as f32)),
            _ => return signed(format!("{value:?}")),
        };
        Code::primary(self.ty(ty) + special)
    }

    /// The value of a constant field, or a parameter's default.
    pub fn constant(&self, constant: rows::Constant, ty: Ty) -> Result<Code> {
        let mut reader = Reader::new(constant.value, "a constant");
        let ty = ty.nullable_argument().or(ty.element()).unwrap_or(ty);
        let single = ty.universe().primitive(Primitive::F32);
        Ok(match ElementType::from_code(constant.element_type as u8) {
            None => Code::primary(if ty.is_reference() { "null" } else { "default" }),
            Some(ElementType::String) => {
                Code::primary(string(&reader.list(constant.value.len() as u32 / 2, Reader::u16)?))
            }
            Some(ElementType::F32) => self.float(reader.f32()?.into(), single),
            Some(ElementType::F64) => self.float(reader.f64()?, ty.universe().primitive(Primitive::F64)),
            Some(_) => {
                let bits = constant.value.iter().rev().fold(0, |bits, &byte| bits << 8 | i64::from(byte));
                let is_integer = numbers::class(ty) <= Class::Int64;
                self.integer(bits, if is_integer { ty } else { ty.universe().primitive(Primitive::I32) }, false)
            }
        })
    }
}

/// Masks read best in hexadecimal.
fn digits(value: i64, ty: Ty) -> String {
    let number = numbers::value(value, ty);
    let hexadecimal = format!("0x{number:X}");
    let is_mask = number > 255 && (hexadecimal.matches("00").count() > 1 || hexadecimal.contains("FF"));
    if is_mask && number % 1000 != 0 { hexadecimal } else { number.to_string() }
}

fn signed(text: String) -> Code {
    Code::new(if text.starts_with('-') { Precedence::Unary } else { Precedence::Primary }, text)
}

pub fn string(units: &[u16]) -> String {
    quoted(units, '"')
}

pub fn text(text: &str) -> String {
    string(&text.encode_utf16().collect::<Vec<_>>())
}

fn quoted(units: &[u16], quote: char) -> String {
    let mut text = String::from(quote);
    for &unit in units {
        match char::from_u32(unit.into()) {
            Some('\0') => text += "\\0",
            Some('\n') => text += "\\n",
            Some('\r') => text += "\\r",
            Some('\t') => text += "\\t",
            Some(each) if each == quote || each == '\\' => text.extend(['\\', each]),
            Some(each) if each == ' ' || each.is_ascii_graphic() || each.is_alphanumeric() => text.push(each),
            _ => text += &format!("\\u{unit:04X}"),
        }
    }
    text.push(quote);
    text
}
