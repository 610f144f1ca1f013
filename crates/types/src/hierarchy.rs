//! Base classes and interface lists.

use crate::intern::cached;
use crate::{Result, Ty, TyKind, TypeError};

/// How many levels of inheritance, or of structs within structs, are followed. It bounds recursion on cyclic metadata.
pub(crate) const NESTING_LIMIT: usize = 512;

impl Ty {
    /// `None` for `object`, interfaces, pointers and generic parameters. Following bases always ends.
    pub fn base(self) -> Result<Option<Ty>> {
        cached(&self.0.base, || match self.kind() {
            TyKind::Array(_) | TyKind::MultiArray(..) => Ok(Some(self.universe().known.array)),
            TyKind::Named if self.is_definition() => self.checked_base(),
            TyKind::Named => self.definition().base()?.map(|base| base.substitute(self.context())).transpose(),
            _ => Ok(None),
        })
        .copied()
    }

    fn checked_base(self) -> Result<Option<Ty>> {
        let base = self.declared_base()?;
        if let Some(base) = base.filter(|base| base.kind() != TyKind::Named || base.is_interface() || base.is_sealed())
        {
            return Err(TypeError::invalid(self, format_args!("it cannot derive from '{base}'")));
        }
        let mut ancestor = base;
        for _ in 0..NESTING_LIMIT {
            match ancestor {
                Some(class) => ancestor = class.definition().declared_base()?,
                None => return Ok(base),
            }
        }
        Err(TypeError::invalid(self, "its base classes form a cycle or nest too deeply"))
    }

    /// The first answer that `search` gives for this type or, failing that, for a base class.
    pub(crate) fn find_in_ancestors<T>(self, mut search: impl FnMut(Ty) -> Result<Option<T>>) -> Result<Option<T>> {
        let mut next = Some(self);
        while let Some(class) = next {
            if let Some(found) = search(class)? {
                return Ok(Some(found));
            }
            next = class.base()?;
        }
        Ok(None)
    }

    /// This type or the base class that has the given definition.
    pub fn ancestor(self, definition: Ty) -> Result<Option<Ty>> {
        self.find_in_ancestors(|class| Ok((class.definition() == definition).then_some(class)))
    }

    /// Every interface, in the order that variant dispatch searches: the base class's, then each declared one followed
    /// by those that it extends.
    pub fn interfaces(self) -> Result<&'static [Ty]> {
        self.interfaces_within(NESTING_LIMIT)
    }

    fn interfaces_within(self, levels: usize) -> Result<&'static [Ty]> {
        cached(&self.0.interfaces, || {
            let levels = levels.checked_sub(1).ok_or_else(|| {
                TypeError::invalid(self.definition(), "its interfaces form a cycle or nest too deeply")
            })?;
            let mut all = Vec::new();
            let mut add = |interface| {
                if !all.contains(&interface) {
                    all.push(interface);
                }
            };
            if !self.is_definition() {
                for interface in self.definition().interfaces_within(levels)? {
                    add(interface.substitute(self.context())?);
                }
                return Ok(all.into());
            }
            if let Some(base) = self.base()? {
                base.interfaces_within(levels)?.iter().copied().for_each(&mut add);
            }
            for interface in self.direct_interfaces()? {
                add(interface);
                interface.interfaces_within(levels)?.iter().copied().for_each(&mut add);
            }
            Ok(all.into())
        })
        .map(|all| &**all)
    }

    fn direct_interfaces(self) -> Result<Vec<Ty>> {
        match self.kind() {
            // Pointers cannot be generic arguments.
            TyKind::Array(element) if !matches!(element.kind(), TyKind::Pointer(_) | TyKind::FunctionPointer(_)) => {
                self.universe().known.array_interfaces.iter().map(|generic| generic.instantiate(&[element])).collect()
            }
            _ => self.declared_interfaces().map(<[Ty]>::to_vec),
        }
    }

    /// Whether this is one of the generic interfaces that the runtime gives to vectors.
    pub fn is_array_interface(self) -> bool {
        self.universe().known.array_interfaces.contains(&self.definition())
    }
}
