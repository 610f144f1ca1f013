//! `System.Runtime.Intrinsics.X86`. A name means the same in every class and at both widths, so the rules name neither.

use super::super::{Call, Expansion};
use super::rules::Action::{self, Accessing, Custom, Function, Operator};
use super::rules::{ANY, FLOATS, INTEGERS, Operation, Rule, Table, check_range, pure};
use super::{memory, scalars};
use crate::emit::Emitter;
use crate::failure::unsupported;
use kiln_ir::Effects::{Ordered, Pure, Reads, Writes};
use kiln_ir::Lane::{F32, F64, I8, I16, I32, I64, U8, U16, U32, U64};
use kiln_ir::{Binary, Builtin, Type};
use kiln_types::{Processor, Ty};
use std::sync::LazyLock;

const X86_64: [&str; 3] = ["X86Base", "Sse", "Sse2"];
const X86_64_V3: [&str; 11] =
    ["Sse3", "Ssse3", "Sse41", "Sse42", "Popcnt", "Avx", "Avx2", "Fma", "Bmi1", "Bmi2", "Lzcnt"];

/// The instruction sets that some x86-64-v3 processors lack, each with the function that asks for it.
const OPTIONAL: [(&str, &str); 2] = [("Aes", "x86::has_aes"), ("Pclmulqdq", "x86::has_pclmul")];

/// Being ordered keeps them behind the question.
const CRYPTOGRAPHY: &[Rule] = &[
    ("Encrypt", "vv", ANY, Accessing("x86::vaesenc", Ordered)),
    ("EncryptLast", "vv", ANY, Accessing("x86::vaesenclast", Ordered)),
    ("Decrypt", "vv", ANY, Accessing("x86::vaesdec", Ordered)),
    ("DecryptLast", "vv", ANY, Accessing("x86::vaesdeclast", Ordered)),
    ("InverseMixColumns", "v", ANY, Accessing("x86::vaesimc", Ordered)),
    ("KeygenAssist", "vs", ANY, Accessing("x86::vaeskeygenassist", Ordered)),
    ("CarrylessMultiply", "vvs", ANY, Accessing("x86::vpclmulqdq", Ordered)),
];

const ARITHMETIC: &[Rule] = &[
    ("Add", "vv", ANY, Operator(Binary::Add)),
    ("Subtract", "vv", ANY, Operator(Binary::Subtract)),
    ("Multiply", "vv", &[I32], Function("x86::pmuldq<>")),
    ("Multiply", "vv", &[U32], Function("x86::pmuludq<>")),
    ("Multiply MultiplyLow", "vv", ANY, Operator(Binary::Multiply)),
    ("Divide", "vv", FLOATS, Operator(Binary::Divide)),
    ("AddSaturate", "vv", ANY, Function("simd::add_saturate")),
    ("SubtractSaturate", "vv", ANY, Function("simd::subtract_saturate")),
    ("Min", "vv", ANY, Function("simd::min_native")),
    ("Max", "vv", ANY, Function("simd::max_native")),
    ("Abs", "v", ANY, Function("simd::absolute")),
    ("Sqrt", "v", ANY, Function("simd::square_root")),
    ("Reciprocal", "v", ANY, Function("x86::rcpps<>")),
    ("ReciprocalSqrt", "v", ANY, Function("x86::rsqrtps<>")),
    ("Floor RoundToNegativeInfinity", "v", ANY, Function("simd::floor")),
    ("Ceiling RoundToPositiveInfinity", "v", ANY, Function("simd::ceiling")),
    ("RoundToZero", "v", ANY, Function("simd::truncate")),
    ("RoundToNearestInteger RoundCurrentDirection", "v", ANY, Function("simd::round_to_even")),
    ("MultiplyAdd", "vvv", ANY, Function("simd::multiply_add")),
    ("MultiplySubtract", "vvv", ANY, Function("x86::multiply_subtract")),
    ("MultiplyAddNegated", "vvv", ANY, Function("x86::multiply_add_negated")),
    ("MultiplySubtractNegated", "vvv", ANY, Function("x86::multiply_subtract_negated")),
    ("MultiplyAddSubtract", "vvv", ANY, Function("x86::multiply_add_subtract")),
    ("MultiplySubtractAdd", "vvv", ANY, Function("x86::multiply_subtract_add")),
    ("MultiplyHigh", "vv", &[I16], Function("x86::pmulhw<>")),
    ("MultiplyHigh", "vv", &[U16], Function("x86::pmulhuw<>")),
    ("MultiplyHighRoundScale", "vv", ANY, Function("x86::pmulhrsw<>")),
    ("MultiplyAddAdjacent", "vv", &[U8], Function("x86::pmaddubsw<>")),
    ("MultiplyAddAdjacent", "vv", &[I16], Function("x86::pmaddwd<>")),
    ("Average", "vv", &[U8], Function("x86::pavgb<>")),
    ("Average", "vv", &[U16], Function("x86::pavgw<>")),
    ("Sign", "vv", &[I8], Function("x86::psignb<>")),
    ("Sign", "vv", &[I16], Function("x86::psignw<>")),
    ("Sign", "vv", &[I32], Function("x86::psignd<>")),
    ("AddSubtract", "vv", &[F32], Function("x86::addsubps<>")),
    ("AddSubtract", "vv", &[F64], Function("x86::addsubpd<>")),
];

const ACROSS_LANES: &[Rule] = &[
    ("HorizontalAdd", "vv", &[I16], Function("x86::phaddw<>")),
    ("HorizontalAdd", "vv", &[I32], Function("x86::phaddd<>")),
    ("HorizontalAdd", "vv", &[F32], Function("x86::haddps<>")),
    ("HorizontalAdd", "vv", &[F64], Function("x86::haddpd<>")),
    ("HorizontalSubtract", "vv", &[I16], Function("x86::phsubw<>")),
    ("HorizontalSubtract", "vv", &[I32], Function("x86::phsubd<>")),
    ("HorizontalSubtract", "vv", &[F32], Function("x86::hsubps<>")),
    ("HorizontalSubtract", "vv", &[F64], Function("x86::hsubpd<>")),
    ("HorizontalAddSaturate", "vv", ANY, Function("x86::phaddsw<>")),
    ("HorizontalSubtractSaturate", "vv", ANY, Function("x86::phsubsw<>")),
    ("MinHorizontal", "v", ANY, Function("x86::phminposuw")),
    ("SumAbsoluteDifferences", "vv", ANY, Function("x86::psadbw<>")),
    ("MultipleSumAbsoluteDifferences", "vvs", ANY, Function("x86::mpsadbw<>")),
    ("DotProduct", "vvs", ANY, Function("x86::dot_product")),
];

const BITS: &[Rule] = &[
    ("And", "vv", ANY, Operator(Binary::And)),
    ("Or", "vv", ANY, Operator(Binary::Or)),
    ("Xor", "vv", ANY, Operator(Binary::Xor)),
    ("AndNot", "vv", ANY, Function("x86::not_and")),
    ("MoveMask", "v", ANY, Function("simd::sign_bits")),
    ("TestZ", "vv", ANY, Function("x86::test_z")),
    ("TestC", "vv", ANY, Function("x86::test_c")),
    ("TestNotZAndNotC", "vv", ANY, Function("x86::test_neither")),
    ("ShiftLeftLogical", "vs vv", ANY, Function("x86::shift_out_left")),
    ("ShiftRightLogical", "vs vv", ANY, Function("x86::shift_out_right")),
    ("ShiftRightArithmetic", "vs vv", ANY, Function("x86::shift_in_sign")),
    ("ShiftLeftLogicalVariable", "vv", &[I32, U32], Function("x86::psllvd<>")),
    ("ShiftLeftLogicalVariable", "vv", &[I64, U64], Function("x86::psllvq<>")),
    ("ShiftRightLogicalVariable", "vv", &[I32, U32], Function("x86::psrlvd<>")),
    ("ShiftRightLogicalVariable", "vv", &[I64, U64], Function("x86::psrlvq<>")),
    ("ShiftRightArithmeticVariable", "vv", ANY, Function("x86::psravd<>")),
];

const COMPARISONS: &[Rule] = &[
    ("CompareEqual", "vv", ANY, Function("simd::equal")),
    ("CompareNotEqual", "vv", ANY, Function("simd::not_equal")),
    ("CompareLessThan", "vv", ANY, Function("simd::less")),
    ("CompareLessThanOrEqual", "vv", ANY, Function("simd::less_or_equal")),
    ("CompareGreaterThan", "vv", ANY, Function("simd::greater")),
    ("CompareGreaterThanOrEqual", "vv", ANY, Function("simd::greater_or_equal")),
    ("CompareUnordered", "vv", ANY, Function("x86::unordered")),
    ("CompareNotLessThan", "vv", ANY, Custom(compare_in_mode::<5>)),
    ("CompareNotLessThanOrEqual", "vv", ANY, Custom(compare_in_mode::<6>)),
    ("CompareOrdered", "vv", ANY, Custom(compare_in_mode::<7>)),
    ("CompareNotGreaterThanOrEqual", "vv", ANY, Custom(compare_in_mode::<9>)),
    ("CompareNotGreaterThan", "vv", ANY, Custom(compare_in_mode::<10>)),
    ("Compare", "vvs", ANY, Custom(compare)),
];

const SHUFFLES: &[Rule] = &[
    ("Shuffle", "vv", ANY, Function("x86::pshufb<>")),
    ("Shuffle Permute", "vs vvs", &[F64], Function("x86::shuffle_groups<2>")),
    ("Shuffle Permute Permute4x64", "vs vvs", ANY, Function("x86::shuffle_groups<4>")),
    ("ShuffleLow", "vs", ANY, Function("x86::shuffle_words<0>")),
    ("ShuffleHigh", "vs", ANY, Function("x86::shuffle_words<1>")),
    ("Permute2x128", "vvs", ANY, Function("x86::permute_halves")),
    ("PermuteVar", "vv", ANY, Function("x86::permute_in_halves")),
    ("PermuteVar8x32", "vv", ANY, Function("simd::permute")),
    ("UnpackLow", "vv", ANY, Function("x86::unpack<0>")),
    ("UnpackHigh", "vv", ANY, Function("x86::unpack<1>")),
    ("AlignRight", "vvs", ANY, Function("x86::align_right")),
    ("ShiftLeftLogical128BitLane", "vs", ANY, Function("x86::shift_bytes_left")),
    ("ShiftRightLogical128BitLane", "vs", ANY, Function("x86::shift_bytes_right")),
    ("MoveAndDuplicate MoveLowAndDuplicate DuplicateEvenIndexed", "v", ANY, Function("x86::duplicate<0>")),
    ("MoveHighAndDuplicate DuplicateOddIndexed", "v", ANY, Function("x86::duplicate<1>")),
    ("MoveHighToLow", "vv", ANY, Function("x86::move_high_to_low")),
    ("MoveLowToHigh", "vv", ANY, Function("x86::move_low_to_high")),
    ("MoveScalar", "v vv", ANY, Function("x86::move_scalar")),
    ("Blend", "vvs", ANY, Function("x86::blend")),
    ("BlendVariable", "vvv", ANY, Function("x86::blend_by_signs")),
    ("Extract", "vs", ANY, Function("simd::element")),
    ("Insert", "vss", ANY, Function("x86::insert")),
    ("Insert", "vvs", ANY, Function("x86::insertps")),
    ("ExtractVector", "vs", ANY, Function("x86::extract_half<>")),
    ("InsertVector", "vvs", ANY, Function("x86::insert_half")),
    ("BroadcastScalarToVector", "v", ANY, Function("x86::broadcast_first<>")),
];

const CONVERSIONS: &[Rule] = &[
    ("PackSignedSaturate", "vv", &[I16], Function("x86::packsswb<>")),
    ("PackSignedSaturate", "vv", &[I32], Function("x86::packssdw<>")),
    ("PackUnsignedSaturate", "vv", &[I16], Function("x86::packuswb<>")),
    ("PackUnsignedSaturate", "vv", &[I32], Function("x86::packusdw<>")),
    ("ConvertToVectorInt16 ConvertToVectorInt32 ConvertToVectorInt64", "v", INTEGERS, Function("simd::convert<>")),
    ("ConvertToVectorSingle ConvertToVectorDouble", "v", ANY, Function("simd::convert<>")),
    ("ConvertToVectorInt32", "v", &[F32], Function("x86::cvtps2dq<>")),
    ("ConvertToVectorInt32", "v", &[F64], Function("x86::cvtpd2dq<>")),
    ("ConvertToVectorInt32WithTruncation", "v", ANY, Function("simd::to_int32_native<>")),
    ("ConvertToInt32 ConvertToUInt32 ConvertToInt64 ConvertToUInt64", "v", INTEGERS, Function("simd::element")),
    ("ConvertToInt32", "v", FLOATS, Function("x86::round_to_int32")),
    ("ConvertToInt64", "v", FLOATS, Function("x86::round_to_int64")),
    ("ConvertToInt32WithTruncation", "v", ANY, Function("x86::truncate_to_int32")),
    ("ConvertToInt64WithTruncation", "v", ANY, Function("x86::truncate_to_int64")),
    ("ConvertScalarToVectorInt32 ConvertScalarToVectorUInt32", "s", ANY, Function("simd::create<>")),
    ("ConvertScalarToVectorInt64 ConvertScalarToVectorUInt64", "s", ANY, Function("simd::create<>")),
    ("ConvertScalarToVectorSingle ConvertScalarToVectorDouble", "vs vv", ANY, Function("x86::convert_scalar")),
];

const MEMORY: &[Rule] = &[
    ("LoadVector LoadAlignedVector LoadAlignedVectorNonTemporal LoadDquVector", "p", ANY, Custom(memory::load)),
    ("Store StoreAligned StoreAlignedNonTemporal StoreNonTemporal", "pv ps", ANY, Custom(memory::store_to)),
    ("ConvertToVectorInt16 ConvertToVectorInt32 ConvertToVectorInt64", "p", ANY, Custom(memory::load_extending)),
    ("LoadScalarVector", "p", ANY, Accessing("x86::load_scalar<>", Reads)),
    ("BroadcastScalarToVector LoadAndDuplicateToVector", "p", ANY, Accessing("x86::load_broadcast<>", Reads)),
    ("BroadcastVectorToVector", "p", ANY, Accessing("x86::load_twice<>", Reads)),
    ("LoadLow", "vp", ANY, Accessing("x86::load_half<0>", Reads)),
    ("LoadHigh", "vp", ANY, Accessing("x86::load_half<1>", Reads)),
    ("StoreLow", "pv", ANY, Accessing("x86::store_half<0>", Writes)),
    ("StoreHigh", "pv", ANY, Accessing("x86::store_half<1>", Writes)),
    ("StoreScalar", "pv", ANY, Accessing("x86::store_scalar", Writes)),
    ("MaskMove", "vvp", ANY, Accessing("x86::maskmovdqu", Writes)),
    ("MaskLoad MaskStore", "pv pvv", ANY, Custom(memory::access_masked)),
    ("GatherVector GatherMaskVector", "pvs vpvvs", ANY, Custom(memory::gather)),
];

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    Table::new(&[
        ARITHMETIC,
        ACROSS_LANES,
        BITS,
        COMPARISONS,
        SHUFFLES,
        CONVERSIONS,
        MEMORY,
        CRYPTOGRAPHY,
        scalars::RULES,
    ])
});

/// The classes for wider vectors are nested like `X64`, but are instruction sets of their own.
fn instruction_set(class: Ty) -> &'static str {
    class.declaring_type().filter(|_| class.name() == "X64").unwrap_or(class).name()
}

pub(super) fn is_supported(class: Ty, processor: Processor) -> bool {
    let name = instruction_set(class);
    match processor {
        Processor::X64 => X86_64.contains(&name),
        Processor::X64V3 => {
            X86_64.contains(&name) || X86_64_V3.contains(&name) || OPTIONAL.iter().any(|set| set.0 == name)
        }
        Processor::Arm64 => false,
    }
}

pub(super) fn expand(out: &mut Emitter, call: Call) -> Expansion {
    let is_present = match OPTIONAL.iter().find(|set| set.0 == instruction_set(call.method.owner())) {
        Some(&(_, question)) => out.builtin(Builtin::new(question, Pure), Type::I32, &[]),
        None => out.bool(true),
    };
    if call.name == "get_IsSupported" {
        return Ok(Some(is_present));
    }
    if out.function.integer(is_present).is_none() {
        let is_absent = out.is_zero(is_present);
        out.when(is_absent, |out| out.throw_with("ThrowPlatformNotSupported", &[]))?;
    }
    match call.name {
        "CpuId" => return Ok(None),
        "DivRem" => return scalars::divide_wide(out, call),
        _ => {}
    }
    let name = call.name.replace("Vector128", "Vector").replace("Vector256", "Vector");
    if let Some(operation) = Operation::of(call)? {
        if let Some(action) = TABLE.find(&name, &operation) {
            return action.apply(out, &operation);
        }
        if let Some(result) = on_first_lane(out, &name, &operation)? {
            return Ok(Some(result));
        }
    }
    // The IL of an intrinsic only calls itself.
    unsupported(format!("the intrinsic {}", call.method))
}

/// The `Scalar` form of an operation, which takes its other lanes from the first operand, or compares to a `bool`.
fn on_first_lane(out: &mut Emitter, name: &str, operation: &Operation) -> Expansion {
    let on_vectors = |name: &str| -> Option<(Action, Operation)> {
        let mut whole = operation.clone();
        whole.result = operation.subject;
        let tail = (!whole.values.is_empty()).then(|| whole.tail());
        [Some(whole), tail].into_iter().flatten().find_map(|form| Some((TABLE.find(name, &form)?, form)))
    };
    let is_test = operation.result == Type::I32;
    let name = if is_test { name.replace("Unordered", "").replace("Ordered", "") } else { name.into() };
    let found = name.contains("Scalar").then(|| on_vectors(&name.replace("Scalar", ""))).flatten();
    let Some((action, form)) = found else { return Ok(None) };
    let Some(lanes) = action.apply(out, &form)? else { return Ok(None) };
    if !is_test {
        return Ok(Some(pure(out, "x86::move_scalar", operation.result, &[operation.values[0], lanes])));
    }
    let (signs, first) = (pure(out, "simd::sign_bits", Type::I32, &[lanes]), out.i32(1));
    Ok(Some(out.binary(Binary::And, signs, first)))
}

/// The mode is a `FloatComparisonMode`.
fn compare_in_mode<const MODE: i32>(out: &mut Emitter, &Operation { values, result, .. }: &Operation) -> Expansion {
    let mode = out.i32(MODE);
    Ok(Some(pure(out, "x86::compare", result, &[values[0], values[1], mode])))
}

fn compare(out: &mut Emitter, &Operation { values, result, .. }: &Operation) -> Expansion {
    check_range(out, values[2], 32)?;
    Ok(Some(pure(out, "x86::compare", result, values)))
}
