//! Shows what the C# compiler made of a program: its IL, and the lowered C# that the IL amounts to.
//!
//! Every line of a [`Listing`] knows its method, IL offset and source position. What cannot be read is reported in the
//! listing, and the rest is still shown. The crate does no I/O.
//!
//! C# comes from three steps. `flow` reads IL into a graph of expressions, `tree` nests that graph into statements, and
//! `csharp` prints them with the casts that C# needs to mean the same.
#![forbid(unsafe_code)]

mod companions;
mod csharp;
mod diagram;
mod error;
mod expr;
mod flow;
mod il;
mod listing;
mod numbers;
mod parameters;
mod selection;
mod tree;

pub use companions::{Companions, MachineKind, StateMachine, is_compiler_made};
pub use diagram::{State, StateDiagram, StateKind, Transition};
pub use listing::{Line, Listing, Source};

use kiln_metadata::Pdb;
use kiln_types::{Assembly, Method, Ty};

use crate::selection::Selection;

/// The views of one assembly.
pub struct Decompiler<'a> {
    assembly: Assembly,
    pdb: Option<&'a Pdb<'a>>,
}

/// What to list. An instantiation stands for its definition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    /// With its [`Companions`].
    Method(Method),
    Type(Ty),
    Assembly,
}

/// How C# spells the names that the compiler made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Names {
    /// As in the metadata, such as `<Main>d__0`.
    Original,
    /// Such as `_Main_d__0`. What else C# cannot say is also put another way, so that a whole assembly compiles again.
    Legal,
}

impl<'a> Decompiler<'a> {
    /// Without a PDB, lines have no source positions and locals have made-up names.
    pub fn new(assembly: Assembly, pdb: Option<&'a Pdb<'a>>) -> Self {
        Self { assembly, pdb }
    }

    /// In ILAsm syntax.
    pub fn il(&self, subject: Subject) -> Listing {
        il::list(self, &Selection::of(self, subject))
    }

    /// As C# without the features that the compiler lowers.
    pub fn csharp(&self, subject: Subject, names: Names) -> Listing {
        on_large_stack(|| csharp::list(self, &Selection::of(self, subject), names))
    }
}

/// The passes recurse as deeply as expressions and statements nest, which only the length of a method limits.
fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    const STACK_SIZE: usize = 1 << 30;
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, work);
        thread.expect("a thread can start").join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
