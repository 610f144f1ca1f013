//! Reading `NAME.runtimeconfig.json`.

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use std::fs;
use std::path::Path;

/// The runtime options of the program in `assembly`, with each value as the text that `AppContext` would hold.
pub(crate) fn options(assembly: &Path) -> Result<Vec<(String, String)>> {
    let path = assembly.with_extension("runtimeconfig.json");
    if !path.exists() {
        return Ok(Vec::new());
    }
    let options = fs::read_to_string(&path).map_err(Into::into).and_then(|text| parse(&text));
    options.with_context(|| format!("cannot use {}", path.display()))
}

fn parse(text: &str) -> Result<Vec<(String, String)>> {
    let config: Value = serde_json::from_str(text.trim_start_matches('\u{feff}'))?;
    let options = &config["runtimeOptions"];
    let target = options["tfm"].as_str().unwrap_or_default();
    let major = target.strip_prefix("net").and_then(|version| version.split_once('.')?.0.parse::<u32>().ok());
    ensure!(major.is_none_or(|major| major <= 10), "the program targets {target}; build it for net10.0 or earlier");

    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let properties = options["configProperties"].as_object().into_iter().flatten();
    Ok(properties.map(|(name, value)| (name.clone(), text(value))).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_become_text() {
        let options = parse("\u{feff}{\"runtimeOptions\":{\"configProperties\":{\"a\":true,\"b\":12,\"c\":\"x\"}}}");
        let expected = [("a", "true"), ("b", "12"), ("c", "x")].map(|(name, value)| (name.into(), value.into()));
        assert_eq!(options.unwrap(), expected);
    }

    #[test]
    fn a_later_net_is_refused() {
        let error = parse(r#"{"runtimeOptions":{"tfm":"net11.0"}}"#).unwrap_err();
        assert_eq!(error.to_string(), "the program targets net11.0; build it for net10.0 or earlier");
    }
}
