//! Reads ECMA-335 assemblies from bytes, lazily and without copying.
//!
//! [`Image::parse`] checks only the headers. A row, signature or body is decoded when it is asked for, and damage
//! found then is an [`Error`]: no input makes the reader panic, loop forever or allocate out of proportion to its size.
//! Section numbers such as II.24.2.6 refer to ECMA-335, sixth edition.
#![forbid(unsafe_code)]

mod body;
mod error;
pub mod flags;
mod heaps;
pub mod il;
mod image;
mod metadata;
mod reader;
mod relations;
pub mod rows;
mod schema;
pub mod signature;
mod tables;
mod token;

pub use body::{Body, Clause, ClauseKind};
pub use error::{Cause, Error, Place, Result};
pub use image::Image;
pub use metadata::Metadata;
pub use reader::Reader;
pub use rows::{Row, Table};
pub use token::Token;
