//! `library.profile`: the class library's hot methods in a run of the program in `training/`.

use crate::Profile;
use crate::file::{Counts, MethodCounts, add_all};
use crate::guide::{hot_runs, record};
use crate::identity::shape;
use kiln_import::{Record, lasting_name};
use kiln_types::Method;
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

/// The file's counts are scaled so that a block with this many is just hot.
const HOT_RUNS: u64 = 100;
/// How the names of the training program's types start.
const TRAINING: [&str; 2] = ["Training.", "Program."];

pub(crate) static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
    Library::new(Profile::parse(include_str!("../library.profile")).expect("`cargo xtask train` wrote it"))
});

/// The instantiations that were hot, by their names without type arguments or parameters.
pub(crate) struct Library(FxHashMap<String, Vec<MethodCounts>>);

impl Library {
    fn new(profile: Profile) -> Self {
        let mut by_name: FxHashMap<_, Vec<_>> = FxHashMap::default();
        profile.methods.into_iter().for_each(|counts| by_name.entry(bare(&counts.name)).or_default().push(counts));
        Self(by_name)
    }

    /// That of the busiest instantiation.
    pub fn for_definition(&self, method: Method) -> Option<Record> {
        let busiest = self.instantiations(method, &lasting_name(method)).max_by_key(|counts| counts.calls)?;
        Some(record(busiest, HOT_RUNS as f32))
    }

    pub fn for_instantiation(&self, method: Method) -> Option<Record> {
        let name = lasting_name(method);
        self.instantiations(method, &name).find(|counts| counts.name == name).map(|same| record(same, HOT_RUNS as f32))
    }

    /// A patch of .NET that changes a method changes its shape.
    fn instantiations(&self, method: Method, name: &str) -> impl Iterator<Item = &MethodCounts> + use<'_> {
        self.0.get(&bare(name)).into_iter().flatten().filter(move |counts| counts.shape == shape(method))
    }
}

/// A name that a compiler made starts with a bracket too, and stays.
fn bare(name: &str) -> String {
    let (mut bare, mut depth) = (String::new(), 0);
    for letter in name.chars() {
        match letter {
            '(' if depth == 0 => break,
            '<' if depth > 0 || bare.ends_with(|last: char| last.is_alphanumeric() || last == '_') => depth += 1,
            '>' if depth > 0 => depth -= 1,
            _ if depth == 0 => bare.push(letter),
            _ => {}
        }
    }
    bare
}

impl Profile {
    /// What a profile of the training program says about other programs.
    pub fn of_library(mut self) -> Self {
        let hot_runs = hot_runs(self.methods.iter().flat_map(|method| method.blocks.values().copied()).collect());
        let is_own = |name: &str| TRAINING.iter().any(|start| name.starts_with(start));
        let serves_own = |name: &str| name.split(['<', ' ', '(']).any(is_own);
        self.methods.retain(|counts| !is_own(&counts.name) && record(counts, hot_runs as f32).is_hot());
        self.methods.sort_by_key(|counts| std::cmp::Reverse(counts.calls));
        // No other program has such an instantiation, so one of them is enough to stand for its definition.
        let mut seen = rustc_hash::FxHashSet::default();
        self.methods
            .retain(|counts| seen.insert((bare(&counts.name), counts.shape.clone())) || !serves_own(&counts.name));

        let scaled = |count: u64| (count * HOT_RUNS).div_ceil(hot_runs);
        for counts in &mut self.methods {
            counts.forget_rare_branches();
            for targets in counts.targets.values_mut() {
                let named = std::mem::take::<Counts<String>>(targets).into_iter();
                add_all(
                    targets,
                    named.map(|(name, count)| (if serves_own(&name) { String::new() } else { name }, count)),
                );
            }
            let ways = counts.branches.values_mut().flat_map(Counts::values_mut);
            let targets = counts.targets.values_mut().flat_map(Counts::values_mut);
            counts.blocks.values_mut().chain(ways).chain(targets).for_each(|count| *count = scaled(*count));
            counts.calls = scaled(counts.calls);
        }
        self.combine_equal_methods();
        Self { methods: self.methods, ..Self::default() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn instantiations_share_a_bare_name() {
        assert_eq!(bare("A.Queue<B.Pair<int, C.<>c>>.Add<long>(int)"), "A.Queue.Add");
        assert_eq!(bare("A.Pump.<Run>d__<int>.MoveNext()"), "A.Pump.<Run>d__.MoveNext");
    }

    #[test]
    fn only_what_is_hot_in_the_library_is_kept() {
        let method = |name: &str, runs: u64, target: &str| {
            format!(
                r#"{{"name":"{name}","shape":"s","calls":{runs},"blocks":{{"0":{runs}}},"targets":{{"2":{{"{target}":{runs}}}}}}}"#
            )
        };
        let profile = |methods: &[String]| {
            let text = format!(r#"{{"kiln_profile":1,"methods":[{}],"idle":[],"interpreted":[]}}"#, methods.join(","));
            Profile::parse(&text).unwrap()
        };
        let trained = profile(&[
            method("L.Cold()", 3, "L.T"),
            method("L.Of<Training.A>()", 50_000, "Training.A"),
            method("L.Of<Training.B>()", 20_000, "L.T"),
            method("L.Of<int>()", 10_000, "L.T"),
            method("Training.A.Run()", 90_000, "L.T"),
        ]);
        assert_eq!(
            trained.of_library(),
            profile(&[method("L.Of<Training.A>()", 500, ""), method("L.Of<int>()", 100, "L.T")])
        );
    }
}
