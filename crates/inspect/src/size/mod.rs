//! Where the bytes of an executable go.

mod difference;
mod executable;

pub use difference::Difference;

use crate::{Compiled, Map};
use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;
use std::fmt;

const LEVELS: [&str; 3] = ["assembly", "type", "method"];

/// A tree: the program, its assemblies, their types, and their methods. Each node's bytes are the sum of its parts'.
#[derive(Serialize, Deserialize)]
pub struct Size {
    pub name: String,
    pub bytes: u64,
    /// Largest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<Size>,
}

impl Size {
    /// Builds the executable.
    pub fn of(compiled: &Compiled) -> Result<Self> {
        let path = compiled.job.link(&compiled.translation)?;
        let leaves = executable::parts(compiled, &path).with_context(|| format!("cannot read {}", path.display()))?;
        let leaves = leaves.iter().filter(|(_, bytes)| *bytes > 0).map(|(path, bytes)| (&path[..], *bytes));
        Ok(Self::tree(compiled.importer().entry().name(), leaves.collect()))
    }

    /// The largest `count` assemblies, types and methods.
    pub fn largest(&self, count: usize) -> impl fmt::Display {
        fmt::from_fn(move |out| {
            writeln!(out, "{}: {} bytes", self.name, grouped(self.bytes))?;
            for (depth, heading) in (1..).zip(LEVELS) {
                let mut rows = self.level(depth);
                rows.sort_by_key(|_, bytes| Reverse(*bytes));
                writeln!(out, "\n{:>11} {:>6}  {heading}", "bytes", "share")?;
                for (name, &bytes) in rows.iter().take(count) {
                    writeln!(out, "{:>11} {:>5.1}%  {name}", grouped(bytes), 100.0 * bytes as f64 / self.bytes as f64)?;
                }
                let rest: u64 = rows.values().skip(count).sum();
                if rest > 0 {
                    writeln!(out, "{:>11} {:6}  and {} more", grouped(rest), "", rows.len() - count)?;
                }
            }
            Ok(())
        })
    }

    fn tree(name: &str, leaves: Vec<(&[String], u64)>) -> Self {
        let bytes = leaves.iter().map(|(_, bytes)| bytes).sum();
        let mut groups: Map<&str, Vec<_>> = Map::default();
        for (path, bytes) in leaves {
            if let Some((first, rest)) = path.split_first() {
                groups.entry(first).or_default().push((rest, bytes));
            }
        }
        let mut parts: Vec<Self> = groups.into_iter().map(|(name, leaves)| Self::tree(name, leaves)).collect();
        parts.sort_by(|a, b| b.bytes.cmp(&a.bytes).then_with(|| a.name.cmp(&b.name)));
        Self { name: name.into(), bytes, parts }
    }

    /// The assemblies at depth 1, the types at 2 and the methods at 3, by names that stand alone.
    fn level(&self, depth: usize) -> Map<String, u64> {
        let mut rows = Map::default();
        let mut add = |name: String, bytes: u64| *rows.entry(name).or_default() += bytes;
        for assembly in &self.parts {
            if depth == 1 {
                add(assembly.name.clone(), assembly.bytes);
                continue;
            }
            for ty in &assembly.parts {
                match depth {
                    2 if ty.parts.is_empty() => add(format!("{} {}", assembly.name, ty.name), ty.bytes),
                    2 => add(ty.name.clone(), ty.bytes),
                    _ => ty.parts.iter().for_each(|member| {
                        let separator = if member.name.starts_with('(') { ' ' } else { '.' };
                        add(format!("{}{separator}{}", ty.name, member.name), member.bytes)
                    }),
                }
            }
        }
        rows
    }
}

/// With a comma between thousands.
fn grouped(number: u64) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", grouped(number / 1000), number % 1000) }
}
