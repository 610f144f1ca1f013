//! ARM64, with the calling convention AAPCS64.

use crate::callbacks;
use crate::gc::Thread;
use core::arch::{asm, global_asm, naked_asm};
use core::mem::offset_of;
use kiln_abi::{ProcessorFeature, ThreadContext};

/// Records the stack pointer and the callee-saved registers, then enters native mode. The caller's frame must stay
/// in place until the thread is back in managed mode. Compilers also keep addresses in d8 to d15.
#[unsafe(naked)]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kiln_enter_native(thread: Thread) {
    naked_asm!(
        "stp x19, x20, [x0, {registers}]",
        "stp x21, x22, [x0, {registers} + 16]",
        "stp x23, x24, [x0, {registers} + 32]",
        "stp x25, x26, [x0, {registers} + 48]",
        "stp x27, x28, [x0, {registers} + 64]",
        "stp d8, d9, [x0, {registers} + 80]",
        "stp d10, d11, [x0, {registers} + 96]",
        "stp d12, d13, [x0, {registers} + 112]",
        "stp d14, d15, [x0, {registers} + 128]",
        "str x29, [x0, {registers} + 144]",
        "mov x9, sp",
        "str x9, [x0, {stack_pointer}]",
        // A collector that sees the flag must also see all that this thread has written.
        "add x0, x0, {in_native_mode}",
        "mov w9, 1",
        "stlr w9, [x0]",
        "ret",
        registers = const offset_of!(ThreadContext, native_frame.registers),
        stack_pointer = const offset_of!(ThreadContext, native_frame.stack_pointer),
        in_native_mode = const offset_of!(ThreadContext, in_native_mode),
    )
}

/// How many of `NativeFrame::registers` that fills.
pub const SAVED_REGISTERS: usize = 19;

#[inline]
pub fn prefetch(address: usize) {
    // SAFETY: a prefetch never faults.
    unsafe { asm!("prfm pldl1keep, [{}]", in(reg) address, options(readonly, nostack, preserves_flags)) };
}

/// The address of the instruction, and the frame pointer.
pub fn frame_in(context: &libc::ucontext_t) -> (usize, usize) {
    (context.uc_mcontext.pc as usize, context.uc_mcontext.regs[29] as usize)
}

pub fn stack_pointer_in(context: &libc::ucontext_t) -> usize {
    context.uc_mcontext.sp as usize
}

/// Programs use only what every ARM64 processor has, so they list no features.
pub fn feature_test() -> impl FnMut(&ProcessorFeature) -> bool {
    |_| false
}

pub const CALLBACK_STUB_SIZE: usize = 8;

global_asm!(
    ".pushsection .text.kiln_callback_stubs, \"ax\", @progbits",
    ".globl kiln_callback_stubs",
    ".hidden kiln_callback_stubs",
    ".balign 4",
    "kiln_callback_stubs:",
    ".set .Lkiln_stub, 0",
    ".rept {count}",
    "movz w9, .Lkiln_stub",
    "b 2f",
    ".set .Lkiln_stub, .Lkiln_stub + 1",
    ".endr",
    "2: mrs x10, tpidr_el0",
    "adrp x11, :gottprel:kiln_callback_number",
    "ldr x11, [x11, :gottprel_lo12:kiln_callback_number]",
    "str w9, [x10, x11]",
    "adrp x10, {entries}",
    "add x10, x10, :lo12:{entries}",
    "ldr x16, [x10, x9, lsl 3]",
    "br x16",
    ".popsection",
    count = const callbacks::COUNT,
    entries = sym callbacks::ENTRIES,
);

#[unsafe(no_mangle)]
extern "C" fn kiln_callback_last_entered() -> usize {
    let stub;
    // SAFETY: this reads the calling thread's own word.
    unsafe {
        asm!(
            "mrs {0}, tpidr_el0",
            "adrp {1}, :gottprel:kiln_callback_number",
            "ldr {1}, [{1}, :gottprel_lo12:kiln_callback_number]",
            "ldr {0:w}, [{0}, {1}]",
            out(reg) stub,
            out(reg) _,
            options(nostack, readonly),
        );
    }
    stub
}
