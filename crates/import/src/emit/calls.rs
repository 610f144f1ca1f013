//! Direct, virtual and constrained calls.

use super::{Emitter, Typed};
use crate::failure::{Failure, Result, invalid, unsupported};
use crate::{argument_storage, argument_types, intrinsics, result_type};
use kiln_ir::{Class, Constant, FunctionId, Op, Role, Type, Value};
use kiln_types::{Method, Resolved, Ty};

impl Emitter<'_> {
    /// Calls exactly `method`, or expands it. The receiver of a class's method must not be null.
    pub fn call(&mut self, method: Method, arguments: &[Typed]) -> Result<Value> {
        self.check_allowed(method)?;
        let arguments = self.coerce_arguments(method, arguments)?;
        if let Some(result) = intrinsics::expand(self, method, &arguments)? {
            return Ok(self.convert_implicitly(result, result_type(method)?).unwrap_or(result));
        }
        if method.is_abstract() {
            return invalid(format!("{method} is abstract"));
        }
        self.initialize_module(method.assembly());
        self.note_needs_of(method, &arguments)?;
        self.hint_at_reflection(method, &arguments);
        self.as_noted_caller(method, |this| this.emit_call(Op::Call(method.into()), method, &arguments))
    }

    /// A `call` instruction, which passes even a null receiver on.
    pub fn call_unchecked(&mut self, method: Method, arguments: &[Typed]) -> Result<Value> {
        let Some(receiver) = arguments.first().filter(|_| !method.is_static() && self.origin.is_user()) else {
            return self.call(method, arguments);
        };
        if method.owner().is_value_type() {
            if !self.importer.origin(method.assembly()).is_user() {
                self.dereference(receiver.value)?;
            }
            return self.call(method, arguments);
        }
        let receiver = self.coerce(*receiver, Type::Ref)?;
        let is_object = self.is_not_zero(receiver);
        self.choose(is_object, result_type(method)?, |this, is_object| {
            if is_object {
                return this.call(method, arguments);
            }
            let arguments = this.coerce_arguments(method, arguments)?;
            this.emit_call(Op::Call(FunctionId { method, role: Role::NullReceiver }), method, &arguments)
        })
    }

    pub fn call_virtual(&mut self, method: Method, arguments: &[Typed]) -> Result<Value> {
        self.check_allowed(method)?;
        let Some(&receiver) = arguments.first().filter(|_| !method.is_static()) else {
            return invalid(format!("a virtual call of the static method {method}"));
        };
        if method.owner().is_value_type() {
            return self.call_unchecked(method, arguments);
        }
        let object = self.coerce(receiver, Type::Ref)?;
        self.check_not_null(object);
        if let Some(answer) = intrinsics::reflection::expand(self, method, arguments)? {
            return Ok(answer);
        }
        match self.known_target(method, Typed { value: object, ..receiver })? {
            Some(FunctionId { method, role: Role::Body }) => self.call(method, arguments),
            Some(FunctionId { method, role: Role::Unboxing }) => {
                let data = self.emit(Op::BoxData, Type::Addr, &[object]);
                self.call(method, &[&[data.into()], &arguments[1..]].concat())
            }
            _ => {
                let arguments = self.coerce_arguments(method, arguments)?;
                self.note_needs_of(method, &arguments)?;
                self.hint_at_reflection(method, &arguments);
                self.emit_call(Op::CallVirtual(method.slot_declaration()?), method, &arguments)
            }
        }
    }

    /// The code that a virtual call would run.
    pub fn virtual_target(&mut self, method: Method, receiver: Typed) -> Result<Value> {
        self.check_allowed(method)?;
        argument_storage(method).and(result_type(method))?;
        let object = self.coerce(receiver, Type::Ref)?;
        self.check_not_null(object);
        Ok(match self.known_target(method, Typed { value: object, ..receiver })? {
            Some(target) => self.constant(Constant::Function(target)),
            None => self.emit(Op::VirtualTarget(method.slot_declaration()?), Type::I64, &[object]),
        })
    }

    fn known_target(&self, method: Method, receiver: Typed) -> Result<Option<FunctionId>> {
        let owner = method.owner();
        if !method.is_virtual() || !owner.is_interface() && (method.is_final() || owner.is_sealed()) {
            return Ok(Some(method.into()));
        }
        let declared = receiver.ty.filter(|&ty| ty.is_reference() && Class::declared(ty).is_exact);
        match self.function.exact_class(receiver.value, owner).or(declared) {
            Some(class) if class.can_cast_to(owner)? => Ok(Some(self.importer.resolve(class, method)?)),
            _ => Ok(None),
        }
    }

    /// A call with the `constrained.` prefix. The receiver, if there is one, is the address of a variable of type `ty`.
    pub fn call_constrained(&mut self, ty: Ty, method: Method, arguments: &[Typed]) -> Result<Value> {
        if method.is_static() {
            return match self.resolve_static(ty, method)? {
                Some(target) => self.call(target, arguments),
                None => Ok(self.zero(result_type(method)?)),
            };
        }
        if ty.is_enum() && method.name() == "ToString" && arguments.len() == 1 && !method.owner().is_interface() {
            let address = self.dereference(arguments[0].value)?;
            let value = self.load(Type::of(ty)?, address);
            return self.call_helper("EnumToString", &[ty], &[value]);
        }
        // An enum hashes as its underlying type does, which needs no box.
        let is_enum_hash = ty.is_enum() && method.name() == "GetHashCode" && !method.owner().is_interface();
        let implementer = if is_enum_hash { ty.underlying() } else { ty };
        if ty.is_value_type() && (method.is_virtual() || method.owner() == ty) {
            let target =
                if method.is_virtual() { implementer.resolve_virtual(method)? } else { Resolved::Method(method) };
            if let Resolved::Method(target) = target
                && target.owner() == implementer
            {
                return self.call_unchecked(target, arguments);
            }
        }
        let address = self.dereference(arguments[0].value)?;
        let value = self.load(Type::of(ty)?, address);
        let receiver = self.box_value(ty, Typed::new(value, ty))?;
        self.call_virtual(method, &[&[receiver], &arguments[1..]].concat())
    }

    /// What a static virtual member means for `ty`. When it means nothing, this throws.
    pub fn resolve_static(&mut self, ty: Ty, method: Method) -> Result<Option<Method>> {
        if !method.is_virtual() {
            return Ok(Some(method));
        }
        match ty.resolve_virtual(method)? {
            Resolved::Method(target) => Ok(Some(target)),
            failure => self.throw_unresolved(ty, method, failure).map(|()| None),
        }
    }

    pub fn throw_unresolved(&mut self, ty: Ty, method: Method, failure: Resolved) -> Result<()> {
        let (helper, problem) = match failure {
            Resolved::Ambiguous => ("ThrowAmbiguousImplementation", "has several implementations"),
            _ => ("ThrowEntryPointNotFound", "has no implementation"),
        };
        let message = self.constant(Constant::string(&format!("Method '{method}' {problem} in type '{ty}'.")));
        self.throw_with(helper, &[message])
    }

    /// Calls a method of `Kiln.Helpers`.
    pub fn call_helper(&mut self, name: &str, type_arguments: &[Ty], arguments: &[Value]) -> Result<Value> {
        let helper = self.importer.overlay.helpers.method(name)?;
        let helper = if type_arguments.is_empty() { helper } else { helper.instantiate(type_arguments)? };
        self.call(helper, &arguments.iter().map(|&value| value.into()).collect::<Vec<_>>())
    }

    /// The user's own use of what the overlay refuses is refused at that place.
    pub fn check_allowed(&self, method: Method) -> Result<()> {
        match self.origin.is_user().then(|| self.importer.overlay.refusal(method)).flatten() {
            // What opens a program does so only if the call is still there after folding.
            None | Some(Failure::Opens(_)) => Ok(()),
            Some(failure) => Err(failure),
        }
    }

    pub fn coerce_arguments(&mut self, method: Method, arguments: &[Typed]) -> Result<Vec<Typed>> {
        if method.signature()?.vararg {
            return unsupported(format!("variable argument lists: {method}"));
        }
        let declared = argument_types(method)?;
        if declared.len() != arguments.len() {
            return invalid(format!("wrong number of arguments for {method}"));
        }
        let coerce = |(&argument, ty): (&Typed, Ty)| {
            let storage = Type::of(ty)?;
            let sharper = argument.ty.filter(|ty| storage == Type::Ref && ty.is_reference());
            Ok(Typed::new(self.coerce(argument, storage)?, sharper.unwrap_or(ty)))
        };
        arguments.iter().zip(declared).map(coerce).collect()
    }

    /// Makes sure that the program will have what a call of the class library looks for at run time.
    fn note_needs_of(&mut self, method: Method, arguments: &[Typed]) -> Result<()> {
        self.require_named_element(method, arguments);
        self.offer_resources(method)
    }

    fn emit_call(&mut self, op: Op, method: Method, arguments: &[Typed]) -> Result<Value> {
        let operands: Vec<Value> = arguments.iter().map(|argument| argument.value).collect();
        Ok(self.emit(op, result_type(method)?, &operands))
    }
}
