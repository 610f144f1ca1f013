//! Local passes that fold, inline and promote one function.
//!
//! They run before reachability looks at a function, so that code behind a folded branch is never compiled.

mod boxes;
mod copies;
mod dead;
mod inlining;
mod jumps;
mod on_demand;
mod parameters;
mod promote;
mod rebuild;
mod settle;
mod statics;
mod unwinding;

pub use dead::remove_dead_code;
pub use inlining::{Shape, Simplified, size_of_instruction};
pub use jumps::thread_jumps;
pub use on_demand::Simplifier;
pub use promote::promote_slots;
pub use settle::{Settled, accepts, group_by_target, settle, targets};

use kiln_eval::Statics;
use kiln_import::{Importer, Traits};
use kiln_ir::{Function, FunctionId, Value};
use kiln_types::{Field, Ty};
use std::sync::Arc;

/// Each round can expose constants to the next; little is left after this many.
const ROUNDS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Profile {
    /// Inlines only what makes the code smaller, and none of the user's methods.
    Dev,
    Release,
}

/// What the passes may ask about the program around a function.
pub trait Surroundings {
    fn importer(&self) -> &Importer;

    fn statics(&self) -> &Statics;

    fn profile(&self) -> Profile;

    fn traits(&self, id: FunctionId) -> Traits;

    /// The callee's simplified form, unless inlining it could go on for ever.
    fn callee(&self, id: FunctionId) -> Option<Simplified>;

    fn world(&self) -> Option<&dyn World>;

    /// The world, if what it says is certain.
    fn closed_world(&self) -> Option<&dyn World> {
        self.world().filter(|world| !world.is_open())
    }

    /// A copy of `callee` that gains from what `caller` knows about these arguments.
    fn copy_for(&self, _callee: FunctionId, _caller: &Function, _arguments: &[Value]) -> Option<FunctionId> {
        None
    }
}

/// Facts about a whole program.
pub trait World {
    /// Whether code that was not seen may run, and make objects of any type. The other answers are then only likely.
    fn is_open(&self) -> bool;

    /// The types of all the objects that can be cast to `ty`.
    fn instances(&self, ty: Ty) -> Arc<[Ty]>;

    /// Whether any value can be the `Type` object of `ty`.
    fn describes(&self, ty: Ty) -> bool;

    /// Whether a static or read-only field may change after its class or object has been constructed.
    fn may_write(&self, field: Field) -> bool;
}

pub fn simplify(surroundings: &dyn Surroundings, id: FunctionId, mut function: Function) -> Function {
    tidy(id, &mut function);
    for _ in 0..ROUNDS {
        function = rebuild::rebuild(surroundings, id, &function);
        verify(id, "rebuild", &function);
        if !tidy(id, &mut function) {
            break;
        }
    }
    function
}

/// A pass says whether it changed something that folding may now profit from.
type Pass = fn(&mut Function) -> bool;

const TIDYING: [(&str, Pass); 6] = [
    ("remove dead code", remove_dead_code),
    ("move boxes to the stack", boxes::move_to_stack),
    ("promote slots", promote_slots),
    ("remove idle landing pads", unwinding::remove_idle_pads),
    ("thread jumps", thread_jumps),
    ("remove dead code", remove_dead_code),
];

fn tidy(id: FunctionId, function: &mut Function) -> bool {
    TIDYING.iter().fold(false, |changed, (name, pass)| {
        let changed = pass(function) | changed;
        verify(id, name, function);
        changed
    })
}

/// Checks the IR between passes in a debug build of kiln, which is what the tests run.
pub fn verify(id: FunctionId, pass: &str, function: &Function) {
    if cfg!(debug_assertions)
        && let Err(error) = kiln_ir::verify(function)
    {
        panic!("{id} is broken after the pass \"{pass}\": {error}\n{function}");
    }
}
