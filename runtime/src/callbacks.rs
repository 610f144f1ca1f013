//! A pool of C function pointers for delegates, so that none is generated at run time.
//!
//! A stub leaves its number in a thread-local word and jumps to the entry that is bound to it, with the arguments
//! untouched. The entry, which the compiler writes for a delegate type, finds the delegate by that number. The stubs
//! themselves are in `machine`.

use crate::machine::CALLBACK_STUB_SIZE as STUB_SIZE;
use core::arch::global_asm;
use core::sync::atomic::AtomicUsize;
use core::sync::atomic::Ordering::Release;

pub const COUNT: usize = 8192;

pub static ENTRIES: [AtomicUsize; COUNT] = [const { AtomicUsize::new(0) }; COUNT];

global_asm!(
    ".pushsection .tbss.kiln_callback_number, \"awT\", @nobits",
    ".globl kiln_callback_number",
    ".hidden kiln_callback_number",
    ".balign 4",
    "kiln_callback_number: .zero 4",
    ".popsection",
);

fn first_stub() -> usize {
    unsafe extern "C" {
        fn kiln_callback_stubs();
    }
    kiln_callback_stubs as *const () as usize
}

#[unsafe(no_mangle)]
extern "C" fn kiln_callback_stub_count() -> i32 {
    COUNT as i32
}

/// -1 when no stub is there.
#[unsafe(no_mangle)]
extern "C" fn kiln_callback_stub_at(address: usize) -> i32 {
    let stub = address.wrapping_sub(first_stub()) / STUB_SIZE;
    if stub < COUNT { stub as i32 } else { -1 }
}

/// Gives the address of the stub.
#[unsafe(no_mangle)]
extern "C" fn kiln_callback_bind(stub: u32, entry: usize) -> usize {
    ENTRIES[stub as usize].store(entry, Release);
    first_stub() + stub as usize * STUB_SIZE
}
