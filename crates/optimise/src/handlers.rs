//! Links the record of a `try` block only where something is about to throw.
//!
//! A record matters to the instructions that may throw, unless a clause between them catches everything. When all of
//! those are checks, or calls of which few are likely to run, the block itself links nothing: a check does so once it
//! has failed, and a call for as long as it runs. That makes the `try` around an async method's body free.

use crate::snapshot::Snapshot;
use cranelift_entity::{EntitySet, SecondaryMap};
use kiln_ir::builtins::{ENTER_TRY, LEAVE_TRY};
use kiln_ir::cfg::{Cfg, Loop};
use kiln_ir::*;
use rustc_hash::FxHashSet;

/// Linking a record for each call costs too much when one run of the block is likely to make more calls than this.
const MOST_LIKELY_CALLS: f32 = 2.0;
/// Or takes too much room.
const MOST_CALLS: usize = 12;

/// The `enter_try` instruction of each linked record, outermost first.
type Chain = Vec<Value>;

pub(crate) fn link_lazily(program: &Snapshot, id: FunctionId, function: &mut Function) {
    if program.facts.is_cold(id) || !function.instructions().any(|value| function[value].op == Op::Builtin(ENTER_TRY)) {
        return;
    }
    let cfg = Cfg::new(function);
    let Some(Chains { at_end, unlinked }) = Chains::find(function, &cfg) else { return };
    let cold = cfg.cold_blocks(function);
    let (loops, homes) = (cfg.loops(), function.homes());
    let chances = chances(function, &cfg, &loops, &cold);
    let (mut eager, mut throwers) = (FxHashSet::<Value>::default(), Vec::new());
    let mut calls: SecondaryMap<Value, (usize, f32)> = SecondaryMap::new();
    for &block in cfg.order.iter().filter(|&&block| function[block].terminator.exit == Exit::Guard) {
        let thrower = function[block].instructions.last().map(|&value| function[value].op);
        let (Some(op), Some(chain)) = (thrower.filter(|&op| program.facts.may_throw(op)), &at_end[block]) else {
            continue;
        };
        let searched = &chain[chain.iter().rposition(|&link| catches_all(function, link)).unwrap_or(0)..];
        throwers.push((block, searched));
        if cold.contains(block) || matches!(op, Op::Check(_)) || program.importer.awaits_slowly(op) {
            continue;
        }
        for (depth, &link) in searched.iter().enumerate() {
            let (Some(start), (count, likely)) = (homes[link], &mut calls[link]) else { continue };
            (*count, *likely) = (*count + 1, *likely + chances[block] / chances[start]);
            let repeats = loops.iter().any(|found| found.blocks.contains(&block) && !found.blocks.contains(&start));
            if repeats || *count > MOST_CALLS || *likely > MOST_LIKELY_CALLS {
                eager.extend(&searched[..=depth]);
            }
        }
    }
    for &block in &cfg.order {
        for value in std::mem::take(&mut function[block].instructions) {
            if function[value].op == Op::Builtin(LEAVE_TRY) {
                let Some(&outermost) = unlinked[value].iter().find(|link| eager.contains(link)) else { continue };
                function[value].operands[0] = function[outermost].operands[0];
            }
            if function[value].op != Op::Builtin(ENTER_TRY) || eager.contains(&value) {
                function[block].instructions.push(value);
            }
        }
    }
    let mut failures = Vec::new();
    for (block, searched) in throwers {
        // With an eager record, those that are searched after it are eager too. So the lazy ones are the innermost.
        let lazy: Chain = searched.iter().copied().filter(|link| !eager.contains(link)).collect();
        if !lazy.is_empty() {
            link_around_thrower(function, block, lazy, &mut failures);
        }
    }
}

/// How likely each block is to run at all, if a branch takes each of its warm ways equally often.
fn chances(function: &Function, cfg: &Cfg, loops: &[Loop], cold: &EntitySet<Block>) -> SecondaryMap<Block, f32> {
    let mut chances: SecondaryMap<Block, f32> = SecondaryMap::new();
    chances[Function::ENTRY] = 1.0;
    for &block in &cfg.order {
        let most = cfg.dominator(block).map_or(1.0, |dominator| chances[dominator]);
        chances[block] = chances[block].min(most).max(f32::MIN_POSITIVE);
        let ways: Vec<Block> = function[block].terminator.successors().filter(|&way| !cold.contains(way)).collect();
        // A loop's test mostly goes on, and in the end also leaves.
        let innermost = loops.iter().rfind(|found| found.blocks.contains(&block));
        let ends_loop = innermost.is_some_and(|found| ways.iter().any(|way| !found.blocks.contains(way)));
        let share = chances[block] / if ends_loop { 1.0 } else { ways.len() as f32 };
        ways.iter().filter(|&&way| !cfg.dominates(way, block)).for_each(|&way| chances[way] += share);
    }
    chances
}

struct Chains {
    at_end: SecondaryMap<Block, Option<Chain>>,
    /// What each `leave_try` removes.
    unlinked: SecondaryMap<Value, Chain>,
}

impl Chains {
    /// `None` when the chain at some place depends on the way there.
    fn find(function: &Function, cfg: &Cfg) -> Option<Self> {
        let mut at_start: SecondaryMap<Block, Option<Chain>> = SecondaryMap::new();
        let mut chains = Self { at_end: SecondaryMap::new(), unlinked: SecondaryMap::new() };
        for &block in &cfg.order {
            let mut chain = at_start[block].clone().unwrap_or_default();
            for &value in &function[block].instructions {
                let record = |value: Value| function.constant(function[value].operands[0]);
                if function[value].op == Op::Builtin(ENTER_TRY) {
                    function[value].operands.iter().try_for_each(|&operand| function.constant(operand).map(drop))?;
                    chain.push(value);
                } else if function[value].op == Op::Builtin(LEAVE_TRY) {
                    let depth = chain.iter().position(|&link| record(link) == record(value))?;
                    chains.unlinked[value] = chain.split_off(depth);
                }
            }
            for successor in function[block].terminator.successors() {
                if *at_start[successor].get_or_insert_with(|| chain.clone()) != chain {
                    return None;
                }
            }
            chains.at_end[block] = Some(chain);
        }
        Some(chains)
    }
}

fn catches_all(function: &Function, link: Value) -> bool {
    function[link].operands[1..3].iter().all(|&operand| function.constant(operand).is_some_and(Constant::is_zero))
}

/// Checks that fail alike, as their helper, landing pad and stack trace say, share the block that throws.
type Failures = Vec<((Op, Edge, Chain, Option<(u32, u32)>), Block)>;

fn link_around_thrower(function: &mut Function, block: Block, lazy: Chain, failures: &mut Failures) {
    let Some(thrower) = function[block].instructions.pop() else { return };
    let (next, pad) = (function[block].terminator.edges[0].clone(), function[block].terminator.edges[1].clone());
    let op = function[thrower].op;
    if !matches!(op, Op::Check(_)) {
        return run_linked(function, block, thrower, &lazy, [next, pad]);
    }
    let place = function[thrower].position.map(|position| (position.call, position.reported_offset));
    let (condition, kind) = (function[thrower].operands[0], (op, pad, lazy, place));
    let failure = failures.iter().find(|known| known.0 == kind).map(|known| known.1).unwrap_or_else(|| {
        let (failure, nowhere) = (function.add_block(&[]), function.add_block(&[]));
        function[thrower].operands[0] = function.add_constant(Constant::I32(0));
        run_linked(function, failure, thrower, &kind.2, [nowhere.into(), kind.1.clone()]);
        failures.push((kind, failure));
        failure
    });
    function[block].terminator = Terminator::new(Exit::Branch, Some(condition), [next, failure.into()]);
}

/// Ends the block with the thrower, while the records are linked.
fn run_linked(function: &mut Function, block: Block, thrower: Value, links: &[Value], edges: [Edge; 2]) {
    for &link in links {
        let copy = function.values.push(function[link].clone());
        function[block].instructions.push(copy);
    }
    function[block].instructions.push(thrower);
    let edges = edges.map(|edge| {
        let (unlinking, record) = (function.add_block(&[]), function[links[0]].operands[0]);
        function.append(unlinking, Op::Builtin(LEAVE_TRY), Type::Void, &[record]);
        function[unlinking].terminator = Terminator::jump(edge);
        unlinking.into()
    });
    function[block].terminator = Terminator::new(Exit::Guard, None, edges);
}
