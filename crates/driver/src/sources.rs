//! The portable PDBs of the program's own assemblies.

use kiln_metadata::{Image, Pdb};
use kiln_types::Assembly;
use std::collections::HashMap;
use std::fs;
use std::path::Path;

/// Like the assemblies, they last to the end of the process.
pub struct Sources(HashMap<String, &'static Pdb<'static>>);

impl Sources {
    /// Takes each assembly's simple name and file.
    pub fn read<'a>(assemblies: impl Iterator<Item = (String, &'a Path)>) -> Self {
        Self(assemblies.filter_map(|(name, path)| Some((name, &*Box::leak(Box::new(read_pdb(path)?))))).collect())
    }

    pub fn pdb(&self, assembly: Assembly) -> Option<&'static Pdb<'static>> {
        self.0.get(assembly.name()).copied()
    }
}

fn read_pdb(assembly: &Path) -> Option<Pdb<'static>> {
    Image::parse(&fs::read(assembly).ok()?).ok()?.find_pdb(|| fs::read(assembly.with_extension("pdb")).ok())
}
