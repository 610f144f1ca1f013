//! What an open program's type loader needs to find all that was compiled.

use super::objects::pointer_to;
use super::{array, assemblies, code_address};
use crate::declarations::Declarations;
use crate::text::{bytes_literal, name_literal};
use kiln_abi::ThreadContext;
use kiln_import::Origin;
use kiln_ir::Constant;
use kiln_payload::{Entity, NameWriter};
use kiln_types::Assembly;
use std::collections::BTreeSet;

/// The runtime's other symbols are its own business.
const NATIVE_PREFIXES: [&str; 2] = ["SystemNative_", "GlobalizationNative_"];
const WORDS_PER_LINE: usize = 24;

pub fn print(declarations: &mut Declarations, carried: &[Assembly]) -> String {
    let context = declarations.context;
    let mut names = NameWriter::new(carried.iter().copied());
    let (mut out, mut fields) = (String::new(), Vec::new());

    let mut packed = Vec::new();
    for file in assemblies::files(context, carried) {
        let (symbol, name) = (assemblies::symbol(&file), bytes_literal(file.key.as_bytes()));
        line!(out, "extern \"C\" const char {symbol}[];\nextern \"C\" const uintptr_t {symbol}_size;");
        let is_framework = u8::from(context.importer.origin(file.assembly) == Origin::Framework);
        packed.push(format!("{{{name}, {symbol}, (uintptr_t*)&{symbol}_size, {is_framework}}}"));
    }
    let settings = context.importer.settings();
    let is_library_entry = |symbol: &&String| NATIVE_PREFIXES.iter().any(|prefix| symbol.starts_with(prefix));
    let mut symbols: BTreeSet<String> = settings.runtime_symbols.iter().filter(is_library_entry).cloned().collect();
    symbols.extend(context.importer.overlay_symbols());
    let mut natives = Vec::new();
    for (number, symbol) in symbols.iter().map(|symbol| name_literal(symbol)).enumerate() {
        line!(out, "extern \"C\" void native_{number}() C_SYMBOL({symbol});");
        natives.push(format!("{{{symbol}, (void*)native_{number}}}"));
    }

    let mut define = |item_type: &str, name: &str, items: &[String], count: usize| {
        out += &array(item_type, name, items);
        fields.push(format!("{name}, {count}"));
    };
    let mut define_list =
        |item_type: &str, name: &str, items: Vec<String>| define(item_type, name, &items, items.len());
    define_list("kiln::PackedAssembly", "assemblies", packed);
    define_list("kiln::CatalogEntry", "entries", entries(declarations, &mut names));
    define_list("kiln::SelectorEntry", "selectors", selectors(declarations, &mut names));
    define_list("kiln::NativeEntry", "natives", natives);
    let options = settings.runtime_options.iter().flat_map(|(name, value)| [name, value]);
    define_list("const char*", "options", options.map(|text| bytes_literal(text.as_bytes())).collect());
    let mut descriptor_names = vec![0; context.numbering.ids.len() + 1];
    for &ty in &context.program.described {
        descriptor_names[context.numbering.ids[&ty] as usize] = names.ty(ty);
    }
    for (name, words) in [("descriptor_names", descriptor_names), ("names", names.words)] {
        let line = |words: &[u32]| words.iter().map(u32::to_string).collect::<Vec<_>>().join(", ");
        define("uint32_t", name, &words.chunks(WORDS_PER_LINE).map(line).collect::<Vec<_>>(), words.len());
    }
    fields.push((context.importer.universe().target().processor as u32).to_string());
    line!(out, "extern \"C\" const kiln::OpenImage kiln_open_image = {{\n    {}}};", fields.join(",\n    "));
    out
}

fn entries(declarations: &mut Declarations, names: &mut NameWriter) -> Vec<String> {
    let (program, numbering) = (declarations.context.program, &declarations.context.numbering);
    let mut entries = Vec::new();
    for &id in program.functions.keys() {
        entries.push((Entity::Function(id).key(), code_address(declarations, id), names.method(id.method)));
    }
    let mut add = |entity: Entity, address: String| entries.push((entity.key(), format!("(void*){address}"), 0));
    let (per_thread, shared): (Vec<_>, Vec<_>) = program.statics.iter().partition(|field| field.is_thread_static());
    let in_data = (program.described.iter().map(|&ty| (Entity::Descriptor(ty), Constant::Descriptor(ty))))
        .chain(shared.into_iter().map(|field| (Entity::Static(field), Constant::Static(field))))
        .chain(program.objects.iter().map(|&object| (Entity::Object(object.name()), Constant::Object(object))))
        .chain(program.literals.iter().map(|&text| (Entity::Literal(text), Constant::String(text))));
    in_data.for_each(|(entity, constant)| add(entity, pointer_to(declarations, constant)));
    for field in per_thread {
        let offset = size_of::<ThreadContext>() + numbering.thread_static_offsets[&field] as usize;
        add(Entity::Static(field), offset.to_string());
    }
    program
        .initializers
        .keys()
        .for_each(|&ty| add(Entity::Initializer(ty), format!("&{}", declarations.initializer(ty))));
    program.evaluated.iter().for_each(|&ty| add(Entity::Initializer(ty), "nullptr".into()));
    program.tables.iter().for_each(|&table| add(Entity::Table(table), format!("&{}", declarations.table(table))));
    entries.sort();
    entries.into_iter().map(|(key, address, name)| format!("{{{key:#x}, {address}, {name}}}")).collect()
}

fn selectors(declarations: &Declarations, names: &mut NameWriter) -> Vec<String> {
    let context = declarations.context;
    let mut selectors: Vec<_> =
        context.program.selectors.keys().map(|method| (context.numbering.slots[method], *method)).collect();
    selectors.sort_by_key(|&(slot, method)| (slot, method.stable_hash()));
    let entry = |(slot, method)| {
        let family = context.importer.receiver_type(method).definition().stable_hash();
        format!("{{{:#x}, {family:#x}, {slot}, {}}}", kiln_types::Method::stable_hash(method), names.method(method))
    };
    selectors.into_iter().map(entry).collect()
}
