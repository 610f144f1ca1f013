//! The routines of methods that the program has emitted, whose code does not last for ever.

use super::lower::Program;
use super::{ROUTINES, Routine, traces};
use kiln_ir::{FunctionId, Role};
use kiln_types::Method;
use parking_lot::Mutex;
use std::ptr::null_mut;
use std::sync::atomic::Ordering;

/// Those that need a type which has not been created.
static UNLOADABLE: Mutex<Vec<&'static Routine>> = Mutex::new(Vec::new());

impl Routine {
    /// Whether its IL breaks the rules. Finding out readies it to run.
    pub fn is_invalid(&'static self) -> bool {
        self.program().unwrap_or_else(|| self.lower()).throws_with("ThrowInvalidProgram")
    }

    pub(super) fn note_lowered(&'static self, program: &Program) {
        if program.throws_with("ThrowMissingType") && !self.id.method.is_emitted() {
            UNLOADABLE.lock().push(self);
        }
    }

    /// Has them imported again when they are next called.
    pub fn retry_unloadable() {
        UNLOADABLE.lock().drain(..).for_each(|routine| routine.program.store(null_mut(), Ordering::Release));
    }

    /// Makes the routines of an emitted method, and so their stubs, ready for its next body.
    ///
    /// # Safety
    ///
    /// None of them runs, or will be called until it has that body.
    pub unsafe fn free_code(method: Method) {
        let clauses = method.body().ok().flatten().map_or(0, |body| body.clauses.len() as u32);
        for role in [Role::Body, Role::IgnoringTarget].into_iter().chain((0..clauses).map(Role::Filter)) {
            let id = FunctionId { method, role };
            let Some(routine) = ROUTINES.get(&id) else { continue };
            let program = routine.program.swap(null_mut(), Ordering::AcqRel);
            if !program.is_null() {
                // SAFETY: `lower` boxed it, and the caller says that nothing else uses it.
                drop(unsafe { Box::from_raw(program) });
                traces::SITES.0.write().remove(&routine.point.return_address());
            }
        }
    }
}

impl Program {
    fn throws_with(&self, helper: &str) -> bool {
        self.refusal.is_some_and(|called| called.method.name() == helper)
    }
}
