//! What the optimiser gained in a method, and why the rest of its costs remain.
//!
//! Costs are read off the finished IR. Gains are what the IL asks for and the IR no
//! longer holds. Where a pass has recorded why it gave up, that is the reason.

mod costs;
mod gains;
mod reasons;
mod text;

use crate::views::absence;
use crate::{Compiled, Map, Place, Set, Subject};
use kiln_ir::{Function, FunctionId};
use kiln_types::Method;
use serde::Serialize;

#[derive(Serialize)]
pub struct Explanation {
    pub notes: Vec<String>,
    /// In the order of the source.
    pub remarks: Vec<Remark>,
}

#[derive(Serialize)]
pub struct Remark {
    /// Missing where there is no debug information, or no statement.
    pub source: Option<Place>,
    pub method: String,
    pub il_offset: u32,
    pub kind: Kind,
    pub is_gain: bool,
    pub text: String,
    /// Whether this is about the class library's code, which was inlined here.
    pub in_library: bool,
    /// The instantiations and callers in which this is so. Empty when it is so in all.
    pub within: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Devirtualized,
    Inlined,
    OffHeap,
    InBounds,
    Allocation,
    Box,
    IndirectCall,
    Check,
    /// Something else that a pass left undone.
    Note,
}

/// One IL instruction of one instantiation.
type Site = (Method, u32);

struct Finding {
    site: Site,
    kind: Kind,
    text: String,
    in_library: bool,
}

/// The functions that are made from one method, such as its body and its filters.
#[derive(Default)]
struct Holder<'a> {
    functions: Vec<(FunctionId, &'a Function)>,
    /// The subject's methods whose code they hold.
    methods: Set<Method>,
}

pub fn explain(compiled: &Compiled, subject: &Subject) -> Explanation {
    let mut holders: Map<Method, Holder> = Map::default();
    for (&id, function) in &compiled.program().functions {
        let inside = subject.inside(id, function);
        if !inside.is_empty() {
            let holder = holders.entry(id.method).or_default();
            holder.functions.push((id, function));
            holder.methods.extend(inside);
        }
    }
    let mut copies: Map<Method, Set<Method>> = Map::default();
    let mut findings: Map<_, (u32, Set<Method>)> = Map::default();
    for (&owner, holder) in &holders {
        holder.methods.iter().for_each(|method| _ = copies.entry(method.definition()).or_default().insert(owner));
        let costs = costs::find(compiled, subject, holder);
        for Finding { site: (method, offset), kind, text, in_library } in
            gains::find(compiled, holder, &costs).chain(costs.findings)
        {
            let place = compiled.places.near(method, offset);
            // Such as the call of a base constructor in one that nobody wrote.
            if place.is_none() && kind == Kind::Inlined && compiled.places.has_symbols(method) {
                continue;
            }
            let unplaced = place.is_none().then_some(offset);
            let key = (place, method.definition(), unplaced, kind, text, in_library);
            findings.entry(key).or_insert((offset, Set::default())).1.insert(owner);
        }
    }

    let mut remarks = Vec::new();
    for ((source, method, _, kind, text, in_library), (il_offset, owners)) in findings {
        let is_everywhere = copies.get(&method).is_some_and(|all| all.len() == owners.len());
        let within = owners.iter().filter(|_| !is_everywhere).map(|owner| compiled.names.short(owner)).collect();
        let method = compiled.names.short(method);
        remarks.push(Remark {
            source,
            method,
            il_offset,
            kind,
            is_gain: kind < Kind::Allocation,
            text,
            in_library,
            within,
        });
    }
    remarks.sort_by_cached_key(|remark| match &remark.source {
        Some(place) => (false, place.file.clone(), place.line, remark.kind, remark.il_offset),
        None => (true, remark.method.clone(), remark.il_offset, remark.kind, 0),
    });
    let missing = subject.named.iter().flatten().filter(|method| !copies.contains_key(*method));
    let notes = missing.map(|&method| format!("{} {}", compiled.names.short(method), absence(method))).collect();
    Explanation { notes, remarks }
}
