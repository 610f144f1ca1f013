//! Makes sure that a thread soon stops when the collector asks.

use crate::edges::{funnel, split_edge};
use crate::loops::{STRIP, awaited_loads, is_call, is_innermost};
use cranelift_entity::EntitySet;
use kiln_ir::builtins::POLL;
use kiln_ir::cfg::{Cfg, Loop};
use kiln_ir::{Access, Binary, Block, Condition, Conversion, Exit, Function, Helper, Op, Type, Value};

/// Polls between the turns of each loop, and before the calls of a recursive function. A poll would keep a loop from being
/// vectorised, so an innermost loop that is brief has none.
pub(crate) fn insert(function: &mut Function, is_recursive: bool) {
    split_twin_edges(function);
    let cfg = Cfg::new(function);
    let loops = cfg.loops();
    let polled: Vec<&Loop> =
        loops.iter().filter(|found| !(is_innermost(found, &loops) && is_brief(function, &cfg, found))).collect();
    let cold = cfg.cold_blocks_by_shape(function);
    for load in polled.iter().flat_map(|found| awaited_loads(function, found, &cold)).collect::<Vec<_>>() {
        // The C++ compiler would read it again only after the thread had stopped.
        if let Op::Load(_, access) = &mut function[load].op {
            *access = Access::Volatile;
        }
    }
    let unbounded: Vec<_> =
        polled.iter().map(|found| (found.header, unbounded_latches(function, &cfg, found))).collect();
    let unbounded = unbounded.iter().filter(|(_, latches)| !latches.is_empty());
    let mut places: Vec<Block> = unbounded.map(|(header, latches)| funnel(function, latches, *header)).collect();
    places.extend(is_recursive.then(|| before_calls(function, &cfg, &cold)));
    for place in places {
        let poll = function.add_value(Op::Builtin(POLL), Type::Void, &[]);
        function[place].instructions.insert(0, poll);
    }
}

/// A branch with both edges back to one header is two ways round the loop, of which only one may need a poll.
fn split_twin_edges(function: &mut Function) {
    for block in function.blocks.keys() {
        if let [first, second] = &function[block].terminator.edges[..]
            && first.target == second.target
        {
            split_edge(function, block, 0);
            split_edge(function, block, 1);
        }
    }
}

/// The last block that lies on the way to every call, so that the ends of a recursion neither poll nor need a frame.
fn before_calls(function: &Function, cfg: &Cfg, cold: &EntitySet<Block>) -> Block {
    let calls = |&block: &Block| function[block].instructions.iter().any(|&value| is_call(function[value].op));
    let calling: Vec<Block> = cfg.order.iter().copied().filter(|&block| !cold.contains(block)).filter(calls).collect();
    let mut dominators = std::iter::successors(calling.first().copied(), |&block| cfg.dominator(block));
    dominators.find(|&above| calling.iter().all(|&block| cfg.dominates(above, block))).unwrap_or(Function::ENTRY)
}

/// Whether the loop calls nothing, and makes either few turns or no more than one pass over some memory.
pub(crate) fn is_brief(function: &Function, cfg: &Cfg, found: &Loop) -> bool {
    let mut instructions = found.blocks.iter().flat_map(|&block| &function[block].instructions);
    let mut unavoidable =
        found.blocks.iter().filter(|&&block| found.latches.iter().all(|&latch| cfg.dominates(block, latch)));
    let limits = |&block: &Block| {
        function[block].instructions.iter().any(|&value| walks_memory(function, found, value))
            || ends_a_short_count(function, cfg, found, block)
    };
    found.is_natural && !instructions.any(|&value| is_call(function[value].op)) && unavoidable.any(limits)
}

/// Leaves out the ways round the loop that only move an index forward in an array, such as most of an interpreter's.
fn unbounded_latches(function: &Function, cfg: &Cfg, found: &Loop) -> Vec<Block> {
    let parameters = &function[found.header].parameters;
    let unavoidable =
        found.blocks.iter().filter(|&&block| found.latches.iter().all(|&latch| cfg.dominates(block, latch)));
    let mut indexes = unavoidable
        .flat_map(|&block| &function[block].instructions)
        .filter_map(|&value| checked_index(function, value));
    let cursor = indexes.find_map(|index| parameters.iter().position(|&own| own == split_offset(function, index).0));
    let Some(cursor) = cursor.filter(|_| found.is_natural) else { return found.latches.clone() };
    let mut slow = EntitySet::new();
    for &block in &found.blocks {
        let is_after_slow = || {
            cfg.latches(block).next().is_some() || cfg.predecessors[block].iter().any(|&source| slow.contains(source))
        };
        if function[block].instructions.iter().any(|&value| is_call(function[value].op))
            || block != found.header && is_after_slow()
        {
            slow.insert(block);
        }
    }
    let advances = |latch: Block| {
        function[latch].terminator.edges.iter().filter(|edge| edge.target == found.header).all(|edge| {
            let (base, step) = split_offset(function, edge.arguments[cursor]);
            base == parameters[cursor] && (1..STRIP).contains(&step)
        })
    };
    found.latches.iter().copied().filter(|&latch| slow.contains(latch) || !advances(latch)).collect()
}

/// The index that `value` is the bounds check of.
fn checked_index(function: &Function, value: Value) -> Option<Value> {
    let test = &function[*function[value].operands.first()?];
    let is_check =
        function[value].op == Op::Check(Helper::IndexOutOfRange) && test.op == Op::Compare(Condition::LessUn);
    is_check.then(|| test.operands[0])
}

fn walks_memory(function: &Function, found: &Loop, value: Value) -> bool {
    let Some(&operand) = function[value].operands.first() else { return false };
    let moves = |value: Value| step_of(function, found, value).is_some();
    match function[value].op {
        Op::Check(_) => checked_index(function, value).is_some_and(moves),
        Op::Load(..) | Op::Store(..) => {
            let is_derived = |&address: &Value| matches!(function[address].op, Op::FieldAddress(_) | Op::Index(_));
            let inner = |address: &Value| is_derived(address).then(|| function[*address].operands[0]);
            std::iter::successors(Some(operand), inner).any(|address| match function[address].op {
                Op::Index(_) => moves(unconverted(function, function[address].operands[1])),
                _ => moves(unconverted(function, address)),
            })
        }
        _ => false,
    }
}

fn unconverted(function: &Function, value: Value) -> Value {
    match function[value].op {
        Op::Convert(Conversion::ZeroExtend | Conversion::SignExtend | Conversion::Bitcast) => {
            function[value].operands[0]
        }
        _ => value,
    }
}

/// Whether `block` ends the loop when a counter gets to a bound that is near its start, or is the length of an array.
fn ends_a_short_count(function: &Function, cfg: &Cfg, found: &Loop, block: Block) -> bool {
    use Condition::*;
    let terminator = &function[block].terminator;
    let (Exit::Branch, Some(test)) = (terminator.exit, terminator.operand) else { return false };
    let (Op::Compare(condition), &[x, y]) = (function[test].op, &function[test].operands[..]) else { return false };
    let stays = match [0, 1].map(|edge| found.blocks.contains(&terminator.edges[edge].target)) {
        [true, false] => condition,
        [false, true] => condition.inverse(function[x].ty),
        _ => return false,
    };
    let is_small = |value: Value| {
        let (least, greatest) = function.range(value);
        -STRIP <= least && greatest <= STRIP
    };
    [(stays, x, y), (stays.swapped(), y, x)].into_iter().any(|(stays, counter, bound)| {
        let Some((index, step)) = step_of(function, found, counter) else { return false };
        let entries = cfg.predecessors[found.header].iter().filter(|source| !found.latches.contains(source));
        let edges = entries.flat_map(|&source| &function[source].terminator.edges);
        let starts_near = edges.filter(|edge| edge.target == found.header).all(|edge| is_small(edge.arguments[index]));
        let approaches = match stays {
            Less | LessEqual => (1..STRIP).contains(&step),
            LessUn => step == 1 && function.range(bound).0 >= 0,
            Greater | GreaterEqual => (-STRIP..0).contains(&step),
            _ => false,
        };
        approaches && starts_near && is_small(bound) || (stays, step, function[bound].op) == (Less, 1, Op::Length)
    })
}

/// For a value that changes by a constant other than 0 with each turn: which parameter it follows, and the constant.
fn step_of(function: &Function, found: &Loop, value: Value) -> Option<(usize, i64)> {
    let (counter, _) = split_offset(function, value);
    let index = function[found.header].parameters.iter().position(|&parameter| parameter == counter)?;
    let edges = found.latches.iter().flat_map(|&latch| &function[latch].terminator.edges);
    let mut nexts =
        edges.filter(|edge| edge.target == found.header).map(|edge| split_offset(function, edge.arguments[index]));
    let (base, step) = nexts.next()?;
    (base == counter && step != 0 && nexts.all(|next| next == (counter, step))).then_some((index, step))
}

/// `value` as another value plus a constant.
fn split_offset(function: &Function, value: Value) -> (Value, i64) {
    let operands = &function[value].operands;
    match (function[value].op, operands.get(1).and_then(|&operand| function.integer(operand))) {
        (Op::Index(_), Some(offset)) => (operands[0], offset),
        (Op::Binary(op @ (Binary::Add | Binary::Subtract)), Some(offset)) => {
            let (base, inner) = split_offset(function, operands[0]);
            (base, if op == Binary::Add { inner.wrapping_add(offset) } else { inner.wrapping_sub(offset) })
        }
        _ => (value, 0),
    }
}
