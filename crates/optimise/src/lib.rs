//! Whole-program analyses, and the table of passes.

mod async_tasks;
mod barriers;
mod branches;
mod calls;
mod checks;
mod edges;
mod escape;
mod exits;
mod flow;
mod guesses;
mod handlers;
mod hot_calls;
mod loads;
mod loops;
mod memory;
mod observed;
mod passes;
mod polls;
mod roots;
mod selects;
mod snapshot;
mod stack;
mod tighten;

pub use calls::{Facts, find_untraceable_calls};
pub use passes::{ASYNC, FORMATS, LIBRARY_COUNTS, SIMPLIFY, optional_passes, passes_without_own_il, stages};

use kiln_eval::Statics;
use kiln_import::Importer;
use kiln_ir::{Function, FunctionId};
use kiln_reach::{Program, TypeTests, reach};
use kiln_simplify::{Profile, Simplifier};
use snapshot::Snapshot;
use std::sync::Arc;
use tracing::info_span;

/// Is shown each function after each of the [`stages`], by name.
pub type Observer = Arc<dyn Fn(&'static str, FunctionId, &Function) + Send + Sync>;

pub struct Options {
    pub profile: Profile,
    /// The names of the optional passes to leave out.
    pub disabled: Vec<String>,
    pub observer: Option<Observer>,
}

impl Options {
    pub fn runs(&self, optional_pass: &str) -> bool {
        self.profile == Profile::Release && !self.disabled.iter().any(|name| name == optional_pass)
    }

    fn report(&self, stage: &'static str, id: FunctionId, function: &Function) {
        if let Some(observer) = &self.observer {
            observer(stage, id, function);
        }
    }
}

/// Finds and optimises the whole program. With an obstacle, the result is incomplete.
pub fn build(importer: &Importer, options: &Options) -> kiln_types::Result<(Program, Facts)> {
    let statics = &Statics::new(options.runs(passes::STATIC_CONSTRUCTORS));
    let mut program = find_program(importer, statics, options)?;
    if program.obstacle().is_some() {
        return Ok((program, Facts::default()));
    }
    let facts = Facts::of(importer, &program, options.profile);
    let finished = passes::run(passes::FINISHING, &Snapshot::new(importer, statics, options, &program, &facts));
    program.functions.extend(finished);
    Ok((program, facts))
}

fn find_program(importer: &Importer, statics: &Statics, options: &Options) -> kiln_types::Result<Program> {
    let local = Simplifier::new(importer, statics, options.profile);
    // In an open program, an object that reflection makes may pass any test.
    let trusts_tests = options.profile == Profile::Release && !importer.is_open();
    let type_tests = if trusts_tests { TypeTests::Trust } else { TypeTests::Follow };
    let mut world =
        info_span!("reach").in_scope(|| reach(importer, statics, &|id| local.function(id), type_tests, None))?;
    world.functions.iter().for_each(|(&id, function)| options.report(passes::SIMPLIFY, id, function));
    if options.profile == Profile::Dev || world.obstacle().is_some() {
        return Ok(world);
    }
    // The IR of a large program takes gigabytes, so each step lets go of what the one before it made.
    world.functions.clear();
    let informed = local.knowing(&world);
    let informed = if options.runs(passes::COPIES) { informed.with_copies() } else { informed };
    let mut program = info_span!("reach again")
        .in_scope(|| reach(importer, statics, &|id| informed.function(id), TypeTests::Follow, Some(&world.expected)))?;
    program.functions.iter().for_each(|(&id, function)| options.report(passes::SIMPLIFY_AGAIN, id, function));
    for group in [passes::RESHAPING, passes::TIGHTENING] {
        if program.obstacle().is_some() {
            break;
        }
        informed.forget_functions();
        let facts = Facts::of(importer, &program, options.profile);
        let rewritten = passes::run(group, &Snapshot::new(importer, statics, options, &program, &facts));
        drop(program);
        let body = |id| rewritten.get(&id).cloned().map_or_else(|| informed.function(id), Ok);
        program = info_span!("reach after passes")
            .in_scope(|| reach(importer, statics, &body, TypeTests::Follow, Some(&world.expected)))?;
    }
    Ok(program)
}
