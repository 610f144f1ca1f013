//! The counts that a ReadyToRun image carries from its maker's training runs, which CoreCLR's JIT compiler starts from.
//!
//! The formats are those of `InstrumentationDataTableNode.cs`, `PgoFormat.cs` and `NativeFormatWriter.cs` in dotnet/runtime.

use crate::{Image, Reader, Result, Table, Token};
use object::pe::ImageDataDirectory;
use object::{LittleEndian, U32};

const SIGNATURE: u32 = 0x0052_5452;
const INSTRUMENTATION_SECTION: u32 = 117;
const DEEPEST_TYPE: u32 = 32;
/// The kind of a count, without the low bits that give the size of its values.
const EDGE_COUNT: i64 = 6;

/// For one instantiation of a method.
pub struct EdgeCounts {
    pub method: Token,
    /// Between the IL offsets of two blocks. An exit leads to 0. The edges of one spanning tree are left out.
    pub edges: Vec<(u32, u32, u64)>,
}

impl Image<'_> {
    /// None for most assemblies.
    pub fn edge_counts(&self) -> Result<Vec<EdgeCounts>> {
        let Some(mut table) = self.instrumentation_section()? else { return Ok(Vec::new()) };
        // A hash table, whose buckets lie side by side after a list of where each starts.
        let shape = table.u8()?;
        let (buckets, width) = (1_usize << (shape >> 2).min(31), 1 << (shape & 3).min(2));
        let bucket = |index: usize| Ok(1 + little_endian(table.at(1 + index * width).bytes(width)?) as usize);
        let (start, end): (Result<usize>, Result<usize>) = (bucket(0), bucket(buckets));
        let (mut entries, end, mut all) = (table.at(start?), end?, Vec::new());
        // Entries may share their counts, but a damaged table must not make reading take longer than this.
        let mut steps = 16 * table.rest().len();
        while entries.offset() < end {
            let _hash = entries.u8()?;
            let position = entries.offset();
            let (bits, width) = native_number(&mut entries)?;
            let distance = (bits << (32 - width)).cast_signed() >> (32 - width);
            all.extend(read_entry(table.at(position.wrapping_add_signed(distance as isize)), &mut steps)?);
        }
        Ok(all)
    }

    fn instrumentation_section(&self) -> Result<Option<Reader<'_>>> {
        const HEADER: &str = "the ReadyToRun header";
        if self.header.managed_native_header.size.get(LittleEndian) == 0 {
            return Ok(None);
        }
        let mut header = Reader::new(self.contents(&self.header.managed_native_header, HEADER)?, HEADER);
        let (signature, _version, _flags, count) = (header.u32()?, header.u32()?, header.u32()?, header.u32()?);
        for _ in 0..if signature == SIGNATURE { count } else { 0 } {
            let (kind, address, size) = (header.u32()?, header.u32()?, header.u32()?);
            if kind == INSTRUMENTATION_SECTION {
                let [virtual_address, size] = [address, size].map(|number| U32::new(LittleEndian, number));
                let name = "the instrumentation data";
                return Ok(Some(Reader::new(
                    self.contents(&ImageDataDirectory { virtual_address, size }, name)?,
                    name,
                )));
            }
        }
        Ok(None)
    }
}

/// `None` for a method of another assembly, and for a later version of the format.
fn read_entry(mut entry: Reader, steps: &mut usize) -> Result<Option<EdgeCounts>> {
    const HAS_ARGUMENTS: u32 = 0x04;
    const HAS_OWNER: u32 = 0x40;
    let flags = entry.compressed()?;
    if flags & !(HAS_ARGUMENTS | HAS_OWNER) != 0 {
        return Ok(None);
    }
    if flags & HAS_OWNER != 0 {
        skip_type(&mut entry, 0, steps)?;
    }
    let method = Token::new(Table::MethodDef, entry.compressed()? & 0xFF_FFFF);
    for _ in 0..if flags & HAS_ARGUMENTS != 0 { entry.compressed()? } else { 0 } {
        skip_type(&mut entry, 0, steps)?;
    }
    let counts = match native_number(&mut entry)?.0 {
        1 => entry,
        3 => {
            let position = entry.offset();
            entry.at(position.wrapping_sub(native_number(&mut entry.at(position))?.0 as usize))
        }
        _ => return Ok(None),
    };
    Ok(Some(EdgeCounts { method, edges: read_edges(counts, steps)? }))
}

fn skip_type(signature: &mut Reader, depth: u32, steps: &mut usize) -> Result<()> {
    spend(signature, steps)?;
    match signature.u8()? {
        element if depth == DEEPEST_TYPE => return Err(signature.invalid("nesting of the type", element)),
        // Named types and generic parameters.
        0x11..=0x13 | 0x1E => _ = signature.compressed()?,
        // Pointers, references and arrays.
        0x0F | 0x10 | 0x1D => skip_type(signature, depth + 1, steps)?,
        // A type of another assembly.
        0x3F => signature.compressed().and_then(|_| skip_type(signature, depth + 1, steps))?,
        0x15 => {
            skip_type(signature, depth + 1, steps)?;
            (0..signature.compressed()?).try_for_each(|_| skip_type(signature, depth + 1, steps))?;
        }
        0x01..=0x0E | 0x16 | 0x18 | 0x19 | 0x1C | 0x3E => {}
        element => return Err(signature.invalid("element type", element)),
    }
    Ok(())
}

/// Each item has a mask of its fields that differ from the last item's, those differences, and then those of its values.
fn read_edges(mut items: Reader, steps: &mut usize) -> Result<Vec<(u32, u32, u64)>> {
    let (mut fields, mut count, mut edges) = ([0_i64; 4], 0_i64, Vec::new());
    loop {
        let changed = difference(&mut items, steps)?;
        for (_, field) in fields.iter_mut().enumerate().filter(|(index, _)| changed >> index & 1 != 0) {
            *field = field.wrapping_add(difference(&mut items, steps)?);
        }
        let [from, kind, values, to] = fields;
        if kind == 0 {
            return Ok(edges);
        }
        let (has_values, has_numbers) = (kind & 0xF != 0, matches!(kind & 0xF, 1 | 2));
        for _ in 0..if has_values { values } else { 0 } {
            let step = difference(&mut items, steps)?;
            count = count.wrapping_add(if has_numbers { step } else { 0 });
        }
        if kind >> 6 == EDGE_COUNT {
            edges.push((from as u32, to as u32, count.max(0) as u64));
        }
    }
}

fn difference(items: &mut Reader, steps: &mut usize) -> Result<i64> {
    spend(items, steps)?;
    Ok(if items.eat(0xC0) {
        i32::from_be_bytes(items.array()?).into()
    } else if items.eat(0xC1) {
        i64::from_be_bytes(items.array()?)
    } else {
        items.compressed_signed()?.into()
    })
}

/// The low bits of the first byte say how many follow. Gives the number and how many bits it has.
fn native_number(reader: &mut Reader) -> Result<(u32, u32)> {
    Ok(match reader.at(reader.offset()).u8()?.trailing_ones() + 1 {
        length @ ..=4 => (little_endian(reader.bytes(length as usize)?) >> length, 7 * length),
        _ => (reader.u8().and_then(|_| reader.u32())?, 32),
    })
}

fn little_endian(bytes: &[u8]) -> u32 {
    bytes.iter().rev().fold(0, |number, &byte| number << 8 | u32::from(byte))
}

fn spend(reader: &Reader, steps: &mut usize) -> Result<()> {
    *steps = steps.checked_sub(1).ok_or_else(|| reader.invalid("length of the counts", 0_u8))?;
    Ok(())
}
