//! Reading `NAME.deps.json`: the program's libraries, even those that it loads only by name, in their forms for this platform.

use anyhow::{Context, Result, ensure};
use kiln_types::Target;
use serde_json::Value;
use std::path::{Path, PathBuf};

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Dependencies {
    pub assemblies: Vec<PathBuf>,
    pub native: Vec<PathBuf>,
}

impl Dependencies {
    pub fn read(assembly: &Path, target: Target) -> Result<Self> {
        let path = assembly.with_extension("deps.json");
        let Some(manifest) = crate::runtime_config::read_json(&path)? else { return Ok(Self::default()) };
        let mut this =
            Self::parse(&manifest, path.parent().context("a file lies in a folder")?, target.runtime_identifiers());
        // A missing assembly is reported where something refers to it.
        this.assemblies.retain(|file| file != assembly && file.is_file());
        for file in &this.native {
            ensure!(file.is_file(), "{} lists {}, which is missing", path.display(), file.display());
        }
        Ok(this)
    }

    fn parse(manifest: &Value, folder: &Path, platforms: [&str; 5]) -> Self {
        let target = &manifest["targets"][manifest["runtimeTarget"]["name"].as_str().unwrap_or_default()];
        let mut this = Self::default();
        for (_, package) in entries(target) {
            this.assemblies.extend(assets(package, "runtime", folder, platforms));
            this.native.extend(assets(package, "native", folder, platforms));
        }
        // A self-contained program also lists CoreCLR itself.
        this.native.retain(|path| !path.with_file_name("libcoreclr.so").exists());
        this
    }
}

fn assets(package: &Value, kind: &str, folder: &Path, platforms: [&str; 5]) -> Vec<PathBuf> {
    let for_platform = |platform: &str| {
        let chosen = entries(&package["runtimeTargets"])
            .filter(|(_, asset)| asset["assetType"] == kind && asset["rid"] == platform);
        Some(chosen.map(|(path, _)| folder.join(path)).collect::<Vec<_>>()).filter(|paths| !paths.is_empty())
    };
    // Files that are not one platform's among several lie beside the program.
    let beside = entries(&package[kind]).filter_map(|(path, _)| Some(folder.join(Path::new(path).file_name()?)));
    let mut paths = platforms.into_iter().find_map(for_platform).unwrap_or_else(|| beside.collect());
    // NuGet marks a folder that is empty on purpose with the first name.
    paths.retain(|path| !path.ends_with("_._") && path.extension().is_none_or(|extension| extension != "a"));
    paths
}

fn entries(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_best_platform_wins_for_each_package_and_kind() {
        let asset = |rid: &str, kind: &str| serde_json::json!({ "rid": rid, "assetType": kind });
        let manifest = serde_json::json!({
            "runtimeTarget": { "name": "t" },
            "targets": { "old": { "D/1": { "runtime": { "D.dll": {} } } }, "t": {
                "A/1": { "runtime": { "lib/A.dll": {} }, "runtimeTargets": {
                    "unix/A.dll": asset("unix", "runtime"), "win/A.dll": asset("win", "runtime"),
                    "linux/liba.so": asset("linux", "native"), "x64/liba.so": asset("linux-x64", "native"),
                    "musl/liba.so": asset("linux-musl-x64", "native"),
                } },
                "B/1": { "runtime": { "lib/net8.0/B.dll": {} }, "native": { "runtimes/linux-x64/native/libb.so": {} } },
                "C/1": { "runtimeTargets": { "linux/_._": asset("linux", "native") } },
            } },
        });
        let expected = Dependencies {
            assemblies: vec!["app/unix/A.dll".into(), "app/B.dll".into()],
            native: vec!["app/x64/liba.so".into(), "app/libb.so".into()],
        };
        assert_eq!(Dependencies::parse(&manifest, Path::new("app"), Target::X64.runtime_identifiers()), expected);
    }
}
