//! The operations of the CLI as IR, shared by IL bodies, intrinsics and generated functions.

mod arrays;
mod callers;
mod calls;
mod emitted;
mod fields;
mod handles;
mod numbers;
mod objects;
mod operands;
mod tail_calls;
mod thrown;

pub use emitted::is_made_at_run_time;
pub(crate) use numbers::Integer;
pub(crate) use tail_calls::TailCall;

use crate::failure::{Result, invalid};
use crate::{Importer, Origin};
use kiln_ir::{Builder, Constant, Conversion, Op, Terminator, Type, Value};
use kiln_types::{Method, Ty};

/// A value with its declared type, where that is known.
#[derive(Clone, Copy)]
pub(crate) struct Typed {
    pub value: Value,
    pub ty: Option<Ty>,
}

impl Typed {
    pub fn new(value: Value, ty: Ty) -> Self {
        Self { value, ty: Some(ty) }
    }
}

impl From<Value> for Typed {
    fn from(value: Value) -> Self {
        Self { value, ty: None }
    }
}

pub(crate) struct Emitter<'a> {
    pub importer: &'a Importer,
    builder: &'a mut Builder,
    /// The method whose code is being written, and where that comes from.
    pub method: Method,
    pub origin: Origin,
}

impl std::ops::Deref for Emitter<'_> {
    type Target = Builder;

    fn deref(&self) -> &Builder {
        self.builder
    }
}

impl std::ops::DerefMut for Emitter<'_> {
    fn deref_mut(&mut self) -> &mut Builder {
        self.builder
    }
}

impl<'a> Emitter<'a> {
    pub fn new(importer: &'a Importer, builder: &'a mut Builder, method: Method) -> Self {
        let origin = if method.is_emitted() { Origin::Library } else { importer.origin(method.assembly()) };
        Self { importer, builder, method, origin }
    }

    /// The same function, for code that belongs to `method`.
    pub fn for_method(&mut self, method: Method) -> Emitter<'_> {
        Emitter::new(self.importer, self.builder, method)
    }

    pub fn void(&mut self) -> Value {
        self.zero(Type::Void)
    }

    /// Builds `condition ? arm(true) : arm(false)`, leaving out a side that cannot be reached. `ty` may be `Void`.
    pub fn choose(
        &mut self,
        condition: Value,
        ty: Type,
        mut arm: impl FnMut(&mut Self, bool) -> Result<Value>,
    ) -> Result<Value> {
        let arity = usize::from(ty != Type::Void);
        let (yes, no, merge) = (self.add_block(&[]), self.add_block(&[]), self.add_block(&[ty][..arity]));
        self.branch(condition, yes, no);
        for (block, holds) in [(yes, true), (no, false)] {
            self.enter_merge(block);
            if self.is_reachable() {
                let value = arm(self, holds)?;
                self.jump(merge, &[value][..arity]);
            }
        }
        let merged = self.enter_merge(merge).first().copied();
        Ok(merged.unwrap_or_else(|| self.zero(ty)))
    }

    pub fn when(&mut self, condition: Value, then: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        self.on_side(condition, true, then)
    }

    pub fn unless(&mut self, condition: Value, then: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        self.on_side(condition, false, then)
    }

    fn on_side(&mut self, condition: Value, side: bool, mut then: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        let arm = |this: &mut Self, holds: bool| if holds == side { then(this) } else { Ok(()) }.map(|()| this.void());
        self.choose(condition, Type::Void, arm).map(drop)
    }

    /// Calls a method of `Kiln.Helpers` that never returns.
    pub fn throw_with(&mut self, helper: &str, arguments: &[Value]) -> Result<()> {
        self.call_helper(helper, &[], arguments)?;
        self.terminate(Terminator::default());
        Ok(())
    }

    /// Converts implicitly, as passing an argument does, to a value that fits in `storage`.
    pub fn coerce(&mut self, from: Typed, storage: Type) -> Result<Value> {
        let value = self.convert_implicitly(from.value, storage.widened())?;
        let fits = storage == storage.widened() || from.ty.is_some_and(|ty| Type::of(ty).ok() == Some(storage));
        Ok(if fits { value } else { self.narrow(storage, value) })
    }

    pub fn convert_implicitly(&mut self, value: Value, to: Type) -> Result<Value> {
        use Type::*;
        Ok(match (self.ty(value), to) {
            (from, _) if from == to => value,
            (I32, I64) => self.convert(Conversion::SignExtend, I64, value),
            (I64, I32) => self.convert(Conversion::Truncate, I32, value),
            (F32 | F64, F32 | F64) => self.convert(Conversion::ResizeFloat, to, value),
            (I64 | Ref | Addr, I64 | Ref | Addr) => self.bitcast(to, value),
            (I32, Ref | Addr) | (Addr, I32) => {
                let native = self.convert_implicitly(value, I64)?;
                self.convert_implicitly(native, to)?
            }
            (from @ (Struct(_) | Vector(..)), Struct(_) | Vector(..)) if from.size() == to.size() => {
                self.bitcast(to, value)
            }
            (from, _) => return invalid(format!("expected {to:?} on the stack, found {from:?}")),
        })
    }

    /// An address that is about to be read or written. Null faults there on CoreCLR, which throws.
    pub fn dereference(&mut self, pointer: Value) -> Result<Value> {
        let address = self.convert_implicitly(pointer, Type::Addr)?;
        // The class library makes no null pointers of its own, and user code checks those that it passes in.
        if self.origin.is_user() {
            self.check_not_null(address);
        }
        Ok(address)
    }

    pub fn descriptor(&mut self, ty: Ty) -> Value {
        self.constant(Constant::Descriptor(ty))
    }

    pub fn descriptor_of(&mut self, object: Value) -> Value {
        self.emit(Op::DescriptorOf, Type::Ref, &[object])
    }

    /// The type that a `Type` object is known to stand for.
    pub fn constant_type(&self, value: Value) -> Option<Ty> {
        if let Constant::Descriptor(ty) = self.function.constant(value)? { Some(ty) } else { None }
    }

    pub fn constant_text(&self, value: Value) -> Option<String> {
        if let Constant::String(text) = self.function.constant(value)? { String::from_utf16(text).ok() } else { None }
    }

    /// A struct whose fields have these values, named in any order.
    pub fn make_struct(&mut self, ty: Ty, fields: &[(&str, Value)]) -> Result<Value> {
        let storage = Type::of(ty)?;
        let mut operands = Vec::new();
        for &(field, _) in storage.plain_fields().unwrap_or_default() {
            let Some(&(_, value)) = fields.iter().find(|named| named.0 == field.name()) else {
                return invalid(format!("{ty} has an unexpected field {}", field.name()));
            };
            operands.push(self.convert_implicitly(value, Type::of_field(field).widened())?);
        }
        Ok(self.emit(Op::MakeStruct, storage, &operands))
    }

    pub fn extract(&mut self, value: Value, field: kiln_types::Field) -> Value {
        self.emit(Op::Extract(field), Type::of_field(field).widened(), &[value])
    }
}
