//! Guides a build that has no profile by the counts that come inside the class library's assemblies.
//!
//! They tell of other programs, so nothing is taken to be idle, and no way of a branch to be impossible.

use crate::file::MethodCounts;
use crate::flow;
use crate::guide::record;
use kiln_import::{Guide, Past, Record};
use kiln_ir::SELDOM;
use kiln_metadata::il::{self, Instruction};
use kiln_types::{Assembly, Method};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

/// Counting stopped once a method had been recompiled, after some 65,000 calls, so all the busy ones have about that many.
const HOT_RUNS: f32 = 8000.0;
const MOST_CALLS: f32 = 65_000.0;
const FEWEST_TURNS: u64 = 100;

/// The counted edges of each instantiation, by the method's token.
type Counted = FxHashMap<u32, Vec<Vec<(u32, u32, u64)>>>;

#[derive(Default)]
pub struct Typical(Mutex<Known>);

#[derive(Default)]
struct Known {
    assemblies: FxHashMap<Assembly, Counted>,
    definitions: FxHashMap<Method, Past>,
}

impl Guide for Typical {
    fn past(&self, method: Method, _: bool) -> Past {
        let Known { assemblies, definitions } = &mut *self.0.lock();
        *definitions.entry(method.definition()).or_insert_with(|| {
            let counted = assemblies.entry(method.assembly()).or_insert_with(|| counted_in(method.assembly()));
            let record = counted.get(&method.token()).and_then(|instantiations| record_of(method, instantiations));
            record.map_or(Past::Unknown, |record| Past::Typical(Box::leak(Box::new(record))))
        })
    }

    fn interpreted(&self) -> &[Method] {
        &[]
    }
}

/// The counts only give advice, so a table that cannot be read counts as none.
fn counted_in(assembly: Assembly) -> Counted {
    let mut counted = Counted::default();
    for counts in assembly.metadata().edge_counts().unwrap_or_default() {
        counted.entry(counts.method.0).or_default().push(counts.edges);
    }
    counted
}

fn record_of(method: Method, instantiations: &[Vec<(u32, u32, u64)>]) -> Option<Record> {
    let body = method.body().ok().flatten().filter(|body| body.clauses.is_empty())?;
    let code: Vec<_> = il::decode(body.code).ok()?.into_iter().map(Instruction::canonical).collect();
    let mut sum = MethodCounts::default();
    instantiations.iter().filter_map(|edges| flow::complete(&code, edges)).for_each(|counts| sum.add(counts));
    sum.branches.retain(|_, ways| ways.values().any(|&count| count >= FEWEST_TURNS));
    let mut record = record(&sum, HOT_RUNS * (sum.calls as f32 / MOST_CALLS).max(1.0));
    record.branches.values_mut().flatten().for_each(|way| way.1 = way.1.max(SELDOM));
    record.is_hot().then_some(record)
}
