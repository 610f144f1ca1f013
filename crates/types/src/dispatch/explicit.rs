//! Explicit overrides: the MethodImpl table (ECMA-335 II.22.27). A row is resolved only when its name is asked for.

use kiln_metadata::{Table, Token, rows};

use crate::definition::named;
use crate::{Assembly, Method, Result, Ty, TypeError};

/// A type's MethodImpls, each with the name of the method that it overrides, sorted by that name.
pub(crate) type OverrideRows = Box<[(&'static str, rows::MethodImpl)]>;

impl Assembly {
    pub(crate) fn override_rows(self, token: Token) -> Result<OverrideRows> {
        let mut overrides = Vec::new();
        for row in self.metadata().method_impls(token) {
            let row = row.map_err(|error| self.malformed(error))?;
            let name = if row.declaration.is(Table::MemberRef) {
                self.row::<rows::MemberRef>(row.declaration)?.name
            } else {
                self.read(|image| image.method_name(row.declaration))?
            };
            overrides.push((name, row));
        }
        overrides.sort_by_key(|&(name, _)| name);
        Ok(overrides.into())
    }
}

impl Ty {
    fn override_rows(self) -> &'static [(&'static str, rows::MethodImpl)] {
        self.type_definition().map_or(&[], |definition| &definition.overrides)
    }

    pub(super) fn all_explicit_overrides(self) -> impl Iterator<Item = ExplicitOverride> {
        self.override_rows().iter().map(move |&(_, row)| ExplicitOverride { class: self, row })
    }

    /// Those that override methods called `name`.
    pub(super) fn explicit_overrides(self, name: &str) -> impl Iterator<Item = ExplicitOverride> + use<> {
        let rows = named(self.override_rows(), name, |&(name, _)| name);
        rows.iter().map(move |&(_, row)| ExplicitOverride { class: self, row })
    }
}

impl Method {
    pub(super) fn is_explicit_override(self) -> bool {
        self.owner().override_rows().iter().any(|(_, row)| row.body.0 == self.token())
    }
}

/// A MethodImpl, with its types as `class` sees them.
pub(super) struct ExplicitOverride {
    class: Ty,
    row: rows::MethodImpl,
}

impl ExplicitOverride {
    /// The type through which the overridden method is named.
    pub fn declaring_type(&self) -> Result<Ty> {
        let (assembly, token) = (self.class.assembly(), self.row.declaration);
        let parent = if token.is(Table::MemberRef) {
            assembly.row::<rows::MemberRef>(token)?.parent
        } else {
            assembly.read(|image| image.method_owner(token))?
        };
        assembly.resolve_type(parent.0, self.class.context())
    }

    /// Whether the overridden method has the same definition as `method`.
    pub fn declares(&self, method: Method) -> Result<bool> {
        Ok(self.declaration()?.definition() == method.definition())
    }

    /// The overridden method, if it belongs to a class.
    pub fn class_declaration(&self) -> Result<Option<Method>> {
        let ty = self.declaring_type()?;
        (!ty.is_interface()).then(|| self.declaration()).transpose()
    }

    pub fn declaration(&self) -> Result<Method> {
        self.class.assembly().resolve_method(self.row.declaration.0, self.class.context())
    }

    pub fn body(&self) -> Result<Method> {
        match self.class.assembly().resolve_method(self.row.body.0, self.class.context())? {
            body if body.owner() == self.class => Ok(body),
            _ => Err(TypeError::invalid(self.class, "the body of an explicit override is not one of its methods")),
        }
    }
}
