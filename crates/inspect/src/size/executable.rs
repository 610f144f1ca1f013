//! Gives each byte of an executable a place in the tree of sizes.

use crate::Compiled;
use crate::views::METHODS_SECTION;
use anyhow::Result;
use kiln_cpp::Symbol;
use kiln_types::{Method, Ty};
use object::{Object, ObjectSection, ObjectSymbol};
use std::path::Path;

const SHARED_DATA: &str = "(shared data)";
const RUNTIME: &str = "(runtime)";
const FILE_FORMAT: &str = "(file format)";
const PADDING: &str = "headers and padding";

/// Each piece of the file, as the names that lead to it and its size.
pub fn parts(compiled: &Compiled, executable: &Path) -> Result<Vec<(Vec<String>, u64)>> {
    let bytes = std::fs::read(executable)?;
    let file = object::File::parse(&*bytes)?;
    let mut symbols: Vec<_> = file.symbols().filter(|symbol| symbol.is_definition() && symbol.size() > 0).collect();
    symbols.sort_by_key(|symbol| symbol.address());
    symbols.dedup_by(|later, earlier| later.address() < earlier.address() + earlier.size());

    let (mut parts, mut headers) = (Vec::new(), bytes.len() as u64);
    for section in file.sections() {
        // Zeroed data takes no room in the file.
        let Some((_, mut unnamed)) = section.file_range() else { continue };
        headers -= unnamed;
        for symbol in symbols.iter().filter(|symbol| symbol.section_index() == Some(section.index())) {
            let path = match compiled.translation.cpp.symbols.get(symbol.name()?) {
                Some(&meaning) => path_of(compiled, meaning),
                None => path_of_unknown(section.name()?),
            };
            parts.push((path, symbol.size().min(unnamed)));
            unnamed = unnamed.saturating_sub(symbol.size());
        }
        parts.push((path_of_unnamed(section.name()?), unnamed));
    }
    parts.push((vec![FILE_FORMAT.into(), PADDING.into()], headers));
    Ok(parts)
}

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
        METHODS_SECTION => (FILE_FORMAT, PADDING),
        debug if debug.starts_with(".debug_") => (FILE_FORMAT, "debug information"),
        _ => (FILE_FORMAT, "linking and unwinding"),
    };
    vec![group.into(), name.into()]
}
