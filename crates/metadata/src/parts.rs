//! Which bytes of a file matter to a runtime that does not use its precompiled code.

use std::ops::Range;

use crate::rows::{FieldRva, MethodDef};
use crate::{Body, Image, Table};

/// The headers of a fat method body and of the section after it, with padding.
const BODY_OVERHEAD: usize = 20;
const FAT_CLAUSE_SIZE: usize = 24;

impl<'a> Image<'a> {
    pub fn bytes(&self) -> &'a [u8] {
        self.bytes
    }

    /// The headers, metadata, IL, resources and initial data of a whole file, in no order. They may overlap.
    pub fn managed_parts(&self) -> Vec<Range<usize>> {
        let offset_of = |address: *const u8| address.addr() - self.bytes.as_ptr().addr();
        let part =
            |address: *const u8, length: usize| offset_of(address)..self.bytes.len().min(offset_of(address) + length);
        let rest_at = |rva: u32| self.sections.pe_data_at(self.bytes, rva);

        let first_section = self.sections.iter().map(|section| section.pe_file_range().0 as usize).min();
        let header = part(std::ptr::from_ref(self.header).cast(), size_of_val(self.header));
        let mut parts = vec![0..first_section.unwrap_or(0), header];
        for directory in [self.header.meta_data, self.header.resources, self.header.managed_native_header] {
            parts.extend(directory.data(self.bytes, &self.sections).map(|data| part(data.as_ptr(), data.len())));
        }
        for (_, MethodDef { rva, .. }) in self.rows().flatten() {
            if let Some((start, Ok(body))) = rest_at(rva).map(|start| (start, Body::parse(start, rva))) {
                parts
                    .push(part(start.as_ptr(), BODY_OVERHEAD + body.code.len() + FAT_CLAUSE_SIZE * body.clauses.len()));
            }
        }
        // A field's size is that of its type, which is a primitive or has a declared size.
        let declared_sizes = self.tokens(Table::TypeDef).filter_map(|token| self.class_layout(token).ok()?);
        let largest = declared_sizes.map(|layout| layout.class_size as usize).fold(size_of::<u64>(), usize::max);
        for (_, FieldRva { rva, .. }) in self.rows().flatten() {
            parts.extend(rest_at(rva).map(|start| part(start.as_ptr(), largest)));
        }
        parts
    }
}
