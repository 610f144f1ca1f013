//! Gives each case of an interpreter's loop its own copy of the `switch` that picks the next.
//!
//! A turn then takes one jump in place of two or three, and the processor predicts each copy from the case before it.
//! The loop gains an entry for each case, so no pass that looks for loops can follow this one.

use crate::edges::{copy_blocks, keep_in_slots, redirect};
use kiln_ir::cfg::{Cfg, Loop};
use kiln_ir::{Block, Builtin, Effects, Exit, Function, Op, Type};

const OPAQUE: Builtin = Builtin::new("opaque", Effects::Pure);
/// The C++ compiler turns a smaller `switch` into comparisons.
const FEWEST_CASES: usize = 6;
/// The instructions from the head of the loop to the `switch`.
const LONGEST_DISPATCH: usize = 32;
/// The time that the C++ compiler takes grows with the edges of all the copies together.
const MOST_EDGES: usize = 2048;

pub(crate) fn thread_dispatch(function: &mut Function) {
    let cfg = Cfg::new(function);
    let (loops, cold) = (cfg.loops(), cfg.cold_blocks(function));
    let mut taken: Vec<Block> = Vec::new();
    for found in loops.iter().rev().filter(|found| found.is_natural && !cold.contains(found.header)) {
        let Some(dispatch) = path_to_switch(function, &cfg, found) else { continue };
        if found.blocks.iter().any(|block| taken.contains(block)) {
            continue;
        }
        taken.extend(&found.blocks);
        let last = dispatch.len() - 1;
        let edges = function[dispatch[last]].terminator.edges.len();
        let mut latches = found.latches.clone();
        latches.dedup();
        latches.retain(|latch| !dispatch.contains(latch));
        let again = second_switch(function, dispatch[last]);
        let dispatch = keep_in_slots(function, &dispatch);
        for group in latches.chunks((latches.len() * edges).div_ceil(MOST_EDGES).max(1)) {
            let copies = copy_blocks(function, &dispatch);
            redirect(function, group, found.header, copies[0]);
            for edge in function[copies[last]].terminator.edges.iter_mut().filter(|edge| !copies.contains(&edge.target))
            {
                if group.iter().all(|&latch| cfg.dominates(edge.target, latch)) {
                    *edge = again.into();
                }
            }
        }
    }
}

/// A case that led straight back to itself would be a loop, which the C++ compiler would prepare for on each entry.
/// So it goes through this block, which hides that it chooses the same case.
fn second_switch(function: &mut Function, first: Block) -> Block {
    let (block, mut terminator) = (function.add_block(&[]), function[first].terminator.clone());
    let selector = function.add_value(Op::Builtin(OPAQUE), Type::I32, terminator.operand.as_slice());
    terminator.operand = Some(selector);
    function[block].instructions.push(selector);
    function[block].terminator = terminator;
    block
}

/// The blocks that every turn starts with, if they are short and end in a `switch` of many cases.
fn path_to_switch(function: &Function, cfg: &Cfg, found: &Loop) -> Option<Vec<Block>> {
    let (mut path, mut length) = (vec![found.header], 0);
    loop {
        let data = &function[*path.last()?];
        length += data.instructions.len() + 1;
        let mut onward: Vec<Block> = data.terminator.successors().filter(|next| found.blocks.contains(next)).collect();
        if data.terminator.exit == Exit::Guard {
            onward.retain(|&next| next == data.terminator.edges[0].target);
        }
        onward.sort();
        onward.dedup();
        match onward[..] {
            _ if length > LONGEST_DISPATCH => return None,
            _ if data.terminator.exit == Exit::Switch => return (onward.len() >= FEWEST_CASES).then_some(path),
            [next] if cfg.predecessors[next].len() == 1 => path.push(next),
            _ => return None,
        }
    }
}
