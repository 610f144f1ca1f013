//! Removes unreachable blocks, unused values, and parameters that only ever have one value.

use cranelift_entity::{EntitySet, SecondaryMap};
use kiln_ir::cfg::reverse_post_order;
use kiln_ir::{Block, BlockData, Function, Value};
use smallvec::SmallVec;

/// For each block parameter, the arguments that it receives.
type Sources = SecondaryMap<Value, SmallVec<[Value; 2]>>;

/// True when a parameter was replaced by its one value.
pub fn remove_dead_code(function: &mut Function) -> bool {
    let order = reverse_post_order(function);
    let mut reachable = EntitySet::with_capacity(function.blocks.len());
    reachable.extend(order.iter().copied());
    for (_, data) in function.blocks.iter_mut().filter(|(block, _)| !reachable.contains(*block)) {
        *data = BlockData::default();
    }
    let replaced = replace_uniform_parameters(function, &order);
    let live = find_live_values(function, &order);
    for &block in &order {
        let mut edges = std::mem::take(&mut function[block].terminator.edges);
        for edge in &mut edges {
            let mut parameters = function[edge.target].parameters.iter();
            edge.arguments.retain(|_| parameters.next().is_some_and(|&parameter| live.contains(parameter)));
        }
        function[block].terminator.edges = edges;
    }
    for &block in &order {
        function[block].parameters.retain(|&value| live.contains(value));
        function[block].instructions.retain(|&value| live.contains(value));
    }
    replaced
}

fn sources_of_parameters(function: &Function, order: &[Block]) -> Sources {
    let mut sources = Sources::new();
    for edge in order.iter().flat_map(|&block| &function[block].terminator.edges) {
        for (&parameter, &argument) in function[edge.target].parameters.iter().zip(&edge.arguments) {
            sources[parameter].push(argument);
        }
    }
    sources
}

fn replace_uniform_parameters(function: &mut Function, order: &[Block]) -> bool {
    let sources = sources_of_parameters(function, order);
    let mut replacements: SecondaryMap<Value, Option<Value>> = SecondaryMap::new();
    let (mut any, mut changed) = (false, true);
    while std::mem::take(&mut changed) {
        for &parameter in order[1..].iter().flat_map(|&block| &function[block].parameters) {
            let resolve = |&value: &Value| std::iter::successors(Some(value), |&value| replacements[value]).last();
            let mut others = sources[parameter].iter().filter_map(resolve).filter(|&source| source != parameter);
            let Some(first) = others.next().filter(|_| replacements[parameter].is_none()) else { continue };
            if others.all(|other| other == first) {
                replacements[parameter] = Some(first);
                (any, changed) = (true, true);
            }
        }
    }
    if any {
        function.replace_uses(&replacements);
    }
    any
}

fn find_live_values(function: &Function, order: &[Block]) -> EntitySet<Value> {
    let sources = sources_of_parameters(function, order);
    let mut pending = function.parameters().to_vec();
    for data in order.iter().map(|&block| &function[block]) {
        pending.extend(data.instructions.iter().filter(|&&value| !function[value].op.is_removable()));
        pending.extend(data.terminator.operand);
    }
    let mut live = EntitySet::with_capacity(function.values.len());
    while let Some(value) = pending.pop() {
        if live.insert(value) {
            pending.extend(function[value].operands.iter().chain(&sources[value]));
        }
    }
    live
}
