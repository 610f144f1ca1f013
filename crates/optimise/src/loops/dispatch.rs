//! Gives each case of an interpreter's loop its own copy of the `switch` that picks the next.
//!
//! A turn then takes one jump in place of two or three, and the processor predicts each copy from the case before it.
//! The loop gains an entry for each case, so no pass that looks for loops can follow this one.

use crate::edges::{copy_blocks, keep_in_slots, redirect};
use kiln_ir::cfg::{Cfg, Loop};
use kiln_ir::{Block, Exit, Function};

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
        let edges = function[dispatch[dispatch.len() - 1]].terminator.edges.len();
        let mut latches = found.latches.clone();
        latches.dedup();
        latches.retain(|latch| !dispatch.contains(latch));
        let dispatch = keep_in_slots(function, &dispatch);
        for group in latches.chunks((latches.len() * edges).div_ceil(MOST_EDGES).max(1)) {
            let copy = copy_blocks(function, &dispatch)[0];
            redirect(function, group, found.header, copy);
        }
    }
}

/// The blocks that every turn starts with, if they are short and end in a `switch` of many cases.
fn path_to_switch(function: &Function, cfg: &Cfg, found: &Loop) -> Option<Vec<Block>> {
    let (mut path, mut length) = (vec![found.header], 0);
    loop {
        let data = &function[*path.last()?];
        length += data.instructions.len() + 1;
        let mut onward: Vec<Block> = data.terminator.successors().filter(|next| found.blocks.contains(next)).collect();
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
