//! The rules that CoreCLR checks when it loads a class.
//!
//! The messages are CoreCLR's, since a program sees them. A signature that names an incomplete type is passed over.

use kiln_metadata::flags::access;
use kiln_metadata::{Token, rows};

use super::explicit::ExplicitOverride;
use super::{Resolved, class};
use crate::assembly::qualified;
use crate::definition::LayoutKind;
use crate::{Method, Result, Ty, TyKind, TypeError};

type Flaw = Option<String>;

impl Ty {
    /// Why this definition must not be used. It fails when a type that the definition needs does not load.
    pub fn flaw(self) -> Result<Flaw> {
        let (name, assembly) = (qualified(self.namespace(), self.name()), self.assembly().display_name());
        let checker = Checker { ty: self, whose: format!("'{name}' from assembly '{assembly}'"), name };
        for check in [Checker::ancestry, Checker::overrides, Checker::gaps, Checker::fields] {
            match check(&checker) {
                Ok(None) => {}
                Err(TypeError::InvalidType { .. }) => return Ok(checker.unloadable("")),
                found => return found,
            }
        }
        Ok(None)
    }
}

struct Checker {
    ty: Ty,
    name: String,
    /// The name with its assembly.
    whose: String,
}

impl Checker {
    fn unloadable(&self, reason: &str) -> Flaw {
        let because = if reason.is_empty() { "" } else { " because " };
        Some(format!("Could not load type {}{because}{reason}.", self.whose))
    }

    fn about_overrides(&self, problem: &str) -> Flaw {
        Some(format!("{problem}.  Type: '{}'.  Assembly: '{}'.", self.name, self.ty.assembly().display_name()))
    }

    fn ancestry(&self) -> Result<Flaw> {
        let (ty, assembly) = (self.ty, self.ty.assembly());
        match ty.declared_base()? {
            Some(base) if base.is_sealed() => return Ok(self.unloadable("the parent type is sealed")),
            Some(base) if !ty.can_access(base.definition()) => return Ok(Some(format!("Access is denied: '{base}'."))),
            _ => {}
        }
        for row in assembly.metadata().interface_impls(Token(ty.token())) {
            let rows::InterfaceImpl { interface, .. } = assembly.read(|_| row)?;
            let interface = assembly.resolve_complete_type(interface, ty.context())?;
            if !interface.is_interface() {
                return Ok(self.unloadable("it attempts to implement a class as an interface"));
            }
            if !ty.can_access(interface.definition()) {
                return Ok(Some(format!("Type {} is attempting to implement an inaccessible interface.", self.whose)));
            }
        }
        if ty.misuses_variance() {
            return Ok(self.unloadable("it uses a covariant or contravariant type parameter illegally"));
        }
        Ok(ty.base()?.iter().chain(ty.interfaces()?).find_map(|generic| generic.violation()))
    }

    fn overrides(&self) -> Result<Flaw> {
        let by_name = self.ty.methods().iter().filter(|method| method.is_virtual() && !method.is_new_slot());
        let implicit = by_name.filter_map(|&method| {
            let overridden = class::find_inherited(self.ty, method, |_| true).ok()??;
            self.replacement(method, overridden).or_else(|| {
                let problem =
                    format!("Derived method '{}' in type {} cannot reduce access.", method.name(), self.whose);
                reduces_access(method, overridden).then_some(problem)
            })
        });
        let explicit = self.ty.all_explicit_overrides().filter_map(|row| match self.explicit_override(&row) {
            Err(TypeError::MissingMethod { .. }) if row.declaring_type() == Ok(self.ty) => self.unloadable("").map(Ok),
            Err(missing @ TypeError::MissingMethod { .. }) => Some(Err(missing)),
            found => found.ok()?.map(Ok),
        });
        implicit.map(Ok).chain(explicit).next().transpose()
    }

    fn replacement(&self, body: Method, declaration: Method) -> Flaw {
        if declaration.is_final() {
            return self.about_overrides("Declaration referenced in a method implementation cannot be a final method");
        }
        if demands_more(body, declaration) {
            let (ours, theirs) = (body.name(), declaration.name());
            return Some(format!(
                "Method '{ours}' on type {} tried to override '{theirs}' with stronger type parameter constraints.",
                self.whose
            ));
        }
        (!body.is_virtual() && !body.is_static()).then(|| {
            let (name, whose) = (body.name(), &self.whose);
            format!(
                "Method '{name}' on type {whose} must be virtual to implement a method on an interface or super type."
            )
        })
    }

    fn explicit_override(&self, row: &ExplicitOverride) -> Result<Flaw> {
        let (body, declaration, whose) = (row.body()?, row.declaration()?, &self.whose);
        let owner = declaration.owner();
        if let flaw @ Some(_) = self.replacement(body, declaration) {
            return Ok(flaw);
        }
        if !self.ty.interfaces()?.contains(&owner) && self.ty.ancestor(owner.definition())?.is_none() {
            let name = body.name();
            return Ok(Some(format!(
                "Type {whose} tried to override method '{name}' but does not implement or inherit that method."
            )));
        }
        let same_arity = body.generic_arity() == declaration.generic_arity();
        let ours = body.signature()?;
        let theirs = if same_arity { declaration.instantiate(body.arguments())? } else { declaration }.signature()?;
        let is_covariant = || Ok(ours.result.is_always_reference()? && ours.result.derives_from(theirs.result)?);
        let has_result = ours.result == theirs.result;
        if !same_arity || ours.parameters != theirs.parameters || (owner.is_interface() && !has_result) {
            return Ok(
                self.about_overrides("Signature of the body and declaration in a method implementation do not match")
            );
        }
        Ok((!has_result && !is_covariant()?).then(|| {
            format!("Return type in method '{body}' on type {whose} is not compatible with base type method '{declaration}'.")
        }))
    }

    /// Abstract methods that nothing implements.
    fn gaps(&self) -> Result<Flaw> {
        let ty = self.ty;
        if ty.is_abstract() {
            return Ok(None);
        }
        let bases = std::iter::successors(ty.base()?, |base| base.base().ok()?).filter(|base| base.is_abstract());
        let mut inherited = bases.chain(ty.interfaces()?.iter().copied()).flat_map(Ty::methods);
        let is_gap = |method: Method| {
            method.is_abstract() && !method.is_final() && ty.resolve_virtual(method) == Ok(Resolved::Abstract)
        };
        Ok(inherited.find(|&&method| is_gap(method)).map(|method| {
            let (name, whose) = (method.name(), &self.whose);
            if method.is_static() {
                format!("Virtual static method '{name}' is not implemented on type {whose}.")
            } else {
                format!("Method '{name}' in type {whose} does not have an implementation.")
            }
        }))
    }

    fn fields(&self) -> Result<Flaw> {
        let ty = self.ty;
        let base = ty.base()?.filter(|&base| ty.is_reference() && base != ty.universe().known.object);
        if ty.layout_kind() == LayoutKind::Explicit && ty.is_open() {
            return Ok(self.unloadable("generic types cannot have explicit layout"));
        }
        if ty.layout_kind() != LayoutKind::Automatic
            && base.is_some_and(|base| base.layout_kind() == LayoutKind::Automatic)
        {
            return Ok(self.unloadable("the format is invalid"));
        }
        for field in ty.instance_fields() {
            if ty.is_interface() {
                return Ok(Some("Instance Field in an Interface.".into()));
            }
            if ty.layout_kind() == LayoutKind::Explicit && field.declared_offset()?.is_none() {
                return Ok(self.unloadable(&format!("field '{}' was not given an explicit offset", field.name())));
            }
            let is_byref = |held: Ty| held.is_byref_like() || matches!(held.kind(), TyKind::ByRef(_));
            if !field.names_class() && is_byref(field.ty()?) && !ty.is_byref_like() {
                let rule = "cannot be used as the type for an instance field in a non-ByRef-like type";
                return Ok(Some(format!("A ByRef or ByRef-like type {rule}.")));
            }
        }
        if !ty.is_open() && !ty.is_interface() {
            ty.layout()?;
        }
        Ok(None)
    }
}

/// The one case that would break type safety plainly: the body wants an interface of an argument that may be anything.
fn demands_more(body: Method, declaration: Method) -> bool {
    let is_unconstrained = |parameter: &Ty| {
        parameter.constraints().is_ok_and(|all| all.iter().all(|&bound| bound == bound.universe().known.object))
    };
    let is_constrained =
        |parameter: &Ty| parameter.constraints().is_ok_and(|all| all.iter().any(|bound| bound.is_interface()));
    let mut pairs = body.definition().arguments().iter().zip(declaration.definition().arguments());
    pairs.any(|(ours, theirs)| is_constrained(ours) && is_unconstrained(theirs))
}

fn reduces_access(method: Method, overridden: Method) -> bool {
    let [ours, theirs] = [method, overridden].map(|method| method.attributes_flags() & access::MASK);
    // Another assembly cannot keep the part of the access that is the first assembly's.
    let crosses = method.assembly() != overridden.assembly();
    ours < theirs && !(crosses && (ours, theirs) == (access::FAMILY, access::FAMILY_OR_ASSEMBLY))
}
