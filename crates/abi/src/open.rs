//! What an open program carries for its type loader and interpreter.

use crate::Descriptor;
use core::ffi::{c_char, c_void};

records! {
    /// The symbol `kiln_open_image`.
    OpenImage {
        /// The entry assembly comes first, and the overlay second.
        assemblies: *mut PackedAssembly,
        assembly_count: usize,
        /// In order of key.
        entries: *mut CatalogEntry,
        entry_count: usize,
        /// In order of slot.
        selectors: *mut SelectorEntry,
        selector_count: usize,
        natives: *mut NativeEntry,
        native_count: usize,
        /// The settings of `runtimeconfig.json`: each name and each value.
        options: *mut *mut c_char,
        option_count: usize,
        /// For each descriptor's id, where its type lies in `names`.
        descriptor_names: *mut u32,
        descriptor_count: usize,
        /// Encoded types and methods.
        names: *mut u32,
        name_count: usize,
        /// The number of a `Processor`.
        processor: u32,
    }

    PackedAssembly {
        name: *mut c_char,
        bytes: *mut c_char,
        size: *mut usize,
        is_framework: u32,
    }

    /// Something that was compiled.
    CatalogEntry {
        key: u64,
        address: *mut c_void,
        /// For a function, where its method lies in `OpenImage::names`; else 0.
        name: u32,
    }

    /// A virtual method that compiled code calls.
    SelectorEntry {
        /// The method's stable hash.
        key: u64,
        /// The stable hash of the definition of the type that has it.
        family: u64,
        slot: u32,
        name: u32,
    }

    /// A C function that the overlay or the class library may call.
    NativeEntry {
        name: *mut c_char,
        address: *mut c_void,
    }

    /// Where a static field lies. One of the first three is set.
    StaticPlace {
        address: *mut u8,
        /// From the thread's context, for a thread-static field that was compiled.
        thread_offset: usize,
        /// Each thread keeps any other in an array of this type and `holder_length`, as its holder with this number.
        holder: *mut Descriptor,
        holder_length: u32,
        holder_number: u32,
    }
}
