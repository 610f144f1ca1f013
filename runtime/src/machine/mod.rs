//! All that depends on the processor. A port to another one adds a file here.

#[cfg_attr(target_arch = "aarch64", path = "arm64.rs")]
#[cfg_attr(target_arch = "x86_64", path = "x64.rs")]
mod processor;

pub use processor::*;
