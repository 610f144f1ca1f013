//! Runs the functions that were not compiled.
//!
//! A function is imported and simplified as the compiler would, and lowered to a list of steps. Its values lie in a
//! frame on the machine's stack, where the collector finds them as it finds a compiled function's. Exceptions use the
//! same flag and the same chain of handlers.

#[macro_use]
mod step;
mod brief;
mod builtins;
mod calls;
mod control;
mod emitted;
mod lower;
mod memory;
mod numbers;
mod prepare;
mod timing;
mod traces;
mod training;

use crate::calls::{FrameRecord, Plan, on_stack, stubs};
use crate::code::Code;
use crate::failure::fatal;
use crate::memo::Memo;
use crate::runtime::Thread;
use kiln_ir::{FunctionId, Role};
use kiln_types::Result;
use lower::Program;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicPtr, Ordering};
use step::{Frame, Place};

/// An interpreted function.
pub struct Routine {
    pub id: FunctionId,
    /// How machine code calls it.
    pub plan: Plan,
    stub: OnceLock<Code>,
    /// Null until the first call.
    program: AtomicPtr<Program>,
    timing: timing::Totals,
    point: traces::Point,
}

/// Where a function that is about to run expects its arguments.
pub struct Parameters<'a> {
    frame: Frame,
    places: &'a [Place],
}

impl Parameters<'_> {
    #[inline]
    pub fn at(&self, index: usize) -> *mut u8 {
        self.frame.address(self.places[index])
    }
}

static ROUTINES: Memo<FunctionId, &'static Routine> = Memo::new();

impl Routine {
    /// Nothing is imported before the first call.
    pub fn of(id: FunctionId) -> Result<&'static Self> {
        ROUTINES.get_or_compute(id, || {
            let (parameters, result) = kiln_import::signature_of(id)?;
            let plan = if id.role == Role::NativeEntry { Plan::native } else { Plan::managed }(&parameters, result);
            let (stub, program, timing) = Default::default();
            Ok(Box::leak(Box::new(Self { id, plan, stub, program, timing, point: traces::Point::anywhere_in(id) })))
        })
    }

    pub fn stub(&'static self) -> Code {
        *self.stub.get_or_init(|| stubs::take(self))
    }

    /// `take_result` is not called when the function throws.
    ///
    /// # Safety
    ///
    /// `caller` is the record that returns to the caller, and `pass` stores a value of the right type in each parameter.
    #[inline]
    pub unsafe fn run(
        &'static self,
        thread: Thread,
        caller: *const FrameRecord,
        pass: impl FnOnce(Parameters),
        take_result: impl FnOnce(*const u8),
    ) {
        let program = self.program().unwrap_or_else(|| self.lower());
        on_stack(
            program.frame_size,
            #[inline(always)]
            |memory| {
                let record = FrameRecord { caller, return_address: self.point.return_address() };
                // SAFETY: the memory has the size that the program asks for.
                let frame = unsafe { Frame::enter(memory, &program.constants, record, thread) };
                pass(Parameters { frame, places: &program.parameters });
                // SAFETY: the frame is this program's, and holds its arguments.
                if let Some(result) = timing::charge_to(Some(self), || unsafe { frame.execute(&program.steps) }) {
                    take_result(result);
                }
            },
        );
    }

    #[inline]
    fn program(&self) -> Option<&'static Program> {
        // SAFETY: a program is freed only once nothing can run it.
        unsafe { self.program.load(Ordering::Acquire).as_ref() }
    }

    #[cold]
    fn lower(&'static self) -> &'static Program {
        let lower = || lower::lower(self.id.role, &prepare::prepare(self.id)?, &self.point);
        let program = timing::prepare(self, lower).unwrap_or_else(|error| fatal(format_args!("{}: {error}", self.id)));
        training::note(self.id.method);
        let program = &*Box::leak(Box::new(program));
        // When threads race, the earlier program stays with the thread that is running it.
        self.program.store(std::ptr::from_ref(program).cast_mut(), Ordering::Release);
        self.note_lowered(program);
        program
    }
}
