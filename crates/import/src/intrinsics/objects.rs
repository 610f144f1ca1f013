//! Objects, strings, enums, arrays and assemblies.

use super::{Call, Expansion};
use crate::emit::{Emitter, Typed};
use crate::failure::Result;
use kiln_ir::builtins::KEEP_ALIVE;
use kiln_ir::{Binary, Class, Condition, Op, Type, Value};
use kiln_types::{Primitive, Ty, TyKind};

pub(super) fn expand(out: &mut Emitter, call: Call) -> Expansion {
    let owner = call.method.owner();
    Ok(Some(match (owner.name(), call.name, call.values) {
        ("Object", ".ctor", _) => out.void(),
        ("Object", "GetType", &[object]) => {
            out.check_not_null(object);
            let declared = call.arguments[0].ty.filter(|&ty| Class::declared(ty).is_exact && ty.is_reference());
            match out.function.exact_class(object, owner).or(declared) {
                Some(ty) => out.descriptor(ty),
                None => out.descriptor_of(object),
            }
        }
        ("String", "get_Length", &[text]) => out.length(text)?,
        ("String", "get_Chars", &[text, index]) => {
            let index = out.checked_index(text, index)?;
            let first = out.instance_field_address(text, owner.field("_firstChar")?)?;
            let address = out.index(Type::U16, first, index);
            out.load(Type::U16, address)
        }
        ("Enum", "HasFlag", &[value, flag]) => match (out.function[value].op, out.function[flag].op) {
            (Op::Box(first), Op::Box(second)) if first == second => {
                let (value, flag) = (out.function[value].operands[0], out.function[flag].operands[0]);
                let common = out.binary(Binary::And, value, flag);
                out.compare(Condition::Equal, common, flag)
            }
            _ => return Ok(None),
        },
        ("Array", "GetLength", &[array, dimension]) => {
            match (call.arguments[0].ty.map(Ty::kind), out.function.integer(dimension)) {
                // A variable of rank 1 may hold a vector, which has no shape.
                (Some(TyKind::MultiArray(_, rank @ 2..)), Some(dimension)) if (0..rank.into()).contains(&dimension) => {
                    out.check_not_null(array);
                    out.dimension_length(array, dimension)
                }
                _ => return Ok(None),
            }
        }
        ("Array", "Copy", _) => return copy_vector(out, call),
        ("Assembly", "GetExecutingAssembly", []) => {
            let caller = out.descriptor(out.method.owner().definition());
            out.call_helper("AssemblyOf", &[], &[caller])?
        }
        ("MethodBase", "GetCurrentMethod", []) if out.method.is_emitted() => return Ok(out.dynamic_method()),
        ("MethodBase", "GetCurrentMethod", []) => {
            let handle = out.method_handle(out.method.uninstantiated())?;
            out.call_helper("CurrentMethod", &[], &[handle])?
        }
        ("Environment", "get_CurrentManagedThreadId", []) => out.constant(kiln_ir::Constant::ThreadId),
        ("GC", "KeepAlive", &[object]) => out.builtin(KEEP_ALIVE, Type::Void, &[object]),
        _ => return Ok(None),
    }))
}

/// A copy between two vectors of one value type, or of any references, never boxes.
fn copy_vector(out: &mut Emitter, call: Call) -> Expansion {
    let zero = out.i32(0);
    let (source, destination, operands) = match (call.arguments, call.values) {
        ([source, destination, _], &[from, to, length]) => (source, destination, [from, zero, to, zero, length]),
        ([source, _, destination, _, _], &[a, b, c, d, length]) => (source, destination, [a, b, c, d, length]),
        _ => return Ok(None),
    };
    let object = out.importer.universe.known.object;
    let element = |array: &Typed| match array.ty?.kind() {
        TyKind::Array(element) if element.is_reference() => Some(object),
        TyKind::Array(element) if element.is_value_type() => Some(element),
        _ => None,
    };
    match element(source) {
        Some(common) if element(destination) == Some(common) && out.ty(operands[4]) == Type::I32 => {
            out.call_helper("CopyVector", &[common], &operands).map(Some)
        }
        _ => Ok(None),
    }
}

pub(super) fn expand_runtime_helpers(out: &mut Emitter, call: Call) -> Expansion {
    Ok(Some(match (call.name, call.method.arguments(), call.values) {
        ("GetMethodTable", [], &[object]) => {
            out.check_not_null(object);
            out.descriptor_of(object)
        }
        ("IsReferenceOrContainsReferences", &[ty], []) => {
            let has_byrefs = ty.is_byref_like() && ty.layout()?.has_byrefs;
            out.bool(has_byrefs || !Type::of(ty)?.reference_offsets().is_empty())
        }
        ("IsBitwiseEquatable", &[ty], []) => out.bool(is_bitwise_equatable(ty)?),
        ("IsKnownConstant", _, _) => out.bool(false),
        ("EnumEquals", _, &[x, y]) => out.compare(Condition::Equal, x, y),
        ("EnumCompareTo", &[ty], &[x, y]) => compare_to(out, ty.underlying(), x, y)?,
        _ => return Ok(None),
    }))
}

/// Whether `Equals` means no more than equal bits.
fn is_bitwise_equatable(ty: Ty) -> Result<bool> {
    if let Some(primitive) = ty.underlying().primitive() {
        return Ok(!matches!(primitive, Primitive::F32 | Primitive::F64));
    }
    if ty.is("System.Text", "Rune") || !ty.is_value_type() {
        return Ok(ty.is_value_type());
    }
    let equatable = ty.universe().core_type("System.IEquatable`1")?.instantiate(&[ty])?;
    Ok(!ty.can_cast_to(equatable)? && ty.layout()?.repeat == 1 && ty.is_bitwise_comparable()?)
}

fn compare_to(out: &mut Emitter, ty: Ty, x: Value, y: Value) -> Result<Value> {
    let comparable = ty.universe().core_type("System.IComparable`1")?.instantiate(&[ty])?;
    let receiver = out.spill(Type::of(ty)?, x);
    out.call_constrained(ty, comparable.method("CompareTo")?, &[receiver.into(), Typed::new(y, ty)])
}
