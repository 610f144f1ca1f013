//! x86-64, with the System V calling convention.

use crate::callbacks;
use crate::gc::Thread;
use core::arch::{asm, global_asm, naked_asm, x86_64};
use core::mem::offset_of;
use kiln_abi::{ProcessorFeature, ThreadContext};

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

/// How many of `NativeFrame::registers` that fills.
pub const SAVED_REGISTERS: usize = 6;

#[inline]
pub fn prefetch(address: usize) {
    // SAFETY: a prefetch never faults.
    unsafe { x86_64::_mm_prefetch::<{ x86_64::_MM_HINT_T0 }>(address as *const i8) };
}

/// The address of the instruction, and the frame pointer.
pub fn frame_in(context: &libc::ucontext_t) -> (usize, usize) {
    [libc::REG_RIP, libc::REG_RBP].map(|register| context.uc_mcontext.gregs[register as usize] as usize).into()
}

pub fn stack_pointer_in(context: &libc::ucontext_t) -> usize {
    context.uc_mcontext.gregs[libc::REG_RSP as usize] as usize
}

/// Gives a test of whether the processor has a feature, and the system saves the registers that it uses.
pub fn feature_test() -> impl FnMut(&ProcessorFeature) -> bool {
    const EXTENDED_LEAVES: u32 = 1 << 31;
    const HAS_XGETBV: u32 = 1 << 27;
    // In a virtual machine each `cpuid` is a trap, so the last answer is kept.
    let ask = |(leaf, subleaf): (u32, u32)| {
        let (eax, ebx, ecx, edx): (u32, u64, u32, u32);
        // SAFETY: every x86-64 processor has the instruction. rbx is not allowed as an operand.
        unsafe {
            asm!("mov {0}, rbx", "cpuid", "xchg {0}, rbx", out(reg) ebx, inout("eax") leaf => eax,
                inout("ecx") subleaf => ecx, out("edx") edx, options(nomem, nostack, preserves_flags));
        }
        [eax, ebx as u32, ecx, edx]
    };
    let mut last = ((1, 0), ask((1, 0)));
    // SAFETY: the processor has just said that it has the instruction.
    let saved = if last.1[2] & HAS_XGETBV != 0 { unsafe { x86_64::_xgetbv(0) } } else { 0 } as u32;
    move |feature| {
        let question = (feature.leaf, feature.subleaf.into());
        if last.0 != question {
            let exists = feature.leaf <= ask((feature.leaf & EXTENDED_LEAVES, 0))[0];
            last = (question, if exists { ask(question) } else { [0; 4] });
        }
        last.1[usize::from(feature.word)] >> feature.bit & 1 != 0 && saved & feature.state == feature.state
    }
}

/// A move of 6 bytes and a jump of 5.
pub const CALLBACK_STUB_SIZE: usize = 11;

global_asm!(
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
    count = const callbacks::COUNT,
    entries = sym callbacks::ENTRIES,
);

#[unsafe(no_mangle)]
extern "C" fn kiln_callback_last_entered() -> usize {
    let stub;
    // SAFETY: this reads the calling thread's own word.
    unsafe {
        asm!("mov {0}, [rip + kiln_callback_number@GOTTPOFF]", "mov {0:e}, fs:[{0}]", out(reg) stub, options(nostack, readonly));
    }
    stub
}
