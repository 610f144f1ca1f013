//! The metadata root (II.24.2.1), which assemblies and portable PDBs share, and access to rows by token.

use crate::heaps::{Heaps, utf16_units};
use crate::schema::column;
use crate::tables::{Tables, read_row_counts};
use crate::{Cause, Growing, Place, Reader, Result, Row, Table, Token};

const SIGNATURE: u32 = u32::from_le_bytes(*b"BSJB");
const USER_STRING_TOKEN: u32 = 0x70;

pub struct Metadata<'a> {
    /// All of it, from the root on.
    pub raw: &'a [u8],
    /// The runtime that it was written for, such as "v4.0.30319", padded with zeros.
    pub runtime_version: &'a [u8],
    pub(crate) tables: Tables<'a>,
    pub(crate) heaps: Heaps<'a>,
    /// Present when this is a portable PDB.
    pub(crate) pdb_id: Option<[u8; 20]>,
}

impl<'a> Metadata<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        let mut root = Reader::new(bytes, "the metadata root");
        root.expect("signature", SIGNATURE)?;
        let _version_and_reserved = root.bytes(8)?;
        let version_length = root.u32()?;
        let runtime_version = root.bytes(version_length as usize)?;
        let _flags = root.u16()?;

        let mut heaps = Heaps::default();
        let (mut tables, mut pdb_id, mut external_counts) = (None, None, [0; _]);
        for _ in 0..root.u16()? {
            let (offset, size) = (root.u32()?, root.u32()?);
            let stream = root.at(offset as usize).bytes(size as usize)?;
            match root.terminated_text()? {
                "#~" | "#-" => tables = Some(stream),
                "#Strings" => heaps.strings = stream,
                "#Blob" => heaps.blobs = stream,
                "#GUID" => heaps.guids = stream,
                "#US" => heaps.user_strings = stream,
                "#Pdb" => {
                    let mut pdb = Reader::new(stream, "the #Pdb stream");
                    pdb_id = Some(pdb.array()?);
                    let (_entry_point, present) = (pdb.u32()?, pdb.u64()?);
                    external_counts = read_row_counts(&mut pdb, present)?;
                }
                _ => {}
            }
            root.align(4);
        }
        let tables = tables.ok_or(Cause::Missing("table stream").at(Place::File))?;
        Ok(Self { raw: bytes, runtime_version, tables: Tables::parse(tables, &external_counts)?, heaps, pdb_id })
    }

    pub(crate) fn over(growing: &'a Growing) -> Self {
        let (tables, heaps) = (Tables::over(growing), Heaps { growing: Some(growing), ..Heaps::default() });
        Self { raw: &[], runtime_version: b"v4.0.30319\0", tables, heaps, pdb_id: None }
    }

    /// Present for a module that is built at run time.
    pub fn growing(&self) -> Option<&'a Growing> {
        self.heaps.growing
    }

    /// Decodes the row that `token` names, which must be in `R`'s table.
    #[inline]
    pub fn get<R: Row<'a>>(&self, token: Token) -> Result<R> {
        R::read(self, token)
    }

    #[inline]
    pub fn row_count(&self, table: Table) -> u32 {
        self.tables.row_count(table)
    }

    pub fn tokens(&self, table: Table) -> impl ExactSizeIterator<Item = Token> + use<> {
        (1..self.row_count(table) + 1).map(move |row| Token::new(table, row))
    }

    /// Every row of a table.
    pub fn rows<R: Row<'a>>(&self) -> impl Iterator<Item = Result<(Token, R)>> {
        self.tokens(R::TABLE).map(|token| Ok((token, self.get(token)?)))
    }

    /// The name alone of a MethodDef, which is quicker than the whole row when searching.
    pub fn method_name(&self, method: Token) -> Result<&'a str> {
        self.heaps.string(self.tables.cell(column!(MethodDef.name), method)?)
    }

    /// The UTF-16 text of an `ldstr` token. It may have unpaired surrogates.
    pub fn user_string(&self, token: Token) -> Result<Vec<u16>> {
        Ok(utf16_units(self.user_string_bytes(token)?).collect())
    }

    pub fn user_string_bytes(&self, token: Token) -> Result<&'a [u8]> {
        if token.0 >> 24 != USER_STRING_TOKEN {
            return Err(Cause::invalid("string token", token.0).at(Place::File));
        }
        self.heaps.user_string(token.row())
    }
}
