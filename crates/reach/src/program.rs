//! The result of reachability.

use crate::{Hierarchy, Map, Set};
use kiln_ir::{Function, FunctionId, Helper, Image, Outcome, Position, Refusal, Role, StaticObject, Table};
use kiln_types::{Field, Method, Ty};
use std::fmt;
use std::sync::Arc;

/// Everything is in the order in which it was reached, which is the same on every run.
pub struct Program {
    pub start: FunctionId,
    /// The interpreter may call any function that is no copy, write any field, and make objects of any type.
    pub is_open: bool,
    pub functions: Map<FunctionId, Arc<Function>>,
    /// The roots that an open program has in case reflection asks for them.
    pub expected: Set<Item>,
    /// Those that only call the interpreter.
    pub deferred: Set<FunctionId>,
    pub helpers: Map<Helper, FunctionId>,
    /// The types that need descriptors.
    pub described: Set<Ty>,
    /// The types that objects can have.
    pub constructed: Set<Ty>,
    /// Which constructed types can be cast to the types that are tested for or called through.
    pub hierarchy: Hierarchy,
    pub selectors: Map<Method, Selector>,
    pub objects: Set<StaticObject>,
    pub statics: Set<Field>,
    /// Of the static fields whose constructors ran at compile time.
    pub initial_values: Map<Field, &'static Image>,
    /// In an open program, the types whose static constructors ran at compile time and left something in it.
    pub evaluated: Set<Ty>,
    /// The static and read-only fields that may change after construction.
    pub written: Set<Field>,
    /// The static constructor of each type whose initialisation is asked for.
    pub initializers: Map<Ty, FunctionId>,
    pub literals: Set<&'static [u16]>,
    pub tables: Set<Table>,
    pub refusals: Vec<Refused>,
    /// What first reached each item; nothing, for a root.
    pub reasons: Map<Item, Option<Item>>,
}

/// A virtual method that is called.
#[derive(Default)]
pub struct Selector {
    /// What it runs for each constructed type that has it.
    pub implementations: Vec<(Ty, FunctionId)>,
    /// The same functions, each once.
    pub targets: Set<FunctionId>,
}

pub struct Refused {
    pub refusal: Refusal,
    pub function: FunctionId,
    pub position: Option<Position>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Item {
    Function(FunctionId),
    Selector(Method),
    Constructed(Ty),
    Described(Ty),
    Object(StaticObject),
}

impl fmt::Display for Item {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Function(id) => write!(out, "function {id}"),
            Self::Selector(method) => write!(out, "virtual {method}"),
            Self::Constructed(ty) => write!(out, "new {ty}"),
            Self::Described(ty) => write!(out, "type {ty}"),
            Self::Object(object) => write!(out, "object {object}"),
        }
    }
}

impl Program {
    /// The refusal that ended the search, leaving the program incomplete.
    pub fn obstacle(&self) -> Option<&Refused> {
        self.refusals.iter().find(|refused| refused.refusal.outcome != Outcome::EndsProgram)
    }

    /// Whether the interpreter can call the function.
    pub fn exposes(&self, id: FunctionId) -> bool {
        self.is_open && !matches!(id.role, Role::Copy(_) | Role::AsyncStart | Role::AsyncStep)
    }

    /// What reached `item`, what reached that, and so on to a root.
    pub fn chain(&self, item: Item) -> impl Iterator<Item = Item> {
        std::iter::successors(Some(item), |item| self.reasons.get(item).copied().flatten()).skip(1)
    }
}

impl kiln_simplify::World for Program {
    fn is_open(&self) -> bool {
        self.is_open
    }

    fn instances(&self, ty: Ty) -> Arc<[Ty]> {
        self.hierarchy.search(ty)
    }

    fn describes(&self, ty: Ty) -> bool {
        self.described.contains(&ty)
    }

    fn may_write(&self, field: Field) -> bool {
        self.written.contains(&field)
    }
}
