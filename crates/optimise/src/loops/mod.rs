//! Moves work out of loops.

mod declared;
mod dispatch;
mod guard;
mod hoist;
mod recurrences;
mod survey;
mod version;

pub(crate) use dispatch::thread_dispatch;
pub(crate) use hoist::hoist;
pub(crate) use recurrences::shorten_recurrences;
pub(crate) use version::version;

use cranelift_entity::EntitySet;
use kiln_ir::cfg::Loop;
use kiln_ir::{Access, Block, Exit, Function, Op, Value};

/// The most turns that a loop makes between two polls, unless the length of an array limits it. A power of two.
pub(crate) const STRIP: i64 = 1 << 14;

/// The loads that the loop does nothing with but to compare them with a constant, and end. It can only be waiting for
/// another thread. The flag ought to be volatile, but CoreCLR sees it change whenever the loop makes a call.
pub(crate) fn awaited_loads(function: &Function, found: &Loop, cold: &EntitySet<Block>) -> Vec<Value> {
    let leaves = |successor: Block| !cold.contains(successor) && !found.blocks.contains(&successor);
    let terminators = found.blocks.iter().map(|&block| &function[block].terminator);
    let exits = terminators.filter(|terminator| terminator.exit == Exit::Branch && terminator.successors().any(leaves));
    let tested = exits.filter_map(|terminator| terminator.operand).map(|condition| {
        match (function[condition].op, &function[condition].operands[..]) {
            (Op::Compare(_), &[x, y]) if function.constant(y).is_some() => x,
            _ => condition,
        }
    });
    let instructions = || found.blocks.iter().flat_map(|&block| &function[block].instructions);
    let is_awaited = |&value: &Value| {
        let (Op::Load(_, Access::Plain), &[address]) = (function[value].op, &function[value].operands[..]) else {
            return false;
        };
        let is_store =
            |&other: &Value| matches!(function[other].op, Op::Store(..)) && function[other].operands[0] == address;
        instructions().any(|&own| own == value) && stays_put(function, found, address) && !instructions().any(is_store)
    };
    tested.filter(is_awaited).collect()
}

/// Whether `value` does not follow the loop's variables.
fn stays_put(function: &Function, found: &Loop, value: Value) -> bool {
    match function[value].op {
        Op::Parameter => found.blocks.iter().all(|&block| !function[block].parameters.contains(&value)),
        Op::Load(..) | Op::FieldAddress(_) | Op::Elements => stays_put(function, found, function[value].operands[0]),
        _ if function[value].operands.is_empty() => true,
        Op::Index(_) if function.constant(function[value].operands[1]).is_some() => {
            stays_put(function, found, function[value].operands[0])
        }
        _ => found.blocks.iter().all(|&block| !function[block].instructions.contains(&value)),
    }
}

pub(crate) fn is_innermost(found: &Loop, loops: &[Loop]) -> bool {
    !loops.iter().any(|other| other.header != found.header && found.blocks.contains(&other.header))
}

pub(crate) fn is_call(op: Op) -> bool {
    matches!(op, Op::Call(_) | Op::CallVirtual(_) | Op::CallIndirect)
}
