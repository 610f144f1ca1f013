//! A pool of C function pointers for delegates, so that none is generated at run time.
//!
//! A stub leaves its number in a thread-local word and jumps to the entry that is bound to it, with the arguments
//! untouched. The entry, which the compiler writes for a delegate type, finds the delegate by that number.

use core::arch::{asm, global_asm};
use core::sync::atomic::AtomicUsize;
use core::sync::atomic::Ordering::Release;

const COUNT: usize = 8192;
/// A move of 6 bytes and a jump of 5.
const STUB_SIZE: usize = 11;

static ENTRIES: [AtomicUsize; COUNT] = [const { AtomicUsize::new(0) }; COUNT];

global_asm!(
    ".pushsection .tbss.kiln_callback_number, \"awT\", @nobits",
    ".globl kiln_callback_number",
    ".hidden kiln_callback_number",
    ".balign 4",
    "kiln_callback_number: .zero 4",
    ".popsection",
    ".pushsection .text.kiln_callback_stubs, \"ax\", @progbits",
    ".globl kiln_callback_stubs",
    ".hidden kiln_callback_stubs",
    "kiln_callback_stubs:",
    ".set .Lkiln_stub, 0",
    ".rept {count}",
    "mov r11d, .Lkiln_stub",
    // The assembler would shorten the last few jumps.
    ".byte 0xE9",
    ".long 2f - . - 4",
    ".set .Lkiln_stub, .Lkiln_stub + 1",
    ".endr",
    "2: mov r10, [rip + kiln_callback_number@GOTTPOFF]",
    "mov fs:[r10], r11d",
    "lea r10, [rip + {entries}]",
    "jmp [r10 + 8 * r11]",
    ".popsection",
    count = const COUNT,
    entries = sym ENTRIES,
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

#[unsafe(no_mangle)]
extern "C" fn kiln_callback_last_entered() -> usize {
    let stub;
    // SAFETY: this reads the calling thread's own word.
    unsafe {
        asm!("mov {0}, [rip + kiln_callback_number@GOTTPOFF]", "mov {0:e}, fs:[{0}]", out(reg) stub, options(nostack, readonly));
    }
    stub
}
