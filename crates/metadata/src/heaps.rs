//! The four heaps that rows and IL point into (II.24.2.3 to II.24.2.5).

use crate::{Growing, Reader, Result};

/// An absent heap is empty. Index 0 means the empty value even then.
#[derive(Default)]
pub(crate) struct Heaps<'a> {
    pub strings: &'a [u8],
    pub blobs: &'a [u8],
    pub guids: &'a [u8],
    pub user_strings: &'a [u8],
    /// When present, it holds the entries of all four.
    pub growing: Option<&'a Growing>,
}

impl<'a> Heaps<'a> {
    pub fn string(&self, offset: u32) -> Result<&'a str> {
        if offset == 0 {
            return Ok("");
        }
        self.entry(self.strings, "the #Strings heap", offset).terminated_text()
    }

    pub fn blob(&self, offset: u32) -> Result<&'a [u8]> {
        if offset == 0 {
            return Ok(&[]);
        }
        self.entry(self.blobs, "the #Blob heap", offset).blob()
    }

    pub fn guid(&self, number: u32) -> Result<[u8; 16]> {
        Reader::new(self.guid_bytes(number)?, "a GUID").array()
    }

    pub fn guid_bytes(&self, number: u32) -> Result<&'a [u8]> {
        let Some(index) = number.checked_sub(1) else { return Ok(&[0; 16]) };
        let offset = if self.growing.is_some() { number } else { index.saturating_mul(16) };
        self.entry(self.guids, "the #GUID heap", offset).bytes(16)
    }

    pub fn user_string(&self, offset: u32) -> Result<&'a [u8]> {
        let bytes = self.entry(self.user_strings, "the #US heap", offset).blob()?;
        // This drops the odd last byte, which only says whether any character needs care in sorting.
        Ok(&bytes[..bytes.len() & !1])
    }

    #[inline]
    fn entry(&self, heap: &'a [u8], name: &'static str, offset: u32) -> Reader<'a> {
        match self.growing {
            Some(growing) => Reader::new(growing.entry(offset), name),
            None => Reader::new(heap, name).at(offset as usize),
        }
    }
}

pub(crate) fn utf16_units(bytes: &[u8]) -> impl Iterator<Item = u16> {
    bytes.as_chunks().0.iter().map(|&pair| u16::from_le_bytes(pair))
}
