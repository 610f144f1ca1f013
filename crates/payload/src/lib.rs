//! The formats in which an open program carries assemblies, and finds what was compiled.
//!
//! The compiler writes them and the program's own type loader reads them. Both come from one build of kiln, so the
//! formats have no versions, and a reader trusts what it is given.

mod key;
mod names;
mod pack;

pub use key::Entity;
pub use names::{NameReader, NameWriter};
pub use pack::{Packed, pack, pack_pdb, pdb_key};
