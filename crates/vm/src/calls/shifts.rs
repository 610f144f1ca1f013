//! Lets an open delegate that reflection made enter compiled code without the interpreter.
//!
//! Such a delegate passes its unused target first. While all that follows it stays in the same kind of place, dropping
//! it only moves each later integer register down by one.

use super::Plan;
use crate::code::{Code, compiled_code};
use crate::dispatch::kiln_vm_virtual_code;
use crate::interpreter::Routine;
use kiln_import::signature_of;
use kiln_ir::{FunctionId, Role};
use kiln_types::{Method, Result};
use std::arch::global_asm;
use std::mem::offset_of;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicPtr, AtomicUsize, Ordering};

const COUNT: usize = 1 << 12;
const STUB_SIZE: usize = 10;

#[repr(C)]
struct Shift {
    /// 0 when it depends on the receiver.
    code: Code,
    /// The interpreter's stub, for a receiver that is null or has no code. 0 when the method takes no object.
    fallback: Code,
    method: Method,
}

static SHIFTS: [AtomicPtr<Shift>; COUNT] = [const { AtomicPtr::new(null_mut()) }; COUNT];
static USED: AtomicUsize = AtomicUsize::new(0);

/// Code for `id`, if a shift can do its work and there is one left.
pub fn take(id: FunctionId) -> Result<Option<Code>> {
    if id.role != Role::IgnoringTarget {
        return Ok(None);
    }
    let (method, owner, (parameters, result)) = (id.method, id.method.owner(), signature_of(id)?);
    let plan = Plan::managed(&parameters, result);
    let has_object = !method.is_static() && !owner.is_value_type();
    let code = if has_object && method.is_virtual() && !method.is_final() && !owner.is_sealed() {
        // Only integer registers are saved while the code is looked up.
        (!plan.uses_vectors).then_some(0)
    } else {
        compiled_code(method.into())
    };
    let Some(code) = code.filter(|_| plan.shifts_to(&Plan::managed(&parameters[1..], result))) else { return Ok(None) };
    let fallback = if has_object { Routine::of(id)?.stub() } else { 0 };
    let number = USED.fetch_add(1, Ordering::Relaxed);
    Ok(SHIFTS.get(number).map(|place| {
        place.store(Box::leak(Box::new(Shift { code, fallback, method })), Ordering::Release);
        first_stub() + number * STUB_SIZE
    }))
}

pub fn method_at(code: Code) -> Option<Method> {
    let shift = SHIFTS.get(code.wrapping_sub(first_stub()) / STUB_SIZE)?.load(Ordering::Acquire);
    // SAFETY: the table holds null, or records that are never freed.
    unsafe { shift.as_ref() }.map(|shift| shift.method)
}

fn first_stub() -> Code {
    unsafe extern "C" {
        safe fn kiln_vm_shifts();
    }
    kiln_vm_shifts as *const () as Code
}

// The thread is in rdi, the target in rsi and any receiver in rdx.
global_asm!(
    ".pushsection .text.kiln_vm_shifts, \"ax\", @progbits",
    ".globl kiln_vm_shifts",
    "kiln_vm_shift:",
    "lea r11, [rip + {shifts}]",
    "mov r11, [r11 + 8 * rax]",
    "mov rax, [r11 + {code}]",
    "test rdx, rdx",
    "jz 4f",
    "test rax, rax",
    "jz 3f",
    "2: mov rsi, rdx",
    "mov rdx, rcx",
    "mov rcx, r8",
    "mov r8, r9",
    "jmp rax",
    // Seven words leave the stack aligned.
    "3:",
    ".irp register, rdi, rsi, rdx, rcx, r8, r9, r11",
    "push \\register",
    ".endr",
    "mov rdi, [rdx]",
    "mov rsi, [r11 + {method}]",
    "call {virtual_code}",
    ".irp register, r11, r9, r8, rcx, rdx, rsi, rdi",
    "pop \\register",
    ".endr",
    "test rax, rax",
    "jnz 2b",
    "4: mov r11, [r11 + {fallback}]",
    "test r11, r11",
    "jz 2b",
    "jmp r11",
    // Each stub is `mov eax, number` and a long `jmp`.
    "kiln_vm_shifts:",
    ".set kiln_vm_shift_number, 0",
    ".rept {count}",
    ".byte 0xB8",
    ".long kiln_vm_shift_number",
    ".byte 0xE9",
    ".long kiln_vm_shift - . - 4",
    ".set kiln_vm_shift_number, kiln_vm_shift_number + 1",
    ".endr",
    ".popsection",
    shifts = sym SHIFTS,
    virtual_code = sym kiln_vm_virtual_code,
    code = const offset_of!(Shift, code),
    fallback = const offset_of!(Shift, fallback),
    method = const offset_of!(Shift, method),
    count = const COUNT,
);
