//! Makes sure that a thread soon stops when the collector asks.

use kiln_ir::builtins::POLL;
use kiln_ir::cfg::{Cfg, Loop};
use kiln_ir::{Binary, Block, Condition, Exit, Function, Helper, Op, Type, Value};

/// Polls at the head of each loop, and of a recursive function. A poll would keep a loop from being vectorised, so an
/// innermost loop that calls nothing and counts through a 32-bit range has none.
pub(crate) fn insert(function: &mut Function, is_recursive: bool) {
    let cfg = Cfg::new(function);
    let loops = cfg.loops();
    let is_innermost =
        |outer: &Loop| !loops.iter().any(|inner| inner.header != outer.header && outer.blocks.contains(&inner.header));
    let polled = loops.iter().filter(|found| !(is_innermost(found) && is_brief(function, &cfg, found)));
    let heads: Vec<Block> = polled.map(|found| found.header).chain(is_recursive.then_some(Function::ENTRY)).collect();
    for head in heads {
        let poll = function.add_value(Op::Builtin(POLL), Type::Void, &[]);
        function[head].instructions.insert(0, poll);
    }
}

fn is_brief(function: &Function, cfg: &Cfg, found: &Loop) -> bool {
    let calls = |op: Op| matches!(op, Op::Call(_) | Op::CallVirtual(_) | Op::CallIndirect);
    let mut instructions = found.blocks.iter().flat_map(|&block| &function[block].instructions);
    let mut unavoidable =
        found.blocks.iter().filter(|&&block| found.latches.iter().all(|&latch| cfg.dominates(block, latch)));
    found.is_natural
        && !instructions.any(|&value| calls(function[value].op))
        && unavoidable.any(|&block| ends_the_count(function, found, block))
}

/// Whether a test in `block` fails at the latest when a counter has gone through its whole range.
fn ends_the_count(function: &Function, found: &Loop, block: Block) -> bool {
    let data = &function[block];
    let is_bounds_check = |&&value: &&Value| function[value].op == Op::Check(Helper::IndexOutOfRange);
    let indexes = data.instructions.iter().filter(is_bounds_check).map(|&check| &function[function[check].operands[0]]);
    if indexes
        .filter(|test| test.op == Op::Compare(Condition::LessUn))
        .any(|test| step_of(function, found, test.operands[0]).is_some())
    {
        return true;
    }
    let (Exit::Branch, Some(test)) = (data.terminator.exit, data.terminator.operand) else { return false };
    let (Op::Compare(condition), &[x, y]) = (function[test].op, &function[test].operands[..]) else { return false };
    let stays = match [0, 1].map(|edge| found.blocks.contains(&data.terminator.edges[edge].target)) {
        [true, false] => condition,
        [false, true] => condition.inverse(function[x].ty),
        _ => return false,
    };
    [(stays, x, y), (stays.swapped(), y, x)].into_iter().any(|(stays, counter, bound)| {
        let (least, greatest) = function.range(bound);
        match (stays, step_of(function, found, counter)) {
            // An odd step visits every value, so it meets the one that fails the test.
            (Condition::Less | Condition::LessUn | Condition::Greater | Condition::GreaterUn, Some(step)) => {
                step % 2 != 0
            }
            (Condition::LessEqual, Some(step)) => step % 2 != 0 && greatest < i32::MAX.into(),
            (Condition::GreaterEqual, Some(step)) => step % 2 != 0 && least > i32::MIN.into(),
            _ => false,
        }
    })
}

/// By how much a 32-bit value changes with each turn of the loop, if that is a constant other than 0.
fn step_of(function: &Function, found: &Loop, value: Value) -> Option<i64> {
    let (counter, _) = split_offset(function, value);
    let index = function[found.header].parameters.iter().position(|&parameter| parameter == counter)?;
    let edges = found.latches.iter().flat_map(|&latch| &function[latch].terminator.edges);
    let mut nexts =
        edges.filter(|edge| edge.target == found.header).map(|edge| split_offset(function, edge.arguments[index]));
    let (base, step) = nexts.next()?;
    let is_steady = base == counter && nexts.all(|next| next == (counter, step));
    (is_steady && step != 0 && function[counter].ty == Type::I32).then_some(step)
}

/// `value` as another value plus a constant.
fn split_offset(function: &Function, value: Value) -> (Value, i64) {
    let operands = &function[value].operands;
    match (function[value].op, operands.get(1).and_then(|&operand| function.integer(operand))) {
        (Op::Binary(Binary::Add), Some(offset)) => (operands[0], offset),
        (Op::Binary(Binary::Subtract), Some(offset)) => (operands[0], offset.wrapping_neg()),
        _ => (value, 0),
    }
}
