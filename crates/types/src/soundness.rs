//! Whether CoreCLR would load a type. A compiler has checked it, but perhaps against other versions of its libraries.

use crate::assembly::qualified;
use crate::intern::cached;
use crate::{Result, Ty, TyKind, TypeError};

impl Ty {
    /// Fails when this type, or one that it is made of or derives from, breaks a rule. Only definitions that
    /// `is_suspect` are examined. A missing type or assembly is left for the code that needs it.
    pub fn check_soundness(self, is_suspect: &dyn Fn(Ty) -> bool) -> Result<()> {
        let check = || {
            if self.kind() == TyKind::Named && self.is_definition() {
                return if is_suspect(self) { self.check_definition(is_suspect) } else { Ok(()) };
            }
            let definition = (self.kind() == TyKind::Named).then(|| self.definition());
            let mut parts = self.arguments().iter().copied().chain(self.element()).chain(definition);
            parts.try_for_each(|part| part.check_soundness(is_suspect))?;
            self.violation().filter(|_| !self.is_open()).map_or(Ok(()), |flaw| Err(TypeError::Flawed(flaw)))
        };
        cached(&self.0.is_sound, check).copied()
    }

    fn check_definition(self, is_suspect: &dyn Fn(Ty) -> bool) -> Result<()> {
        let supertypes = self.base().ok().flatten().into_iter().chain(self.interfaces().unwrap_or_default().to_vec());
        supertypes.map(Ty::definition).try_for_each(|supertype| supertype.check_soundness(is_suspect))?;
        match self.flaw() {
            Ok(Some(flaw)) => Err(TypeError::Flawed(flaw)),
            Err(overridden @ TypeError::MissingMethod { .. }) => Err(overridden),
            _ => Ok(()),
        }
    }

    /// CoreCLR's message for the first of this instantiation's arguments that its parameter does not accept.
    pub(crate) fn violation(self) -> Option<String> {
        let parameters = self.definition().arguments();
        let at = self.context().first_violation(parameters).ok()??;
        let (argument, parameter) = (self.arguments()[at], parameters[at]);
        let names: Vec<_> = parameters.iter().map(|parameter| parameter.name()).collect();
        let generic = format!("{}[{}]", qualified(self.namespace(), self.name()), names.join(","));
        let rule = format!("violates the constraint of type parameter '{parameter}'");
        Some(format!("GenericArguments[{at}], '{argument}', on '{generic}' {rule}."))
    }
}
