//! Typed expressions with IL's meaning.
//!
//! An operand need not have the type that its user wants: IL does not tell `bool` from `int`, or a class from its base.
//! Conversions that change no bits are left for the printer to add.

use kiln_types::{Field, Member, Method, Primitive, Ty, TyKind};

use crate::companions::STATE_FIELD;
use crate::numbers::{self, Class};

/// An index among a function's variables.
pub type Var = usize;

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub op: Op,
    pub ty: Ty,
    /// In the order in which they are evaluated.
    pub args: Vec<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Op {
    Int(i64),
    Float(f64),
    Text(Vec<u16>),
    Null,
    Default,
    SizeOf(Ty),
    /// With whether a generic type is meant without arguments.
    Handle(Member, bool),
    TypeOf(Ty, bool),
    Function(Method, Dispatch),
    /// The address of bytes in the image.
    Data(&'static [u8]),

    Var(Var),
    /// Of an object, of a struct or its address, or static.
    Field(Field),
    Element,
    Deref,
    AddressOf,
    /// A place and a value.
    Assign,
    /// What the place of the enclosing `Assign` holds, which makes that a compound assignment.
    Previous,
    /// `place++` or `place--`.
    PostStep(Binary),

    /// The type of the result says whether it is signed.
    Binary {
        op: Binary,
        checked: bool,
    },
    Negate,
    Complement,
    /// For floating point, `unsigned` means true when unordered.
    Compare {
        op: Comparison,
        unsigned: bool,
    },
    Not,
    And,
    Or,
    Conditional,
    Coalesce,

    /// Between numbers.
    Convert {
        from_unsigned: bool,
        checked: bool,
    },
    /// The same bits as another type.
    Retype,
    /// `castclass` or `unbox.any`.
    Cast,
    /// `isinst`.
    TryCast(Ty),
    Box,

    Call(Method, Dispatch),
    New(Method),
    /// The arguments, then the function pointer.
    CallPointer,
    NewArray,
    /// With its lengths. Elements that are left out at the end are zero.
    ArrayLiteral(Vec<usize>),
    Length,
    StackAlloc,
    /// `ckfinite`.
    Finite,
    /// Written like a call, such as `__makeref`.
    Keyword(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dispatch {
    Direct,
    Virtual,
    Constrained(Ty),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Comparison {
    pub fn opposite(self) -> Self {
        match self {
            Self::Equal => Self::NotEqual,
            Self::NotEqual => Self::Equal,
            Self::Less => Self::GreaterOrEqual,
            Self::LessOrEqual => Self::Greater,
            Self::Greater => Self::LessOrEqual,
            Self::GreaterOrEqual => Self::Less,
        }
    }

    pub fn is_equality(self) -> bool {
        matches!(self, Self::Equal | Self::NotEqual)
    }
}

impl Expr {
    pub fn new(op: Op, ty: Ty, args: impl Into<Vec<Expr>>) -> Self {
        Self { op, ty, args: args.into() }
    }

    pub fn leaf(op: Op, ty: Ty) -> Self {
        Self::new(op, ty, [])
    }

    pub fn assign(place: Expr, value: Expr) -> Self {
        Self::new(Op::Assign, place.ty, [place, value])
    }

    /// An operation whose result is a `bool`.
    pub fn test(op: Op, args: impl Into<Vec<Expr>>) -> Self {
        let args = args.into();
        Self::new(op, args[0].ty.universe().primitive(Primitive::Bool), args)
    }

    pub fn address(self) -> Self {
        Self::new(Op::AddressOf, self.ty.by_ref(), [self])
    }

    pub fn retyped(self, ty: Ty) -> Self {
        match self.op {
            _ if self.ty == ty => self,
            Op::Int(value) if numbers::class(ty).is_integer() => Self::leaf(Op::Int(numbers::wrap(value, ty)), ty),
            _ => Self::new(Op::Retype, ty, [self]),
        }
    }

    /// Leaves a constant behind.
    pub fn take(&mut self) -> Self {
        std::mem::replace(self, Self::leaf(Op::Default, self.ty))
    }

    pub fn var(&self) -> Option<Var> {
        if let Op::Var(var) = self.op { Some(var) } else { None }
    }

    pub fn int(&self) -> Option<i64> {
        if let Op::Int(value) = self.op { Some(value) } else { None }
    }

    /// The variable that this assigns, and the value.
    pub fn definition(&self) -> Option<(Var, &Expr)> {
        if self.op == Op::Assign { Some((self.args[0].var()?, &self.args[1])) } else { None }
    }

    /// The variable whose address this is.
    pub fn addressed(&self) -> Option<Var> {
        if self.op == Op::AddressOf { self.args[0].var() } else { None }
    }

    /// Whether this is the field of `this` that holds a state machine's number.
    pub fn is_state(&self) -> bool {
        let is_own = self.args.first().and_then(Expr::var) == Some(0);
        is_own && matches!(self.op, Op::Field(field) if field.name() == STATE_FIELD)
    }

    pub fn is_bool(&self) -> bool {
        self.ty.primitive() == Some(Primitive::Bool)
    }

    pub fn is_ref(&self) -> bool {
        matches!(self.ty.kind(), TyKind::ByRef(_))
    }

    /// Or null.
    pub fn is_zero(&self) -> bool {
        matches!(self.op, Op::Null | Op::Int(0))
    }

    pub fn is_number(&self) -> bool {
        matches!(self.op, Op::Int(_) | Op::Float(_))
    }

    pub fn is_place(&self) -> bool {
        matches!(self.op, Op::Var(_) | Op::Field(_) | Op::Element | Op::Deref)
    }

    pub fn is_compound_assignment(&self) -> bool {
        self.op == Op::Assign && self.args[1].args.first().is_some_and(|left| left.op == Op::Previous)
    }

    /// Whether this operation, its operands aside, can neither throw nor touch memory.
    pub fn is_inert(&self) -> bool {
        match self.op {
            Op::Binary { op, checked } => !checked && !matches!(op, Binary::Divide | Binary::Remainder),
            Op::Convert { checked, .. } => !checked,
            Op::Int(_) | Op::Float(_) | Op::Text(_) | Op::Null | Op::Default | Op::SizeOf(_) | Op::Data(_) => true,
            Op::Handle(..) | Op::TypeOf(..) | Op::Function(..) | Op::Var(_) | Op::AddressOf | Op::Retype => true,
            Op::Negate | Op::Complement | Op::Compare { .. } | Op::Not | Op::Box | Op::TryCast(_) => true,
            _ => false,
        }
    }

    pub fn has_effects(&self) -> bool {
        self.any(&mut |part| {
            matches!(part.op, Op::Assign | Op::PostStep(_) | Op::Call(..) | Op::New(_) | Op::CallPointer)
        })
    }

    /// The variable that this operation assigns or takes the address of.
    pub fn changed(&self) -> Option<Var> {
        if matches!(self.op, Op::Assign | Op::PostStep(_) | Op::AddressOf) { self.args[0].var() } else { None }
    }

    pub fn changes(&self, var: Var) -> bool {
        self.any(&mut |part| part.changed() == Some(var))
    }

    pub fn any(&self, test: &mut impl FnMut(&Expr) -> bool) -> bool {
        test(self) || self.args.iter().any(|arg| arg.any(test))
    }

    pub fn each_var(&self, visit: &mut impl FnMut(Var)) {
        self.var().into_iter().for_each(&mut *visit);
        self.args.iter().for_each(|arg| arg.each_var(visit));
    }

    pub fn mentions(&self, var: Var) -> usize {
        let mut count = 0;
        self.each_var(&mut |each| count += usize::from(each == var));
        count
    }

    pub fn rename(&mut self, from: Var, to: Var) {
        if self.var() == Some(from) {
            self.op = Op::Var(to);
        }
        self.args.iter_mut().for_each(|arg| arg.rename(from, to));
    }

    /// For a pointer plus or minus some bytes, how many elements those are, if that is plain to see.
    pub fn elements(&self) -> Option<Expr> {
        let (target, bytes) = (self.ty.element()?, &self.args[1]);
        let size = numbers::size(target).filter(|_| !target.is_void()).map(i64::from);
        let is_size = |factor: &Expr| {
            let factor = if matches!(factor.op, Op::Convert { .. }) { &factor.args[0] } else { factor };
            factor.op == Op::SizeOf(target) || (size.is_some() && factor.int() == size)
        };
        match (&bytes.op, &bytes.args[..], size) {
            (_, _, Some(1)) => Some(bytes.clone()),
            (&Op::Int(count), _, Some(size)) if count % size == 0 => Some(Expr::leaf(Op::Int(count / size), bytes.ty)),
            (Op::SizeOf(_), ..) if is_size(bytes) => Some(Expr::leaf(Op::Int(1), bytes.ty)),
            (Op::Binary { op: Binary::Multiply, checked: false }, [count, factor], _) if is_size(factor) => {
                Some(count.clone())
            }
            _ => None,
        }
    }

    /// The opposite of a condition.
    pub fn negated(mut self) -> Self {
        match self.op {
            Op::Not => self.args.remove(0),
            Op::Int(value) => Self::leaf(Op::Int((value == 0).into()), self.ty),
            Op::Compare { op, unsigned } => {
                let is_float = numbers::class(self.args[0].ty) == Class::Float;
                Self { op: Op::Compare { op: op.opposite(), unsigned: unsigned != is_float }, ..self }
            }
            Op::And | Op::Or => {
                let op = if self.op == Op::And { Op::Or } else { Op::And };
                Self::test(op, self.args.into_iter().map(Self::negated).collect::<Vec<_>>())
            }
            Op::Conditional if self.is_bool() => {
                self.args[1..].iter_mut().for_each(|arm| *arm = arm.take().negated());
                self
            }
            _ => Self::test(Op::Not, [self]),
        }
    }
}
