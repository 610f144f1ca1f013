//! Gives each way into a short block its own copy, where that settles the branch that the block ends in.
//!
//! Inlining leaves many such blocks: an enumerator's `MoveNext` merges its two outcomes, and its caller at once parts
//! them again. Until they are apart, the loop's counter does not look like one.

use crate::edges::{copy_blocks, keep_in_slots, redirect};
use kiln_ir::cfg::Cfg;
use kiln_ir::{Block, Constant, Effects, Exit, Function, Op};

const LONGEST_BLOCK: usize = 8;
const MOST_COPIES: usize = 4;
/// Each takes time in proportion to the size of the function.
const MOST_BLOCKS: usize = 64;

/// True when a block was copied.
pub(crate) fn separate(function: &mut Function) -> bool {
    let cfg = Cfg::new(function);
    // A copy of a loop's header would be a second entry.
    let merges =
        cfg.order.iter().filter(|&&block| cfg.predecessors[block].len() > 1 && cfg.latches(block).next().is_none());
    let deciding: Vec<(Block, usize)> =
        merges.filter_map(|&block| Some((block, tested_parameter(function, block)?))).collect();
    let mut copied = 0;
    for (block, index) in deciding {
        let groups = sources_by_constant(function, block, index);
        if groups.is_empty() || groups.len() > MOST_COPIES || copied == MOST_BLOCKS {
            continue;
        }
        keep_in_slots(function, &[block]);
        for (_, sources) in groups {
            let copy = copy_blocks(function, &[block])[0];
            redirect(function, &sources, block, copy);
        }
        copied += 1;
    }
    copied > 0
}

/// Which parameter of a short block is all that its branch depends on.
fn tested_parameter(function: &Function, block: Block) -> Option<usize> {
    let data = &function[block];
    let condition = data.terminator.operand.filter(|_| matches!(data.terminator.exit, Exit::Branch | Exit::Switch))?;
    let tested = match (function[condition].op, &function[condition].operands[..]) {
        (Op::Compare(_), &[x, y]) if function.constant(y).is_some() => x,
        _ => condition,
    };
    let is_short = data.instructions.len() <= LONGEST_BLOCK
        && data.instructions.iter().all(|&value| function[value].op.effects() <= Effects::Reads);
    data.parameters.iter().position(|&parameter| is_short && parameter == tested)
}

/// The blocks that give the parameter a constant, by constant.
fn sources_by_constant(function: &Function, block: Block, index: usize) -> Vec<(Constant, Vec<Block>)> {
    let mut groups: Vec<(Constant, Vec<Block>)> = Vec::new();
    for (source, data) in function.blocks.iter() {
        let mut edges = data.terminator.edges.iter().filter(|edge| edge.target == block);
        let Some(constant) = edges.next().and_then(|edge| function.constant(edge.arguments[index])) else { continue };
        match groups.iter_mut().find(|group| group.0 == constant) {
            _ if edges.next().is_some() => {}
            Some(group) => group.1.push(source),
            None => groups.push((constant, vec![source])),
        }
    }
    groups
}
