//! What reachability found, for people to read.

use crate::sources::Sources;
use anyhow::{Result, bail};
use kiln_import::Importer;
use kiln_reach::{Item, Program};
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

/// Fails when the program's own code reaches something that kiln cannot compile.
pub fn check_refusals(program: &Program, importer: &Importer, sources: &Sources) -> Result<()> {
    let Some(refused) = program.refusals.iter().find(|refused| refused.refusal.fails_build) else { return Ok(()) };
    let what = refused.refusal.what;
    if let Some(place) = refused.position.and_then(|position| sources.place(position)) {
        bail!("{place}: {what}");
    }
    let callers = program.chain(Item::Function(refused.function)).filter_map(|item| match item {
        Item::Function(id) => Some(id.method),
        _ => None,
    });
    let mut methods =
        refused.position.map(|position| position.method).into_iter().chain([refused.function.method]).chain(callers);
    let method = methods.find(|method| importer.origin(method.assembly()).is_user()).unwrap_or(refused.function.method);
    bail!("in {}: {what}", method.definition())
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
