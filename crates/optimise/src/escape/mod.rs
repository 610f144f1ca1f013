//! Partial escape analysis, fused with inlining.
//!
//! The function is evaluated symbolically. A new object stays *virtual*, a set of SSA values, until something needs its
//! address; it is then created on that path alone. A call that receives a virtual object, or returns a new one, is
//! evaluated in place, so that the object can stay virtual.
//!
//! Where paths join, a block is copied for each shape of virtual objects that arrives, and for each constant in their
//! state fields. That unrolls an iterator's `switch (state)` into the loop that its author wrote, and needs no fixed
//! point: everything else that is live becomes a parameter of the copy. See Chevalier-Boisvert and Feeley, "Simple and
//! Effective Type Check Removal through Lazy Basic Block Versioning".
//!
//! An attempt starts by assuming that nothing escapes. The objects that did are treated more cautiously in the next,
//! which then no longer inlines or copies for their sake.

mod budget;
mod evaluator;
mod inlining;
mod instructions;
mod objects;
mod source;
mod state;
mod summaries;
mod verdicts;
mod versions;

pub(crate) use summaries::Summaries;
pub(crate) use verdicts::REMARK;

use crate::snapshot::Snapshot;
use evaluator::Evaluator;
use kiln_ir::{Function, FunctionId};
use kiln_simplify::{simplify, verify};
use source::Source;
use std::sync::Arc;
use verdicts::Verdicts;

/// A round can make calls direct, which gives the next more to see through.
const ROUNDS: usize = 3;
const ATTEMPTS: usize = 32;

pub(crate) fn replace_objects(program: &Snapshot, id: FunctionId, function: &mut Function) {
    if program.facts.is_cold(id) || program.importer.is_too_long_to_optimise(id) {
        return;
    }
    for _ in 0..ROUNDS {
        let source = Arc::new(Source::new(Arc::new(function.clone())));
        if !inlining::is_promising(program, &source) {
            return;
        }
        let mut verdicts = Verdicts::default();
        let rewritten = (0..ATTEMPTS).find_map(|_| {
            let outcome = Evaluator::run(program, id, &source, &mut verdicts);
            (!verdicts.learn(&outcome.findings)).then_some(outcome)
        });
        let gained = rewritten.and_then(|outcome| outcome.function.filter(|_| outcome.findings.is_gain()));
        let is_final = gained.is_none();
        if let Some(rewritten) = gained {
            verify(id, "evaluate", &rewritten);
            *function = simplify(program, id, rewritten);
        }
        function.remarks.retain(|remark| !remark.text.starts_with(verdicts::REMARK));
        verdicts.remarks.into_iter().for_each(|remark| function.remark(remark.position, remark.text));
        if is_final {
            return;
        }
    }
}
