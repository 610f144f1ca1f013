//! Dynamic modules: adding rows, and loading a type once it has all of its own. 0 or null says that a function failed.

use super::utf16_units;
use crate::assemblies::slice;
use crate::failure::report;
use crate::interpreter::Routine;
use crate::runtime::static_text;
use crate::types::descriptor_of;
use crate::vm;
use kiln_abi::Descriptor;
use kiln_metadata::{Growing, Table, Token};
use kiln_types::{Assembly, Result, Ty, TypeError};
use std::ffi::c_char;

/// `GrowingTables.Heap` in the overlay has the same order.
#[repr(u32)]
#[expect(dead_code, reason = "only the overlay makes these")]
enum Heap {
    Text,
    Blob,
    Guid,
    Data,
}

/// Why a type could not be created.
#[repr(C)]
struct Obstacle {
    /// The message of the exception, if the type breaks a rule.
    flaw: *const c_char,
    missing_type: *const c_char,
}

fn blame<T>(result: kiln_metadata::Result<T>) -> Option<T> {
    report(result.map_err(|error| TypeError::BadImage { assembly: "(dynamic)".into(), message: error.to_string() }))
}

#[unsafe(no_mangle)]
extern "C" fn kiln_vm_new_tables() -> &'static Growing {
    Box::leak(Box::default())
}

#[unsafe(no_mangle)]
extern "C" fn kiln_vm_define_assembly(tables: &'static Growing) -> Option<Assembly> {
    report(vm().universe.define_assembly(tables))
}

#[unsafe(no_mangle)]
extern "C" fn kiln_vm_tables_of(assembly: Assembly) -> Option<&'static Growing> {
    assembly.metadata().growing()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn kiln_vm_add_row(tables: &Growing, table: u8, owner: u32, cells: *const u32, count: usize) -> u32 {
    // SAFETY: the overlay passes a pinned span.
    let cells = unsafe { slice(cells, count) };
    Table::from_number(table).and_then(|table| blame(tables.add_row(table, Token(owner), cells))).map_or(0, |row| row.0)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn kiln_vm_set_cell(
    tables: &Growing,
    token: u32,
    column: *const u8,
    length: usize,
    cell: u32,
) -> bool {
    // SAFETY: the overlay passes a pinned span.
    blame(tables.set_cell(Token(token), unsafe { slice(column, length) }, cell)).is_some()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn kiln_vm_add_entry(tables: &Growing, heap: Heap, bytes: *const u8, length: usize) -> u32 {
    // SAFETY: the overlay passes a pinned span.
    let bytes = unsafe { slice(bytes, length) };
    match heap {
        Heap::Text => tables.add_text(&String::from_utf16_lossy(&utf16_units(bytes))),
        Heap::Blob => tables.add_blob(bytes),
        Heap::Guid => tables.add_guid(bytes.try_into().unwrap_or_default()),
        Heap::Data => tables.add_data(bytes),
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn kiln_vm_refer_to_type(
    assembly: Assembly,
    target: Assembly,
    enclosing: u32,
    name: *const u16,
    length: usize,
) -> u32 {
    // SAFETY: the overlay passes a pinned string.
    let name = String::from_utf16_lossy(unsafe { slice(name, length) });
    let (namespace, name) = name.rsplit_once('.').unwrap_or(("", &name));
    report(assembly.refer_to_type(target, Token(enclosing), namespace, name)).map_or(0, |row| row.0)
}

#[unsafe(no_mangle)]
extern "C" fn kiln_vm_refer_to_member(assembly: Assembly, parent: u32, source: Assembly, token: u32) -> u32 {
    report(assembly.refer_to_member(Token(parent), source, Token(token))).map_or(0, |row| row.0)
}

/// It may be asked again, once the missing type has been created.
#[unsafe(no_mangle)]
extern "C" fn kiln_vm_complete_type(assembly: Assembly, token: u32, obstacle: &mut Obstacle) -> *mut Descriptor {
    let created = assembly.complete_type(token).and_then(|ty| match ty.flaw()? {
        Some(flaw) => {
            obstacle.flaw = static_text(&flaw);
            Ok(None)
        }
        None => publish(ty).map(Some),
    });
    if let Err(TypeError::MissingType { name, .. }) = &created {
        obstacle.missing_type = static_text(name);
    }
    report(created).flatten().unwrap_or_else(|| {
        assembly.reject_type(token);
        std::ptr::null_mut()
    })
}

fn publish(ty: Ty) -> Result<*mut Descriptor> {
    let descriptor = descriptor_of(ty)?;
    for nested in ty.nested_types_completed_earlier().into_iter().filter_map(|nested| descriptor_of(nested).ok()) {
        // SAFETY: a named type's descriptor has a definition. It was made at run time, so it may be written.
        unsafe { (*(*nested).definition).declaring = descriptor };
    }
    Routine::retry_unloadable();
    Ok(descriptor)
}
