//! The four heaps that rows and IL point into (II.24.2.3 to II.24.2.5).

use crate::{Reader, Result};

/// An absent heap is empty. Index 0 means the empty value even then.
#[derive(Default)]
pub(crate) struct Heaps<'a> {
    pub strings: &'a [u8],
    pub blobs: &'a [u8],
    pub guids: &'a [u8],
    pub user_strings: &'a [u8],
}

impl<'a> Heaps<'a> {
    pub fn string(&self, offset: u32) -> Result<&'a str> {
        if offset == 0 {
            return Ok("");
        }
        Reader::new(self.strings, "the #Strings heap").at(offset as usize).terminated_text()
    }

    pub fn blob(&self, offset: u32) -> Result<&'a [u8]> {
        if offset == 0 {
            return Ok(&[]);
        }
        Reader::new(self.blobs, "the #Blob heap").at(offset as usize).blob()
    }

    pub fn guid(&self, number: u32) -> Result<[u8; 16]> {
        Reader::new(self.guid_bytes(number)?, "a GUID").array()
    }

    pub fn guid_bytes(&self, number: u32) -> Result<&'a [u8]> {
        let Some(index) = number.checked_sub(1) else { return Ok(&[0; 16]) };
        Reader::new(self.guids, "the #GUID heap").at((index as usize).saturating_mul(16)).bytes(16)
    }

    pub fn user_string(&self, offset: u32) -> Result<&'a [u8]> {
        let bytes = Reader::new(self.user_strings, "the #US heap").at(offset as usize).blob()?;
        // This drops the odd last byte, which only says whether any character needs care in sorting.
        Ok(&bytes[..bytes.len() & !1])
    }
}

pub(crate) fn utf16_units(bytes: &[u8]) -> impl Iterator<Item = u16> {
    bytes.as_chunks().0.iter().map(|&pair| u16::from_le_bytes(pair))
}
