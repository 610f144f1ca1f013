//! `Vector128`, `Vector256` and `Vector<T>`, which share their operations' names.

use super::super::{Call, Expansion};
use super::memory;
use super::rules::Action::{Custom, Function, Operator};
use super::rules::{
    ANY, FLOATS, INTEGERS, Operation, Rule, Table, check_range, complement, lane_count, operator, pure,
};
use crate::emit::Emitter;
use kiln_ir::Lane::{F32, I32, I64, U32, U64};
use kiln_ir::{Binary, Type};
use kiln_types::Processor;
use std::sync::LazyLock;

const LANES: &[Rule] = &[
    ("get_Zero", "", ANY, Custom(|out, operation| Ok(Some(out.zero(operation.result))))),
    ("get_One", "", ANY, Custom(one)),
    ("get_AllBitsSet", "", ANY, Function("simd::all_bits_set<>")),
    ("get_Indices", "", ANY, Function("simd::indices<>")),
    ("Create", "s", ANY, Function("simd::broadcast<>")),
    ("CreateScalar CreateScalarUnsafe", "s", ANY, Function("simd::create<>")),
    ("Create", "vv", ANY, Function("simd::join<>")),
    ("ToVector256 ToVector256Unsafe", "v", ANY, Function("simd::join<>")),
    ("GetLower", "v", ANY, Function("simd::lower<>")),
    ("GetUpper", "v", ANY, Function("simd::upper<>")),
    ("WithLower", "vv", ANY, Function("simd::with_lower")),
    ("WithUpper", "vv", ANY, Function("simd::with_upper")),
    ("ToScalar", "v", ANY, Function("simd::element")),
    ("GetElement", "vs", ANY, Custom(|out, operation| at_index(out, operation, "simd::element"))),
    ("WithElement", "vss", ANY, Custom(|out, operation| at_index(out, operation, "simd::with_element"))),
    ("Shuffle", "vv", ANY, Function("simd::shuffle")),
    ("ShuffleNative", "vv", ANY, Function("simd::shuffle_native")),
    ("Load LoadUnsafe LoadAligned LoadAlignedNonTemporal", "p ps", ANY, Custom(memory::load)),
    ("Store StoreUnsafe StoreAligned StoreAlignedNonTemporal", "vp vps", ANY, Custom(memory::store)),
];

const ARITHMETIC: &[Rule] = &[
    ("op_Addition Add", "vv", ANY, Operator(Binary::Add)),
    ("op_Subtraction Subtract", "vv", ANY, Operator(Binary::Subtract)),
    ("op_Multiply Multiply", "vv vs sv", ANY, Operator(Binary::Multiply)),
    ("op_Division Divide", "vv vs", FLOATS, Operator(Binary::Divide)),
    ("op_UnaryNegation Negate", "v", ANY, Function("simd::negate")),
    ("AddSaturate", "vv", INTEGERS, Function("simd::add_saturate")),
    ("SubtractSaturate", "vv", INTEGERS, Function("simd::subtract_saturate")),
    ("Abs", "v", ANY, Function("simd::absolute")),
    ("Min", "vv", ANY, Function("simd::min")),
    ("Max", "vv", ANY, Function("simd::max")),
    ("MinNative", "vv", ANY, Function("simd::min_native")),
    ("MaxNative", "vv", ANY, Function("simd::max_native")),
    ("Sqrt SquareRoot", "v", FLOATS, Function("simd::square_root")),
    ("Floor", "v", FLOATS, Function("simd::floor")),
    ("Ceiling", "v", FLOATS, Function("simd::ceiling")),
    ("Truncate", "v", FLOATS, Function("simd::truncate")),
    ("Round", "v", FLOATS, Function("simd::round_to_even")),
    ("FusedMultiplyAdd", "vvv", FLOATS, Function("simd::multiply_add")),
    ("MultiplyAddEstimate", "vvv", ANY, Custom(multiply_add)),
    ("Sum", "v", ANY, Function("simd::sum")),
    ("Dot", "vv", ANY, Function("simd::dot")),
];

const BITS: &[Rule] = &[
    ("op_BitwiseAnd BitwiseAnd", "vv", ANY, Operator(Binary::And)),
    ("op_BitwiseOr BitwiseOr", "vv", ANY, Operator(Binary::Or)),
    ("op_ExclusiveOr Xor", "vv", ANY, Operator(Binary::Xor)),
    ("op_OnesComplement OnesComplement", "v", ANY, Custom(|out, it| Ok(Some(complement(out, it.values[0]))))),
    ("AndNot", "vv", ANY, Function("simd::and_not")),
    ("ConditionalSelect", "vvv", ANY, Function("simd::select")),
    ("ExtractMostSignificantBits", "v", ANY, Function("simd::sign_bits")),
    ("op_LeftShift ShiftLeft", "vs", ANY, Function("simd::shift_left")),
    ("op_RightShift ShiftRightArithmetic", "vs", ANY, Function("simd::shift_right")),
    ("op_UnsignedRightShift ShiftRightLogical", "vs", ANY, Function("simd::shift_right_logical")),
];

const COMPARISONS: &[Rule] = &[
    ("Equals", "vv", ANY, Function("simd::equal")),
    ("op_Equality EqualsAll", "vv", ANY, Function("simd::all_equal")),
    ("op_Inequality", "vv", ANY, Function("simd::any_not_equal")),
    ("EqualsAny", "vv", ANY, Function("simd::any_equal")),
    ("LessThan", "vv", ANY, Function("simd::less")),
    ("LessThanAll", "vv", ANY, Function("simd::all_less")),
    ("LessThanAny", "vv", ANY, Function("simd::any_less")),
    ("LessThanOrEqual", "vv", ANY, Function("simd::less_or_equal")),
    ("LessThanOrEqualAll", "vv", ANY, Function("simd::all_less_or_equal")),
    ("LessThanOrEqualAny", "vv", ANY, Function("simd::any_less_or_equal")),
    ("GreaterThan", "vv", ANY, Function("simd::greater")),
    ("GreaterThanAll", "vv", ANY, Function("simd::all_greater")),
    ("GreaterThanAny", "vv", ANY, Function("simd::any_greater")),
    ("GreaterThanOrEqual", "vv", ANY, Function("simd::greater_or_equal")),
    ("GreaterThanOrEqualAll", "vv", ANY, Function("simd::all_greater_or_equal")),
    ("GreaterThanOrEqualAny", "vv", ANY, Function("simd::any_greater_or_equal")),
];

const CONVERSIONS: &[Rule] = &[
    ("ConvertToSingle ConvertToDouble", "v", &[I32, U32, I64, U64], Function("simd::convert<>")),
    ("ConvertToInt32 ConvertToUInt32 ConvertToInt64 ConvertToUInt64", "v", FLOATS, Function("simd::to_integer<>")),
    ("ConvertToInt32Native ConvertToInt64Native", "v", FLOATS, Function("simd::to_integer<>")),
    ("ConvertToUInt32Native ConvertToUInt64Native", "v", FLOATS, Function("simd::to_integer<>")),
    ("WidenLower", "v", ANY, Function("simd::widen_lower<>")),
    ("WidenUpper", "v", ANY, Function("simd::widen_upper<>")),
    ("NarrowWithSaturation", "vv", INTEGERS, Function("simd::narrow_saturate<>")),
    ("Narrow NarrowWithSaturation", "vv", ANY, Function("simd::narrow<>")),
];

const ON_X64: &[Rule] = &[
    ("ConvertToInt64Native", "v", FLOATS, Function("simd::to_int64_native<>")),
    ("ConvertToInt32Native", "v", &[F32], Function("simd::to_int32_native<>")),
];

const WITH_AVX2: &[Rule] =
    &[("ShiftLeft", "vv", &[U32], Function("x86::psllvd<>")), ("ShiftLeft", "vv", &[U64], Function("x86::psllvq<>"))];

const WITH_FMA: &[Rule] = &[("MultiplyAddEstimate", "vvv", FLOATS, Function("simd::multiply_add"))];

/// For each processor, its own rules and then the common ones.
static TABLES: LazyLock<[Table; 3]> = LazyLock::new(|| {
    Processor::ALL.map(|processor| {
        let own: &[&[Rule]] = match processor {
            Processor::X64 => &[ON_X64],
            Processor::X64V3 => &[ON_X64, WITH_AVX2, WITH_FMA],
            Processor::Arm64 => &[WITH_FMA],
        };
        Table::new(&[own, &[LANES, ARITHMETIC, BITS, COMPARISONS, CONVERSIONS]].concat())
    })
});

pub(super) fn expand(out: &mut Emitter, call: Call) -> Expansion {
    // A struct here is a `Vector64` or a `Vector512`, which only IL handles.
    let Some(operation) = Operation::of(call)?.filter(|operation| !matches!(operation.result, Type::Struct(_))) else {
        return Ok(None);
    };
    let Operation { values, result, subject, .. } = operation;
    Ok(match call.name {
        "get_Count" | "get_ElementCount" => {
            lane_count(Type::of(call.method.owner())?).map(|count| out.i32(count as i32))
        }
        // CoreCLR runs the IL of this one, whose exception names the index.
        "WithElement" if call.method.owner().namespace() == "System.Numerics" => None,
        "Create" if values.len() > 1 && subject == result => Some(pure(out, "simd::create<>", result, values)),
        name if (name.starts_with("As") || name == "op_Explicit") && operation.has_operands("v") => {
            Some(match result.size().cmp(&subject.size()) {
                std::cmp::Ordering::Less => pure(out, "simd::lower<>", result, values),
                std::cmp::Ordering::Equal => out.bitcast(result, values[0]),
                std::cmp::Ordering::Greater => pure(out, "simd::join<>", result, values),
            })
        }
        name => {
            let table = &TABLES[out.importer.universe.target().processor as usize];
            return table.find(name, &operation).map_or(Ok(None), |action| action.apply(out, &operation));
        }
    })
}

fn one(out: &mut Emitter, operation: &Operation) -> Expansion {
    let one = out.i32(1);
    Ok(Some(pure(out, "simd::broadcast<>", operation.result, &[one])))
}

fn multiply_add(out: &mut Emitter, &Operation { values, result, .. }: &Operation) -> Expansion {
    let product = operator(out, Binary::Multiply, result, values[0], values[1]);
    Ok(Some(operator(out, Binary::Add, result, product, values[2])))
}

fn at_index(out: &mut Emitter, operation: &Operation, name: &'static str) -> Expansion {
    let Some(count) = lane_count(operation.subject) else { return Ok(None) };
    check_range(out, operation.values[1], count)?;
    Ok(Some(pure(out, name, operation.result, operation.values)))
}
