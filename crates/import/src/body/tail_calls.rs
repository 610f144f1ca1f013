//! `tail.` and `jmp`.
//!
//! A method that calls itself starts again. A callee that has no tail calls adds at most its own frame, so an ordinary
//! call does. Any other call goes through the trampoline.

use super::Translator;
use crate::emit::{TailCall, Typed};
use crate::failure::{Result, invalid};
use crate::{argument_types, generated};
use kiln_ir::{Constant, FunctionId, Op, Role, Type, Value};
use kiln_metadata::il::{self, Instruction, Opcode};
use kiln_types::{Method, Resolved, Signature};

pub(super) fn gives_up_frame(instruction: &Instruction) -> bool {
    matches!(instruction.opcode, Opcode::Tail | Opcode::Jmp)
}

fn has_tail_calls(method: Method) -> bool {
    matches!(method.body(), Ok(Some(body)) if il::decode(body.code).is_ok_and(|code| code.iter().any(gives_up_frame)))
}

/// A call once its `constrained.` prefix has been applied.
struct Target {
    method: Method,
    arguments: Vec<Typed>,
    is_virtual: bool,
}

impl Translator<'_> {
    /// Asks whether the method is a link in a chain of tail calls, if it may have to add to that chain.
    pub(super) fn join_tail_calls(&mut self) -> Result<()> {
        let bounces = |(index, instruction): (usize, &Instruction)| {
            let call = if instruction.opcode == Opcode::Tail { self.code.get(index + 1) } else { Some(instruction) };
            let direct = call.filter(|call| matches!(call.opcode, Opcode::Call | Opcode::Callvirt | Opcode::Jmp));
            gives_up_frame(instruction)
                && direct
                    .and_then(|call| self.method_named_by(call).ok())
                    .is_none_or(|callee| callee.is_virtual() || callee != self.out.method && has_tail_calls(callee))
        };
        // As on CoreCLR, a synchronized method keeps its frame, to release its lock.
        if !self.declared.is_synchronized() && self.code.iter().enumerate().any(bounces) {
            self.is_tail_called = Some(self.out.accept_tail_call(self.declared)?);
        }
        Ok(())
    }

    pub(super) fn jump_to_method(&mut self) -> Result<()> {
        let method = self.method_named_by(self.instruction())?;
        let own = argument_types(self.out.method)?.into_iter().enumerate();
        let arguments: Vec<_> = own.map(|(index, ty)| Typed::new(self.read_argument(index), ty)).collect();
        if !self.call_in_place(method, &arguments, false)? {
            let result = self.out.call_unchecked(method, &arguments)?;
            self.push_result(result, method.signature()?.result);
        }
        if self.out.is_reachable() { self.return_from_method() } else { Ok(()) }
    }

    /// False when an ordinary call will do.
    pub(super) fn call_in_place(&mut self, method: Method, arguments: &[Typed], is_virtual: bool) -> Result<bool> {
        let target = self.constrain(Target { method, arguments: arguments.to_vec(), is_virtual })?;
        let Some(Target { method, arguments, is_virtual }) = target.filter(|_| !self.declared.is_synchronized()) else {
            return Ok(false);
        };
        let is_delegate = method.owner().is_delegate() && method.name() == "Invoke";
        let is_dispatched = is_virtual && method.is_virtual() && !method.owner().is_value_type();
        if !is_dispatched && !is_delegate && !has_tail_calls(method) {
            return Ok(false);
        }
        let mut values: Vec<_> = self.out.coerce_arguments(method, &arguments)?.iter().map(|it| it.value).collect();
        if is_virtual && !method.is_static() {
            self.out.check_not_null(values[0]);
        }
        if method == self.out.method && !is_dispatched {
            return self.restart(&arguments).map(|()| true);
        }
        let code = if is_delegate {
            let code;
            (code, values[0]) = generated::code_and_target(&mut self.out, values[0])?;
            code
        } else if is_dispatched {
            self.out.virtual_target(method, arguments[0])?
        } else {
            self.direct_code(method, &values)
        };
        let (parameters, result) = (argument_types(method)?, method.signature()?.result);
        self.bounce(&TailCall { code, arguments: values, parameters, result })
    }

    /// `operands` are the code and then the arguments. False when an ordinary call will do.
    pub(super) fn call_pointer_in_place(&mut self, signature: &Signature, operands: &[Value]) -> Result<bool> {
        if signature.unmanaged {
            return Ok(false);
        }
        let known = &self.out.importer.universe.known;
        let receiver = signature.has_this.then(|| match self.out.ty(operands[1]) {
            Type::Ref => known.object,
            _ => known.object.by_ref(),
        });
        let parameters: Vec<_> = receiver.into_iter().chain(signature.parameters.iter().copied()).collect();
        let mut arguments = operands[1..].to_vec();
        if let Some(receiver) = receiver {
            arguments[0] = self.out.convert_implicitly(arguments[0], Type::of(receiver)?)?;
        }
        self.bounce(&TailCall { code: operands[0], arguments, parameters, result: signature.result })
    }

    /// None for a method that a struct inherits, which needs a box and has no tail calls.
    fn constrain(&mut self, mut target: Target) -> Result<Option<Target>> {
        let Some(ty) = self.prefixes.constrained else { return Ok(Some(target)) };
        if ty.is_reference() && !target.method.is_static() {
            let address = self.out.dereference(target.arguments[0].value)?;
            target.arguments[0] = Typed::new(self.out.load(Type::Ref, address), ty);
            return Ok(Some(target));
        }
        let resolved = target.method.is_virtual().then(|| ty.resolve_virtual(target.method)).transpose()?;
        Ok(match resolved.unwrap_or(Resolved::Method(target.method)) {
            Resolved::Method(method) if method.is_static() || method.owner() == ty => {
                Some(Target { method, is_virtual: false, ..target })
            }
            _ => None,
        })
    }

    fn restart(&mut self, arguments: &[Typed]) -> Result<()> {
        self.assign_arguments(arguments)?;
        self.reset_locals()?;
        self.stack.clear();
        self.go_to(None, 0)
    }

    fn direct_code(&mut self, method: Method, arguments: &[Value]) -> Value {
        self.out.initialize_module(method.assembly());
        let body = self.out.constant(Constant::Function(method.into()));
        if !FunctionId::from(method).has_receiver() {
            return body;
        }
        let is_object = self.out.is_not_zero(arguments[0]);
        let for_null = self.out.constant(Constant::Function(FunctionId { method, role: Role::NullReceiver }));
        self.out.emit(Op::Select, Type::I64, &[is_object, body, for_null])
    }

    fn bounce(&mut self, call: &TailCall) -> Result<bool> {
        let Some(is_in_chain) = self.is_tail_called else { return Ok(false) };
        let next = self.code.get(self.cursor + 1).map(|next| next.opcode);
        if self.instruction().opcode != Opcode::Jmp && next != Some(Opcode::Ret) {
            return invalid("a tail call is not followed by ret");
        }
        let result = self.out.tail_call(call, is_in_chain)?;
        self.push_result(result, call.result);
        Ok(true)
    }
}
