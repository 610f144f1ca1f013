//! The counts that come inside the class library's assemblies, from Microsoft's training runs.

use crate::file::MethodCounts;
use crate::flow;
use crate::guide::record;
use kiln_import::Record;
use kiln_metadata::il::{self, Instruction};
use kiln_types::{Assembly, Method};
use rustc_hash::FxHashMap;

/// Counting stopped once a method had been recompiled, after some 65,000 calls, so all the busy ones have about that many.
const HOT_RUNS: f32 = 8000.0;
const MOST_CALLS: f32 = 65_000.0;

/// The counted edges of each instantiation, by the method's token.
type Counted = FxHashMap<u32, Vec<Vec<(u32, u32, u64)>>>;

#[derive(Default)]
pub(crate) struct Embedded {
    assemblies: FxHashMap<Assembly, Counted>,
}

impl Embedded {
    /// For all the instantiations of a method that is hot.
    pub fn record(&mut self, method: Method) -> Option<Record> {
        let counted = self.assemblies.entry(method.assembly()).or_insert_with(|| counted_in(method.assembly()));
        record_of(method, counted.get(&method.token())?)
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
    sum.forget_rare_branches();
    Some(record(&sum, HOT_RUNS * (sum.calls as f32 / MOST_CALLS).max(1.0))).filter(Record::is_hot)
}
