//! A profile, and its form as a file.

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

const VERSION: u32 = 1;

/// Counts by IL offset, or by name.
pub(crate) type Counts<Key> = BTreeMap<Key, u64>;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct Profile {
    /// Those that ran, in order of name and shape.
    pub(crate) methods: Vec<MethodCounts>,
    /// The fingerprints of the user's methods that did not. Others that are missing were written since.
    pub(crate) idle: BTreeSet<String>,
    /// Each as `Method::lasting_reference` gives it.
    pub(crate) interpreted: BTreeSet<Vec<String>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct MethodCounts {
    pub name: String,
    pub shape: String,
    pub calls: u64,
    pub blocks: Counts<u32>,
    /// For each branch, how often it went where.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub branches: BTreeMap<u32, Counts<u32>>,
    /// For each virtual call the classes of its receivers, and for each delegate call its methods.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub targets: BTreeMap<u32, Counts<String>>,
}

impl Profile {
    pub fn parse(text: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Heading {
            kiln_profile: u32,
        }
        let Heading { kiln_profile: version } = serde_json::from_str(text).context("it is not a profile")?;
        ensure!(version == VERSION, "it has format {version}, and this kiln reads only format {VERSION}");
        serde_json::from_str(text).context("it is damaged")
    }

    /// With a line for each item, so that version control shows what changed.
    pub fn to_text(&self) -> String {
        fn lines<T: Serialize>(items: impl IntoIterator<Item = T>) -> String {
            let line = |item| format!("\n{}", serde_json::to_string(&item).expect("keys are numbers or text"));
            items.into_iter().map(line).collect::<Vec<_>>().join(",")
        }
        let (methods, idle, interpreted) = (lines(&self.methods), lines(&self.idle), lines(&self.interpreted));
        format!(
            "{{\"kiln_profile\": {VERSION},\n\"methods\": [{methods}],\n\"idle\": [{idle}],\n\"interpreted\": [{interpreted}]}}\n"
        )
    }

    /// Adds the counts of another run.
    pub fn merge(&mut self, other: Self) {
        self.idle.extend(other.idle);
        self.interpreted.extend(other.interpreted);
        self.methods.extend(other.methods);
        self.combine_equal_methods();
    }

    pub(crate) fn combine_equal_methods(&mut self) {
        self.methods.sort_by(|a, b| (&a.name, &a.shape).cmp(&(&b.name, &b.shape)));
        self.methods.dedup_by(|later, kept| {
            let is_same = (&later.name, &later.shape) == (&kept.name, &kept.shape);
            if is_same {
                kept.add(std::mem::take(later));
            }
            is_same
        });
    }
}

impl MethodCounts {
    /// What a branch did in a few turns says little about another program.
    pub fn forget_rare_branches(&mut self) {
        const FEWEST_TURNS: u64 = 100;
        self.branches.retain(|_, ways| ways.values().any(|&count| count >= FEWEST_TURNS));
    }

    pub fn add(&mut self, other: Self) {
        self.calls = self.calls.saturating_add(other.calls);
        add_all(&mut self.blocks, other.blocks);
        other.branches.into_iter().for_each(|(at, counts)| add_all(self.branches.entry(at).or_default(), counts));
        other.targets.into_iter().for_each(|(at, counts)| add_all(self.targets.entry(at).or_default(), counts));
    }
}

pub(crate) fn add_all<Key: Ord>(sums: &mut Counts<Key>, counts: impl IntoIterator<Item = (Key, u64)>) {
    for (key, count) in counts {
        let sum = sums.entry(key).or_default();
        *sum = sum.saturating_add(count);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FORMAT_1: &str = r#"{"kiln_profile": 1,
"methods": [
{"name":"Cart.Total()","shape":"0a1b2c3d","calls":3,"blocks":{"0":3,"12":90},"branches":{"20":{"12":90,"22":3}},"targets":{"14":{"Book":90}}}],
"idle": [
"11223344"],
"interpreted": [
["Cart, shop","Cart.Find<T>()","Book, shop"]]}
"#;

    #[test]
    fn format_1_is_read_whole() {
        assert_eq!(Profile::parse(FORMAT_1).unwrap().to_text(), FORMAT_1);
        assert_eq!(Profile::parse(&FORMAT_1.replace('\n', "\r\n")).unwrap().to_text(), FORMAT_1);
    }

    #[test]
    fn merging_adds_the_counts_of_the_same_code_only() {
        let mut profile = Profile::parse(FORMAT_1).unwrap();
        profile.merge(profile.clone());
        profile.merge(Profile::parse(&FORMAT_1.replace("0a1b2c3d", "ffffffff")).unwrap());
        let [doubled, edited] = &profile.methods[..] else { panic!("{profile:?}") };
        assert_eq!((doubled.calls, doubled.branches[&20][&12], doubled.targets[&14]["Book"]), (6, 180, 180));
        assert_eq!(edited.calls, 3);
    }

    #[test]
    fn other_files_are_refused_with_the_cause() {
        let error = |text: &str| format!("{:#}", Profile::parse(text).unwrap_err());
        assert!(error("{}").starts_with("it is not a profile"));
        assert!(error(&FORMAT_1.replace(": 1,", ": 2,")).contains("format 2"));
        assert!(error(&FORMAT_1.replace(":3,", ":-3,")).contains("line 3"));
    }
}
