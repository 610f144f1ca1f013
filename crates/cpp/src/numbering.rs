//! The numbers that depend on the whole program: type ids, virtual slots and thread-static offsets.

use kiln_ir::Type;
use kiln_reach::Program;
use kiln_types::{Field, Method, Ty};
use rustc_hash::FxHashMap;

pub struct Numbering {
    /// Of the constructed types, from 1. Each class is followed by those derived from it.
    pub ids: FxHashMap<Ty, u32>,
    pub slots: FxHashMap<Method, usize>,
    pub thread_static_offsets: FxHashMap<Field, u32>,
    pub thread_statics_size: u32,
}

impl Numbering {
    pub fn of(program: &Program) -> Self {
        let mut fields: Vec<Field> = program.statics.iter().copied().filter(|field| field.is_thread_static()).collect();
        fields.sort_by_key(|field| field.stable_hash());
        let mut end = 0;
        let mut thread_static_offsets = FxHashMap::default();
        for field in fields {
            thread_static_offsets.insert(field, end);
            end += Type::of_field(field).size().next_multiple_of(8);
        }
        Self {
            ids: number_types(program),
            slots: colour_selectors(program),
            thread_static_offsets,
            thread_statics_size: end,
        }
    }
}

fn number_types(program: &Program) -> FxHashMap<Ty, u32> {
    let mut types: Vec<Ty> = program.constructed.iter().copied().collect();
    types.sort_by_cached_key(|&ty| {
        let ancestors = std::iter::successors(Some(ty), |ty| ty.base().ok().flatten());
        let mut path: Vec<_> = ancestors.map(|ty| (ty.definition().stable_hash(), ty.stable_hash())).collect();
        path.reverse();
        path
    });
    types.into_iter().zip(1..).collect()
}

/// Gives each selector the first slot that is free in all the types that have it, so that a call through an interface
/// or to a generic virtual method costs what any virtual call does. The most widespread go first, to keep tables dense.
fn colour_selectors(program: &Program) -> FxHashMap<Method, usize> {
    let mut selectors: Vec<_> = program.selectors.iter().collect();
    selectors.sort_by_key(|(selector, known)| (std::cmp::Reverse(known.implementations.len()), selector.stable_hash()));
    let mut occupied: FxHashMap<Ty, Vec<bool>> = FxHashMap::default();
    let mut slots = FxHashMap::default();
    for (&selector, known) in selectors {
        let tables: Vec<_> = known.implementations.iter().filter_map(|(ty, _)| occupied.get(ty)).collect();
        let is_taken = |slot: &usize| tables.iter().any(|table| table.get(*slot) == Some(&true));
        let slot = (0..).take_while(is_taken).count();
        for &(ty, _) in &known.implementations {
            let table = occupied.entry(ty).or_default();
            table.resize(table.len().max(slot + 1), false);
            table[slot] = true;
        }
        slots.insert(selector, slot);
    }
    slots
}
