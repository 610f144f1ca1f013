//! An assembly's PE file (II.25): the CLI header, and everything that is found by address.

use std::ops::Deref;

use object::pe::{self, ImageDosHeader, ImageNtHeaders32, ImageNtHeaders64};
use object::read::pe::{DataDirectories, ImageNtHeaders, SectionTable, optional_header_magic};
use object::{LittleEndian, ReadRef};

use crate::rows::{Assembly, MethodDef};
use crate::{Body, Cause, File, Growing, Metadata, Place, Reader, Result, Table, Token, flags};

/// An assembly. It dereferences to its [`Metadata`].
///
/// The machine type and the "IL only" flag are ignored: ReadyToRun images differ in both, and still hold all their IL.
pub struct Image<'a> {
    file: File<'a>,
    /// The start of the file: all of it, or at least the headers.
    pub(crate) bytes: &'a [u8],
    pub(crate) sections: SectionTable<'a>,
    pub(crate) directories: DataDirectories<'a>,
    pub(crate) header: &'a pe::ImageCor20Header,
    metadata: Metadata<'a>,
}

impl<'a> Image<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        Self::read(File::Whole(bytes))
    }

    pub fn read(file: File<'a>) -> Result<Self> {
        let bytes = file.start();
        let (sections, directories) = match optional_header_magic(bytes)? {
            pe::IMAGE_NT_OPTIONAL_HDR64_MAGIC => parse_headers::<ImageNtHeaders64>(bytes)?,
            _ => parse_headers::<ImageNtHeaders32>(bytes)?,
        };
        let directory = directories
            .get(pe::IMAGE_DIRECTORY_ENTRY_COM_DESCRIPTOR)
            .ok_or(Cause::Missing("CLI header, so this is not a .NET assembly").at(Place::File))?;
        let header: &pe::ImageCor20Header = contents(file, &sections, directory, "the CLI header")?
            .read_at(0)
            .map_err(|()| Cause::Truncated.at(Place::Within { structure: "the CLI header", offset: 0 }))?;
        let metadata = Metadata::parse(contents(file, &sections, &header.meta_data, "the metadata")?)?;
        Ok(Self { file, bytes, sections, directories, header, metadata })
    }

    /// A module that comes from no file, and so has no headers, sections or resources.
    pub fn over(growing: &'a Growing) -> Self {
        let zeros: &[u8] = &[0; size_of::<pe::ImageCor20Header>()];
        Self {
            file: File::Whole(&[]),
            bytes: &[],
            sections: SectionTable::default(),
            directories: DataDirectories::parse(&[], 0).expect("no directories need no bytes"),
            header: zeros.read_at(0).expect("the header needs no alignment"),
            metadata: Metadata::over(growing),
        }
    }

    /// The manifest row, which a bare module lacks.
    pub fn assembly(&self) -> Result<Assembly<'a>> {
        self.get(Token::new(Table::Assembly, 1))
    }

    /// The token of `Main`.
    pub fn entry_point(&self) -> Option<Token> {
        let is_native = self.header.flags.get(LittleEndian) & pe::COMIMAGE_FLAGS_NATIVE_ENTRYPOINT != 0;
        Token(self.header.entry_point_token_or_rva.get(LittleEndian)).non_null().filter(|_| !is_native)
    }

    /// `None` for a method without IL: abstract, imported or supplied by the runtime.
    pub fn body(&self, method: Token) -> Result<Option<Body<'a>>> {
        let MethodDef { rva, impl_flags, .. } = self.get(method)?;
        if rva == 0 || impl_flags & flags::method_impl::CODE_TYPE_MASK != flags::method_impl::IL {
            return Ok(None);
        }
        Body::parse(self.bytes_at(rva, method)?, rva).map(Some)
    }

    /// The initial bytes of a field that has them. `size` is that of the field's type.
    pub fn field_data(&self, field: Token, size: u32) -> Result<Option<&'a [u8]>> {
        let Some(rva) = self.field_rva(field)? else { return Ok(None) };
        Reader::new(self.bytes_at(rva, field)?, "a field's initial data").bytes(size as usize).map(Some)
    }

    /// `structure` names the directory in errors.
    pub(crate) fn contents(&self, directory: &pe::ImageDataDirectory, structure: &'static str) -> Result<&'a [u8]> {
        contents(self.file, &self.sections, directory, structure)
    }

    /// From `rva` to the end of what lies there, or further.
    fn bytes_at(&self, rva: u32, referrer: Token) -> Result<&'a [u8]> {
        if let Some(growing) = self.growing() {
            return Ok(growing.data(rva));
        }
        self.file.at(&self.sections, rva).ok_or(Cause::invalid("address", rva).at(Place::Row(referrer)))
    }
}

impl<'a> Deref for Image<'a> {
    type Target = Metadata<'a>;

    fn deref(&self) -> &Metadata<'a> {
        &self.metadata
    }
}

fn contents<'a>(
    file: File<'a>,
    sections: &SectionTable<'a>,
    directory: &pe::ImageDataDirectory,
    structure: &'static str,
) -> Result<&'a [u8]> {
    let (rva, size) = directory.address_range();
    Reader::new(file.at(sections, rva).unwrap_or_default(), structure).bytes(size as usize)
}

fn parse_headers<Headers: ImageNtHeaders>(bytes: &[u8]) -> Result<(SectionTable<'_>, DataDirectories<'_>)> {
    let mut offset = ImageDosHeader::parse(bytes)?.nt_headers_offset().into();
    let (headers, directories) = Headers::parse(bytes, &mut offset)?;
    Ok((headers.sections(bytes, offset)?, directories))
}
