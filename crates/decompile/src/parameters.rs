//! What C# records about parameters and results outside the signature.

use kiln_metadata::{Token, rows};
use kiln_types::{Assembly, Method, TyKind};

use crate::companions::COMPILER_SERVICES;

pub const IN: u16 = 0x1;
pub const OUT: u16 = 0x2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    Value,
    Ref,
    Out,
    In,
    RefReadOnly,
}

/// Sequence 0 is the result.
pub fn row(method: Method, sequence: usize) -> Option<(Token, rows::Param<'static>)> {
    let image = method.assembly().metadata();
    let mut rows = image.params(Token(method.token())).ok()?.filter_map(|token| Some((token, image.get(token).ok()?)));
    rows.find(|(_, row): &(_, rows::Param)| usize::from(row.sequence) == sequence)
}

/// Whether a row has an attribute from `System.Runtime.CompilerServices`.
pub fn is_marked(assembly: Assembly, token: Token, name: &str) -> bool {
    assembly.attributes_of(token).any(|attribute| attribute.type_name() == (COMPILER_SERVICES, name))
}

/// `index` does not count `this`.
pub fn passing(method: Method, index: usize) -> Passing {
    let ty = method.signature().ok().and_then(|signature| signature.parameters.get(index));
    if !ty.is_some_and(|ty| matches!(ty.kind(), TyKind::ByRef(_))) {
        return Passing::Value;
    }
    match row(method, index + 1) {
        Some((_, row)) if row.flags & (IN | OUT) == OUT => Passing::Out,
        Some((token, _)) if is_marked(method.assembly(), token, "IsReadOnlyAttribute") => Passing::In,
        Some((token, _)) if is_marked(method.assembly(), token, "RequiresLocationAttribute") => Passing::RefReadOnly,
        _ => Passing::Ref,
    }
}

pub fn returns_read_only(method: Method) -> bool {
    row(method, 0).is_some_and(|(token, _)| is_marked(method.assembly(), token, "IsReadOnlyAttribute"))
}

/// Whether the last parameter is `params`.
pub fn has_params(method: Method) -> bool {
    let last = method.signature().ok().and_then(|signature| row(method, signature.parameters.len().max(1)));
    last.is_some_and(|(token, _)| {
        let mut names = method.assembly().attributes_of(token).map(|attribute| attribute.type_name().1);
        names.any(|name| matches!(name, "ParamArrayAttribute" | "ParamCollectionAttribute"))
    })
}
