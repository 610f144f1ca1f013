//! The tables and heaps of a module that a running program builds, and reads while it does.
//!
//! What is handed out is never freed. Members need not be added in runs, nor rows in order: indexes stand in for both.

use std::collections::HashMap;
use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use crate::encode::push_compressed;
use crate::schema::{Column, ColumnKind, column};
use crate::{Cause, Place, Result, Table, Token};

/// Method bodies are aligned, and their address 0 means none.
const ADDRESS_STEP: u32 = 4;

#[derive(Default)]
pub struct Growing(RwLock<Contents>);

#[derive(Default)]
struct Contents {
    /// Each cell takes four bytes.
    rows: HashMap<Table, Vec<&'static [u8]>>,
    references: HashMap<(Table, &'static [u8]), Token>,
    /// By table, column and the cell's value.
    referrers: HashMap<(Table, usize, u32), Vec<Token>>,
    members: HashMap<(Table, Token), Vec<Token>>,
    owners: HashMap<Token, Token>,
    /// The entries of all heaps, each as a file would hold it. They are numbered from 1.
    entries: Vec<&'static [u8]>,
    entry_numbers: HashMap<&'static [u8], u32>,
}

/// Writing. A cell is a number, a token, or what an `add_` method gave for its text or bytes.
impl Growing {
    /// `owner` is the row whose run of members this one joins, or null.
    ///
    /// A reference that the module already holds is not added again, and a row of which its parent has at most one takes
    /// the place of the earlier.
    pub fn add_row(&self, table: Table, owner: Token, cells: &[u32]) -> Result<Token> {
        let columns = table.columns();
        if cells.len() != columns.len() {
            return Err(Cause::invalid("number of cells", cells.len() as u64).at(Place::Row(Token::new(table, 0))));
        }
        let cells = columns.iter().zip(cells).map(|(&(_, kind), &cell)| encode_cell(kind, cell));
        let cells: Vec<u32> = cells.collect::<Result<_>>()?;
        let bytes: Vec<u8> = cells.iter().flat_map(|cell| cell.to_le_bytes()).collect();

        let mut guard = self.write();
        let contents = &mut *guard;
        if let Some(&known) = contents.references.get(&(table, &bytes[..])) {
            return Ok(known);
        }
        let rows = contents.rows.entry(table).or_default();
        let earlier = sole_parent(table).and_then(|at| contents.referrers.get(&(table, at.index, cells[at.index])));
        if let Some(&earlier) = earlier.and_then(|rows| rows.first()) {
            rows[earlier.row() as usize - 1] = bytes.leak();
            return Ok(earlier);
        }
        if rows.len() >= Token::MAXIMUM_ROW as usize {
            return Err(Cause::invalid("row count", rows.len() as u64).at(Place::Row(Token::new(table, 0))));
        }
        let bytes = &*bytes.leak();
        rows.push(bytes);
        let token = Token::new(table, rows.len() as u32);
        if is_reference(table) {
            contents.references.insert((table, bytes), token);
        }
        for (index, &(_, kind)) in columns.iter().enumerate() {
            if matches!(kind, ColumnKind::Index(_) | ColumnKind::Coded(_)) {
                contents.referrers.entry((table, index, cells[index])).or_default().push(token);
            }
        }
        if !owner.is_null() {
            contents.members.entry((table, owner)).or_default().push(token);
            contents.owners.insert(token, owner);
        }
        Ok(token)
    }

    /// `column` is the name of a field of the table's [row](crate::rows), and not one that rows are found by.
    pub fn set_cell(&self, token: Token, column: &[u8], cell: u32) -> Result<()> {
        let missing = || Cause::Missing("such cell").at(Place::Row(token));
        let table = token.table().ok_or_else(missing)?;
        let index = table.columns().iter().position(|(name, _)| name.as_bytes() == column).ok_or_else(missing)?;
        let cell = encode_cell(table.columns()[index].1, cell)?;
        let mut contents = self.write();
        let row = contents.rows.get_mut(&table).and_then(|rows| rows.get_mut(token.row().checked_sub(1)? as usize));
        let row = row.ok_or_else(missing)?;
        let mut bytes = row.to_vec();
        bytes.as_chunks_mut().0[index] = cell.to_le_bytes();
        *row = bytes.leak();
        Ok(())
    }

    pub fn add_text(&self, text: &str) -> u32 {
        self.add_entry([text.as_bytes(), &[0]].concat())
    }

    /// Also for the UTF-16 text of an `ldstr`, whose token has the result for its row.
    pub fn add_blob(&self, bytes: &[u8]) -> u32 {
        let mut entry = Vec::with_capacity(bytes.len() + size_of::<u32>());
        push_compressed(&mut entry, bytes.len() as u32);
        entry.extend_from_slice(bytes);
        self.add_entry(entry)
    }

    pub fn add_guid(&self, guid: [u8; 16]) -> u32 {
        self.add_entry(guid.into())
    }

    /// Gives an address to a method's body or a field's initial data.
    pub fn add_data(&self, bytes: &[u8]) -> u32 {
        self.add_entry(bytes.into()) * ADDRESS_STEP
    }

    fn add_entry(&self, entry: Vec<u8>) -> u32 {
        let mut contents = self.write();
        if let Some(&number) = contents.entry_numbers.get(&entry[..]) {
            return number;
        }
        let entry = &*entry.leak();
        contents.entries.push(entry);
        let number = contents.entries.len() as u32;
        contents.entry_numbers.insert(entry, number);
        number
    }

    fn write(&self) -> RwLockWriteGuard<'_, Contents> {
        self.0.write().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Reading, on behalf of [`crate::Metadata`].
impl Growing {
    pub(crate) fn row_count(&self, table: Table) -> u32 {
        self.read().rows.get(&table).map_or(0, |rows| rows.len() as u32)
    }

    pub(crate) fn row(&self, table: Table, token: Token) -> Option<&'static [u8]> {
        let index = token.row().checked_sub(1).filter(|_| token.is(table))?;
        self.read().rows.get(&table)?.get(index as usize).copied()
    }

    pub(crate) fn rows_holding(&self, column: Column, cell: u32) -> Vec<Token> {
        self.read().referrers.get(&(column.table, column.index, cell)).cloned().unwrap_or_default()
    }

    pub(crate) fn members(&self, table: Table, owner: Token) -> Vec<Token> {
        self.read().members.get(&(table, owner)).cloned().unwrap_or_default()
    }

    pub(crate) fn owner(&self, member: Token) -> Option<Token> {
        self.read().owners.get(&member).copied()
    }

    /// Empty when there is no such entry.
    pub(crate) fn entry(&self, number: u32) -> &'static [u8] {
        self.read().entries.get((number as usize).wrapping_sub(1)).copied().unwrap_or_default()
    }

    pub(crate) fn data(&self, address: u32) -> &'static [u8] {
        self.entry(address / ADDRESS_STEP)
    }

    fn read(&self) -> RwLockReadGuard<'_, Contents> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }
}

fn encode_cell(kind: ColumnKind, cell: u32) -> Result<u32> {
    let token = Token(cell);
    let encoded = match kind {
        ColumnKind::Index(_) | ColumnKind::Coded(_) if token.is_null() => Some(0),
        ColumnKind::Index(table) => token.is(table).then(|| token.row()),
        ColumnKind::Coded(coded) => coded.encode(token),
        ColumnKind::U16 => Some(cell & u32::from(u16::MAX)),
        _ => Some(cell),
    };
    encoded.ok_or_else(|| Cause::invalid("kind of token", cell).at(Place::File))
}

/// Whether two equal rows of `table` mean the same.
fn is_reference(table: Table) -> bool {
    use Table::*;
    matches!(
        table,
        TypeRef
            | TypeSpec
            | MemberRef
            | MethodSpec
            | StandAloneSig
            | ModuleRef
            | InterfaceImpl
            | PropertyMap
            | EventMap
    )
}

/// For a table that has at most one row for each parent, the column that names the parent.
fn sole_parent(table: Table) -> Option<Column> {
    Some(match table {
        Table::Constant => column!(Constant.parent),
        Table::FieldMarshal => column!(FieldMarshal.parent),
        Table::ClassLayout => column!(ClassLayout.parent),
        Table::FieldLayout => column!(FieldLayout.field),
        Table::FieldRva => column!(FieldRva.field),
        Table::ImplMap => column!(ImplMap.member),
        _ => return None,
    })
}
