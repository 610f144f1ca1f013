//! Puts an object in its creator's frame when it is passed to calls, but none of them keeps it.
//!
//! The collector scans stacks conservatively, so such an object's references are roots, and the write barrier ignores
//! its address. Nothing on the heap ever refers to it, since storing it anywhere counts as keeping it.

use crate::snapshot::Snapshot;
use cranelift_entity::{EntitySet, SecondaryMap};
use kiln_abi::object_layout::{ALIGNMENT, ARRAY_DATA_OFFSET};
use kiln_ir::cfg::Cfg;
use kiln_ir::*;
use kiln_reach::Program;
use kiln_types::TyKind;
use rustc_hash::{FxHashMap, FxHashSet};

const LARGEST_OBJECT: u32 = 256;
const LARGEST_FRAME: u32 = 1024;

/// The parameters through which a function may keep an object: store it, return it, or hand it to the runtime.
#[derive(Default)]
pub(crate) struct Keepers(FxHashSet<(Op, usize)>);

impl Keepers {
    pub fn of(program: &Program) -> Self {
        // A virtual call is treated as a function that passes its arguments to each of its targets.
        let mut passed_by: FxHashMap<(Op, usize), Vec<(Op, usize)>> = FxHashMap::default();
        let mut pending = Vec::new();
        for (&selector, known) in &program.selectors {
            if program.is_open {
                let arguments = selector.signature().map_or(0, |signature| signature.parameters.len());
                pending.extend((0..=arguments).map(|index| (Op::CallVirtual(selector), index)));
            }
            for &target in &known.targets {
                for index in 0..program.functions[&target].parameters().len() {
                    passed_by.entry((Op::Call(target), index)).or_default().push((Op::CallVirtual(selector), index));
                }
            }
        }
        for (&id, function) in &program.functions {
            let uses = Uses::of(function);
            for (index, &parameter) in
                function.parameters().iter().enumerate().filter(|(_, parameter)| can_point(function[**parameter].ty))
            {
                match uses.calls_that_receive(parameter, true) {
                    Some(calls) => calls
                        .into_iter()
                        .for_each(|call| passed_by.entry(call).or_default().push((Op::Call(id), index))),
                    None => pending.push((Op::Call(id), index)),
                }
            }
        }
        let mut keepers = Self::default();
        while let Some(keeper) = pending.pop() {
            if keepers.0.insert(keeper) {
                pending.extend(passed_by.remove(&keeper).unwrap_or_default());
            }
        }
        keepers
    }
}

fn can_point(ty: Type) -> bool {
    matches!(ty, Type::Ref | Type::Addr | Type::Struct(_))
}

#[derive(Clone, Copy)]
enum Use {
    Operand(Value, usize),
    Argument(Value),
    Returned,
}

struct Uses<'a> {
    function: &'a Function,
    of: SecondaryMap<Value, Vec<Use>>,
}

impl<'a> Uses<'a> {
    fn of(function: &'a Function) -> Self {
        let mut of: SecondaryMap<Value, Vec<Use>> = SecondaryMap::new();
        for data in function.blocks.values() {
            for &user in &data.instructions {
                function[user]
                    .operands
                    .iter()
                    .enumerate()
                    .for_each(|(index, &used)| of[used].push(Use::Operand(user, index)));
            }
            for edge in &data.terminator.edges {
                edge.arguments
                    .iter()
                    .zip(&function[edge.target].parameters)
                    .for_each(|(&used, &parameter)| of[used].push(Use::Argument(parameter)));
            }
            data.terminator.operand.into_iter().for_each(|used| of[used].push(Use::Returned));
        }
        Self { function, of }
    }

    /// The calls, with the number of the argument, that `root` or an address in it reaches. `None` if it is kept here.
    /// An object that is created in a loop must not be merged, or it could meet the next one in the same memory.
    fn calls_that_receive(&self, root: Value, may_merge: bool) -> Option<Vec<(Op, usize)>> {
        let (mut calls, mut pending, mut seen) = (Vec::new(), vec![root], EntitySet::new());
        while let Some(value) = pending.pop() {
            for &used in if seen.insert(value) { &self.of[value][..] } else { &[] } {
                match used {
                    Use::Argument(parameter) if may_merge => pending.push(parameter),
                    Use::Argument(_) | Use::Returned => return None,
                    Use::Operand(user, index) => match self.function[user].op {
                        Op::FieldAddress(_)
                        | Op::Index(_)
                        | Op::Elements
                        | Op::BoxData
                        | Op::Select
                        | Op::MakeStruct => pending.push(user),
                        Op::Extract(_) => pending.extend(can_point(self.function[user].ty).then_some(user)),
                        Op::Load(..) | Op::Length | Op::DescriptorOf | Op::Compare(_) => {}
                        Op::IsInstance(_) | Op::IsExactly(_) | Op::VirtualTarget(_) => {}
                        Op::Store(..) if index == 0 => {}
                        Op::Builtin(builtin)
                            if builtins::ON_BYTES.contains(&builtin) || builtin == builtins::KEEP_ALIVE => {}
                        call @ (Op::Call(_) | Op::CallVirtual(_)) => calls.push((call, index)),
                        _ => return None,
                    },
                }
            }
        }
        Some(calls)
    }
}

pub(crate) fn allocate_in_frame(program: &Snapshot, id: FunctionId, function: &mut Function) {
    let sized = |value| Some((value, size_of(function, value).filter(|&size| size <= LARGEST_OBJECT)?));
    if program.facts.is_cold(id) || !function.instructions().any(|value| sized(value).is_some()) {
        return;
    }
    let (cfg, uses) = (Cfg::new(function), Uses::of(function));
    let looping: FxHashSet<Block> = cfg.loops().into_iter().flat_map(|found| found.blocks).collect();
    let cold = cfg.cold_blocks(function);
    let mut chosen = Vec::new();
    let mut room = LARGEST_FRAME;
    for &block in cfg.order.iter().filter(|&&block| !cold.contains(block)) {
        for (object, size) in function[block].instructions.iter().copied().filter_map(sized) {
            let calls = uses.calls_that_receive(object, !looping.contains(&block));
            if size <= room && calls.is_some_and(|calls| calls.iter().all(|call| !program.keepers().0.contains(call))) {
                room -= size;
                chosen.push((block, object, size));
            }
        }
    }
    chosen.into_iter().for_each(|(block, object, size)| move_to_frame(function, block, object, size));
}

fn size_of(function: &Function, value: Value) -> Option<u32> {
    match function[value].op {
        op @ (Op::New(class) | Op::Box(class)) if op.is_removable() => class.object_size().ok(),
        Op::NewArray(array) => {
            let (TyKind::Array(element), length) = (array.kind(), function.integer(function[value].operands[0])?)
            else {
                return None;
            };
            u32::try_from(length).ok()?.checked_mul(element.value_size().ok()?)?.checked_add(ARRAY_DATA_OFFSET)
        }
        _ => None,
    }
}

fn move_to_frame(function: &mut Function, block: Block, object: Value, size: u32) {
    let (Op::New(class) | Op::Box(class) | Op::NewArray(class)) = function[object].op else { return };
    // At least two words, so that the slot is printed as an array.
    let words = size.div_ceil(ALIGNMENT).max(2);
    let slot = function.slots.push(SlotData::buffer(Type::I64, words, "object"));
    let (memory, words) =
        (function.add_constant(Constant::Slot(slot)), function.add_constant(Constant::I64(words.into())));
    let original = function[object].clone();
    function
        .remarks
        .retain(|remark| remark.position != original.position || !remark.text.starts_with(crate::escape::REMARK));
    let length = original
        .operands
        .first()
        .copied()
        .filter(|_| class.is_array())
        .unwrap_or_else(|| function.add_constant(Constant::I64(0)));
    (function[object].op, function[object].operands) = (Op::NewInFrame(class), [memory, words, length][..].into());
    if let (Op::Box(_), Ok(storage)) = (original.op, Type::of(class)) {
        let data = function.add_value(Op::BoxData, Type::Addr, &[object]);
        let store = function.add_value(Op::Store(storage, Access::Unlogged), Type::Void, &[data, original.operands[0]]);
        let instructions = &mut function[block].instructions;
        let after = instructions.iter().position(|&value| value == object).map_or(0, |index| index + 1);
        instructions.splice(after..after, [data, store]);
    }
}
