//! The core library's methods that act for their caller's assembly, such as `Type.GetType`.

use super::Emitter;
use crate::failure::Result;
use kiln_ir::Value;
use kiln_types::Method;

impl Emitter<'_> {
    /// Tells such a method who makes `call`. One of them that calls another passes its own caller on.
    pub(super) fn as_noted_caller(
        &mut self,
        callee: Method,
        call: impl FnOnce(&mut Self) -> Result<Value>,
    ) -> Result<Value> {
        let corelib = self.importer.universe.corelib();
        let inspects = |method: Method| method.inspects_caller() && method.assembly() == corelib;
        if !self.importer.is_open() || !inspects(callee) || inspects(self.method) {
            return call(self);
        }
        let nobody = self.i64(0);
        let caller = match callee.name() {
            "GetCurrentMethod" | "FailFast" => return call(self),
            // It wants the caller's caller, which only the stack knows.
            "GetCallingAssembly" => nobody,
            _ => self.descriptor(self.method.owner().definition()),
        };
        self.call_helper("NoteCaller", &[], &[caller])?;
        let result = call(self)?;
        // The callee need not have asked.
        self.call_helper("NoteCaller", &[], &[nobody])?;
        Ok(result)
    }
}
