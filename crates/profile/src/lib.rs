//! Profiles: what a training run counts, the file that holds it, and how it guides a later build.
//!
//! Everything is in terms of IL, so one profile serves every target and C++ compiler. `docs/profiles.md` has the format.

mod counters;
mod embedded;
mod file;
mod flow;
mod guide;
mod identity;
mod library;
mod typical;

pub use counters::Counters;
pub use file::Profile;
pub use guide::guide;
pub use typical::Typical;
