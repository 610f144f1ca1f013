//! What IR refers to outside its own function.

use crate::{Slot, StaticObject, Type};
use kiln_types::{Field, Method, Ty};
use std::sync::{LazyLock, Mutex};

/// A function of the compiled program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FunctionId {
    pub method: Method,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// The method itself. If it belongs to a class, `this` is not null.
    Body,
    /// The method, for a caller that passes a null `this` with a non-virtual call.
    NullReceiver,
    /// The filter of the method's exception clause with this index.
    Filter(u32),
    /// Takes a box and calls the struct's method.
    Unboxing,
    /// Takes a delegate's unused target and calls the static method.
    IgnoringTarget,
    /// Calls each delegate of a list; the method is the delegate type's `Invoke`.
    Multicast,
    /// What native code calls for an `[UnmanagedCallersOnly]` method.
    NativeEntry,
    /// The method as it applies to objects of one type, where no IL says how.
    ForType(Ty),
    /// The overlay's operation as it applies to one method or field, for reflection in a closed program.
    ForMethod(Method),
    ForField(Field),
    /// An async method as far as its first suspension. It gives a pair: null and its result, or else its task.
    AsyncStart,
    /// An async iterator's `MoveNext`. When its extra argument is 1, it gives 1 for the end and 2 for an element in
    /// place of completing the promise. Otherwise it gives 0.
    AsyncStep,
    /// The method, for callers that know this about each of its arguments.
    Copy(&'static [Option<Hint>]),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Hint {
    /// The argument is null or an instance of this class.
    Class(Ty),
    Delegate(StaticObject),
    /// The argument is this type's `Type` object.
    Type(Ty),
}

impl Role {
    pub fn copy(hints: &[Option<Hint>]) -> Self {
        static HINTS: Interner<[Option<Hint>]> = LazyLock::new(Mutex::default);
        Self::Copy(intern_in(&HINTS, hints))
    }
}

impl From<Method> for FunctionId {
    fn from(method: Method) -> Self {
        Self { method, role: Role::Body }
    }
}

impl FunctionId {
    /// The function that this one is a copy of, or else itself.
    pub fn original(self) -> Self {
        if let Role::Copy(_) = self.role { self.method.into() } else { self }
    }

    /// Whether the first parameter is known not to be null.
    pub fn has_receiver(self) -> bool {
        match self.role {
            Role::Body | Role::Copy(_) | Role::AsyncStart | Role::AsyncStep => {
                !self.method.is_static() && !self.method.owner().is_value_type()
            }
            Role::Unboxing | Role::Multicast | Role::ForType(_) | Role::Filter(_) => true,
            Role::NullReceiver | Role::IgnoringTarget | Role::NativeEntry | Role::ForMethod(_) | Role::ForField(_) => {
                false
            }
        }
    }
}

spelled! {
    /// The overlay's functions that single instructions call. Each word is a method of `Kiln.Helpers`.
    pub enum Helper {
        NullReference = "ThrowNullReference",
        IndexOutOfRange = "ThrowIndexOutOfRange",
        Overflow = "ThrowOverflow",
        DivideByZero = "ThrowDivideByZero",
        NotFinite = "ThrowNotFinite",
        ArrayTypeMismatch = "ThrowArrayTypeMismatch",
        NullDelegateTarget = "ThrowNullDelegateTarget",
        RunClassInitializer = "RunClassInitializer",
        IsInstance = "IsInstance",
        /// No instruction calls this, but without it every array's indexes start at 0.
        SetLowerBounds = "SetLowerBounds",
        ThreadId = "CurrentThreadId",
    }
}

spelled! {
    /// Data about the whole program, emitted only when it is used. Each word is a method of `Kiln.Intrinsics`.
    pub enum Table {
        FrameNames = "FrameNames",
        Literals = "Literals",
        ArrayDescriptors = "ArrayDescriptors",
        ClassInitializers = "ClassInitializers",
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    I32(i32),
    I64(i64),
    /// Floats are kept as bits, so that equality is identity.
    F32(u32),
    F64(u64),
    /// A null reference or address, or a struct or vector of zeros.
    Zero(Type),
    String(&'static [u16]),
    /// A type's descriptor, which is also its `Type` object.
    Descriptor(Ty),
    Object(StaticObject),
    Function(FunctionId),
    /// The address of a static field.
    Static(Field),
    Slot(Slot),
    Table(Table),
    /// The managed id of the thread, which does not change while a function runs.
    ThreadId,
}

impl Constant {
    pub fn zero(ty: Type) -> Self {
        match ty.widened() {
            Type::I32 => Self::I32(0),
            Type::I64 => Self::I64(0),
            Type::F32 => Self::F32(0),
            Type::F64 => Self::F64(0),
            other => Self::Zero(other),
        }
    }

    /// Cut to 32 bits unless `ty` is `I64`.
    pub fn of_integer(ty: Type, number: i64) -> Self {
        if ty == Type::I64 { Self::I64(number) } else { Self::I32(number as i32) }
    }

    pub fn string(text: &str) -> Self {
        Self::utf16(text.encode_utf16().collect())
    }

    pub fn utf16(units: Vec<u16>) -> Self {
        static STRINGS: Interner<[u16]> = LazyLock::new(Mutex::default);
        Self::String(intern_in(&STRINGS, &units))
    }

    pub fn ty(self) -> Type {
        match self {
            Self::I32(_) | Self::ThreadId => Type::I32,
            Self::I64(_) | Self::Function(_) | Self::Table(_) => Type::I64,
            Self::F32(_) => Type::F32,
            Self::F64(_) => Type::F64,
            Self::Zero(ty) => ty,
            Self::String(_) | Self::Descriptor(_) | Self::Object(_) => Type::Ref,
            Self::Static(_) | Self::Slot(_) => Type::Addr,
        }
    }

    /// Sign-extended.
    pub fn integer(self) -> Option<i64> {
        match self {
            Self::I32(number) => Some(number.into()),
            Self::I64(number) => Some(number),
            _ => None,
        }
    }

    /// The number that memory of type `storage` holds.
    pub fn decode(storage: Type, bytes: &[u8]) -> Option<Self> {
        let bits = bytes.iter().rev().fold(0, |bits: u64, &byte| bits << 8 | u64::from(byte));
        Some(match storage {
            Type::I8 => Self::I32((bits as i8).into()),
            Type::I16 => Self::I32((bits as i16).into()),
            Type::U8 | Type::U16 | Type::I32 => Self::I32(bits as i32),
            Type::I64 => Self::I64(bits as i64),
            Type::F32 => Self::F32(bits as u32),
            Type::F64 => Self::F64(bits),
            _ => return None,
        })
    }

    pub fn is_zero(self) -> bool {
        self == Self::zero(self.ty())
    }
}

type Interner<T> = LazyLock<Mutex<rustc_hash::FxHashSet<&'static T>>>;

/// Gives text the lifetime of the types that it stands beside.
pub fn intern(text: &str) -> &'static str {
    static TEXTS: Interner<str> = LazyLock::new(Mutex::default);
    intern_in(&TEXTS, text)
}

fn intern_in<T>(interner: &Interner<T>, item: &T) -> &'static T
where
    T: ?Sized + Eq + std::hash::Hash,
    for<'a> Box<T>: From<&'a T>,
{
    let mut items = interner.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
    items.get(item).copied().unwrap_or_else(|| {
        let leaked: &'static T = Box::leak(Box::from(item));
        items.insert(leaked);
        leaked
    })
}
