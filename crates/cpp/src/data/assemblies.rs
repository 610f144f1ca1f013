//! The metadata and IL that an open program carries. Each assembly is a unit, which programs share in the cache.

use crate::names::stable_hash;
use crate::text::{bytes_literal, words};
use crate::{Context, Unit};
use kiln_metadata::Table;
use kiln_types::Assembly;
use rustc_hash::FxHashSet;

const BYTES_PER_LINE: usize = 4096;

/// The entry assembly, the overlay, and all that the program's assemblies name a type of, directly or not.
pub fn carried(context: &Context) -> Vec<Assembly> {
    let (settings, program) = (context.importer.settings(), context.program);
    let (mut carried, mut seen) = (vec![settings.entry, settings.overlay], FxHashSet::default());
    seen.extend(carried.iter().copied());
    let is_users = |assembly: &Assembly| context.importer.origin(*assembly).is_user();
    let named = context.importer.universe().assemblies().into_iter().filter(is_users);
    let methods = program.functions.keys().map(|id| id.method).chain(program.selectors.keys().copied());
    let mut types: Vec<_> = methods.flat_map(|method| [&[method.owner()], method.arguments()].concat()).collect();
    types.extend(&program.described);
    let mut seen_types = FxHashSet::default();
    let mut compiled = Vec::new();
    while let Some(ty) = types.pop() {
        if seen_types.insert(ty) {
            compiled.push(ty.assembly());
            types.extend(ty.arguments().iter().copied().chain(ty.element()));
        }
    }
    carried.extend(named.chain(compiled).filter(|&assembly| seen.insert(assembly)));
    let mut next = 0;
    while let Some(&assembly) = carried.get(next) {
        if assembly != settings.overlay {
            let references = assembly.metadata().tokens(Table::TypeRef);
            carried.extend(references.flat_map(|token| assembly.route_to_type(token.0)).filter(|&on| seen.insert(on)));
        }
        next += 1;
    }
    carried[2..].sort_by_key(|assembly| assembly.name());
    carried
}

/// The array of the packed bytes. Its size is a constant whose name ends in `_size`.
pub fn symbol(assembly: Assembly) -> String {
    format!("kiln_assembly_{}_{:x}", words(assembly.name()), stable_hash(assembly) as u32)
}

pub fn print(assembly: Assembly) -> Unit {
    let (name, packed) = (symbol(assembly), kiln_payload::pack(assembly.metadata()));
    let lines: Vec<String> = packed.chunks(BYTES_PER_LINE).map(bytes_literal).collect();
    let text = format!(
        "#include \"kiln.h\"\n\nextern \"C\" const uintptr_t {name}_size = {};\nextern \"C\" const char {name}[] =\n{};\n",
        packed.len(),
        lines.join("\n")
    );
    Unit { name, text, is_cold: true, definitions: Vec::new() }
}
