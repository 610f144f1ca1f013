//! What earlier attempts have shown about each allocation and each call.

use super::budget::Excess;
use kiln_ir::{FunctionId, Position, Remark, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// How each of this pass's remarks starts.
pub const REMARK: &str = "on the heap: ";

/// A chain of calls that are evaluated in place. The function itself is the default.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Context(usize);

/// An instruction that allocates.
pub type Site = (Context, Value);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Treatment {
    Virtual,
    /// It escapes on some paths, so it is worth little inlining, and is created before a loop.
    Partial,
    Real,
}

#[derive(Default)]
pub struct Verdicts {
    contexts: FxHashMap<(Context, Value, FunctionId), Context>,
    treatments: FxHashMap<Site, Treatment>,
    /// The calls that returned only objects that escaped anyway.
    futile: FxHashSet<Context>,
    too_costly: FxHashSet<Site>,
    pub specialises_too_much: bool,
    pub remarks: Vec<Remark>,
}

/// What one attempt saw.
#[derive(Default)]
pub struct Findings {
    /// The sites whose objects had to be created on a path that is not cold, with the first reason.
    pub escapes: FxHashMap<Site, (Option<Position>, String)>,
    /// The sites whose objects ended their lives as virtual ones, on a path that is not cold.
    pub survivors: FxHashSet<Site>,
    /// Sites whose objects became one where paths join.
    pub merged: Vec<(Site, Site)>,
    /// The calls that were evaluated in place only for their results, with the sites of the objects in those.
    pub factories: FxHashMap<Context, Vec<Site>>,
    pub has_specialised: bool,
    /// Why the attempt was given up.
    pub excess: Option<Excess>,
}

impl Findings {
    pub fn is_gain(&self) -> bool {
        self.has_specialised || !self.survivors.is_empty()
    }

    /// `sites`, and all that were merged with them.
    fn closure(&self, mut sites: FxHashSet<Site>) -> FxHashSet<Site> {
        let mut size = usize::MAX;
        while std::mem::replace(&mut size, sites.len()) != sites.len() {
            for &(a, b) in &self.merged {
                if sites.contains(&a) || sites.contains(&b) {
                    sites.extend([a, b]);
                }
            }
        }
        sites
    }
}

impl Verdicts {
    pub fn context(&mut self, parent: Context, call: Value, callee: FunctionId) -> Context {
        let next = Context(self.contexts.len() + 1);
        *self.contexts.entry((parent, call, callee)).or_insert(next)
    }

    pub fn treatment(&self, site: Site) -> Treatment {
        self.treatments.get(&site).copied().unwrap_or(Treatment::Virtual)
    }

    pub fn is_too_costly(&self, site: Site) -> bool {
        self.too_costly.contains(&site)
    }

    pub fn is_futile(&self, call: Context) -> bool {
        self.futile.contains(&call)
    }

    /// True when another attempt would go differently.
    pub fn learn(&mut self, findings: &Findings) -> bool {
        match findings.excess {
            Some(Excess::Specialisation) => return !std::mem::replace(&mut self.specialises_too_much, true),
            Some(Excess::Site(site, position)) => {
                self.remarks
                    .push(Remark { position, text: format!("{REMARK}keeping it off would copy too much code") });
                self.too_costly.insert(site);
                return self.demote(site, Treatment::Real);
            }
            None => {}
        }
        let mut has_changed = false;
        let survivors = findings.closure(findings.survivors.clone());
        let mut escaped: Vec<Site> = findings.closure(findings.escapes.keys().copied().collect()).into_iter().collect();
        escaped.sort_unstable();
        for site in escaped {
            let is_new =
                self.demote(site, if survivors.contains(&site) { Treatment::Partial } else { Treatment::Real });
            if let (true, Some((position, reason))) = (is_new, findings.escapes.get(&site)) {
                self.remarks.push(Remark { position: *position, text: format!("{REMARK}{reason}") });
            }
            has_changed |= is_new;
        }
        for (&factory, sites) in &findings.factories {
            // What is too costly is inlined all the same, so that the next round knows not to try again.
            if sites.iter().any(|site| survivors.contains(site)) || self.too_costly.iter().any(|site| site.0 == factory)
            {
                continue;
            }
            has_changed |= self.futile.insert(factory);
        }
        has_changed
    }

    fn demote(&mut self, site: Site, treatment: Treatment) -> bool {
        let is_worse = treatment > self.treatment(site);
        if is_worse {
            self.treatments.insert(site, treatment);
        }
        is_worse
    }
}
