//! What a program uses, and why.
//!
//! This is rapid type analysis over exact instantiations: a virtual call reaches an override only once an object of a
//! type that has it can exist. Dependencies come from the very IR that is printed.

mod expected;
mod handlers;
mod hierarchy;
mod instructions;
mod program;
mod services;
mod type_test;
mod walk;
mod writes;

pub use hierarchy::Hierarchy;
pub use program::{Item, Program, Refused, Selector};
pub use walk::{TypeTests, reach};

type Map<K, V> = indexmap::IndexMap<K, V, rustc_hash::FxBuildHasher>;
type Set<T> = indexmap::IndexSet<T, rustc_hash::FxBuildHasher>;
