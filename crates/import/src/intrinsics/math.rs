//! Numeric functions that are single instructions.

use super::{Call, Expansion};
use crate::emit::{Emitter, Integer};
use kiln_ir::{Binary, Builtin, Constant, Effects, Type};
use kiln_types::Primitive;

pub(super) fn expand(out: &mut Emitter, call: Call) -> Expansion {
    let Some(ty) = call.values.first().map(|&value| out.ty(value)) else { return Ok(None) };
    let result = crate::result_type(call.method)?;
    let name = match (call.name, call.values.len(), ty.is_float()) {
        ("Sqrt", 1, true) => "square_root",
        ("Abs", 1, true) => "absolute",
        ("Floor", 1, true) => "floor",
        ("Ceiling", 1, true) => "ceiling",
        ("Truncate", 1, true) => "truncate",
        ("Round", 1, true) => "round_to_even",
        ("FusedMultiplyAdd" | "MultiplyAddEstimate", 3, true) => "fused_multiply_add",
        ("ReciprocalEstimate" | "ReciprocalSqrtEstimate", 1, true) => {
            let root = Builtin::new("square_root", Effects::Pure);
            let divisor =
                if call.name == "ReciprocalEstimate" { call.values[0] } else { out.builtin(root, ty, call.values) };
            let one = out.constant(if ty == Type::F32 {
                Constant::F32(1f32.to_bits())
            } else {
                Constant::F64(1f64.to_bits())
            });
            return Ok(Some(out.binary(Binary::Divide, one, divisor)));
        }
        ("ConvertToIntegerNative", 1, true) => {
            let target = match call.method.arguments().first().and_then(|ty| ty.primitive()) {
                Some(Primitive::I8) => Integer::signed(8),
                Some(Primitive::U8) => Integer::unsigned(8),
                Some(Primitive::I16) => Integer::signed(16),
                Some(Primitive::U16 | Primitive::Char) => Integer::unsigned(16),
                Some(Primitive::I32) => Integer::signed(32),
                Some(Primitive::U32) => Integer::unsigned(32),
                Some(Primitive::I64 | Primitive::IntPtr) => Integer::signed(64),
                Some(Primitive::U64 | Primitive::UIntPtr) => Integer::unsigned(64),
                _ => return Ok(None),
            };
            return out.integer_from(call.values[0], target).map(Some);
        }
        _ if call.method.owner().name() != "BitOperations" || !ty.is_integer() => return Ok(None),
        ("LeadingZeroCount", 1, _) => "leading_zeros",
        ("TrailingZeroCount", 1, _) => "trailing_zeros",
        ("PopCount", 1, _) => "count_ones",
        ("Log2", 1, _) => "log2",
        _ => return Ok(None),
    };
    Ok(Some(out.builtin(Builtin::new(name, Effects::Pure), result, call.values)))
}
