//! Replaces the block parameters that only ever hold one value, also where they pass it around in a cycle.
//!
//! This is section 3.2 of Braun et al., "Simple and Efficient Construction of Static Single Assignment Form".

use cranelift_entity::SecondaryMap;
use kiln_ir::{Block, Function, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

/// For each block parameter, the arguments that it receives.
pub(crate) type Sources = SecondaryMap<Value, SmallVec<[Value; 2]>>;

pub(crate) fn sources_of(function: &Function, order: &[Block]) -> Sources {
    let mut sources = Sources::new();
    for edge in order.iter().flat_map(|&block| &function[block].terminator.edges) {
        for (&parameter, &argument) in function[edge.target].parameters.iter().zip(&edge.arguments) {
            sources[parameter].push(argument);
        }
    }
    sources
}

/// True when a parameter was replaced.
pub(crate) fn replace_uniform(function: &mut Function, order: &[Block]) -> bool {
    let parameters: Vec<Value> =
        order[1..].iter().flat_map(|&block| function[block].parameters.iter().copied()).collect();
    let mut replacements = SecondaryMap::new();
    replace_among(&parameters, &sources_of(function, order), &mut replacements);
    let is_any_replaced = replacements.values().any(Option::is_some);
    if is_any_replaced {
        function.replace_uses(&replacements);
    }
    is_any_replaced
}

fn replace_among(parameters: &[Value], sources: &Sources, replacements: &mut SecondaryMap<Value, Option<Value>>) {
    for cycle in strong_components(parameters, sources) {
        let members: FxHashSet<Value> = cycle.iter().copied().collect();
        let resolve = |&value: &Value| std::iter::successors(Some(value), |&value| replacements[value]).last();
        let outside = |&parameter: &Value| {
            sources[parameter].iter().filter_map(resolve).filter(|source| !members.contains(source))
        };
        let mut entering = cycle.iter().flat_map(outside);
        let Some(first) = entering.next() else { continue };
        if entering.all(|other| other == first) {
            cycle.iter().for_each(|&parameter| replacements[parameter] = Some(first));
        } else if cycle.len() > 1 {
            let inner: Vec<Value> =
                cycle.iter().copied().filter(|parameter| outside(parameter).next().is_none()).collect();
            replace_among(&inner, sources, replacements);
        }
    }
}

/// Tarjan's algorithm. Each component comes after those that its members receive values from.
fn strong_components(parameters: &[Value], sources: &Sources) -> Vec<Vec<Value>> {
    const UNSEEN: usize = usize::MAX - 1;
    const FINISHED: usize = usize::MAX;
    // The earliest place on `open` that each parameter reaches.
    let mut lowest: FxHashMap<Value, usize> = parameters.iter().map(|&parameter| (parameter, UNSEEN)).collect();
    let (mut components, mut open) = (Vec::new(), Vec::new());
    for &root in parameters {
        let mut path: Vec<(Value, usize, std::slice::Iter<Value>)> = Vec::new();
        let mut next = Some(root);
        loop {
            if let Some(value) = next.filter(|value| lowest.get(value) == Some(&UNSEEN)) {
                lowest.insert(value, open.len());
                path.push((value, open.len(), sources[value].iter()));
                open.push(value);
            } else if let (Some(&reached), Some(&(value, ..))) =
                (next.and_then(|value| lowest.get(&value)), path.last())
            {
                lowest.entry(value).and_modify(|low| *low = reached.min(*low));
            }
            let Some((value, place, rest)) = path.last_mut() else { break };
            next = rest.next().copied();
            if next.is_none() {
                next = Some(*value);
                if lowest[value] == *place {
                    let component = open.split_off(*place);
                    lowest.extend(component.iter().map(|&member| (member, FINISHED)));
                    components.push(component);
                }
                path.pop();
            }
        }
    }
    components
}
