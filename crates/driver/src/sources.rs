//! Source lines and variable names, from the portable PDBs of the program's own assemblies.

use kiln_ir::{Position, intern};
use kiln_metadata::{Image, Pdb, Token};
use kiln_types::{Assembly, Method};
use std::collections::HashMap;
use std::fs;
use std::path::Path;

/// Debug information is optional, so whatever is missing, stale or damaged is left out.
pub struct Sources(HashMap<String, Vec<u8>>);

impl Sources {
    /// Takes each assembly's simple name and file.
    pub fn read<'a>(assemblies: impl Iterator<Item = (String, &'a Path)>) -> Self {
        Self(assemblies.filter_map(|(name, path)| Some((name, read_pdb(path)?))).collect())
    }

    pub fn pdb(&self, assembly: Assembly) -> Option<Pdb<'_>> {
        Pdb::parse(self.0.get(assembly.name())?).ok()
    }

    fn find(&self, method: Method) -> Option<(Pdb<'_>, Token)> {
        Some((self.pdb(method.assembly())?, Token(method.token())))
    }

    pub fn local_names(&self, method: Method) -> Vec<(u16, &'static str)> {
        let names = self.find(method).and_then(|(pdb, token)| pdb.local_names(token).ok());
        names.unwrap_or_default().iter().map(|local| (local.index, intern(local.name))).collect()
    }

    /// As `file:line`.
    pub fn place(&self, position: Position) -> Option<String> {
        let (pdb, token) = self.find(position.method)?;
        let points = pdb.sequence_points(token).ok()?;
        let point = points.iter().rfind(|point| point.offset <= position.offset && point.span.is_some())?;
        Some(format!("{}:{}", pdb.document_path(point.document).ok()?, point.span?.start_line))
    }
}

fn read_pdb(assembly: &Path) -> Option<Vec<u8>> {
    let bytes = fs::read(assembly).ok()?;
    let image = Image::parse(&bytes).ok()?;
    if let Some(embedded) = image.embedded_pdb().ok()? {
        return Some(embedded);
    }
    let (expected, beside) = (image.pdb_reference().ok()??.id, fs::read(assembly.with_extension("pdb")).ok()?);
    (Pdb::parse(&beside).ok()?.id() == expected).then_some(beside)
}
