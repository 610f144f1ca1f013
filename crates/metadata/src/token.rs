//! References to rows.

use std::fmt;

use crate::Table;

/// A table number in the top byte and a row number, counted from 1, below it. Row 0 means "none".
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Token(pub u32);

impl Token {
    pub(crate) const MAXIMUM_ROW: u32 = 0x00FF_FFFF;

    #[inline]
    pub const fn new(table: Table, row: u32) -> Self {
        Self((table as u32) << 24 | row & Self::MAXIMUM_ROW)
    }

    /// `None` for a string token, or a table that does not exist.
    #[inline]
    pub fn table(self) -> Option<Table> {
        Table::from_number((self.0 >> 24) as u8)
    }

    #[inline]
    pub const fn is(self, table: Table) -> bool {
        self.0 >> 24 == table as u32
    }

    #[inline]
    pub const fn row(self) -> u32 {
        self.0 & Self::MAXIMUM_ROW
    }

    #[inline]
    pub const fn is_null(self) -> bool {
        self.row() == 0
    }

    #[inline]
    pub fn non_null(self) -> Option<Self> {
        (!self.is_null()).then_some(self)
    }
}

impl fmt::Display for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.table() {
            Some(table) => write!(f, "{table:?} row {}", self.row()),
            None => write!(f, "token {:#010x}", self.0),
        }
    }
}

impl fmt::Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
