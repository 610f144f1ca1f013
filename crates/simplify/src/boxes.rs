//! Moves a box to the stack when only its contents are used, as after `((IFormattable)value).ToString()`.

use cranelift_entity::{EntitySet, SecondaryMap};
use kiln_ir::{Access, Constant, Function, Op, Role, Type, Value};
use kiln_types::Ty;

pub(crate) fn move_to_stack(function: &mut Function) -> bool {
    let boxes: Vec<Value> = function.instructions().filter(|&value| matches!(function[value].op, Op::Box(_))).collect();
    if boxes.is_empty() {
        return false;
    }
    let escaping = find_escaping(function);
    let mut homes: SecondaryMap<Value, Option<Value>> = SecondaryMap::new();
    for value in boxes.into_iter().filter(|&value| !escaping.contains(value)) {
        let Op::Box(ty) = function[value].op else { continue };
        let Ok(storage) = Type::of(ty) else { continue };
        let slot = function.add_slot(storage, None);
        let address = function.add_constant(Constant::Slot(slot));
        homes[value] = Some(address);
        let store = &mut function[value];
        (store.op, store.ty) = (Op::Store(storage, Access::Plain), Type::Void);
        store.operands.insert(0, address);
    }
    let mut replacements = SecondaryMap::new();
    for value in function.instructions().filter(|&value| function[value].op == Op::BoxData) {
        replacements[value] = homes[function[value].operands[0]];
    }
    for block in function.blocks.values_mut() {
        block.instructions.retain(|&value| replacements[value].is_none());
    }
    function.replace_uses(&replacements);
    homes.values().any(Option::is_some)
}

/// The objects whose identity, or an address inside them, may outlive the instruction that uses it.
fn find_escaping(function: &Function) -> EntitySet<Value> {
    let mut escaping = EntitySet::new();
    for data in function.blocks.values() {
        escaping.extend(data.terminator.uses().map(|value| function.base_of(value)));
        for instruction in data.instructions.iter().map(|&value| &function[value]) {
            let through_contents = |&first: &Value| function[first].ty == Type::Addr;
            let is_first_harmless = match instruction.op {
                Op::BoxData => true,
                Op::Load(..) | Op::Store(..) | Op::FieldAddress(_) => {
                    instruction.operands.first().is_some_and(through_contents)
                }
                Op::Call(callee) if callee.role == Role::Body && callee.method.owner().is_value_type() => {
                    let can_hold_address = |ty: Ty| ty.element().is_some_and(Ty::is_byref_like);
                    !callee.method.is_static()
                        && instruction.ty != Type::Addr
                        && callee.method.signature().is_ok_and(|signature| {
                            !signature.result.is_byref_like()
                                && !signature.parameters.iter().copied().any(can_hold_address)
                        })
                }
                _ => false,
            };
            escaping.extend(
                instruction.operands[usize::from(is_first_harmless)..].iter().map(|&value| function.base_of(value)),
            );
        }
    }
    escaping
}
