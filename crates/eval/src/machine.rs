//! What the interpreter needs from the world that it runs in.

use crate::datum::{Bytes, Datum};
use kiln_ir::{Constant, Function, FunctionId, Type};
use kiln_types::{Ty, TypeError};
use std::fmt;
use std::sync::Arc;

/// Why the code cannot be run any further, as the end of a sentence that starts with "it".
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stop(String);

pub(crate) type Outcome<T> = Result<T, Stop>;

pub(crate) fn stop<T>(reason: impl Into<String>) -> Outcome<T> {
    Err(Stop(reason.into()))
}

impl From<TypeError> for Stop {
    fn from(error: TypeError) -> Self {
        Self(format!("meets an error: {error}"))
    }
}

impl fmt::Display for Stop {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "it {}", self.0)
    }
}

pub(crate) trait Machine {
    fn body(&mut self, id: FunctionId) -> Outcome<Arc<Function>>;

    /// Accounts for about that many instructions.
    fn spend(&mut self, steps: usize) -> Outcome<()>;

    /// Sees to it that the type's static constructor has run.
    fn initialize(&mut self, ty: Ty) -> Outcome<()>;

    /// Where a string, descriptor, object, function or static field lies, or the id of the thread.
    fn locate(&mut self, symbol: Constant) -> Outcome<Datum>;

    /// The descriptor or function that lies at `address`.
    fn symbol_at(&self, address: &Datum) -> Outcome<Constant>;

    fn class_of(&self, object: &Datum) -> Outcome<Ty>;

    /// A zeroed object; `length` is that of an array or string.
    fn allocate(&mut self, class: Ty, length: Option<u64>) -> Outcome<Datum>;

    /// Zeroed memory in the current frame.
    fn reserve(&mut self, size: u64) -> Outcome<Datum>;

    fn enter_frame(&mut self) -> Outcome<()>;

    fn leave_frame(&mut self);

    fn load(&mut self, address: &Datum, storage: Type) -> Outcome<Datum>;

    fn store(&mut self, address: &Datum, storage: Type, value: &Datum) -> Outcome<()>;

    fn read(&mut self, address: &Datum, size: usize) -> Outcome<Bytes>;

    fn write(&mut self, address: &Datum, bytes: &Bytes) -> Outcome<()>;
}
