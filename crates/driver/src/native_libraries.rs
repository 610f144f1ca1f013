//! The shared libraries that go beside an executable.

use anyhow::{Context, Result};
use kiln_metadata::rows::ModuleRef;
use kiln_reach::Program;
use kiln_types::Target;
use object::elf::{DT_NEEDED, DT_SONAME};
use object::read::elf::{Dyn, ElfFile64};
use object::{Architecture, Endianness, Object};
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

/// What the class library loads, beyond the libraries that the runtime stands in for.
const FRAMEWORK_LIBRARIES: [&str; 3] = [
    "libSystem.IO.Compression.Native.so",
    "libSystem.Net.Security.Native.so",
    "libSystem.Security.Cryptography.Native.OpenSsl.so",
];

/// Files, by the name that they get beside the executable.
pub(crate) struct NativeLibraries {
    /// Each is needed if the program names it, or another library needs it.
    candidates: BTreeMap<String, PathBuf>,
    required: BTreeMap<String, PathBuf>,
    target: Target,
}

impl NativeLibraries {
    /// `declared` are those of `deps.json`.
    pub fn find(
        framework_dir: &Path,
        assemblies: &[&Path],
        declared: &[PathBuf],
        linked: &[PathBuf],
        target: Target,
    ) -> Result<Self> {
        let mut candidates: BTreeMap<_, _> =
            FRAMEWORK_LIBRARIES.map(|name| (name.into(), framework_dir.join(name))).into();
        let mut folders = assemblies.iter().map(std::path::absolute).collect::<std::io::Result<Vec<_>>>()?;
        folders.iter_mut().for_each(|file| _ = file.pop());
        folders.dedup();
        for folder in folders.iter().rev() {
            for entry in fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))? {
                let path = entry?.path();
                let name = file_name(&path);
                if (name.ends_with(".so") || name.contains(".so.")) && !name.starts_with("libSystem.") && path.is_file()
                {
                    candidates.insert(name, path);
                }
            }
        }
        let mut required: BTreeMap<_, _> = declared.iter().map(|path| (file_name(path), path.clone())).collect();
        for path in linked {
            required.insert(loaded_name(path)?, path.clone());
        }
        Ok(Self { candidates, required, target })
    }

    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.candidates.values().chain(self.required.values()).filter(|path| path.exists())
    }

    /// Copies those that are required, or that one of `names` could mean. Gives a remark for each that is for another processor.
    pub fn copy(&self, names: &HashSet<String>, folder: &Path) -> Result<String> {
        let mut remarks = BTreeSet::new();
        let is_named = |file: &str| {
            let spellings = [file, file.strip_suffix(".so").unwrap_or(file)];
            spellings
                .iter()
                .any(|&name| names.contains(name) || name.strip_prefix("lib").is_some_and(|bare| names.contains(bare)))
        };
        let mut pending: Vec<_> =
            self.candidates.iter().filter(|(name, _)| is_named(name)).chain(&self.required).collect();
        while let Some((name, path)) = pending.pop().filter(|_| self.target.has_loader()) {
            if is_for_another_processor(path, self.target) {
                remarks.insert(format!("; to use {name}, put a copy for {} beside it", self.target.triple()));
            } else if !folder.join(name).exists() {
                fs::copy(path, folder.join(name)).with_context(|| format!("cannot copy {}", path.display()))?;
                pending.extend(
                    dynamic_names(path, DT_NEEDED)?.iter().filter_map(|name| self.candidates.get_key_value(name)),
                );
            }
        }
        Ok(remarks.into_iter().collect())
    }

    pub fn copied_to(&self, folder: &Path) -> Vec<PathBuf> {
        let names: BTreeSet<_> = self.candidates.keys().chain(self.required.keys()).collect();
        names.into_iter().map(|name| folder.join(name)).filter(|path| path.exists()).collect()
    }
}

/// The strings that a program can reach, among them the library of each P/Invoke that is not linked. The interpreter
/// can also call any P/Invoke of the assemblies that are carried.
pub(crate) fn names_in(program: &Program, carried: &[kiln_types::Assembly]) -> HashSet<String> {
    let modules = carried.iter().flat_map(|assembly| assembly.metadata().rows::<ModuleRef>().flatten());
    let literals = program.literals.iter().map(|text| String::from_utf16_lossy(text));
    literals.chain(modules.map(|(_, module)| module.name.to_owned())).collect()
}

/// The name by which an executable that is linked against the library asks for it.
pub(crate) fn loaded_name(library: &Path) -> Result<String> {
    let declared = dynamic_names(library, DT_SONAME)?.pop();
    Ok(file_name(declared.as_deref().map_or(library, Path::new)))
}

fn is_for_another_processor(library: &Path, target: Target) -> bool {
    let wanted = if target.is_arm() { Architecture::Aarch64 } else { Architecture::X86_64 };
    fs::read(library).is_ok_and(|bytes| object::File::parse(&*bytes).is_ok_and(|file| file.architecture() != wanted))
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// The entries of the dynamic section that have this tag. A file that is no shared library has none.
fn dynamic_names(library: &Path, tag: u32) -> Result<Vec<String>> {
    let bytes = fs::read(library).with_context(|| format!("cannot read {}", library.display()))?;
    let read = || -> Option<Vec<String>> {
        let file = ElfFile64::<Endianness>::parse(&*bytes).ok()?;
        let (sections, endian) = (file.elf_section_table(), file.endian());
        let (entries, strings) = sections.dynamic(endian, &*bytes).ok()??;
        let strings = sections.strings(endian, &*bytes, strings).ok()?;
        let names = entries.iter().filter(|entry| entry.tag32(endian) == Some(tag));
        names.map(|entry| Some(String::from_utf8_lossy(entry.string(endian, strings).ok()?).into_owned())).collect()
    };
    Ok(read().unwrap_or_default())
}
