//! Reading `NAME.deps.json`, which also lists the libraries that a program loads only by name.

use anyhow::{Context, Result};
use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};

/// The other assemblies of the program in `assembly` that the list names, and that lie beside it.
pub(crate) fn listed(assembly: &Path) -> Result<Vec<PathBuf>> {
    let path = assembly.with_extension("deps.json");
    if !path.exists() {
        return Ok(Vec::new());
    }
    let names = fs::read_to_string(&path).map_err(Into::into).and_then(|text| file_names(&text));
    let names = names.with_context(|| format!("cannot use {}", path.display()))?;
    let files = names.iter().map(|name| assembly.with_file_name(name));
    Ok(files.filter(|file| file != assembly && file.is_file()).collect())
}

fn file_names(text: &str) -> Result<Vec<String>> {
    let list: Value = serde_json::from_str(text.trim_start_matches('\u{feff}'))?;
    let target = list["runtimeTarget"]["name"].as_str().unwrap_or_default();
    let libraries = list["targets"][target].as_object().into_iter().flatten();
    let assets = libraries.filter_map(|(_, library)| library["runtime"].as_object()).flatten();
    Ok(assets.filter_map(|(path, _)| path.rsplit('/').next()).map(str::to_owned).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_running_targets_assemblies_count() {
        let text = r#"{"runtimeTarget":{"name":"b"},"targets":{"a":{"Old/1":{"runtime":{"Old.dll":{}}}},
            "b":{"Empty/1":{},"New/1":{"runtime":{"lib/net8.0/New.dll":{}},"native":{"new.so":{}}}}}}"#;
        assert_eq!(file_names(text).unwrap(), ["New.dll"]);
    }
}
