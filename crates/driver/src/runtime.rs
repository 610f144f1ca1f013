//! The runtime's header, archives and source, which kiln carries inside itself.

use anyhow::Result;
use kiln_toolchain::{Cache, Key, Rust, Target};
use object::read::archive::ArchiveFile;
use object::{Object, ObjectSymbol};
use std::collections::HashSet;
use std::path::PathBuf;

const ARCHIVE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/libkiln_runtime.a"));
const VM_ARCHIVE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/libkiln_vm.a"));
const HEADER: &str = include_str!(concat!(env!("OUT_DIR"), "/runtime.h"));

/// A cargo workspace from which both archives can be built: each file's path and content.
pub(crate) const SOURCES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/sources.rs"));

/// The text of `kiln.h`.
pub fn header() -> String {
    format!("#include <stdint.h>\n\nnamespace kiln {{\n{}}}\n\n{HEADER}", kiln_abi::CppDeclarations)
}

/// In the order in which they are linked.
pub(crate) fn archives(cache: &Cache, target: Target, is_open: bool) -> Result<Vec<PathBuf>> {
    let vm = is_open.then_some(("vm", env!("KILN_VM_PROFILE"), VM_ARCHIVE));
    let archive = |(name, profile, embedded): (&str, &str, &[u8])| {
        let file = format!("libkiln_{name}.a");
        if !target.is_foreign() {
            return cache.file("runtime", &file, embedded);
        }
        let mut key = Key::new("runtime");
        key.bytes(target.triple()).bytes(name).bytes(profile);
        SOURCES.iter().for_each(|(path, content)| _ = key.bytes(path).bytes(content));
        let folder = cache.entry(&key, |folder| {
            let _span = tracing::info_span!("runtime", name).entered();
            let rust = Rust::for_target(target)?;
            rust.build_archive(cache, SOURCES, &format!("kiln-{name}"), profile, &folder.join(&file))
        })?;
        Ok(folder.join(file))
    };
    vm.into_iter().chain([("runtime", "runtime", ARCHIVE)]).map(archive).collect()
}

/// The C functions and variables that the archives use.
pub(crate) fn imports() -> Result<HashSet<String>> {
    let mut names = HashSet::new();
    for archive in [ARCHIVE, VM_ARCHIVE] {
        for member in ArchiveFile::parse(archive)?.members() {
            let file = object::File::parse(member?.data(archive)?)?;
            let undefined = file.symbols().filter(|symbol| symbol.is_undefined());
            names.extend(undefined.filter_map(|symbol| symbol.name().ok()).map(str::to_owned));
        }
    }
    Ok(names)
}

/// What the archive defines.
pub(crate) fn symbols() -> Result<HashSet<String>> {
    crate::linked::archive_symbols(&ArchiveFile::parse(ARCHIVE)?)
}
