//! Numeric functions that are single instructions.

use super::{Call, Expansion, simd};
use crate::Linkage;
use crate::emit::Emitter;
use kiln_ir::{Binary, Builtin, Constant, Effects, Type};
use kiln_types::Processor;

pub(super) fn expand(out: &mut Emitter, call: Call) -> Expansion {
    let Some(ty) = call.values.first().map(|&value| out.ty(value)) else { return Ok(None) };
    let result = crate::result_type(call.method)?;
    let target = out.importer.universe.target();
    let has_estimates = ty == Type::F32 && !target.is_arm() && out.importer.settings.linkage != Linkage::Interpreted;
    let name = match (call.name, call.values.len(), ty.is_float()) {
        ("Sqrt", 1, true) => "square_root",
        ("Abs", 1, true) => "absolute",
        ("Floor", 1, true) => "floor",
        ("Ceiling", 1, true) => "ceiling",
        ("Truncate", 1, true) => "truncate",
        ("Round", 1, true) => "round_to_even",
        ("MultiplyAddEstimate", 3, true) if target.processor == Processor::X64 => {
            let product = out.binary(Binary::Multiply, call.values[0], call.values[1]);
            return Ok(Some(out.binary(Binary::Add, product, call.values[2])));
        }
        ("FusedMultiplyAdd" | "MultiplyAddEstimate", 3, true) => "fused_multiply_add",
        ("ReciprocalEstimate", 1, _) if has_estimates => return simd::estimate(out, call, "x86::rcpps<>"),
        ("ReciprocalSqrtEstimate", 1, _) if has_estimates => return simd::estimate(out, call, "x86::rsqrtps<>"),
        ("ReciprocalEstimate" | "ReciprocalSqrtEstimate", 1, true) => {
            let root = Builtin::new("square_root", Effects::Pure);
            let divisor =
                if call.name == "ReciprocalEstimate" { call.values[0] } else { out.builtin(root, ty, call.values) };
            let one = out.constant(Constant::F64(1f64.to_bits()));
            return Ok(Some(out.binary(Binary::Divide, one, divisor)));
        }
        ("ConvertToIntegerNative", 1, true) => return simd::convert_natively(out, call),
        _ if call.method.owner().name() != "BitOperations" || !ty.is_integer() => return Ok(None),
        ("LeadingZeroCount", 1, _) => "leading_zeros",
        ("TrailingZeroCount", 1, _) => "trailing_zeros",
        ("PopCount", 1, _) => "count_ones",
        ("Log2", 1, _) => "log2",
        _ => return Ok(None),
    };
    Ok(Some(out.builtin(Builtin::new(name, Effects::Pure), result, call.values)))
}
