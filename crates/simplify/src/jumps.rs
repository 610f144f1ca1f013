//! Sends edges past blocks that only decide where to go, when the edge settles that.

use crate::promote_slots;
use cranelift_entity::{EntitySet, SecondaryMap};
use kiln_ir::cfg::Cfg;
use kiln_ir::*;

/// True when a decision was bypassed.
pub fn thread_jumps(function: &mut Function) -> bool {
    let cfg = Cfg::new(function);
    let counts = function.use_counts();
    // Entering a loop past its header would give it two entries.
    let is_candidate = |&block: &Block| cfg.latches(block).next().is_none() && is_idle(function, block, &counts);
    let (contained, shared): (Vec<Block>, Vec<Block>) = cfg.order[1..]
        .iter()
        .copied()
        .filter(is_candidate)
        .partition(|&block| is_self_contained(function, block, &counts));
    let mut passable = EntitySet::new();
    passable.extend(contained);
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
    // Bypassing one of these changes the uses of values, so the others are looked at afterwards.
    decided || bypass_through_slots(function, &cfg, &shared)
}

/// Whether the block does nothing but decide.
fn is_idle(function: &Function, block: Block, counts: &SecondaryMap<Value, u32>) -> bool {
    let data = &function[block];
    match data.instructions[..] {
        [] => true,
        [test] => {
            matches!(function[test].op, Op::Compare(_)) && data.terminator.operand == Some(test) && counts[test] == 1
        }
        _ => false,
    }
}

/// Whether nothing outside the block uses its parameters.
fn is_self_contained(function: &Function, block: Block, counts: &SecondaryMap<Value, u32>) -> bool {
    let is_local = |&parameter: &Value| {
        function.uses_in(block).filter(|&used| used == parameter).count() == counts[parameter] as usize
    };
    function[block].parameters.iter().all(is_local)
}

/// Bypasses blocks whose parameters are used further on. Those travel in slots, which are then promoted again.
fn bypass_through_slots(function: &mut Function, cfg: &Cfg, blocks: &[Block]) -> bool {
    let mut homes: SecondaryMap<Value, Option<(Block, Value)>> = SecondaryMap::new();
    let mut touched = EntitySet::new();
    for &block in blocks {
        let edges = |&source: &Block| (0..function[source].terminator.edges.len()).map(move |number| (source, number));
        let mut settled: Vec<(Block, usize, Edge)> = Vec::new();
        for (source, number) in cfg.predecessors[block].iter().flat_map(edges) {
            let edge = &function[source].terminator.edges[number];
            if edge.target == block && !settled.iter().any(|known| (known.0, known.1) == (source, number)) {
                settled.extend(continuation(function, edge).map(|next| (source, number, next)));
            }
        }
        if settled.is_empty() || function[block].terminator.exit == Exit::Jump || touched.contains(block) {
            continue;
        }
        touched.extend(function[block].terminator.successors());
        let parameters = function[block].parameters.clone();
        let slots: Vec<Value> = parameters.iter().map(|&parameter| add_home(function, parameter)).collect();
        parameters.iter().zip(&slots).for_each(|(&parameter, &slot)| homes[parameter] = Some((block, slot)));
        store_all(function, block, &slots, &parameters);
        for (source, number, next) in settled {
            let bypass = function.add_block(&[]);
            let edge = std::mem::replace(&mut function[source].terminator.edges[number], bypass.into());
            store_all(function, bypass, &slots, &edge.arguments);
            function[bypass].terminator = Terminator::jump(next);
        }
    }
    if touched.is_empty() {
        return false;
    }
    function.blocks.keys().for_each(|block| load_from_homes(function, block, &homes));
    promote_slots(function)
}

fn add_home(function: &mut Function, parameter: Value) -> Value {
    let slot = function.add_slot(function[parameter].ty, function[parameter].name);
    function[slot].declared = function[parameter].declared;
    function.add_constant(Constant::Slot(slot))
}

fn store_all(function: &mut Function, block: Block, slots: &[Value], values: &[Value]) {
    for (&slot, &value) in slots.iter().zip(values) {
        let store = function.add_value(Op::Store(function[value].ty, Access::Plain), Type::Void, &[slot, value]);
        function[block].instructions.insert(0, store);
    }
}

/// Makes the block load, at its start, each parameter of another block that now lives in a slot.
fn load_from_homes(function: &mut Function, block: Block, homes: &SecondaryMap<Value, Option<(Block, Value)>>) {
    let mut wanted: Vec<(Value, Value)> = function
        .uses_in(block)
        .filter_map(|used| Some((used, homes[used].filter(|home| home.0 != block)?.1)))
        .collect();
    wanted.sort_unstable();
    wanted.dedup();
    for (parameter, slot) in wanted {
        let ty = function[parameter].ty;
        let load = function.add_value(Op::Load(ty, Access::Plain), ty, &[slot]);
        function.replace_uses_in(block, |used| if used == parameter { load } else { used });
        function[block].instructions.insert(0, load);
    }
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
