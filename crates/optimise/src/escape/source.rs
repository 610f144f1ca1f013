//! A function that is being evaluated, with what the evaluator asks about it.

use cranelift_entity::{EntitySet, SecondaryMap};
use kiln_ir::cfg::Cfg;
use kiln_ir::{Block, Exit, Function, Value};
use rustc_hash::FxHashMap;
use std::sync::{Arc, OnceLock};

pub struct Source {
    pub function: Arc<Function>,
    pub cfg: Cfg,
    pub cold: EntitySet<Block>,
    pub has_several_returns: bool,
    /// Sorted, and without the block's own parameters.
    live_in: SecondaryMap<Block, Vec<Value>>,
    /// The index of the last instruction of a block that uses a value. The terminator's comes after all of them.
    last_uses: OnceLock<FxHashMap<(Block, Value), usize>>,
}

impl Source {
    pub fn new(function: Arc<Function>) -> Self {
        let cfg = Cfg::new(&function);
        let returns = cfg.order.iter().filter(|&&block| function[block].terminator.exit == Exit::Return).count();
        Self {
            cold: cfg.cold_blocks(&function),
            live_in: find_live_in(&function, &cfg),
            last_uses: OnceLock::new(),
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
        let last_uses = self.last_uses.get_or_init(|| find_last_uses(&self.function, &self.cfg));
        last_uses.get(&(block, value)).is_some_and(|&last| last >= index)
            || data.terminator.successors().any(|successor| self.live_in[successor].binary_search(&value).is_ok())
    }
}

fn find_last_uses(function: &Function, cfg: &Cfg) -> FxHashMap<(Block, Value), usize> {
    let mut last_uses = FxHashMap::default();
    for &block in &cfg.order {
        for (index, &user) in function[block].instructions.iter().enumerate() {
            last_uses.extend(function[user].operands.iter().map(|&used| ((block, used), index)));
        }
        last_uses.extend(function[block].terminator.uses().map(|used| ((block, used), usize::MAX)));
    }
    last_uses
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
