//! Built-in operators. C# picks an operator by the types of its operands, so these get the casts that pick IL's.

use kiln_types::{Primitive, Ty};

use super::code::{Code, Precedence};
use super::expressions::Expressions;
use super::scope::ancestors;
use crate::expr::{Binary, Comparison, Expr, Op};
use crate::numbers::{self, Class};

impl Binary {
    pub(super) fn symbol(self) -> (&'static str, Precedence) {
        match self {
            Self::Add => ("+", Precedence::Additive),
            Self::Subtract => ("-", Precedence::Additive),
            Self::Multiply => ("*", Precedence::Multiplicative),
            Self::Divide => ("/", Precedence::Multiplicative),
            Self::Remainder => ("%", Precedence::Multiplicative),
            Self::And => ("&", Precedence::BitAnd),
            Self::Or => ("|", Precedence::BitOr),
            Self::Xor => ("^", Precedence::BitXor),
            Self::ShiftLeft => ("<<", Precedence::Shift),
            Self::ShiftRight => (">>", Precedence::Shift),
        }
    }
}

impl Comparison {
    fn between(self, left: Code, right: Code) -> Code {
        let (symbol, precedence) = match self {
            Self::Equal => ("==", Precedence::Equality),
            Self::NotEqual => ("!=", Precedence::Equality),
            Self::Less => ("<", Precedence::Relational),
            Self::LessOrEqual => ("<=", Precedence::Relational),
            Self::Greater => (">", Precedence::Relational),
            Self::GreaterOrEqual => (">=", Precedence::Relational),
        };
        Code::binary(left, symbol, precedence, right)
    }
}

impl Expressions<'_> {
    pub fn arithmetic(self, expr: &Expr) -> Code {
        let left = &expr.args[0];
        if expr.ty.parameter_position().is_some() {
            return self.generic_arithmetic(expr);
        }
        let Op::Binary { op, checked } = expr.op else {
            let symbol = if expr.op == Op::Negate { "-" } else { "~" };
            return self.in_mode(false, |this| this.operand(left, expr.ty).prefixed(symbol));
        };
        if numbers::class(expr.ty) == Class::Pointer {
            return self.pointer_arithmetic(expr, op, checked, expr.ty);
        }
        let (symbol, precedence) = op.symbol();
        let can_overflow = matches!(op, Binary::Add | Binary::Subtract | Binary::Multiply);
        self.in_mode(if can_overflow { checked } else { self.is_checked }, |this| {
            Code::binary(this.operand(left, expr.ty), symbol, precedence, this.right_operand(op, expr, true))
        })
    }

    /// IL can compute on a generic parameter that stands for a number. C# can only when it binds at run time.
    pub fn generic_operand(self, operand: &Expr) -> Code {
        let is_late = self.scope.is_legal && operand.ty.parameter_position().is_some();
        if is_late { self.code(operand).cast("dynamic") } else { self.code(operand) }
    }

    fn generic_arithmetic(self, expr: &Expr) -> Code {
        self.in_mode(matches!(expr.op, Op::Binary { checked: true, .. }), |this| {
            let left = this.generic_operand(&expr.args[0]);
            let result = match expr.op {
                Op::Binary { op, .. } => {
                    Code::binary(left, op.symbol().0, op.symbol().1, this.generic_operand(&expr.args[1]))
                }
                Op::Negate => left.prefixed("-"),
                _ => left.prefixed("~"),
            };
            if this.scope.is_legal { result.cast(&this.scope.ty(expr.ty)) } else { result }
        })
    }

    /// A pointer plus or minus some bytes, as a pointer of type `ty`.
    pub fn pointer_arithmetic(self, expr: &Expr, op: Binary, checked: bool, ty: Ty) -> Code {
        let (symbol, precedence) = op.symbol();
        let count = expr.elements();
        let unit = if count.is_some() { expr.ty } else { ty.universe().primitive(Primitive::U8).pointer() };
        let sum = self.in_mode(checked, |this| {
            let offset = this.offset(count.as_ref().unwrap_or(&expr.args[1]));
            Code::binary(this.exact(&expr.args[0], unit), symbol, precedence, offset)
        });
        if unit == ty { sum } else { sum.cast(&self.scope.ty(ty)) }
    }

    /// The variable that a pointer or an integer points to.
    pub fn pointee(self, address: &Expr, target: Ty) -> Code {
        let is_sum = address.op == Op::Binary { op: Binary::Add, checked: false } && address.ty == target.pointer();
        match is_sum.then(|| address.elements()).flatten() {
            Some(index) => self.code(&address.args[0]).then(format_args!("[{}]", self.offset(&index))),
            None => self.exact(address, target.pointer()).prefixed("*"),
        }
    }

    /// C# widens a pointer's offset by itself.
    fn offset(self, offset: &Expr) -> Code {
        match (&offset.op, &offset.args[..]) {
            (&Op::Convert { from_unsigned, checked: false }, [narrow])
                if numbers::class(narrow.ty) == Class::Int32 && !numbers::is_small(offset.ty) =>
            {
                self.operand(narrow, numbers::promoted(narrow.ty, from_unsigned))
            }
            (&Op::Int(value), _) if i32::try_from(value).is_ok() => self.scope.integer(value, self.int(offset), true),
            _ => self.operand(offset, numbers::promoted(offset.ty, false)),
        }
    }

    fn int(self, like: &Expr) -> Ty {
        like.ty.universe().primitive(Primitive::I32)
    }

    /// Only the value of a compound assignment can leave a conversion to C#.
    pub fn right_operand(self, op: Binary, expr: &Expr, is_exact: bool) -> Code {
        let right = &expr.args[1];
        if let Some(count) = expr.elements() {
            return self.offset(&count);
        }
        if matches!(op, Binary::ShiftLeft | Binary::ShiftRight) {
            // The mask is part of C#'s shift.
            let mask = numbers::size(expr.ty).map(|size| i64::from(size) * 8 - 1);
            let is_masked = matches!(right.op, Op::Binary { op: Binary::And, .. }) && right.args[1].int() == mask;
            return self.converted(if is_masked { &right.args[0] } else { right }, self.int(right));
        }
        let adapts = !is_exact || (right.int().is_some() && !numbers::is_small(expr.args[0].ty));
        if adapts { self.converted(right, expr.ty) } else { self.operand(right, expr.ty) }
    }

    /// C# promotes small integers to `int` as IL does.
    fn operand(self, expr: &Expr, ty: Ty) -> Code {
        if ty.primitive() == Some(Primitive::I32) { self.converted(expr, ty) } else { self.exact(expr, ty) }
    }

    pub fn comparison(self, op: Comparison, unsigned: bool, left: &Expr, right: &Expr) -> Code {
        let (leading, other) = if left.is_number() { (right, left) } else { (left, right) };
        let ty = match (numbers::class(leading.ty), numbers::class(other.ty)) {
            (Class::Other, _) if right.op != Op::Null => {
                return op.between(self.generic_operand(left), self.generic_operand(right));
            }
            (Class::Object | Class::Other, _) => return self.identity(op, left, right),
            (Class::Float, _) if unsigned && !op.is_equality() => {
                return self.comparison(op.opposite(), false, left, right).prefixed("!");
            }
            (Class::Pointer, _) if leading.ty.element().is_some() && (unsigned || op.is_equality()) => leading.ty,
            _ => {
                let holds_other = other.ty == leading.ty || other.int().is_some_and(|it| numbers::fits(it, leading.ty));
                let is_unsigned = numbers::is_unsigned(leading.ty);
                let orders_alike = unsigned == is_unsigned || (is_unsigned && numbers::is_small(leading.ty));
                let is_comparable =
                    leading.ty.underlying().primitive().is_some() && (op.is_equality() || !leading.is_bool());
                let wider = numbers::wider(leading.ty, other.ty);
                match op.is_equality() {
                    _ if is_comparable && holds_other && (op.is_equality() || orders_alike) => leading.ty,
                    true => numbers::promoted(wider, numbers::is_unsigned(wider) && !numbers::is_small(wider)),
                    false => numbers::promoted(wider, unsigned),
                }
            }
        };
        let side = |expr: &Expr| if expr.is_number() { self.converted(expr, ty) } else { self.operand(expr, ty) };
        op.between(side(left), side(right))
    }

    pub fn negation(self, condition: &Expr) -> Code {
        let string = condition.ty.universe().known.string;
        match (&condition.op, &condition.args[..]) {
            (Op::Call(method, _), [left, right])
                if method.owner() == string && matches!(method.name(), "op_Equality" | "op_Inequality") =>
            {
                let op = if method.name() == "op_Equality" { Comparison::NotEqual } else { Comparison::Equal };
                op.between(self.exact(left, string), self.exact(right, string))
            }
            _ => self.condition(condition).prefixed("!"),
        }
    }

    /// Compares references, whatever `==` their types declare.
    fn identity(self, op: Comparison, left: &Expr, right: &Expr) -> Code {
        let op = if op == Comparison::Equal { op } else { Comparison::NotEqual };
        let object = left.ty.universe().known.object;
        let is_plain = |ty: Ty| ancestors(ty).all(|ty| !self.scope.members(ty).names.contains("op_Equality"));
        if right.op != Op::Null {
            let ty = if left.ty == right.ty && is_plain(left.ty) { left.ty } else { object };
            return op.between(self.exact(left, ty), self.exact(right, ty));
        }
        let is = |value: Code, pattern: &str| {
            Code::new(Precedence::Relational, format!("{} is {pattern}", value.within(Precedence::Shift)))
        };
        match left.op {
            Op::TryCast(ty) => {
                let ty = ty.nullable_argument().unwrap_or(ty);
                let test = is(self.tested(&left.args[0], ty), &self.scope.ty(ty));
                if op == Comparison::Equal { test.prefixed("!") } else { test }
            }
            Op::Box if left.args[0].ty.parameter_position().is_some() && !self.is_struct_parameter(left.args[0].ty) => {
                op.between(self.code(&left.args[0]), Code::primary("null"))
            }
            _ if is_plain(left.ty) || left.ty.is_delegate() || left.ty == left.ty.universe().known.string => {
                op.between(self.code(left), Code::primary("null"))
            }
            _ => is(self.code(left), if op == Comparison::Equal { "null" } else { "not null" }),
        }
    }

    fn is_struct_parameter(self, ty: Ty) -> bool {
        ty.constraints().is_ok_and(|constraints| constraints.contains(&ty.universe().known.value_type))
    }
}
