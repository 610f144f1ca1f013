//! Moves `Vector2` and `Vector3` into and out of `Vector128`, on which the class library does all their arithmetic.
//! Their IL goes through memory, which would keep them out of registers.

use super::super::{Call, Expansion};
use super::rules::pure;
use crate::emit::Emitter;
use kiln_ir::{Op, Type, Value};

pub(super) fn expand(out: &mut Emitter, call: Call) -> Expansion {
    let &[source] = call.values else { return Ok(None) };
    let result = crate::result_type(call.method)?;
    Ok(match (call.name, out.ty(source), result) {
        ("AsVector128" | "AsVector128Unsafe", ty @ Type::Struct(_), _) if ty.size() < result.size() => {
            ty.plain_fields().map(|fields| {
                let lanes: Vec<Value> = fields.iter().map(|&(field, _)| out.extract(source, field)).collect();
                pure(out, "simd::create<>", result, &lanes)
            })
        }
        ("AsVector2" | "AsVector3", Type::Vector(..), _) => result.plain_fields().map(|fields| {
            let lane = |index: usize| {
                let index = out.i32(index as i32);
                pure(out, "simd::element", Type::F32, &[source, index])
            };
            let lanes: Vec<Value> = (0..fields.len()).map(lane).collect();
            out.emit(Op::MakeStruct, result, &lanes)
        }),
        _ => None,
    })
}
