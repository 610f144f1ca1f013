//! Keeps indexed objects visible to the collector.
//!
//! The C++ optimiser may hold `array[i - 100]` as nothing but `array - 400` and `i`, which points outside the array.
//! So each base of a computed index is also written to a volatile variable in the frame, where it is defined. Unlike
//! an empty `asm` at each use, that does not make clang forget what memory holds.

use crate::edges::{insert_after, split_edge};
use cranelift_entity::{EntitySet, SecondaryMap};
use kiln_ir::cfg::{Cfg, Loop};
use kiln_ir::{Block, Builtin, Constant, Effects, Exit, Function, Instruction, Op, Type, Value};

const ROOT: Builtin = Builtin::new("root", Effects::Ordered);

pub(crate) fn keep_bases(function: &mut Function) {
    let cfg = Cfg::new(function);
    let homes = function.homes();
    let calm = calm_loops(function, &cfg);
    let mut pending = exposed_bases(function, &cfg, &calm);
    let (mut kept, mut followed, mut at_exits) = (EntitySet::new(), EntitySet::new(), Vec::new());
    while let Some((base, used_in)) = pending.pop() {
        let Some(home) = homes[base] else { continue };
        // A store would keep a loop from being vectorised, so where nothing collects it waits for the loop's end.
        match calm.iter().find(|found| found.blocks.contains(&home)) {
            None if kept.insert(base) => {
                let slot = root_slot(function, base);
                let store = root(function, slot, base);
                insert_after(function, home, base, store);
            }
            Some(found) if !found.blocks.contains(&used_in) && kept.insert(base) => at_exits.push((base, home, found)),
            // The C++ compiler may work on what a pointer starts from before it gets to the loop.
            Some(_) if function[base].op == Op::Parameter && followed.insert(base) => {
                let index = function[home].parameters.iter().take_while(|&&parameter| parameter != base).count();
                let edges = cfg.predecessors[home].iter().flat_map(|&source| &function[source].terminator.edges);
                let starts =
                    edges.filter(|edge| edge.target == home).map(|edge| function.base_of(edge.arguments[index]));
                pending.extend(starts.map(|start| (start, home)));
            }
            _ => {}
        }
    }
    for (base, home, found) in at_exits {
        let slot = root_slot(function, base);
        for &source in found.blocks.iter().filter(|&&source| cfg.dominates(home, source)) {
            for edge in 0..function[source].terminator.edges.len() {
                if !found.blocks.contains(&function[source].terminator.edges[edge].target) {
                    let (exit, store) = (split_edge(function, source, edge), root(function, slot, base));
                    function[exit].instructions.push(store);
                }
            }
        }
    }
}

/// A type test may call the overlay, which polls.
pub(crate) fn may_collect(op: Op) -> bool {
    op.may_collect() || matches!(op, Op::IsInstance(_))
}

/// The loops in which nothing collects, outer ones first.
fn calm_loops(function: &Function, cfg: &Cfg) -> Vec<Loop> {
    let collects = |&block: &Block| function[block].instructions.iter().any(|&value| may_collect(function[value].op));
    cfg.loops().into_iter().filter(|found| found.is_natural && !found.blocks.iter().any(collects)).collect()
}

/// The bases of computed addresses that are used where a collection may have run since the base was defined, each with
/// the block of such a use.
fn exposed_bases(function: &Function, cfg: &Cfg, calm: &[Loop]) -> Vec<(Value, Block)> {
    let mut exposed = Vec::new();
    // The references that were read from the heap since the last point that may collect.
    let mut at_end: SecondaryMap<Block, Vec<Value>> = SecondaryMap::new();
    for &block in &cfg.order {
        let own_latches = calm.iter().find(|found| found.header == block).map_or(&[][..], |found| &found.latches);
        let mut sources = cfg.predecessors[block].iter().filter(|source| !own_latches.contains(source));
        let mut recent = sources.next().map(|&source| at_end[source].clone()).unwrap_or_default();
        sources.for_each(|&source| recent.retain(|value| at_end[source].contains(value)));
        let throws_here = |&source: &Block| {
            let terminator = &function[source].terminator;
            terminator.exit == Exit::Guard && terminator.edges[1].target == block
        };
        if cfg.predecessors[block].iter().any(throws_here) {
            recent.clear();
        }
        let mut note = |used: Value, recent: &[Value]| {
            let base = function.base_of(used);
            if is_computed(function, used)
                && !recent.contains(&base)
                && !matches!(function[base].op, Op::ThreadStatic(_))
            {
                exposed.push((base, block));
            }
        };
        for &value in &function[block].instructions {
            let Instruction { op, ty, ref operands, .. } = function[value];
            operands.iter().for_each(|&operand| note(operand, &recent));
            if may_collect(op) {
                recent.clear();
            }
            if matches!(ty, Type::Ref | Type::Addr) && is_newly_found(function, value) {
                recent.push(value);
            }
        }
        function[block].terminator.uses().for_each(|used| note(used, &recent));
        at_end[block] = recent;
    }
    exposed
}

/// False for what the C++ compiler may have held in a register since before a collection.
fn is_newly_found(function: &Function, value: Value) -> bool {
    match function[value].op {
        Op::New(_) | Op::NewArray(_) => true,
        Op::Load(..) => {
            let holder = function.base_of(function[value].operands[0]);
            !matches!(function[holder].op, Op::Constant(Constant::Slot(_)) | Op::NewInFrame(..))
        }
        _ => false,
    }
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

fn root_slot(function: &mut Function, base: Value) -> Value {
    let slot = function.add_slot(function[base].ty, Some("root"));
    function.add_constant(Constant::Slot(slot))
}

fn root(function: &mut Function, slot: Value, base: Value) -> Value {
    function.add_value(Op::Builtin(ROOT), Type::Void, &[slot, base])
}
