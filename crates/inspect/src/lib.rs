//! What each stage makes of a method, and why; where a program's bytes go; what keeps something in it.
//!
//! Every report is plain data that prints as text and serialises as JSON. Nothing here changes what is compiled, except
//! for [`trace`].
#![forbid(unsafe_code)]

mod compiled;
mod explain;
mod machines;
mod names;
mod places;
mod search;
mod size;
mod source_text;
mod subject;
pub mod trace;
mod views;
mod why;

pub use compiled::{Compiled, stages};
pub use explain::{Explanation, Remark, explain};
pub use kiln_decompile::Names;
pub use machines::{Machine, machines};
pub use places::Place;
pub use size::{Difference, Size};
pub use source_text::read_source;
pub use subject::Subject;
pub use views::{View, asm, cpp, csharp, il, ir};
pub use why::{Chain, why};

type Map<K, V> = indexmap::IndexMap<K, V, rustc_hash::FxBuildHasher>;
type Set<T> = indexmap::IndexSet<T, rustc_hash::FxBuildHasher>;
