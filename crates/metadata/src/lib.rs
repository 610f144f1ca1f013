//! Reads ECMA-335 assemblies and portable PDBs from bytes, lazily and without copying.
//!
//! [`Image::parse`] checks only the headers. A row, signature or body is decoded when it is asked for, and damage
//! found then is an [`Error`]: no input makes the reader panic, loop forever or allocate out of proportion to its size.
//! Section numbers such as II.24.2.6 refer to ECMA-335, sixth edition.
#![forbid(unsafe_code)]

mod body;
mod debug_directory;
mod edge_counts;
mod encode;
mod error;
mod file;
pub mod flags;
mod growing;
mod heaps;
pub mod il;
mod image;
mod metadata;
mod parts;
mod pdb;
mod platform;
mod publicize;
mod reader;
mod relations;
mod resources;
pub mod rows;
mod schema;
pub mod signature;
mod tables;
mod token;
mod untyped;

pub use body::{Body, Clause, ClauseKind};
pub use debug_directory::PdbReference;
pub use edge_counts::EdgeCounts;
pub use encode::translate_signature;
pub use error::{Cause, Error, Place, Result};
pub use file::{File, Parts};
pub use growing::Growing;
pub use image::Image;
pub use metadata::Metadata;
pub use pdb::{LocalName, Pdb, SequencePoint, SourceSpan};
pub use platform::Platform;
pub use publicize::publicize;
pub use reader::Reader;
pub use resources::ResourceStrings;
pub use rows::{Row, Table};
pub use token::Token;
pub use untyped::Cell;
