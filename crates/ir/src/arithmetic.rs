//! What operations give for constants. An integer of either width is passed sign-extended.

use crate::{Binary, Condition, Constant, Conversion, Overflow, Type};
use std::cmp::Ordering;

pub fn unsigned(ty: Type, number: i64) -> u64 {
    if ty == Type::I32 { (number as u32).into() } else { number as u64 }
}

/// `None` for a division that traps, which a check before it makes unreachable.
pub fn binary(op: Binary, ty: Type, a: i64, b: i64) -> Option<i64> {
    let count = b as u32 & (ty.size() * 8 - 1);
    Some(match op {
        Binary::Add => a.wrapping_add(b),
        Binary::Subtract => a.wrapping_sub(b),
        Binary::Multiply => a.wrapping_mul(b),
        Binary::Divide => a.checked_div(b)?,
        Binary::Remainder => a.checked_rem(b)?,
        Binary::DivideUnsigned => unsigned(ty, a).checked_div(unsigned(ty, b))? as i64,
        Binary::RemainderUnsigned => unsigned(ty, a).checked_rem(unsigned(ty, b))? as i64,
        Binary::And => a & b,
        Binary::Or => a | b,
        Binary::Xor => a ^ b,
        Binary::ShiftLeft => a << count,
        Binary::ShiftRight => a >> count,
        Binary::ShiftRightUnsigned => (unsigned(ty, a) >> count) as i64,
    })
}

/// The outer `None` means that the order is not known before linking.
pub fn order(condition: Condition, left: Constant, right: Constant) -> Option<Option<Ordering>> {
    let integers = |a: i64, b: i64| Some(if condition.is_un() { (a as u64).cmp(&(b as u64)) } else { a.cmp(&b) });
    Some(match (left, right) {
        (Constant::I32(a), Constant::I32(b)) => integers(a.into(), b.into()),
        (Constant::I64(a), Constant::I64(b)) => integers(a, b),
        (Constant::F32(a), Constant::F32(b)) => f32::from_bits(a).partial_cmp(&f32::from_bits(b)),
        (Constant::F64(a), Constant::F64(b)) => f64::from_bits(a).partial_cmp(&f64::from_bits(b)),
        _ if left == right => Some(Ordering::Equal),
        (Constant::ThreadId, _) | (_, Constant::ThreadId) => return None,
        _ if right.is_zero() && (condition.is_un() || condition <= Condition::NotEqual) => Some(Ordering::Greater),
        _ if condition <= Condition::NotEqual && (left.ty() == Type::Ref || left.is_zero()) => Some(Ordering::Less),
        _ => return None,
    })
}

pub fn convert(conversion: Conversion, ty: Type, x: Constant) -> Option<Constant> {
    use {Constant::*, Conversion::*};
    let float = |single: f32, double: f64| if ty == Type::F32 { F32(single.to_bits()) } else { F64(double.to_bits()) };
    Some(match (conversion, x) {
        (ToI8, I32(x)) => I32((x as i8).into()),
        (ToU8, I32(x)) => I32((x as u8).into()),
        (ToI16, I32(x)) => I32((x as i16).into()),
        (ToU16, I32(x)) => I32((x as u16).into()),
        (Truncate, I64(x)) => I32(x as i32),
        (SignExtend, I32(x)) => I64(x.into()),
        (ZeroExtend, I32(x)) => I64((x as u32).into()),
        (SignedToFloat, I32(x)) => float(x as f32, x.into()),
        (SignedToFloat, I64(x)) => float(x as f32, x as f64),
        (Bitcast, _) if x.is_zero() => Constant::zero(ty),
        (Bitcast, I32(x)) if ty == Type::F32 => F32(x as u32),
        (Bitcast, I64(x)) if ty == Type::F64 => F64(x as u64),
        (Bitcast, F32(x)) if ty == Type::I32 => I32(x as i32),
        (Bitcast, F64(x)) if ty == Type::I64 => I64(x as i64),
        _ => return None,
    })
}

pub fn overflows(op: Overflow, ty: Type, a: i64, b: i64) -> bool {
    let is_unsigned = matches!(op, Overflow::AddUnsigned | Overflow::SubtractUnsigned | Overflow::MultiplyUnsigned);
    let widen = |number: i64| if is_unsigned { i128::from(unsigned(ty, number)) } else { number.into() };
    let exact = match op {
        Overflow::Add | Overflow::AddUnsigned => widen(a).checked_add(widen(b)),
        Overflow::Subtract | Overflow::SubtractUnsigned => widen(a).checked_sub(widen(b)),
        Overflow::Multiply | Overflow::MultiplyUnsigned => widen(a).checked_mul(widen(b)),
    };
    let wrapped = exact.map(|exact| widen(if ty == Type::I32 { (exact as i32).into() } else { exact as i64 }));
    exact.is_none() || wrapped != exact
}
