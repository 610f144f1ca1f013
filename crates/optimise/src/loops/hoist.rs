//! Reads before a loop what would be the same in each turn, and makes there the checks that open it.

use super::guard::Guard;
use super::is_call;
use super::survey::{Purpose, Site, Surveyor};
use crate::edges::funnel;
use crate::snapshot::Snapshot;
use kiln_ir::cfg::Cfg;
use kiln_ir::{Block, Function, FunctionId};

/// Each round moves things out of loops that are nested one deeper.
const DEEPEST_NESTING: usize = 4;

/// True when something moved.
pub(crate) fn hoist(snapshot: &Snapshot, id: FunctionId, function: &mut Function) -> bool {
    let mut changed = false;
    for depth in 0..DEEPEST_NESTING {
        let cfg = Cfg::new(function);
        let loops = cfg.loops();
        let depth_of = |block: Block| loops.iter().filter(|outer| outer.blocks.contains(&block)).count() - 1;
        let level: Vec<_> = loops.iter().filter(|found| depth_of(found.header) == depth).collect();
        if level.is_empty() {
            break;
        }
        let cold = cfg.cold_blocks_by_shape(function);
        let mut surveyor = Surveyor::new(snapshot, id, function, &cfg, &cold);
        let mut surveys = Vec::new();
        for found in level.into_iter().filter(|found| found.is_natural) {
            // Across a call the value would only wait in the frame, which is no nearer.
            let calls = |&block: &Block| {
                function[block].instructions.iter().any(|&value| is_call(function[value].op))
                    && surveyor.is_in_every_turn(found, block)
            };
            if !found.blocks.iter().any(calls) {
                surveys.push((found, surveyor.survey(found, Purpose::Hoisting)));
            }
        }
        surveys.retain(|(_, survey)| !survey.reads.is_empty() || !survey.tests.is_empty());
        // Later loops come first, since their surveys mention values that earlier ones replace.
        for (found, survey) in surveys.iter().rev() {
            let mut entries = cfg.predecessors[found.header].clone();
            entries.retain(|source| !found.latches.contains(source));
            let before = funnel(function, &entries, found.header);
            let mut guard = Guard::new(function, survey, &found.blocks, before);
            for test in &survey.tests {
                if let Site::Check(block, check) = test.site {
                    guard.first(check);
                    guard.function[block].instructions.retain(|&value| value != check);
                }
            }
            let replacements = guard.hoist_reads();
            function.replace_uses(&replacements);
            changed = true;
        }
    }
    changed
}
