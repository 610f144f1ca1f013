//! The program as it was before a group of passes, which they all read while each rewrites one function.

use crate::checks::Nulls;
use crate::exits::Way;
use crate::flow::Flow;
use crate::guesses::DelegateTargets;
use crate::memory::Memory;
use crate::observed::Names;
use crate::stack::Keepers;
use crate::{Facts, Options};
use kiln_eval::Statics;
use kiln_import::{Importer, Traits};
use kiln_ir::FunctionId;
use kiln_reach::Program;
use kiln_simplify::{Profile, Simplified, Surroundings, World};
use rustc_hash::FxHashMap;
use std::sync::OnceLock;

pub(crate) struct Snapshot<'a> {
    pub importer: &'a Importer,
    statics: &'a Statics,
    pub options: &'a Options,
    pub program: &'a Program,
    pub facts: &'a Facts,
    delegate_targets: OnceLock<DelegateTargets>,
    flow: OnceLock<Flow>,
    names: OnceLock<Names>,
    nulls: OnceLock<Nulls>,
    memory: OnceLock<Memory>,
    keepers: OnceLock<Keepers>,
    escape_summaries: OnceLock<crate::escape::Summaries>,
    summaries: FxHashMap<FunctionId, OnceLock<(Simplified, Traits)>>,
    ways_out: FxHashMap<FunctionId, OnceLock<Option<Way>>>,
}

impl<'a> Snapshot<'a> {
    pub fn new(
        importer: &'a Importer,
        statics: &'a Statics,
        options: &'a Options,
        program: &'a Program,
        facts: &'a Facts,
    ) -> Self {
        let summaries = program.functions.keys().map(|&id| (id, OnceLock::new())).collect();
        let (delegate_targets, flow, names, memory, nulls, keepers, escape_summaries) = Default::default();
        Self {
            importer,
            statics,
            options,
            program,
            facts,
            delegate_targets,
            flow,
            names,
            memory,
            nulls,
            keepers,
            escape_summaries,
            summaries,
            ways_out: program.functions.keys().map(|&id| (id, OnceLock::new())).collect(),
        }
    }

    pub fn escape_summaries(&self) -> &crate::escape::Summaries {
        self.escape_summaries.get_or_init(|| crate::escape::Summaries::of(self.program))
    }

    pub fn delegate_targets(&self) -> &DelegateTargets {
        self.delegate_targets.get_or_init(|| DelegateTargets::of(self.program))
    }

    pub fn flow(&self) -> &Flow {
        self.flow.get_or_init(|| Flow::of(self.importer, self.statics, self.program))
    }

    pub fn names(&self) -> &Names {
        self.names.get_or_init(|| Names::of(self.program))
    }

    pub fn memory(&self) -> &Memory {
        self.memory.get_or_init(|| Memory::of(self.program))
    }

    pub fn nulls(&self) -> &Nulls {
        self.nulls.get_or_init(|| Nulls::of(self.program))
    }

    pub fn keepers(&self) -> &Keepers {
        self.keepers.get_or_init(|| Keepers::of(self.program))
    }

    pub fn shape(&self, id: FunctionId) -> Option<kiln_simplify::Shape> {
        self.summary(id).map(|summary| summary.0.shape)
    }

    pub fn way_out_of(&self, id: FunctionId) -> Option<&Way> {
        self.ways_out.get(&id)?.get_or_init(|| Way::out_of(&self.program.functions[&id])).as_ref()
    }

    fn summary(&self, id: FunctionId) -> Option<&(Simplified, Traits)> {
        let summarise = || (Simplified::new(self.program.functions[&id].clone()), self.importer.traits(id));
        Some(self.summaries.get(&id)?.get_or_init(summarise))
    }
}

impl Surroundings for Snapshot<'_> {
    fn importer(&self) -> &Importer {
        self.importer
    }

    fn statics(&self) -> &Statics {
        self.statics
    }

    fn profile(&self) -> Profile {
        self.options.profile
    }

    fn traits(&self, id: FunctionId) -> Traits {
        self.summary(id).map_or_else(|| self.importer.traits(id), |summary| summary.1)
    }

    fn callee(&self, id: FunctionId) -> Option<Simplified> {
        self.summary(id).filter(|_| !self.facts.is_recursive(id)).map(|summary| summary.0.clone())
    }

    fn world(&self) -> Option<&dyn World> {
        Some(self.program)
    }
}
