//! Inlines the calls that a profile shows to be hot.
//!
//! This follows escape analysis, which needs its callees small. It goes from callers to callees, so that each call is
//! judged by the heat that it has in this caller. The passes after it do the same whenever they simplify.

use crate::snapshot::Snapshot;
use kiln_ir::{Function, FunctionId, HOT, Op, Value};
use kiln_simplify::simplify;

pub(crate) fn inline(program: &Snapshot, id: FunctionId, function: &mut Function) {
    function.takes_hot_calls = true;
    let is_hot_call = |value: Value| matches!(function[value].op, Op::Call(_)) && function[value].heat() >= HOT;
    if program.facts.is_cold(id) || !function.instructions().any(is_hot_call) {
        return;
    }
    let inlined_before = function.inlined_calls.len();
    *function = simplify(program, id, function.clone());
    // What was inlined may create objects, or be given them.
    if function.inlined_calls.len() > inlined_before && program.options.runs("escape") {
        crate::escape::replace_objects(program, id, function);
    }
}
