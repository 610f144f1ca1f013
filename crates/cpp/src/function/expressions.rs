//! Values as C++ expressions. Signed integers wrap, since the code is compiled with `-fwrapv`.

use super::Printer;
use kiln_ir::*;
use std::fmt;

/// How tightly an expression binds, from loosest to tightest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Binding {
    /// Comparisons, logic, shifts and bit operations, which are always bracketed for the reader's sake.
    Loose,
    Sum,
    Product,
    Prefix,
    Postfix,
}

pub struct Expression {
    text: String,
    binding: Binding,
}

impl Expression {
    pub fn new(binding: Binding, text: impl Into<String>) -> Self {
        Self { text: text.into(), binding }
    }

    pub fn atom(text: impl Into<String>) -> Self {
        Self::new(Binding::Postfix, text)
    }

    /// The text for a place that needs at least this binding.
    pub fn at(&self, binding: Binding) -> String {
        if self.binding >= binding { self.text.clone() } else { format!("({})", self.text) }
    }

    pub fn cast(&self, ty: &str) -> Self {
        Self::new(Binding::Prefix, format!("({ty}){}", self.at(Binding::Prefix)))
    }

    fn infix(left: &Self, operator: &str, right: &Self) -> Self {
        let (binding, left_needs, right_needs) = match operator {
            "+" | "-" => (Binding::Sum, Binding::Sum, Binding::Product),
            "*" | "/" | "%" => (Binding::Product, Binding::Product, Binding::Prefix),
            "&" | "|" | "^" | "<<" | ">>" => (Binding::Loose, Binding::Prefix, Binding::Prefix),
            _ => (Binding::Loose, Binding::Sum, Binding::Sum),
        };
        Self::new(binding, format!("{} {operator} {}", left.at(left_needs), right.at(right_needs)))
    }

    fn negated(&self) -> Self {
        Self::new(Binding::Prefix, format!("!{}", self.at(Binding::Prefix)))
    }
}

impl fmt::Display for Expression {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.text)
    }
}

fn unsigned_name(ty: Type) -> &'static str {
    if ty == Type::I32 { "uint32_t" } else { "uint64_t" }
}

impl Printer<'_, '_> {
    pub(super) fn value(&mut self, value: Value) -> Expression {
        match self.function[value].op {
            Op::Constant(constant) => self.constant(value, constant),
            _ if self.plan.is_inline(value) => self.definition(value),
            _ => Expression::atom(self.variable(value)),
        }
    }

    /// The expression for `value` where C++ picks an overload or a template by its type.
    fn exactly_typed(&mut self, value: Value) -> Expression {
        let (expression, ty) = (self.value(value), self.function[value].ty);
        let is_exact = match self.function[value].op {
            Op::Constant(constant) => !matches!(constant, Constant::Zero(Type::Ref | Type::Addr)),
            Op::Load(storage, _) if storage == ty => true,
            _ => ty != Type::I32 || !self.plan.is_inline(value),
        };
        if is_exact { expression } else { expression.cast(&self.declarations.ty(ty)) }
    }

    pub(super) fn arguments(&mut self, takes_thread: bool, values: &[Value]) -> String {
        let thread = takes_thread.then(|| "t".to_owned());
        thread.into_iter().chain(values.iter().map(|&value| self.value(value).text)).collect::<Vec<_>>().join(", ")
    }

    pub(super) fn exact_arguments(&mut self, takes_thread: bool, values: &[Value]) -> String {
        let thread = takes_thread.then(|| "t".to_owned());
        thread
            .into_iter()
            .chain(values.iter().map(|&value| self.exactly_typed(value).text))
            .collect::<Vec<_>>()
            .join(", ")
    }

    /// An expression that is true when `value` is not 0, or when it is if not `holds`.
    pub(super) fn condition(&mut self, value: Value, holds: bool) -> Expression {
        match (self.function[value].op, &self.function[value].operands[..]) {
            _ if holds => self.value(value),
            (Op::Compare(condition), &[x, y]) if self.plan.is_inline(value) => {
                self.comparison(condition.inverse(self.function[x].ty), x, y)
            }
            _ => self.value(value).negated(),
        }
    }

    fn constant(&mut self, value: Value, constant: Constant) -> Expression {
        let address_of = |name: &str, ty: &str| Expression::new(Binding::Prefix, format!("({ty})&{name}"));
        let number =
            |text: String| Expression::new(if text.starts_with('-') { Binding::Sum } else { Binding::Postfix }, text);
        match constant {
            Constant::I32(i32::MIN) => Expression::atom("INT32_MIN"),
            Constant::I64(i64::MIN) => Expression::atom("INT64_MIN"),
            Constant::I32(integer) => number(integer.to_string()),
            Constant::I64(integer) => number(format!("{integer}L")),
            Constant::F32(bits) if f32::from_bits(bits).is_finite() => number(format!("{:?}f", f32::from_bits(bits))),
            Constant::F64(bits) if f64::from_bits(bits).is_finite() => number(format!("{:?}", f64::from_bits(bits))),
            Constant::F32(bits) => Expression::atom(format!("BIT_CAST(float, {bits:#x}U)")),
            Constant::F64(bits) => Expression::atom(format!("BIT_CAST(double, {bits:#x}ULL)")),
            Constant::Zero(Type::Ref | Type::Addr) => Expression::atom("nullptr"),
            Constant::Zero(ty) => Expression::atom(format!("{}{{}}", self.declarations.ty(ty))),
            Constant::String(text) => address_of(&self.declarations.literal(text), "Object*"),
            Constant::Descriptor(ty) => address_of(&self.declarations.descriptor(ty), "Object*"),
            Constant::Object(object) => address_of(&self.declarations.object(object), "Object*"),
            Constant::Function(id) => address_of(&self.declarations.function(id), "int64_t"),
            Constant::ThreadId => Expression::atom(self.helper_call(Helper::ThreadId, "")),
            Constant::Table(table) => address_of(&self.declarations.table(table), "int64_t"),
            Constant::Static(_) | Constant::Slot(_) => self.address(value),
        }
    }

    /// What computes `value`, for an instruction that needs no statements of its own.
    pub(super) fn definition(&mut self, value: Value) -> Expression {
        let Instruction { op, ty, ref operands, .. } = self.function[value];
        match (op, &operands[..]) {
            (Op::Unary(op), &[x]) => {
                let operator = if op == Unary::Negate { "-" } else { "~" };
                Expression::new(Binding::Prefix, format!("{operator}{}", self.value(x).at(Binding::Postfix)))
            }
            (Op::Binary(op), &[x, y]) => self.binary(op, ty, x, y),
            (Op::Overflows(op), &[x, _]) => self.overflow(op, self.function[x].ty, operands),
            (Op::Compare(condition), &[x, y]) => self.comparison(condition, x, y),
            (Op::Convert(conversion), &[x]) => self.conversion(conversion, ty, x),
            (Op::Select, &[condition, x, y]) => {
                let [condition, x, y] = [condition, x, y].map(|part| self.value(part).at(Binding::Sum));
                Expression::new(Binding::Loose, format!("{condition} ? {x} : {y}"))
            }
            (Op::MakeStruct, _) => self.make_struct(ty, operands),
            (Op::Extract(field), &[x]) => {
                Expression::atom(format!("{}.{}", self.value(x).at(Binding::Postfix), self.declarations.member(field)))
            }
            (Op::Length, &[x]) => Expression::atom(format!("LENGTH({})", self.value(x))),
            (Op::DescriptorOf, &[x]) => Expression::atom(format!("{}->descriptor", self.object(x))).cast("Object*"),
            (Op::Load(storage, access), &[address]) => self.load(storage, access, address),
            (Op::Exists(_), []) => self.constant(value, Constant::I32(1)),
            (Op::Constructed(ty), []) => self.constant(value, Constant::Descriptor(ty)),
            (Op::IsInstance(target), &[x]) => self.is_instance(target, x),
            (Op::IsExactly(target), &[x]) => Expression::new(
                Binding::Loose,
                format!("{}->descriptor == &{}", self.object(x), self.declarations.descriptor(target)),
            ),
            (Op::VirtualTarget(selector), &[x]) => self.virtual_slot(selector, x).cast("int64_t"),
            (Op::FieldAddress(_) | Op::Index(_) | Op::Elements | Op::BoxData | Op::ThreadStatic(_), _) => {
                self.address(value)
            }
            _ => Expression::atom(self.invocation(value)),
        }
    }

    /// A reference that members can be selected from, even where it is a constant null in unreachable code.
    pub(super) fn object(&mut self, value: Value) -> String {
        self.exactly_typed(value).at(Binding::Postfix)
    }

    fn unsigned(&mut self, value: Value) -> Expression {
        let ty = self.function[value].ty;
        match self.function.integer(value) {
            Some(number) if ty == Type::I32 => Expression::atom(format!("{}U", number as u32)),
            Some(number) => Expression::atom(format!("{}UL", number as u64)),
            None => self.exactly_typed_pointer(value).cast(unsigned_name(ty)),
        }
    }

    fn exactly_typed_pointer(&mut self, value: Value) -> Expression {
        if self.function[value].ty.is_integer() { self.value(value) } else { self.exactly_typed(value) }
    }

    fn may_be_zero_by_zero(&self, x: Value, y: Value) -> bool {
        let is_nonzero = match self.function.constant(x) {
            Some(Constant::F32(bits)) => f32::from_bits(bits) != 0.0,
            Some(Constant::F64(bits)) => f64::from_bits(bits) != 0.0,
            _ => false,
        };
        !is_nonzero && self.function.constant(y).is_none()
    }

    fn binary(&mut self, op: Binary, ty: Type, x: Value, y: Value) -> Expression {
        let operator = match op {
            Binary::Remainder if ty.is_float() => {
                return Expression::atom(format!("kiln::remainder({})", self.arguments(false, &[x, y])));
            }
            Binary::Divide if !ty.is_integer() && self.may_be_zero_by_zero(x, y) => {
                return Expression::atom(format!("kiln::divide({})", self.arguments(false, &[x, y])));
            }
            Binary::Add => "+",
            Binary::Subtract => "-",
            Binary::Multiply => "*",
            Binary::Divide | Binary::DivideUnsigned => "/",
            Binary::Remainder | Binary::RemainderUnsigned => "%",
            Binary::And => "&",
            Binary::Or => "|",
            Binary::Xor => "^",
            Binary::ShiftLeft => "<<",
            Binary::ShiftRight | Binary::ShiftRightUnsigned => ">>",
        };
        let is_unsigned = matches!(op, Binary::DivideUnsigned | Binary::RemainderUnsigned | Binary::ShiftRightUnsigned);
        let left = if is_unsigned { self.unsigned(x) } else { self.value(x) };
        let mask = i64::from(ty.size()) * 8 - 1;
        let right = match (op >= Binary::ShiftLeft, self.function.integer(y), self.function.range(y)) {
            (false, ..) if is_unsigned => self.unsigned(y),
            (true, Some(count), _) => Expression::atom((count & mask).to_string()),
            (true, _, (least, greatest)) if least < 0 || greatest > mask => {
                Expression::infix(&self.value(y), "&", &Expression::atom(mask.to_string()))
            }
            _ => self.value(y),
        };
        let result = Expression::infix(&left, operator, &right);
        if is_unsigned { result.cast(&self.declarations.ty(ty)) } else { result }
    }

    fn overflow(&mut self, op: Overflow, ty: Type, operands: &[Value]) -> Expression {
        let (name, is_unsigned) = match op {
            Overflow::Add | Overflow::AddUnsigned => ("add", op == Overflow::AddUnsigned),
            Overflow::Subtract | Overflow::SubtractUnsigned => ("subtract", op == Overflow::SubtractUnsigned),
            Overflow::Multiply | Overflow::MultiplyUnsigned => ("multiply", op == Overflow::MultiplyUnsigned),
        };
        let ty = if is_unsigned { unsigned_name(ty).into() } else { self.declarations.ty(ty) };
        Expression::atom(format!("kiln::{name}_overflows<{ty}>({})", self.arguments(false, operands)))
    }

    fn comparison(&mut self, condition: Condition, x: Value, y: Value) -> Expression {
        let ty = self.function[x].ty;
        if ty.is_float() && condition.is_un() {
            return self.comparison(condition.inverse(ty), x, y).negated();
        }
        let is_flag = ty == Type::I32 && self.function.range(x) == (0, 1) || matches!(ty, Type::Ref | Type::Addr);
        if is_flag
            && condition <= Condition::NotEqual
            && self.function.constant(y).is_some_and(Constant::is_zero)
            && condition == Condition::Equal
        {
            return self.exactly_typed_pointer(x).negated();
        }
        let operator = match condition {
            Condition::Equal => "==",
            Condition::NotEqual => "!=",
            Condition::Less | Condition::LessUn => "<",
            Condition::LessEqual | Condition::LessEqualUn => "<=",
            Condition::Greater | Condition::GreaterUn => ">",
            Condition::GreaterEqual | Condition::GreaterEqualUn => ">=",
        };
        let [x, y] = [x, y].map(|operand| match condition {
            _ if condition.is_un() => self.unsigned(operand),
            Condition::Equal | Condition::NotEqual => self.value(operand),
            _ if matches!(ty, Type::Ref | Type::Addr) => self.exactly_typed(operand).cast("int64_t"),
            _ => self.value(operand),
        });
        Expression::infix(&x, operator, &y)
    }

    fn conversion(&mut self, conversion: Conversion, ty: Type, x: Value) -> Expression {
        let target = self.declarations.ty(ty);
        let is_word = |ty: Type| matches!(ty, Type::I64 | Type::Ref | Type::Addr);
        match conversion {
            Conversion::ToI8 => self.value(x).cast("int8_t"),
            Conversion::ToU8 => self.value(x).cast("uint8_t"),
            Conversion::ToI16 => self.value(x).cast("int16_t"),
            Conversion::ToU16 => self.value(x).cast("uint16_t"),
            Conversion::ZeroExtend | Conversion::UnsignedToFloat => self.unsigned(x).cast(&target),
            Conversion::FloatToSigned => Expression::atom(format!("kiln::saturate<{target}>({})", self.value(x))),
            Conversion::FloatToUnsigned => {
                Expression::atom(format!("kiln::saturate<{}>({})", unsigned_name(ty), self.value(x))).cast(&target)
            }
            Conversion::Bitcast if is_word(ty) && is_word(self.function[x].ty) => self.exactly_typed(x).cast(&target),
            Conversion::Bitcast => Expression::atom(format!("BIT_CAST({target}, {})", self.exactly_typed(x))),
            Conversion::Truncate | Conversion::SignExtend | Conversion::SignedToFloat | Conversion::ResizeFloat => {
                self.value(x).cast(&target)
            }
        }
    }

    fn make_struct(&mut self, ty: Type, operands: &[Value]) -> Expression {
        let mut members = Vec::new();
        for (&(field, _), &operand) in ty.plain_fields().unwrap_or_default().iter().zip(operands) {
            let (storage, value) = (Type::of_field(field), self.value(operand));
            let value = if storage == storage.widened() { value } else { value.cast(&self.declarations.ty(storage)) };
            members.push(format!(".{} = {value}", self.declarations.member(field)));
        }
        // The brackets keep the commas from splitting a macro's arguments.
        Expression::atom(format!("({}{{{}}})", self.declarations.ty(ty), members.join(", ")))
    }
}
