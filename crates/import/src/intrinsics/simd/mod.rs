//! Vectors and hardware intrinsics, as CoreCLR has them on the target's processor. Arm's own intrinsics are absent.
//!
//! A portable operation that no rule matches runs its IL, which is a complete software version.

mod geometry;
mod memory;
mod portable;
mod rules;
mod scalars;
mod x86;

use super::{Call, Expansion};
use crate::Linkage;
use crate::emit::Emitter;
use crate::failure::unsupported;

pub(super) use scalars::{convert_natively, estimate};

const INTRINSICS: &str = "System.Runtime.Intrinsics";

pub(super) fn expand(out: &mut Emitter, call: Call) -> Expansion {
    let owner = call.method.owner();
    let class = owner.declaring_type().unwrap_or(owner);
    // An explicit implementation of `ISimdVector` does what the public method of that name does.
    let call = Call { name: call.name.rsplit('.').next().unwrap_or(call.name), ..call };
    let has_instructions = out.importer.settings.linkage != Linkage::Interpreted;
    let target = out.importer.universe.target();
    match (owner.namespace(), owner.name(), class.namespace().strip_prefix(INTRINSICS)) {
        (INTRINSICS, "Vector256" | "Vector256`1", _) if target.vector_size() < 32 => {
            Ok((call.name == "get_IsHardwareAccelerated").then(|| out.bool(false)))
        }
        (INTRINSICS, "Vector128" | "Vector128`1" | "Vector256" | "Vector256`1", _)
        | ("System.Numerics", "Vector" | "Vector`1", _) => match call.name {
            "get_IsHardwareAccelerated" => {
                // The library's scalar paths are quicker to interpret than the software versions.
                let is_accelerated = has_instructions || out.origin.is_user();
                Ok(Some(out.bool(is_accelerated)))
            }
            _ if !has_instructions => Ok(None),
            _ => geometry::expand(out, call)?.map_or_else(|| portable::expand(out, call), |value| Ok(Some(value))),
        },
        (INTRINSICS, "Vector64" | "Vector512", _) if call.name == "get_IsHardwareAccelerated" => {
            Ok(Some(out.bool(false)))
        }
        (.., None | Some("")) => Ok(None),
        (.., Some(".X86")) if x86::is_supported(owner, target.processor) => match call.name {
            _ if has_instructions || call.name == "get_IsSupported" => x86::expand(out, call),
            _ if out.method == call.method => {
                unsupported(format!("{} in code that is loaded at run time", call.method))
            }
            // The program has compiled each instruction that its assemblies name.
            _ => Ok(None),
        },
        _ if call.name == "get_IsSupported" => Ok(Some(out.bool(false))),
        _ => {
            out.throw_with("ThrowPlatformNotSupported", &[])?;
            Ok(Some(out.zero(crate::result_type(call.method)?)))
        }
    }
}
