//! The passes that rewrite one function at a time, in order. Functions are independent, so all cores take part.

use crate::snapshot::Snapshot;
use crate::{async_tasks, barriers, handlers, loops, polls, roots, tighten};
use kiln_import::Effort;
use kiln_ir::{Function, FunctionId};
use kiln_simplify::{Profile, Surroundings, verify};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// Inlining and simplifying recurse as deep as calls nest.
const STACK_SIZE: usize = 256 << 20;

pub(crate) struct Pass {
    name: &'static str,
    /// An optional pass runs only in the release profile, and can be switched off.
    is_optional: bool,
    run: fn(&Snapshot, FunctionId, &mut Function),
}

/// Simplification does these as it goes, so they are in neither table.
pub const FORMATS: &str = "formats";
pub(crate) const COPIES: &str = "copies";
pub(crate) const STATIC_CONSTRUCTORS: &str = "static-constructors";

/// The importer reads these for the other passes.
pub const LIBRARY_COUNTS: &str = "library-counts";

/// The steps before the passes.
pub const SIMPLIFY: &str = "simplify";
pub(crate) const SIMPLIFY_AGAIN: &str = "simplify-again";

/// The importer splits async methods for this pass.
pub const ASYNC: &str = "async";

/// These may change what a function uses, so reachability runs again after them.
pub(crate) const RESHAPING: &[Pass] = &[
    Pass { name: "escape", is_optional: true, run: crate::escape::replace_objects },
    Pass { name: "hot-calls", is_optional: true, run: crate::hot_calls::inline },
    Pass { name: "guesses", is_optional: true, run: crate::guesses::guess_targets },
    Pass { name: ASYNC, is_optional: true, run: async_tasks::elide },
    Pass { name: "exits", is_optional: true, run: crate::exits::inline_ways_out },
];

/// These rely on what the reshaped program does to memory, and only take uses away.
pub(crate) const TIGHTENING: &[Pass] = &[
    Pass { name: "recursion", is_optional: true, run: tighten::unroll_recursion },
    Pass { name: "branches", is_optional: true, run: tighten::separate_branches },
    Pass { name: "loads", is_optional: true, run: tighten::remove_loads },
    Pass { name: "nulls", is_optional: true, run: tighten::remove_null_tests },
    Pass { name: "lower-bounds", is_optional: true, run: tighten::remove_lower_bounds },
    Pass { name: "hoisting", is_optional: true, run: tighten::hoist },
    Pass { name: "checks", is_optional: true, run: tighten::remove_checks },
    Pass { name: "versioning", is_optional: true, run: tighten::version_loops },
];

/// These must use no function, type or constant that the function did not use before.
pub(crate) const FINISHING: &[Pass] = &[
    Pass { name: "stack", is_optional: true, run: crate::stack::allocate_in_frame },
    Pass {
        name: "selects",
        is_optional: true,
        run: |program, id, function| {
            if program.traits(id).effort > Effort::Library {
                crate::selects::replace_branches(function)
            }
        },
    },
    Pass {
        name: "polls",
        is_optional: false,
        run: |program, id, function| polls::insert(function, program.facts.is_recursive(id)),
    },
    Pass {
        name: "recurrences",
        is_optional: true,
        run: |program, id, function| {
            if program.traits(id).effort > Effort::Library {
                loops::shorten_recurrences(function)
            }
        },
    },
    Pass { name: "handlers", is_optional: true, run: handlers::link_lazily },
    // From here on nothing may add a point that collects.
    Pass { name: "barriers", is_optional: true, run: |_, _, function| barriers::elide(function) },
    Pass {
        name: "roots",
        is_optional: false,
        // Unoptimised C++ keeps every variable in its frame anyway.
        run: |program, _, function| {
            if program.options.profile == Profile::Release {
                roots::keep_bases(function)
            }
        },
    },
    Pass {
        name: "dispatch",
        is_optional: true,
        run: |program, id, function| {
            if program.traits(id).origin.is_user() || program.traits(id).past.is_surely_hot() {
                loops::thread_dispatch(function)
            }
        },
    },
];

/// The names that [`crate::Options::disabled`] can hold.
pub fn optional_passes() -> impl Iterator<Item = &'static str> {
    RESHAPING.iter().chain(TIGHTENING).chain(FINISHING).filter(|pass| pass.is_optional).map(|pass| pass.name).chain([
        FORMATS,
        COPIES,
        STATIC_CONSTRUCTORS,
        LIBRARY_COUNTS,
    ])
}

/// The optional passes that have no say in which IL runs, so that a training build can do without them.
pub fn passes_without_own_il() -> impl Iterator<Item = &'static str> {
    optional_passes().filter(|name| ![FORMATS, ASYNC, STATIC_CONSTRUCTORS].contains(name))
}

/// The steps and passes that rewrite a function, in order.
pub fn stages() -> impl Iterator<Item = &'static str> {
    let passes = RESHAPING.iter().chain(TIGHTENING).chain(FINISHING).map(|pass| pass.name);
    [SIMPLIFY, SIMPLIFY_AGAIN].into_iter().chain(passes)
}

pub(crate) fn run(passes: &[Pass], snapshot: &Snapshot) -> FxHashMap<FunctionId, Arc<Function>> {
    let _span = tracing::info_span!("passes").entered();
    let passes: Vec<&Pass> =
        passes.iter().filter(|pass| !pass.is_optional || snapshot.options.runs(pass.name)).collect();
    let rewrite = |&(&id, function): &(&FunctionId, &Arc<Function>)| {
        let mut function = Function::clone(function);
        for pass in &passes {
            (pass.run)(snapshot, id, &mut function);
            verify(id, pass.name, &function);
            snapshot.options.report(pass.name, id, &function);
        }
        function.shrink_to_fit();
        (id, Arc::new(function))
    };
    let functions: Vec<_> = snapshot.program.functions.iter().collect();
    let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_SIZE).build().expect("threads can be started");
    pool.install(|| functions.par_iter().map(rewrite).collect())
}
