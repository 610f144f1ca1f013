//! Replacing generic parameters with arguments.

use std::fmt::Display;
use std::sync::atomic::Ordering;

use crate::ty::depth_over;
use crate::{Method, Result, Signature, Ty, TyKind, TypeError};

/// The greatest [depth](Ty::depth) of an instantiation. It ends generic recursion that would otherwise grow for ever.
pub const MAXIMUM_DEPTH: u32 = 64;

/// The message of the error for a generic parameter that a [`Context`] lacks.
pub const PARAMETER_OUT_OF_SCOPE: &str = "no such generic parameter is in scope";

/// What the generic parameters in a method's body stand for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Context {
    pub type_arguments: &'static [Ty],
    pub method_arguments: &'static [Ty],
}

impl Context {
    pub const EMPTY: Self = Self { type_arguments: &[], method_arguments: &[] };
}

impl Ty {
    /// This type's definition over `arguments`. Constraints are not checked.
    pub fn instantiate(self, arguments: &[Ty]) -> Result<Ty> {
        let generic = self.definition();
        if arguments == generic.arguments() {
            return Ok(generic);
        }
        check_arguments(generic, generic.arguments().len(), arguments)?;
        Ok(generic.type_definition().map_or(generic, |definition| {
            definition.instances.intern(arguments, |arguments| Ty::new_instance(generic, arguments))
        }))
    }

    /// Replaces each generic parameter by the argument at its position.
    pub fn substitute(self, context: Context) -> Result<Ty> {
        if !self.is_open() {
            return Ok(self);
        }
        Ok(match self.kind() {
            TyKind::Named => self.instantiate(&substitute_all(self.arguments(), context)?)?,
            TyKind::Array(element) => element.substitute(context)?.array(),
            TyKind::MultiArray(element, rank) => element.substitute(context)?.multi_array(rank),
            TyKind::Pointer(element) => element.substitute(context)?.pointer(),
            TyKind::ByRef(element) => element.substitute(context)?.by_ref(),
            TyKind::FunctionPointer(signature) => self.universe().function_pointer(signature.substitute(context)?),
            TyKind::Parameter { position, of_method } => {
                let arguments = if of_method { context.method_arguments } else { context.type_arguments };
                let argument = arguments.get(position as usize);
                *argument.ok_or_else(|| TypeError::invalid(self, PARAMETER_OUT_OF_SCOPE))?
            }
        })
    }
}

impl Method {
    /// This method, on the same owner, over `arguments`. Constraints are not checked.
    pub fn instantiate(self, arguments: &[Ty]) -> Result<Method> {
        let generic = self.uninstantiated();
        if arguments == generic.arguments() {
            return Ok(generic);
        }
        check_arguments(generic.definition(), generic.arguments().len(), arguments)?;
        Ok(generic.instance(arguments))
    }

    /// How many of `callers`, nearest first, are this same method over ever shallower types.
    pub fn growth_after(self, callers: impl Iterator<Item = Method>) -> usize {
        /// Types up to this depth are common without any recursion.
        const ORDINARY_DEPTH: u32 = 3;
        let mut depth = self.depth();
        if depth <= ORDINARY_DEPTH {
            return 0;
        }
        let same = callers.filter(|caller| std::ptr::eq(caller.row(), self.row()));
        same.fold(0, |count, caller| {
            let is_shallower = caller.depth() < depth;
            depth = depth.min(caller.depth());
            count + usize::from(is_shallower)
        })
    }
}

impl Signature {
    pub(crate) fn substitute(&self, context: Context) -> Result<Signature> {
        let (result, parameters) = (self.result.substitute(context)?, substitute_all(&self.parameters, context)?);
        Ok(Signature { result, parameters, ..*self })
    }
}

pub(crate) fn substitute_all(types: &[Ty], context: Context) -> Result<Vec<Ty>> {
    types.iter().map(|ty| ty.substitute(context)).collect()
}

fn check_arguments(generic: impl Display, arity: usize, arguments: &[Ty]) -> Result<()> {
    if arguments.len() != arity {
        let given = arguments.len();
        return Err(TypeError::invalid(generic, format_args!("it takes {arity} generic arguments, not {given}")));
    }
    let is_forbidden = |ty: &&Ty| matches!(ty.kind(), TyKind::ByRef(_)) || ty.is_void();
    if let Some(argument) = arguments.iter().find(is_forbidden) {
        return Err(TypeError::invalid(generic, format_args!("'{argument}' cannot be a generic argument")));
    }
    if depth_over(arguments) > MAXIMUM_DEPTH && !arguments[0].universe().allows_any_depth.load(Ordering::Relaxed) {
        return Err(TypeError::TooDeep { name: generic.to_string() });
    }
    Ok(())
}
