//! Where the bytes of an executable go.

mod difference;

pub use difference::Difference;

use crate::{Compiled, Executable, Map};
use kiln_cpp::Symbol;
use kiln_types::{Method, Ty};
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;
use std::fmt;

const SHARED_DATA: &str = "(shared data)";
const RUNTIME: &str = "(runtime)";
const FILE_FORMAT: &str = "(file format)";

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
    pub fn of(compiled: &Compiled, executable: &Executable) -> Self {
        let mut leaves: Vec<(Vec<String>, u64)> = Vec::new();
        let mut unnamed: Vec<u64> = executable.sections.iter().map(|(_, size)| *size).collect();
        for symbol in &executable.symbols {
            let Some(section) = symbol.section else { continue };
            let bytes = (symbol.addresses.end - symbol.addresses.start).min(unnamed[section]);
            unnamed[section] -= bytes;
            let path = match compiled.translation.cpp.symbols.get(&symbol.name) {
                Some(&meaning) => path_of(compiled, meaning),
                None => path_of_unknown(&executable.sections[section].0),
            };
            leaves.push((path, bytes));
        }
        for ((section, _), bytes) in executable.sections.iter().zip(unnamed) {
            leaves.push((path_of_unnamed(section), bytes));
        }
        let headers = executable.file_size - executable.sections.iter().map(|(_, size)| size).sum::<u64>();
        leaves.push((vec![FILE_FORMAT.into(), "headers and padding".into()], headers));
        let leaves = leaves.iter().filter(|(_, bytes)| *bytes > 0).map(|(path, bytes)| (&path[..], *bytes));
        Self::tree(compiled.importer().entry().name(), leaves.collect())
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

const LEVELS: [&str; 3] = ["assembly", "type", "method"];

/// All the instantiations of a type or method count as its definition.
fn path_of(compiled: &Compiled, symbol: Symbol) -> Vec<String> {
    let member = |ty: Ty, name: String| {
        let element = std::iter::successors(Some(ty), |ty| ty.element()).last().unwrap_or(ty);
        vec![element.assembly().name().into(), element.definition().to_string(), name]
    };
    let method = |method: Method| {
        let whole = method.to_string();
        let name = whole.strip_prefix(&format!("{}.", method.owner())).unwrap_or(&whole);
        member(method.owner(), compiled.names.short(name))
    };
    match symbol {
        Symbol::Function(id) => method(id.method.definition()),
        Symbol::Descriptor(ty) | Symbol::Instances(ty) | Symbol::Initializer(ty) => member(ty, "(type data)".into()),
        Symbol::Object(object) => member(object.name().owner(), "(static data)".into()),
        Symbol::Static(field) => member(field.owner(), "(static data)".into()),
        Symbol::Literal(_) => vec![SHARED_DATA.into(), "string literals".into()],
        _ => vec![SHARED_DATA.into(), "tables".into()],
    }
}

/// For a symbol that stands for nothing in the program's IL.
fn path_of_unknown(section: &str) -> Vec<String> {
    match section {
        ".text" => vec![RUNTIME.into(), "code".into()],
        _ => vec![SHARED_DATA.into(), "tables".into()],
    }
}

/// For the bytes of a section that no symbol covers.
fn path_of_unnamed(section: &str) -> Vec<String> {
    let (group, name) = match section {
        ".text" => (RUNTIME, "code"),
        ".rodata" | ".data" | ".data.rel.ro" | "kiln_marks" => (SHARED_DATA, "names and constants"),
        ".symtab" | ".strtab" => (FILE_FORMAT, "symbol table"),
        "kiln_methods" => (FILE_FORMAT, "headers and padding"),
        debug if debug.starts_with(".debug_") => (FILE_FORMAT, "debug information"),
        _ => (FILE_FORMAT, "linking and unwinding"),
    };
    vec![group.into(), name.into()]
}

/// With a comma between thousands.
fn grouped(number: u64) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", grouped(number / 1000), number % 1000) }
}
