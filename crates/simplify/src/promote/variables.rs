//! Finds the slots that are only read and written field by field, and numbers those fields.

use cranelift_entity::{EntitySet, SecondaryMap};
use kiln_ir::cfg::Cfg;
use kiln_ir::{Access, Constant, Function, Instruction, Op, Slot, SlotData, Type, Value, intern, layout_of, offset_of};
use kiln_types::{Field, Layout, Ty};
use std::ops::Range;

/// A larger struct is cheaper to copy as a whole.
const LARGEST_SPLIT_STRUCT: u32 = 96;
/// An inline array is split only when it is never copied.
const LARGEST_SPLIT_ARRAY: u32 = 256;

/// A part of a slot that is not divided further.
#[derive(Clone, Copy)]
struct Leaf {
    offset: u32,
    storage: Type,
    field: Option<Field>,
}

pub(super) struct Variables {
    /// Each with its slot.
    leaves: Vec<(Leaf, SlotData)>,
    /// The variables that each load or store of a promoted slot covers.
    accesses: SecondaryMap<Value, Option<Range<usize>>>,
}

/// The fields into which a value of this type is split.
pub(super) fn parts_of(storage: Type) -> Option<&'static [(Field, u32)]> {
    storage.plain_fields().filter(|_| storage.size() <= LARGEST_SPLIT_STRUCT)
}

fn collect_leaves(leaf: Leaf, leaves: &mut Vec<Leaf>) {
    let Some(fields) = parts_of(leaf.storage) else { return leaves.push(leaf) };
    for &(field, offset) in fields {
        collect_leaves(
            Leaf { offset: leaf.offset + offset, storage: Type::of_field(field), field: Some(field) },
            leaves,
        );
    }
}

fn leaves_of(storage: Type, offset: u32) -> Vec<Leaf> {
    let mut leaves = Vec::new();
    collect_leaves(Leaf { offset, storage, field: None }, &mut leaves);
    leaves
}

/// A short inline array, such as the one behind a `params` span, has leaves for each element.
fn leaves_of_slot(storage: Type) -> Vec<Leaf> {
    if let Type::Struct(ty) = storage
        && let Layout { repeat: repeat @ 2.., fields, size: ..=LARGEST_SPLIT_ARRAY, .. } = layout_of(ty)
        && let [(field, _)] = fields[..]
    {
        let element = Type::of_field(field);
        return (0..*repeat).flat_map(|index| leaves_of(element, index * element.size())).collect();
    }
    leaves_of(storage, 0)
}

/// Whether the instruction stores a struct of zeros.
pub(super) fn is_clearing(function: &Function, value: Value) -> bool {
    let Instruction { op, operands, .. } = &function[value];
    matches!(op, Op::Store(Type::Struct(_), _)) && function.constant(operands[1]).is_some_and(Constant::is_zero)
}

impl Variables {
    pub fn find(function: &Function, cfg: &Cfg) -> Self {
        let mut variables = Self { leaves: Vec::new(), accesses: SecondaryMap::new() };
        let mut extents: SecondaryMap<Slot, Range<usize>> = SecondaryMap::new();
        let mut refused = EntitySet::new();
        for (slot, data) in &function.slots {
            if data.stays_in_memory || data.count != 1 {
                refused.insert(slot);
            }
            let first = variables.count();
            variables.leaves.extend(leaves_of_slot(data.ty).into_iter().map(|leaf| (leaf, *data)));
            extents[slot] = first..variables.count();
        }
        let mut accesses = Vec::new();
        for data in cfg.order.iter().map(|&block| &function[block]) {
            let mut escaping: Vec<Value> = data.terminator.uses().collect();
            for &value in &data.instructions {
                let operands = &function[value].operands[..];
                let place = operands.first().and_then(|&first| place_of(function, first));
                let is_first_harmless = match (function[value].op, place) {
                    (Op::FieldAddress(_) | Op::Index(_), Some(_)) => place_of(function, value).is_some(),
                    (Op::Load(storage, access) | Op::Store(storage, access), Some((slot, offset)))
                        if access != Access::Volatile =>
                    {
                        let clears_all = is_clearing(function, value) && (storage, offset) == (function[slot].ty, 0);
                        let extent = extents[slot].clone();
                        let covered =
                            if clears_all { Some(extent) } else { variables.covered(extent, storage, offset) };
                        covered.map(|covered| accesses.push((value, slot, covered))).is_some()
                    }
                    _ => false,
                };
                escaping.extend(&operands[usize::from(is_first_harmless)..]);
            }
            refused.extend(escaping.into_iter().filter_map(|value| Some(place_of(function, value)?.0)));
        }
        for (value, _, covered) in accesses.into_iter().filter(|access| !refused.contains(access.1)) {
            variables.accesses[value] = Some(covered);
        }
        variables
    }

    /// The variables among `extent` that an access lines up with, one for one.
    fn covered(&self, extent: Range<usize>, storage: Type, offset: u32) -> Option<Range<usize>> {
        let wanted = leaves_of(storage, offset);
        let Some(first) = wanted.first() else { return Some(extent.start..extent.start) };
        let start = extent.clone().find(|&variable| self.leaves[variable].0.offset == first.offset)?;
        let lines_up = |(wanted, (held, _)): (&Leaf, &(Leaf, _))| {
            let is_narrow = |leaf: &Leaf| leaf.storage != leaf.storage.widened();
            (wanted.offset, wanted.storage.size(), is_narrow(wanted))
                == (held.offset, held.storage.size(), is_narrow(held))
        };
        let covered = start..start + wanted.len();
        (covered.end <= extent.end && wanted.iter().zip(&self.leaves[covered.clone()]).all(lines_up)).then_some(covered)
    }

    pub fn count(&self) -> usize {
        self.leaves.len()
    }

    pub fn is_any_accessed(&self) -> bool {
        self.accesses.values().any(Option::is_some)
    }

    pub fn accessed_by(&self, instruction: Value) -> Range<usize> {
        self.accesses[instruction].clone().unwrap_or_default()
    }

    pub fn first_accessed_by(&self, instruction: Value) -> Option<usize> {
        self.accesses[instruction].as_ref().map(|covered| covered.start)
    }

    pub fn storage(&self, variable: usize) -> Type {
        self.leaves[variable].0.storage
    }

    pub fn declared(&self, variable: usize) -> Option<Ty> {
        let (leaf, slot) = self.leaves[variable];
        leaf.field.and_then(|field| field.ty().ok()).or(slot.declared).filter(|_| leaf.storage == Type::Ref)
    }

    pub fn name(&self, variable: usize) -> Option<&'static str> {
        let (leaf, SlotData { name, .. }) = self.leaves[variable];
        Some(leaf.field.map_or(name?, |field| intern(&format!("{}.{}", name.unwrap_or_default(), field.name()))))
    }
}

/// The slot and the offset in it that `address` is known to stand for.
fn place_of(function: &Function, address: Value) -> Option<(Slot, u32)> {
    let operands = &function[address].operands;
    let step = match function[address].op {
        Op::Constant(Constant::Slot(slot)) => return Some((slot, 0)),
        Op::FieldAddress(field) => offset_of(field),
        Op::Index(element) => u32::try_from(function.integer(operands[1])?).ok()?.checked_mul(element.size())?,
        _ => return None,
    };
    let (slot, offset) = place_of(function, operands[0])?;
    Some((slot, offset.checked_add(step).filter(|&offset| offset < function[slot].ty.size())?))
}
