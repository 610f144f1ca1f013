//! Sends edges past blocks that only decide where to go, when the edge settles that.

use cranelift_entity::{EntitySet, SecondaryMap};
use kiln_ir::cfg::Cfg;
use kiln_ir::{Block, Condition, Edge, Exit, Function, Op, Value};

/// True when a decision was bypassed.
pub fn thread_jumps(function: &mut Function) -> bool {
    let cfg = Cfg::new(function);
    let counts = function.use_counts();
    let mut passable = EntitySet::new();
    // Entering a loop past its header would give it two entries.
    let candidates = cfg.order[1..].iter().copied().filter(|&block| cfg.latches(block).next().is_none());
    passable.extend(candidates.filter(|&block| is_self_contained(function, block, &counts)));
    let mut decided = false;
    for &block in cfg.order.iter().rev() {
        for number in 0..function[block].terminator.edges.len() {
            let mut edge = function[block].terminator.edges[number].clone();
            while let Some(next) = passable.contains(edge.target).then(|| continuation(function, &edge)).flatten() {
                decided |= function[edge.target].terminator.exit != Exit::Jump;
                edge = next;
            }
            function[block].terminator.edges[number] = edge;
        }
    }
    decided
}

/// Whether the block does nothing, and nothing outside it uses what it defines.
fn is_self_contained(function: &Function, block: Block, counts: &SecondaryMap<Value, u32>) -> bool {
    let data = &function[block];
    let is_idle = match data.instructions[..] {
        [] => true,
        [test] => {
            matches!(function[test].op, Op::Compare(_)) && data.terminator.operand == Some(test) && counts[test] == 1
        }
        _ => false,
    };
    let is_local = |&parameter: &Value| {
        function.uses_in(block).filter(|&used| used == parameter).count() == counts[parameter] as usize
    };
    is_idle && data.parameters.iter().all(is_local)
}

/// The edge by which control leaves the target of `edge`, having come that way.
fn continuation(function: &Function, edge: &Edge) -> Option<Edge> {
    let data = &function[edge.target];
    let substitute =
        |value: Value| data.parameters.iter().position(|&p| p == value).map_or(value, |index| edge.arguments[index]);
    let outcome = |operand: Value| match (function[operand].op, &function[operand].operands[..]) {
        (Op::Compare(test @ (Condition::Equal | Condition::NotEqual)), &[x, y]) if data.instructions == [operand] => {
            let (x, y) = (substitute(x), function.constant(substitute(y))?);
            let are_equal = match function.constant(x) {
                _ if y.ty().is_float() => return None,
                _ if y.is_zero() && function.is_never_null(x) => false,
                Some(constant) if constant == y || function.integer(x).is_some() && y.ty() == kiln_ir::Type::I32 => {
                    constant == y
                }
                _ => return None,
            };
            Some(i64::from(are_equal == (test == Condition::Equal)))
        }
        _ => function.integer(substitute(operand)),
    };
    let taken = match data.terminator.exit {
        Exit::Jump => 0,
        _ => data.terminator.edge_for(outcome(data.terminator.operand?)?)?,
    };
    let next = &data.terminator.edges[taken];
    Some(Edge { target: next.target, arguments: next.arguments.iter().map(|&argument| substitute(argument)).collect() })
}
