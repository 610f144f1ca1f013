//! The processor that an assembly was compiled for (II.25.2.2, II.25.3.3.1).

use object::pe::{self, ImageDosHeader};
use object::read::pe::optional_header_magic;
use object::{LittleEndian, ReadRef};

use crate::{Image, Reader, Result};

/// The machine type follows the "PE" signature.
const MACHINE_OFFSET: usize = 4;
/// The flags of a ReadyToRun header follow its signature and version.
const READY_TO_RUN_FLAGS_OFFSET: u64 = 8;
const PLATFORM_NEUTRAL_SOURCE: u8 = 1;
/// ReadyToRun code for Linux changes these bits of the machine type.
const LINUX_MACHINE_BITS: u16 = 0x7B79;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Platform {
    /// The flags of the CLI header.
    pub flags: u32,
    pub machine: u16,
    pub is_64_bit: bool,
}

impl Platform {
    /// What compilers call "any CPU".
    pub const NEUTRAL: Self =
        Self { flags: pe::COMIMAGE_FLAGS_ILONLY, machine: pe::IMAGE_FILE_MACHINE_I386, is_64_bit: false };
}

impl Image<'_> {
    /// A ReadyToRun image gives the platform of the IL that it was made from.
    pub fn platform(&self) -> Result<Platform> {
        let headers = ImageDosHeader::parse(self.bytes)?.nt_headers_offset() as usize;
        let mut machine = Reader::new(self.bytes, "the file header").at(headers + MACHINE_OFFSET).u16()?;
        if self.header.managed_native_header.size.get(LittleEndian) != 0 {
            let native = self.contents(&self.header.managed_native_header, "the ReadyToRun header")?;
            if native.read_at::<u8>(READY_TO_RUN_FLAGS_OFFSET).is_ok_and(|flags| flags & PLATFORM_NEUTRAL_SOURCE != 0) {
                return Ok(Platform::NEUTRAL);
            }
            machine ^= LINUX_MACHINE_BITS;
        }
        let is_64_bit = optional_header_magic(self.bytes)? == pe::IMAGE_NT_OPTIONAL_HDR64_MAGIC;
        Ok(Platform { flags: self.header.flags.get(LittleEndian), machine, is_64_bit })
    }
}
