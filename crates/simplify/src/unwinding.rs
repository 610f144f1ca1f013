//! Removes the landing pads that do nothing, as when the `Dispose` in a `finally` block has folded away.

use cranelift_entity::SecondaryMap;
use kiln_ir::builtins::{CATCHER, ENTER_TRY, LEAVE_TRY, RESUME_UNWINDING, TAKE_EXCEPTION};
use kiln_ir::{Block, Exit, Function, Op, Terminator, Value};

/// True when a guard or the mark of a `try` went.
pub(crate) fn remove_idle_pads(function: &mut Function) -> bool {
    if !function.blocks.values().any(|block| block.terminator.exit == Exit::Guard) {
        return remove_try_marks(function);
    }
    let counts = function.use_counts();
    let mut has_changed = false;
    for block in function.blocks.keys() {
        while let Some(start) = find_idle_pause(function, block, &counts) {
            function[block].instructions.drain(start..start + 3);
        }
    }
    for block in function.blocks.keys() {
        let terminator = &function[block].terminator;
        if terminator.exit == Exit::Guard && only_unwinds(function, terminator.edges[1].target) {
            function[block].terminator = Terminator::jump(terminator.edges[0].clone());
            has_changed = true;
        }
    }
    has_changed
}

/// A `try` in which nothing can throw need not be known to the search for a handler.
fn remove_try_marks(function: &mut Function) -> bool {
    let (values, mut has_changed) = (&function.values, false);
    for block in function.blocks.values_mut() {
        let count = block.instructions.len();
        block.instructions.retain(|&value| ![ENTER_TRY, LEAVE_TRY].map(Op::Builtin).contains(&values[value].op));
        has_changed |= block.instructions.len() < count;
    }
    has_changed
}

/// Where unwinding is stopped only to be resumed at once.
fn find_idle_pause(function: &Function, block: Block, counts: &SecondaryMap<Value, u32>) -> Option<usize> {
    function[block].instructions.windows(3).position(|window| {
        let &[catcher, exception, resume] = window else { return false };
        window.iter().map(|&value| function[value].op).eq([CATCHER, TAKE_EXCEPTION, RESUME_UNWINDING].map(Op::Builtin))
            && function[resume].operands[..] == [exception, catcher]
            && (counts[catcher], counts[exception]) == (1, 1)
    })
}

fn only_unwinds(function: &Function, pad: Block) -> bool {
    let idle = |block: Block| function[block].instructions.is_empty().then_some(&function[block].terminator);
    let next =
        |terminator: &&Terminator| idle(terminator.edges.first().filter(|_| terminator.exit == Exit::Jump)?.target);
    std::iter::successors(idle(pad), next).take(function.blocks.len()).any(|terminator| terminator.exit == Exit::Unwind)
}
