//! Rewrites of one instruction into something that is never worse.

use crate::*;
use kiln_abi::object_layout::{ARRAY_DATA_OFFSET, STRING_DATA_OFFSET};
use std::cmp::Ordering;

impl Builder {
    pub(crate) fn fold(&mut self, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
        match (op, operands) {
            (Op::Unary(op), &[x]) => self.fold_unary(op, ty, x),
            (Op::Binary(op), &[x, y]) if ty.is_integer() => self.fold_binary(op, ty, x, y),
            (Op::Overflows(op), &[x, y]) => self.fold_overflow(op, x, y),
            (Op::Compare(condition), &[x, y]) => self.fold_compare(condition, x, y),
            (Op::Convert(conversion), &[x]) => self.fold_conversion(conversion, ty, x),
            (Op::Select, &[condition, x, y]) => Some(if x == y || self.known_integer(condition)? != 0 { x } else { y }),
            (Op::MakeStruct, _) => self.fold_make_struct(ty, operands),
            (Op::Extract(field), &[x]) => self.fold_extract(field, ty, x),
            (Op::Index(_), &[address, index]) => (self.function.integer(index) == Some(0)).then_some(address),
            (Op::Length, &[x]) => match self.function[x].op {
                Op::Constant(Constant::String(text)) => Some(self.i32(text.len() as i32)),
                Op::Constant(Constant::Object(object)) => Some(self.constant(object.length()?)),
                Op::NewArray(array) if matches!(array.kind(), kiln_types::TyKind::Array(_)) => {
                    Some(self.convert(Conversion::Truncate, Type::I32, self.function[x].operands[0]))
                }
                _ => None,
            },
            (Op::DescriptorOf, &[x]) => match self.function[x].op {
                Op::New(ty) | Op::NewArray(ty) | Op::Box(ty) => Some(self.constant(Constant::Descriptor(ty))),
                Op::Constant(Constant::Object(object)) => Some(self.constant(Constant::Descriptor(object.class()))),
                _ => None,
            },
            (Op::Load(storage, _), &[address]) => self.fold_load(storage, address),
            (Op::IsInstance(target), &[x]) => self.fold_is_instance(target, x),
            (Op::IsExactly(target), &[x]) => {
                let is_final = Class::declared(target).is_exact.then_some(target);
                let exact = self.function.exact_class(x, target).or(is_final)?;
                Some(self.bool(exact == target))
            }
            (Op::Check(helper), &[condition]) => self.fold_check(helper, condition),
            (Op::Builtin(builtins::ARRAY_LENGTH | builtins::ARRAY_LOWER_BOUND), &[array, position]) => {
                let Constant::Object(array) = self.function.constant(array)? else { return None };
                let offset = ARRAY_DATA_OFFSET
                    + Type::I32.size() * u32::from(u8::try_from(self.function.integer(position)?).ok()?);
                Some(self.constant(array.contents().read(offset, Type::I32)?))
            }
            (Op::Builtin(builtins::KEEP_ALIVE), &[x]) => self.function.constant(x).map(|_| self.zero(Type::Void)),
            _ => None,
        }
    }

    fn fold_load(&mut self, storage: Type, address: Value) -> Option<Value> {
        let (address, index) = match (self.function[address].op, &self.function[address].operands[..]) {
            (Op::Index(Type::U16), &[first, index]) => (first, usize::try_from(self.function.integer(index)?).ok()?),
            _ => (address, 0),
        };
        let Op::FieldAddress(field) = self.function[address].op else { return None };
        let value = match self.function.constant(self.function[address].operands[0])? {
            Constant::Object(object) if object.is_immutable() && index == 0 => {
                object.contents().read(offset_of(field), storage)?
            }
            Constant::String(text) if storage == Type::U16 && offset_of(field) == STRING_DATA_OFFSET => {
                Constant::I32((*text.get(index)?).into())
            }
            _ => return None,
        };
        Some(self.constant(value))
    }

    /// An access a short way past null faults on CoreCLR too, so the start of a span is checked, not each element.
    fn fold_check(&mut self, helper: Helper, condition: Value) -> Option<Value> {
        if let Some(known) = self.known_integer(condition) {
            return (known != 0).then(|| self.zero(Type::Void));
        }
        let test = &self.function[condition];
        let is_null_check = helper == Helper::NullReference && test.op == Op::Compare(Condition::NotEqual);
        let address = &self.function[*test.operands.first().filter(|_| is_null_check)?];
        let start = match (address.op, &address.operands[..]) {
            (Op::FieldAddress(_), &[start]) => start,
            (Op::Index(_), &[start, index]) if matches!(self.function.range(index), (0.., ..=0xFFFF_FFFF)) => start,
            _ => return None,
        };
        self.check_not_null(start);
        Some(self.zero(Type::Void))
    }

    fn fold_unary(&mut self, op: Unary, ty: Type, x: Value) -> Option<Value> {
        let x = self.function.integer(x)?;
        Some(self.integer(ty, if op == Unary::Negate { x.wrapping_neg() } else { !x }))
    }

    fn fold_binary(&mut self, op: Binary, ty: Type, x: Value, y: Value) -> Option<Value> {
        use Binary::*;
        let (left, right) = (self.function.integer(x), self.function.integer(y));
        match (op, left, right) {
            (_, Some(a), Some(b)) => Some(self.integer(ty, arithmetic::binary(op, ty, a, b)?)),
            (Add | Multiply | And | Or | Xor, Some(_), None) => Some(self.binary(op, y, x)),
            (Add | Subtract | Or | Xor | ShiftLeft | ShiftRight | ShiftRightUnsigned, _, Some(0)) => Some(x),
            (Multiply | Divide | DivideUnsigned, _, Some(1)) | (And, _, Some(-1)) => Some(x),
            (Multiply | And, _, Some(0)) => Some(y),
            (And, _, Some(1)) | (And | Or, _, None) if self.is_boolean(x) && (right.is_some() || x == y) => Some(x),
            (Or, _, Some(1)) if self.is_boolean(x) => Some(y),
            _ => None,
        }
    }

    fn is_boolean(&self, value: Value) -> bool {
        self.function.range(value) == (0, 1)
    }

    fn fold_overflow(&mut self, op: Overflow, x: Value, y: Value) -> Option<Value> {
        let ty = self.ty(x);
        let (a, b) = (self.function.integer(x)?, self.function.integer(y)?);
        Some(self.bool(arithmetic::overflows(op, ty, a, b)))
    }

    fn fold_compare(&mut self, condition: Condition, x: Value, y: Value) -> Option<Value> {
        let ty = self.ty(x);
        let (left, right) = (self.function.constant(x), self.function.constant(y));
        if let (Some(left), Some(right)) = (left, right) {
            let order = arithmetic::order(condition, left, right)?;
            return Some(self.bool(condition.holds_for(order)));
        }
        if left.is_some() {
            return Some(self.compare(condition.swapped(), y, x));
        }
        if ty.is_float() {
            return None;
        }
        if x == y {
            return Some(self.bool(condition.holds_for(Some(Ordering::Equal))));
        }
        if right.is_some_and(Constant::is_zero)
            && let Some(folded) = self.fold_zero_test(condition, x)
        {
            return Some(folded);
        }
        if !ty.is_integer() {
            return None;
        }
        if let Some(narrow) = self.narrow_compare(condition, x, y) {
            return Some(narrow);
        }
        let ((x_low, x_high), (y_low, y_high)) = (self.function.range(x), self.function.range(y));
        if condition.is_un() && (x_low < 0 || y_low < 0) {
            return None;
        }
        let orders = [
            (Ordering::Less, x_low < y_high),
            (Ordering::Equal, x_low <= y_high && y_low <= x_high),
            (Ordering::Greater, x_high > y_low),
        ];
        let mut outcomes = orders.iter().filter(|order| order.1).map(|order| condition.holds_for(Some(order.0)));
        let first = outcomes.next()?;
        outcomes.all(|outcome| outcome == first).then(|| self.bool(first))
    }

    fn fold_zero_test(&mut self, condition: Condition, x: Value) -> Option<Value> {
        let wants_zero = match condition {
            Condition::Equal => true,
            Condition::NotEqual => false,
            Condition::GreaterUn => return Some(self.is_not_zero(x)),
            Condition::LessEqualUn => return Some(self.is_zero(x)),
            Condition::LessUn | Condition::GreaterEqualUn => return Some(self.bool(condition != Condition::LessUn)),
            _ => return None,
        };
        if self.function.is_never_null(x) {
            return Some(self.bool(!wants_zero));
        }
        let Instruction { op, ty, ref operands, .. } = self.function[x];
        match (op, &operands[..]) {
            (Op::Compare(inner), &[a, b]) if wants_zero => Some(self.compare(inner.inverse(self.ty(a)), a, b)),
            // The result of `isinst` is null exactly when its test failed.
            (Op::Select, &[test, object, null])
                if matches!(self.function[test].op, Op::IsInstance(_))
                    && self.function[test].operands[0] == object
                    && self.function.constant(null).is_some_and(Constant::is_zero) =>
            {
                Some(self.compare_with(condition, test, 0))
            }
            _ if !wants_zero && ty == Type::I32 && self.is_boolean(x) => Some(x),
            (Op::Convert(Conversion::Bitcast), &[source]) if !self.ty(source).is_float() => {
                Some(self.compare_with(condition, source, 0))
            }
            _ => None,
        }
    }

    /// Compares in 32 bits what was extended from 32 bits.
    fn narrow_compare(&mut self, condition: Condition, x: Value, y: Value) -> Option<Value> {
        let Op::Convert(extension @ (Conversion::SignExtend | Conversion::ZeroExtend)) = self.function[x].op else {
            return None;
        };
        let keeps_order = extension == Conversion::SignExtend || condition.is_un() || condition <= Condition::NotEqual;
        let narrow_y = match self.function.integer(y) {
            Some(number @ 0..=0x7FFF_FFFF) => self.i32(number as i32),
            None if self.function[y].op == Op::Convert(extension) => self.function[y].operands[0],
            _ => return None,
        };
        keeps_order.then(|| self.compare(condition, self.function[x].operands[0], narrow_y))
    }

    fn fold_conversion(&mut self, conversion: Conversion, ty: Type, x: Value) -> Option<Value> {
        use Conversion::*;
        if let Some(constant) = self.function.constant(x).and_then(|x| arithmetic::convert(conversion, ty, x)) {
            return Some(self.constant(constant));
        }
        let fits = |low: i64, high: i64| {
            let (least, greatest) = self.function.range(x);
            (low <= least && greatest <= high).then_some(x)
        };
        let source = self.function[x].operands.first().copied();
        match (conversion, self.function[x].op) {
            (Bitcast | ResizeFloat, _) if self.ty(x) == ty => Some(x),
            (Bitcast, Op::Convert(Bitcast)) => Some(self.bitcast(ty, source?)),
            (Truncate, Op::Convert(SignExtend | ZeroExtend)) => source,
            (ToI8, _) => fits(i8::MIN.into(), i8::MAX.into()),
            (ToU8, _) => fits(0, u8::MAX.into()),
            (ToI16, _) => fits(i16::MIN.into(), i16::MAX.into()),
            (ToU16, _) => fits(0, u16::MAX.into()),
            _ => None,
        }
    }

    /// A struct made of the fields of another, in order, is that other.
    fn fold_make_struct(&mut self, ty: Type, operands: &[Value]) -> Option<Value> {
        if operands.iter().all(|&operand| self.function.constant(operand).is_some_and(Constant::is_zero)) {
            return Some(self.zero(ty));
        }
        let source = *self.function[operands[0]].operands.first()?;
        let is_copy = |(&operand, &(field, _))| {
            let Instruction { op, operands, .. } = &self.function[operand as Value];
            *op == Op::Extract(field) && operands[0] == source
        };
        operands.iter().zip(ty.plain_fields()?).all(is_copy).then_some(source)
    }

    fn fold_extract(&mut self, field: kiln_types::Field, ty: Type, x: Value) -> Option<Value> {
        match self.function[x].op {
            Op::Constant(Constant::Zero(_)) => Some(self.zero(ty)),
            Op::MakeStruct => {
                let index = self.ty(x).plain_fields()?.iter().position(|&(candidate, _)| candidate == field)?;
                Some(self.function[x].operands[index])
            }
            _ => None,
        }
    }

    fn fold_is_instance(&mut self, target: kiln_types::Ty, x: Value) -> Option<Value> {
        if self.function.constant(x).is_some_and(Constant::is_zero) {
            return Some(self.bool(false));
        }
        let holds = target == target.universe().known.object
            || self.function.exact_class(x, target)?.can_cast_to(target).ok()?;
        Some(if holds { self.is_not_zero(x) } else { self.bool(false) })
    }
}
