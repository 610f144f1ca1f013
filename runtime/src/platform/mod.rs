//! The runtime's only way to the operating system. A port replaces this folder.

mod clock;
mod control_groups;
mod faults;
mod libraries;
mod memory;
mod process;
mod processors;
mod sync;
mod thread;

pub use clock::*;
pub use control_groups::*;
pub use faults::*;
pub use libraries::*;
pub use memory::*;
pub use process::*;
pub use processors::*;
pub use sync::*;
pub use thread::*;
