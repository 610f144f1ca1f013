//! Layouts that compiled code, the overlay and the runtime agree on.
//!
//! Each is declared once, here. [`CppDeclarations`] and [`CSharpDeclarations`] print them for the other two languages.

#![no_std]

#[macro_use]
mod declare;
mod descriptor;
mod heap;
mod object;
mod open;
mod print;
mod program;
mod target;
mod thread;

pub use descriptor::*;
pub use heap::*;
pub use object::*;
pub use open::*;
pub use print::{CSharpDeclarations, CppDeclarations};
pub use program::*;
pub use target::{Processor, Target};
pub use thread::*;
