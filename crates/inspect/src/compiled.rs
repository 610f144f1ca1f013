//! A translated program, with what was seen on the way.

use crate::names::Names;
use crate::places::Places;
use anyhow::{Result, ensure};
use kiln_driver::{Hooks, Job, Loaded, Translation};
use kiln_import::Importer;
use kiln_ir::{Function, FunctionId, Op};
use kiln_reach::Program;
use kiln_types::Method;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::{Arc, Mutex, PoisonError};

/// The IR as it comes from IL.
pub(crate) const IMPORT: &str = "import";

/// The points after which the IR can be shown, in order.
pub fn stages() -> impl Iterator<Item = &'static str> {
    [IMPORT].into_iter().chain(kiln_optimise::stages())
}

pub struct Compiled<'a> {
    pub(crate) job: &'a Job<'a>,
    pub(crate) translation: Translation,
    pub(crate) names: Names,
    pub(crate) places: Places,
    /// The stage whose IR is to be shown; by default, the last.
    pub(crate) stage: Option<String>,
    pub(crate) seen: Seen,
}

#[derive(Default)]
pub(crate) struct Seen {
    /// The functions after the stage that was asked for.
    pub functions: FxHashMap<FunctionId, Arc<Function>>,
    /// The IL instructions that still allocated when escape analysis began.
    pub allocations: FxHashSet<(Method, u32)>,
}

impl<'a> Compiled<'a> {
    /// `stage` is one of the [`stages`].
    pub fn new(job: &'a Job<'a>, stage: Option<&str>) -> Result<Self> {
        let (shared, wanted) = (Arc::new(Mutex::new(Seen::default())), stage.map(String::from));
        let seen = shared.clone();
        let observe = move |stage: &'static str, id: FunctionId, function: &Function| {
            let seen = || seen.lock().unwrap_or_else(PoisonError::into_inner);
            if wanted.as_deref() == Some(stage) {
                seen().functions.insert(id, Arc::new(function.clone()));
            }
            if stage == kiln_optimise::SIMPLIFY {
                let allocations = function.instructions().filter(|&value| allocates(function[value].op));
                let positions = allocations.filter_map(|value| function[value].position);
                seen().allocations.extend(positions.map(|position| (position.method, position.offset)));
            }
        };
        let translation = job.translate(&Hooks { observer: Some(Arc::new(observe)), ..Hooks::default() })?;
        let mut seen = std::mem::take(&mut *shared.lock().unwrap_or_else(PoisonError::into_inner));
        // An open program is loaded and compiled twice.
        let universe = translation.loaded.importer.universe();
        seen.functions.retain(|id, _| std::ptr::eq(id.method.owner().universe(), universe));
        if let Some(stage) = stage.filter(|&stage| stage != IMPORT) {
            ensure!(
                !seen.functions.is_empty(),
                "{stage} does not run in this build; leave out --dev or --disable-pass"
            );
        }

        let Translation { loaded: Loaded { importer, sources }, program, .. } = &translation;
        let owners = program.functions.keys().map(|id| id.method.owner());
        let types = owners.chain(program.described.iter().copied()).chain(importer.universe().corelib().types());
        let (names, places) = (Names::new(types), Places::new(sources.clone()));
        Ok(Self { job, translation, names, places, stage: stage.map(String::from), seen })
    }

    pub fn loaded(&self) -> &Loaded {
        &self.translation.loaded
    }

    pub(crate) fn importer(&self) -> &Importer {
        &self.loaded().importer
    }

    pub(crate) fn program(&self) -> &Program {
        &self.translation.program
    }
}

pub(crate) fn allocates(op: Op) -> bool {
    matches!(op, Op::New(_) | Op::NewArray(_) | Op::Box(_))
}
