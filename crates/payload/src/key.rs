//! How a running program looks up what was compiled.

use kiln_ir::{FunctionId, ObjectName, Table};
use kiln_types::{Field, Ty};
use std::hash::{DefaultHasher, Hash, Hasher};

#[derive(Clone, Copy, Hash)]
pub enum Entity<'a> {
    Function(FunctionId),
    Descriptor(Ty),
    /// For a thread-static field, the address is an offset from the thread's context.
    Static(Field),
    /// The address is null when the static constructor ran at compile time.
    Initializer(Ty),
    Object(ObjectName),
    Literal(&'a [u16]),
    Table(Table),
}

impl Entity<'_> {
    /// Types and members hash by their names, so the compiler and the program agree on this.
    pub fn key(self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.hash(&mut hasher);
        hasher.finish()
    }
}
