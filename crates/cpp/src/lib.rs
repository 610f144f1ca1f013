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
mod names;
mod numbering;
mod partition;
mod structs;
mod text;

pub use names::Symbol;

use declarations::Declarations;
use kiln_import::Importer;
use kiln_ir::{FunctionId, Value};
use kiln_optimise::Facts;
use kiln_reach::Program;
use kiln_simplify::Profile;
use names::Names;
use numbering::Numbering;
use rustc_hash::FxHashMap;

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
    /// What each name at file scope stands for.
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
    numbering: Numbering,
}

pub fn print(importer: &Importer, program: &Program, facts: &Facts, profile: Profile) -> Printed {
    let numbering = Numbering::of(importer, program);
    let context = Context { importer, program, facts, profile, names: Names::default(), numbering };
    let code = partition::partition(&context).into_iter().map(|part| print_part(&context, part));
    let carried = if program.is_open { data::carried(&context) } else { Vec::new() };
    let units = code.chain(data::print(&context, &carried)).collect();
    Printed { units, symbols: context.names.into_symbols(), carried }
}

fn print_part(context: &Context, part: partition::Part) -> Unit {
    let mut declarations = Declarations::new(context);
    let (texts, values): (Vec<_>, Vec<_>) =
        part.functions.iter().map(|&id| function::print(&mut declarations, id)).unzip();
    let text = declarations.precede(&texts.join("\n"));
    // The functions end the unit, with an empty line between each two.
    let mut next_line = text.lines().count() + 1 - values.iter().map(|lines| lines.len() + 1).sum::<usize>();
    let define = |(&id, values): (&FunctionId, Vec<_>)| {
        let first_line = next_line;
        next_line += values.len() + 1;
        Definition { id, first_line, values }
    };
    let definitions = part.functions.iter().zip(values).map(define).collect();
    Unit { name: part.name, text, is_cold: part.is_cold, definitions }
}
