//! What differs for methods that a program makes while it runs.

use super::Emitter;
use kiln_ir::builtins::KEEP_ALIVE;
use kiln_ir::{Constant, Op, SlotData, Type};
use kiln_types::Method;

/// Whether a mistake anywhere in the method makes it throw on entry, as under a JIT. No build has seen such a method, so
/// this is how its author learns of the mistake.
pub(crate) fn fails_whole(method: Method) -> bool {
    method.is_emitted() || method.assembly().is_dynamic()
}

impl Emitter<'_> {
    /// A frame keeps its `DynamicMethod` from being collected, since its caller need not.
    pub fn enter_emitted_body(&mut self) {
        let Some(body) = self.method.emitted_body() else { return };
        let handle = self.i64(body.keeper as i64);
        let handle = self.bitcast(Type::Addr, handle);
        let keeper = self.load(Type::Ref, handle);
        let slot =
            self.function.slots.push(SlotData { stays_in_memory: true, ..SlotData::buffer(Type::Ref, 1, "keeper") });
        let slot = self.constant(Constant::Slot(slot));
        self.store(Type::Ref, slot, keeper);
        self.builtin(KEEP_ALIVE, Type::Void, &[slot]);
        if body.preparation != 0 {
            let code = self.i64(body.preparation as i64);
            self.emit(Op::CallIndirect, Type::Void, &[code, keeper]);
        }
    }
}
