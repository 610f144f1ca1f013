//! Typed SSA with block parameters, explicit checks and exception edges.
//!
//! An instruction is the value that it defines. Constants lie in no block and can be used anywhere.
//!
//! An instruction that may throw unwinds to the caller, unless it is the last of a block that ends in
//! [`Exit::Guard`]; then it continues along the guard's second edge, where its result does not exist.

#[macro_use]
mod spelled;
pub mod arithmetic;
mod builder;
pub mod builtins;
pub mod cfg;
pub mod descriptor;
mod fold;
mod function;
mod inlining;
mod knowledge;
mod object;
mod op;
mod parse;
mod print;
mod symbol;
mod types;
mod verify;

pub use builder::Builder;
pub use function::*;
pub use inlining::{Activation, InlinedCall, Inlining};
pub use knowledge::Class;
pub use object::{Image, ObjectName, StaticObject};
pub use op::*;
pub use parse::{ParseError, parse};
pub use print::Symbols;
pub use symbol::*;
pub use types::*;
pub use verify::{VerifyError, verify};
