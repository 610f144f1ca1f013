//! Method headers and exception clauses (II.25.4).

use crate::{Reader, Result};

const FORMAT_MASK: u8 = 0x03;
const TINY_FORMAT: u8 = 0x02;
const FAT_FORMAT: u8 = 0x03;
const MORE_SECTIONS: u16 = 0x08;
const INIT_LOCALS: u16 = 0x10;

const SECTION_CLAUSES: u8 = 0x01;
const SECTION_FAT: u8 = 0x40;
const SECTION_MORE: u8 = 0x80;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Body<'a> {
    pub code: &'a [u8],
    pub max_stack: u16,
    pub init_locals: bool,
    /// A StandAloneSig token, or 0 when there are no locals.
    pub locals_token: u32,
    /// Inner clauses come before those that enclose them.
    pub clauses: Vec<Clause>,
}

/// Offsets lie within the code, and ends are exclusive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Clause {
    pub kind: ClauseKind,
    pub try_start: u32,
    pub try_end: u32,
    pub handler_start: u32,
    pub handler_end: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClauseKind {
    /// With the token of the type that is caught.
    Catch(u32),
    /// With the offset of the filter's code, which ends where the handler starts.
    Filter(u32),
    Finally,
    Fault,
}

impl<'a> Body<'a> {
    /// `bytes` start at the header and may run past the body. The sections after the code are aligned by `address`.
    pub fn parse(bytes: &'a [u8], address: u32) -> Result<Self> {
        let mut reader = Reader::new(bytes, "a method body");
        let first = reader.u8()?;
        match first & FORMAT_MASK {
            TINY_FORMAT => {
                let code = reader.bytes(usize::from(first >> 2))?;
                Ok(Self { code, max_stack: 8, init_locals: false, locals_token: 0, clauses: Vec::new() })
            }
            FAT_FORMAT => Self::parse_fat(reader.at(0), address),
            _ => Err(reader.at(0).invalid("method header", first)),
        }
    }

    fn parse_fat(mut reader: Reader<'a>, address: u32) -> Result<Self> {
        let (flags, max_stack, code_size, locals_token) = (reader.u16()?, reader.u16()?, reader.u32()?, reader.u32()?);
        let header_size = (flags >> 12) * 4;
        if usize::from(header_size) < reader.offset() {
            return Err(reader.at(0).invalid("method header size", header_size));
        }
        reader = reader.at(header_size.into());
        let code = reader.bytes(code_size as usize)?;

        let mut clauses = Vec::new();
        let mut more = flags & MORE_SECTIONS != 0;
        while more {
            let padding = address.wrapping_add(reader.offset() as u32).wrapping_neg() % 4;
            reader.bytes(padding as usize)?;
            let [kind, low, middle, high] = reader.array()?;
            let is_fat = kind & SECTION_FAT != 0;
            let size = if is_fat { u32::from_le_bytes([low, middle, high, 0]) } else { low.into() };
            if kind & !(SECTION_FAT | SECTION_MORE) == SECTION_CLAUSES {
                // The size should count the section's header. Some compilers leave it out; rounding down suits both.
                let count = size / if is_fat { 24 } else { 12 };
                clauses.extend(reader.list(count, |reader| Clause::read(reader, is_fat, code_size))?);
            } else {
                reader.bytes(size.saturating_sub(4) as usize)?;
            }
            more = kind & SECTION_MORE != 0;
        }
        Ok(Self { code, max_stack, init_locals: flags & INIT_LOCALS != 0, locals_token, clauses })
    }
}

impl Clause {
    fn read(reader: &mut Reader, is_fat: bool, code_size: u32) -> Result<Self> {
        let flags = if is_fat { reader.u32()? } else { reader.u16()?.into() };
        let mut block = || {
            let (start, length) =
                if is_fat { (reader.u32()?, reader.u32()?) } else { (reader.u16()?.into(), reader.u8()?.into()) };
            let end = start.checked_add(length).filter(|&end| end <= code_size);
            end.map(|end| (start, end)).ok_or_else(|| reader.invalid("exception block starting at", start))
        };
        let ((try_start, try_end), (handler_start, handler_end)) = (block()?, block()?);
        let kind = match (flags, reader.u32()?) {
            (0, token) => ClauseKind::Catch(token),
            (1, offset) if offset < handler_start => ClauseKind::Filter(offset),
            (1, offset) => return Err(reader.invalid("filter offset", offset)),
            (2, _) => ClauseKind::Finally,
            (4, _) => ClauseKind::Fault,
            _ => return Err(reader.invalid("kind of exception clause", flags)),
        };
        Ok(Self { kind, try_start, try_end, handler_start, handler_end })
    }
}
