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
        for _ in 0..=class.all_explicit_overrides().count() + 1 {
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

/// Covariant returns: where `PreserveBaseOverrides` marks an explicit override of a slot, replacing `inherited` in that
/// slot replaces it in later ones too. This matters when `class` was compiled before its base gained such an override.
fn preserving_override(class: Ty, base: Ty, slot: Method, inherited: Method) -> Result<Option<Method>> {
    // Only an explicit override can lie in two slots.
    if inherited.is_final() || !inherited.is_explicit_override() {
        return Ok(None);
    }
    for explicit in class.all_explicit_overrides() {
        let Some(declaration) = explicit.class_declaration()? else { continue };
        let earlier = declaration.definition().slot()?;
        if slot.owner().ancestor(earlier.owner())?.is_some()
            && base.ancestor(earlier.owner())?.is_some()
            && occupant(base, earlier)? == inherited
        {
            let body = explicit.body()?.definition();
            if preserves_overrides(body) || was_preserving(base, earlier)? {
                return Ok(Some(body));
            }
        }
    }
    Ok(None)
}

fn preserves_overrides(method: Method) -> bool {
    method.has_attribute("System.Runtime.CompilerServices", "PreserveBaseOverridesAttribute")
}

/// Whether `slot` holds a marked method in `class` or in any base that has the slot.
fn was_preserving(class: Ty, slot: Method) -> Result<bool> {
    let found = class.find_in_ancestors(|ancestor| {
        let is_marked = preserves_overrides(occupant(ancestor.definition(), slot)?);
        Ok((is_marked || ancestor.definition() == slot.owner()).then_some(is_marked))
    })?;
    Ok(found == Some(true))
}
