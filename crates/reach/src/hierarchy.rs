//! Matches a growing set of types with a growing set of types that they may be cast to.

use kiln_ir::descriptor;
use kiln_types::{Primitive, Ty, TyKind};
use rustc_hash::FxHashMap;
use std::sync::{Arc, PoisonError, RwLock};

/// A type can only be cast to a type in the family of one of its supertypes, so only those pairs are tried.
#[derive(Default)]
pub struct Hierarchy {
    members_by_family: FxHashMap<Ty, Vec<Ty>>,
    targets_by_family: FxHashMap<Ty, Vec<Ty>>,
    members_by_target: FxHashMap<Ty, Vec<Ty>>,
    searches: RwLock<FxHashMap<Ty, Arc<[Ty]>>>,
}

impl Hierarchy {
    /// Gives the known targets that the new `member` can be cast to.
    pub fn add_member(&mut self, member: Ty) -> Vec<Ty> {
        let supertypes = member.bounds().unwrap_or_else(|_| vec![member]).into_iter().flat_map(|bound| {
            let ancestors = std::iter::successors(Some(bound), |&ty| descriptor::base(ty));
            // Any array is tried for the generic interfaces of arrays anyway.
            let is_new = move |interface: &Ty| !bound.is_array() || interface.arguments().is_empty();
            ancestors.chain(bound.interfaces().unwrap_or_default().iter().copied().filter(is_new))
        });
        let mut families = Vec::new();
        for family in supertypes.chain([member.universe().known.object]).map(family_of) {
            if !families.contains(&family) {
                families.push(family);
            }
        }
        let mut targets = Vec::new();
        for family in families {
            self.members_by_family.entry(family).or_default().push(member);
            targets.extend(
                self.targets_by_family.get(&family).into_iter().flatten().filter(|&&target| casts(member, target)),
            );
        }
        for &target in &targets {
            self.members_by_target.entry(target).or_default().push(member);
        }
        targets
    }

    /// Gives the known members that can be cast to `target`.
    pub fn add_target(&mut self, target: Ty) -> &[Ty] {
        self.members_by_target.entry(target).or_insert_with(|| {
            families_passing(target).for_each(|family| self.targets_by_family.entry(family).or_default().push(target));
            matching(&self.members_by_family, target).collect()
        })
    }

    /// The members that can be cast to any `target`, once all have been added.
    pub fn search(&self, target: Ty) -> Arc<[Ty]> {
        if let Some(found) = self.searches.read().unwrap_or_else(PoisonError::into_inner).get(&target) {
            return found.clone();
        }
        let found: Arc<[Ty]> = matching(&self.members_by_family, target).collect();
        self.searches.write().unwrap_or_else(PoisonError::into_inner).insert(target, found.clone());
        found
    }

    pub fn members_of(&self, target: Ty) -> Option<&[Ty]> {
        self.members_by_target.get(&target).map(Vec::as_slice)
    }
}

fn matching(members_by_family: &FxHashMap<Ty, Vec<Ty>>, target: Ty) -> impl Iterator<Item = Ty> {
    let members = families_passing(target).filter_map(|family| members_by_family.get(&family)).flatten();
    members.copied().filter(move |&member| casts(member, target))
}

/// Those whose members may be cast to `target`.
fn families_passing(target: Ty) -> impl Iterator<Item = Ty> {
    let known = &target.universe().known;
    std::iter::once(family_of(target))
        .chain(known.array_interfaces.contains(&target.definition()).then_some(known.array))
}

/// The types that variance relates have one family.
fn family_of(ty: Ty) -> Ty {
    match ty.kind() {
        TyKind::Array(_) | TyKind::MultiArray(..) => ty.universe().known.array,
        TyKind::Named if ty.has_variance() && !ty.arguments().iter().all(|argument| argument.is_value_type()) => {
            ty.definition()
        }
        TyKind::Pointer(_) | TyKind::ByRef(_) => ty.universe().primitive(Primitive::Void).pointer(),
        _ => ty,
    }
}

fn casts(member: Ty, target: Ty) -> bool {
    member.can_cast_to(target).unwrap_or(false)
}
