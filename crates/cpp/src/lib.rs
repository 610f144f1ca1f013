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

use declarations::Declarations;
use kiln_import::Importer;
use kiln_optimise::Facts;
use kiln_reach::Program;
use kiln_simplify::Profile;
use names::Names;
use numbering::Numbering;

/// One C++ file.
pub struct Unit {
    pub name: String,
    pub text: String,
    /// Its code seldom runs, so it should be small rather than fast.
    pub is_cold: bool,
}

struct Context<'a> {
    importer: &'a Importer,
    program: &'a Program,
    facts: &'a Facts,
    profile: Profile,
    names: Names,
    numbering: Numbering,
}

pub fn print(importer: &Importer, program: &Program, facts: &Facts, profile: Profile) -> Vec<Unit> {
    let context =
        Context { importer, program, facts, profile, names: Names::default(), numbering: Numbering::of(program) };
    let code = partition::partition(&context).into_iter().map(|part| {
        let mut declarations = Declarations::new(&context);
        let definitions: Vec<String> =
            part.functions.iter().map(|&id| function::print(&mut declarations, id)).collect();
        Unit { name: part.name, text: declarations.precede(&definitions.join("\n")), is_cold: part.is_cold }
    });
    code.chain(data::print(&context)).collect()
}
