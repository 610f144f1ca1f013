//! How an assembly leads to its portable PDB: the debug directory of the PE file.

use miniz_oxide::inflate::decompress_to_vec_with_limit;
use object::pe::{self, ImageDebugDirectory};
use object::{LittleEndian, ReadRef};

use crate::{Cause, Image, Pdb, Place, Reader, Result};

/// The minor version of a CodeView entry whose PDB is portable.
const PORTABLE: u16 = 0x504D;
const EMBEDDED_PORTABLE_PDB: u32 = 17;
/// A few hundred kilobytes could otherwise unpack to gigabytes.
const LARGEST_EMBEDDED_PDB: u32 = 256 << 20;

/// Where the compiler wrote an assembly's PDB.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PdbReference<'a> {
    pub path: &'a str,
    /// A file is the right one only if its [`Pdb::id`](crate::Pdb::id) is this.
    pub id: [u8; 20],
}

impl<'a> Image<'a> {
    /// The assembly's PDB: the one inside it, or else what `separate` gives if that was written with it. Debug information
    /// is optional, so a stale or damaged one is left out. Its bytes are never freed.
    pub fn find_pdb(&self, separate: impl FnOnce() -> Option<Vec<u8>>) -> Option<Pdb<'static>> {
        let bytes = self.embedded_pdb().ok()?.or_else(|| {
            let expected = self.pdb_reference().ok()??.id;
            separate().filter(|bytes| Pdb::parse(bytes).is_ok_and(|pdb| pdb.id() == expected))
        })?;
        Pdb::parse(bytes.leak()).ok()
    }

    pub fn pdb_reference(&self) -> Result<Option<PdbReference<'a>>> {
        let Some(entry) = self.debug_entries()?.iter().find(|entry| {
            entry.typ.get(LittleEndian) == pe::IMAGE_DEBUG_TYPE_CODEVIEW
                && entry.minor_version.get(LittleEndian) == PORTABLE
        }) else {
            return Ok(None);
        };
        let mut reader = self.debug_data(entry, "the CodeView entry")?;
        reader.expect("signature", u32::from_le_bytes(*b"RSDS"))?;
        let mut id = [0; 20];
        id[..16].copy_from_slice(reader.bytes(16)?);
        id[16..].copy_from_slice(&entry.time_date_stamp.get(LittleEndian).to_le_bytes());
        let _age = reader.u32()?;
        Ok(Some(PdbReference { path: reader.terminated_text()?, id }))
    }

    /// The bytes of a PDB that is stored, compressed, in the assembly itself.
    pub fn embedded_pdb(&self) -> Result<Option<Vec<u8>>> {
        let entries = self.debug_entries()?;
        let Some(entry) = entries.iter().find(|entry| entry.typ.get(LittleEndian) == EMBEDDED_PORTABLE_PDB) else {
            return Ok(None);
        };
        let mut reader = self.debug_data(entry, "the embedded PDB")?;
        reader.expect("signature", u32::from_le_bytes(*b"MPDB"))?;
        let size = reader.u32()?;
        if size > LARGEST_EMBEDDED_PDB {
            return Err(reader.invalid("size, past 256 MB, for an embedded PDB", size));
        }
        match decompress_to_vec_with_limit(reader.rest(), size as usize) {
            Ok(pdb) if pdb.len() == size as usize => Ok(Some(pdb)),
            _ => Err(reader.invalid("compressed data for a PDB of size", size)),
        }
    }

    fn debug_entries(&self) -> Result<&'a [ImageDebugDirectory]> {
        let Some(directory) = self.directories.get(pe::IMAGE_DIRECTORY_ENTRY_DEBUG) else { return Ok(&[]) };
        let bytes = directory.data(self.bytes, &self.sections)?;
        bytes
            .read_slice_at(0, bytes.len() / size_of::<ImageDebugDirectory>())
            .map_err(|()| Cause::Truncated.at(Place::Within { structure: "the debug directory", offset: 0 }))
    }

    fn debug_data(&self, entry: &ImageDebugDirectory, structure: &'static str) -> Result<Reader<'a>> {
        let mut file = Reader::new(self.bytes, "the file").at(entry.pointer_to_raw_data.get(LittleEndian) as usize);
        Ok(Reader::new(file.bytes(entry.size_of_data.get(LittleEndian) as usize)?, structure))
    }
}
