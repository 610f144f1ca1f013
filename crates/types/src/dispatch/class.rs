//! The virtual slots of classes.
//!
//! A slot is named by the definition of the method that introduced it. That is enough, since a class appears only once
//! among another's bases.

use super::Resolved;
use crate::intern::cached;
use crate::{Method, Result, Ty, TypeError};

impl Method {
    /// The least derived method whose slot this one takes by name and signature, with the same method arguments. An
    /// interface's method, or one that is not virtual, is its own.
    pub fn slot_declaration(self) -> Result<Method> {
        let slot = self.definition().slot()?;
        if slot == self.definition() {
            return Ok(self);
        }
        let owner = self.owner().ancestor(slot.owner())?.unwrap_or(slot.owner());
        slot.with_owner(owner).instantiate(self.arguments())
    }

    /// The slot of a method definition.
    pub(super) fn slot(self) -> Result<Method> {
        if !self.is_virtual() || self.is_new_slot() {
            return Ok(self);
        }
        cached(&self.row().slot, || match find_inherited(self.owner(), self, |_| true)? {
            Some(overridden) => overridden.definition().slot(),
            None => Ok(self),
        })
        .copied()
    }
}

/// The nearest virtual method in the bases of `class` with the name and signature of `wanted`. Where a generic base has
/// several, the last declared wins.
pub(super) fn find_inherited(class: Ty, wanted: Method, accept: fn(Method) -> bool) -> Result<Option<Method>> {
    let Some(base) = class.base()? else { return Ok(None) };
    base.find_in_ancestors(|ancestor| {
        let candidates = ancestor.overloads(wanted.name()).rev();
        wanted.first_alike(candidates.filter(|&method| method.is_virtual() && accept(method)))
    })
}

/// What `slot` holds in `ty`, with the owner instantiated as `ty` inherits it.
pub(super) fn resolve(ty: Ty, slot: Method) -> Result<Resolved> {
    if ty.ancestor(slot.owner())?.is_none() {
        return Ok(Resolved::Abstract);
    }
    let method = occupant(ty.definition(), slot)?;
    Ok(ty.ancestor(method.owner())?.map_or(Resolved::Abstract, |owner| Resolved::Method(method.with_owner(owner))))
}

/// The definition of the method in `slot` of the definition `class`, which has or inherits that slot.
fn occupant(class: Ty, slot: Method) -> Result<Method> {
    let Some(definition) = class.type_definition() else {
        return class.base()?.map_or(Ok(slot), |base| occupant(base, slot));
    };
    definition.dispatch.occupants.get_or_compute(slot, || {
        let mut method = match (own_override(class, slot)?, class.base()?) {
            (Some(method), _) => method,
            (None, Some(base)) => {
                let inherited = occupant(base.definition(), slot)?;
                preserving_override(class, base.definition(), slot, inherited)?.unwrap_or(inherited)
            }
            (None, None) => slot,
        };
        // An explicit override also has a slot of its own. Whatever replaces it there replaces it here.
        for _ in 0..=class.explicit_override_count() + 1 {
            let own_slot = method.slot()?;
            if own_slot == slot {
                return Ok(method);
            }
            match own_override(class, own_slot)? {
                Some(replacement) if replacement != method => method = replacement,
                _ => return Ok(method),
            }
        }
        Err(TypeError::invalid(class, format_args!("its overrides of '{slot}' form a cycle")))
    })
}

/// The method that `class` itself puts in `slot`. An explicit override beats one by name.
fn own_override(class: Ty, slot: Method) -> Result<Option<Method>> {
    for explicit in class.explicit_overrides(slot.name()) {
        let Some(declaration) = explicit.class_declaration()? else { continue };
        if declaration.definition().slot()? == slot {
            return Ok(Some(explicit.body()?.definition()));
        }
    }
    if class == slot.owner() {
        return Ok(Some(slot));
    }
    slot_taker(class, slot)
}

fn slot_taker(class: Ty, slot: Method) -> Result<Option<Method>> {
    let overrides = class.overloads(slot.name()).filter(|method| method.is_virtual() && !method.is_new_slot());
    for method in overrides {
        // A signature that does not load belongs to another overload, unless the slot's own does not load either.
        if (method.signature().is_ok() || slot.signature().is_err()) && method.slot()? == slot {
            return Ok(Some(method));
        }
    }
    Ok(None)
}

/// Covariant returns: once `inherited` is marked `PreserveBaseOverrides`, overriding it in one of its slots overrides it
/// in all. This matters when `class` was compiled before its base gained the covariant override.
fn preserving_override(class: Ty, base: Ty, slot: Method, inherited: Method) -> Result<Option<Method>> {
    if inherited.owner().explicit_override_count() == 0
        || !inherited.has_attribute("System.Runtime.CompilerServices", "PreserveBaseOverridesAttribute")
    {
        return Ok(None);
    }
    let mut overridden = Vec::new();
    for explicit in class.explicit_overrides(slot.name()) {
        overridden.extend(explicit.class_declaration()?.map(Method::definition));
    }
    overridden.extend(class.overloads(slot.name()).filter(|method| method.is_virtual()));
    for method in overridden {
        let other = method.slot()?;
        if base.ancestor(other.owner())?.is_some() && occupant(base, other)? == inherited {
            return own_override(class, other);
        }
    }
    Ok(None)
}
