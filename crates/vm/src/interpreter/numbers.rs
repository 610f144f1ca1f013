//! Arithmetic, comparisons and conversions. Each common case is a step of its own, with nothing left to decide.

use super::lower::Lowering;
use super::step::{Flow, Frame, Place, Step};
use kiln_ir::{Binary, Condition, Conversion, Op, Type, Unary, Value, arithmetic};
use kiln_types::Result;

/// A Rust type that holds a value of the IR.
pub trait Number: Copy {
    /// # Safety
    ///
    /// As for [`Frame::set`].
    unsafe fn store(self, frame: Frame, place: Place);
}

macro_rules! numbers {
    ($($ty:ty: |$number:ident| $stored:expr;)*) => {$(
        impl Number for $ty {
            #[inline]
            unsafe fn store(self, frame: Frame, place: Place) {
                let $number = self;
                // SAFETY: the caller's.
                unsafe { frame.set(place, $stored) }
            }
        }
    )*};
}

numbers! {
    bool: |flag| i64::from(flag);
    i8: |number| i64::from(number);
    u8: |number| i64::from(number);
    i16: |number| i64::from(number);
    u16: |number| i64::from(number);
    i32: |number| i64::from(number);
    u32: |number| i64::from(number as i32);
    i64: |number| number;
    u64: |number| number;
    f32: |number| u64::from(number.to_bits());
    f64: |number| number;
}

pub fn unary<X, R: Number>(to: Place, x: Place, compute: impl Fn(X) -> R + Copy) -> Step {
    step!(|frame| compute(frame.get(x)).store(frame, to))
}

fn binary<X, Y, R: Number>(to: Place, [x, y]: [Place; 2], compute: impl Fn(X, Y) -> R + Copy) -> Step {
    step!(|frame| compute(frame.get(x), frame.get(y)).store(frame, to))
}

macro_rules! integer_step {
    ($op:expr, $to:expr, $operands:expr, $signed:ty, $unsigned:ty) => {
        match $op {
            Binary::Add => binary($to, $operands, <$signed>::wrapping_add),
            Binary::Subtract => binary($to, $operands, <$signed>::wrapping_sub),
            Binary::Multiply => binary($to, $operands, <$signed>::wrapping_mul),
            Binary::Divide => binary($to, $operands, <$signed>::wrapping_div),
            Binary::DivideUnsigned => binary($to, $operands, <$unsigned>::wrapping_div),
            Binary::Remainder => binary($to, $operands, <$signed>::wrapping_rem),
            Binary::RemainderUnsigned => binary($to, $operands, <$unsigned>::wrapping_rem),
            Binary::And => binary($to, $operands, |x: i64, y: i64| x & y),
            Binary::Or => binary($to, $operands, |x: i64, y: i64| x | y),
            Binary::Xor => binary($to, $operands, |x: i64, y: i64| x ^ y),
            Binary::ShiftLeft => binary($to, $operands, <$signed>::wrapping_shl),
            Binary::ShiftRight => binary($to, $operands, <$signed>::wrapping_shr),
            Binary::ShiftRightUnsigned => binary($to, $operands, <$unsigned>::wrapping_shr),
        }
    };
}

macro_rules! float_step {
    ($op:expr, $to:expr, $operands:expr, $float:ty) => {
        match $op {
            Binary::Add => binary($to, $operands, |x: $float, y: $float| x + y),
            Binary::Subtract => binary($to, $operands, |x: $float, y: $float| x - y),
            Binary::Multiply => binary($to, $operands, |x: $float, y: $float| x * y),
            Binary::Divide => binary($to, $operands, |x: $float, y: $float| x / y),
            _ => binary($to, $operands, |x: $float, y: $float| x % y),
        }
    };
}

/// Rust's casts from floats saturate and turn NaN into 0, as these conversions do.
fn conversion(conversion: Conversion, from: Type, ty: Type, to: Place, x: Place) -> Step {
    macro_rules! cast {
        ($from:ty as $to:ty) => {
            unary(to, x, |number: $from| number as $to)
        };
    }
    macro_rules! from_float {
        ($narrow:ty, $wide:ty) => {
            match (from, ty.size()) {
                (Type::F32, 4) => cast!(f32 as $narrow),
                (Type::F32, _) => cast!(f32 as $wide),
                (_, 4) => cast!(f64 as $narrow),
                _ => cast!(f64 as $wide),
            }
        };
    }
    match (conversion, from, ty) {
        (Conversion::ToI8, ..) => cast!(i64 as i8),
        (Conversion::ToU8, ..) => cast!(i64 as u8),
        (Conversion::ToI16, ..) => cast!(i64 as i16),
        (Conversion::ToU16, ..) => cast!(i64 as u16),
        (Conversion::Truncate | Conversion::Bitcast | Conversion::SignExtend, ..) => cast!(i32 as i64),
        (Conversion::ZeroExtend, ..) => cast!(u32 as i64),
        (Conversion::SignedToFloat, _, Type::F32) => cast!(i64 as f32),
        (Conversion::SignedToFloat, ..) => cast!(i64 as f64),
        (Conversion::UnsignedToFloat, Type::I32, Type::F32) => cast!(u32 as f32),
        (Conversion::UnsignedToFloat, Type::I32, _) => cast!(u32 as f64),
        (Conversion::UnsignedToFloat, _, Type::F32) => cast!(u64 as f32),
        (Conversion::UnsignedToFloat, ..) => cast!(u64 as f64),
        (Conversion::FloatToSigned, ..) => from_float!(i32, i64),
        (Conversion::FloatToUnsigned, ..) => from_float!(u32, u64),
        (Conversion::ResizeFloat, ..) => from_float!(f32, f64),
    }
}

/// A comparison of two values of type `ty`.
pub struct Test {
    pub relation: Condition,
    pub ty: Type,
    pub x: Place,
    pub y: Place,
}

/// Calls `$make` with a closure that tells whether the test holds for its two values.
macro_rules! with_relation {
    ($test:expr, $make:expr) => {{
        let relation = $test.relation;
        match (relation, $test.ty) {
            (_, Type::F32) => $make(move |x: f32, y: f32| relation.holds_for(x.partial_cmp(&y))),
            (_, Type::F64) => $make(move |x: f64, y: f64| relation.holds_for(x.partial_cmp(&y))),
            (Condition::Equal, _) => $make(|x: i64, y: i64| x == y),
            (Condition::NotEqual, _) => $make(|x: i64, y: i64| x != y),
            (Condition::Less, _) => $make(|x: i64, y: i64| x < y),
            (Condition::LessEqual, _) => $make(|x: i64, y: i64| x <= y),
            (Condition::Greater, _) => $make(|x: i64, y: i64| x > y),
            (Condition::GreaterEqual, _) => $make(|x: i64, y: i64| x >= y),
            (Condition::LessUn, _) => $make(|x: u64, y: u64| x < y),
            (Condition::LessEqualUn, _) => $make(|x: u64, y: u64| x <= y),
            (Condition::GreaterUn, _) => $make(|x: u64, y: u64| x > y),
            (Condition::GreaterEqualUn, _) => $make(|x: u64, y: u64| x >= y),
        }
    }};
}

impl Test {
    /// A step that jumps when the test holds.
    pub fn jump(&self) -> Step {
        fn jump<T>(x: Place, y: Place, holds: impl Fn(T, T) -> bool + Copy) -> Step {
            step!(|frame| -> Flow {
                if holds(frame.get(x), frame.get(y)) {
                    // A conditional move would make the next step wait for the comparison.
                    std::hint::black_box(());
                    return Flow::Jump;
                }
                Flow::Next
            })
        }
        with_relation!(self, |holds| jump(self.x, self.y, holds))
    }
}

impl Lowering<'_> {
    pub fn number(&mut self, value: Value) -> Result<()> {
        let instruction = &self.function[value];
        let (ty, from) = (instruction.ty, self.function[instruction.operands[0]].ty);
        let (to, operands) = (self.place(value), self.places(&instruction.operands));
        let step = match (instruction.op, from, &operands[..]) {
            (_, Type::Vector(..), _) if ty != Type::I32 => return self.refuse("vector instructions"),
            (Op::Unary(Unary::Not), _, &[x]) => unary(to, x, |x: i64| !x),
            (Op::Unary(_), Type::I32, &[x]) => unary(to, x, i32::wrapping_neg),
            (Op::Unary(_), Type::F32, &[x]) => unary(to, x, |x: f32| -x),
            (Op::Unary(_), Type::F64, &[x]) => unary(to, x, |x: f64| -x),
            (Op::Unary(_), _, &[x]) => unary(to, x, i64::wrapping_neg),
            (Op::Binary(op), Type::I32, &[x, y]) => integer_step!(op, to, [x, y], i32, u32),
            (Op::Binary(op), Type::F32, &[x, y]) => float_step!(op, to, [x, y], f32),
            (Op::Binary(op), Type::F64, &[x, y]) => float_step!(op, to, [x, y], f64),
            (Op::Binary(op), _, &[x, y]) => integer_step!(op, to, [x, y], i64, u64),
            (Op::Overflows(op), _, &[x, y]) => {
                let is_narrow = from == Type::I32;
                binary(to, [x, y], move |x, y| {
                    arithmetic::overflows(op, if is_narrow { Type::I32 } else { Type::I64 }, x, y)
                })
            }
            (Op::Compare(relation), _, &[x, y]) => {
                with_relation!(Test { relation, ty: from, x, y }, |holds| binary(to, [x, y], holds))
            }
            (Op::Convert(kind), _, &[x]) => conversion(kind, from, ty, to, x),
            (op, ..) => unreachable!("{op:?} is no operation on numbers"),
        };
        self.push(step);
        Ok(())
    }
}
