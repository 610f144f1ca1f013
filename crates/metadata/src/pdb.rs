//! Portable PDBs: source files, the source position of each piece of IL, and the names of locals.
//!
//! The format is specified in dotnet/runtime, `docs/design/specs/PortablePdb-Metadata.md`.

use crate::rows::{Document, LocalScope, LocalVariable, MethodDebugInformation};
use crate::schema::column;
use crate::{Cause, Metadata, Place, Reader, Result, Table, Token};

/// A path is a list of shared parts, so without a limit a small file could spell an enormous one.
const MAXIMUM_PATH_LENGTH: usize = 1 << 16;
const HIDDEN_VARIABLE: u16 = 0x1;

pub struct Pdb<'a> {
    bytes: &'a [u8],
    metadata: Metadata<'a>,
    id: [u8; 20],
}

/// The IL from `offset` up to the next point comes from `span`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SequencePoint {
    pub offset: u32,
    /// See [`Pdb::document_path`].
    pub document: Token,
    /// `None` for code that the compiler made up.
    pub span: Option<SourceSpan>,
}

/// Lines and columns count from 1. The end column is exclusive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SourceSpan {
    pub start_line: u32,
    pub start_column: u32,
    pub end_line: u32,
    pub end_column: u32,
}

/// The name of a local over a range of IL. One slot may have different names in different ranges.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LocalName<'a> {
    pub index: u16,
    pub name: &'a str,
    pub start: u32,
    pub end: u32,
}

impl<'a> Pdb<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        let metadata = Metadata::parse(bytes)?;
        let id = metadata.pdb_id.ok_or(Cause::Missing("#Pdb stream").at(Place::File))?;
        Ok(Self { bytes, metadata, id })
    }

    pub fn bytes(&self) -> &'a [u8] {
        self.bytes
    }

    pub fn id(&self) -> [u8; 20] {
        self.id
    }

    pub fn documents(&self) -> impl ExactSizeIterator<Item = Token> + use<> {
        self.metadata.tokens(Table::Document)
    }

    pub fn document_path(&self, document: Token) -> Result<String> {
        let mut reader = Reader::new(self.metadata.get::<Document>(document)?.name, "a document's name");
        let separator = if reader.eat(0) { "" } else { reader.text(1)? };
        let mut path = String::new();
        while !reader.is_empty() {
            let part = self.metadata.heaps.blob(reader.compressed()?)?;
            path += Reader::new(part, "a part of a document's name").text(part.len())?;
            if !reader.is_empty() {
                path += separator;
            }
            if path.len() > MAXIMUM_PATH_LENGTH {
                return Err(Cause::invalid("path length", path.len() as u64).at(Place::Row(document)));
            }
        }
        Ok(path)
    }

    /// The points of a MethodDef of the assembly, in order of offset.
    pub fn sequence_points(&self, method: Token) -> Result<Vec<SequencePoint>> {
        // The table has either a row for every method or none at all.
        if self.metadata.row_count(Table::MethodDebugInformation) == 0 {
            return Ok(Vec::new());
        }
        let row: MethodDebugInformation = self.metadata.get(Token::new(Table::MethodDebugInformation, method.row()))?;
        if row.sequence_points.is_empty() {
            return Ok(Vec::new());
        }
        read_sequence_points(Reader::new(row.sequence_points, "a method's sequence points"), row.document)
    }

    /// The locals of a MethodDef that its source names, outer scopes first.
    pub fn local_names(&self, method: Token) -> Result<Vec<LocalName<'a>>> {
        let tables = &self.metadata.tables;
        let mut names = Vec::new();
        for scope in tables.rows_referring_to(column!(LocalScope.method), method) {
            let LocalScope { start_offset: start, length, .. } = self.metadata.get(scope)?;
            for variable in tables.run(column!(LocalScope.variable_list), scope)? {
                let LocalVariable { flags, index, name } = self.metadata.get(variable)?;
                if flags & HIDDEN_VARIABLE == 0 {
                    names.push(LocalName { index, name, start, end: start.saturating_add(length) });
                }
            }
        }
        Ok(names)
    }
}

fn read_sequence_points(mut reader: Reader, only_document: Token) -> Result<Vec<SequencePoint>> {
    let read_document = |reader: &mut Reader| reader.compressed().map(|row| Token::new(Table::Document, row));
    let _locals_signature = reader.compressed()?;
    let mut document = if only_document.is_null() { read_document(&mut reader)? } else { only_document };
    let mut points = Vec::<SequencePoint>::new();
    let mut last_span = None;
    while !reader.is_empty() {
        let offset = match (points.last(), reader.compressed()?) {
            (None, offset) => offset,
            (Some(_), 0) => {
                document = read_document(&mut reader)?;
                continue;
            }
            (Some(last), distance) => advance(last.offset, distance.into(), &reader)?,
        };
        let span = read_span(&mut reader, last_span)?;
        last_span = span.or(last_span);
        points.push(SequencePoint { offset, document, span });
    }
    Ok(points)
}

/// A span's size comes first. Its start is relative to the last one's, hidden points aside.
fn read_span(reader: &mut Reader, last: Option<SourceSpan>) -> Result<Option<SourceSpan>> {
    let lines = i64::from(reader.compressed()?);
    let columns = if lines == 0 { i64::from(reader.compressed()?) } else { reader.compressed_signed()?.into() };
    if (lines, columns) == (0, 0) {
        return Ok(None);
    }
    let mut read_start = |last: Option<u32>| match last {
        None => reader.compressed(),
        Some(last) => advance(last, reader.compressed_signed()?.into(), reader),
    };
    let start_line = read_start(last.map(|span| span.start_line))?;
    let start_column = read_start(last.map(|span| span.start_column))?;
    let (end_line, end_column) = (advance(start_line, lines, reader)?, advance(start_column, columns, reader)?);
    Ok(Some(SourceSpan { start_line, start_column, end_line, end_column }))
}

fn advance(base: u32, distance: i64, reader: &Reader) -> Result<u32> {
    u32::try_from(i64::from(base) + distance).map_err(|_| reader.invalid("distance from position", base))
}
