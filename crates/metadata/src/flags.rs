//! The bits of the tables' flag columns (II.23.1), with those that .NET has added since.

/// `TypeDef::flags` and `ExportedType::flags`.
pub mod type_def {
    pub const VISIBILITY_MASK: u32 = 0x7;
    pub const PUBLIC: u32 = 0x1;
    /// This visibility and all greater ones belong to nested types.
    pub const NESTED_PUBLIC: u32 = 0x2;
    pub const NESTED_PRIVATE: u32 = 0x3;
    pub const NESTED_FAMILY: u32 = 0x4;
    pub const NESTED_FAMILY_AND_ASSEMBLY: u32 = 0x6;
    pub const NESTED_FAMILY_OR_ASSEMBLY: u32 = 0x7;
    pub const LAYOUT_MASK: u32 = 0x18;
    pub const AUTO_LAYOUT: u32 = 0x0;
    pub const SEQUENTIAL_LAYOUT: u32 = 0x8;
    pub const EXPLICIT_LAYOUT: u32 = 0x10;
    pub const INTERFACE: u32 = 0x20;
    pub const ABSTRACT: u32 = 0x80;
    pub const SEALED: u32 = 0x100;
    pub const BEFORE_FIELD_INIT: u32 = 0x10_0000;
}

/// The access level in `Field::flags` and `MethodDef::flags`.
pub mod access {
    pub const MASK: u16 = 0x7;
    pub const PRIVATE: u16 = 0x1;
    pub const FAMILY_AND_ASSEMBLY: u16 = 0x2;
    pub const ASSEMBLY: u16 = 0x3;
    pub const FAMILY: u16 = 0x4;
    pub const FAMILY_OR_ASSEMBLY: u16 = 0x5;
    pub const PUBLIC: u16 = 0x6;
}

/// `Field::flags`.
pub mod field {
    pub const STATIC: u16 = 0x10;
    pub const INIT_ONLY: u16 = 0x20;
    pub const LITERAL: u16 = 0x40;
    pub const HAS_RVA: u16 = 0x100;
}

/// `MethodDef::flags`.
pub mod method {
    pub const STATIC: u16 = 0x10;
    pub const FINAL: u16 = 0x20;
    pub const VIRTUAL: u16 = 0x40;
    pub const NEW_SLOT: u16 = 0x100;
    pub const ABSTRACT: u16 = 0x400;
    pub const SPECIAL_NAME: u16 = 0x800;
    pub const RUNTIME_SPECIAL_NAME: u16 = 0x1000;
    pub const PINVOKE: u16 = 0x2000;
    pub const REQUIRE_SECURITY_OBJECT: u16 = 0x8000;
}

/// `MethodDef::impl_flags`.
pub mod method_impl {
    pub const CODE_TYPE_MASK: u16 = 0x3;
    pub const IL: u16 = 0x0;
    pub const RUNTIME: u16 = 0x3;
    pub const NO_INLINING: u16 = 0x8;
    pub const SYNCHRONIZED: u16 = 0x20;
    pub const PRESERVE_SIG: u16 = 0x80;
    pub const AGGRESSIVE_INLINING: u16 = 0x100;
    pub const INTERNAL_CALL: u16 = 0x1000;
    pub const ASYNC: u16 = 0x2000;
}

/// `MethodSemantics::semantics`.
pub mod method_semantics {
    pub const ADD: u16 = 0x8;
}

/// `GenericParam::flags`.
pub mod generic_param {
    pub const COVARIANT: u16 = 0x1;
    pub const CONTRAVARIANT: u16 = 0x2;
    pub const REFERENCE_TYPE: u16 = 0x4;
    /// Any value type but `Nullable<T>`.
    pub const VALUE_TYPE: u16 = 0x8;
    pub const DEFAULT_CONSTRUCTOR: u16 = 0x10;
    pub const ALLOWS_BYREF_LIKE: u16 = 0x20;
}

/// `ImplMap::flags`.
pub mod impl_map {
    pub const SETS_LAST_ERROR: u16 = 0x40;
}

/// `Assembly::flags` and `AssemblyRef::flags`.
pub mod assembly {
    /// The reference holds a whole public key, not its token.
    pub const PUBLIC_KEY: u32 = 0x1;
}
