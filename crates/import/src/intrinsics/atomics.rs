//! Atomic operations, fences and polls.

use super::{Call, Expansion};
use crate::emit::Emitter;
use kiln_ir::builtins::POLL;
use kiln_ir::{Access, Builtin, Effects, Op, Type, intern};

pub(super) fn expand(out: &mut Emitter, call: Call) -> Expansion {
    let fence = |name| Builtin::new(name, Effects::Writes);
    let operation = match (call.name, call.values.len()) {
        ("FastPollGC", 0) => return Ok(Some(out.builtin(POLL, Type::Void, &[]))),
        ("MemoryBarrier", 0) => return Ok(Some(out.builtin(fence("full_fence"), Type::Void, &[]))),
        ("ReadBarrier", 0) => return Ok(Some(out.builtin(fence("acquire_fence"), Type::Void, &[]))),
        ("WriteBarrier", 0) => return Ok(Some(out.builtin(fence("release_fence"), Type::Void, &[]))),
        ("Read", 1) | ("Write", 2) if call.method.owner().name() == "Volatile" => call.name,
        ("Exchange", 2) => "exchange",
        ("CompareExchange", 3) => "compare_exchange",
        ("ExchangeAdd", 2) => "fetch_add",
        ("And", 2) => "fetch_and",
        ("Or", 2) => "fetch_or",
        _ => return Ok(None),
    };
    let Some(location) = call.method.signature()?.parameters[0].element() else { return Ok(None) };
    let storage = Type::of(location)?;
    let cpp_type = match storage {
        Type::I8 => "int8_t",
        Type::U8 => "uint8_t",
        Type::I16 => "int16_t",
        Type::U16 => "uint16_t",
        Type::I32 => "int32_t",
        Type::I64 => "int64_t",
        Type::Ref => "Object*",
        _ => return Ok(None),
    };
    out.dereference(call.values[0])?;
    let result = match operation {
        "Read" => out.emit(Op::Load(storage, Access::Volatile), storage.widened(), call.values),
        "Write" => out.emit(Op::Store(storage, Access::Volatile), Type::Void, call.values),
        _ => {
            let atomic = Builtin::new(intern(&format!("{operation}<{cpp_type}>")), Effects::Writes);
            let previous = out.builtin(atomic, storage.widened(), call.values);
            if storage == Type::Ref {
                out.builtin(Builtin::with_thread("write_barrier", Effects::Ordered), Type::Void, &call.values[..1]);
            }
            previous
        }
    };
    Ok(Some(result))
}
