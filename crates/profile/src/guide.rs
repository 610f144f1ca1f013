//! Answers the importer's questions from a profile.

use crate::Profile;
use crate::file::{Counts, MethodCounts};
use crate::identity::{fingerprint, shape};
use kiln_import::{Guide, Past, Record, lasting_name};
use kiln_types::{Method, Universe};
use parking_lot::RwLock;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// The hot blocks are the busiest, which together made this share of all runs of blocks.
const HOT_SHARE: f64 = 0.995;
/// In a short training run, nothing is hot merely for being the busiest.
const FEWEST_HOT_RUNS: u64 = 200;

struct Answers {
    by_name: FxHashMap<String, Vec<MethodCounts>>,
    idle: BTreeSet<String>,
    interpreted: Vec<Method>,
    hot_runs: f32,
    given: RwLock<FxHashMap<Method, Past>>,
}

pub fn guide(profile: &Profile, universe: &'static Universe) -> Box<dyn Guide> {
    let mut by_name: FxHashMap<_, Vec<_>> = FxHashMap::default();
    profile.methods.iter().for_each(|counts| by_name.entry(counts.name.clone()).or_default().push(counts.clone()));
    Box::new(Answers {
        by_name,
        idle: profile.idle.clone(),
        interpreted: profile.interpreted.iter().filter_map(|reference| universe.method_for(reference)).collect(),
        hot_runs: hot_runs(profile.methods.iter().flat_map(|method| method.blocks.values().copied()).collect()) as f32,
        given: RwLock::default(),
    })
}

pub(crate) fn hot_runs(mut counts: Vec<u64>) -> u64 {
    counts.sort_unstable_by(|a, b| b.cmp(a));
    let mut left = counts.iter().map(|&count| count as f64).sum::<f64>() * HOT_SHARE;
    let last = counts.into_iter().find(|&count| {
        left -= count as f64;
        left <= 0.0
    });
    last.unwrap_or_default().max(FEWEST_HOT_RUNS)
}

impl Guide for Answers {
    fn past(&self, method: Method, is_users: bool) -> Past {
        let given = self.given.read().get(&method).copied();
        given.unwrap_or_else(|| *self.given.write().entry(method).or_insert_with(|| self.look_up(method, is_users)))
    }

    fn interpreted(&self) -> &[Method] {
        &self.interpreted
    }
}

impl Answers {
    fn look_up(&self, method: Method, is_users: bool) -> Past {
        let Some(namesakes) = self.by_name.get(&lasting_name(method)) else {
            let is_idle =
                !self.interpreted.contains(&method) && (!is_users || self.idle.contains(&fingerprint(method)));
            return if is_idle { Past::Idle } else { Past::Unknown };
        };
        let shape = shape(method);
        match namesakes.iter().find(|counts| counts.shape == shape) {
            // Like the types that it describes, a record lasts to the end of the process.
            Some(counts) => Past::Ran(Box::leak(Box::new(record(counts, self.hot_runs)))),
            None if namesakes.iter().any(|counts| record(counts, self.hot_runs).is_hot()) => Past::HotBeforeEdit,
            None => Past::Unknown,
        }
    }
}

pub(crate) fn record(counts: &MethodCounts, hot_runs: f32) -> Record {
    let heat = |runs: u64| runs as f32 / hot_runs;
    Record {
        calls: heat(counts.calls),
        blocks: counts.blocks.iter().map(|(&offset, &runs)| (offset, heat(runs))).collect(),
        branches: counts.branches.iter().map(|(&offset, ways)| (offset, shares(ways))).collect(),
        targets: counts.targets.iter().map(|(&offset, targets)| (offset, shares(targets))).collect(),
    }
}

/// The largest first.
fn shares<Key: Clone>(counts: &Counts<Key>) -> Vec<(Key, f32)> {
    let total: f64 = counts.values().map(|&count| count as f64).sum();
    let share = |count: u64| (count as f64 / total.max(1.0)) as f32;
    let mut shares: Vec<_> = counts.iter().map(|(key, &count)| (key.clone(), share(count))).collect();
    shares.sort_by(|a, b| b.1.total_cmp(&a.1));
    shares
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hot_blocks_make_nearly_all_the_runs() {
        assert_eq!(hot_runs(vec![1_000, 900_000, 99_000, 1]), 99_000);
        assert_eq!(hot_runs(vec![5, 1]), FEWEST_HOT_RUNS);
        assert_eq!(hot_runs(Vec::new()), FEWEST_HOT_RUNS);
    }
}
