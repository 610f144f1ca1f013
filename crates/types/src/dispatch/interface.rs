//! Which method of a class implements an interface's method.

use super::{Matching, Resolved, class, default};
use crate::{Method, Result, Ty};

/// Each class, from the most derived, is asked for the exact interface and then for variant ones. So a variant match in
/// a derived class beats an exact one in its base. Default implementations come last.
pub(super) fn resolve(ty: Ty, declared: Method) -> Result<Resolved> {
    let found = if ty.is_interface() {
        None
    } else {
        ty.find_in_ancestors(|class| search(class, declared, Matching::Variant))?
    };
    match found {
        Some(method) if method.is_virtual() && !method.is_static() => class::resolve(ty, method.definition().slot()?),
        Some(method) => Ok(Resolved::Method(method)),
        None => default::resolve(ty, declared),
    }
}

fn search(class: Ty, declared: Method, matching: Matching) -> Result<Option<Method>> {
    let wanted = declared.owner();
    let mut variant = None;
    for &open in class.definition().interfaces()? {
        if open.definition() != wanted.definition() {
            continue;
        }
        let interface = open.substitute(class.context())?;
        let is_exact = interface == wanted;
        if is_exact || (variant.is_none() && matching.accepts(interface, wanted)?) {
            let found = entry(class.definition(), declared.with_owner(open))?;
            if is_exact && found.is_some() {
                return instantiate_owner(found, class);
            }
            variant = variant.or(found);
        }
    }
    instantiate_owner(variant, class)
}

fn instantiate_owner(method: Option<Method>, class: Ty) -> Result<Option<Method>> {
    method.map(|method| Ok(method.with_owner(method.owner().substitute(class.context())?))).transpose()
}

/// The method that the definition `class` itself binds to `declared`, a method of one of its interfaces.
fn entry(class: Ty, declared: Method) -> Result<Option<Method>> {
    let Some(definition) = class.type_definition() else { return Ok(None) };
    definition.dispatch.interface_entries.get_or_compute(declared, || {
        for explicit in class.explicit_overrides(declared.name()) {
            if explicit.declaring_type()? == declared.owner() && explicit.declares(declared)? {
                return explicit.body().map(Some);
            }
        }
        if declared.is_static() { Ok(None) } else { implicit_entry(class, declared) }
    })
}

/// Matching by name and signature, among public virtual methods.
fn implicit_entry(class: Ty, declared: Method) -> Result<Option<Method>> {
    let interface = declared.owner();
    let own = || {
        declared
            .first_alike(class.overloads(declared.name()).filter(|method| method.is_virtual() && method.is_public()))
    };
    let base = match class.base()? {
        Some(base) if base.interfaces()?.contains(&interface) => base,
        _ => {
            return match own()? {
                None => class::find_inherited(class, declared, Method::is_public),
                found => Ok(found),
            };
        }
    };
    // An inherited interface is bound again only where the class lists it, or an abstract base left a gap.
    let binds_again =
        class.declared_interfaces()?.contains(&interface) || (base.is_abstract() && !is_bound(base, declared)?);
    if binds_again { own() } else { Ok(None) }
}

fn is_bound(class: Ty, declared: Method) -> Result<bool> {
    Ok(class.find_in_ancestors(|ancestor| search(ancestor, declared, Matching::Exact))?.is_some())
}
