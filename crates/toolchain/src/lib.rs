//! Finds and runs Roslyn, MSBuild, the C++ compiler and the linker, and caches their results.

mod archive;
mod cache;
mod cmake;
mod cxx;
mod dotnet;
mod flags;
mod folders;
mod msbuild;
mod native;
mod process;
mod roslyn;
mod rust;
mod workers;

pub use cache::{Cache, Key, Trimmed, Workspace};
pub use cmake::CmakeProject;
pub use cxx::{Cxx, Family, binary_utility};
pub use dotnet::Dotnet;
pub use flags::{BESIDE_ITSELF, Flags};
pub use folders::{cache_folder, files_in, find_program, setting, tool_folder};
pub use kiln_abi::{Processor, Target};
pub use msbuild::{BuiltProject, ProjectBuild};
pub use native::{HEADER_NAME, NativeBuild, Unit};
pub use process::ending_with_parent;
pub use roslyn::{Assembly, Compilation, Reference, Substitute};
pub use rust::Rust;
pub use workers::Workers;
