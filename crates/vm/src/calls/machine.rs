//! The two pieces of x86-64 code that turn registers into memory and back.

use crate::code::Code;
use std::arch::global_asm;
use std::mem::offset_of;

pub const STUB_COUNT: usize = 1 << 16;
pub const STUB_SIZE: usize = 10;

pub type Vector = [u8; 32];

/// Those that carry arguments, in order. A result lies in the first two of each kind.
#[repr(C, align(32))]
pub struct Registers {
    pub vectors: [Vector; 8],
    pub integers: [u64; 6],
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

global_asm!(
    ".pushsection .text.kiln_vm_machine, \"ax\", @progbits",
    ".globl kiln_vm_call, kiln_vm_call_returns, kiln_vm_stubs",
    "kiln_vm_call:",
    "push rbp",
    "push rbx",
    "push r12",
    "mov rbx, rdi",
    "mov r11, rsi",
    "mov r12, rsp",
    "mov rbp, r8",
    "sub rsp, rcx",
    "and rsp, -32",
    "jrcxz 3f",
    "2: mov rax, [rdx + rcx - 8]",
    "mov [rsp + rcx - 8], rax",
    "sub rcx, 8",
    "jnz 2b",
    "3: test r9b, r9b",
    "jz 4f",
    ".irp n, 0, 1, 2, 3, 4, 5, 6, 7",
    "vmovaps ymm\\n, [rbx + 32 * \\n]",
    ".endr",
    "4: mov rdi, [rbx + {integers}]",
    "mov rsi, [rbx + {integers} + 8]",
    "mov rdx, [rbx + {integers} + 16]",
    "mov rcx, [rbx + {integers} + 24]",
    "mov r8, [rbx + {integers} + 32]",
    "mov r9, [rbx + {integers} + 40]",
    // A C function with variable arguments wants an upper bound of the vector registers in use.
    "mov eax, 8",
    "call r11",
    "kiln_vm_call_returns:",
    "mov [rbx + {integers}], rax",
    "mov [rbx + {integers} + 8], rdx",
    "vmovaps [rbx], ymm0",
    "vmovaps [rbx + 32], xmm1",
    "vzeroupper",
    "mov rsp, r12",
    "pop r12",
    "pop rbx",
    "pop rbp",
    "ret",
    //
    "kiln_vm_receive:",
    "push rbp",
    "mov rbp, rsp",
    "sub rsp, {size}",
    "and rsp, -32",
    ".irp n, 0, 1, 2, 3, 4, 5, 6, 7",
    "vmovaps [rsp + 32 * \\n], ymm\\n",
    ".endr",
    "vzeroupper",
    "mov [rsp + {integers}], rdi",
    "mov [rsp + {integers} + 8], rsi",
    "mov [rsp + {integers} + 16], rdx",
    "mov [rsp + {integers} + 24], rcx",
    "mov [rsp + {integers} + 32], r8",
    "mov [rsp + {integers} + 40], r9",
    "mov edi, eax",
    "mov rsi, rsp",
    "mov rdx, rbp",
    "call {receive}",
    "mov rax, [rsp + {integers}]",
    "mov rdx, [rsp + {integers} + 8]",
    "vmovaps ymm0, [rsp]",
    "vmovaps xmm1, [rsp + 32]",
    "leave",
    "ret",
    // Each stub is `mov eax, number` and a long `jmp`.
    "kiln_vm_stubs:",
    ".set kiln_vm_number, 0",
    ".rept {count}",
    ".byte 0xB8",
    ".long kiln_vm_number",
    ".byte 0xE9",
    ".long kiln_vm_receive - . - 4",
    ".set kiln_vm_number, kiln_vm_number + 1",
    ".endr",
    ".popsection",
    integers = const offset_of!(Registers, integers),
    size = const size_of::<Registers>(),
    count = const STUB_COUNT,
    receive = sym super::stubs::receive,
);
