//! The instruction set. Each comment lists the operands in brackets.

use crate::{Constant, FunctionId, Helper, Type};
use kiln_types::{Field, Method, Ty};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// A parameter of a block. Those of the entry block are the function's.
    Parameter,
    Constant(Constant),
    /// `[x]`
    Unary(Unary),
    /// `[x, y]`. Integers wrap and shift counts are masked. An integer division must be known not to trap.
    /// Vectors have the arithmetic and bit operations that C++ gives their lanes.
    Binary(Binary),
    /// `[x, y]` 1 when the operation would overflow, else 0.
    Overflows(Overflow),
    /// `[x, y]` 1 or 0.
    Compare(Condition),
    /// `[x]` to the instruction's type.
    Convert(Conversion),
    /// `[condition, x, y]` `x` unless the condition is 0.
    Select,
    /// `[fields...]` in the order of [`Type::plain_fields`].
    MakeStruct,
    /// `[struct]`
    Extract(Field),
    /// `[object or address]`
    FieldAddress(Field),
    /// `[address, i64]` The address that many elements further.
    Index(Type),
    /// `[array]` The address of what follows the length.
    Elements,
    /// `[box]` The address of the value.
    BoxData,
    /// `[]` The address of this thread's copy of the field.
    ThreadStatic(Field),
    /// `[array or string]`
    Length,
    /// `[object]`
    DescriptorOf,
    /// `[address]`
    Load(Type, Access),
    /// `[address, value]`
    Store(Type, Access),
    /// `[condition]` Calls the helper, which throws, when the condition is 0.
    Check(Helper),
    /// `[]` Runs the static constructor unless it has run.
    Initialize(Ty),
    /// `[]` A zeroed object.
    New(Ty),
    /// `[i64]` A zeroed array of the given array type, or null when it is too large.
    NewArray(Ty),
    /// `[value]`
    Box(Ty),
    /// `[address, words, length]` A zeroed object or array in memory of the frame.
    NewInFrame(Ty),
    /// `[]` The type's descriptor, for code that allocates through it.
    Constructed(Ty),
    /// `[]` 0 when no object of the program can be cast to the type, else 1. It may also be 1 when that is not known.
    Exists(Ty),
    /// `[]` Tells reachability about boxes that the overlay makes through descriptors.
    Boxes(Boxes),
    /// `[]` Tells reachability what reflection is likely to use of a type.
    Reflected(Members, Ty),
    /// `[object or null]` 1 when it is an object that can be cast to the type.
    IsInstance(Ty),
    /// `[object]`, known to be an instance of the type. 1 when it has exactly that type.
    IsExactly(Ty),
    /// `[arguments...]`
    Call(FunctionId),
    /// `[object, arguments...]`
    CallVirtual(Method),
    /// `[code, arguments...]`
    CallIndirect,
    /// `[object]` The code that `CallVirtual` would run.
    VirtualTarget(Method),
    /// `[arguments...]` A function of the C++ header.
    Builtin(Builtin),
    /// `[arguments...]` A C function, called as it is.
    CallNative(Native),
    /// `[]` Marks a place where the program is about to stop because kiln cannot do something.
    Refusal(Refusal),
}

spelled! {
    pub enum Unary {
        Negate = "neg",
        Not = "not",
    }
}

spelled! {
    pub enum Binary {
        Add = "add",
        Subtract = "sub",
        Multiply = "mul",
        Divide = "div",
        DivideUnsigned = "udiv",
        Remainder = "rem",
        RemainderUnsigned = "urem",
        And = "and",
        Or = "or",
        Xor = "xor",
        ShiftLeft = "shl",
        ShiftRight = "shr",
        ShiftRightUnsigned = "ushr",
    }
}

spelled! {
    pub enum Overflow {
        Add = "add_overflows",
        AddUnsigned = "uadd_overflows",
        Subtract = "sub_overflows",
        SubtractUnsigned = "usub_overflows",
        Multiply = "mul_overflows",
        MultiplyUnsigned = "umul_overflows",
    }
}

spelled! {
    /// As in IL, `Un` means unsigned for integers, and "or unordered" for floats. So does `NotEqual`.
    pub enum Condition {
        Equal = "eq",
        NotEqual = "ne",
        Less = "lt",
        LessEqual = "le",
        Greater = "gt",
        GreaterEqual = "ge",
        LessUn = "ult",
        LessEqualUn = "ule",
        GreaterUn = "ugt",
        GreaterEqualUn = "uge",
    }
}

spelled! {
    pub enum Conversion {
        ToI8 = "to_i8",
        ToU8 = "to_u8",
        ToI16 = "to_i16",
        ToU16 = "to_u16",
        Truncate = "truncate",
        SignExtend = "sign_extend",
        ZeroExtend = "zero_extend",
        SignedToFloat = "signed_to_float",
        UnsignedToFloat = "unsigned_to_float",
        /// Saturates, and turns NaN into 0.
        FloatToSigned = "float_to_signed",
        FloatToUnsigned = "float_to_unsigned",
        ResizeFloat = "resize_float",
        /// The same bits as another type of the same size.
        Bitcast = "bitcast",
    }
}

spelled! {
    pub enum Access {
        /// A store of references takes the write barrier.
        Plain = "plain",
        /// A store that is known to need no write barrier.
        Unlogged = "unlogged",
        Unaligned = "unaligned",
        /// Acquires or releases.
        Volatile = "volatile",
    }
}

spelled! {
    /// Each word is a method of `Kiln.Intrinsics`.
    pub enum Boxes {
        /// The element of every array that exists.
        ArrayElements = "ConstructArrayElements",
        /// Every enum that has a descriptor.
        Enums = "ConstructEnums",
    }
}

spelled! {
    pub enum Members {
        Constructors = "constructors",
        /// The public ones.
        Methods = "methods",
        /// A delegate's parameters and result.
        Signature = "signature",
    }
}

spelled! {
    /// Each level includes those before it.
    pub enum Effects {
        /// The result depends on the operands alone.
        Pure = "pure",
        Reads = "reads",
        /// Creates an object, so it may collect, but can be dropped when the object is not used.
        Allocates = "allocates",
        /// Must stay where it is, but changes no memory that the program reads.
        Ordered = "ordered",
        Writes = "writes",
        Collects = "collects",
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Builtin {
    /// In namespace `kiln`, with any template arguments.
    pub name: &'static str,
    pub effects: Effects,
    pub takes_thread: bool,
}

/// Without a symbol, the first operand is the function's address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Native {
    pub symbol: Option<&'static str>,
    pub effects: Effects,
    /// The collector may run during the call without waiting for this thread.
    pub in_native_mode: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Refusal {
    pub what: &'static str,
    pub outcome: Outcome,
}

spelled! {
    /// What it means for the build that a refusal is reached.
    pub enum Outcome {
        EndsProgram = "refusal",
        /// The user's own code asked for it.
        FailsBuild = "rejection",
        /// Only an open program can do it.
        OpensProgram = "opening",
    }
}

impl Op {
    pub fn effects(self) -> Effects {
        match self {
            Self::Load(_, Access::Volatile) | Self::Store(..) | Self::NewInFrame(_) => Effects::Writes,
            Self::Load(..) => Effects::Reads,
            Self::New(ty) if matches!(ty.finalizer(), Ok(Some(_))) => Effects::Collects,
            Self::New(_) | Self::NewArray(_) | Self::Box(_) => Effects::Allocates,
            Self::Check(_) | Self::Refusal(_) | Self::Constructed(_) | Self::Boxes(_) | Self::Reflected(..) => {
                Effects::Ordered
            }
            Self::Initialize(_) | Self::Call(_) | Self::CallVirtual(_) | Self::CallIndirect => Effects::Collects,
            Self::Builtin(Builtin { effects, .. }) | Self::CallNative(Native { effects, .. }) => effects,
            _ => Effects::Pure,
        }
    }

    pub fn may_throw(self) -> bool {
        matches!(self, Self::Check(_) | Self::Initialize(_) | Self::Call(_) | Self::CallVirtual(_) | Self::CallIndirect)
    }

    /// Whether objects may move before the next instruction.
    pub fn may_collect(self) -> bool {
        matches!(self.effects(), Effects::Allocates | Effects::Collects)
    }

    pub fn is_removable(self) -> bool {
        self.effects() <= Effects::Allocates
    }

    pub fn helper(self) -> Option<Helper> {
        match self {
            Self::Check(helper) => Some(helper),
            Self::Initialize(_) => Some(Helper::RunClassInitializer),
            Self::IsInstance(_) => Some(Helper::IsInstance),
            _ => None,
        }
    }
}

impl Condition {
    /// The condition that holds exactly when this one does not, for operands of type `ty`.
    pub fn inverse(self, ty: Type) -> Self {
        let (integer, float) = match self {
            Self::Equal => (Self::NotEqual, Self::NotEqual),
            Self::NotEqual => (Self::Equal, Self::Equal),
            Self::Less => (Self::GreaterEqual, Self::GreaterEqualUn),
            Self::LessEqual => (Self::Greater, Self::GreaterUn),
            Self::Greater => (Self::LessEqual, Self::LessEqualUn),
            Self::GreaterEqual => (Self::Less, Self::LessUn),
            Self::LessUn => (Self::GreaterEqualUn, Self::GreaterEqual),
            Self::LessEqualUn => (Self::GreaterUn, Self::Greater),
            Self::GreaterUn => (Self::LessEqualUn, Self::LessEqual),
            Self::GreaterEqualUn => (Self::LessUn, Self::Less),
        };
        if ty.is_float() { float } else { integer }
    }

    /// The same condition with its operands exchanged.
    pub fn swapped(self) -> Self {
        match self {
            Self::Equal | Self::NotEqual => self,
            Self::Less => Self::Greater,
            Self::LessEqual => Self::GreaterEqual,
            Self::Greater => Self::Less,
            Self::GreaterEqual => Self::LessEqual,
            Self::LessUn => Self::GreaterUn,
            Self::LessEqualUn => Self::GreaterEqualUn,
            Self::GreaterUn => Self::LessUn,
            Self::GreaterEqualUn => Self::LessEqualUn,
        }
    }

    pub fn is_un(self) -> bool {
        self >= Self::LessUn
    }

    /// Whether the condition holds for operands in that order; `None` is unordered.
    pub fn holds_for(self, order: Option<std::cmp::Ordering>) -> bool {
        let Some(order) = order else { return self == Self::NotEqual || self.is_un() };
        match self {
            Self::Equal => order.is_eq(),
            Self::NotEqual => order.is_ne(),
            Self::Less | Self::LessUn => order.is_lt(),
            Self::LessEqual | Self::LessEqualUn => order.is_le(),
            Self::Greater | Self::GreaterUn => order.is_gt(),
            Self::GreaterEqual | Self::GreaterEqualUn => order.is_ge(),
        }
    }
}

impl Conversion {
    /// What a round trip through memory of this type does to an `I32`.
    pub fn narrowing(storage: Type) -> Option<Self> {
        match storage {
            Type::I8 => Some(Self::ToI8),
            Type::U8 => Some(Self::ToU8),
            Type::I16 => Some(Self::ToI16),
            Type::U16 => Some(Self::ToU16),
            _ => None,
        }
    }
}
