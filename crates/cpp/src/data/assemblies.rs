//! The metadata and IL that an open program carries. Each assembly is a unit, which programs share in the cache.

use crate::names::stable_hash;
use crate::text::{bytes_literal, words};
use crate::{Context, Unit};
use kiln_metadata::{Pdb, Table, rows};
use kiln_types::{Assembly, Ty};
use rustc_hash::FxHashSet;

const BYTES_PER_LINE: usize = 4096;
/// Beside this much code, 1.5 MB more is worth the millisecond that unpacking the core library's metadata takes.
const FUNCTIONS_OF_A_LARGE_PROGRAM: usize = 12_000;
/// They only forward types, and stored names of types often lead through them.
const FACADES: [&str; 5] = ["mscorlib", "netstandard", "System", "System.Core", "System.Runtime"];
const LOADERS: [&str; 10] = [
    "Load",
    "LoadFile",
    "LoadFrom",
    "UnsafeLoadFrom",
    "LoadFromAssemblyPath",
    "LoadFromNativeImagePath",
    "LoadFromStream",
    "CreateInstanceFrom",
    "CreateInstanceFromAndUnwrap",
    "ExecuteAssembly",
];

/// The entry assembly, the overlay, and all that the program's assemblies name a type of, directly or not.
pub fn carried(context: &Context) -> Vec<Assembly> {
    let (settings, program) = (context.importer.settings(), context.program);
    let (mut carried, mut seen) = (vec![settings.entry, settings.overlay], FxHashSet::default());
    seen.extend(carried.iter().copied());
    let named = settings.libraries.iter().copied().chain(wanted_by_name(context));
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
    let facades = FACADES.iter().filter_map(|name| context.importer.universe().assembly(name).ok());
    carried.extend(facades.filter(|&facade| seen.insert(facade)));
    carried[2..].sort_by_key(|assembly| assembly.key());
    carried
}

/// The assemblies that a literal names, alone or in the name of a type. A plug-in may want any of the class library.
fn wanted_by_name(context: &Context) -> Vec<Assembly> {
    let (importer, settings) = (context.importer, context.importer.settings());
    let universe = importer.universe();
    let mut own = settings.libraries.iter().chain([&settings.entry]).filter(|&&own| importer.origin(own).is_user());
    if own.any(|&assembly| loads_plug_ins(assembly)) {
        return settings.framework.iter().filter_map(|name| universe.assembly(name).ok()).collect();
    }
    let mut wanted = Vec::new();
    for text in context.program.literals.iter().map(|units| String::from_utf16_lossy(units)) {
        let names = text.split([',', ']']).map(str::trim).filter(|&name| settings.framework.contains(name));
        let named: Vec<_> = names.filter_map(|name| universe.assembly(name).ok()).collect();
        if !named.is_empty() {
            wanted.extend(named.into_iter().chain(settings.entry.resolve_type_name(&text).map(Ty::assembly)));
        }
    }
    wanted
}

/// Whether the assembly names a method that loads another from a file or from memory.
fn loads_plug_ins(assembly: Assembly) -> bool {
    let references = assembly.metadata().rows::<rows::MemberRef>().flatten();
    let candidates = references.filter(|(_, row)| LOADERS.contains(&row.name));
    let mut methods =
        candidates.filter_map(|(token, _)| assembly.resolve_method(token.0, kiln_types::Context::EMPTY).ok());
    methods.any(|method| {
        let takes_bytes = method.signature().is_ok_and(|signature| signature.parameters.iter().any(|ty| ty.is_array()));
        method.assembly() == assembly.universe().corelib() && (method.name() != "Load" || takes_bytes)
    })
}

/// An assembly, or the PDB of one.
pub struct CarriedFile {
    pub key: String,
    pub assembly: Assembly,
    pdb: Option<&'static Pdb<'static>>,
}

/// The assemblies in their order, and then the PDBs that give interpreted frames their lines.
pub fn files(context: &Context, carried: &[Assembly]) -> Vec<CarriedFile> {
    let assemblies = carried.iter().map(|&assembly| CarriedFile { key: assembly.key(), assembly, pdb: None });
    let pdbs = carried.iter().filter(|assembly| !assembly.is_apart()).filter_map(|&assembly| {
        let pdb = context.importer.pdb(assembly)?;
        Some(CarriedFile { key: kiln_payload::pdb_key(&assembly.key()), assembly, pdb: Some(pdb) })
    });
    assemblies.chain(pdbs).collect()
}

/// The array of the packed bytes. Its size is a constant whose name ends in `_size`.
pub fn symbol(file: &CarriedFile) -> String {
    format!("kiln_assembly_{}_{:x}", words(&file.key), stable_hash(&file.key) as u32)
}

pub fn print(context: &Context, file: &CarriedFile) -> Unit {
    // Any reflection starts with these two.
    let is_always_read =
        [file.assembly.universe().corelib(), context.importer.settings().overlay].contains(&file.assembly);
    let is_plain = is_always_read && context.program.functions.len() >= FUNCTIONS_OF_A_LARGE_PROGRAM;
    let packed =
        file.pdb.map_or_else(|| kiln_payload::pack(file.assembly.metadata(), !is_plain), kiln_payload::pack_pdb);
    let (name, lines) = (symbol(file), packed.chunks(BYTES_PER_LINE).map(bytes_literal).collect::<Vec<_>>());
    let text = format!(
        "#include \"kiln.h\"\n\nextern \"C\" const uintptr_t {name}_size = {};\nextern \"C\" const char {name}[] =\n{};\n",
        packed.len(),
        lines.join("\n")
    );
    Unit { name, text, is_cold: true, definitions: Vec::new() }
}
