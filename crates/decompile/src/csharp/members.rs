//! What a type's methods are in C#: accessors of properties and events, or explicit implementations.

use kiln_metadata::flags::access;
use kiln_metadata::{Table, Token, rows};
use kiln_types::{Field, Method, Ty};
use rustc_hash::{FxHashMap, FxHashSet};

use super::scope::Scope;

#[derive(Default)]
pub struct Members {
    /// Of its fields, methods, properties and events.
    pub names: FxHashSet<&'static str>,
    events: FxHashSet<&'static str>,
    /// By the method's token.
    accessors: FxHashMap<u32, Accessor>,
    /// The token of the interface method that a private method implements.
    implemented: FxHashMap<u32, u32>,
}

#[derive(Clone, Copy)]
pub struct Accessor {
    /// The property or event.
    pub token: Token,
    pub name: &'static str,
    /// `get`, `set`, `add` or `remove`.
    pub keyword: &'static str,
}

impl Members {
    /// Leaves out rows that cannot be read.
    pub fn of(ty: Ty) -> Self {
        let (image, owner) = (ty.assembly().metadata(), Token(ty.token()));
        let mut members = Self::default();
        members.names.extend(ty.fields().iter().map(|field| field.name()));
        members.names.extend(ty.methods().iter().map(|method| method.name()));
        for token in [image.properties(owner), image.events(owner)].into_iter().flatten().flatten() {
            let name = match token.table() {
                Some(Table::Property) => image.get::<rows::Property>(token).map(|row| row.name),
                _ => image.get::<rows::Event>(token).map(|row| row.name),
            };
            let Ok(name) = name else { continue };
            members.names.insert(name);
            members.events.extend(token.is(Table::Event).then_some(name));
            for rows::MethodSemantics { semantics, method, .. } in image.accessors(token).flatten() {
                let keywords = [(0x1, "set"), (0x2, "get"), (0x8, "add"), (0x10, "remove")];
                let keyword = keywords.into_iter().find(|&(flag, _)| semantics == flag);
                members.accessors.extend(keyword.map(|(_, keyword)| (method.0, Accessor { token, name, keyword })));
            }
        }
        members.implemented.extend(image.method_impls(owner).flatten().map(|row| (row.body.0, row.declaration.0)));
        members
    }
}

impl Accessor {
    /// How many of its method's parameters are the indexes of an indexer.
    pub fn indexes(self, method: Method) -> usize {
        let count = method.signature().map_or(0, |signature| signature.parameters.len());
        count.saturating_sub(usize::from(self.keyword != "get"))
    }
}

impl Scope {
    pub fn accessor(&self, method: Method) -> Option<Accessor> {
        let accessor = *self.members(method.owner()).accessors.get(&method.token())?;
        // Damaged metadata may give a setter no value.
        let has_value = method.signature().is_ok_and(|signature| !signature.parameters.is_empty());
        (accessor.keyword == "get" || has_value).then_some(accessor)
    }

    /// The method that `method` overrides under another name or signature.
    pub fn overridden(&self, method: Method) -> Option<Method> {
        let token = *self.members(method.owner()).implemented.get(&method.token())?;
        method.assembly().resolve_method(token, method.context()).ok()
    }

    /// The interface method that `method` implements explicitly.
    pub fn implemented(&self, method: Method) -> Option<Method> {
        self.privately_implemented(method).filter(|declared| declared.name() != method.name())
    }

    /// Also for a state machine's `MoveNext`, which has the plain name of the interface's method.
    pub fn privately_implemented(&self, method: Method) -> Option<Method> {
        let is_private = method.attributes_flags() & access::MASK == access::PRIVATE;
        is_private.then(|| self.overridden(method)).flatten().filter(|declared| declared.owner().is_interface())
    }

    /// The field of an event has the event's name, which C# does not allow beside explicit accessors.
    pub fn field_name(&self, field: Field) -> String {
        let is_taken = self.is_legal && self.members(field.owner()).events.contains(field.name());
        self.identifier(&[field.name(), if is_taken { "_handlers" } else { "" }].concat())
    }
}
