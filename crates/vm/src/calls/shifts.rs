//! Lets an open delegate that reflection made enter compiled code without the interpreter.
//!
//! Such a delegate passes its unused target first. While all that follows it stays in the same kind of place, dropping
//! it only moves each later integer register down by one.

use super::Plan;
use super::machine::STUB_SIZE;
use crate::code::{Code, compiled_code};
use crate::interpreter::Routine;
use kiln_import::signature_of;
use kiln_ir::{FunctionId, Role};
use kiln_types::{Method, Result};
use std::ptr::null_mut;
use std::sync::atomic::{AtomicPtr, AtomicUsize, Ordering};

pub(super) const COUNT: usize = 1 << 12;

#[repr(C)]
pub(super) struct Shift {
    /// 0 when it depends on the receiver.
    pub code: Code,
    /// The interpreter's stub, for a receiver that is null or has no code. 0 when the method takes no object.
    pub fallback: Code,
    pub method: Method,
}

pub(super) static SHIFTS: [AtomicPtr<Shift>; COUNT] = [const { AtomicPtr::new(null_mut()) }; COUNT];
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
