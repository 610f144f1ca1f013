//! What reachability found, for people to read.

use crate::sources::Sources;
use anyhow::{Result, bail};
use kiln_import::Importer;
use kiln_ir::Outcome;
use kiln_reach::{Item, Program, Refused};
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

/// The first thing found that a closed program cannot do.
pub struct Opening {
    /// The place in the user's code, and what it leads to.
    pub cause: String,
    /// The function that does it, what reached that, and so on to the start.
    pub chain: Vec<Item>,
}

impl Opening {
    pub(crate) fn of(program: &Program, importer: &Importer, sources: &Sources) -> Option<Self> {
        let refused = program.obstacle().filter(|refused| refused.refusal.outcome == Outcome::OpensProgram)?;
        let first = Item::Function(refused.function);
        Some(Self {
            cause: format!("{} needs {}", place_of(refused, program, importer, sources), refused.refusal.what),
            chain: std::iter::once(first).chain(program.chain(first)).collect(),
        })
    }
}

/// Fails when the program reaches something that kiln cannot compile, or that would open it.
pub fn check_refusals(program: &Program, importer: &Importer, sources: &Sources) -> Result<()> {
    if let Some(opening) = Opening::of(program, importer, sources) {
        bail!("--closed was given, but {}", opening.cause);
    }
    let Some(refused) = program.obstacle() else { return Ok(()) };
    bail!("{}: {}", place_of(refused, program, importer, sources), refused.refusal.what)
}

/// A file and line, or else the nearest method of the user's that leads there.
fn place_of(refused: &Refused, program: &Program, importer: &Importer, sources: &Sources) -> String {
    if let Some(place) = refused.position.and_then(|position| sources.place(position)) {
        return place.to_string();
    }
    let callers = program.chain(Item::Function(refused.function)).filter_map(|item| match item {
        Item::Function(id) => Some(id.method),
        _ => None,
    });
    let mut methods =
        refused.position.map(|position| position.method).into_iter().chain([refused.function.method]).chain(callers);
    let method = methods.find(|method| importer.origin(method.assembly()).is_user()).unwrap_or(refused.function.method);
    method.definition().to_string()
}

pub fn dump(program: &Program, folder: &Path) -> io::Result<()> {
    let create = |name: &str| File::create(folder.join(name)).map(BufWriter::new);
    let (mut reach, mut refusals, mut ir) = (create("reach.txt")?, create("refused.txt")?, create("program.ir")?);
    for (item, reason) in &program.reasons {
        writeln!(reach, "{item} <- {}", reason.map_or("the start".into(), |reason| reason.to_string()))?;
    }
    for refused in &program.refusals {
        writeln!(refusals, "{} <- {}", refused.refusal.what, refused.function)?;
    }
    for (id, function) in &program.functions {
        writeln!(ir, "; {id}")?;
        function.remarks.iter().try_for_each(|remark| writeln!(ir, "; remark: {}", remark.text))?;
        writeln!(ir, "{function}")?;
    }
    [reach, refusals, ir].iter_mut().try_for_each(Write::flush)
}
