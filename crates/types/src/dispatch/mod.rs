//! What a virtual call runs (ECMA-335 II.10.3 and II.12.2, as CoreCLR applies them).
//!
//! No method table is built. Each question looks only at methods of the right name, and is answered on generic
//! definitions, so signatures that an instantiation makes equal stay apart and the answer serves every instantiation.

mod class;
mod default;
mod explicit;
mod flaws;
mod interface;
mod numbering;
mod variance;

use std::sync::OnceLock;

pub(crate) use self::explicit::OverrideRows;
use crate::intern::Memo;
use crate::{Method, Result, Ty, TyKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Resolved {
    Method(Method),
    /// Nothing implements the method, or an interface made it abstract again.
    Abstract,
    /// Several default implementations apply, and none is the most specific.
    Ambiguous,
}

/// Which instantiations of an interface may answer for the one that is called.
#[derive(Clone, Copy, PartialEq)]
enum Matching {
    Exact,
    Variant,
}

impl Matching {
    fn accepts(self, interface: Ty, wanted: Ty) -> Result<bool> {
        Ok(interface == wanted || (self == Self::Variant && wanted.has_variance() && interface.can_cast_to(wanted)?))
    }
}

/// The answers already found for one type definition.
#[derive(Default)]
pub(crate) struct DispatchCache {
    occupants: Memo<Method, Method>,
    interface_entries: Memo<Method, Option<Method>>,
    slots: OnceLock<Box<[Method]>>,
}

impl Ty {
    /// What a call of `declared` runs on an object of exactly this type, or what a static virtual member of an
    /// interface means for this type.
    pub fn resolve_virtual(self, declared: Method) -> Result<Resolved> {
        if !declared.is_virtual() {
            return Ok(Resolved::Method(declared));
        }
        let owner = declared.owner();
        let resolved = if !owner.is_interface() {
            class::resolve(self, declared.definition().slot()?)?
        } else if matches!(self.kind(), TyKind::Array(_)) && owner.is_array_interface() {
            return resolve_on_array(self, declared);
        } else {
            interface::resolve(self, declared.uninstantiated())?
        };
        Ok(match resolved {
            Resolved::Method(method) if method.is_abstract() => Resolved::Abstract,
            Resolved::Method(method) => Resolved::Method(method.instantiate(declared.arguments())?),
            unresolved => unresolved,
        })
    }

    /// The override of `Object.Finalize`, if there is one.
    pub fn finalizer(self) -> Result<Option<Method>> {
        let declared = self.universe().known.object.method("Finalize")?;
        Ok(match self.resolve_virtual(declared)? {
            Resolved::Method(method) if method != declared => Some(method),
            _ => None,
        })
    }
}

/// `SZArrayHelper` has a generic method for each member of the vectors' interfaces, which runs with the array as `this`.
fn resolve_on_array(array: Ty, declared: Method) -> Result<Resolved> {
    if !array.can_cast_to(declared.owner())? {
        return Ok(Resolved::Abstract);
    }
    let known = &array.universe().known;
    let element = declared.owner().arguments()[0];
    // Only the enumerator's type shows which reference type was asked for.
    let argument = if element.is_reference() && declared.name() != "GetEnumerator" { known.object } else { element };
    Ok(Resolved::Method(known.array_helper.method(declared.name())?.instantiate(&[argument])?))
}
