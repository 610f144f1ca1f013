//! Prints IR and static data as C++.
//!
//! Each unit declares only what it uses. In the dev profile, whatever depends on the whole program is a symbol that
//! a data unit defines, so a function has the same text in every program.

/// `writeln!` to a `String`, which cannot fail.
macro_rules! line {
    ($out:expr, $($format:tt)*) => {{
        use std::fmt::Write;
        _ = writeln!($out, $($format)*);
    }};
}

mod data;
mod declarations;
mod function;
mod link_names;
mod names;
mod numbering;
mod partition;
mod shown_types;
mod structs;
mod text;

pub use names::Symbol;

use data::CallSites;
use declarations::Declarations;
use kiln_import::Importer;
use kiln_ir::{FunctionId, Op, Value};
use kiln_optimise::Facts;
use kiln_reach::Program;
use kiln_simplify::Profile;
use link_names::LinkNames;
use names::Names;
use numbering::Numbering;
use rustc_hash::{FxHashMap, FxHashSet};

/// One C++ file.
#[derive(Clone)]
pub struct Unit {
    pub name: String,
    pub text: String,
    /// Its code seldom runs, so it should be small rather than fast.
    pub is_cold: bool,
    pub definitions: Vec<Definition>,
}

/// The text of one function in a unit.
#[derive(Clone)]
pub struct Definition {
    pub id: FunctionId,
    /// Counting from 0.
    pub first_line: usize,
    /// For each line, the value that it computes or tests.
    pub values: Vec<Option<Value>>,
}

pub struct Printed {
    pub units: Vec<Unit>,
    /// What each symbol of the object files stands for.
    pub symbols: FxHashMap<String, Symbol>,
    /// The assemblies that an open program has inside it.
    pub carried: Vec<kiln_types::Assembly>,
}

struct Context<'a> {
    importer: &'a Importer,
    program: &'a Program,
    facts: &'a Facts,
    profile: Profile,
    names: Names,
    link_names: LinkNames,
    numbering: Numbering,
    untraceable: FxHashSet<Op>,
}

impl Context<'_> {
    /// Whether a stack trace may be taken while the instruction runs.
    fn is_traceable(&self, op: Op) -> bool {
        op.may_throw() && !self.untraceable.contains(&op)
    }
}

impl Unit {
    /// The text for a compiler that should give its lines, not those of the C#. Each line keeps its number.
    pub fn text_without_directives(&self) -> String {
        self.text.lines().flat_map(|line| [if is_line_directive(line) { "" } else { line }, "\n"]).collect()
    }
}

/// Whether a line of a unit only says which line of C# the next one stands for.
pub fn is_line_directive(line: &str) -> bool {
    line.starts_with("#line ")
}

pub fn print(importer: &Importer, program: &Program, facts: &Facts, profile: Profile) -> Printed {
    let numbering = Numbering::of(importer, program);
    let untraceable = (profile == Profile::Release).then(|| kiln_optimise::find_untraceable_calls(program));
    let (names, link_names, untraceable) = (Names::default(), LinkNames::default(), untraceable.unwrap_or_default());
    let context = Context { importer, program, facts, profile, names, link_names, numbering, untraceable };
    let code = partition::partition(&context).into_iter().flat_map(|part| print_part(&context, part));
    let carried = if program.is_open { data::carried(&context) } else { Vec::new() };
    let units = code.chain(data::print(&context, &carried)).collect();
    let mut symbols = context.names.into_symbols();
    symbols.extend(context.link_names.into_symbols());
    Printed { units, symbols, carried }
}

/// Gives the part's code, and in a release build a second unit with all that changes when lines of C# move.
fn print_part(context: &Context, mut part: partition::Part) -> Vec<Unit> {
    // Nothing ends a `#line` directive, so the functions that have none come first.
    part.functions.sort_by_cached_key(|&id| function::debugged_statements(context, id).is_some());
    let (mut declarations, mut sites) = (Declarations::new(context), CallSites::new(context, &part.functions));
    let (texts, values): (Vec<_>, Vec<_>) =
        part.functions.iter().map(|&id| function::print(&mut declarations, &mut sites, id)).unzip();
    let (opening, table, site_table) = match (sites.print(), context.profile) {
        (None, _) => Default::default(),
        (Some((opening, table)), Profile::Dev) => (opening, table, None),
        (Some((opening, table)), Profile::Release) => (opening, String::new(), Some(table)),
    };
    let text = declarations.precede(&format!("{table}{opening}{}", texts.join("\n")));
    // The functions end the unit, with an empty line between each two.
    let mut next_line = text.lines().count() + 1 - values.iter().map(|lines| lines.len() + 1).sum::<usize>();
    let define = |(&id, values): (&FunctionId, Vec<_>)| {
        let first_line = next_line;
        next_line += values.len() + 1;
        Definition { id, first_line, values }
    };
    let definitions = part.functions.iter().zip(values).map(define).collect();
    let site_unit = site_table.map(|table| Unit {
        name: format!("{}-sites", part.name),
        text: format!("#include \"kiln.h\"\n\n{table}"),
        is_cold: true,
        definitions: Vec::new(),
    });
    [Unit { name: part.name, text, is_cold: part.is_cold, definitions }].into_iter().chain(site_unit).collect()
}
