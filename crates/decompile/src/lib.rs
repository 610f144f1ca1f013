//! Shows what the C# compiler made of a program: its IL, and the lowered C# that the IL amounts to.
//!
//! Every line of a [`Listing`] knows its method, IL offset and source position. What cannot be read is reported in the
//! listing, and the rest is still shown. The crate does no I/O.
#![forbid(unsafe_code)]

mod companions;
mod error;
mod il;
mod listing;
mod selection;

pub use companions::{Companions, MachineKind, StateMachine, is_compiler_made};
pub use listing::{Line, Listing, Source};

use kiln_metadata::Pdb;
use kiln_types::{Assembly, Method, Ty};

use crate::selection::Selection;

/// The views of one assembly.
pub struct Decompiler<'a> {
    assembly: Assembly,
    pdb: Option<Pdb<'a>>,
}

/// What to list. An instantiation stands for its definition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    /// With its [`Companions`].
    Method(Method),
    Type(Ty),
    Assembly,
}

impl<'a> Decompiler<'a> {
    /// Without a PDB, lines have no source positions and locals have made-up names.
    pub fn new(assembly: Assembly, pdb: Option<Pdb<'a>>) -> Self {
        Self { assembly, pdb }
    }

    /// In ILAsm syntax.
    pub fn il(&self, subject: Subject) -> Listing {
        il::list(self, &Selection::of(self, subject))
    }
}
