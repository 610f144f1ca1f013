//! What a running program knows about a type.

use core::ffi::{c_char, c_void};

records! {
    /// One for each type, followed by its virtual method slots. It is also the type's `System.RuntimeType` object.
    Descriptor {
        /// The descriptor of `System.RuntimeType`.
        header: *mut Descriptor,
        /// The aligned size of an object, header included. Arrays and strings add `length * component_size` to it
        /// and then align; theirs is where the elements start, plus a string's terminator.
        base_size: u32,
        /// The size of an element of an array or string, else 0.
        component_size: u16,
        /// An array's dimensions, else 0.
        rank: u8,
        /// ECMA-335's `ELEMENT_TYPE`. Enums, like other structs, are `VALUETYPE`; strings and `object` are `CLASS`.
        element_kind: u8,
        /// Numbers classes so that each is followed by those derived from it. In an open program, 0 marks a
        /// descriptor that was made at run time; no list of supertypes holds one, and it has no list of its own.
        id: u32,
        flags: u32,
        /// Bit `i` is set when word `i` of the object, or of each array element, is a reference. With
        /// `WIDE_REFERENCES` it is instead the address of 32-bit numbers: a count, then that many word indexes.
        references: u64,
        /// The size of a variable of this type.
        value_size: u32,
        /// For `Nullable<T>`, where the value lies in it.
        nullable_value_offset: u16,
        /// How many virtual method slots follow.
        slot_count: u16,
        base: *mut Descriptor,
        /// What an array holds, a pointer points to, or an enum or `Nullable<T>` wraps.
        element: *mut Descriptor,
        /// Every other descriptor of the program that an object of this type can be cast to, ending with null.
        supertypes: *mut *mut Descriptor,
        /// The generic arguments, or a function pointer's result and parameters, ending with null; null when there are
        /// none.
        arguments: *mut *mut Descriptor,
        /// Null for arrays, pointers and function pointers.
        definition: *mut TypeDefinition,
    }

    /// What a generic definition shares with its instantiations. Text is UTF-8 and ends with a zero.
    TypeDefinition {
        name: *mut c_char,
        /// Empty for a nested type, as in metadata.
        namespace_name: *mut c_char,
        /// The assembly's display name, with version, culture and public key token.
        assembly_name: *mut c_char,
        /// The type over its own generic parameters.
        descriptor: *mut Descriptor,
        /// The enclosing type, or the owner of a generic parameter.
        declaring: *mut Descriptor,
        /// Null unless this is an enum.
        enum_members: *mut EnumMembers,
        /// ECMA-335's `TypeAttributes`; for a generic parameter, its position.
        attributes: u32,
    }

    /// In declaration order.
    EnumMembers {
        count: u32,
        /// The names, each ended by a zero.
        names: *mut c_char,
        /// Values of the underlying type.
        values: *mut c_void,
    }

    /// The state of one type's static constructor.
    ClassInitializer {
        /// 0 until the constructor has returned, then 1, stored with release ordering.
        done: u32,
        /// For the overlay's own use; starts as 0.
        state: u32,
        /// A managed `static void()`.
        run: *mut c_void,
        descriptor: *mut Descriptor,
    }
}

constants! {
    type_flags: u32 {
        /// An array or a string.
        HAS_COMPONENTS = 1,
        CONTAINS_REFERENCES = 1 << 1,
        WIDE_REFERENCES = 1 << 2,
        HAS_FINALIZER = 1 << 3,
        CRITICAL_FINALIZER = 1 << 4,
        VALUE_TYPE = 1 << 5,
        INTERFACE = 1 << 6,
        ENUM = 1 << 7,
        FLAGS_ENUM = 1 << 8,
        NULLABLE = 1 << 9,
        BYREF_LIKE = 1 << 10,
        DELEGATE = 1 << 11,
        /// A generic parameter, or a type that mentions one.
        OPEN = 1 << 12,
        /// Objects of exactly this type may exist, so its slots are filled.
        CONSTRUCTED = 1 << 13,
        /// Exactly `WeakReference` or `WeakReference<T>`, whose handle the collector frees in place of a finalizer.
        WEAK_REFERENCE = 1 << 16,
    }
}
