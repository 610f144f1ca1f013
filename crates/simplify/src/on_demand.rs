//! Simplifies functions as they are asked for, callees first, and remembers them.

use crate::{Profile, Simplified, Surroundings, World, copies, simplify, verify};
use kiln_eval::Statics;
use kiln_import::{Importer, Traits};
use kiln_ir::{Function, FunctionId, Op, Role, Value};
use kiln_types::Method;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::RefCell;
use std::sync::Arc;

const MOST_COPIES: usize = 16;
/// A method that has called itself over deeper types this often is taken to go on doing so.
const GROWTH_OF_RECURSION: usize = 2;

pub struct Simplifier<'a> {
    importer: &'a Importer,
    statics: &'a Statics,
    profile: Profile,
    /// For a second pass: the first pass, and what reachability found in its results.
    earlier: Option<(&'a Simplifier<'a>, &'a dyn World)>,
    /// `None` while the function is being simplified.
    functions: RefCell<FxHashMap<FunctionId, Option<Simplified>>>,
    /// One member of each cycle that inlining has met, and each function that calls itself over deeper types.
    recursive: RefCell<FxHashSet<FunctionId>>,
    /// The methods that are being simplified, outermost first.
    path: RefCell<Vec<Method>>,
    traits: RefCell<FxHashMap<FunctionId, Traits>>,
    /// The copies of each method so far; `None` when none may be made.
    copies: Option<RefCell<FxHashMap<FunctionId, Vec<Role>>>>,
}

impl<'a> Simplifier<'a> {
    pub fn new(importer: &'a Importer, statics: &'a Statics, profile: Profile) -> Self {
        let (functions, recursive, path, traits) = Default::default();
        Self { importer, statics, profile, earlier: None, functions, recursive, path, traits, copies: None }
    }

    /// A second pass, over this one's results.
    pub fn knowing(&'a self, world: &'a dyn World) -> Self {
        Self {
            earlier: Some((self, world)),
            traits: self.traits.clone(),
            ..Self::new(self.importer, self.statics, self.profile)
        }
    }

    /// Lets a second pass copy methods for sharper arguments.
    pub fn with_copies(self) -> Self {
        Self { copies: Some(RefCell::default()), ..self }
    }

    pub fn function(&self, id: FunctionId) -> kiln_types::Result<Arc<Function>> {
        self.simplified(id).map(|simplified| simplified.function)
    }

    /// Frees the functions of both passes. One that is asked for again is simplified again.
    pub fn forget_functions(&self) {
        self.functions.take();
        self.earlier.inspect(|(earlier, _)| earlier.forget_functions());
    }

    fn simplified(&self, id: FunctionId) -> kiln_types::Result<Simplified> {
        if let Some(Some(done)) = self.functions.borrow().get(&id) {
            return Ok(done.clone());
        }
        let mut source = match self.earlier {
            // A type's copy differs from the start, since reflection in the original may not be answered.
            Some((earlier, _)) if copies::knows_type(id) => Function::clone(&*earlier.function(id)?),
            Some((earlier, _)) => Function::clone(&*earlier.function(id.original())?),
            None => self.importer.import(id)?,
        };
        if let Role::Copy(hints) = id.role {
            copies::apply(&mut source, hints);
        }
        verify(id, "import", &source);
        self.functions.borrow_mut().insert(id, None);
        self.path.borrow_mut().push(id.method);
        let mut function = simplify(self, id, source);
        function.shrink_to_fit();
        let is_deeper = |op| matches!(op, Op::Call(callee) if callee.method.growth_after([id.method].into_iter()) > 0);
        if function.instructions().any(|value| is_deeper(function[value].op)) {
            self.recursive.borrow_mut().insert(id);
        }
        let done = Simplified::new(Arc::new(function));
        self.path.borrow_mut().pop();
        self.functions.borrow_mut().insert(id, Some(done.clone()));
        Ok(done)
    }
}

impl Surroundings for Simplifier<'_> {
    fn importer(&self) -> &Importer {
        self.importer
    }

    fn statics(&self) -> &Statics {
        self.statics
    }

    fn profile(&self) -> Profile {
        self.profile
    }

    fn traits(&self, id: FunctionId) -> Traits {
        *self.traits.borrow_mut().entry(id).or_insert_with(|| self.importer.traits(id))
    }

    fn callee(&self, id: FunctionId) -> Option<Simplified> {
        if let Some(None) = self.functions.borrow().get(&id) {
            self.recursive.borrow_mut().insert(id);
            return None;
        }
        if id.method.growth_after(self.path.borrow().iter().rev().copied()) >= GROWTH_OF_RECURSION {
            return None;
        }
        self.simplified(id).ok().filter(|_| !self.recursive.borrow().contains(&id))
    }

    fn copy_for(&self, callee: FunctionId, caller: &Function, arguments: &[Value]) -> Option<FunctionId> {
        let (copies, (earlier, world)) = (self.copies.as_ref()?, self.earlier?);
        if callee.role != Role::Body || callee.method.is_constructor() || self.traits(callee).forbids_inlining {
            return None;
        }
        let role = Role::copy(&copies::hints(world, &|id| earlier.function(id).ok(), callee, caller, arguments)?);
        let mut copies = copies.borrow_mut();
        let made = copies.entry(callee).or_default();
        if !made.contains(&role) && made.len() < MOST_COPIES {
            made.push(role);
        }
        made.contains(&role).then_some(FunctionId { role, ..callee })
    }

    fn world(&self) -> Option<&dyn World> {
        self.earlier.map(|(_, world)| world)
    }
}
