//! Generic parameters: who declares them, and what they demand of their arguments (ECMA-335 II.10.1.7).

use kiln_metadata::flags::generic_param;
use kiln_metadata::{Table, Token, rows};

use crate::{Context, Method, Resolved, Result, Ty};

impl Ty {
    fn parameter_row(self) -> Option<rows::GenericParam<'static>> {
        self.assembly().row(Token(self.parameter_token()).non_null()?).ok()
    }

    /// The definition of the method that declares this generic parameter.
    pub fn parameter_method(self) -> Option<Method> {
        let owner = Some(self.parameter_row()?.owner).filter(|owner| owner.is(Table::MethodDef))?;
        self.assembly().method_definition(owner).ok()
    }

    fn demands(self, flag: u16) -> bool {
        self.parameter_row().is_some_and(|row| row.flags & flag != 0)
    }

    /// The types that this generic parameter's argument must derive from, in declaration order.
    pub fn constraints(self) -> Result<Vec<Ty>> {
        let context = self.parameter_method().map(Method::context).or(self.parameter_owner().map(Ty::context));
        context.map_or(Ok(Vec::new()), |context| self.constraints_in(context))
    }

    fn constraints_in(self, context: Context) -> Result<Vec<Ty>> {
        let assembly = self.assembly();
        let load = |row: kiln_metadata::Result<rows::GenericParamConstraint>| {
            assembly.resolve_type(row.map_err(|error| assembly.malformed(error))?.constraint.0, context)
        };
        assembly.metadata().constraints(Token(self.parameter_token())).map(load).collect()
    }

    /// This type and, for a generic parameter, its constraints, with those of each constraint that is a parameter too.
    pub fn bounds(self) -> Result<Vec<Ty>> {
        let (mut bounds, mut next) = (vec![self], 0);
        while let Some(&bound) = bounds.get(next) {
            for constraint in bound.constraints()? {
                if !bounds.contains(&constraint) {
                    bounds.push(constraint);
                }
            }
            next += 1;
        }
        Ok(bounds)
    }

    pub(crate) fn demands_value_type(self) -> bool {
        self.demands(generic_param::VALUE_TYPE)
    }

    /// What reflection gives as the base of this generic parameter.
    pub fn parameter_base(self) -> Result<Ty> {
        let is_base = |constraint: &Ty| match constraint.parameter_position() {
            Some(_) => constraint.demands(generic_param::REFERENCE_TYPE | generic_param::VALUE_TYPE),
            None => !constraint.is_interface(),
        };
        let known = &self.universe().known;
        let implied = if self.demands_value_type() { known.value_type } else { known.object };
        // Parameters that constrain each other in a cycle must not be each other's bases.
        let found = self.constraints()?.into_iter().rfind(is_base);
        Ok(found.filter(|base| base.bounds().is_ok_and(|bounds| !bounds.contains(&self))).unwrap_or(implied))
    }

    /// Whether this is a reference, or a generic parameter whose arguments all are.
    pub fn is_always_reference(self) -> Result<bool> {
        if self.parameter_position().is_none() {
            return Ok(self.is_reference());
        }
        let known = &self.universe().known;
        let is_class = |&bound: &Ty| {
            bound.is_reference()
                && !bound.is_interface()
                && ![known.object, known.value_type, known.enum_type].contains(&bound)
        };
        Ok(self.demands(generic_param::REFERENCE_TYPE) || self.bounds()?.iter().any(is_class))
    }

    /// Whether `argument` may stand for this generic parameter, while `context` gives the arguments of the others.
    pub fn accepts(self, argument: Ty, context: Context) -> Result<bool> {
        let is_value = argument.demands(generic_param::VALUE_TYPE)
            || (argument.is_value_type() && argument.nullable_argument().is_none());
        let can_be_made = || {
            argument.demands(generic_param::DEFAULT_CONSTRUCTOR | generic_param::VALUE_TYPE)
                || argument.default_constructor().map_or(argument.is_value_type(), Method::is_public)
                    && !argument.is_abstract()
        };
        if (self.demands(generic_param::VALUE_TYPE) && !is_value)
            || (self.demands(generic_param::REFERENCE_TYPE) && !argument.is_always_reference()?)
            || (self.demands(generic_param::DEFAULT_CONSTRUCTOR) && !can_be_made())
            || (argument.is_byref_like() && !self.demands(generic_param::ALLOWS_BYREF_LIKE))
        {
            return Ok(false);
        }
        for constraint in self.constraints_in(context)? {
            if !argument.derives_from(constraint)? || argument.lacks_static_members_of(constraint)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Only an interface can leave a static virtual member without a body.
    fn lacks_static_members_of(self, constraint: Ty) -> Result<bool> {
        if !self.is_interface() || !constraint.is_interface() {
            return Ok(false);
        }
        for interface in constraint.interfaces()?.iter().chain([&constraint]) {
            for &member in interface.methods().iter().filter(|method| method.is_static() && method.is_virtual()) {
                if !matches!(self.resolve_virtual(member)?, Resolved::Method(_)) {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}

impl Context {
    /// The position of the first of `parameters` that does not accept the argument which this context gives it.
    pub fn first_violation(self, parameters: &[Ty]) -> Result<Option<usize>> {
        for (position, parameter) in parameters.iter().enumerate() {
            if !parameter.accepts(parameter.substitute(self)?, self)? {
                return Ok(Some(position));
            }
        }
        Ok(None)
    }
}
