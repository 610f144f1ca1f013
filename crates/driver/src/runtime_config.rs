//! Reading `NAME.runtimeconfig.json`.

use anyhow::{Context, Result, ensure};
use json_comments::{CommentSettings, StripComments};
use serde_json::Value;
use std::fs;
use std::path::Path;

#[derive(Debug, Default)]
pub(crate) struct RuntimeConfig {
    /// Each value is the text that `AppContext` would hold.
    pub options: Vec<(String, String)>,
    /// The shared frameworks beyond the class library, such as ASP.NET Core.
    pub frameworks: Vec<String>,
}

impl RuntimeConfig {
    pub fn read(assembly: &Path) -> Result<Self> {
        let path = assembly.with_extension("runtimeconfig.json");
        let Some(config) = read_json(&path)? else { return Ok(Self::default()) };
        Self::parse(&config).with_context(|| format!("cannot use {}", path.display()))
    }

    fn parse(config: &Value) -> Result<Self> {
        let options = &config["runtimeOptions"];
        let target = options["tfm"].as_str().unwrap_or_default();
        let major = target.strip_prefix("net").and_then(|version| version.split_once('.')?.0.parse::<u32>().ok());
        ensure!(major.is_none_or(|major| major <= 10), "the program targets {target}; build it for net10.0 or earlier");

        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let properties = options["configProperties"].as_object().into_iter().flatten();
        let frameworks = options["frameworks"].as_array().into_iter().flatten().chain([&options["framework"]]);
        let names = frameworks.filter_map(|framework| framework["name"].as_str());
        Ok(Self {
            options: properties.map(|(name, value)| (name.clone(), text(value))).collect(),
            frameworks: names.filter(|&name| name != "Microsoft.NETCore.App").map(str::to_owned).collect(),
        })
    }
}

/// `None` when there is no such file.
pub(crate) fn read_json(path: &Path) -> Result<Option<Value>> {
    let read = || parse_json(&fs::read_to_string(path)?);
    path.exists().then(read).transpose().with_context(|| format!("cannot use {}", path.display()))
}

/// .NET's host allows a byte order mark and comments.
fn parse_json(text: &str) -> Result<Value> {
    let text = text.trim_start_matches('\u{feff}').as_bytes();
    Ok(serde_json::from_reader(std::io::BufReader::new(StripComments::with_settings(
        CommentSettings::c_style(),
        text,
    )))?)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<RuntimeConfig> {
        RuntimeConfig::parse(&parse_json(text)?)
    }

    #[test]
    fn values_become_text() {
        let text = "\u{feff}{\"runtimeOptions\":{ // why\r\n\"configProperties\":{\"a\":true,\"b\":12,\"c\":\"//x\"}}}";
        let expected = [("a", "true"), ("b", "12"), ("c", "//x")].map(|(name, value)| (name.into(), value.into()));
        assert_eq!(parse(text).unwrap().options, expected);
    }

    #[test]
    fn other_frameworks_are_named() {
        let text = r#"{"runtimeOptions":{"frameworks":[{"name":"Microsoft.NETCore.App"},{"name":"Web.App"}]}}"#;
        assert_eq!(parse(text).unwrap().frameworks, ["Web.App"]);
    }

    #[test]
    fn a_later_net_is_refused() {
        let error = parse(r#"{"runtimeOptions":{"tfm":"net11.0"}}"#).unwrap_err();
        assert_eq!(error.to_string(), "the program targets net11.0; build it for net10.0 or earlier");
    }
}
