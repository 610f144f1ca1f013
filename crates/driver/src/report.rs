//! What reachability found, for people to read.

use anyhow::{Result, bail};
use kiln_import::Importer;
use kiln_ir::{FunctionId, Op, Outcome, Position};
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
    pub(crate) fn of(program: &Program, importer: &Importer) -> Option<Self> {
        let refused = program.obstacle().filter(|refused| refused.refusal.outcome == Outcome::OpensProgram)?;
        let first = Item::Function(refused.function);
        Some(Self {
            cause: format!("{} needs {}", place_of(refused, program, importer), refused.refusal.what),
            chain: std::iter::once(first).chain(program.chain(first)).collect(),
        })
    }
}

/// Fails when the program reaches something that kiln cannot compile, or that would open it.
pub fn check_refusals(program: &Program, importer: &Importer) -> Result<()> {
    if let Some(opening) = Opening::of(program, importer) {
        bail!("--closed was given, but {}", opening.cause);
    }
    let Some(refused) = program.obstacle() else { return Ok(()) };
    bail!("{}: {}", place_of(refused, program, importer), refused.refusal.what)
}

/// The file and line in the user's code that leads there, or else the name of that method.
fn place_of(refused: &Refused, program: &Program, importer: &Importer) -> String {
    let place = |position: Position| {
        let statement = importer.statements(position.method)?.at_or_before(position.offset)?;
        Some(format!("{}:{}", statement.file, statement.line))
    };
    if let Some(place) = refused.position.and_then(place) {
        return place;
    }
    let first = Item::Function(refused.function);
    let chain: Vec<Item> = std::iter::once(first).chain(program.chain(first)).collect();
    let is_users = |id: FunctionId| importer.origin(id.method.assembly()).is_user();
    let users_call = chain.windows(2).find_map(|pair| match pair[1] {
        Item::Function(caller) if is_users(caller) && !is_users(refused.function) => Some((caller, pair[0])),
        _ => None,
    });
    let Some((caller, reached)) = users_call else { return refused.function.method.definition().to_string() };
    let function = &program.functions[&caller];
    let mut calls = function.instructions().map(|value| &function[value]).filter(|call| match call.op {
        Op::Call(callee) => Item::Function(callee) == reached,
        Op::CallVirtual(selector) => Item::Selector(selector) == reached,
        _ => false,
    });
    calls.find_map(|call| place(call.position?)).unwrap_or_else(|| caller.method.definition().to_string())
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
