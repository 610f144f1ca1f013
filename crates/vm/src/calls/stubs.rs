//! Gives interpreted functions addresses that machine code can call, from a pool that is part of the executable.

use super::machine::{FrameRecord, Registers, STUB_COUNT, STUB_SIZE, first_stub};
use crate::code::Code;
use crate::failure::fatal;
use crate::interpreter::Routine;
use crate::runtime::{Thread, kiln_enter_managed, kiln_leave_managed};
use std::mem::MaybeUninit;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicPtr, AtomicUsize, Ordering};

static ROUTINES: [AtomicPtr<Routine>; STUB_COUNT] = [const { AtomicPtr::new(null_mut()) }; STUB_COUNT];
static USED: AtomicUsize = AtomicUsize::new(0);

pub fn take(routine: &'static Routine) -> Code {
    let number = USED.fetch_add(1, Ordering::Relaxed);
    let Some(place) = ROUTINES.get(number) else {
        fatal(format_args!("more than {STUB_COUNT} interpreted methods are called by address"));
    };
    place.store(std::ptr::from_ref(routine).cast_mut(), Ordering::Release);
    first_stub() + number * STUB_SIZE
}

#[inline]
pub fn routine_at(code: Code) -> Option<&'static Routine> {
    // SAFETY: the table holds null, or routines that are never freed.
    unsafe { ROUTINES.get(code.wrapping_sub(first_stub()) / STUB_SIZE)?.load(Ordering::Acquire).as_ref() }
}

/// What every stub leads to. The arguments that are on the stack follow `frame`.
pub(super) unsafe extern "C" fn receive(number: u32, registers: *mut Registers, frame: *const FrameRecord) {
    // SAFETY: only a stub that was taken is called, with its routine's signature.
    unsafe {
        let routine = &*ROUTINES[number as usize].load(Ordering::Acquire);
        let integers = &raw mut (*registers).integers;
        // They have just been stored one by one, and a wider load would wait for that to finish.
        let arguments = || std::array::from_fn(|index| integers.cast::<u64>().add(1 + index).read_volatile());
        match routine.run_briefly((*integers)[0] as Thread, frame, arguments) {
            Some(result) => (*integers)[0] = result,
            None => receive_by_plan(routine, registers, frame),
        }
    }
}

#[inline(never)]
unsafe fn receive_by_plan(routine: &'static Routine, registers: *mut Registers, frame: *const FrameRecord) {
    // SAFETY: as for `receive`.
    unsafe {
        let (plan, mut entry) = (&routine.plan, MaybeUninit::uninit());
        let managed = plan.thread(registers);
        let thread = managed.unwrap_or_else(|| kiln_enter_managed(entry.as_mut_ptr(), frame as usize));
        routine.run(
            thread,
            frame,
            |parameters| plan.receive(registers, frame.add(1).cast(), |index| parameters.at(index)),
            |result| plan.answer(registers, result),
        );
        if managed.is_none() {
            kiln_leave_managed(thread, entry.as_mut_ptr());
        }
    }
}
