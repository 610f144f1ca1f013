//! The passes that remove loads and checks, each followed by the folding that it makes possible.

use crate::snapshot::Snapshot;
use crate::{checks, loads, loops};
use kiln_eval::Statics;
use kiln_import::{Importer, Traits};
use kiln_ir::{Function, FunctionId, Type};
use kiln_simplify::{Profile, Simplified, Surroundings, World, simplify};

/// Equal addresses are recognised only once the loads that they depend on have been merged.
const LOAD_ROUNDS: usize = 3;
/// The instructions of the largest loop that is worth a copy.
const LARGEST_USER_LOOP: usize = 500;
/// Generic library code runs the user's data structures. The rest is mostly tuned by hand, or seldom run.
const LARGEST_GENERIC_LOOP: usize = 60;

pub(crate) fn remove_loads(snapshot: &Snapshot, id: FunctionId, function: &mut Function) {
    for _ in 0..LOAD_ROUNDS {
        if !loads::eliminate(snapshot.memory(), function) {
            break;
        }
        fold(snapshot, id, function);
    }
}

pub(crate) fn remove_null_tests(snapshot: &Snapshot, id: FunctionId, function: &mut Function) {
    if snapshot.nulls().fold_tests(id, function) {
        fold(snapshot, id, function);
    }
}

pub(crate) fn remove_lower_bounds(snapshot: &Snapshot, id: FunctionId, function: &mut Function) {
    if checks::fold_lower_bounds(snapshot.importer, snapshot.program, function) {
        fold(snapshot, id, function);
    }
}

pub(crate) fn remove_checks(snapshot: &Snapshot, id: FunctionId, function: &mut Function) {
    if checks::remove(function) {
        fold(snapshot, id, function);
    }
}

pub(crate) fn hoist(snapshot: &Snapshot, id: FunctionId, function: &mut Function) {
    if !snapshot.facts.is_cold(id) && loops::hoist(snapshot, id, function) {
        fold(snapshot, id, function);
        remove_loads(snapshot, id, function);
    }
}

pub(crate) fn version_loops(snapshot: &Snapshot, id: FunctionId, function: &mut Function) {
    let is_generic = !id.method.arguments().is_empty() || !id.method.owner().arguments().is_empty();
    let largest = match snapshot.traits(id).origin.is_user() {
        true => LARGEST_USER_LOOP,
        false if snapshot.facts.is_cold(id) => return,
        false if is_generic => LARGEST_GENERIC_LOOP,
        false => 0,
    };
    if loops::version(snapshot, id, function, largest) {
        fold(snapshot, id, function);
        remove_loads(snapshot, id, function);
    }
}

fn fold(snapshot: &Snapshot, id: FunctionId, function: &mut Function) {
    let unfolded = std::mem::replace(function, Function::new(&[], Type::Void));
    *function = simplify(&WithoutInlining(snapshot), id, unfolded);
}

struct WithoutInlining<'a>(&'a Snapshot<'a>);

impl Surroundings for WithoutInlining<'_> {
    fn importer(&self) -> &Importer {
        self.0.importer()
    }

    fn statics(&self) -> &Statics {
        self.0.statics()
    }

    fn profile(&self) -> Profile {
        self.0.profile()
    }

    fn traits(&self, id: FunctionId) -> Traits {
        self.0.traits(id)
    }

    fn callee(&self, _: FunctionId) -> Option<Simplified> {
        None
    }

    fn world(&self) -> Option<&dyn World> {
        self.0.world()
    }
}
