//! Creating objects, boxing and casting.

use super::{Emitter, Typed};
use crate::failure::{Failure, Result, invalid, opens, unsupported};
use crate::{Origin, argument_types, result_type};
use kiln_ir::{Builtin, Class, Condition, Constant, Effects, FunctionId, Helper, Op, Role, Type, Value};
use kiln_types::{Method, Ty};

/// `[]` Whether some object has been made although the heap was full.
const ALLOCATION_HAS_FAILED: Builtin = Builtin::new("allocation_has_failed", Effects::Ordered);

impl Emitter<'_> {
    pub fn new_object(&mut self, constructor: Method, arguments: &[Typed]) -> Result<Typed> {
        let ty = constructor.owner();
        self.check_allowed(constructor)?;
        if constructor.array_accessor().is_some() {
            return self.new_multi_array(ty, arguments);
        }
        let value = if ty == self.importer.universe.known.string {
            self.new_string(constructor, arguments)?
        } else if let (true, [target, code]) = (ty.is_delegate() && constructor.is_runtime_implemented(), arguments) {
            self.new_delegate(ty, target.value, code.value)?
        } else if ty.is_value_type() {
            let storage = Type::of(ty)?;
            let zero = self.zero(storage);
            let address = self.spill(storage, zero);
            self.call(constructor, &[&[address.into()], arguments].concat())?;
            self.load(storage, address)
        } else {
            // A static constructor that throws must leave no object to finalize.
            if !ty.is_before_field_init() {
                self.initialize(ty);
            }
            let object = self.allocate(ty)?;
            self.call(constructor, &[&[Typed::new(object, ty)], arguments].concat())?;
            object
        };
        Ok(Typed::new(value, ty))
    }

    fn allocate(&mut self, ty: Ty) -> Result<Value> {
        if ty.is_abstract() {
            let message = "Instances of abstract classes cannot be created.";
            return Err(Failure::Rejected("ThrowInvalidOperation", message.into()));
        }
        ty.layout()?;
        ty.finalizer()?;
        let object = self.emit(Op::New(ty), Type::Ref, &[]);
        if self.tests_allocations() {
            let has_failed = self.builtin(ALLOCATION_HAS_FAILED, Type::I32, &[]);
            self.when(has_failed, |out| out.throw_with("ThrowHeapFull", &[]))?;
        }
        Ok(object)
    }

    /// An allocation that may throw costs speed, so only a program that expects it has them: in its own code, and in the
    /// library's collections. A static constructor goes without, so that it can still run at compile time.
    fn tests_allocations(&self) -> bool {
        let is_generic = !self.method.arguments().is_empty() || !self.method.owner().arguments().is_empty();
        self.importer.expects_out_of_memory
            && (self.origin.is_user() || self.origin == Origin::Framework && is_generic)
            && self.method.name() != ".cctor"
    }

    fn new_string(&mut self, constructor: Method, arguments: &[Typed]) -> Result<Value> {
        match constructor.string_factory()? {
            Some(factory) => self.call(factory, arguments),
            None => unsupported(constructor.to_string()),
        }
    }

    fn new_delegate(&mut self, ty: Ty, target: Value, code: Value) -> Result<Value> {
        let target = self.convert_implicitly(target, Type::Ref)?;
        if self.importer.is_open() && !matches!(self.function[code].op, Op::VirtualTarget(_) | Op::Constant(_)) {
            let descriptor = self.descriptor(ty);
            return self.call_helper("NewDelegate", &[], &[descriptor, target, code]);
        }
        let code = self.delegate_code(ty, target, code)?;
        let (delegate, base) = (self.allocate(ty)?, self.importer.universe.known.delegate);
        self.store_field(delegate, base, "_target", target)?;
        self.store_field(delegate, base, "_methodPtr", code)?;
        Ok(delegate)
    }

    /// The function that a delegate calls with its target first, given the address of its method.
    pub fn delegate_code(&mut self, ty: Ty, target: Value, code: Value) -> Result<Value> {
        let invoke = ty.method("Invoke")?;
        result_type(invoke)?;
        Ok(match self.function[code].op {
            Op::VirtualTarget(_) => code,
            Op::Constant(Constant::Function(FunctionId { method, role: Role::Body })) => {
                let is_open = argument_types(method)?.len() == invoke.signature()?.parameters.len();
                if !is_open && !method.is_static() {
                    let has_target = self.is_not_zero(target);
                    self.check(has_target, Helper::NullDelegateTarget);
                }
                let role = match (is_open, !method.is_static() && method.owner().is_value_type()) {
                    (true, _) => Role::IgnoringTarget,
                    (false, true) => Role::Unboxing,
                    (false, false) => Role::Body,
                };
                self.constant(Constant::Function(FunctionId { method, role }))
            }
            Op::Constant(Constant::Function(FunctionId { role: Role::Unboxing | Role::ForType(_), .. })) => code,
            _ => return opens(format!("reflection: a {ty} made from a computed function pointer")),
        })
    }

    pub fn box_value(&mut self, ty: Ty, value: Typed) -> Result<Typed> {
        let storage = Type::of(ty)?;
        let value = self.coerce(value, storage)?;
        if ty.is_reference() {
            return Ok(Typed::new(value, ty));
        }
        let boxed = match ty.nullable_argument() {
            Some(inner) => {
                let has_value = self.has_value(ty, value)?;
                let boxed = self.choose(has_value, Type::Ref, |this, holds| {
                    let content = this.extract(value, ty.field("value")?);
                    Ok(if holds { this.emit(Op::Box(inner), Type::Ref, &[content]) } else { this.zero(Type::Ref) })
                })?;
                if self.function[boxed].op == Op::Parameter {
                    self.function[boxed].declared = Some(inner);
                }
                boxed
            }
            None if ty.is_value_type() => self.emit(Op::Box(ty), Type::Ref, &[value]),
            None => return invalid(format!("{ty} cannot be boxed")),
        };
        Ok(boxed.into())
    }

    pub fn has_value(&mut self, nullable: Ty, value: Value) -> Result<Value> {
        let flag = self.extract(value, nullable.field("hasValue")?);
        Ok(self.is_not_zero(flag))
    }

    /// The address of the value in a box of `ty`.
    pub fn unbox(&mut self, ty: Ty, object: Value) -> Result<Value> {
        let storage = Type::of(ty)?;
        if ty.nullable_argument().is_some() {
            let value = self.unbox_any(ty, object.into())?;
            return Ok(self.spill(storage, value));
        }
        self.check_not_null(object);
        let (actual, expected) = (self.descriptor_of(object), self.descriptor(ty));
        let differs = self.compare(Condition::NotEqual, actual, expected);
        self.when(differs, |this| this.call_helper("CheckUnbox", &[], &[object, expected]).map(drop))?;
        Ok(self.emit(Op::BoxData, Type::Addr, &[object]))
    }

    pub fn unbox_any(&mut self, ty: Ty, object: Typed) -> Result<Value> {
        let storage = Type::of(ty)?;
        if !ty.is_value_type() {
            return self.cast(ty, object);
        }
        let object = self.coerce(object, Type::Ref)?;
        let Some(inner) = ty.nullable_argument() else {
            let address = self.unbox(ty, object)?;
            return Ok(self.load(storage, address));
        };
        let is_null = self.is_zero(object);
        self.choose(is_null, storage, |this, is_null| {
            if is_null {
                return Ok(this.zero(storage));
            }
            this.check_instance(inner, ty, object)?;
            let data = this.emit(Op::BoxData, Type::Addr, &[object]);
            let (content, yes) = (this.load(Type::of(inner)?, data), this.bool(true));
            this.make_struct(ty, &[("hasValue", yes), ("value", content)])
        })
    }

    /// 1 when `object` is not null and can be cast to `ty`.
    pub fn is_instance(&mut self, ty: Ty, object: Typed) -> Result<Value> {
        let (ty, value) = (ty.nullable_argument().unwrap_or(ty), self.coerce(object, Type::Ref)?);
        // `Unsafe.As` lets a variable hold an object of another class, but CoreCLR trusts sealed types too.
        match object.ty.filter(|declared| declared.is_reference()) {
            Some(declared) if declared.can_cast_to(ty)? => Ok(self.is_not_zero(value)),
            Some(declared) if Class::declared(declared).is_exact => Ok(self.bool(false)),
            _ => Ok(self.emit(Op::IsInstance(ty), Type::I32, &[value])),
        }
    }

    pub fn cast(&mut self, ty: Ty, object: Typed) -> Result<Value> {
        let value = self.coerce(object, Type::Ref)?;
        if !object.ty.is_some_and(|declared| declared.is_reference() && declared.can_cast_to(ty).unwrap_or(false)) {
            let is_object = self.is_not_zero(value);
            self.when(is_object, |this| this.check_instance(ty.nullable_argument().unwrap_or(ty), ty, value))?;
        }
        Ok(value)
    }

    fn check_instance(&mut self, tested: Ty, reported: Ty, object: Value) -> Result<()> {
        let matches = self.emit(Op::IsInstance(tested), Type::I32, &[object]);
        let reported = self.descriptor(reported);
        self.unless(matches, |this| this.throw_with("ThrowInvalidCast", &[object, reported]))
    }
}
