//! What the collector needs from the processor: x86-64, with the System V calling convention.

use super::Thread;
use core::arch::{naked_asm, x86_64};
use core::mem::offset_of;
use kiln_abi::ThreadContext;

/// Records the stack pointer and the callee-saved registers, then enters native mode. The caller's frame must stay
/// in place until the thread is back in managed mode. `setjmp` would not do, as it scrambles some registers.
#[unsafe(naked)]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kiln_enter_native(thread: Thread) {
    naked_asm!(
        "mov [rdi + {registers}], rbx",
        "mov [rdi + {registers} + 8], rbp",
        "mov [rdi + {registers} + 16], r12",
        "mov [rdi + {registers} + 24], r13",
        "mov [rdi + {registers} + 32], r14",
        "mov [rdi + {registers} + 40], r15",
        "lea rax, [rsp + 8]",
        "mov [rdi + {stack_pointer}], rax",
        "mov dword ptr [rdi + {in_native_mode}], 1",
        "ret",
        registers = const offset_of!(ThreadContext, native_frame.registers),
        stack_pointer = const offset_of!(ThreadContext, native_frame.stack_pointer),
        in_native_mode = const offset_of!(ThreadContext, in_native_mode),
    )
}

#[inline]
pub fn prefetch(address: usize) {
    // SAFETY: a prefetch never faults.
    unsafe { x86_64::_mm_prefetch::<{ x86_64::_MM_HINT_T0 }>(address as *const i8) };
}
