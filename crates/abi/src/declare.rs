//! Macros that declare a layout for Rust and keep its description for the other languages.

pub(crate) struct Record {
    pub name: &'static str,
    pub fields: &'static [(&'static str, Spelling)],
}

pub(crate) struct Constants {
    pub name: &'static str,
    pub ty: Spelling,
    pub values: &'static [(&'static str, u64)],
}

/// A field's type in C++ and in C#.
#[derive(Clone, Copy)]
pub(crate) struct Spelling {
    pub cpp: &'static str,
    pub csharp: &'static str,
    pub pointer_depth: usize,
    pub array_length: Option<usize>,
}

impl Spelling {
    pub const fn named(cpp: &'static str, csharp: &'static str) -> Self {
        Self { cpp, csharp, pointer_depth: 0, array_length: None }
    }
}

pub(crate) trait Spelled {
    const SPELLING: Spelling;
}

macro_rules! primitives {
    ($($rust:ty => $cpp:literal, $csharp:literal;)*) => {
        $(impl Spelled for $rust { const SPELLING: Spelling = Spelling::named($cpp, $csharp); })*
    };
}

primitives! {
    u8 => "uint8_t", "byte";
    u16 => "uint16_t", "ushort";
    u32 => "uint32_t", "uint";
    i32 => "int32_t", "int";
    u64 => "uint64_t", "ulong";
    usize => "uintptr_t", "nuint";
    // `c_char` on x86-64, where kiln prints these. On ARM64 that is `u8`.
    i8 => "const char", "byte";
    core::ffi::c_void => "void", "void";
}

impl<T: Spelled> Spelled for *mut T {
    const SPELLING: Spelling = Spelling { pointer_depth: T::SPELLING.pointer_depth + 1, ..T::SPELLING };
}

impl<T: Spelled, const N: usize> Spelled for [T; N] {
    const SPELLING: Spelling = Spelling { array_length: Some(N), ..T::SPELLING };
}

macro_rules! records {
    ($($(#[$meta:meta])* $name:ident { $($(#[$field_meta:meta])* $field:ident: $ty:ty,)* })*) => {
        $(
            $(#[$meta])*
            #[repr(C)]
            pub struct $name { $($(#[$field_meta])* pub $field: $ty,)* }

            impl $crate::declare::Spelled for $name {
                const SPELLING: $crate::declare::Spelling =
                    $crate::declare::Spelling::named(stringify!($name), stringify!($name));
            }
        )*
        pub(crate) const RECORDS: &[$crate::declare::Record] = &[$($crate::declare::Record {
            name: stringify!($name),
            fields: &[$((stringify!($field), <$ty as $crate::declare::Spelled>::SPELLING),)*],
        },)*];
    };
}

macro_rules! constants {
    ($($(#[$meta:meta])* $name:ident: $ty:ty { $($(#[$value_meta:meta])* $constant:ident = $value:expr,)* })*) => {
        $($(#[$meta])* pub mod $name { $($(#[$value_meta])* pub const $constant: $ty = $value;)* })*
        pub(crate) const CONSTANTS: &[$crate::declare::Constants] = &[$($crate::declare::Constants {
            name: stringify!($name),
            ty: <$ty as $crate::declare::Spelled>::SPELLING,
            values: &[$((stringify!($constant), $name::$constant as u64),)*],
        },)*];
    };
}
