//! Where an interface or delegate may use its variant parameters (ECMA-335 II.9.7).

use crate::definition::Variance::{self, Contravariant, Covariant, Invariant};
use crate::{Method, Ty, TyKind};

impl Ty {
    /// Whether this definition uses a variant parameter where a cast could then break type safety.
    pub(super) fn misuses_variance(self) -> bool {
        if !self.has_variance() {
            return false;
        }
        let mut extended = self.declared_interfaces().unwrap_or_default().iter();
        let mut dispatched = self.methods().iter().filter(|method| method.is_virtual());
        !self.is_interface() && !self.is_delegate()
            || extended.any(|&interface| !self.allows(interface, Covariant))
            || dispatched.any(|&method| !self.allows_method(method))
    }

    fn allows_method(self, method: Method) -> bool {
        let Ok(signature) = method.signature() else { return true };
        let constraints = method.arguments().iter().flat_map(|parameter| parameter.constraints().unwrap_or_default());
        let mut inputs = signature.parameters.iter().copied().chain(constraints);
        self.allows(signature.result, Covariant) && inputs.all(|input| self.allows(input, Contravariant))
    }

    /// Whether `used` may stand in a place that has the variance `place`.
    fn allows(self, used: Ty, place: Variance) -> bool {
        match used.kind() {
            TyKind::Parameter { position, of_method: false } => {
                self.variances().get(position as usize).is_none_or(|&own| own == Invariant || own == place)
            }
            TyKind::Array(element) | TyKind::MultiArray(element, _) => self.allows(element, place),
            TyKind::ByRef(element) | TyKind::Pointer(element) => self.allows(element, Invariant),
            _ => used.arguments().iter().zip(used.variances()).all(|(&argument, &variance)| {
                let inner = match (variance, place) {
                    (Invariant, _) | (_, Invariant) => Invariant,
                    _ if variance == place => Covariant,
                    _ => Contravariant,
                };
                self.allows(argument, inner)
            }),
        }
    }
}
