//! The class library's messages, which become literals so that no program needs a resource manager.

use super::{Call, Expansion};
use crate::emit::Emitter;
use kiln_ir::Constant;

pub(super) fn expand(out: &mut Emitter, call: Call) -> Expansion {
    let key = match (call.name, call.values) {
        ("UsingResourceKeys", []) => return Ok(Some(out.bool(false))),
        ("GetResourceString", &[key, ..]) => out.constant_text(key),
        (name, []) => name.strip_prefix("get_").map(str::to_owned),
        _ => None,
    };
    let Some(key) = key else { return Ok(None) };
    let Some(strings) = call.method.assembly().metadata().resource_strings()? else { return Ok(None) };
    Ok(strings.get(&key)?.map(|text| out.constant(Constant::string(text))))
}
