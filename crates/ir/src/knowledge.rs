//! What a value's own definition says about it.

use crate::{Access, Constant, Conversion, Function, FunctionId, Op, Role, Type, Value};
use kiln_types::{Ty, TyKind};

/// The class of an object reference, if it is not null.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Class {
    pub ty: Ty,
    pub is_exact: bool,
}

impl Class {
    /// What a variable declared as `ty` holds.
    pub fn declared(ty: Ty) -> Self {
        Self { ty, is_exact: has_no_subtypes(ty) }
    }
}

fn has_no_subtypes(ty: Ty) -> bool {
    match ty.kind() {
        // An int[] variable may hold a uint[] or an array of enums.
        TyKind::Array(element) | TyKind::MultiArray(element, _) if element.is_value_type() => {
            matches!(Type::of(element), Ok(Type::F32 | Type::F64 | Type::Struct(_) | Type::Vector(..)))
        }
        TyKind::Array(element) | TyKind::MultiArray(element, _) => has_no_subtypes(element),
        // Generic delegates are sealed, but may be variant.
        TyKind::Named => ty.is_sealed() && !ty.has_variance(),
        _ => false,
    }
}

impl Function {
    pub fn exact_class(&self, value: Value, universe_of: Ty) -> Option<Ty> {
        let known = &universe_of.universe().known;
        match self[value].op {
            Op::New(ty) | Op::NewArray(ty) | Op::Box(ty) => Some(ty),
            Op::Constant(Constant::Object(object)) => Some(object.class()),
            Op::Constant(Constant::String(_)) => Some(known.string),
            Op::Constant(Constant::Descriptor(_)) | Op::DescriptorOf => Some(known.runtime_type),
            _ => {
                let declared = self.declared_type(value).filter(|ty| ty.is_reference())?;
                has_no_subtypes(declared).then_some(declared)
            }
        }
    }

    /// The type whose `Type` object this constant is, unless it is of a kind that can also be made at run time.
    pub fn named_type(&self, value: Value) -> Option<Ty> {
        match self.constant(value)? {
            Constant::Descriptor(ty) if ty.kind() == TyKind::Named => Some(ty),
            _ => None,
        }
    }

    /// A type that a reference is known to be an instance of, if it is not null.
    pub fn declared_type(&self, value: Value) -> Option<Ty> {
        let declared = match self[value].op {
            _ if self[value].ty != Type::Ref => None,
            Op::New(ty) | Op::NewArray(ty) | Op::Box(ty) => return Some(ty),
            Op::Constant(Constant::Object(object)) => return Some(object.class()),
            Op::Load(..) => match self[self[value].operands[0]].op {
                Op::FieldAddress(field) | Op::Constant(Constant::Static(field)) => field.ty().ok(),
                _ => self[value].declared,
            },
            Op::Extract(field) => field.ty().ok(),
            Op::Call(FunctionId { method, role: Role::Body | Role::Copy(_) }) | Op::CallVirtual(method) => {
                Some(method.signature().ok()?.result)
            }
            // The result of `isinst`.
            Op::Select if self.constant(self[value].operands[2]).is_some_and(Constant::is_zero) => match self
                [self[value].operands[0]]
                .op
            {
                Op::IsInstance(ty) if self[self[value].operands[0]].operands[0] == self[value].operands[1] => Some(ty),
                _ => None,
            },
            _ => self[value].declared,
        };
        declared.filter(|ty| ty.is_reference())
    }

    /// The object or address that `address` was computed from, or `address` itself.
    pub fn base_of(&self, mut address: Value) -> Value {
        while matches!(self[address].op, Op::FieldAddress(_) | Op::Index(_) | Op::Elements | Op::BoxData) {
            address = self[address].operands[0];
        }
        address
    }

    /// An address inside an object counts as not null, since the object was checked first.
    pub fn is_never_null(&self, value: Value) -> bool {
        match self[value].op {
            Op::Constant(constant) => !constant.is_zero(),
            Op::New(_)
            | Op::NewInFrame(_)
            | Op::Box(_)
            | Op::DescriptorOf
            | Op::Constructed(_)
            | Op::VirtualTarget(_) => true,
            Op::Elements | Op::BoxData | Op::ThreadStatic(_) => true,
            Op::FieldAddress(_) | Op::Index(_) => {
                let base = self[value].operands[0];
                self[base].ty == Type::Ref || self.is_never_null(base)
            }
            Op::Convert(Conversion::Bitcast) if !self[self[value].operands[0]].ty.is_float() => {
                self.is_never_null(self[value].operands[0])
            }
            _ => false,
        }
    }

    /// The least and greatest that an integer can be, taken as signed.
    pub fn range(&self, value: Value) -> (i64, i64) {
        let of_storage = |storage| match storage {
            Type::I8 => (i8::MIN.into(), i8::MAX.into()),
            Type::U8 => (0, u8::MAX.into()),
            Type::I16 => (i16::MIN.into(), i16::MAX.into()),
            Type::U16 => (0, u16::MAX.into()),
            Type::I32 => (i32::MIN.into(), i32::MAX.into()),
            _ => (i64::MIN, i64::MAX),
        };
        let operands = &self[value].operands;
        match self[value].op {
            Op::Constant(_) => self.integer(value).map_or(of_storage(Type::I64), |number| (number, number)),
            Op::Compare(_) | Op::Overflows(_) | Op::IsInstance(_) | Op::IsExactly(_) => (0, 1),
            Op::Length | Op::Builtin(crate::builtins::ARRAY_LENGTH) => (0, i32::MAX.into()),
            Op::Load(storage, Access::Plain | Access::Volatile | Access::Unaligned) => of_storage(storage),
            Op::Extract(field) => of_storage(Type::of_field(field)),
            Op::Call(FunctionId { method, .. }) | Op::CallVirtual(method) => {
                let declared = method.signature().and_then(|signature| Type::of(signature.result));
                of_storage(declared.ok().filter(|ty| ty.widened() == self[value].ty).unwrap_or(self[value].ty))
            }
            Op::Convert(Conversion::ToI8) => of_storage(Type::I8),
            Op::Convert(Conversion::ToU8) => of_storage(Type::U8),
            Op::Convert(Conversion::ToI16) => of_storage(Type::I16),
            Op::Convert(Conversion::ToU16) => of_storage(Type::U16),
            Op::Convert(Conversion::SignExtend) => self.range(operands[0]),
            Op::Convert(Conversion::ZeroExtend) => match self.range(operands[0]) {
                range @ (0.., _) => range,
                _ => (0, u32::MAX.into()),
            },
            Op::Binary(crate::Binary::And) => match self.integer(operands[1]) {
                Some(mask @ 0..) => (0, mask),
                _ => of_storage(self[value].ty),
            },
            _ => of_storage(self[value].ty),
        }
    }
}
