//! What can be wrong with a file, and where.

use std::fmt;

use crate::{Table, Token};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub cause: Cause,
    pub place: Place,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The data ends before the structure does.
    Truncated,
    /// The file is not a well-formed PE file.
    NotPortableExecutable(object::Error),
    /// A required part is absent.
    Missing(&'static str),
    /// A value that the format does not allow, or that refers to nothing.
    Invalid {
        what: &'static str,
        value: u64,
    },
    /// A token that is not a row of the table that it should belong to.
    NoSuchRow(Table),
    NotUtf8,
    TooDeep,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    File,
    /// A byte offset within a named structure, such as "the #Blob heap" or "a method's IL".
    Within {
        structure: &'static str,
        offset: usize,
    },
    Row(Token),
}

impl Cause {
    pub(crate) fn invalid(what: &'static str, value: impl Into<u64>) -> Self {
        Self::Invalid { what, value: value.into() }
    }

    pub(crate) fn at(self, place: Place) -> Error {
        Error { cause: self, place }
    }
}

impl From<object::Error> for Error {
    fn from(error: object::Error) -> Self {
        Cause::NotPortableExecutable(error).at(Place::File)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.cause {
            Cause::Truncated => write!(f, "the data ends too early")?,
            Cause::NotPortableExecutable(error) => write!(f, "not a .NET assembly: {error}")?,
            Cause::Missing(part) => write!(f, "there is no {part}")?,
            Cause::Invalid { what, value } => write!(f, "invalid {what} {value:#x}")?,
            Cause::NoSuchRow(table) => write!(f, "a reference to no row of the {table:?} table")?,
            Cause::NotUtf8 => write!(f, "text that is not UTF-8")?,
            Cause::TooDeep => write!(f, "nesting is too deep")?,
        }
        match self.place {
            Place::File => Ok(()),
            Place::Within { structure, offset } => write!(f, " at offset {offset:#x} of {structure}"),
            Place::Row(token) => write!(f, " at {token}"),
        }
    }
}

impl std::error::Error for Error {}
