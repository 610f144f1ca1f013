//! Calls that must not grow the stack, through the overlay's trampoline. It needs nothing of the C++ compiler, so it
//! also works without optimisation, with g++ and in the interpreter.

use super::Emitter;
use crate::failure::{Result, invalid};
use kiln_ir::{Constant, FunctionId, Op, Role, Type, Value};
use kiln_types::{Method, Signature, Ty, TyKind};

/// A call of `code`. The types are those of the function, so a receiver is its first parameter.
pub(crate) struct TailCall {
    pub code: Value,
    pub arguments: Vec<Value>,
    pub parameters: Vec<Ty>,
    pub result: Ty,
}

impl Emitter<'_> {
    /// 1 when a chain of tail calls has just entered `method`. It must be asked before any other code runs.
    pub fn accept_tail_call(&mut self, method: Method) -> Result<Value> {
        let thunk = match (method.is_static(), method.owner().is_value_type()) {
            (true, _) => Role::IgnoringTarget,
            (false, true) => Role::Unboxing,
            (false, false) => Role::Body,
        };
        let entries = [Role::Body, thunk].map(|role| self.constant(Constant::Function(FunctionId { method, role })));
        self.call_helper("AcceptTailCall", &[], &entries)
    }

    /// The value for the caller to return, which means nothing when the call is left pending.
    pub fn tail_call(&mut self, call: &TailCall, is_in_chain: Value) -> Result<Value> {
        let result = Type::of(call.result)?.widened();
        self.choose(is_in_chain, result, |out, is_in_chain| {
            if is_in_chain { out.defer(call).map(|()| out.zero(result)) } else { out.start_chain(call, result) }
        })
    }

    /// Makes the call that `defer` recorded for this function pointer type, and stores its result.
    pub fn make_pending_tail_call(&mut self, signature: Ty, result_address: Value) -> Result<Value> {
        let TyKind::FunctionPointer(signature) = signature.kind() else {
            return invalid("a tail call needs a signature");
        };
        let mut operands = Vec::new();
        for (storage, address) in self.record(&signature.parameters)? {
            operands.push(self.load(storage, address));
            // The record is a root, and must not keep the arguments alive for good.
            if storage == Type::Addr || !storage.reference_offsets().is_empty() {
                let zero = self.zero(storage);
                self.store(storage, address, zero);
            }
        }
        let result = Type::of(signature.result)?.widened();
        let value = self.announce_and_call(&operands, result)?;
        if result != Type::Void {
            self.store(result, result_address, value);
        }
        Ok(self.void())
    }

    fn start_chain(&mut self, call: &TailCall, result: Type) -> Result<Value> {
        let first = self.announce_and_call(&[&[call.code], &call.arguments[..]].concat(), result)?;
        let is_pending = self.call_helper("IsTailCallPending", &[], &[])?;
        self.choose(is_pending, result, |out, is_pending| {
            if !is_pending {
                return Ok(first);
            }
            let address = if result == Type::Void { out.zero(Type::Addr) } else { out.spill(result, first) };
            out.call_helper("FinishTailCalls", &[], &[address])?;
            Ok(if result == Type::Void { first } else { out.load(result, address) })
        })
    }

    fn announce_and_call(&mut self, operands: &[Value], result: Type) -> Result<Value> {
        self.call_helper("AnnounceTailCall", &[], &operands[..1])?;
        Ok(self.emit(Op::CallIndirect, result, operands))
    }

    fn defer(&mut self, call: &TailCall) -> Result<()> {
        let values = [call.code].into_iter().chain(call.arguments.iter().copied());
        for ((storage, address), value) in self.record(&call.parameters)?.into_iter().zip(values) {
            self.store(storage, address, value);
        }
        // Calls that differ only in classes share one function.
        let universe = self.importer.universe;
        let erased = |&ty: &Ty| if ty.is_reference() { universe.known.object } else { ty };
        let (parameters, result) = (call.parameters.iter().map(erased).collect(), erased(&call.result));
        let signature = Signature { has_this: false, unmanaged: false, vararg: false, result, parameters };
        self.call_helper("DeferTailCall", &[universe.function_pointer(signature)], &[]).map(drop)
    }

    /// The places of a pending call's code and arguments.
    fn record(&mut self, parameters: &[Ty]) -> Result<Vec<(Type, Value)>> {
        let mut types = vec![Type::I64];
        for &parameter in parameters {
            types.push(Type::of(parameter)?.widened());
        }
        let words = |storage: &Type| storage.size().div_ceil(8);
        let mut room = self.importer.universe.core_type("System.Int64")?;
        for _ in 0..types.iter().map(words).sum::<u32>().next_power_of_two().ilog2() {
            room = self.importer.overlay.helpers.method("DoubleWords")?.instantiate(&[room])?.signature()?.result;
        }
        let start = self.call_helper("TailCallRecord", &[room], &[])?;
        let (start, mut offset) = (self.bitcast(Type::Addr, start), 0);
        let place = |storage: Type| {
            let index = self.i64(offset);
            offset += i64::from(words(&storage));
            (storage, self.index(Type::I64, start, index))
        };
        Ok(types.into_iter().map(place).collect())
    }
}
