//! Keeps indexed objects visible to the collector.
//!
//! The C++ optimiser may hold `array[i - 100]` as nothing but `array - 400` and `i`, which points outside the array.
//! So each base of a computed index is also written to a volatile variable in the frame, where it is defined. Unlike
//! an empty `asm` at each use, that does not make clang forget what memory holds.

use crate::edges::insert_after;
use cranelift_entity::EntitySet;
use kiln_ir::cfg::Cfg;
use kiln_ir::{Block, Builtin, Constant, Effects, Function, Op, Type, Value};

const ROOT: Builtin = Builtin::new("root", Effects::Ordered);

pub(crate) fn keep_bases(function: &mut Function) {
    let cfg = Cfg::new(function);
    let homes = function.homes();
    let calm = blocks_of_calm_loops(function, &cfg);
    let mut pending = exposed_bases(function, &cfg);
    let mut seen = EntitySet::new();
    while let Some(base) = pending.pop() {
        let Some(home) = homes[base].filter(|_| seen.insert(base)) else { continue };
        if !calm.contains(home) {
            root(function, home, base);
        } else if let Some(index) = function[home].parameters.iter().position(|&parameter| parameter == base) {
            // A store would keep the loop from being vectorised, so what the pointer starts from is kept instead.
            let edges = cfg.predecessors[home].iter().flat_map(|&source| &function[source].terminator.edges);
            pending
                .extend(edges.filter(|edge| edge.target == home).map(|edge| function.base_of(edge.arguments[index])));
        }
    }
}

/// The blocks of the loops in which nothing collects.
fn blocks_of_calm_loops(function: &Function, cfg: &Cfg) -> EntitySet<Block> {
    let collects = |&block: &Block| function[block].instructions.iter().any(|&value| function[value].op.may_collect());
    let mut calm = EntitySet::new();
    calm.extend(
        cfg.loops().into_iter().filter(|found| !found.blocks.iter().any(collects)).flat_map(|found| found.blocks),
    );
    calm
}

/// The bases of computed addresses that are used where a collection may have run since the base was defined.
fn exposed_bases(function: &Function, cfg: &Cfg) -> Vec<Value> {
    let mut exposed = Vec::new();
    for &block in &cfg.order {
        let mut recent = EntitySet::new();
        let mut note = |used: Value, recent: &EntitySet<Value>| {
            let base = function.base_of(used);
            if is_computed(function, used)
                && !recent.contains(base)
                && !matches!(function[base].op, Op::ThreadStatic(_))
            {
                exposed.push(base);
            }
        };
        for &value in &function[block].instructions {
            function[value].operands.iter().for_each(|&operand| note(operand, &recent));
            if function[value].op.may_collect() {
                recent.clear();
            }
            recent.insert(value);
        }
        function[block].terminator.uses().for_each(|used| note(used, &recent));
    }
    exposed
}

/// Whether an address is more than a fixed way into its base.
fn is_computed(function: &Function, address: Value) -> bool {
    let operands = &function[address].operands;
    match function[address].op {
        Op::Index(_) => {
            let is_stepping = function[operands[0]].op == Op::Parameter;
            is_stepping
                || function.integer(operands[1]).is_none_or(|index| index < 0)
                || is_computed(function, operands[0])
        }
        Op::FieldAddress(_) => is_computed(function, operands[0]),
        _ => false,
    }
}

fn root(function: &mut Function, home: Block, base: Value) {
    let slot = function.add_slot(function[base].ty, Some("root"));
    let address = function.add_constant(Constant::Slot(slot));
    let store = function.add_value(Op::Builtin(ROOT), Type::Void, &[address, base]);
    insert_after(function, home, base, store);
}
