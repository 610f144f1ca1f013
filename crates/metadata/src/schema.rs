//! The kinds of column that tables are made of, coded indexes among them (II.24.2.6).

use crate::{Table, Token};

#[derive(Clone, Copy)]
pub(crate) enum ColumnKind {
    U16,
    U32,
    String,
    Blob,
    Guid,
    Index(Table),
    /// The first of a run of rows, which ends where the next row's run begins.
    List(Table),
    Coded(CodedIndex),
}

/// One column of one table. Made by [`column!`].
#[derive(Clone, Copy)]
pub(crate) struct Column {
    pub table: Table,
    pub index: usize,
}

impl Column {
    pub const fn named(table: Table, name: &str) -> Self {
        let mut index = 0;
        while !table.columns()[index].0.eq_ignore_ascii_case(name) {
            index += 1;
        }
        Self { table, index }
    }

    pub fn kind(self) -> ColumnKind {
        self.table.columns()[self.index].1
    }
}

/// `column!(TypeDef.flags)`, looked up at compile time.
macro_rules! column {
    ($table:ident.$name:ident) => {
        const { $crate::schema::Column::named($crate::Table::$table, stringify!($name)) }
    };
}
pub(crate) use column;

macro_rules! coded_indexes {
    ($($name:ident [$($table:tt)*])*) => {
        /// A reference into one of several tables, which its low bits choose between.
        #[derive(Clone, Copy)]
        pub(crate) enum CodedIndex { $($name),* }

        impl CodedIndex {
            /// The table for each tag.
            #[inline]
            pub const fn tables(self) -> &'static [Option<Table>] {
                match self { $(Self::$name => &[$(coded_indexes!(@tag $table)),*]),* }
            }
        }
    };
    (@tag _) => { None };
    (@tag $table:ident) => { Some(Table::$table) };
}

coded_indexes! {
    TypeDefOrRef [TypeDef TypeRef TypeSpec]
    HasConstant [Field Param Property]
    HasCustomAttribute [
        MethodDef Field TypeRef TypeDef Param InterfaceImpl MemberRef Module DeclSecurity Property Event StandAloneSig
        ModuleRef TypeSpec Assembly AssemblyRef File ExportedType ManifestResource GenericParam GenericParamConstraint
        MethodSpec
    ]
    HasFieldMarshal [Field Param]
    HasDeclSecurity [TypeDef MethodDef Assembly]
    MemberRefParent [TypeDef TypeRef ModuleRef MethodDef TypeSpec]
    HasSemantics [Event Property]
    MethodDefOrRef [MethodDef MemberRef]
    MemberForwarded [Field MethodDef]
    Implementation [File AssemblyRef ExportedType]
    CustomAttributeType [_ _ MethodDef MemberRef _]
    ResolutionScope [Module ModuleRef AssemblyRef TypeRef]
    TypeOrMethodDef [TypeDef MethodDef]
    HasCustomDebugInformation [
        MethodDef Field TypeRef TypeDef Param InterfaceImpl MemberRef Module DeclSecurity Property Event StandAloneSig
        ModuleRef TypeSpec Assembly AssemblyRef File ExportedType ManifestResource GenericParam GenericParamConstraint
        MethodSpec Document LocalScope LocalVariable LocalConstant ImportScope
    ]
}

impl CodedIndex {
    #[inline]
    pub const fn tag_bits(self) -> u32 {
        self.tables().len().next_power_of_two().trailing_zeros()
    }

    #[inline]
    pub fn decode(self, value: u32) -> Option<Token> {
        let row = value >> self.tag_bits();
        let table = (*self.tables().get((value & ((1 << self.tag_bits()) - 1)) as usize)?)?;
        (row <= Token::MAXIMUM_ROW).then(|| Token::new(table, row))
    }

    pub fn encode(self, token: Token) -> Option<u32> {
        let tag = self.tables().iter().position(|table| table.is_some_and(|table| token.is(table)))?;
        Some(token.row() << self.tag_bits() | tag as u32)
    }
}
