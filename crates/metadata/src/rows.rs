//! Every table of ECMA-335 (II.22) and of the portable PDB format, declared once.
//!
//! A declaration gives the table's number, its layout and a struct for a decoded row. Columns that begin a run of
//! members are left as raw numbers; [`Metadata::fields`] and its siblings turn them into tokens.

use crate::schema::{CodedIndex, ColumnKind};
use crate::{Cause, Metadata, Place, Result, Token};

/// A decoded row of one table. See [`Metadata::get`].
pub trait Row<'a>: Sized {
    const TABLE: Table;

    fn read(metadata: &Metadata<'a>, token: Token) -> Result<Self>;
}

macro_rules! tables {
    ($($number:literal $table:ident $(<$life:lifetime>)? { $($column:ident: $kind:ident $(($of:ident))?),* })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Table { $($table = $number),* }

        impl Table {
            /// In the order in which they are stored.
            pub const ALL: &[Table] = &[$(Self::$table),*];

            #[inline]
            pub fn from_number(number: u8) -> Option<Self> {
                match number {
                    $($number => Some(Self::$table),)*
                    _ => None,
                }
            }

            pub(crate) const fn columns(self) -> &'static [(&'static str, ColumnKind)] {
                match self { $(Self::$table => &[$((stringify!($column), tables!(@kind $kind $($of)?))),*]),* }
            }
        }

        $(
            #[derive(Clone, Copy, Debug, PartialEq, Eq)]
            pub struct $table $(<$life>)? { $(pub $column: tables!(@type $kind)),* }

            impl<'a> Row<'a> for $table $(<$life>)? {
                const TABLE: Table = Table::$table;

                fn read(metadata: &Metadata<'a>, token: Token) -> Result<Self> {
                    let mut cells = metadata.tables.cells(Self::TABLE, token)?;
                    Ok(Self { $($column: tables!(@read metadata token (cells.take()) $kind $($of)?)),* })
                }
            }
        )*
    };

    (@kind Coded $index:ident) => { ColumnKind::Coded(CodedIndex::$index) };
    (@kind $kind:ident $($table:ident)?) => { ColumnKind::$kind $((Table::$table))? };

    (@type U16) => { u16 };
    (@type U32) => { u32 };
    (@type String) => { &'a str };
    (@type Blob) => { &'a [u8] };
    (@type Guid) => { [u8; 16] };
    (@type Index) => { Token };
    (@type List) => { u32 };
    (@type Coded) => { Token };

    (@read $metadata:ident $token:ident ($cell:expr) U16) => { $cell as u16 };
    (@read $metadata:ident $token:ident ($cell:expr) U32) => { $cell };
    (@read $metadata:ident $token:ident ($cell:expr) String) => { $metadata.heaps.string($cell)? };
    (@read $metadata:ident $token:ident ($cell:expr) Blob) => { $metadata.heaps.blob($cell)? };
    (@read $metadata:ident $token:ident ($cell:expr) Guid) => { $metadata.heaps.guid($cell)? };
    (@read $metadata:ident $token:ident ($cell:expr) List $table:ident) => { $cell };
    (@read $metadata:ident $token:ident ($cell:expr) Index $table:ident) => { index(Table::$table, $cell, $token)? };
    (@read $metadata:ident $token:ident ($cell:expr) Coded $of:ident) => { coded(CodedIndex::$of, $cell, $token)? };
}

#[inline]
pub(crate) fn index(table: Table, cell: u32, place: Token) -> Result<Token> {
    if cell > Token::MAXIMUM_ROW {
        return Err(Cause::invalid("row number", cell).at(Place::Row(place)));
    }
    Ok(Token::new(table, cell))
}

#[inline]
pub(crate) fn coded(kind: CodedIndex, cell: u32, place: Token) -> Result<Token> {
    kind.decode(cell).ok_or_else(|| Cause::invalid("coded index", cell).at(Place::Row(place)))
}

tables! {
    0x00 Module<'a> { generation: U16, name: String, version_id: Guid, edit_id: Guid, edit_base_id: Guid }
    0x01 TypeRef<'a> { scope: Coded(ResolutionScope), name: String, namespace: String }
    0x02 TypeDef<'a> {
        flags: U32, name: String, namespace: String, extends: Coded(TypeDefOrRef),
        field_list: List(Field), method_list: List(MethodDef)
    }
    0x03 FieldPtr { field: Index(Field) }
    0x04 Field<'a> { flags: U16, name: String, signature: Blob }
    0x05 MethodPtr { method: Index(MethodDef) }
    0x06 MethodDef<'a> { rva: U32, impl_flags: U16, flags: U16, name: String, signature: Blob, param_list: List(Param) }
    0x07 ParamPtr { param: Index(Param) }
    0x08 Param<'a> { flags: U16, sequence: U16, name: String }
    0x09 InterfaceImpl { class: Index(TypeDef), interface: Coded(TypeDefOrRef) }
    0x0A MemberRef<'a> { parent: Coded(MemberRefParent), name: String, signature: Blob }
    0x0B Constant<'a> { element_type: U16, parent: Coded(HasConstant), value: Blob }
    0x0C CustomAttribute<'a> { parent: Coded(HasCustomAttribute), constructor: Coded(CustomAttributeType), value: Blob }
    0x0D FieldMarshal<'a> { parent: Coded(HasFieldMarshal), native_type: Blob }
    0x0E DeclSecurity<'a> { action: U16, parent: Coded(HasDeclSecurity), permission_set: Blob }
    0x0F ClassLayout { packing_size: U16, class_size: U32, parent: Index(TypeDef) }
    0x10 FieldLayout { offset: U32, field: Index(Field) }
    0x11 StandAloneSig<'a> { signature: Blob }
    0x12 EventMap { parent: Index(TypeDef), event_list: List(Event) }
    0x13 EventPtr { event: Index(Event) }
    0x14 Event<'a> { flags: U16, name: String, event_type: Coded(TypeDefOrRef) }
    0x15 PropertyMap { parent: Index(TypeDef), property_list: List(Property) }
    0x16 PropertyPtr { property: Index(Property) }
    0x17 Property<'a> { flags: U16, name: String, signature: Blob }
    0x18 MethodSemantics { semantics: U16, method: Index(MethodDef), association: Coded(HasSemantics) }
    0x19 MethodImpl { class: Index(TypeDef), body: Coded(MethodDefOrRef), declaration: Coded(MethodDefOrRef) }
    0x1A ModuleRef<'a> { name: String }
    0x1B TypeSpec<'a> { signature: Blob }
    0x1C ImplMap<'a> { flags: U16, member: Coded(MemberForwarded), import_name: String, import_scope: Index(ModuleRef) }
    0x1D FieldRva { rva: U32, field: Index(Field) }
    0x1E EncLog { token: U32, function: U32 }
    0x1F EncMap { token: U32 }
    0x20 Assembly<'a> {
        hash_algorithm: U32, major: U16, minor: U16, build: U16, revision: U16, flags: U32,
        public_key: Blob, name: String, culture: String
    }
    0x21 AssemblyProcessor { processor: U32 }
    0x22 AssemblyOs { platform: U32, major: U32, minor: U32 }
    0x23 AssemblyRef<'a> {
        major: U16, minor: U16, build: U16, revision: U16, flags: U32,
        public_key_or_token: Blob, name: String, culture: String, hash: Blob
    }
    0x24 AssemblyRefProcessor { processor: U32, assembly: Index(AssemblyRef) }
    0x25 AssemblyRefOs { platform: U32, major: U32, minor: U32, assembly: Index(AssemblyRef) }
    0x26 File<'a> { flags: U32, name: String, hash: Blob }
    0x27 ExportedType<'a> {
        flags: U32, type_def_hint: U32, name: String, namespace: String, implementation: Coded(Implementation)
    }
    0x28 ManifestResource<'a> { offset: U32, flags: U32, name: String, implementation: Coded(Implementation) }
    0x29 NestedClass { nested: Index(TypeDef), enclosing: Index(TypeDef) }
    0x2A GenericParam<'a> { number: U16, flags: U16, owner: Coded(TypeOrMethodDef), name: String }
    0x2B MethodSpec<'a> { method: Coded(MethodDefOrRef), instantiation: Blob }
    0x2C GenericParamConstraint { owner: Index(GenericParam), constraint: Coded(TypeDefOrRef) }

    0x30 Document<'a> { name: Blob, hash_algorithm: Guid, hash: Blob, language: Guid }
    0x31 MethodDebugInformation<'a> { document: Index(Document), sequence_points: Blob }
    0x32 LocalScope {
        method: Index(MethodDef), import_scope: Index(ImportScope), variable_list: List(LocalVariable),
        constant_list: List(LocalConstant), start_offset: U32, length: U32
    }
    0x33 LocalVariable<'a> { flags: U16, index: U16, name: String }
    0x34 LocalConstant<'a> { name: String, signature: Blob }
    0x35 ImportScope<'a> { parent: Index(ImportScope), imports: Blob }
    0x36 StateMachineMethod { move_next: Index(MethodDef), kickoff: Index(MethodDef) }
    0x37 CustomDebugInformation<'a> { parent: Coded(HasCustomDebugInformation), kind: Guid, value: Blob }
}
