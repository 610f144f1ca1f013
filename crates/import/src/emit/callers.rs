//! The core library's methods that act for their caller's assembly, such as `Type.GetType`.

use super::Emitter;
use crate::failure::Result;
use kiln_ir::Constant;
use kiln_types::Method;

impl Emitter<'_> {
    /// Tells such a method who is about to call it. One of them that calls another passes its own caller on.
    pub(super) fn note_caller(&mut self, callee: Method) -> Result<()> {
        let corelib = self.importer.universe.corelib();
        let inspects = |method: Method| method.inspects_caller() && method.assembly() == corelib;
        if !self.importer.is_open() || !inspects(callee) || inspects(self.method) {
            return Ok(());
        }
        let caller = match callee.name() {
            "GetCurrentMethod" | "FailFast" => return Ok(()),
            // It wants the caller's caller, which only the stack knows.
            "GetCallingAssembly" => self.constant(Constant::I64(0)),
            _ => self.descriptor(self.method.owner().definition()),
        };
        self.call_helper("NoteCaller", &[], &[caller]).map(drop)
    }
}
