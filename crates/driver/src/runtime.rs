//! The runtime's header and archives, which kiln carries inside itself.

use anyhow::Result;
use kiln_toolchain::Cache;
use object::read::archive::ArchiveFile;
use std::collections::HashSet;
use std::path::PathBuf;

const ARCHIVE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/libkiln_runtime.a"));
const VM_ARCHIVE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/libkiln_vm.a"));
const HEADER: &str = include_str!(concat!(env!("OUT_DIR"), "/runtime.h"));

/// The text of `kiln.h`.
pub fn header() -> String {
    format!("#include <stdint.h>\n\nnamespace kiln {{\n{}}}\n\n{HEADER}", kiln_abi::CppDeclarations)
}

/// In the order in which they are linked.
pub(crate) fn archives(cache: &Cache, is_open: bool) -> Result<Vec<PathBuf>> {
    let archives = is_open.then_some(("libkiln_vm.a", VM_ARCHIVE)).into_iter().chain([("libkiln_runtime.a", ARCHIVE)]);
    archives.map(|(name, bytes)| cache.file("runtime", name, bytes)).collect()
}

/// What the archive defines.
pub(crate) fn symbols() -> Result<HashSet<String>> {
    crate::linked::archive_symbols(&ArchiveFile::parse(ARCHIVE)?)
}
