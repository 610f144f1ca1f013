//! Reads the tables that the compiler has put in the executable.

use crate::vm;
use kiln_abi::{CatalogEntry, OpenImage, PackedAssembly, Processor, SelectorEntry, Target};
use kiln_metadata::File;
use kiln_payload::{Entity, NameReader, Packed};
use std::ffi::{CStr, c_char};

/// Declares a function that gives one of the image's arrays.
macro_rules! arrays {
    ($($visibility:vis fn $name:ident() -> [$item:ty; $count:ident] = $start:ident;)*) => {$(
        $visibility fn $name() -> &'static [$item] {
            // SAFETY: the compiler defines the image, with that many items in the array, and nothing changes either.
            unsafe { std::slice::from_raw_parts(kiln_open_image.$start, kiln_open_image.$count) }
        }
    )*};
}

unsafe extern "C" {
    pub static kiln_open_image: OpenImage;
}

arrays! {
    fn assemblies() -> [PackedAssembly; assembly_count] = assemblies;
    pub fn entries() -> [CatalogEntry; entry_count] = entries;
    pub fn selectors() -> [SelectorEntry; selector_count] = selectors;
    pub fn descriptor_names() -> [u32; descriptor_count] = descriptor_names;
    fn name_words() -> [u32; name_count] = names;
    fn native_entries() -> [kiln_abi::NativeEntry; native_count] = natives;
    fn option_texts() -> [*mut c_char; option_count] = options;
}

fn text(start: *const c_char) -> &'static str {
    // SAFETY: every text in the image is a C++ literal that was printed from a Rust string.
    unsafe { str::from_utf8_unchecked(CStr::from_ptr(start).to_bytes()) }
}

/// As far as it matters to code that is imported at run time.
pub fn target() -> Target {
    // SAFETY: the compiler defines the image, and nothing changes it.
    Target { processor: Processor::ALL[unsafe { kiln_open_image.processor } as usize], ..Target::HOST }
}

/// The address of something, if it was compiled.
pub fn find(entity: Entity) -> Option<usize> {
    let index = entries().binary_search_by_key(&entity.key(), |entry| entry.key).ok()?;
    Some(entries()[index].address as usize)
}

pub fn names() -> NameReader<'static> {
    NameReader { universe: vm().universe, words: name_words(), assembly_name: &assembly_name }
}

pub fn assembly_name(number: u32) -> &'static str {
    text(assemblies()[number as usize].name)
}

pub fn framework_names() -> impl Iterator<Item = &'static str> {
    assemblies().iter().filter(|assembly| assembly.is_framework != 0).map(|assembly| text(assembly.name))
}

pub fn assembly_file(name: &str) -> Option<File<'static>> {
    fn lower_case(name: &str) -> impl Iterator<Item = char> {
        name.chars().flat_map(char::to_lowercase)
    }
    let assembly = assemblies().iter().find(|assembly| lower_case(text(assembly.name)).eq(lower_case(name)))?;
    // SAFETY: the compiler defines the bytes and their size.
    let packed = unsafe { std::slice::from_raw_parts(assembly.bytes.cast(), *assembly.size) };
    Some(File::Parts(Box::leak(Box::new(Packed::new(packed)))))
}

pub fn natives() -> impl Iterator<Item = (&'static str, usize)> {
    native_entries().iter().map(|native| (text(native.name), native.address as usize))
}

pub fn options() -> impl Iterator<Item = (&'static str, &'static str)> {
    option_texts().as_chunks().0.iter().map(|&[name, value]| (text(name), text(value)))
}
