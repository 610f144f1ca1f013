//! Runs IR, and with it static constructors at compile time.
//!
//! The interpreter knows memory only through the `Machine` trait. The machine that is used at compile time checks each
//! access, and stops at the first whose outcome could differ when the program runs.

mod builtins;
mod datum;
mod interpreter;
mod machine;
mod model;
mod numbers;
mod statics;
mod vectors;

pub use machine::Stop;
pub use statics::{InitialValues, Statics};
