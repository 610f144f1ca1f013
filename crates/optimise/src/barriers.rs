//! Drops the write barrier from stores that cannot make an old object refer to a young one.

use crate::roots::may_collect;
use cranelift_entity::SecondaryMap;
use kiln_ir::cfg::Cfg;
use kiln_ir::{Access, Block, Function, Op, Value};

pub(crate) fn elide(function: &mut Function) {
    let cfg = Cfg::new(function);
    // At the end of each block, the object that was allocated last, if nothing can have collected since.
    let mut newest: SecondaryMap<Block, Option<Value>> = SecondaryMap::new();
    for &block in &cfg.order {
        let at_entry = cfg.predecessors[block].iter().map(|&source| newest[source]);
        let mut fresh = at_entry.reduce(|a, b| a.filter(|_| a == b)).flatten();
        for value in function[block].instructions.clone() {
            match (function[value].op, &function[value].operands[..]) {
                (Op::Store(storage, Access::Plain), &[address, stored]) if !storage.reference_offsets().is_empty() => {
                    let base = function.base_of(address);
                    let is_outside_the_heap = |value: Value| {
                        matches!(function[value].op, Op::Constant(_) | Op::ThreadStatic(_) | Op::NewInFrame(_))
                    };
                    if Some(base) == fresh || is_outside_the_heap(base) || is_outside_the_heap(stored) {
                        function[value].op = Op::Store(storage, Access::Unlogged);
                    }
                }
                (Op::New(_) | Op::NewArray(_) | Op::Box(_), _) => fresh = Some(value),
                (op, _) if may_collect(op) => fresh = None,
                _ => {}
            }
        }
        // A failed check leaves its block through a call.
        let may_have_thrown = function[block].terminator.exit == kiln_ir::Exit::Guard;
        newest[block] = fresh.filter(|_| !may_have_thrown);
    }
}
