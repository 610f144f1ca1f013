//! Guides a build that has no profile by what the class library did in other programs.

use crate::embedded::Embedded;
use crate::library::LIBRARY;
use kiln_import::{Guide, Past, Record};
use kiln_types::{Assembly, Method};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

/// The share of a call's runs that is expected to go where the other programs' went.
const TRUST: f32 = 0.9;

pub struct Typical {
    /// Every program has these, so more effort there would slow every build.
    core: [Assembly; 2],
    known: Mutex<Known>,
}

#[derive(Default)]
struct Known {
    embedded: Embedded,
    definitions: FxHashMap<Method, Past>,
    instantiations: FxHashMap<Method, Past>,
}

impl Typical {
    pub fn new(core: [Assembly; 2]) -> Self {
        Self { core, known: Mutex::default() }
    }
}

impl Guide for Typical {
    fn past(&self, method: Method, is_users: bool) -> Past {
        let Known { embedded, definitions, instantiations } = &mut *self.known.lock();
        let is_trained = !is_users && !self.core.contains(&method.assembly());
        let in_general = *definitions.entry(method.definition()).or_insert_with(|| {
            let record =
                is_trained.then(|| LIBRARY.for_definition(method)).flatten().or_else(|| embedded.record(method));
            record.map_or(Past::Unknown, |record| Past::Typical(hedged(record)))
        });
        if !is_trained || !in_general.is_hot() {
            return in_general;
        }
        let trained = || LIBRARY.for_instantiation(method).map_or(in_general, |record| Past::Trained(hedged(record)));
        *instantiations.entry(method).or_insert_with(trained)
    }

    fn interpreted(&self) -> &[Method] {
        &[]
    }
}

/// Like the types that it describes, a record lasts to the end of the process.
fn hedged(mut record: Record) -> &'static Record {
    record.targets.values_mut().flatten().for_each(|target| target.1 *= TRUST);
    Box::leak(Box::new(record))
}
