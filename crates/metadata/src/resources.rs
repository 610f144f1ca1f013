//! Resources embedded in an assembly, and the strings of a `.resources` file among them.

use crate::heaps::utf16_units;
use crate::rows::ManifestResource;
use crate::{Image, Reader, Result};

const MAGIC: u32 = 0xBEEF_CACE;
const VERSION: u32 = 2;
const STRING_TYPE_CODE: u32 = 1;

impl<'a> Image<'a> {
    /// The bytes of a manifest resource, or `None` if it lives in another file.
    pub fn resource_data(&self, resource: &ManifestResource) -> Result<Option<&'a [u8]>> {
        if !resource.implementation.is_null() {
            return Ok(None);
        }
        let directory = self.contents(&self.header.resources, "the manifest resources")?;
        let mut reader = Reader::new(directory, "the manifest resources").at(resource.offset as usize);
        let length = reader.u32()?;
        reader.bytes(length as usize).map(Some)
    }

    /// The messages that a framework assembly's `SR` class looks up, if it has any.
    pub fn resource_strings(&self) -> Result<Option<ResourceStrings<'a>>> {
        for row in self.rows::<ManifestResource>() {
            let (_, resource) = row?;
            if [".SR.resources", ".Strings.resources"].iter().any(|suffix| resource.name.ends_with(suffix)) {
                return self.resource_data(&resource)?.map(ResourceStrings::parse).transpose();
            }
        }
        Ok(None)
    }
}

/// A `.resources` file, as `System.Resources.ResourceWriter` writes it. Lookups use the file's own index.
#[derive(Clone)]
pub struct ResourceStrings<'a> {
    /// The hash of each name, in ascending order.
    hashes: &'a [[u8; 4]],
    /// For each hash, the offset of its entry from `entries`.
    positions: &'a [[u8; 4]],
    entries: Reader<'a>,
    values_offset: usize,
}

impl<'a> ResourceStrings<'a> {
    /// Whether `bytes` are a `.resources` file that asks for a reader class of its own, as one with images does.
    pub fn names_other_reader(bytes: &[u8]) -> bool {
        let reader_class = || {
            let mut reader = Reader::new(bytes, "a .resources file");
            reader.expect("signature", MAGIC)?;
            let (_header_version, _class_names_length) = (reader.u32()?, reader.u32()?);
            read_seven_bit(&mut reader).and_then(|length| reader.text(length as usize))
        };
        reader_class().is_ok_and(|class| class.split(',').next() != Some("System.Resources.ResourceReader"))
    }

    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        let mut reader = Reader::new(bytes, "a .resources file");
        reader.expect("signature", MAGIC)?;
        let (_header_version, class_names_length) = (reader.u32()?, reader.u32()?);
        reader.bytes(class_names_length as usize)?;
        reader.expect("version", VERSION)?;
        let (count, type_count) = (reader.u32()?, reader.u32()?);
        for _ in 0..type_count {
            let length = read_seven_bit(&mut reader)?;
            reader.bytes(length as usize)?;
        }
        reader.align(8);
        let hashes = reader.bytes((count as usize).saturating_mul(4))?.as_chunks().0;
        let positions = reader.bytes(hashes.len() * 4)?.as_chunks().0;
        let values_offset = reader.u32()? as usize;
        Ok(Self { hashes, positions, entries: reader, values_offset })
    }

    /// `None` if there is no such name, and an error if its value is not a string.
    pub fn get(&self, name: &str) -> Result<Option<&'a str>> {
        let hash = name.encode_utf16().fold(5381_i32, |hash, unit| hash.wrapping_mul(33) ^ i32::from(unit));
        let first = self.hashes.partition_point(|&other| i32::from_le_bytes(other) < hash);
        let collisions = self.hashes[first..].iter().take_while(|&&other| i32::from_le_bytes(other) == hash).count();
        for &position in &self.positions[first..][..collisions] {
            let mut entry =
                self.entries.at(self.entries.offset().saturating_add(u32::from_le_bytes(position) as usize));
            let name_length = read_seven_bit(&mut entry)?;
            if utf16_units(entry.bytes(name_length as usize)?).eq(name.encode_utf16()) {
                return self.value(entry.u32()?).map(Some);
            }
        }
        Ok(None)
    }

    fn value(&self, offset: u32) -> Result<&'a str> {
        let mut value = self.entries.at(self.values_offset.saturating_add(offset as usize));
        match read_seven_bit(&mut value)? {
            STRING_TYPE_CODE => read_seven_bit(&mut value).and_then(|length| value.text(length as usize)),
            other => Err(value.invalid("type code for a string", other)),
        }
    }
}

/// `BinaryWriter`'s integer: seven bits a byte, lowest first, with the top bit set on all but the last.
fn read_seven_bit(reader: &mut Reader) -> Result<u32> {
    let mut value = 0;
    for shift in (0..u32::BITS).step_by(7) {
        let byte = reader.u8()?;
        value |= u32::from(byte & 0x7F) << shift;
        if byte & 0x80 == 0 {
            return Ok(value);
        }
    }
    Err(reader.invalid("seven-bit integer", value))
}
