//! Uses of members: fields, methods, properties and delegates.

use kiln_metadata::flags::{access, method as method_flags};
use kiln_types::{Method, Ty, TyKind};

use super::code::{Code, Precedence, list};
use super::conversions::is_subtype;
use super::expressions::Expressions;
use super::scope::ancestors;
use super::user_operators::Operator;
use crate::companions::COMPILER_SERVICES;
use crate::expr::{Dispatch, Expr, Op};
use crate::parameters::{self, Passing};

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
    pub fn receiver(self, target: &Expr, owner: Ty, name: &str) -> Code {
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
}

/// A member of a struct behind a pointer gets an arrow.
fn dot(receiver: Code, member: &str) -> Code {
    let is_simple = |text: &&str| text.chars().all(|each| each.is_alphanumeric() || "_.".contains(each));
    match receiver.text.strip_prefix('*').filter(is_simple) {
        Some(pointer) => Code::primary(format!("{pointer}->{member}")),
        None => receiver.then(format_args!(".{member}")),
    }
}
