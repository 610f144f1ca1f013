//! The table stream (II.24.2.6): where each table lies, how wide its columns are, and raw access to its cells.

use std::ops::Range;

use crate::schema::{Column, ColumnKind};
use crate::{Cause, Growing, Place, Reader, Result, Table, Token};

const TABLE_SLOTS: usize = 64;
const MAXIMUM_COLUMNS: usize = 9;

const WIDE_STRINGS: u8 = 0x01;
const WIDE_GUIDS: u8 = 0x02;
const WIDE_BLOBS: u8 = 0x04;
/// Four more bytes follow the row counts. Only the uncompressed layout has them.
const EXTRA_DATA: u8 = 0x40;

pub(crate) type RowCounts = [u32; TABLE_SLOTS];

pub(crate) struct Tables<'a> {
    tables: [StoredTable<'a>; TABLE_SLOTS],
    sorted: u64,
    /// When present, it holds the rows, and `tables` only their layout.
    growing: Option<&'a Growing>,
}

#[derive(Clone, Copy, Default)]
struct StoredTable<'a> {
    /// Exactly `rows * row_size` bytes.
    bytes: &'a [u8],
    rows: u32,
    row_size: usize,
    /// Column `n` occupies `boundaries[n]..boundaries[n + 1]` of a row.
    boundaries: [u8; MAXIMUM_COLUMNS + 1],
}

/// The cells of one row, from left to right.
pub(crate) struct Cells<'t, 'a> {
    table: &'t StoredTable<'a>,
    row: &'a [u8],
    column: usize,
}

impl<'a> Tables<'a> {
    /// `external` has the row counts of the assembly that a PDB describes: they decide the width of its indexes.
    pub fn parse(stream: &'a [u8], external: &RowCounts) -> Result<Self> {
        let mut reader = Reader::new(stream, "the table stream").at(6);
        let [heap_flags, _reserved] = reader.array()?;
        let present = reader.u64()?;
        let sorted = reader.u64()?;
        let counts = read_row_counts(&mut reader, present)?;
        if heap_flags & EXTRA_DATA != 0 {
            reader.u32()?;
        }

        let indexed_counts = std::array::from_fn(|slot| counts[slot].max(external[slot]));
        let mut tables = [StoredTable::default(); TABLE_SLOTS];
        for &table in Table::ALL {
            let stored = &mut tables[table as usize];
            for (index, &(_, kind)) in table.columns().iter().enumerate() {
                stored.row_size += if is_wide(kind, heap_flags, &indexed_counts) { 4 } else { 2 };
                stored.boundaries[index + 1] = stored.row_size as u8;
            }
            stored.rows = counts[table as usize];
            stored.bytes = reader.bytes(stored.rows as usize * stored.row_size)?;
        }
        Ok(Self { tables, sorted, growing: None })
    }

    pub fn over(growing: &'a Growing) -> Self {
        let boundaries = std::array::from_fn(|column| (column * size_of::<u32>()) as u8);
        Self { tables: [StoredTable { boundaries, ..StoredTable::default() }; _], sorted: 0, growing: Some(growing) }
    }

    #[inline]
    pub fn row_count(&self, table: Table) -> u32 {
        self.growing.map_or(self.tables[table as usize].rows, |growing| growing.row_count(table))
    }

    #[inline]
    pub fn cells(&self, table: Table, token: Token) -> Result<Cells<'_, 'a>> {
        Ok(Cells { table: &self.tables[table as usize], row: self.row(table, token)?, column: 0 })
    }

    pub fn cell(&self, column: Column, token: Token) -> Result<u32> {
        self.cell_bytes(column, token).map(number)
    }

    /// The cell as it lies in the file.
    pub fn cell_bytes(&self, column: Column, token: Token) -> Result<&'a [u8]> {
        Ok(self.tables[column.table as usize].cell_in(self.row(column.table, token)?, column.index))
    }

    /// The rows whose `column` refers to `target`: by binary search when the table is declared sorted, which is always
    /// by the column that this is asked about.
    pub fn rows_referring_to(&self, column: Column, target: Token) -> impl Iterator<Item = Token> + use<'_, 'a> {
        let table = &self.tables[column.table as usize];
        let key = match column.kind() {
            ColumnKind::Coded(coded) => coded.encode(target),
            ColumnKind::Index(indexed) if target.is(indexed) => Some(target.row()),
            _ => None,
        };
        let is_sorted = self.sorted >> column.table as u8 & 1 != 0;
        let first = match key {
            None => table.rows + 1,
            Some(key) if is_sorted => table.partition_point(column.index, |cell| cell < key),
            Some(_) => 1,
        };
        let matches = move |&row: &u32| Some(table.cell(row, column.index)) == key;
        let grown = self.growing.zip(key).map(|(growing, key)| growing.rows_holding(column, key));
        (first..table.rows + 1)
            .take_while(move |row| !is_sorted || matches(row))
            .filter(matches)
            .map(move |row| Token::new(column.table, row))
            .chain(grown.unwrap_or_default())
    }

    /// The members of `owner`, given the column that begins its run of them.
    pub fn run(&self, column: Column, owner: Token) -> Result<impl ExactSizeIterator<Item = Token> + use<'_, 'a>> {
        let (members, order) = self.members(column);
        let grown = self.growing.map(|growing| growing.members(members, owner));
        let positions = match &grown {
            Some(grown) => 0..grown.len() as u32,
            None => self.positions(column, owner, order.map_or(self.row_count(members), |order| order.rows))?,
        };
        Ok(positions.map(move |position| match &grown {
            Some(grown) => grown[position as usize],
            None => Token::new(members, order.map_or(position, |order| order.cell(position, 0))),
        }))
    }

    /// The row whose run includes `member`.
    pub fn owner(&self, column: Column, member: Token) -> Result<Token> {
        let (members, order) = self.members(column);
        self.row(members, member)?;
        if let Some(owner) = self.growing.and_then(|growing| growing.owner(member)) {
            return Ok(owner);
        }
        let position = match order {
            None => Some(member.row()),
            Some(order) => (1..=order.rows).find(|&position| order.cell(position, 0) == member.row()),
        };
        let owners = &self.tables[column.table as usize];
        position
            .map(|position| owners.partition_point(column.index, |start| start <= position) - 1)
            .and_then(|row| Token::new(column.table, row).non_null())
            .ok_or(Cause::Missing("owner for the member").at(Place::Row(member)))
    }

    fn positions(&self, column: Column, owner: Token, member_count: u32) -> Result<Range<u32>> {
        let owners = &self.tables[column.table as usize];
        let limit = member_count + 1;
        let start = self.cell(column, owner)?;
        let end = if owner.row() < owners.rows { owners.cell(owner.row() + 1, column.index) } else { limit };
        match start {
            0 => Ok(0..0),
            _ if start <= end && end <= limit => Ok(start..end),
            _ => Err(Cause::invalid("run of members starting at", start).at(Place::Row(owner))),
        }
    }

    /// The table that a list column leads to, and the one that the uncompressed layout may put between them so as to
    /// keep members out of order.
    fn members(&self, column: Column) -> (Table, Option<&StoredTable<'a>>) {
        let ColumnKind::List(members) = column.kind() else { unreachable!("only list columns begin runs") };
        let order = match members {
            Table::Field => Table::FieldPtr,
            Table::MethodDef => Table::MethodPtr,
            Table::Param => Table::ParamPtr,
            Table::Event => Table::EventPtr,
            Table::Property => Table::PropertyPtr,
            _ => return (members, None),
        };
        (members, Some(&self.tables[order as usize]).filter(|order| order.rows > 0))
    }

    #[inline]
    fn row(&self, table: Table, token: Token) -> Result<&'a [u8]> {
        let stored = &self.tables[table as usize];
        if token.is(table) && (1..=stored.rows).contains(&token.row()) {
            return Ok(stored.row(token.row()));
        }
        let grown = self.growing.and_then(|growing| growing.row(table, token));
        grown.ok_or_else(|| Cause::NoSuchRow(table).at(Place::Row(token)))
    }
}

impl<'a> StoredTable<'a> {
    /// `row` must be in `1..=self.rows`.
    #[inline]
    fn row(&self, row: u32) -> &'a [u8] {
        &self.bytes[(row as usize - 1) * self.row_size..]
    }

    #[inline]
    fn cell_in(&self, row: &'a [u8], column: usize) -> &'a [u8] {
        &row[self.boundaries[column].into()..self.boundaries[column + 1].into()]
    }

    #[inline]
    fn cell(&self, row: u32, column: usize) -> u32 {
        number(self.cell_in(self.row(row), column))
    }

    /// The first row whose cell is not `before` the one sought, or one past the last row.
    fn partition_point(&self, column: usize, before: impl Fn(u32) -> bool) -> u32 {
        let (start, width) =
            (usize::from(self.boundaries[column]), self.boundaries[column + 1] - self.boundaries[column]);
        let search = |width: usize| {
            let (mut low, mut high) = (0, self.rows as usize);
            while low < high {
                let middle = low.midpoint(high);
                if before(number(&self.bytes[middle * self.row_size + start..][..width])) {
                    low = middle + 1
                } else {
                    high = middle
                }
            }
            low as u32 + 1
        };
        // Each width gets a loop of its own.
        if width == 2 { search(2) } else { search(4) }
    }
}

impl Cells<'_, '_> {
    #[inline]
    pub fn take(&mut self) -> u32 {
        self.column += 1;
        number(self.table.cell_in(self.row, self.column - 1))
    }
}

#[inline]
fn number(cell: &[u8]) -> u32 {
    match *cell {
        [a, b] => u16::from_le_bytes([a, b]).into(),
        [a, b, c, d] => u32::from_le_bytes([a, b, c, d]),
        _ => unreachable!("a cell has two or four bytes"),
    }
}

/// One count for each bit of `present`.
pub(crate) fn read_row_counts(reader: &mut Reader, present: u64) -> Result<RowCounts> {
    let mut counts = [0; TABLE_SLOTS];
    for number in (0..TABLE_SLOTS as u8).filter(|number| present >> number & 1 != 0) {
        Table::from_number(number).ok_or_else(|| reader.invalid("table number", number))?;
        let count = reader.u32()?;
        if count > Token::MAXIMUM_ROW {
            return Err(reader.invalid("row count", count));
        }
        counts[usize::from(number)] = count;
    }
    Ok(counts)
}

fn is_wide(kind: ColumnKind, heap_flags: u8, counts: &RowCounts) -> bool {
    let overflows = |table: Table, tag_bits: u32| counts[table as usize] >= 1 << (16 - tag_bits);
    match kind {
        ColumnKind::U16 => false,
        ColumnKind::U32 => true,
        ColumnKind::String => heap_flags & WIDE_STRINGS != 0,
        ColumnKind::Guid => heap_flags & WIDE_GUIDS != 0,
        ColumnKind::Blob => heap_flags & WIDE_BLOBS != 0,
        ColumnKind::Index(table) | ColumnKind::List(table) => overflows(table, 0),
        ColumnKind::Coded(coded) => coded.tables().iter().flatten().any(|&table| overflows(table, coded.tag_bits())),
    }
}
