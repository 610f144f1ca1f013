//! Access to the tables by token and column name, for a caller that learns what it wants only at run time.

use crate::rows::NestedClass;
use crate::schema::{Column, ColumnKind, column};
use crate::{Cause, Metadata, Place, Result, Table, Token};

/// What one column of one row holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cell<'a> {
    Number(u32),
    Token(Token),
    /// Unless it is empty, a zero follows it in the file.
    Text(&'a str),
    /// A blob, or a GUID.
    Bytes(&'a [u8]),
}

impl<'a> Metadata<'a> {
    /// `column` is the name of a field of the table's [row](crate::rows).
    pub fn cell(&self, token: Token, column: &[u8]) -> Result<Cell<'a>> {
        let found = token.table().and_then(|table| {
            Some(Column { table, index: table.columns().iter().position(|(name, _)| name.as_bytes() == column)? })
        });
        let column = found.ok_or(Cause::Missing("such column").at(Place::Row(token)))?;
        let value = self.tables.cell(column, token)?;
        Ok(match column.kind() {
            ColumnKind::U16 | ColumnKind::U32 | ColumnKind::List(_) => Cell::Number(value),
            ColumnKind::String => Cell::Text(self.heaps.string(value)?),
            ColumnKind::Blob => Cell::Bytes(self.heaps.blob(value)?),
            ColumnKind::Guid => Cell::Bytes(self.heaps.guid_bytes(value)?),
            ColumnKind::Index(table) => Cell::Token(crate::rows::index(table, value, token)?),
            ColumnKind::Coded(kind) => Cell::Token(crate::rows::coded(kind, value, token)?),
        })
    }

    /// The rows of `table` that belong to `parent`. A table that belongs to the whole module gives all of its rows.
    pub fn children(&self, table: Table, parent: Token) -> Result<Vec<Token>> {
        Ok(match (table, parent_column(table)) {
            (_, Some(column)) => self.tables.rows_referring_to(column, parent).collect(),
            (Table::Field, _) => self.fields(parent)?.collect(),
            (Table::MethodDef, _) => self.methods(parent)?.collect(),
            (Table::Param, _) => self.params(parent)?.collect(),
            (Table::Property, _) => self.properties(parent)?,
            (Table::Event, _) => self.events(parent)?,
            (Table::TypeDef, _) => {
                let rows: Vec<(Token, NestedClass)> = self.rows().collect::<Result<_>>()?;
                rows.iter().filter(|(_, row)| row.enclosing == parent).map(|(_, row)| row.nested).collect()
            }
            _ => self.tokens(table).collect(),
        })
    }

    /// What a row belongs to. For a type that is not nested, the token is null.
    pub fn parent(&self, token: Token) -> Result<Token> {
        let mapped = |list, column| self.token_in(column, self.tables.owner(list, token)?);
        match token.table() {
            Some(Table::TypeDef) => Ok(self.enclosing_type(token)?.unwrap_or(Token::new(Table::TypeDef, 0))),
            Some(Table::Field) => self.field_owner(token),
            Some(Table::MethodDef) => self.method_owner(token),
            Some(Table::Param) => self.tables.owner(column!(MethodDef.param_list), token),
            Some(Table::Property) => mapped(column!(PropertyMap.property_list), column!(PropertyMap.parent)),
            Some(Table::Event) => mapped(column!(EventMap.event_list), column!(EventMap.parent)),
            Some(Table::MemberRef) => self.token_in(column!(MemberRef.parent), token),
            Some(Table::MethodSpec) => self.token_in(column!(MethodSpec.method), token),
            table => match table.and_then(parent_column) {
                Some(column) => self.token_in(column, token),
                None => Err(Cause::Missing("parent for the row").at(Place::Row(token))),
            },
        }
    }

    fn token_in(&self, column: Column, row: Token) -> Result<Token> {
        let value = self.tables.cell(column, row)?;
        match column.kind() {
            ColumnKind::Index(table) => crate::rows::index(table, value, row),
            ColumnKind::Coded(kind) => crate::rows::coded(kind, value, row),
            _ => unreachable!("only a column of tokens names a parent"),
        }
    }
}

/// For each table that is sorted by what its rows describe.
fn parent_column(table: Table) -> Option<Column> {
    Some(match table {
        Table::InterfaceImpl => column!(InterfaceImpl.class),
        Table::Constant => column!(Constant.parent),
        Table::CustomAttribute => column!(CustomAttribute.parent),
        Table::FieldMarshal => column!(FieldMarshal.parent),
        Table::ClassLayout => column!(ClassLayout.parent),
        Table::FieldLayout => column!(FieldLayout.field),
        Table::MethodSemantics => column!(MethodSemantics.association),
        Table::MethodImpl => column!(MethodImpl.class),
        Table::ImplMap => column!(ImplMap.member),
        Table::GenericParam => column!(GenericParam.owner),
        Table::GenericParamConstraint => column!(GenericParamConstraint.owner),
        _ => return None,
    })
}
