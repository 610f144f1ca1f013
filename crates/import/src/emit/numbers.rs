//! Arithmetic, comparison and conversion, with their checks.

use super::Emitter;
use crate::failure::{Result, invalid};
use kiln_ir::{Binary, Builtin, Condition, Constant, Conversion, Effects, Helper, Op, Overflow, Type, Value};

/// The target of an integer conversion.
#[derive(Clone, Copy)]
pub(crate) struct Integer {
    pub bits: u32,
    pub is_signed: bool,
}

impl Integer {
    pub const fn signed(bits: u32) -> Self {
        Self { bits, is_signed: true }
    }

    pub const fn unsigned(bits: u32) -> Self {
        Self { bits, is_signed: false }
    }

    fn storage(self) -> Type {
        match (self.bits, self.is_signed) {
            (8, true) => Type::I8,
            (8, false) => Type::U8,
            (16, true) => Type::I16,
            (16, false) => Type::U16,
            (32, _) => Type::I32,
            _ => Type::I64,
        }
    }

    fn range(self) -> (i128, i128) {
        if self.is_signed { (-1 << (self.bits - 1), (1 << (self.bits - 1)) - 1) } else { (0, (1 << self.bits) - 1) }
    }
}

impl Emitter<'_> {
    /// Brings two operands to one type. A 32-bit integer beside a native one is extended as `is_unsigned` says, which
    /// follows the JIT and not the signedness of the operation.
    fn unify(&mut self, x: Value, y: Value, is_unsigned: bool) -> Result<(Value, Value)> {
        use Type::*;
        let ty = match (self.ty(x), self.ty(y)) {
            (a @ (I32 | I64 | F32 | F64 | Ref | Addr), b) if a == b => return Ok((x, y)),
            (F32 | F64, F32 | F64) => F64,
            (I32 | I64 | Ref | Addr, I32 | I64 | Ref | Addr) => I64,
            (a, b) => return invalid(format!("{a:?} and {b:?} do not go together")),
        };
        let mut widen = |value| match self.ty(value) {
            I32 if is_unsigned => Ok(self.convert(Conversion::ZeroExtend, I64, value)),
            _ => self.convert_implicitly(value, ty),
        };
        Ok((widen(x)?, widen(y)?))
    }

    /// A number as it is, and a reference or address as a native integer.
    pub fn number(&mut self, value: Value) -> Result<Value> {
        match self.ty(value) {
            ty if ty.is_integer() || ty.is_float() => Ok(value),
            _ => self.convert_implicitly(value, Type::I64),
        }
    }

    pub fn arithmetic(&mut self, op: Binary, x: Value, y: Value) -> Result<Value> {
        use Binary::*;
        match (op, self.ty(x), self.ty(y)) {
            (Add, Type::I32 | Type::I64, Type::Addr) => return self.arithmetic(Add, y, x),
            (Add | Subtract, Type::Addr, Type::I32 | Type::I64) => {
                let bytes = self.convert_implicitly(y, Type::I64)?;
                return Ok(self.offset(Type::U8, x, bytes, op == Subtract));
            }
            _ => {}
        }
        let (x, y) = (self.number(x)?, self.number(y)?);
        let (x, y) = match op {
            ShiftLeft | ShiftRight | ShiftRightUnsigned => (x, self.convert_implicitly(y, Type::I32)?),
            _ => self.unify(x, y, false)?,
        };
        if self.ty(x).is_float() {
            if !matches!(op, Add | Subtract | Multiply | Divide | Remainder) {
                return invalid(format!("{op} of floating-point numbers"));
            }
        } else if matches!(op, Divide | Remainder | DivideUnsigned | RemainderUnsigned) {
            self.check_division(x, y, matches!(op, Divide | Remainder));
        }
        Ok(self.binary(op, x, y))
    }

    pub fn offset(&mut self, element: Type, address: Value, count: Value, backwards: bool) -> Value {
        let count = if backwards { self.emit(Op::Unary(kiln_ir::Unary::Negate), Type::I64, &[count]) } else { count };
        self.index(element, address, count)
    }

    fn check_division(&mut self, dividend: Value, divisor: Value, is_signed: bool) {
        let is_not_zero = self.is_not_zero(divisor);
        self.check(is_not_zero, Helper::DivideByZero);
        if is_signed {
            let least = if self.ty(dividend) == Type::I32 { i32::MIN.into() } else { i64::MIN };
            let safe_divisor = self.compare_with(Condition::NotEqual, divisor, -1);
            let safe_dividend = self.compare_with(Condition::NotEqual, dividend, least);
            let is_safe = self.binary(Binary::Or, safe_divisor, safe_dividend);
            self.check(is_safe, Helper::Overflow);
        }
    }

    pub fn checked_arithmetic(&mut self, overflow: Overflow, x: Value, y: Value) -> Result<Value> {
        let (op, is_unsigned) = match overflow {
            Overflow::Add => (Binary::Add, false),
            Overflow::AddUnsigned => (Binary::Add, true),
            Overflow::Subtract => (Binary::Subtract, false),
            Overflow::SubtractUnsigned => (Binary::Subtract, true),
            Overflow::Multiply => (Binary::Multiply, false),
            Overflow::MultiplyUnsigned => (Binary::Multiply, true),
        };
        let (a, b) = (self.number(x)?, self.number(y)?);
        let (a, b) = self.unify(a, b, is_unsigned)?;
        if !self.ty(a).is_integer() {
            return invalid("checked arithmetic on floating-point numbers");
        }
        let overflows = self.emit(Op::Overflows(overflow), Type::I32, &[a, b]);
        let fits = self.is_zero(overflows);
        self.check(fits, Helper::Overflow);
        let keeps_address = (self.ty(x) == Type::Addr) != (self.ty(y) == Type::Addr);
        if keeps_address { self.arithmetic(op, x, y) } else { Ok(self.binary(op, a, b)) }
    }

    pub fn comparison(&mut self, condition: Condition, x: Value, y: Value) -> Result<Value> {
        let (x, y) = self.unify(x, y, false)?;
        Ok(self.compare(condition, x, y))
    }

    /// The test of a conditional branch, whose `.un` forms also extend a variable with zeros.
    pub fn branch_test(&mut self, condition: Condition, x: Value, y: Value) -> Result<Value> {
        let is_variable = |value: &Value| self.ty(*value) == Type::I32 && self.function.integer(*value).is_none();
        let is_unsigned = (condition.is_un() || condition == Condition::NotEqual) && [x, y].iter().any(is_variable);
        let (x, y) = self.unify(x, y, is_unsigned)?;
        Ok(self.compare(condition, x, y))
    }

    pub fn integer_from(&mut self, value: Value, target: Integer) -> Result<Value> {
        let (value, storage) = (self.number(value)?, target.storage());
        let resized = match (self.ty(value), storage.widened()) {
            // A narrow target takes the low bits of the saturated 32-bit integer.
            (Type::F32 | Type::F64, ty) if target.is_signed || target.bits < 32 => {
                self.convert(Conversion::FloatToSigned, ty, value)
            }
            (Type::F32 | Type::F64, ty) => self.convert(Conversion::FloatToUnsigned, ty, value),
            (Type::I32, Type::I64) if !target.is_signed => self.convert(Conversion::ZeroExtend, Type::I64, value),
            (_, ty) => self.convert_implicitly(value, ty)?,
        };
        Ok(self.narrow(storage, resized))
    }

    pub fn integer_from_checked(&mut self, value: Value, target: Integer, from_unsigned: bool) -> Result<Value> {
        let value = self.number(value)?;
        let (least, greatest) = target.range();
        if self.ty(value).is_float() {
            let wide = self.convert_implicitly(value, Type::F64)?;
            // No double lies just below the least 64-bit integer, so that bound is inclusive.
            let (above, floor) = if least == i64::MIN.into() {
                (Condition::GreaterEqual, least)
            } else {
                (Condition::Greater, least - 1)
            };
            for (condition, bound) in [(above, floor), (Condition::Less, greatest + 1)] {
                let bound = self.constant(Constant::F64((bound as f64).to_bits()));
                let fits = self.compare(condition, wide, bound);
                self.check(fits, Helper::Overflow);
            }
            return self.integer_from(value, target);
        }
        let source = Integer { bits: self.ty(value).size() * 8, is_signed: !from_unsigned };
        let at_most = if from_unsigned { Condition::LessEqualUn } else { Condition::LessEqual };
        let bounds = [
            (Condition::GreaterEqual, least, source.range().0 < least),
            (at_most, greatest, source.range().1 > greatest),
        ];
        for (condition, bound, _) in bounds.into_iter().filter(|bound| bound.2) {
            let fits = self.compare_with(condition, value, bound as i64);
            self.check(fits, Helper::Overflow);
        }
        self.integer_from(value, if target.bits == 64 { Integer { bits: 64, ..source } } else { target })
    }

    pub fn float_from(&mut self, value: Value, ty: Type, from_unsigned: bool) -> Result<Value> {
        let value = self.number(value)?;
        let conversion = match self.ty(value).is_float() {
            true => Conversion::ResizeFloat,
            false if from_unsigned => Conversion::UnsignedToFloat,
            false => Conversion::SignedToFloat,
        };
        Ok(self.convert(conversion, ty, value))
    }

    pub fn check_finite(&mut self, value: Value) -> Result<()> {
        let wide = self.convert_implicitly(value, Type::F64)?;
        let is_finite = self.builtin(Builtin::new("is_finite", Effects::Pure), Type::I32, &[wide]);
        self.check(is_finite, Helper::NotFinite);
        Ok(())
    }
}
