//! The numbers that depend on the whole program: type ids, virtual slots and thread-static offsets.

use kiln_import::Importer;
use kiln_ir::Type;
use kiln_ir::descriptor::can_have_objects;
use kiln_reach::{Hierarchy, Program};
use kiln_types::{Field, Method, Ty};
use rustc_hash::FxHashMap;

pub struct Numbering {
    /// The types that objects can have, apart from those that an open program makes as it runs.
    pub instances: Hierarchy,
    /// Of the constructed types, or in an open program of all, from 1. Each class is followed by those derived from it.
    pub ids: FxHashMap<Ty, u32>,
    pub slots: FxHashMap<Method, usize>,
    /// How many slots each type has.
    pub slot_counts: FxHashMap<Ty, usize>,
    pub thread_static_offsets: FxHashMap<Field, u32>,
    pub thread_statics_size: u32,
}

impl Numbering {
    pub fn of(importer: &Importer, program: &Program) -> Self {
        let mut fields: Vec<Field> = program.statics.iter().copied().filter(|field| field.is_thread_static()).collect();
        fields.sort_by_key(|field| field.stable_hash());
        let mut end = 0;
        let mut thread_static_offsets = FxHashMap::default();
        for field in fields {
            thread_static_offsets.insert(field, end);
            end += Type::of_field(field).size().next_multiple_of(8);
        }
        let types = if program.is_open { &program.described } else { &program.constructed };
        let mut instances = Hierarchy::default();
        types.iter().filter(|&&ty| can_have_objects(ty)).for_each(|&ty| _ = instances.add_member(ty));
        let (slots, slot_counts) = colour_selectors(importer, program, &instances);
        let ids = number_types(types.iter().copied().collect());
        Self { instances, ids, slots, slot_counts, thread_static_offsets, thread_statics_size: end }
    }
}

fn number_types(mut types: Vec<Ty>) -> FxHashMap<Ty, u32> {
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
fn colour_selectors(
    importer: &Importer,
    program: &Program,
    instances: &Hierarchy,
) -> (FxHashMap<Method, usize>, FxHashMap<Ty, usize>) {
    let with_types = |&selector: &Method| (selector, instances.search(importer.receiver_type(selector)));
    let mut selectors: Vec<_> = program.selectors.keys().map(with_types).collect();
    selectors.sort_by_key(|(selector, types)| (std::cmp::Reverse(types.len()), selector.stable_hash()));
    let mut occupied: FxHashMap<Ty, Vec<bool>> = FxHashMap::default();
    let mut slots = FxHashMap::default();
    for (selector, types) in selectors {
        let tables: Vec<_> = types.iter().filter_map(|ty| occupied.get(ty)).collect();
        let is_taken = |slot: &usize| tables.iter().any(|table| table.get(*slot) == Some(&true));
        let slot = (0..).take_while(is_taken).count();
        for &ty in types.iter() {
            let table = occupied.entry(ty).or_default();
            table.resize(table.len().max(slot + 1), false);
            table[slot] = true;
        }
        slots.insert(selector, slot);
    }
    (slots, occupied.into_iter().map(|(ty, table)| (ty, table.len())).collect())
}
