//! A function that is being evaluated, with what the evaluator asks about it.

use cranelift_entity::{EntitySet, SecondaryMap};
use kiln_ir::cfg::Cfg;
use kiln_ir::{Block, Exit, Function, Value};
use std::sync::Arc;

pub struct Source {
    pub function: Arc<Function>,
    pub cfg: Cfg,
    pub cold: EntitySet<Block>,
    pub has_several_returns: bool,
    /// Sorted, and without the block's own parameters.
    live_in: SecondaryMap<Block, Vec<Value>>,
}

impl Source {
    pub fn new(function: Arc<Function>) -> Self {
        let cfg = Cfg::new(&function);
        let returns = cfg.order.iter().filter(|&&block| function[block].terminator.exit == Exit::Return).count();
        Self {
            cold: cfg.cold_blocks(&function),
            live_in: find_live_in(&function, &cfg),
            has_several_returns: returns > 1,
            cfg,
            function,
        }
    }

    pub fn is_loop_head(&self, block: Block) -> bool {
        self.cfg.latches(block).next().is_some()
    }

    /// Whether `value` may be used from the instruction with this index on.
    pub fn is_live(&self, value: Value, block: Block, index: usize) -> bool {
        let data = &self.function[block];
        if index == 0 && !data.parameters.contains(&value) {
            return self.live_in[block].binary_search(&value).is_ok();
        }
        data.terminator.successors().any(|successor| self.live_in[successor].binary_search(&value).is_ok())
            || data.terminator.uses().any(|used| used == value)
            || data.instructions[index..].iter().any(|&later| self.function[later].operands.contains(&value))
    }
}

fn find_live_in(function: &Function, cfg: &Cfg) -> SecondaryMap<Block, Vec<Value>> {
    let homes = function.homes();
    let mut users: SecondaryMap<Value, Vec<Block>> = SecondaryMap::new();
    for &block in &cfg.order {
        function.uses_in(block).for_each(|used| users[used].push(block));
    }
    let mut live_in: SecondaryMap<Block, Vec<Value>> = SecondaryMap::new();
    for (value, pending) in users.iter_mut().filter(|(value, _)| homes[*value].is_some()) {
        while let Some(block) = pending.pop() {
            if Some(block) != homes[value] && live_in[block].last() != Some(&value) {
                live_in[block].push(value);
                pending.extend(&cfg.predecessors[block]);
            }
        }
    }
    live_in
}
