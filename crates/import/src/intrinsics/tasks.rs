//! `Task.FromResult` in the user's code, put in the form that lets the optimiser leave the task out.

use super::{Call, Expansion};
use crate::asynchronous::outcome_type;
use crate::emit::Emitter;
use kiln_ir::Type;

pub(super) fn expand(out: &mut Emitter, call: Call) -> Expansion {
    let ("FromResult", &[result], true) =
        (call.name, call.values, out.origin.is_user() && out.importer.splits(call.method))
    else {
        return Ok(None);
    };
    let null = out.zero(Type::Ref);
    let pair = out.make_struct(outcome_type(call.method)?, &[("Item1", null), ("Item2", result)])?;
    out.call_helper("ToTask", call.method.arguments(), &[pair]).map(Some)
}
