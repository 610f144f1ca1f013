//! Arithmetic, comparisons and conversions: the C# type that each instruction computes in.

use kiln_metadata::il::Opcode;
use kiln_types::{Primitive, Ty};

use super::Role;
use super::import::Importer;
use crate::error::Result;
use crate::expr::{Binary, Comparison, Expr, Op};
use crate::numbers::{self, Class};

impl Importer {
    pub fn arithmetic(&mut self, opcode: Opcode) -> Result<()> {
        let name = opcode.name();
        let (checked, unsigned) = (name.contains(".ovf"), name.ends_with(".un"));
        let op = match name.split('.').next().unwrap_or(name) {
            "conv" => return self.convert(name, checked, unsigned),
            "neg" | "not" => return self.unary(if opcode == Opcode::Neg { Op::Negate } else { Op::Complement }),
            "ceq" | "cgt" | "clt" => {
                let condition = self.condition(opcode)?;
                self.push(condition);
                return Ok(());
            }
            "add" => Binary::Add,
            "sub" => Binary::Subtract,
            "mul" => Binary::Multiply,
            "div" => Binary::Divide,
            "rem" => Binary::Remainder,
            "and" => Binary::And,
            "or" => Binary::Or,
            "xor" => Binary::Xor,
            "shl" => Binary::ShiftLeft,
            "shr" => Binary::ShiftRight,
            _ => return Err(self.invalid("the instruction is unknown")),
        };
        self.binary(op, checked, unsigned)
    }

    /// C# evaluates constants while compiling, and rejects what overflows or divides by zero.
    fn unfolded(&mut self, value: Expr) -> Expr {
        if value.is_number() { self.save(value, Role::Kept) } else { value }
    }

    fn unary(&mut self, op: Op) -> Result<()> {
        let value = self.pop()?;
        let value = self.unfolded(value);
        let keeps_type = op == Op::Complement && !numbers::is_small(value.ty) && numbers::class(value.ty).is_integer();
        self.push(Expr::new(op, if keeps_type { value.ty } else { numbers::promoted(value.ty, false) }, [value]));
        Ok(())
    }

    fn binary(&mut self, op: Binary, checked: bool, unsigned: bool) -> Result<()> {
        let [left, mut right] = self.pop_array()?;
        // Roslyn scales a constant index into a pointer at run time.
        if let (Binary::Multiply, false, Some(index), Some(size)) = (op, checked, left.int(), right.int())
            && numbers::class(left.ty) == Class::Native
        {
            self.stack.push(Expr::leaf(Op::Int(index.wrapping_mul(size)), left.ty));
            return Ok(());
        }
        let divides = matches!(op, Binary::Divide | Binary::Remainder);
        if (left.is_number() && right.is_number()) || (divides && right.int() == Some(0)) {
            right = self.unfolded(right);
        }
        let offsets = matches!(op, Binary::Add | Binary::Subtract) && numbers::class(right.ty).is_integer();
        let ty = match (numbers::class(left.ty), left.ty.element()) {
            (Class::Ref, Some(target)) if offsets => {
                self.stack.extend([left, right]);
                return self
                    .call_unsafe(if op == Binary::Add { "AddByteOffset" } else { "SubtractByteOffset" }, &[target]);
            }
            (Class::Pointer, Some(_)) if offsets => left.ty,
            _ => {
                let minds_sign = checked || divides || op == Binary::ShiftRight;
                result_type(op, minds_sign.then_some(unsigned), &left, &right)
            }
        };
        self.push(Expr::new(Op::Binary { op, checked }, ty, [left, right]));
        Ok(())
    }

    fn convert(&mut self, name: &str, checked: bool, unsigned: bool) -> Result<()> {
        let ty = self.primitive(name.split('.').find_map(suffix_type).unwrap_or(Primitive::F64));
        let value = self.pop()?;
        let (from, to) = (numbers::class(value.ty), numbers::class(ty));
        // Unchecked, the target's sign says how to widen.
        let from_unsigned = unsigned || (!checked && numbers::is_unsigned(ty));
        match (value.int(), value.ty.element()) {
            (Some(constant), _) if !checked && to.is_integer() => {
                let widened = numbers::wrap(constant, numbers::promoted(value.ty, from_unsigned));
                self.stack.push(Expr::leaf(Op::Int(numbers::wrap(widened, ty)), ty));
            }
            (_, Some(target)) if from == Class::Ref && to == Class::Native => {
                self.push(value.retyped(target.pointer()))
            }
            _ if !checked && (value.ty == ty || (from, to) == (Class::Pointer, Class::Native)) => {
                self.stack.push(value)
            }
            _ => {
                let value = self.unfolded(value);
                self.push(Expr::new(Op::Convert { from_unsigned, checked }, ty, [value]));
            }
        }
        Ok(())
    }

    /// What a branch or a comparison tests.
    pub fn condition(&mut self, opcode: Opcode) -> Result<Expr> {
        let name = opcode.name();
        let op = match &name[1..3] {
            "rt" => return Ok(truth(self.pop()?)),
            "rf" => return Ok(truth(self.pop()?).negated()),
            "eq" => Comparison::Equal,
            "ne" => Comparison::NotEqual,
            "lt" => Comparison::Less,
            "le" => Comparison::LessOrEqual,
            "gt" => Comparison::Greater,
            _ => Comparison::GreaterOrEqual,
        };
        let [left, right] = self.pop_array()?;
        let unsigned = name.ends_with(".un");
        let is_zero = right.is_zero();
        Ok(match (op, unsigned) {
            (Comparison::NotEqual, _) | (Comparison::Greater, true) if is_zero => truth(left),
            (Comparison::Equal, _) | (Comparison::LessOrEqual, true) if is_zero => truth(left).negated(),
            _ => Expr::test(Op::Compare { op, unsigned }, [left, right]),
        })
    }
}

/// Whether a value is neither zero nor null.
pub fn truth(value: Expr) -> Expr {
    if value.is_bool() {
        return value;
    }
    let zero = if numbers::class(value.ty) < Class::Object { Op::Int(0) } else { Op::Null };
    let zero = Expr::leaf(zero, value.ty);
    Expr::test(Op::Compare { op: Comparison::NotEqual, unsigned: false }, [value, zero])
}

/// The type that a part of an instruction's name stands for, as in `ldind.u2`.
pub fn suffix_type(suffix: &str) -> Option<Primitive> {
    Some(match suffix {
        "i1" => Primitive::I8,
        "u1" => Primitive::U8,
        "i2" => Primitive::I16,
        "u2" => Primitive::U16,
        "i4" => Primitive::I32,
        "u4" => Primitive::U32,
        "i8" => Primitive::I64,
        "u8" => Primitive::U64,
        "i" => Primitive::IntPtr,
        "u" => Primitive::UIntPtr,
        "r4" => Primitive::F32,
        "r8" => Primitive::F64,
        _ => return None,
    })
}

/// `unsigned` is `None` for an operation that gives the same bits either way.
fn result_type(op: Binary, unsigned: Option<bool>, left: &Expr, right: &Expr) -> Ty {
    let (leading, other) = if left.is_number() { (right, left) } else { (left, right) };
    let ty = match op {
        Binary::ShiftLeft | Binary::ShiftRight => left.ty,
        _ => numbers::wider(leading.ty, other.ty),
    };
    let agrees = leading.ty == ty && (other.ty == ty || other.int().is_some_and(|value| numbers::fits(value, ty)));
    if matches!(op, Binary::And | Binary::Or | Binary::Xor) && agrees && (leading.is_bool() || ty.is_enum()) {
        return ty;
    }
    let is_shift = matches!(op, Binary::ShiftLeft | Binary::ShiftRight);
    let stays_unsigned = numbers::is_unsigned(ty)
        && !numbers::is_small(ty)
        && (is_shift || other.is_number() || numbers::is_unsigned(other.ty));
    numbers::promoted(ty, unsigned.unwrap_or(stays_unsigned))
}
