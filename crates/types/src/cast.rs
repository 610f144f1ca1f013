//! Which types an object can be cast to (ECMA-335 I.8.7, as CoreCLR applies it).

use crate::definition::Variance;
use crate::hierarchy::NESTING_LIMIT;
use crate::{Result, Ty, TyKind, TypeError};

impl Ty {
    /// Whether an object of exactly this type is also a `target`. A boxed `T` is a `Nullable<T>`.
    pub fn can_cast_to(self, target: Ty) -> Result<bool> {
        Ok(target.nullable_argument() == Some(self) || self.derives_from(target)?)
    }

    /// As [`Self::can_cast_to`], without the rule for `Nullable<T>`.
    pub fn derives_from(self, target: Ty) -> Result<bool> {
        Caster::default().casts(self, target)
    }
}

#[derive(Default)]
struct Caster {
    /// The variance questions being answered. One that depends on itself is answered no.
    pending: Vec<(Ty, Ty)>,
}

impl Caster {
    fn casts(&mut self, source: Ty, target: Ty) -> Result<bool> {
        if source == target {
            return Ok(true);
        }
        match (source.kind(), target.kind()) {
            (TyKind::Array(from), TyKind::Array(to) | TyKind::MultiArray(to, 1))
            | (TyKind::Pointer(from), TyKind::Pointer(to))
            | (TyKind::ByRef(from), TyKind::ByRef(to)) => self.element_casts(from, to),
            (TyKind::MultiArray(from, from_rank), TyKind::MultiArray(to, to_rank)) => {
                Ok(from_rank == to_rank && self.element_casts(from, to)?)
            }
            (TyKind::Array(from), TyKind::Named) if target.is_array_interface() => {
                self.element_casts(from, target.arguments()[0])
            }
            (TyKind::Named | TyKind::Array(_) | TyKind::MultiArray(..), TyKind::Named) => {
                self.casts_to_named(source, target)
            }
            (TyKind::Parameter { .. }, _) => self.parameter_casts(source, target),
            _ => Ok(false),
        }
    }

    fn parameter_casts(&mut self, source: Ty, target: Ty) -> Result<bool> {
        // CoreCLR does not infer this one from a constraint such as `Enum`.
        if target == source.universe().known.value_type {
            return Ok(source.demands_value_type());
        }
        for bound in source.bounds()? {
            if bound == target || (bound.parameter_position().is_none() && self.casts(bound, target)?) {
                return Ok(true);
            }
        }
        Ok(target == source.universe().known.object)
    }

    fn casts_to_named(&mut self, source: Ty, target: Ty) -> Result<bool> {
        if target == source.universe().known.object || self.varies_to(source, target)? {
            return Ok(true);
        }
        if !target.is_interface() {
            return Ok(source.ancestor(target.definition())? == Some(target));
        }
        let interfaces = source.interfaces()?;
        if interfaces.contains(&target) {
            return Ok(true);
        }
        if target.has_variance() {
            for &interface in interfaces {
                if self.varies_to(interface, target)? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// Whether the two instantiate one interface or delegate, with arguments that its variance lets differ.
    fn varies_to(&mut self, source: Ty, target: Ty) -> Result<bool> {
        if source.definition() != target.definition()
            || !target.has_variance()
            || self.pending.contains(&(source, target))
        {
            return Ok(false);
        }
        if self.pending.len() > NESTING_LIMIT {
            return Err(TypeError::TooDeep { name: target.definition().to_string() });
        }
        self.pending.push((source, target));
        let mut compatible = true;
        for ((&from, &to), variance) in source.arguments().iter().zip(target.arguments()).zip(target.variances()) {
            compatible = from == to
                || match variance {
                    Variance::Invariant => false,
                    Variance::Covariant => from.is_always_reference()? && self.casts(from, to)?,
                    Variance::Contravariant => to.is_always_reference()? && self.casts(to, from)?,
                };
            if !compatible {
                break;
            }
        }
        self.pending.pop();
        Ok(compatible)
    }

    /// References are covariant. Integers and enums of one size are interchangeable.
    fn element_casts(&mut self, from: Ty, to: Ty) -> Result<bool> {
        if from.is_always_reference()? {
            return self.casts(from, to);
        }
        let representation = |ty: Ty| ty.underlying().primitive().map(|primitive| primitive.signed());
        Ok(from == to || representation(from).is_some_and(|primitive| Some(primitive) == representation(to)))
    }
}
