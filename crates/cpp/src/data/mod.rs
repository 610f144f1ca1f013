//! The static data of a program, and its `main` or its exports.

mod assemblies;
mod call_sites;
mod catalog;
mod descriptors;
mod exports;
mod frames;
mod objects;
mod statics;
mod type_sets;

pub use call_sites::CallSites;
pub use statics::static_declarator;
pub use type_sets::test_of_ids;

pub use assemblies::carried;

use crate::declarations::Declarations;
use crate::names::Symbol;
use crate::{Context, Unit};
use kiln_ir::{FunctionId, Table};
use kiln_simplify::Profile;
use kiln_types::Ty;

/// Gives the definitions of one unit.
type Printer = fn(&mut Declarations) -> String;

pub fn print(context: &Context, carried: &[kiln_types::Assembly]) -> Vec<Unit> {
    let parts: [(&str, Printer); 4] =
        [("types", descriptors::print), ("statics", statics::print), ("objects", objects::print), ("main", main)];
    let unit = |(name, print): (&str, Printer)| {
        let mut declarations = Declarations::new(context);
        let definitions = print(&mut declarations);
        Unit { name: name.into(), text: declarations.precede(&definitions), is_cold: true, definitions: Vec::new() }
    };
    let mut units = Vec::from(parts.map(unit));
    if context.importer.universe().target().is_library {
        units.push(unit(("exports", exports::print)));
    }
    if context.program.is_open {
        let mut declarations = Declarations::new(context);
        let definitions = catalog::print(&mut declarations, carried);
        units.push(Unit {
            name: "catalog".into(),
            text: declarations.precede(&definitions),
            is_cold: true,
            definitions: Vec::new(),
        });
        units.extend(assemblies::files(context, carried).iter().map(|file| assemblies::print(context, file)));
    }
    units
}

/// The type and name of a table.
pub fn table_declarator(table: Table) -> (&'static str, String) {
    (if table == Table::FrameNames { "kiln::FrameNames" } else { "kiln::Table" }, format!("kiln_{table}"))
}

/// Data only needs a function's address, and declaring its parameters would bring in their structs.
fn code_address(declarations: &mut Declarations, id: FunctionId) -> String {
    let declare = |this: &mut Declarations, name: &str| format!("void {name}() {};", this.link_name(id));
    format!("(void*){}", declarations.symbol(Symbol::Function(id), declare))
}

/// Defines `table` if the program uses it.
fn define_table(
    declarations: &mut Declarations,
    table: Table,
    item_type: &str,
    items: impl FnOnce(&mut Declarations) -> Vec<String>,
) -> String {
    if !declarations.context.program.tables.contains(&table) {
        return String::new();
    }
    let (name, items) = (declarations.table(table), items(declarations));
    format!(
        "{}kiln::Table {name} = {{{name}_items, {}}};\n",
        array(item_type, &format!("{name}_items"), &items),
        items.len()
    )
}

/// An array with a zero item at its end, which also keeps it from being empty.
fn array(item_type: &str, name: &str, items: &[String]) -> String {
    let separator = if items.len() > 4 { "\n    " } else { "" };
    let items: String = items.iter().map(|item| format!("{separator}{item}, ")).collect();
    format!("alignas({item_type}) static {item_type} {name}[] = {{{items}{{}}}};\n")
}

fn main(declarations: &mut Declarations) -> String {
    let context = declarations.context;
    let mut out = frames::print(declarations);
    let mut initializers: Vec<Ty> = Vec::new();
    for (&class, &constructor) in &context.program.initializers {
        let (name, run) = (declarations.initializer(class), code_address(declarations, constructor));
        line!(out, "kiln::ClassInitializer {name} = {{0, 0, {run}, &{}}};", declarations.descriptor(class));
        initializers.push(class);
    }
    out += &define_table(declarations, Table::ClassInitializers, "kiln::NamedInitializer", |declarations| {
        initializers
            .iter()
            .map(|&class| format!("{{&{}, &{}}}", declarations.descriptor(class), declarations.initializer(class)))
            .collect()
    });
    if context.profile == Profile::Dev {
        for &selector in context.program.selectors.keys() {
            line!(out, "const uint32_t {} = {};", declarations.slot(selector), context.numbering.slots[&selector]);
        }
    }
    let start = code_address(declarations, context.program.start);
    let target = context.importer.universe().target();
    line!(out, "\nextern Object** kiln_static_roots[];\nvoid kiln_fill_objects();");
    line!(out, "static kiln::ProcessorFeature features[] = {{PROCESSOR_FEATURES {{}}}};\n");
    line!(out, "extern const kiln::ProgramImage kiln_image = {{");
    line!(out, "    .start = {start},");
    line!(out, "    .static_roots = (kiln::ObjectHeader***)kiln_static_roots,");
    line!(out, "    .static_root_count = {},", statics::roots(context).count());
    line!(out, "    .thread_statics_size = {},", context.numbering.thread_statics_size);
    line!(out, "    .fill_objects = (void*)kiln_fill_objects,");
    line!(out, "    .features = features,\n    .feature_count = sizeof(features) / sizeof(*features),");
    line!(out, "    .has_loader = {},", target.has_loader());
    let options = &context.importer.settings().runtime_options;
    let option = |name: &str| options.iter().find(|option| option.0 == name).map_or("", |option| &option.1);
    let number = |text: &str| text.strip_prefix("0x").map_or(text.parse(), |digits| u64::from_str_radix(digits, 16));
    line!(out, "    .is_batch = {},", option("System.GC.Concurrent") == "false");
    line!(out, "    .heap_limit = {}u,", number(option("System.GC.HeapHardLimit")).unwrap_or(0));
    line!(out, "    .heap_limit_percent = {}u,\n}};", number(option("System.GC.HeapHardLimitPercent")).unwrap_or(0));
    if !target.is_library {
        line!(out, "\nint main(int argc, char** argv) {{ return kiln_start(argc, argv, &kiln_image); }}");
    }
    out
}
