//! Arithmetic, comparisons and conversions.

use crate::datum::{Bytes, Datum};
use crate::machine::{Outcome, stop};
use kiln_abi::object_layout::ALIGNMENT;
use kiln_ir::Constant::{F32, F64, I32, I64};
use kiln_ir::{Binary, Condition, Constant, Conversion, Type, Unary, arithmetic};

pub(crate) fn integer(ty: Type, number: i64) -> Datum {
    Datum::Number(if ty == Type::I64 { I64(number) } else { I32(number as i32) })
}

/// A `float` is exact as a `double`.
pub(crate) fn float_of(value: &Datum) -> Outcome<f64> {
    match value.number()? {
        F32(bits) => Ok(f32::from_bits(bits).into()),
        F64(bits) => Ok(f64::from_bits(bits)),
        _ => stop("uses an integer as a float"),
    }
}

/// Rounding the `double` result of a basic operation on `float`s gives what the operation on `float`s does.
pub(crate) fn float(ty: Type, number: f64) -> Outcome<Datum> {
    if number.is_nan() {
        return stop("computes a NaN, whose bits depend on the processor");
    }
    Ok(Datum::Number(if ty == Type::F32 { F32((number as f32).to_bits()) } else { F64(number.to_bits()) }))
}

pub(crate) fn unary(op: Unary, ty: Type, x: &Datum) -> Outcome<Datum> {
    match op {
        Unary::Negate if ty.is_float() => float(ty, -float_of(x)?),
        Unary::Negate => Ok(integer(ty, x.integer()?.wrapping_neg())),
        Unary::Not => Ok(integer(ty, !x.integer()?)),
    }
}

pub(crate) fn binary(op: Binary, ty: Type, x: &Datum, y: &Datum) -> Outcome<Datum> {
    match (op, x, y) {
        (_, Datum::Aggregate(_), _) => stop("computes with vectors"),
        (Binary::Subtract, Datum::Address(first, a), Datum::Address(second, b)) if first == second => {
            Ok(Datum::i64(a.wrapping_sub(*b)))
        }
        (Binary::Subtract, Datum::Address(..), _) => x.plus(y.integer()?.wrapping_neg()),
        (Binary::Add, Datum::Address(..), _) => x.plus(y.integer()?),
        (Binary::Add, _, Datum::Address(..)) => y.plus(x.integer()?),
        // Code that aligns its accesses works whatever it finds here.
        (Binary::And, Datum::Address(_, offset), Datum::Number(I64(mask))) if (0..ALIGNMENT.into()).contains(mask) => {
            Ok(Datum::i64(offset & mask))
        }
        _ if ty.is_float() => {
            let (a, b) = (float_of(x)?, float_of(y)?);
            match op {
                Binary::Add => float(ty, a + b),
                Binary::Subtract => float(ty, a - b),
                Binary::Multiply => float(ty, a * b),
                Binary::Divide => float(ty, a / b),
                _ => float(ty, a % b),
            }
        }
        _ => match arithmetic::binary(op, ty, x.integer()?, y.integer()?) {
            Some(result) => Ok(integer(ty, result)),
            None => stop("throws"),
        },
    }
}

pub(crate) fn compare(condition: Condition, x: &Datum, y: &Datum) -> Outcome<Datum> {
    let is_equality = condition <= Condition::NotEqual;
    let order = match (x, y) {
        (Datum::Address(first, a), Datum::Address(second, b)) if first == second => Some(a.cmp(b)),
        (Datum::ThreadId, Datum::ThreadId) => Some(std::cmp::Ordering::Equal),
        (Datum::Address(..), Datum::Address(..)) if is_equality => None,
        (Datum::Address(..), _) if y.is_null() => Some(std::cmp::Ordering::Greater),
        (_, Datum::Address(..)) if x.is_null() => Some(std::cmp::Ordering::Less),
        _ => match arithmetic::order(condition, x.number()?, y.number()?) {
            Some(order) => order,
            None => return stop("compares numbers of different types"),
        },
    };
    Ok(Datum::bool(condition.holds_for(order)))
}

pub(crate) fn convert(conversion: Conversion, from: Type, to: Type, x: &Datum) -> Outcome<Datum> {
    let number: Constant = match (conversion, to) {
        (Conversion::Bitcast, _) => return Bytes::of(from, x)?.get(0, to),
        (Conversion::ResizeFloat, _) => return float(to, float_of(x)?),
        // Rust's casts saturate and turn NaN into 0, as these do.
        (Conversion::FloatToSigned, Type::I32) => I32(float_of(x)? as i32),
        (Conversion::FloatToSigned, _) => I64(float_of(x)? as i64),
        (Conversion::FloatToUnsigned, Type::I32) => I32(float_of(x)? as u32 as i32),
        (Conversion::FloatToUnsigned, _) => I64(float_of(x)? as u64 as i64),
        (Conversion::UnsignedToFloat, Type::F32) => F32((arithmetic::unsigned(from, x.integer()?) as f32).to_bits()),
        (Conversion::UnsignedToFloat, _) => F64((arithmetic::unsigned(from, x.integer()?) as f64).to_bits()),
        _ => match arithmetic::convert(conversion, to, x.number()?) {
            Some(number) => number,
            None => return stop("converts a number of another type"),
        },
    };
    Ok(Datum::Number(number))
}
