//! The pieces of machine code that turn registers into memory and back, with a file for each processor.

#[cfg_attr(target_arch = "aarch64", path = "arm64.rs")]
#[cfg_attr(target_arch = "x86_64", path = "x64.rs")]
mod processor;

pub use processor::*;

use crate::code::Code;

pub const STUB_COUNT: usize = 1 << 16;
pub const VECTOR_REGISTERS: usize = 8;

/// Those that carry arguments, in order. A result lies in the first few of each kind.
#[repr(C, align(32))]
pub struct Registers {
    pub vectors: [Vector; VECTOR_REGISTERS],
    pub integers: [u64; INTEGER_REGISTERS],
    /// ARM64 has a register of its own for the address of a result in memory.
    pub result_address: u64,
}

/// What a frame pointer points to.
#[repr(C)]
pub struct FrameRecord {
    pub caller: *const FrameRecord,
    pub return_address: usize,
}

unsafe extern "C" {
    /// Calls `code` with `caller` as the frame pointer, so that stack traces pass over the frames of this crate.
    #[link_name = "kiln_vm_call"]
    pub fn call(
        registers: *mut Registers,
        code: Code,
        stack: *const u8,
        stack_size: usize,
        caller: *const FrameRecord,
        uses_vectors: bool,
    );
    safe fn kiln_vm_call_returns();
    safe fn kiln_vm_stubs();
}

/// Whether this is where the functions that [`call`] calls return to.
pub fn is_bridge(return_address: usize) -> bool {
    return_address == kiln_vm_call_returns as *const () as usize
}

pub fn first_stub() -> Code {
    kiln_vm_stubs as *const () as Code
}
