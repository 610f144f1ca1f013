//! Generates C# programs with inline IL, compares kiln's builds of them with `dotnet`, and shrinks what differs.
//!
//! A build costs far more than a method, so a program holds many independent *cases*, each of which prints one line.

mod case;
mod compare;
mod generate;
mod grammar;
mod program;
mod shrink;

pub use case::Case;
pub use compare::{Bench, Mismatch, Mode};
pub use program::Program;
pub use shrink::shrink;
