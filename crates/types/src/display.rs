//! Names for messages, written much as C# writes them.

use std::fmt::{Display, Formatter, Result};

use crate::{Assembly, Field, Method, Ty, TyKind};

/// How many types one name spells out. Instantiations share their parts, so a name can be exponentially long.
const TYPE_BUDGET: u32 = 256;

impl Display for Assembly {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        f.write_str(self.name())
    }
}

impl Display for Ty {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        List(&[*self]).fmt(f)
    }
}

impl Display for Field {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        write!(f, "{}.{}", self.owner(), self.name())
    }
}

impl Display for Method {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self.emitted_body() {
            Some(body) => f.write_str(&body.name)?,
            None => write!(f, "{}.{}", self.owner(), self.name())?,
        }
        if !self.arguments().is_empty() {
            write!(f, "<{}>", List(self.arguments()))?;
        }
        match self.signature() {
            Ok(signature) => write!(f, "({})", List(&signature.parameters)),
            Err(_) => f.write_str("(...)"),
        }
    }
}

/// Types with commas between them.
pub(crate) struct List<'a>(pub &'a [Ty]);

impl Display for List<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        Printer { f, budget: TYPE_BUDGET }.list(self.0)
    }
}

struct Printer<'a, 'f> {
    f: &'a mut Formatter<'f>,
    budget: u32,
}

impl Printer<'_, '_> {
    fn list(&mut self, types: &[Ty]) -> Result {
        for (index, &ty) in types.iter().enumerate() {
            if index > 0 {
                self.f.write_str(", ")?;
            }
            self.ty(ty)?;
        }
        Ok(())
    }

    fn ty(&mut self, ty: Ty) -> Result {
        let Some(budget) = self.budget.checked_sub(1) else { return self.f.write_str("...") };
        self.budget = budget;
        if let Some(element) = ty.element() {
            self.ty(element)?;
        }
        match ty.kind() {
            TyKind::Named => self.named(ty, ty.arguments()),
            TyKind::Array(_) => self.f.write_str("[]"),
            TyKind::MultiArray(_, 0 | 1) => self.f.write_str("[*]"),
            TyKind::MultiArray(_, rank) => write!(self.f, "[{}]", ",".repeat(usize::from(rank) - 1)),
            TyKind::Pointer(_) => self.f.write_str("*"),
            TyKind::ByRef(_) => self.f.write_str("&"),
            TyKind::FunctionPointer(signature) => {
                self.f.write_str(if signature.unmanaged { "delegate* unmanaged<" } else { "delegate*<" })?;
                self.list(&[&signature.parameters[..], &[signature.result]].concat())?;
                self.f.write_str(">")
            }
            TyKind::Parameter { .. } if !ty.name().is_empty() => self.f.write_str(ty.name()),
            TyKind::Parameter { position, of_method } => {
                write!(self.f, "{}{position}", if of_method { "!!" } else { "!" })
            }
        }
    }

    /// A nested type's first arguments belong to the types around it.
    fn named(&mut self, ty: Ty, mut arguments: &[Ty]) -> Result {
        if let Some(outer) = ty.declaring_type() {
            let (inherited, own) = arguments.split_at(outer.arguments().len().min(arguments.len()));
            self.named(outer, inherited)?;
            self.f.write_str(".")?;
            arguments = own;
        }
        if !ty.namespace().is_empty() {
            write!(self.f, "{}.", ty.namespace())?;
        }
        if arguments.is_empty() {
            return self.f.write_str(ty.name());
        }
        let without_arity = ty.name().rsplit_once('`').filter(|(_, arity)| arity.parse::<u32>().is_ok());
        write!(self.f, "{}<", without_arity.map_or(ty.name(), |(name, _)| name))?;
        self.list(arguments)?;
        self.f.write_str(">")
    }
}
