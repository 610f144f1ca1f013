//! Local passes that fold, inline and promote one function.
//!
//! They run before reachability looks at a function, so that code behind a folded branch is never compiled.

mod boxes;
mod dead;
mod inlining;
mod jumps;
mod promote;
mod rebuild;

pub use dead::remove_dead_code;
pub use jumps::thread_jumps;
pub use promote::promote_slots;

use kiln_import::{Importer, Traits};
use kiln_ir::{Function, FunctionId};
use kiln_types::{Method, Ty};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::RefCell;
use std::rc::Rc;

/// Each round can expose constants to the next; little is left after this many.
const ROUNDS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Profile {
    /// Inlines only what makes the code smaller, and none of the user's methods.
    Dev,
    Release,
}

/// Facts about a whole program. Each answer is `None` when nothing is known.
pub trait World {
    /// The types of all the objects that can be cast to `ty`.
    fn instances(&self, ty: Ty) -> Option<&[Ty]>;

    /// All the functions that a virtual call of `selector` can run, when there is at most one.
    fn only_targets(&self, selector: Method) -> Option<Vec<FunctionId>>;
}

/// Simplifies functions on demand, callees first, and remembers them.
pub struct Simplifier<'a> {
    importer: &'a Importer,
    profile: Profile,
    /// For a second pass: the first pass, and what reachability found in its results.
    earlier: Option<(&'a Simplifier<'a>, &'a dyn World)>,
    /// `None` while the function is being simplified.
    functions: RefCell<FxHashMap<FunctionId, Option<Simplified>>>,
    /// One member of each cycle that inlining has met.
    recursive: RefCell<FxHashSet<FunctionId>>,
    traits: RefCell<FxHashMap<FunctionId, Traits>>,
}

#[derive(Clone)]
struct Simplified {
    function: Rc<Function>,
    shape: inlining::Shape,
}

impl<'a> Simplifier<'a> {
    pub fn new(importer: &'a Importer, profile: Profile) -> Self {
        let (functions, recursive, traits) = Default::default();
        Self { importer, profile, earlier: None, functions, recursive, traits }
    }

    /// A second pass, over this one's results.
    pub fn knowing(&'a self, world: &'a dyn World) -> Self {
        Self { earlier: Some((self, world)), traits: self.traits.clone(), ..Self::new(self.importer, self.profile) }
    }

    pub fn importer(&self) -> &'a Importer {
        self.importer
    }

    pub fn function(&self, id: FunctionId) -> kiln_types::Result<Rc<Function>> {
        self.simplified(id).map(|simplified| simplified.function)
    }

    fn simplified(&self, id: FunctionId) -> kiln_types::Result<Simplified> {
        if let Some(Some(done)) = self.functions.borrow().get(&id) {
            return Ok(done.clone());
        }
        let source = match self.earlier {
            Some((earlier, _)) => Function::clone(&*earlier.function(id)?),
            None => self.importer.import(id)?,
        };
        self.functions.borrow_mut().insert(id, None);
        let function = self.run_passes(id, source);
        let done = Simplified { shape: inlining::Shape::of(&function), function: Rc::new(function) };
        self.functions.borrow_mut().insert(id, Some(done.clone()));
        Ok(done)
    }

    fn run_passes(&self, id: FunctionId, mut function: Function) -> Function {
        verify(id, "import", &function);
        tidy(id, &mut function);
        for _ in 0..ROUNDS {
            function = rebuild::rebuild(self, id, &function);
            verify(id, "rebuild", &function);
            if !tidy(id, &mut function) {
                break;
            }
        }
        function
    }

    fn traits(&self, id: FunctionId) -> Traits {
        *self.traits.borrow_mut().entry(id).or_insert_with(|| self.importer.traits(id))
    }

    fn world(&self) -> Option<&dyn World> {
        self.earlier.map(|(_, world)| world)
    }
}

/// A pass says whether it changed something that folding may now profit from.
type Pass = fn(&mut Function) -> bool;

const TIDYING: [(&str, Pass); 5] = [
    ("remove dead code", remove_dead_code),
    ("move boxes to the stack", boxes::move_to_stack),
    ("promote slots", promote_slots),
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
