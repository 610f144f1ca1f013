//! The operations on vectors that only move lanes, as code that fills tables has them.

use crate::datum::{Bytes, Datum};
use crate::machine::{Outcome, stop};
use crate::numbers::{float, float_of, integer};
use kiln_ir::{Constant, Lane, Type};

/// A builtin whose first operand has the type `vector`.
pub(crate) fn run(full_name: &str, vector: Type, ty: Type, operands: &[Datum]) -> Outcome<Datum> {
    let name = full_name.split_once('<').map_or(full_name, |(name, _)| name);
    let (Type::Vector(lane, _), [Datum::Aggregate(first), rest @ ..]) = (vector, operands) else {
        return stop(format!("calls {name}"));
    };
    let offset_of = |index: &Datum| index.integer().map(|index| (index as usize).wrapping_mul(lane.size().into()));
    match (name, rest) {
        ("simd::element", _) => first.get(rest.first().map_or(Ok(0), offset_of)?, storage_of(lane)),
        ("simd::with_element", [index, value]) => {
            let mut changed = first.clone();
            changed.set(offset_of(index)?, storage_of(lane), value).map(|()| Datum::Aggregate(changed))
        }
        ("simd::lower", []) => first.get(0, ty),
        ("simd::upper", []) => first.get(ty.size() as usize, ty),
        ("simd::join", _) => {
            let mut joined = Bytes::zeroed(ty.size() as usize);
            for (index, half) in operands.iter().enumerate() {
                joined.paste(index * first.data.len(), half.aggregate()?)?;
            }
            Ok(Datum::Aggregate(joined))
        }
        ("x86::truncate_to_int32" | "x86::truncate_to_int64", []) => {
            match float_of(&first.get(0, storage_of(lane))?)? {
                number if number.abs() <= i32::MAX.into() => Ok(integer(ty, number as i64)),
                _ => stop("converts a large float in the processor's own way"),
            }
        }
        _ => stop(format!("calls {name}")),
    }
}

fn storage_of(lane: Lane) -> Type {
    match lane {
        Lane::I8 => Type::I8,
        Lane::U8 => Type::U8,
        Lane::I16 => Type::I16,
        Lane::U16 => Type::U16,
        Lane::I32 | Lane::U32 => Type::I32,
        Lane::I64 | Lane::U64 => Type::I64,
        Lane::F32 => Type::F32,
        Lane::F64 => Type::F64,
    }
}

/// A vector that starts with `lanes`, and goes on with zeros or with the same again.
pub(crate) fn create(ty: Type, lanes: &[Datum], repeats: bool) -> Outcome<Datum> {
    let Type::Vector(lane, size) = ty else { return stop("computes with vectors") };
    let storage = storage_of(lane);
    let mut bytes = Bytes::zeroed(size.into());
    let count = if repeats { usize::MAX } else { lanes.len() };
    for (offset, value) in (0..size.into()).step_by(lane.size().into()).zip(lanes.iter().cycle().take(count)) {
        let value = match value.number()? {
            Constant::I32(number) if storage.is_float() => float(storage, number.into())?,
            Constant::I32(number) => integer(storage, number.into()),
            _ => value.clone(),
        };
        bytes.set(offset, storage, &value)?;
    }
    Ok(Datum::Aggregate(bytes))
}
