//! The x86 instructions on scalars.

use super::super::{Call, Expansion};
use super::rules::Action::{Accessing, Custom, Function};
use super::rules::{ANY, Operation, Rule, function, pure};
use crate::Linkage;
use crate::emit::{Emitter, Integer};
use crate::failure::Result;
use kiln_ir::{Binary, Builtin, Condition, Constant, Effects, Helper, Lane, Op, Type, Value};
use kiln_types::Primitive;

pub(super) const RULES: &[Rule] = &[
    ("LeadingZeroCount", "s", ANY, Custom(|out, operation| count(out, operation, "leading_zeros"))),
    ("TrailingZeroCount BitScanForward", "s", ANY, Custom(|out, operation| count(out, operation, "trailing_zeros"))),
    ("BitScanReverse", "s", ANY, Custom(|out, operation| count(out, operation, "log2"))),
    ("PopCount", "s", ANY, Custom(|out, operation| count(out, operation, "count_ones"))),
    ("AndNot", "ss", ANY, Function("x86::andn")),
    ("BitFieldExtract", "ss sss", ANY, Function("x86::bextr")),
    ("ExtractLowestSetBit", "s", ANY, Function("x86::blsi")),
    ("GetMaskUpToLowestSetBit", "s", ANY, Function("x86::blsmsk")),
    ("ResetLowestSetBit", "s", ANY, Function("x86::blsr")),
    ("ZeroHighBits", "ss", ANY, Function("x86::bzhi")),
    ("ParallelBitDeposit", "ss", ANY, Function("x86::pdep")),
    ("ParallelBitExtract", "ss", ANY, Function("x86::pext")),
    ("MultiplyNoFlags", "ss ssp", ANY, Custom(multiply_wide)),
    ("Crc32", "ss", ANY, Custom(crc32)),
    ("Prefetch0", "p", ANY, Custom(|out, operation| prefetch(out, operation, "x86::prefetch<3>"))),
    ("Prefetch1", "p", ANY, Custom(|out, operation| prefetch(out, operation, "x86::prefetch<2>"))),
    ("Prefetch2", "p", ANY, Custom(|out, operation| prefetch(out, operation, "x86::prefetch<1>"))),
    ("PrefetchNonTemporal", "p", ANY, Custom(|out, operation| prefetch(out, operation, "x86::prefetch<0>"))),
    ("StoreFence", "", ANY, Accessing("x86::sfence", Effects::Writes)),
    ("LoadFence", "", ANY, Accessing("x86::lfence", Effects::Writes)),
    ("MemoryFence", "", ANY, Accessing("x86::mfence", Effects::Writes)),
    ("Pause", "", ANY, Accessing("x86::pause", Effects::Writes)),
    ("__cpuidex", "pss", ANY, Accessing("x86::cpuid", Effects::Writes)),
];

fn count(out: &mut Emitter, operation: &Operation, name: &'static str) -> Expansion {
    let count = pure(out, name, Type::I32, operation.values);
    out.convert_implicitly(count, operation.result).map(Some)
}

fn multiply_wide(out: &mut Emitter, &Operation { values, result, .. }: &Operation) -> Expansion {
    if let Some(&pointer) = values.get(2) {
        let (address, low) = (out.dereference(pointer)?, out.binary(Binary::Multiply, values[0], values[1]));
        out.store(result, address, low);
    }
    Ok(Some(pure(out, "x86::multiply_high", result, &values[..2])))
}

fn crc32(out: &mut Emitter, operation: &Operation) -> Expansion {
    let name = match Type::of(operation.parameters[1])? {
        Type::U8 => "x86::crc32_byte",
        Type::U16 => "x86::crc32_word",
        _ => "x86::crc32",
    };
    Ok(Some(pure(out, name, operation.result, operation.values)))
}

/// Any address is allowed, null included.
fn prefetch(out: &mut Emitter, operation: &Operation, name: &'static str) -> Expansion {
    Ok(Some(function(out, name, Effects::Ordered, Type::Void, operation.values)))
}

/// `[low, high, divisor]` CoreCLR turns the instruction's fault into an exception.
pub(super) fn divide_wide(out: &mut Emitter, call: Call) -> Expansion {
    let (&[low, high, divisor], signature) = (call.values, call.method.signature()?) else { return Ok(None) };
    let is_not_zero = out.is_not_zero(divisor);
    out.check(is_not_zero, Helper::DivideByZero);
    let (fits, divide) = match signature.parameters[2].primitive() {
        Some(Primitive::U32 | Primitive::U64 | Primitive::UIntPtr) => {
            (out.compare(Condition::LessUn, high, divisor), "x86::divide_wide")
        }
        _ => (pure(out, "x86::signed_quotient_fits", Type::I32, call.values), "x86::divide_wide_signed"),
    };
    out.check(fits, Helper::Overflow);
    let ty = out.ty(low);
    let quotient = out.builtin(Builtin::new(divide, Effects::Ordered), ty, call.values);
    let product = out.binary(Binary::Multiply, quotient, divisor);
    let remainder = out.binary(Binary::Subtract, low, product);
    out.make_struct(signature.result, &[("Item1", quotient), ("Item2", remainder)]).map(Some)
}

/// `ConvertToIntegerNative`: the instruction's own result, where the processor has one for the type.
pub(crate) fn convert_natively(out: &mut Emitter, call: Call) -> Expansion {
    let Some(&target) = call.method.arguments().first() else { return Ok(None) };
    let (name, storage) = match target.primitive() {
        Some(Primitive::U32) => return out.integer_from(call.values[0], Integer::unsigned(32)).map(Some),
        Some(Primitive::U64 | Primitive::UIntPtr) => {
            return out.integer_from(call.values[0], Integer::unsigned(64)).map(Some);
        }
        Some(Primitive::I64 | Primitive::IntPtr) => ("x86::truncate_to_int64", Type::I64),
        Some(_) => ("x86::truncate_to_int32", Type::of(target)?),
        None => return Ok(None),
    };
    let integer = if out.importer.universe.target().is_arm() {
        out.integer_from(call.values[0], Integer::signed(if storage == Type::I64 { 64 } else { 32 }))?
    } else if out.importer.settings.linkage == Linkage::Interpreted {
        truncate_in_software(out, call.values[0], storage.widened())?
    } else {
        let vector = in_first_lane(out, call.values[0]);
        pure(out, name, storage.widened(), &[vector])
    };
    Ok(Some(out.narrow(storage, integer)))
}

/// The instruction gives the least integer for whatever does not fit. Saturating does so only at the low end.
fn truncate_in_software(out: &mut Emitter, float: Value, ty: Type) -> Result<Value> {
    let (target, limit, least) = match ty {
        Type::I32 => (Integer::signed(32), -f64::from(i32::MIN), out.i32(i32::MIN)),
        _ => (Integer::signed(64), -(i64::MIN as f64), out.i64(i64::MIN)),
    };
    let (wide, limit) = (out.convert_implicitly(float, Type::F64)?, out.constant(Constant::F64(limit.to_bits())));
    let operands = [out.compare(Condition::Less, wide, limit), out.integer_from(wide, target)?, least];
    Ok(out.emit(Op::Select, ty, &operands))
}

/// One of the approximate functions of a `float`.
pub(crate) fn estimate(out: &mut Emitter, call: Call, instruction: &'static str) -> Expansion {
    let vector = in_first_lane(out, call.values[0]);
    let estimates = pure(out, instruction, Type::Vector(Lane::F32, 16), &[vector]);
    Ok(Some(pure(out, "simd::element", Type::F32, &[estimates])))
}

fn in_first_lane(out: &mut Emitter, float: Value) -> Value {
    let lane = if out.ty(float) == Type::F32 { Lane::F32 } else { Lane::F64 };
    pure(out, "simd::create<>", Type::Vector(lane, 16), &[float])
}
