//! Finds the fields that may change after their object, or their class, has been constructed.

use crate::Set;
use kiln_ir::{Block, Constant, Function, Op, Position, Value};
use kiln_types::Field;

/// Adds the static and read-only fields whose addresses `block` uses for anything but reading.
pub(crate) fn find(function: &Function, block: Block, written: &mut Set<Field>) {
    for instruction in function[block].instructions.iter().map(|&value| &function[value]) {
        match (instruction.op, &instruction.operands[..]) {
            (Op::Load(..) | Op::FieldAddress(_) | Op::Compare(_), _) => {}
            (Op::Store(..), &[address, value]) => {
                add_fields(function, address, instruction.position, written);
                add_fields(function, value, None, written);
            }
            (_, operands) => operands.iter().for_each(|&operand| add_fields(function, operand, None, written)),
        }
    }
    function[block].terminator.uses().for_each(|used| add_fields(function, used, None, written));
}

/// `store` is the place of an assignment, which does not count in a constructor of the field's own class.
fn add_fields(function: &Function, mut address: Value, store: Option<Position>, written: &mut Set<Field>) {
    let constructed = store.filter(|store| store.method.name() == ".ctor").map(|store| store.method.owner());
    while let Op::FieldAddress(field) = function[address].op {
        if field.is_read_only() && Some(field.owner()) != constructed {
            written.insert(field);
        }
        address = function[address].operands[0];
    }
    if let Some(Constant::Static(field)) = function.constant(address) {
        written.insert(field);
    }
}
