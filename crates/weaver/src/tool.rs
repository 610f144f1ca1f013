//! Building the weaver against the SDK's own Roslyn.

use anyhow::{Context, Result};
use include_dir::{Dir, File, include_dir};
use kiln_toolchain::{Cache, Compilation, Dotnet, Key};
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

static WEAVER: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../weaver");

const NAME: &str = "Kiln.Weaver";
const SCRIPT: &str = "csc.sh";

/// A folder in the cache, from which the weaver runs.
pub(crate) struct Tool(PathBuf);

impl Tool {
    pub fn assembly(&self) -> PathBuf {
        self.0.join(format!("{NAME}.dll"))
    }

    /// Runs the assembly with the `dotnet` that `DOTNET_HOST_PATH` names.
    pub fn script(&self) -> PathBuf {
        self.0.join(SCRIPT)
    }
}

/// A digest of the weaver's source.
pub(crate) fn version() -> String {
    let mut key = Key::new("weaver");
    for file in files(&WEAVER) {
        key.path(file.path()).bytes(file.contents());
    }
    key.name()
}

pub(crate) fn build(dotnet: &Dotnet, cache: &Cache) -> Result<Tool> {
    let _span = tracing::info_span!("weaver").entered();
    let mut key = Key::new("weaver");
    dotnet.identify(key.bytes(version()))?;
    let folder = cache.entry(&key, |folder| {
        let compiled = compilation(dotnet, cache)?.run(dotnet, cache);
        let compiled =
            compiled.with_context(|| format!("kiln's weaver does not fit the SDK in {}", dotnet.sdk_dir.display()))?;
        let tool = Tool(folder.to_owned());
        fs::copy(&compiled.path, tool.assembly())?;
        for file in WEAVER.files().filter(|file| !is_source(file.path())) {
            fs::write(folder.join(file.path()), file.contents())?;
        }
        fs::set_permissions(tool.script(), fs::Permissions::from_mode(0o755))?;
        Ok(symlink(dotnet.roslyn_dir(), folder.join("roslyn"))?)
    })?;
    Ok(Tool(folder))
}

fn compilation(dotnet: &Dotnet, cache: &Cache) -> Result<Compilation> {
    let sources = files(&WEAVER).into_iter().filter(|file| is_source(file.path()));
    let sources: Vec<_> = sources.filter_map(|file| Some((file.path().to_str()?, file.contents()))).collect();
    let root = cache.files("weaver", &sources)?;
    let sources: Vec<_> = sources.iter().map(|(name, _)| root.join(name)).collect();
    let roslyn = ["Microsoft.CodeAnalysis.dll", "Microsoft.CodeAnalysis.CSharp.dll"];
    let compilation = Compilation::program(dotnet, cache, &sources, &roslyn.map(|dll| dotnet.roslyn_dir().join(dll)))?;
    Ok(Compilation { name: NAME.to_owned(), source_root: Some(root), ..compilation })
}

fn is_source(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "cs")
}

fn files(folder: &'static Dir<'static>) -> Vec<&'static File<'static>> {
    folder.files().chain(folder.dirs().flat_map(files)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_weaver_compiles_without_warnings() -> Result<()> {
        let (dotnet, cache) = (Dotnet::find()?, Cache::open()?);
        let failure = compilation(&dotnet, &cache)?.strict(&dotnet)?.run(&dotnet, &cache).err();
        assert!(failure.is_none(), "{}", failure.map(|error| format!("{error:#}")).unwrap_or_default());
        Ok(())
    }
}
