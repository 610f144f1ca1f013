//! What every compiled program links: the collector, threads and the platform layer. See `docs/runtime.md`.
//!
//! It does without `std`, which would add 300 KB to each executable.

#![cfg_attr(not(test), no_std)]

extern crate alloc;

mod callbacks;
#[cfg(not(test))]
mod freestanding;
pub mod gc;
mod globalization;
mod machine;
pub mod platform;
mod process;
mod start;
mod system_native;
mod threading;
