//! Slots by number, as CoreCLR's reflection sees them. Dispatch itself needs no numbers.

use super::{Resolved, class, interface};
use crate::intern::cached;
use crate::{Method, Result, Ty};

impl Ty {
    /// The definitions of the instance methods that introduce this type's slots: its base's, then its own.
    pub fn slots(self) -> Result<&'static [Method]> {
        let Some(definition) = self.type_definition() else {
            return self.base()?.map_or(Ok(&[]), Ty::slots);
        };
        cached(&definition.dispatch.slots, || {
            let class = self.definition();
            let mut slots = class.base()?.map_or(Ok(&[][..]), Ty::slots)?.to_vec();
            for &method in class.methods().iter().filter(|method| method.is_virtual() && !method.is_static()) {
                if method.slot()? == method {
                    slots.push(method);
                }
            }
            Ok(slots.into())
        })
        .map(|slots| &**slots)
    }

    /// What this type has in one of its [slots](Self::slots), even if that is abstract.
    pub fn occupant_of(self, slot: Method) -> Result<Method> {
        Ok(match class::resolve(self, slot)? {
            Resolved::Method(method) => method,
            Resolved::Abstract | Resolved::Ambiguous => slot,
        })
    }

    /// The method that an interface's uninstantiated one is bound to. It is abstract only if it belongs to a class.
    pub fn implementation_of(self, declared: Method) -> Result<Option<Method>> {
        Ok(match interface::resolve(self, declared)? {
            Resolved::Method(method) if !(method.is_abstract() && method.owner().is_interface()) => Some(method),
            _ => None,
        })
    }
}

impl Method {
    /// An index of the owner's [slots](Ty::slots). `None` unless this is a virtual instance method.
    pub fn slot_number(self) -> Result<Option<usize>> {
        let slot = self.definition().slot()?;
        Ok(self.owner().slots()?.iter().position(|&each| each == slot))
    }
}
