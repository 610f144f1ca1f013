//! Vectors and hardware intrinsics.

use super::{Call, Expansion};
use crate::emit::Emitter;
use kiln_types::Method;

pub(super) fn expand(out: &mut Emitter, call: Call) -> Expansion {
    let owner = call.method.owner();
    let namespace = owner.declaring_type().unwrap_or(owner).namespace();
    let is_instruction_set = namespace.starts_with("System.Runtime.Intrinsics.");
    Ok(match call.name {
        "get_IsHardwareAccelerated" => Some(out.bool(false)),
        "get_IsSupported" if is_instruction_set => Some(out.bool(false)),
        _ if is_instruction_set => {
            out.throw_with("ThrowPlatformNotSupported", &[])?;
            Some(out.zero(crate::result_type(call.method)?))
        }
        _ => None,
    })
}

pub(super) fn depends_on_constants(_: Method) -> bool {
    false
}
