//! Removes unreachable blocks, unused values, and parameters that only ever have one value.

use crate::parameters;
use cranelift_entity::EntitySet;
use kiln_ir::cfg::reverse_post_order;
use kiln_ir::{Block, BlockData, Function, Value};

/// True when a parameter was replaced by its one value.
pub fn remove_dead_code(function: &mut Function) -> bool {
    let order = reverse_post_order(function);
    let mut reachable = EntitySet::with_capacity(function.blocks.len());
    reachable.extend(order.iter().copied());
    for (_, data) in function.blocks.iter_mut().filter(|(block, _)| !reachable.contains(*block)) {
        *data = BlockData::default();
    }
    let replaced = parameters::replace_uniform(function, &order);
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

fn find_live_values(function: &Function, order: &[Block]) -> EntitySet<Value> {
    let sources = parameters::sources_of(function, order);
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
