//! Uses of members: fields, methods, properties, user-defined operators and delegates.

use kiln_metadata::flags::{access, method as method_flags};
use kiln_types::{Member, Method, Ty, TyKind};

use super::code::{Code, Precedence, list};
use super::conversions::is_subtype;
use super::expressions::Expressions;
use super::literals;
use super::scope::ancestors;
use crate::companions::COMPILER_SERVICES;
use crate::expr::{Dispatch, Expr, Op};
use crate::parameters::{self, Passing};

/// Each operator's name after `op_`, with its symbol and precedence.
const OPERATORS: [(&str, &str, Precedence); 27] = [
    ("Addition", "+", Precedence::Additive),
    ("Subtraction", "-", Precedence::Additive),
    ("Multiply", "*", Precedence::Multiplicative),
    ("Multiplication", "*", Precedence::Multiplicative),
    ("Division", "/", Precedence::Multiplicative),
    ("Modulus", "%", Precedence::Multiplicative),
    ("BitwiseAnd", "&", Precedence::BitAnd),
    ("BitwiseOr", "|", Precedence::BitOr),
    ("ExclusiveOr", "^", Precedence::BitXor),
    ("LeftShift", "<<", Precedence::Shift),
    ("RightShift", ">>", Precedence::Shift),
    ("UnsignedRightShift", ">>>", Precedence::Shift),
    ("Equality", "==", Precedence::Equality),
    ("Inequality", "!=", Precedence::Equality),
    ("LessThan", "<", Precedence::Relational),
    ("LessThanOrEqual", "<=", Precedence::Relational),
    ("GreaterThan", ">", Precedence::Relational),
    ("GreaterThanOrEqual", ">=", Precedence::Relational),
    ("UnaryPlus", "+", Precedence::Unary),
    ("UnaryNegation", "-", Precedence::Unary),
    ("LogicalNot", "!", Precedence::Unary),
    ("OnesComplement", "~", Precedence::Unary),
    ("Increment", "++", Precedence::Unary),
    ("Decrement", "--", Precedence::Unary),
    ("True", "true", Precedence::Conditional),
    ("False", "false", Precedence::Conditional),
    ("Implicit", "", Precedence::Unary),
];

#[derive(Clone, Copy)]
pub struct Operator {
    /// Empty for a conversion.
    pub symbol: &'static str,
    precedence: Precedence,
    pub is_checked: bool,
    /// An instance operator such as `+=`.
    pub assigns: bool,
}

impl Operator {
    pub fn of(method: Method) -> Option<Self> {
        let name = method
            .name()
            .strip_prefix("op_")
            .filter(|_| method.attributes_flags() & method_flags::SPECIAL_NAME != 0)?;
        let (name, is_checked) = name.strip_prefix("Checked").map_or((name, false), |name| (name, true));
        let (name, assigns) = name.strip_suffix("Assignment").map_or((name, false), |name| (name, true));
        let name = if name == "Explicit" { "Implicit" } else { name };
        let &(_, symbol, precedence) = OPERATORS.iter().find(|operator| operator.0 == name)?;
        (assigns != method.is_static()).then_some(Self { symbol, precedence, is_checked, assigns })
    }
}

impl Expressions<'_> {
    pub fn has_special_syntax(self, method: Method) -> bool {
        Operator::of(method).is_some() || self.scope.accessor(method).is_some()
    }

    /// A field, or a static member. `name` is as in metadata, and `spelling` as it is printed.
    pub fn member(self, owner: Ty, name: &str, target: Option<&Expr>, spelling: &str) -> Code {
        match target {
            Some(target) => dot(self.receiver(target, owner, name), spelling),
            None if Some(owner) == self.scope.current && !self.scope.locals.contains(spelling) => {
                Code::primary(spelling)
            }
            None => Code::primary(format!("{}.{spelling}", self.scope.qualifier(owner))),
        }
    }

    /// `target` in a form on which C# finds the member that `owner` declares.
    fn receiver(self, target: &Expr, owner: Ty, name: &str) -> Code {
        if owner.is_value_type() {
            return if target.ty == owner { self.code(target) } else { self.converted(target, owner.by_ref()) };
        }
        let seen = if target.op == Op::Box { &target.args[0] } else { target };
        let is_visible = target.op != Op::Null
            && is_subtype(seen.ty, owner)
            && (seen.ty.is_interface() || !owner.is_interface())
            && !seen.ty.is_value_type();
        match (is_visible, self.is_hidden(seen.ty, owner, name)) {
            (true, false) => self.code(seen),
            (true, true) if self.locals.is_this(target) && !self.is_overridable(owner, name) => Code::primary("base"),
            _ => self.exact(target, owner),
        }
    }

    fn is_overridable(self, owner: Ty, name: &str) -> bool {
        let mut candidates =
            [name.to_owned(), format!("get_{name}")].into_iter().flat_map(|name| owner.methods_named(&name));
        owner.is_interface() || candidates.any(Method::is_virtual)
    }

    /// Whether a type between `ty` and `owner` declares something of that name, other than overrides.
    fn is_hidden(self, ty: Ty, owner: Ty, name: &str) -> bool {
        let interfaces = ty.interfaces().ok().filter(|_| ty.is_interface() && ty != owner).unwrap_or_default();
        let classes = ancestors(ty).take_while(|&class| class != owner);
        classes.chain(interfaces.iter().copied().filter(|&other| other != owner && !is_subtype(owner, other))).any(
            |between| {
                let methods = || {
                    [name.to_owned(), format!("get_{name}")].into_iter().flat_map(|name| between.methods_named(&name))
                };
                let overrides =
                    |method: Method| method.is_virtual() && method.attributes_flags() & method_flags::NEW_SLOT == 0;
                self.scope.members(between).names.contains(name)
                    && !(methods().next().is_some() && methods().all(overrides))
            },
        )
    }

    /// What goes before the name of an instance method.
    fn method_receiver(self, method: Method, dispatch: Dispatch, target: &Expr, name: &str) -> Code {
        let owner = method.owner();
        match dispatch {
            Dispatch::Constrained(ty) => {
                let code = self.converted(target, ty.by_ref());
                let implementation =
                    ty.resolve_virtual(method).ok().filter(|_| ty.is_value_type() && owner.is_interface());
                let is_named =
                    |found: Method| found.owner() == ty && found.attributes_flags() & access::MASK == access::PUBLIC;
                match implementation {
                    Some(kiln_types::Resolved::Method(found)) if !is_named(found) => code.cast(&self.scope.ty(owner)),
                    _ if ty.is_reference() && owner.is_interface() && ty != owner => code.cast(&self.scope.ty(owner)),
                    _ => code,
                }
            }
            Dispatch::Direct
                if method.is_virtual() && Some(owner) != self.scope.current && self.locals.is_this(target) =>
            {
                Code::primary("base")
            }
            _ => self.receiver(target, owner, name),
        }
    }

    /// An explicit implementation can be named only through its interface.
    fn callable(self, method: Method, dispatch: Dispatch) -> (Method, Dispatch) {
        match self.scope.implemented(method).filter(|_| method.arguments().is_empty() && !method.is_static()) {
            Some(declared) if method.owner().is_value_type() => (declared, Dispatch::Constrained(method.owner())),
            Some(declared) => (declared, Dispatch::Virtual),
            None => (method, dispatch),
        }
    }

    fn qualified(self, method: Method, dispatch: Dispatch, target: Option<&Expr>, name: &str, spelling: &str) -> Code {
        match (target, dispatch) {
            (Some(target), _) => dot(self.method_receiver(method, dispatch, target, name), spelling),
            (None, Dispatch::Constrained(ty)) => Code::primary(format!("{}.{spelling}", self.scope.qualifier(ty))),
            (None, _) => self.member(method.owner(), name, None, spelling),
        }
    }

    pub fn method_group(self, method: Method, dispatch: Dispatch, target: Option<&Expr>) -> Code {
        let (method, dispatch) = self.callable(method, dispatch);
        let name = self.qualified(method, dispatch, target, method.name(), &self.scope.method_name(method));
        name.then(self.scope.type_arguments(method.arguments()))
    }

    pub fn call(self, method: Method, dispatch: Dispatch, all: &[Expr]) -> Code {
        let (method, dispatch) = self.callable(method, dispatch);
        let has_this = method.signature().is_ok_and(|signature| signature.has_this);
        let (target, args) = if has_this { (all.first(), &all[1..]) } else { (None, all) };
        if let Some(operator) = Operator::of(method) {
            return self.in_mode(operator.is_checked, |this| this.operator(operator, method, target, args));
        }
        let arguments = self.arguments(method, args);
        let Some(accessor) = self.scope.accessor(method) else {
            let callee = match target {
                Some(_) if method.is_constructor() => {
                    Code::primary(format!("{}..ctor", self.constructor_keyword(method)))
                }
                Some(target) if method.owner().is_delegate() && method.name() == "Invoke" => {
                    self.exact(target, method.owner())
                }
                _ => self.method_group(method, dispatch, target),
            };
            return callee.then(format_args!("({})", list(arguments)));
        };
        let (indexes, value) = arguments.split_at(accessor.indexes(method).min(arguments.len()));
        let place = match target {
            Some(target) if !indexes.is_empty() => {
                self.method_receiver(method, dispatch, target, accessor.name).then(format_args!("[{}]", list(indexes)))
            }
            _ => self.qualified(method, dispatch, target, accessor.name, &self.scope.identifier(accessor.name)),
        };
        let symbol = match accessor.keyword {
            "get" => return place,
            "set" => "=",
            "add" => "+=",
            _ => "-=",
        };
        Code::new(Precedence::Assignment, format!("{place} {symbol} {}", list(value)))
    }

    pub fn constructor_keyword(self, constructor: Method) -> &'static str {
        if Some(constructor.owner()) == self.scope.current { "this" } else { "base" }
    }

    fn operator(self, operator: Operator, method: Method, target: Option<&Expr>, args: &[Expr]) -> Code {
        let Ok(signature) = method.signature() else { return Code::primary(method.name()) };
        let operand = |(arg, &ty): (&Expr, &Ty)| {
            if arg.op == Op::Null && args.len() == 2 { self.converted(arg, ty) } else { self.exact(arg, ty) }
        };
        let mut operands = args.iter().zip(&signature.parameters).map(operand);
        let receiver = target.map(|target| self.receiver(target, method.owner(), method.name()));
        match (receiver, operands.next(), operands.next(), operator.symbol) {
            (Some(place), Some(value), _, symbol) => {
                Code::new(Precedence::Assignment, format!("{place} {symbol}= {value}"))
            }
            (Some(place), None, _, symbol) => place.then(symbol),
            (None, Some(left), Some(right), symbol) => Code::binary(left, symbol, operator.precedence, right),
            (None, Some(value), None, "") => value.cast(&self.scope.ty(signature.result)),
            (None, Some(value), None, symbol @ ("true" | "false")) => {
                let (value, other) = (value.within(Precedence::Coalescing), symbol != "true");
                Code::new(Precedence::Conditional, format!("{value} ? {symbol} : {other}"))
            }
            (None, Some(value), None, symbol) => value.prefixed(symbol),
            (None, None, ..) => Code::primary(method.name()),
        }
    }

    /// Where there are overloads, arguments of exactly the parameters' types choose the right one.
    pub fn arguments(self, method: Method, args: &[Expr]) -> Vec<String> {
        let owner = method.owner();
        let inherited = owner.interfaces().ok().filter(|_| owner.is_interface()).unwrap_or_default();
        let classes = ancestors(owner).take(if method.is_constructor() { 1 } else { usize::MAX });
        let mut namesakes = classes.chain(inherited.iter().copied()).flat_map(|ty| ty.methods_named(method.name()));
        let is_overloaded = namesakes.any(|other| {
            let may_apply = |count: usize| count >= args.len() || parameters::has_params(other);
            other.definition() != method.definition()
                && (method.arguments().is_empty() || other.generic_arity() == method.generic_arity())
                && other.signature().is_ok_and(|signature| may_apply(signature.parameters.len()))
        });
        let types = method.signature().map_or(&[][..], |signature| &signature.parameters);
        let argument = |(index, (arg, &ty))| match parameters::passing(method, index) {
            Passing::Value if is_overloaded => self.exact(arg, ty).text,
            Passing::Value => self.converted(arg, ty).text,
            Passing::Ref => format!("ref {}", self.converted(arg, ty)),
            Passing::Out => format!("out {}", self.converted(arg, ty)),
            Passing::In | Passing::RefReadOnly => format!("in {}", self.converted(arg, ty)),
        };
        args.iter().zip(types).enumerate().map(argument).collect()
    }

    pub fn creation(self, constructor: Method, args: &[Expr]) -> Code {
        let ty = constructor.owner();
        let arguments = match args {
            [target, Expr { op: Op::Function(method, dispatch), .. }] if ty.is_delegate() => {
                let is_extension = method.is_static() && method.has_attribute(COMPILER_SERVICES, "ExtensionAttribute");
                if is_extension && target.op != Op::Null {
                    self.scope.import(method.owner().namespace());
                    let name = self.scope.method_name(*method) + &self.scope.type_arguments(method.arguments());
                    dot(self.code(target), &name).text
                } else if method.owner().is_value_type() && target.op == Op::Box {
                    self.method_group(*method, *dispatch, target.args.first()).text
                } else {
                    self.method_group(*method, *dispatch, Some(target).filter(|_| !method.is_static())).text
                }
            }
            _ => list(self.arguments(constructor, args)),
        };
        Code::primary(format!("new {}({arguments})", self.scope.ty(ty)))
    }

    pub fn pointer_call(self, args: &[Expr]) -> Code {
        let Some((pointer, args)) = args.split_last() else { return Code::primary("") };
        let types =
            if let TyKind::FunctionPointer(signature) = pointer.ty.kind() { &signature.parameters[..] } else { &[] };
        self.code(pointer)
            .then(format_args!("({})", list(args.iter().zip(types).map(|(arg, &ty)| self.value(arg, ty)))))
    }

    /// C# has no way to name a method's or a field's handle, so the legal form asks reflection.
    pub fn member_handle(self, member: Member) -> Code {
        let (owner, name, kind) = match member {
            Member::Method(method) => (method.owner(), method.name(), "Method"),
            Member::Field(field) => (field.owner(), field.name(), "Field"),
            Member::Type(ty) => (ty, "", "Type"),
        };
        let (scope, ty) = (self.scope, self.scope.ty(owner));
        if !scope.is_legal {
            return Code::primary(format!("__{}of({ty}.{})", kind.to_lowercase(), scope.identifier(name)));
        }
        let flags = scope.core_type(owner, "System.Reflection.BindingFlags");
        let flags = ["Public", "NonPublic", "Static", "Instance", "DeclaredOnly"]
            .map(|flag| format!("{flags}.{flag}"))
            .join(" | ");
        let lookup = match member {
            Member::Method(method) => self.method_lookup(method, &flags),
            Member::Field(field) => {
                format!("GetField({}, {flags})", literals::text(scope.field_name(field).trim_start_matches('@')))
            }
            Member::Type(_) => String::new(),
        };
        Code::primary(format!("typeof({ty}).{lookup}.{kind}Handle"))
    }

    fn method_lookup(self, method: Method, flags: &str) -> String {
        let generic = method.uninstantiated();
        let types = generic.signature().map_or(&[][..], |signature| &signature.parameters);
        let types = list(types.iter().map(|&ty| self.type_object(ty, generic)));
        let types = format!("new {}[] {{ {types} }}", self.scope.core_type(method.owner(), "System.Type"));
        if method.is_constructor() {
            return format!("GetConstructor({flags}, {types})");
        }
        let name = literals::text(self.scope.method_name(method).trim_start_matches('@'));
        let lookup = format!("GetMethod({name}, {}, {flags}, {types})", method.generic_arity());
        let arguments = list(method.arguments().iter().map(|&ty| format!("typeof({})", self.scope.ty(ty))));
        if arguments.is_empty() { lookup } else { format!("{lookup}.MakeGenericMethod({arguments})") }
    }

    /// A parameter's type for `GetMethod`, which may mention the generic parameters of the method that is sought.
    fn type_object(self, ty: Ty, sought: Method) -> String {
        let (system_type, inner) = (self.scope.core_type(ty, "System.Type"), |ty| self.type_object(ty, sought));
        match (ty.kind(), sought.arguments().iter().position(|&parameter| parameter == ty)) {
            (_, Some(position)) => format!("{system_type}.MakeGenericMethodParameter({position})"),
            (TyKind::ByRef(target), _) => inner(target) + ".MakeByRefType()",
            (TyKind::Array(element), _) if ty.is_open() => inner(element) + ".MakeArrayType()",
            (TyKind::Named, _) if ty.is_open() && sought.generic_arity() > 0 => {
                let arguments = list(ty.arguments().iter().map(|&argument| inner(argument)));
                format!("{system_type}.MakeGenericSignatureType(typeof({}), {arguments})", self.scope.unbound(ty))
            }
            _ => format!("typeof({})", self.scope.ty(ty)),
        }
    }
}

/// A member of a struct behind a pointer gets an arrow.
fn dot(receiver: Code, member: &str) -> Code {
    let is_simple = |text: &&str| text.chars().all(|each| each.is_alphanumeric() || "_.".contains(each));
    match receiver.text.strip_prefix('*').filter(is_simple) {
        Some(pointer) => Code::primary(format!("{pointer}->{member}")),
        None => receiver.then(format_args!(".{member}")),
    }
}
