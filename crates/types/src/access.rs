//! Who may use a type or member (ECMA-335 I.8.5.3). Compilers have checked this for all code but what a program emits.

use kiln_metadata::flags::{access, type_def};

use crate::{Assembly, AttributeValue, Ty, TyKind};

impl Ty {
    /// Whether this type's code may name `target`.
    pub fn can_access(self, target: Ty) -> bool {
        let is_visible = || {
            let level = match target.attributes_flags() & type_def::VISIBILITY_MASK {
                type_def::PUBLIC | type_def::NESTED_PUBLIC => access::PUBLIC,
                type_def::NESTED_PRIVATE => access::PRIVATE,
                type_def::NESTED_FAMILY => access::FAMILY,
                type_def::NESTED_FAMILY_AND_ASSEMBLY => access::FAMILY_AND_ASSEMBLY,
                type_def::NESTED_FAMILY_OR_ASSEMBLY => access::FAMILY_OR_ASSEMBLY,
                _ => access::ASSEMBLY,
            };
            self.can_access_member(target.declaring_type(), target.assembly(), level)
        };
        let mut parts = target.arguments().iter().copied().chain(target.element());
        (target.kind() != TyKind::Named || is_visible()) && parts.all(|part| self.can_access(part))
    }

    /// Whether this type's code may use a member of `owner` that has these flags.
    pub fn can_use(self, owner: Ty, flags: u16) -> bool {
        self.can_access_member(Some(owner), owner.assembly(), flags & access::MASK)
    }

    fn can_access_member(self, owner: Option<Ty>, home: Assembly, level: u16) -> bool {
        let user = self.assembly();
        let any_scope = |test: fn(Ty, Ty) -> bool| {
            let mut scopes = std::iter::successors(Some(self.definition()), |scope| scope.declaring_type());
            owner.is_some_and(|owner| scopes.any(|scope| test(scope, owner.definition())))
        };
        let is_friend = || user == home || home.lists("InternalsVisibleToAttribute", user);
        let is_family = || {
            any_scope(|scope, owner| {
                let mut interfaces = scope.interfaces().unwrap_or_default().iter();
                matches!(scope.ancestor(owner), Ok(Some(_))) || interfaces.any(|other| other.definition() == owner)
            })
        };
        let is_allowed = match level {
            access::PUBLIC => true,
            // By token, since an enclosing type may be a stand-in.
            access::PRIVATE => user == home && any_scope(|scope, owner| scope.token() == owner.token()),
            access::FAMILY => is_family(),
            access::ASSEMBLY => is_friend(),
            access::FAMILY_AND_ASSEMBLY => is_family() && is_friend(),
            access::FAMILY_OR_ASSEMBLY => is_family() || is_friend(),
            _ => user == home,
        };
        is_allowed && owner.is_none_or(|owner| self.can_access(owner))
            || user.lists("IgnoresAccessChecksToAttribute", home)
    }
}

impl Assembly {
    /// Whether it has an attribute of this name whose argument names `other`.
    fn lists(self, attribute: &str, other: Assembly) -> bool {
        let attributes = self.attributes().into_iter();
        let listing = attributes.filter(|found| found.type_name() == ("System.Runtime.CompilerServices", attribute));
        listing.filter_map(|found| found.arguments().ok()).any(|arguments| match &arguments.fixed[..] {
            [AttributeValue::String(Some(name))] => {
                name.split(',').next().is_some_and(|simple| simple.trim().eq_ignore_ascii_case(other.name()))
            }
            _ => false,
        })
    }
}
