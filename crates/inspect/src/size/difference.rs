//! What changed in size between two builds.

use super::{LEVELS, Size, grouped};
use serde::Serialize;
use std::cmp::Reverse;
use std::fmt;

#[derive(Serialize)]
pub struct Difference {
    #[serde(flatten)]
    pub total: Change,
    pub assemblies: Vec<Change>,
    pub types: Vec<Change>,
    pub methods: Vec<Change>,
}

#[derive(Serialize)]
pub struct Change {
    pub name: String,
    pub before: u64,
    pub after: u64,
}

impl Difference {
    /// Lists what differs, with the largest change first.
    pub fn between(before: &Size, after: &Size) -> Self {
        let [assemblies, types, methods] = [1, 2, 3].map(|depth| {
            let (old, new) = (before.level(depth), after.level(depth));
            let names = new.keys().chain(old.keys().filter(|name| !new.contains_key(*name)));
            let change = |name: &String| Change {
                name: name.clone(),
                before: old.get(name).copied().unwrap_or(0),
                after: new.get(name).copied().unwrap_or(0),
            };
            let mut changes: Vec<Change> = names.map(change).filter(|change| change.before != change.after).collect();
            changes.sort_by_key(|change| Reverse(change.before.abs_diff(change.after)));
            changes
        });
        let total = Change { name: after.name.clone(), before: before.bytes, after: after.bytes };
        Self { total, assemblies, types, methods }
    }

    /// The largest `count` changes of assemblies, types and methods.
    pub fn largest(&self, count: usize) -> impl fmt::Display {
        fmt::from_fn(move |out| {
            let Change { name, before, after } = &self.total;
            writeln!(out, "{name}: {} bytes, from {} to {}", self.total.signed(), grouped(*before), grouped(*after))?;
            let levels = [&self.assemblies, &self.types, &self.methods].into_iter().zip(LEVELS);
            for (changes, heading) in levels.filter(|(changes, _)| !changes.is_empty()) {
                writeln!(out, "\n{:>11} {:>11} {:>11}  {heading}", "change", "before", "after")?;
                for change in changes.iter().take(count) {
                    let (before, after) = (grouped(change.before), grouped(change.after));
                    writeln!(out, "{:>11} {before:>11} {after:>11}  {}", change.signed(), change.name)?;
                }
                if changes.len() > count {
                    writeln!(out, "{:35}  and {} more", "", changes.len() - count)?;
                }
            }
            Ok(())
        })
    }
}

impl Change {
    fn signed(&self) -> String {
        format!("{}{}", if self.after < self.before { '-' } else { '+' }, grouped(self.before.abs_diff(self.after)))
    }
}
