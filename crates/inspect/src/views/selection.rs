//! Which functions hold a subject's code.

use crate::names::listed;
use crate::{Compiled, Map, Set, Subject};
use kiln_ir::{Function, FunctionId};
use kiln_types::Method;
use std::sync::Arc;

/// A method that is inlined in more functions than this is not shown by way of them.
const MOST_CALLERS_SHOWN: usize = 3;
const MOST_CALLS_NAMED: usize = 12;

pub(crate) struct Selection {
    /// The subject's own functions, then a few that it was inlined into.
    pub functions: Map<FunctionId, Arc<Function>>,
    pub notes: Vec<String>,
}

impl Selection {
    pub fn in_program(compiled: &Compiled, subject: &Subject) -> Self {
        Self::among(compiled, subject, compiled.program().functions.iter())
    }

    pub fn among<'a>(
        compiled: &Compiled,
        subject: &Subject,
        all: impl Iterator<Item = (&'a FunctionId, &'a Arc<Function>)>,
    ) -> Self {
        let names = &compiled.names;
        let mut holders: Vec<_> = all
            .map(|(&id, function)| (id, function, subject.inside(id, function)))
            .filter(|(.., inside)| !inside.is_empty())
            .collect();
        let rank = |method: Method| subject.methods.get_index_of(&method.definition()).unwrap_or(usize::MAX);
        holders.sort_by_cached_key(|(id, ..)| (rank(id.method), names.function(*id)));

        let own = holders.iter().filter(|(id, ..)| subject.includes(id.method));
        let mut functions: Map<_, _> = own.map(|&(id, function, _)| (id, function.clone())).collect();
        let kept: Set<Method> = functions.keys().map(|id| id.method).collect();
        let mut callers: Map<Method, Vec<_>> = Map::default();
        for &(id, function, ref inside) in &holders {
            inside.iter().for_each(|&method| callers.entry(method).or_default().push((id, function)));
        }
        callers.sort_by_cached_key(|&method, _| (rank(method), method.to_string()));

        let mut notes = Vec::new();
        for (&method, callers) in &callers {
            let others = callers.iter().filter(|(id, _)| id.method != method);
            let calls: Set<String> = others.flat_map(|&(id, function)| calls(compiled, method, id, function)).collect();
            let is_named = subject.named.as_ref().is_some_and(|named| named.contains(&method.definition()));
            let extent = match kept.contains(&method) {
                true if is_named && !calls.is_empty() => "is also inlined in",
                true => continue,
                false => "is inlined everywhere:",
            };
            notes.push(format!("{} {extent} {}", names.short(method), listed(calls, MOST_CALLS_NAMED)));
            if !kept.contains(&method) && callers.len() <= MOST_CALLERS_SHOWN {
                functions.extend(callers.iter().map(|&(id, function)| (id, function.clone())));
            }
        }
        let present: Set<Method> = callers.keys().map(|method| method.definition()).collect();
        for &method in subject.named.iter().flatten().filter(|method| !present.contains(*method)) {
            notes.push(format!("{} {}", names.short(method), absence(method)));
        }
        Self { functions, notes }
    }
}

pub(crate) fn absence(method: Method) -> &'static str {
    if method.is_abstract() {
        "is abstract, so it has no code; name a method that implements it"
    } else {
        "is not in the program: no call of it is left for run time"
    }
}

/// Each place in the function where `method` is inlined.
fn calls(compiled: &Compiled, method: Method, id: FunctionId, function: &Function) -> Vec<String> {
    let caller = compiled.names.function(id);
    let calls = function.inlined_calls.iter().filter(|call| call.callee.method == method);
    let places = calls.filter_map(|call| compiled.places.around(function, call.position).into_iter().next());
    let placed: Vec<String> = places.map(|place| format!("{caller} at {place}")).collect();
    if placed.is_empty() { vec![caller] } else { placed }
}
