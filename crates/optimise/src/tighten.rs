//! The passes that remove loads and checks, each followed by the folding that it makes possible.

use crate::snapshot::Snapshot;
use crate::{branches, checks, loads, loops};
use kiln_eval::Statics;
use kiln_import::{Importer, Traits};
use kiln_ir::{Function, FunctionId, Op, Type};
use kiln_simplify::{Profile, Shape, Simplified, Surroundings, World, simplify};
use std::cell::Cell;
use std::sync::Arc;

/// Folding after one round of a pass can show it more to do; little is left after this many.
const ROUNDS: usize = 3;
/// The instructions of the largest loop that is worth a copy.
const LARGEST_USER_LOOP: usize = 500;
const LARGEST_LOOP_WITH_REDUCED_EFFORT: usize = 150;
/// Generic library code runs the user's data structures. The rest is mostly tuned by hand, or seldom run.
const LARGEST_GENERIC_LOOP: usize = 60;

pub(crate) fn separate_branches(snapshot: &Snapshot, id: FunctionId, function: &mut Function) {
    for _ in 0..ROUNDS {
        if snapshot.facts.is_cold(id) || !branches::separate(function) {
            break;
        }
        fold(snapshot, id, function);
    }
}

/// Inlines a small function of the user's into itself, once, which at least halves its calls.
pub(crate) fn unroll_recursion(snapshot: &Snapshot, id: FunctionId, function: &mut Function) {
    let calls = function.instructions().filter(|&value| function[value].op == Op::Call(id)).count();
    if calls > 0 && snapshot.traits(id).origin.is_user() && !Shape::of(function).has_loop {
        let own = (id, Simplified::new(Arc::new(function.clone())));
        fold_in(&Folding { snapshot, own: Some(own), offers: Cell::new(calls * (calls + 1)) }, id, function);
    }
}

pub(crate) fn remove_loads(snapshot: &Snapshot, id: FunctionId, function: &mut Function) {
    for _ in 0..ROUNDS {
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
    let largest = match snapshot.traits(id).origin.is_user() || snapshot.traits(id).past.is_surely_hot() {
        true if snapshot.traits(id).effort.is_reduced() => LARGEST_LOOP_WITH_REDUCED_EFFORT,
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

pub(crate) fn fold(snapshot: &Snapshot, id: FunctionId, function: &mut Function) {
    fold_in(&Folding { snapshot, own: None, offers: Cell::new(0) }, id, function);
}

fn fold_in(surroundings: &Folding, id: FunctionId, function: &mut Function) {
    let unfolded = std::mem::replace(function, Function::new(&[], Type::Void));
    *function = simplify(surroundings, id, unfolded);
}

/// Inlines nothing but `own`, the function that is being folded.
struct Folding<'a> {
    snapshot: &'a Snapshot<'a>,
    own: Option<(FunctionId, Simplified)>,
    /// How often it may still be asked for: for each call of it, and each call in what that brings in.
    offers: Cell<usize>,
}

impl Surroundings for Folding<'_> {
    fn importer(&self) -> &Importer {
        self.snapshot.importer()
    }

    fn statics(&self) -> &Statics {
        self.snapshot.statics()
    }

    fn profile(&self) -> Profile {
        self.snapshot.profile()
    }

    fn traits(&self, id: FunctionId) -> Traits {
        self.snapshot.traits(id)
    }

    fn callee(&self, id: FunctionId) -> Option<Simplified> {
        let (_, body) = self.own.as_ref().filter(|own| own.0 == id)?;
        self.offers.set(self.offers.get().checked_sub(1)?);
        Some(body.clone())
    }

    fn world(&self) -> Option<&dyn World> {
        self.snapshot.world()
    }
}
