//! The general entry of an async method or iterator, which calls its start or step.

use crate::asynchronous::{outcome_type, stem};
use crate::emit::Emitter;
use crate::failure::Result;
use kiln_ir::{FunctionId, Op, Role, Type, Value};
use kiln_types::Method;

pub(super) fn forward(out: &mut Emitter, method: Method, parameters: &[Value]) -> Result<Value> {
    let returned = method.signature()?.result;
    if returned.is_void() {
        let (step, is_direct) = (FunctionId { method, role: Role::AsyncStep }, out.bool(false));
        return Ok(out.emit(Op::Call(step), Type::I32, &[parameters[0], is_direct]));
    }
    let (start, outcome) = (FunctionId { method, role: Role::AsyncStart }, outcome_type(method)?);
    let pair = out.emit(Op::Call(start), Type::of(outcome)?, parameters);
    match (stem(returned), returned.arguments()) {
        ("Task", _) => out.call_helper("ToTask", &outcome.arguments()[1..], &[pair]),
        (_, []) => out.call_helper("ToVoidValueTask", &[], &[pair]),
        (_, result) => out.call_helper("ToValueTask", result, &[pair]),
    }
}
