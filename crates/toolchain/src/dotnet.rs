//! Finding the .NET 10 SDK.

use crate::cache::Key;
use crate::folders::{entries, files_in, program_folders, setting, tool_folder};
use anyhow::{Context, Result, ensure};
use semver::Version;
use std::path::{Path, PathBuf};
use std::process::Command;

const HOW_TO_INSTALL: &str = "Install it (https://dotnet.microsoft.com/download/dotnet/10.0, or `cargo xtask setup` in \
                              kiln's source folder), and put `dotnet` on PATH or set DOTNET_ROOT to its folder.";

/// An installation of .NET 10, at its newest patch.
#[derive(Clone, Debug)]
pub struct Dotnet {
    /// The folder of the `dotnet` program.
    pub root: PathBuf,
    /// `sdk/10.0.x`.
    pub sdk_dir: PathBuf,
    /// `packs/Microsoft.NETCore.App.Ref/10.0.x`: what C# is compiled against, and the source generators.
    pub reference_pack: PathBuf,
    /// `shared/Microsoft.NETCore.App/10.0.x`: the class library's real assemblies.
    pub framework_dir: PathBuf,
    pub runtime_version: String,
}

impl Dotnet {
    /// Looks in `DOTNET_ROOT`, then on `PATH`, then in the tool folder. Installations of other versions are passed over.
    pub fn find() -> Result<Self> {
        let folders = Self::chosen_root()?.into_iter().chain(program_folders()).chain(Self::private_root());
        folders
            .filter_map(|folder| Self::at(folder.join("dotnet").canonicalize().ok()?.parent()?))
            .next()
            .with_context(|| format!("the .NET 10 SDK was not found.\n{HOW_TO_INSTALL}"))
    }

    /// `DOTNET_ROOT`, if it is set. A value that is no installation at all is a mistake.
    pub fn chosen_root() -> Result<Option<PathBuf>> {
        let chosen = setting("DOTNET_ROOT");
        if let Some(root) = &chosen {
            ensure!(
                root.join("dotnet").is_file(),
                "DOTNET_ROOT is {}, which holds no .NET SDK. kiln needs the .NET 10 SDK.\n{HOW_TO_INSTALL}",
                root.display()
            );
        }
        Ok(chosen)
    }

    /// The root of the installation inside kiln's tool folder.
    pub fn private_root() -> Result<PathBuf> {
        Ok(tool_folder()?.join("lib/dotnet"))
    }

    fn at(root: &Path) -> Option<Self> {
        let (runtime_version, framework_dir) = newest_net10(&root.join("shared/Microsoft.NETCore.App"))?;
        Some(Self {
            root: root.to_owned(),
            sdk_dir: newest_net10(&root.join("sdk"))?.1,
            reference_pack: newest_net10(&root.join("packs/Microsoft.NETCore.App.Ref"))?.1,
            framework_dir,
            runtime_version: runtime_version.to_string(),
        })
    }

    pub fn reference_assemblies(&self) -> Result<Vec<PathBuf>> {
        files_in(&self.reference_pack.join("ref/net10.0"), "dll")
    }

    pub fn analyzers(&self) -> Result<Vec<PathBuf>> {
        files_in(&self.reference_pack.join("analyzers/dotnet/cs"), "dll")
    }

    /// The class library's folder, and then those of `others`, such as `Microsoft.AspNetCore.App`.
    pub fn framework_dirs(&self, others: &[String]) -> Result<Vec<PathBuf>> {
        let find = |name| {
            let folder = self.root.join("shared").join(name);
            let missing = || format!("the program needs version 10 of {name}; install it into {}", folder.display());
            Ok(newest_net10(&folder).with_context(missing)?.1)
        };
        [Ok(self.framework_dir.clone())].into_iter().chain(others.iter().map(find)).collect()
    }

    /// The `dotnet` program, with no banner, telemetry or first-run set-up.
    pub fn command(&self) -> Command {
        let host = self.root.join("dotnet");
        let mut command = Command::new(&host);
        command.env("DOTNET_ROOT", &self.root).env("DOTNET_HOST_PATH", host).envs([
            ("DOTNET_NOLOGO", "1"),
            ("DOTNET_CLI_TELEMETRY_OPTOUT", "1"),
            ("DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE", "1"),
            ("DOTNET_GENERATE_ASPNET_CERTIFICATE", "0"),
        ]);
        command
    }

    /// The class library's assembly with this name.
    pub fn framework_assembly(&self, name: &str) -> PathBuf {
        self.framework_dir.join(format!("{name}.dll"))
    }

    /// Makes `key` depend on this installation.
    pub fn identify(&self, key: &mut Key) -> Result<()> {
        key.path(&self.reference_pack).stamp(&self.csc())?.stamp(&self.framework_assembly("System.Private.CoreLib"))?;
        Ok(())
    }

    /// The SDK's own libraries that a test program or workload asks for, each in a line `// sdk-library: FILE`.
    pub fn libraries_named_in(&self, source: &str) -> Vec<PathBuf> {
        source.lines().filter_map(|line| Some(self.sdk_dir.join(line.strip_prefix("// sdk-library: ")?))).collect()
    }

    /// The folder of the C# compiler and its libraries.
    pub fn roslyn_dir(&self) -> PathBuf {
        self.sdk_dir.join("Roslyn/bincore")
    }

    pub(crate) fn csc(&self) -> PathBuf {
        self.roslyn_dir().join("csc.dll")
    }
}

fn newest_net10(folder: &Path) -> Option<(Version, PathBuf)> {
    entries(folder)
        .filter_map(|path| Some((Version::parse(path.file_name()?.to_str()?).ok()?, path)))
        .filter(|(version, _)| version.major == 10)
        .max()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_newest_release_of_net10_is_chosen() -> Result<()> {
        let folder = tempfile::tempdir()?;
        for name in ["9.0.300", "10.0.9", "10.0.12-rc.1", "10.0.12", "11.0.0", "NuGetFallbackFolder"] {
            std::fs::create_dir(folder.path().join(name))?;
        }
        assert_eq!(newest_net10(folder.path()), Some((Version::new(10, 0, 12), folder.path().join("10.0.12"))));
        Ok(())
    }
}
