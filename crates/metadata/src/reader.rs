//! A checked cursor over little-endian bytes.

use crate::{Cause, Error, Place, Result};

#[derive(Clone, Debug)]
pub struct Reader<'a> {
    bytes: &'a [u8],
    /// May lie past the end, in which case the next read fails.
    offset: usize,
    structure: &'static str,
}

macro_rules! numbers {
    ($($number:ident)*) => {$(
        #[inline]
        pub fn $number(&mut self) -> Result<$number> {
            self.array().map($number::from_le_bytes)
        }
    )*};
}

impl<'a> Reader<'a> {
    /// `structure` names the bytes in errors, as in "a signature".
    #[inline]
    pub fn new(bytes: &'a [u8], structure: &'static str) -> Self {
        Self { bytes, offset: 0, structure }
    }

    /// A cursor over the same bytes, at another offset from their start.
    #[inline]
    pub fn at(&self, offset: usize) -> Self {
        Self { offset, ..*self }
    }

    #[inline]
    pub fn offset(&self) -> usize {
        self.offset
    }

    #[inline]
    pub fn rest(&self) -> &'a [u8] {
        self.bytes.get(self.offset..).unwrap_or_default()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.offset >= self.bytes.len()
    }

    #[cold]
    pub fn error(&self, cause: Cause) -> Error {
        cause.at(Place::Within { structure: self.structure, offset: self.offset })
    }

    #[cold]
    pub fn invalid(&self, what: &'static str, value: impl Into<u64>) -> Error {
        self.error(Cause::invalid(what, value))
    }

    #[inline]
    pub fn bytes(&mut self, length: usize) -> Result<&'a [u8]> {
        let bytes = self.rest().get(..length).ok_or_else(|| self.error(Cause::Truncated))?;
        self.offset += length;
        Ok(bytes)
    }

    #[inline]
    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let bytes = self.rest().first_chunk().ok_or_else(|| self.error(Cause::Truncated))?;
        self.offset += N;
        Ok(*bytes)
    }

    numbers!(u8 i8 u16 i16 u32 i32 u64 i64 f32 f64);

    pub fn align(&mut self, alignment: usize) {
        self.offset = self.offset.next_multiple_of(alignment);
    }

    /// Consumes the next byte if it is `expected`.
    #[inline]
    pub fn eat(&mut self, expected: u8) -> bool {
        let found = self.rest().first() == Some(&expected);
        self.offset += usize::from(found);
        found
    }

    /// Reads a four-byte number that has only one right value.
    pub(crate) fn expect(&mut self, what: &'static str, expected: u32) -> Result<()> {
        let start = self.clone();
        match self.u32()? {
            found if found == expected => Ok(()),
            found => Err(start.invalid(what, found)),
        }
    }

    /// A compressed unsigned integer (II.23.2).
    #[inline]
    pub fn compressed(&mut self) -> Result<u32> {
        match self.u8()? {
            first @ 0x00..=0x7F => Ok(first.into()),
            first @ 0x80..=0xBF => Ok(u16::from_be_bytes([first & 0x3F, self.u8()?]).into()),
            first @ 0xC0..=0xDF => {
                let [second, third, fourth] = self.array()?;
                Ok(u32::from_be_bytes([first & 0x1F, second, third, fourth]))
            }
            first => Err(self.invalid("first byte of a compressed integer", first)),
        }
    }

    /// A compressed signed integer (II.23.2): the sign is rotated into the lowest bit.
    pub fn compressed_signed(&mut self) -> Result<i32> {
        let start = self.offset;
        let rotated = self.compressed()?;
        let magnitude_bits = match self.offset - start {
            1 => 6,
            2 => 13,
            _ => 28,
        };
        Ok((rotated >> 1) as i32 - (((rotated & 1) as i32) << magnitude_bits))
    }

    /// Bytes preceded by their compressed length.
    #[inline]
    pub fn blob(&mut self) -> Result<&'a [u8]> {
        let length = self.compressed()?;
        self.bytes(length as usize)
    }

    pub fn text(&mut self, length: usize) -> Result<&'a str> {
        let start = self.clone();
        str::from_utf8(self.bytes(length)?).map_err(|_| start.error(Cause::NotUtf8))
    }

    /// UTF-8 text ended by a zero byte, which is consumed.
    #[inline]
    pub fn terminated_text(&mut self) -> Result<&'a str> {
        let text = std::ffi::CStr::from_bytes_until_nul(self.rest()).map_err(|_| self.error(Cause::Truncated))?;
        let text = text.to_str().map_err(|_| self.error(Cause::NotUtf8))?;
        self.offset += text.len() + 1;
        Ok(text)
    }

    /// Reads `count` items. The list grows as they are read, so a false count cannot reserve much memory.
    pub fn list<T>(&mut self, count: u32, mut read: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        (0..count).map(|_| read(self)).collect()
    }
}
