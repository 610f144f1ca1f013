//! Default interface methods: the implementation in the most specific interface wins.

use super::{Matching, Resolved};
use crate::{Method, Result, Ty};

pub(super) fn resolve(ty: Ty, declared: Method) -> Result<Resolved> {
    let interfaces = search_order(ty)?;
    match most_specific(&interfaces, declared, Matching::Exact)?[..] {
        [] => {}
        [only] => return Ok(Resolved::Method(only)),
        _ => return Ok(Resolved::Ambiguous),
    }
    if !declared.owner().has_variance() {
        return Ok(Resolved::Abstract);
    }
    // Variant matches are never ambiguous.
    let best = most_specific(&interfaces, declared, Matching::Variant)?;
    Ok(best.first().map_or(Resolved::Abstract, |&first| Resolved::Method(first)))
}

/// The interfaces that each class adds to its base's, from the most derived class.
fn search_order(ty: Ty) -> Result<Vec<Ty>> {
    let mut order = Vec::from_iter(ty.is_interface().then_some(ty));
    let mut next = Some(ty);
    while let Some(class) = next {
        next = class.base()?;
        let inherited = next.map_or(Ok(&[][..]), Ty::interfaces)?;
        order.extend(class.interfaces()?.iter().filter(|interface| !inherited.contains(interface)));
    }
    Ok(order)
}

/// The implementations whose interface no other implementation's interface extends.
fn most_specific(interfaces: &[Ty], declared: Method, matching: Matching) -> Result<Vec<Method>> {
    let extends = |derived: Method, base: Method| -> Result<bool> {
        let (derived, base) = (derived.owner(), base.owner());
        let is_tie = matching == Matching::Variant && derived.definition() == base.definition();
        Ok(!is_tie && derived.can_cast_to(base)?)
    };
    let mut best: Vec<Method> = Vec::new();
    'interfaces: for &interface in interfaces {
        let Some(candidate) = implementation_in(interface, declared, matching)? else { continue };
        let mut survivors = Vec::new();
        for &rival in &best {
            if extends(candidate, rival)? {
                if !survivors.contains(&candidate) {
                    survivors.push(candidate);
                }
            } else if extends(rival, candidate)? {
                continue 'interfaces;
            } else {
                survivors.push(rival);
            }
        }
        if !survivors.contains(&candidate) {
            survivors.push(candidate);
        }
        best = survivors;
    }
    Ok(best)
}

/// The body that `interface` gives to `declared`. An abstract one withdraws the implementations that it overrides.
fn implementation_in(interface: Ty, declared: Method, matching: Matching) -> Result<Option<Method>> {
    let wanted = declared.owner();
    if interface.definition() == wanted.definition() {
        return Ok(
            (!declared.is_abstract() && matching.accepts(interface, wanted)?).then(|| declared.with_owner(interface))
        );
    }
    for explicit in interface.definition().explicit_overrides(declared.name()) {
        let open = explicit.declaring_type()?;
        if open.definition() == wanted.definition()
            && matching.accepts(open.substitute(interface.context())?, wanted)?
            && explicit.declares(declared)?
        {
            return Ok(Some(explicit.body()?.with_owner(interface)));
        }
    }
    Ok(None)
}
