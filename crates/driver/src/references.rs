//! Finding the assemblies that a program refers to.

use anyhow::{Context, Result, bail, ensure};
use kiln_metadata::{Image, rows};
use kiln_toolchain::{Cache, files_in};
use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

const REPLACE_IT: &str = "Replace it with the library of that name.";

/// What an assembly's file says about itself.
pub(crate) struct Manifest {
    path: PathBuf,
    name: String,
    culture: String,
    version: [u16; 4],
    has_entry_point: bool,
    dependencies: Vec<String>,
}

impl Manifest {
    fn read(path: &Path, advice: &str) -> Result<Self> {
        let bytes = fs::read(path).with_context(|| format!("cannot read {}; check the path", path.display()))?;
        Self::parse(path, &bytes).or_else(|error| bail!("cannot load {}: {error}. {advice}", path.display()))
    }

    fn parse(path: &Path, bytes: &[u8]) -> kiln_metadata::Result<Self> {
        let image = Image::parse(bytes)?;
        let assembly = image.assembly()?;
        let dependencies = image.rows::<rows::AssemblyRef>().map(|row| Ok(row?.1.name.to_owned()));
        Ok(Self {
            path: path.to_owned(),
            name: assembly.name.to_owned(),
            culture: assembly.culture.to_owned(),
            version: [assembly.major, assembly.minor, assembly.build, assembly.revision],
            has_entry_point: image.entry_point().is_some(),
            dependencies: dependencies.collect::<kiln_metadata::Result<_>>()?,
        })
    }

    /// The same assembly in a file that is named after it.
    fn named_file(&self, cache: &Cache) -> Result<PathBuf> {
        if self.path.file_stem() == Some(OsStr::new(&self.name)) {
            return Ok(self.path.clone());
        }
        ensure!(!self.name.contains('/'), "{} has the invalid assembly name {:?}", self.path.display(), self.name);
        cache.file("library", &format!("{}.dll", self.name), &fs::read(&self.path)?)
    }
}

/// Reads the libraries that the user named.
pub(crate) fn read_named(paths: &[PathBuf]) -> Result<Vec<Manifest>> {
    paths.iter().map(|path| Manifest::read(path, "-r takes the .dll file of a library.")).collect()
}

pub(crate) fn is_program(assembly: &Path) -> Result<bool> {
    Ok(Manifest::read(assembly, "Build it again.")?.has_entry_point)
}

pub(crate) struct Resolved {
    /// The assemblies outside the framework that the program refers to or lists, and those that the user named.
    pub references: Vec<PathBuf>,
    /// The satellites of those and of the program, and the framework's assemblies that the user named.
    pub extras: Vec<PathBuf>,
}

/// An assembly that is neither named nor listed is looked for beside the assembly that refers to it, then beside
/// `entry`, and then in the folders `frameworks`.
pub(crate) fn resolve(
    entry: &Path,
    named: Vec<Manifest>,
    listed: &[PathBuf],
    frameworks: &[PathBuf],
    cache: &Cache,
    warn: &mut dyn FnMut(&str),
) -> Result<Resolved> {
    let program = Manifest::read(entry, "Give C# files, a project or its folder, or the .dll file of a program.")?;
    let (framework, beside_entry) = (assemblies_in(frameworks)?, assemblies_beside(entry)?);

    let in_framework = named.iter().filter_map(|library| framework.get(&library.name.to_lowercase()));
    let mut extras: Vec<PathBuf> = in_framework.cloned().collect();
    let listed: Result<Vec<_>> = listed.iter().map(|path| Manifest::read(path, REPLACE_IT)).collect();

    let mut seen = HashSet::new();
    let mut found = Vec::new();
    for assembly in [program].into_iter().chain(named).chain(listed?) {
        if (found.is_empty() || outranks_framework(&assembly, &framework)?) && seen.insert(assembly.name.to_lowercase())
        {
            found.push(assembly);
        }
    }
    let (mut next, mut listings) = (0, HashMap::new());
    while let Some(user) = found.get(next) {
        let beside_user = match listings.entry(folder_of(&user.path)?) {
            Entry::Occupied(listing) => listing.into_mut(),
            Entry::Vacant(folder) => folder.insert(assemblies_beside(&user.path)?),
        };
        let user_name = user.name.clone();
        for name in user.dependencies.clone() {
            let lowercase = name.to_lowercase();
            if !seen.insert(lowercase.clone()) {
                continue;
            }
            if let Some(path) = beside_user.get(&lowercase).or(beside_entry.get(&lowercase)) {
                let library = Manifest::read(path, REPLACE_IT)?;
                if outranks_framework(&library, &framework)? {
                    found.push(library);
                }
            } else if !framework.contains_key(&lowercase) {
                let problem = format!(
                    "{user_name} refers to the assembly {name}, which was not found. Put {name}.dll beside \
                     {user_name}.dll, or give its path with -r."
                );
                ensure!(next > 0, problem);
                warn(&format!("warning: {problem} Code that uses it will throw."));
            }
        }
        next += 1;
    }
    extras.extend(satellites(&found)?);
    let references: Result<_> = found[1..].iter().map(|library| library.named_file(cache)).collect();
    Ok(Resolved { references: references?, extras })
}

/// Each lies in a folder that is named after its culture, beside the program or one of its libraries.
fn satellites(assemblies: &[Manifest]) -> Result<Vec<PathBuf>> {
    let folders: BTreeSet<_> = assemblies.iter().map(|assembly| folder_of(&assembly.path)).collect::<Result<_>>()?;
    let mut found = BTreeMap::new();
    for culture in folders.iter().filter_map(|folder| fs::read_dir(folder).ok()).flatten().flatten() {
        if culture.file_type().is_ok_and(|kind| kind.is_file()) {
            continue;
        }
        for assembly in assemblies {
            let path = culture.path().join(format!("{}.resources.dll", assembly.name));
            if path.is_file() {
                let satellite = Manifest::read(&path, "Remove it, or replace it with the satellite assembly.")?;
                if culture.file_name().eq_ignore_ascii_case(&satellite.culture) {
                    found.entry((satellite.culture, satellite.name)).or_insert(path);
                }
            }
        }
    }
    Ok(found.into_values().collect())
}

/// As with .NET's host, a program's own copy of a framework assembly counts only if it is newer.
fn outranks_framework(library: &Manifest, framework: &HashMap<String, PathBuf>) -> Result<bool> {
    let Some(path) = framework.get(&library.name.to_lowercase()) else { return Ok(true) };
    Ok(library.version > Manifest::read(path, "Install .NET again.")?.version)
}

fn assemblies_beside(file: &Path) -> Result<HashMap<String, PathBuf>> {
    assemblies_in(&[folder_of(file)?])
}

fn folder_of(file: &Path) -> Result<PathBuf> {
    Ok(std::path::absolute(file)?.parent().context("a file lies in a folder")?.to_owned())
}

/// By name in lower case, since assembly names ignore case. Of two with one name, that in the later folder counts.
pub(crate) fn assemblies_in(folders: &[PathBuf]) -> Result<HashMap<String, PathBuf>> {
    let name = |path: &Path| path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    let files = folders.iter().map(|folder| files_in(folder, "dll")).collect::<Result<Vec<_>>>()?;
    Ok(files.into_iter().flatten().map(|path| (name(&path), path)).collect())
}
