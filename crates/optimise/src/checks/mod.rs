//! Removes the checks that cannot fail, and the branches to a throw that cannot be taken.

mod lower_bounds;
mod nulls;
mod prover;

pub(crate) use lower_bounds::fold_lower_bounds;
pub(crate) use nulls::Nulls;
pub(crate) use prover::{Point, Prover, comparison};

use crate::edges::split_edge;
use kiln_ir::cfg::Cfg;
use kiln_ir::{Binary, Block, Constant, Exit, Function, Op, Value};

enum Finding {
    Passes(Value),
    Takes(Block, bool),
    /// A signed division of numbers that are not negative, which is cheaper unsigned.
    Unsigned(Value, Binary),
}

/// True when something was proved.
pub(crate) fn remove(function: &mut Function) -> bool {
    split_deciding_edges(function);
    let findings = find(function);
    for finding in &findings {
        match *finding {
            Finding::Passes(check) => function[check].operands[0] = function.add_constant(Constant::I32(1)),
            Finding::Takes(block, first) => {
                function[block].terminator.operand = Some(function.add_constant(Constant::I32(first.into())));
            }
            Finding::Unsigned(division, op) => function[division].op = Op::Binary(op),
        }
    }
    kiln_simplify::thread_jumps(function);
    kiln_simplify::remove_dead_code(function);
    !findings.is_empty()
}

/// Gives what a branch finds out about the arguments of an edge a block to hold in.
fn split_deciding_edges(function: &mut Function) {
    for block in function.blocks.keys() {
        for edge in 0..2 {
            let terminator = &function[block].terminator;
            if terminator.exit == Exit::Branch && !terminator.edges[edge].arguments.is_empty() {
                split_edge(function, block, edge);
            }
        }
    }
}

fn find(function: &Function) -> Vec<Finding> {
    let cfg = Cfg::new(function);
    let (cold, mut prover) = (cfg.cold_blocks_by_shape(function), Prover::new(function, &cfg));
    let mut findings = Vec::new();
    for &block in cfg.order.iter().filter(|&&block| !cold.contains(block)) {
        let data = &function[block];
        for (index, &value) in data.instructions.iter().enumerate() {
            let (point, operands) = (Point { block, index }, &function[value].operands);
            match function[value].op {
                Op::Check(_) if prover.proves(operands[0], true, point) => findings.push(Finding::Passes(value)),
                Op::Binary(op @ (Binary::Divide | Binary::Remainder))
                    if function[value].ty.is_integer() && operands.iter().all(|&x| prover.is_natural(x, point)) =>
                {
                    let op = if op == Binary::Divide { Binary::DivideUnsigned } else { Binary::RemainderUnsigned };
                    findings.push(Finding::Unsigned(value, op));
                }
                _ => {}
            }
        }
        if let (Exit::Branch, Some(condition)) = (data.terminator.exit, data.terminator.operand)
            && let Some(throwing) = data.terminator.successors().position(|successor| cold.contains(successor))
            && prover.proves(condition, throwing == 1, Point::end_of(block))
        {
            findings.push(Finding::Takes(block, throwing == 1));
        }
    }
    findings
}
