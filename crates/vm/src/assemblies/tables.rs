//! Rows, heaps and headers, as they lie in an assembly. Null or -1 says that a token or the file is bad.

use super::slice;
use kiln_metadata::{Cell, Platform, Table, Token};
use kiln_types::Assembly;
use std::ptr::null;

/// `ImageFacts` in the overlay has the same fields.
#[repr(C)]
struct ImageFacts {
    metadata: *const u8,
    runtime_version: *const u8,
    metadata_length: u32,
    runtime_version_length: u32,
    entry_point: u32,
    platform: Platform,
}

/// Gives the bytes of text or a blob, whose length is then the number. Any other cell gives empty text.
#[unsafe(no_mangle)]
unsafe extern "C" fn kiln_vm_cell(
    assembly: Assembly,
    token: u32,
    column: *const u8,
    column_length: u32,
    number: &mut u32,
) -> *const u8 {
    // SAFETY: the overlay passes a pinned span.
    let column = unsafe { slice(column, column_length as usize) };
    let Ok(cell) = assembly.metadata().cell(Token(token), column) else { return null() };
    let (bytes, value) = match cell {
        Cell::Number(value) | Cell::Token(Token(value)) => (&[][..], value),
        Cell::Text(text) => (text.as_bytes(), text.len() as u32),
        Cell::Bytes(bytes) => (bytes, bytes.len() as u32),
    };
    *number = value;
    if bytes.is_empty() { c"".as_ptr().cast() } else { bytes.as_ptr() }
}

/// `table` is a token without a row. The count may be more than `capacity`.
#[unsafe(no_mangle)]
unsafe extern "C" fn kiln_vm_children(
    assembly: Assembly,
    table: u32,
    parent: u32,
    tokens: *mut u32,
    capacity: u32,
) -> i32 {
    let children = Token(table).table().map(|table| assembly.metadata().children(table, Token(parent)));
    let Some(Ok(children)) = children else { return -1 };
    for (index, child) in children.iter().take(capacity as usize).enumerate() {
        // SAFETY: the overlay passes a pinned span of that capacity.
        unsafe { tokens.add(index).write(child.0) };
    }
    children.len() as i32
}

#[unsafe(no_mangle)]
extern "C" fn kiln_vm_parent(assembly: Assembly, token: u32) -> i32 {
    assembly.metadata().parent(Token(token)).map_or(-1, |parent| parent.0 as i32)
}

#[unsafe(no_mangle)]
extern "C" fn kiln_vm_has_token(assembly: Assembly, token: u32) -> bool {
    let (image, token) = (assembly.metadata(), Token(token));
    let is_in_range = match token.table() {
        Some(table) => token.row() <= image.row_count(table),
        None => image.user_string_bytes(token).is_ok(),
    };
    is_in_range && !token.is_null()
}

#[unsafe(no_mangle)]
extern "C" fn kiln_vm_type_count(assembly: Assembly) -> u32 {
    assembly.metadata().row_count(Table::TypeDef)
}

#[unsafe(no_mangle)]
extern "C" fn kiln_vm_user_string(assembly: Assembly, token: u32, size: &mut u32) -> *const u8 {
    start_of(assembly.metadata().user_string_bytes(Token(token)).ok(), size)
}

#[unsafe(no_mangle)]
extern "C" fn kiln_vm_resource(assembly: Assembly, token: u32, size: &mut u32) -> *const u8 {
    let image = assembly.metadata();
    start_of(image.get(Token(token)).and_then(|row| image.resource_data(&row)).ok().flatten(), size)
}

fn start_of(bytes: Option<&'static [u8]>, size: &mut u32) -> *const u8 {
    *size = bytes.map_or(0, <[u8]>::len) as u32;
    bytes.map_or(null(), <[u8]>::as_ptr)
}

#[unsafe(no_mangle)]
extern "C" fn kiln_vm_image_facts(assembly: Assembly, facts: &mut std::mem::MaybeUninit<ImageFacts>) {
    let image = assembly.metadata();
    facts.write(ImageFacts {
        metadata: image.raw.as_ptr(),
        runtime_version: image.runtime_version.as_ptr(),
        metadata_length: image.raw.len() as u32,
        runtime_version_length: image.runtime_version.len() as u32,
        entry_point: image.entry_point().map_or(0, |token| token.0),
        platform: image.platform().unwrap_or(Platform::NEUTRAL),
    });
}
