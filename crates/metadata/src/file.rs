//! Where the bytes of an assembly come from.

use object::read::pe::SectionTable;

/// An assembly's file, or as much of it as a runtime needs.
#[derive(Clone, Copy)]
pub enum File<'a> {
    Whole(&'a [u8]),
    Parts(&'a dyn Parts),
}

/// The [managed parts](crate::Image::managed_parts) of a file.
pub trait Parts: Sync {
    /// The part that starts at this offset of the file. More bytes may follow it.
    fn starting_at(&self, offset: usize) -> Option<&[u8]>;
}

impl<'a> File<'a> {
    /// The first part, which holds at least the headers.
    pub fn start(self) -> &'a [u8] {
        match self {
            Self::Whole(bytes) => bytes,
            Self::Parts(parts) => parts.starting_at(0).unwrap_or_default(),
        }
    }

    /// From `rva` to the end of what lies there, or further.
    pub(crate) fn at(self, sections: &SectionTable<'a>, rva: u32) -> Option<&'a [u8]> {
        match self {
            Self::Whole(bytes) => sections.pe_data_at(bytes, rva),
            Self::Parts(parts) => parts.starting_at(sections.pe_file_range_at(rva)?.0 as usize),
        }
    }
}
