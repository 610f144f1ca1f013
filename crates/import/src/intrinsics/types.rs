//! Questions about types that are known at compile time.

use super::{Call, Expansion};
use crate::emit::Emitter;
use kiln_ir::{Condition, Op, Type};
use kiln_types::{Primitive, Ty, TyKind};

pub(super) fn expand(out: &mut Emitter, call: Call) -> Expansion {
    let runtime_type = out.importer.universe.known.runtime_type;
    match (call.name, call.values) {
        ("GetTypeFromHandle", &[handle]) => {
            let Type::Struct(handle_type) = out.ty(handle) else { return Ok(None) };
            return Ok(Some(out.extract(handle, handle_type.field("m_type")?)));
        }
        // Only other kinds of `Type` can be equal without being the same object.
        ("op_Equality" | "op_Inequality", &[x, y]) => {
            let is_plain = |value| {
                matches!(out.function[value as kiln_ir::Value].op, Op::DescriptorOf | Op::Constant(_))
                    || out.function.exact_class(value, runtime_type) == Some(runtime_type)
            };
            let condition = if call.name == "op_Equality" { Condition::Equal } else { Condition::NotEqual };
            return Ok((is_plain(x) || is_plain(y)).then(|| out.compare(condition, x, y)));
        }
        _ => {}
    }
    let types: Option<Vec<Ty>> = call.values.iter().map(|&value| out.constant_type(value)).collect();
    let Some(types) = types.filter(|types| types.iter().all(|ty| !ty.is_open())) else { return Ok(None) };
    Ok(Some(match (call.name, &types[..]) {
        ("get_IsValueType" | "IsValueTypeImpl" | "get_IsActualValueType", [ty]) => out.bool(ty.is_value_type()),
        ("get_IsEnum" | "get_IsActualEnum", [ty]) => out.bool(ty.is_enum()),
        ("get_IsInterface" | "get_IsActualInterface", [ty]) => out.bool(ty.is_interface()),
        ("get_IsPrimitive" | "IsPrimitiveImpl", [ty]) => out.bool(ty.primitive().is_some() && !ty.is_void()),
        ("get_IsByRefLike", [ty]) => out.bool(ty.is_byref_like()),
        ("get_IsGenericType", [ty]) => out.bool(!ty.arguments().is_empty()),
        ("get_IsArray", [ty]) => out.bool(matches!(ty.kind(), TyKind::Array(_) | TyKind::MultiArray(..))),
        ("GetGenericTypeDefinition", [ty]) if !ty.arguments().is_empty() => out.descriptor(ty.definition()),
        ("GetEnumUnderlyingType", [ty]) if ty.is_enum() => out.descriptor(ty.underlying()),
        ("GetUnderlyingType", [ty]) => match ty.nullable_argument() {
            Some(inner) => out.descriptor(inner),
            None => out.zero(Type::Ref),
        },
        ("GetTypeCode", &[ty]) => out.i32(type_code(ty)),
        ("IsAssignableFrom", &[target, source]) | ("IsAssignableTo", &[source, target]) => {
            out.bool(source.can_cast_to(target)?)
        }
        _ => return Ok(None),
    }))
}

/// The number of the `System.TypeCode`.
fn type_code(ty: Ty) -> i32 {
    use Primitive::*;
    const PRIMITIVES: [Primitive; 12] = [Bool, Char, I8, U8, I16, U16, I32, U32, I64, U64, F32, F64];
    const FIRST_PRIMITIVE: i32 = 3;
    const OBJECT: i32 = 1;
    let primitive = PRIMITIVES.iter().position(|&primitive| ty.underlying().primitive() == Some(primitive));
    let mut others = [("DBNull", 2), ("Decimal", 15), ("DateTime", 16), ("String", 18)].into_iter();
    let other = others.find(|(name, _)| ty.is("System", name) && ty.assembly() == ty.universe().corelib());
    primitive.map(|index| FIRST_PRIMITIVE + index as i32).or(other.map(|other| other.1)).unwrap_or(OBJECT)
}
