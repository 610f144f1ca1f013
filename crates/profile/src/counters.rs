//! The counters of a training build, and the profile that they give.

use crate::Profile;
use crate::file::{MethodCounts, add_all};
use crate::identity::{fingerprint, shape};
use kiln_import::{Importer, Probe, lasting_name};
use kiln_types::Method;
use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

/// How many targets a call keeps count of. Each takes two words, its address and its count, and the rest share one.
const TARGETS: usize = 8;
const WORD: usize = size_of::<u64>();
/// Stands for the targets that were not kept apart, or that have no name.
const OTHER_TARGETS: &str = "";

#[derive(Default)]
pub struct Counters(Mutex<Places>);

#[derive(Default)]
struct Places {
    first_words: FxHashMap<(Method, Probe), usize>,
    words: usize,
}

impl Counters {
    /// The number of the probe's first word.
    pub fn place(&self, method: Method, probe: Probe) -> usize {
        let Places { first_words, words } = &mut *self.0.lock();
        let size = if let Probe::Targets(_) = probe { 2 * TARGETS + 1 } else { 1 };
        *first_words.entry((method, probe)).or_insert_with(|| std::mem::replace(words, *words + size))
    }

    /// How many zero bytes the file must hold before the program starts.
    pub fn size(&self) -> usize {
        WORD * self.0.lock().words.max(1)
    }

    /// C++ that keeps the counters in `file`, where they outlast however the program ends.
    pub fn definitions(&self, file: &Path) -> String {
        let path: String = file.as_os_str().as_bytes().iter().map(|byte| format!("\\{byte:03o}")).collect();
        let settings =
            format!("#define FILE_NAME \"{path}\"\n#define SIZE {}\n#define TARGETS {TARGETS}\n", self.size());
        format!("#include \"kiln.h\"\n\n{settings}\n{}", include_str!("counters.cpp"))
    }

    /// `name_at` names the type or method at an address. `interpreted` has a reference on each line.
    pub fn read(
        &self,
        importer: &Importer,
        file: &[u8],
        name_at: &dyn Fn(u64) -> Option<String>,
        interpreted: &str,
    ) -> Profile {
        let words: Vec<u64> = file.as_chunks::<WORD>().0.iter().map(|&word| u64::from_ne_bytes(word)).collect();
        let (mut ran, mut probed) = (FxHashMap::<Method, MethodCounts>::default(), FxHashSet::default());
        for (&(method, probe), &first) in &self.0.lock().first_words {
            probed.insert(method);
            let Some(&count @ 1..) = words.get(first) else { continue };
            let counts = ran.entry(method).or_default();
            match probe {
                Probe::Entry => counts.calls = count,
                Probe::Block(offset) => _ = counts.blocks.insert(offset, count),
                Probe::Edge { from, to } => _ = counts.branches.entry(from).or_default().insert(to, count),
                Probe::Targets(offset) => {
                    let slots = words[first + 1..].as_chunks::<2>().0.iter().take(TARGETS);
                    let named: Vec<_> = slots.filter_map(|&[address, hits]| Some((name_at(address)?, hits))).collect();
                    let rest = named.iter().fold(count, |rest, target| rest.saturating_sub(target.1));
                    let all = named.into_iter().chain([(OTHER_TARGETS.into(), rest)]);
                    add_all(counts.targets.entry(offset).or_default(), all.filter(|target| target.1 != 0));
                }
            }
        }
        let is_idle = |method: &Method| importer.origin(method.assembly()).is_user() && !ran.contains_key(method);
        let idle = probed.into_iter().filter(is_idle).map(fingerprint).collect();
        let identify = |(method, counts)| MethodCounts { name: lasting_name(method), shape: shape(method), ..counts };
        let mut profile = Profile {
            methods: ran.into_iter().map(identify).collect(),
            idle,
            interpreted: interpreted.lines().map(|line| line.split('\t').map(String::from).collect()).collect(),
        };
        profile.combine_equal_methods();
        profile
    }
}
