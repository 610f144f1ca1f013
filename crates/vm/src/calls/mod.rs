//! Calls between the interpreter and machine code, for any signature.

mod classes;
mod convention;
mod machine;
pub mod shifts;
pub mod stubs;

pub use convention::Plan;
pub use machine::{FrameRecord, is_bridge};

use crate::code::Code;
use crate::failure::report;
use crate::memo::Memo;
use crate::runtime::Thread;
use kiln_ir::Type;
use kiln_types::{Method, Result};
use std::mem::MaybeUninit;

/// Runs `use_memory` with at least `size` bytes of the stack, aligned to 16. They are not cleared.
#[inline(always)]
pub fn on_stack<T>(size: usize, use_memory: impl FnOnce(*mut u8) -> T) -> T {
    const SMALL: usize = 256;
    #[repr(align(16))]
    struct Memory<const SIZE: usize>(MaybeUninit<[u8; SIZE]>);
    #[inline(never)]
    fn with<const SIZE: usize, T>(use_memory: impl FnOnce(*mut u8) -> T) -> T {
        let mut memory = Memory::<SIZE>(MaybeUninit::uninit());
        use_memory(memory.0.as_mut_ptr().cast())
    }
    macro_rules! by_power {
        ($($power:literal)*) => {
            match size.next_power_of_two().ilog2() {
                $($power => with::<{ 1 << $power }, T>(use_memory),)*
                _ => crate::failure::fatal("Stack overflow: an interpreted method needs more than 4 MB."),
            }
        };
    }
    if size <= SMALL {
        return use_memory(Memory::<SMALL>(MaybeUninit::uninit()).0.as_mut_ptr().cast());
    }
    by_power!(9 10 11 12 13 14 15 16 17 18 19 20 21 22)
}

/// For values as variables hold them, `this` first.
fn plan_of(method: Method) -> Result<&'static Plan> {
    static PLANS: Memo<Method, &'static Plan> = Memo::new();
    PLANS.get_or_compute(method, || {
        let (parameters, result) = (kiln_import::argument_storage(method)?, Type::of(method.signature()?.result)?);
        Ok(Box::leak(Box::new(Plan::managed(&parameters, result))))
    })
}

#[unsafe(no_mangle)]
extern "C" fn kiln_vm_plan_of(method: Method) -> Option<&'static Plan> {
    report(plan_of(method))
}

#[unsafe(no_mangle)]
extern "C" fn kiln_vm_returns_in_words(plan: &Plan) -> bool {
    plan.returns_in_words()
}

/// What `Vm.Call` hands over.
#[repr(C)]
struct Request {
    plan: &'static Plan,
    code: Code,
    arguments: *const *const u8,
    result: *mut u8,
    caller: *const FrameRecord,
}

/// The overlay calls this as a managed function, so an exception reaches it as from any other.
unsafe extern "C" fn invoke(thread: Thread, request: &Request) {
    // SAFETY: the overlay passes an address for each of the plan's parameters, and code that has its signature.
    unsafe {
        request.plan.call(thread, request.code, request.caller, |index| *request.arguments.add(index), request.result)
    }
}

#[unsafe(no_mangle)]
extern "C" fn kiln_vm_invoker() -> unsafe extern "C" fn(Thread, &Request) {
    invoke
}
