//! Imports a function, and simplifies it enough for its variables to become values.

use crate::memo::Memo;
use crate::vm;
use kiln_eval::Statics;
use kiln_import::{Importer, Origin, Traits, is_made_at_run_time};
use kiln_ir::{Function, FunctionId, Op};
use kiln_simplify::{Profile, Simplified, Surroundings, World, simplify};
use kiln_types::Result;

/// Only accessors are worth the time to inline, and the stack is the program's own.
const LONGEST_CALLEE: usize = 32;
const DEEPEST_CALLEE: usize = 3;

pub fn prepare(id: FunctionId) -> Result<Function> {
    Nearby { statics: &Statics::new(false), depth: 0 }.simplify(id)
}

struct Nearby<'a> {
    statics: &'a Statics,
    depth: usize,
}

impl Nearby<'_> {
    fn simplify(&self, id: FunctionId) -> Result<Function> {
        Ok(simplify(self, id, vm().importer.import(id)?))
    }
}

impl Surroundings for Nearby<'_> {
    fn importer(&self) -> &Importer {
        &vm().importer
    }

    fn statics(&self) -> &Statics {
        self.statics
    }

    fn profile(&self) -> Profile {
        Profile::Dev
    }

    fn traits(&self, id: FunctionId) -> Traits {
        static TRAITS: Memo<FunctionId, Traits> = Memo::new();
        // The dev profile inlines none of the user's methods. Here those that no trace can show are as good as any.
        let read = || Traits { origin: Origin::Framework, ..vm().importer.traits(id) };
        if is_made_at_run_time(id.method) { read() } else { TRAITS.get_or_insert(id, read) }
    }

    fn callee(&self, id: FunctionId) -> Option<Simplified> {
        static CALLEES: Memo<FunctionId, &'static Simplified> = Memo::new();
        // What a program has emitted may change: a handle gets another body, or a type that was missing is created.
        // Reading a plug-in's method may ask the program for assemblies, which it notices.
        let must_wait = is_made_at_run_time(id.method) || id.method.assembly().is_apart();
        if must_wait || self.depth == DEEPEST_CALLEE || self.traits(id).il_size > LONGEST_CALLEE {
            return None;
        }
        let simplify = || Self { depth: self.depth + 1, ..*self }.simplify(id);
        let callee =
            CALLEES.get_or_compute(id, || Ok(Box::leak(Box::new(Simplified::new(simplify()?.into()))))).ok()?;
        let is_users = vm().importer.origin(id.method.assembly()).is_user();
        // What the interpreter would refuse may have been compiled.
        let needs_call = |op: Op| matches!(op, Op::Refusal(_)) || is_users && op.may_throw();
        let function = &callee.function;
        (!function.instructions().any(|value| needs_call(function[value].op))).then(|| callee.clone())
    }

    fn world(&self) -> Option<&dyn World> {
        None
    }
}
