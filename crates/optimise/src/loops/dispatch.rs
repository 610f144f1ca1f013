//! Gives each case of an interpreter's loop its own copy of the `switch` that picks the next.
//!
//! A turn then takes one jump in place of two or three, and the processor predicts each copy from the case before it.
//! The loop gains an entry for each case, so no pass that looks for loops can follow this one.

use crate::edges::{copy_blocks, keep_in_slots, redirect};
use cranelift_entity::EntitySet;
use kiln_ir::builtins::OPAQUE;
use kiln_ir::cfg::{Cfg, Loop};
use kiln_ir::{Block, Exit, Function, Op, Type};

/// The C++ compiler turns a smaller `switch` into comparisons.
const FEWEST_CASES: usize = 6;
/// The instructions from the head of the loop to the `switch`.
const LONGEST_DISPATCH: usize = 32;
const LONGEST_SHARED_END: usize = 6;
/// The time that the C++ compiler takes grows with the edges of all the copies together.
const MOST_EDGES: usize = 2048;

pub(crate) fn thread_dispatch(function: &mut Function) {
    let cfg = Cfg::new(function);
    let (loops, cold) = (cfg.loops(), cfg.cold_blocks(function));
    let mut taken: Vec<Block> = Vec::new();
    for found in loops.iter().rev().filter(|found| found.is_natural && !cold.contains(found.header)) {
        let Some(dispatch) = path_to_switch(function, &cfg, &cold, found) else { continue };
        if found.blocks.iter().any(|block| taken.contains(block)) {
            continue;
        }
        taken.extend(&found.blocks);
        let last = dispatch.len() - 1;
        let edges = function[dispatch[last]].terminator.edges.len();
        let mut latches = found.latches.clone();
        latches.dedup();
        latches.retain(|latch| !dispatch.contains(latch));
        let ends: Vec<CaseEnd> = latches.iter().flat_map(|&latch| unshare(function, &cfg, &dispatch, latch)).collect();
        let again = second_switch(function, dispatch[last]);
        let dispatch = keep_in_slots(function, &dispatch);
        for group in ends.chunks((ends.len() * edges).div_ceil(MOST_EDGES).max(1)) {
            let copies = copy_blocks(function, &dispatch);
            group.iter().for_each(|end| redirect(function, &[end.latch], found.header, copies[0]));
            for edge in &mut function[copies[last]].terminator.edges {
                if cfg.is_reachable(edge.target) && group.iter().all(|end| cfg.dominates(edge.target, end.after)) {
                    *edge = again.into();
                }
            }
        }
    }
}

/// A block that goes back to the head of the loop, and the block of the original loop that it follows or is.
struct CaseEnd {
    latch: Block,
    after: Block,
}

/// Copies a short run of blocks that several cases end with, such as a poll or the step of a `for`, for each of them.
fn unshare(function: &mut Function, cfg: &Cfg, dispatch: &[Block], latch: Block) -> Vec<CaseEnd> {
    let only_jumps = |block: Block| function[block].terminator.exit == Exit::Jump;
    let mut run = vec![latch];
    while let [source] = cfg.predecessors[run[0]][..]
        && only_jumps(source)
    {
        run.insert(0, source);
    }
    let mut sources = cfg.predecessors[run[0]].to_vec();
    sources.dedup();
    let length: usize = run.iter().map(|&block| function[block].instructions.len()).sum();
    if sources.len() < 2 || length > LONGEST_SHARED_END || !only_jumps(latch) {
        return vec![CaseEnd { latch, after: latch }];
    }
    keep_in_slots(function, &run);
    let end_of = |after: Block| {
        // The cases that do nothing keep the original, and so the original `switch` does not change.
        if dispatch.contains(&after) {
            return CaseEnd { latch, after: latch };
        }
        let copies = copy_blocks(function, &run);
        redirect(function, &[after], run[0], copies[0]);
        CaseEnd { latch: copies[run.len() - 1], after }
    };
    sources.into_iter().map(end_of).collect()
}

/// A case that led straight back to itself would be a loop, which the C++ compiler would prepare for on each entry.
/// So it goes through this block, which hides that it chooses the same case.
fn second_switch(function: &mut Function, first: Block) -> Block {
    let (block, mut terminator) = (function.add_block(&[]), function[first].terminator.clone());
    let selector = function.append(block, Op::Builtin(OPAQUE), Type::I32, terminator.operand.as_slice());
    terminator.operand = Some(selector);
    function[block].terminator = terminator;
    block
}

/// The blocks that every turn starts with, if they are short and end in a `switch` of many cases.
fn path_to_switch(function: &Function, cfg: &Cfg, cold: &EntitySet<Block>, found: &Loop) -> Option<Vec<Block>> {
    let (mut path, mut length) = (vec![found.header], 0);
    loop {
        let data = &function[*path.last()?];
        length += data.instructions.len() + 1;
        let mut onward: Vec<Block> = data.terminator.successors().filter(|next| found.blocks.contains(next)).collect();
        match data.terminator.exit {
            Exit::Guard => onward.retain(|&next| next == data.terminator.edges[0].target),
            Exit::Branch => onward.retain(|&next| !cold.contains(next)),
            _ => {}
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
