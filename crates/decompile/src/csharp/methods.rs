//! Declarations of methods, constructors, operators, properties and events.

use kiln_metadata::flags::{access, generic_param, method as flags};
use kiln_metadata::{Table, Token, rows};
use kiln_types::{Method, Ty};

use super::Printer;
use super::attributes::INTEROP;
use super::code::list;
use super::constructors::{self, Initializers};
use super::expressions::Expressions;
use super::locals::{Locals, READ_ONLY};
use super::members::Accessor;
use super::scope::Scope;
use super::statements::Statements;
use super::types::{access_keyword, has_modifier};
use super::user_operators::Operator;
use crate::companions::COMPILER_SERVICES;
use crate::error::Result;
use crate::is_compiler_made;
use crate::parameters::{self, Passing};

impl Printer<'_> {
    pub fn method(&mut self, method: Method, initializers: &Initializers) -> Result<()> {
        let scope = &self.scope;
        let names = scope.parameter_names(method);
        let parameters = scope.parameters(method, &names)?;
        let class = scope.simple_name(method.owner());
        let heading = match method.name() {
            ".cctor" => format!("static {class}()"),
            ".ctor" => format!("{}{class}({parameters})", scope.modifiers(method)),
            _ if is_finalizer(method) => format!("~{class}()"),
            _ => {
                let (prefix, declared) = scope.interface_prefix(method);
                let (result, generic) = (scope.result(method)?, scope.type_arguments(method.arguments()));
                let name = match Operator::of(declared) {
                    Some(Operator { symbol, is_checked, assigns, .. }) => {
                        let keyword = if is_checked { "operator checked" } else { "operator" };
                        let kind = if declared.name() == "op_Implicit" { "implicit" } else { "explicit" };
                        let equals = if assigns && !matches!(symbol, "++" | "--") { "=" } else { "" };
                        match symbol {
                            "" => format!("{kind} {prefix}{keyword} {result}"),
                            _ => format!("{result} {prefix}{keyword} {symbol}{equals}"),
                        }
                    }
                    None => format!("{result} {prefix}{}{generic}", scope.method_name(declared)),
                };
                let inherits = scope.overrides(method) || declared != method;
                let constraints = if inherits { String::new() } else { scope.constraints(method.arguments())? };
                let is_read_only =
                    method.has_attribute(COMPILER_SERVICES, READ_ONLY) && !scope.has_init_accessors(method.owner());
                let read_only = if is_read_only { "readonly " } else { "" };
                format!("{}{read_only}{name}({parameters}){constraints}", scope.modifiers(method))
            }
        };
        self.definition(method, &heading, &names, initializers)
    }

    /// The attributes, the heading and the body.
    fn definition(
        &mut self,
        method: Method,
        heading: &str,
        parameters: &[String],
        initializers: &Initializers,
    ) -> Result<()> {
        self.out.set_method(Some(method));
        self.attributes(self.scope.method_attributes(method)?);
        let mut tree = match self.tree(method) {
            Ok(Some(tree)) => tree,
            other => {
                self.out.line(format_args!("{heading};"));
                return other.map(drop);
            }
        };
        let locals = Locals::of(&tree, parameters, &self.scope);
        let call = self.take_constructor_call(&mut tree, initializers);
        if is_finalizer(method) {
            constructors::unwrap_finalizer(&mut tree.body);
        }
        self.scope.locals.extend(locals.names.iter().cloned());
        let print = Expressions { scope: &self.scope, locals: &locals, is_checked: false };
        self.out.line(heading);
        if let Some(text) = print.constructor_call(&call, &tree.function) {
            self.out.line_at(call.last().and_then(|call| call.at), format_args!("    : {text}"));
        }
        Statements::new(&mut self.out, print, &tree.function, method.signature()?.result).block(&tree.body);
        Ok(())
    }

    /// A property, an indexer or an event, with those of its accessors that are shown.
    pub fn property(&mut self, accessors: &[(Method, Accessor)]) -> Result<()> {
        let level = |method: Method| method.attributes_flags() & access::MASK;
        let Some(&(widest, accessor)) = accessors.iter().rev().max_by_key(|(method, _)| level(*method)) else {
            return Ok(());
        };
        let (scope, owner, signature) = (&self.scope, widest.owner(), widest.signature()?);
        let (prefix, declared) = scope.interface_prefix(widest);
        let mut indexes = scope.parameter_names(widest);
        indexes.truncate(accessor.indexes(widest));
        let ty = match signature.parameters.last().filter(|_| accessor.keyword != "get") {
            Some(&value) => scope.ty(value),
            None => scope.result(widest)?,
        };
        let own_name = scope.accessor(declared).map_or(accessor.name, |declared| declared.name);
        let mut attributes = scope.attributes(owner.assembly(), accessor.token)?;
        let name = if indexes.is_empty() {
            scope.identifier(own_name)
        } else {
            if own_name != "Item" && declared == widest && !scope.overrides(widest) {
                attributes.push(scope.standard(
                    owner,
                    COMPILER_SERVICES,
                    "IndexerName",
                    &super::literals::text(own_name),
                )?);
            }
            format!("this[{}]", scope.parameters(widest, &indexes)?)
        };
        let is_event = accessor.token.is(Table::Event);
        let heading = format!("{}{}{ty} {prefix}{name}", scope.modifiers(widest), if is_event { "event " } else { "" });
        self.attributes(attributes);
        if is_event && widest.is_abstract() {
            self.out.line(heading + ";");
            return Ok(());
        }
        self.out.line(heading);
        self.out.open();
        for &(method, accessor) in accessors {
            let is_init =
                !self.scope.is_legal && has_modifier(method.assembly(), method.signature_blob(), "IsExternalInit");
            let restriction = if level(method) == level(widest) { "" } else { access_keyword(level(method)) };
            let heading = [restriction, if is_init { "init" } else { accessor.keyword }].concat();
            let value = (accessor.keyword != "get").then(|| "value".to_owned());
            let parameters: Vec<_> = indexes.iter().cloned().chain(value).collect();
            if parameters.len() == method.signature()?.parameters.len() {
                self.definition(method, &heading, &parameters, &Initializers::default())?;
            }
            self.out.set_method(None);
        }
        self.out.close();
        Ok(())
    }
}

fn is_finalizer(method: Method) -> bool {
    let is_override = method.is_virtual() && method.attributes_flags() & flags::NEW_SLOT == 0;
    method.name() == "Finalize" && is_override && method.signature().is_ok_and(|it| it.parameters.is_empty())
}

impl Scope {
    /// For an explicit implementation, `Interface.` and the interface's method.
    fn interface_prefix(&self, method: Method) -> (String, Method) {
        self.implemented(method).map_or((String::new(), method), |declared| (self.ty(declared.owner()) + ".", declared))
    }

    /// A method with a covariant result has a slot of its own, and overrides explicitly.
    fn overrides(&self, method: Method) -> bool {
        let reuses_slot =
            method.is_virtual() && !method.is_static() && method.attributes_flags() & flags::NEW_SLOT == 0;
        !method.owner().is_interface()
            && (reuses_slot || self.overridden(method).is_some_and(|it| !it.owner().is_interface()))
    }

    /// Whether the legal form has to give up `readonly`, since it writes `init` as `set`.
    pub fn has_init_accessors(&self, ty: Ty) -> bool {
        let is_init = |method: &Method| {
            method.name().contains("set_") && has_modifier(method.assembly(), method.signature_blob(), "IsExternalInit")
        };
        self.is_legal && ty.methods().iter().any(is_init)
    }

    fn modifiers(&self, method: Method) -> String {
        let (owner, is_explicit) = (method.owner(), self.implemented(method).is_some());
        let access = match method.attributes_flags() & access::MASK {
            _ if is_explicit => "",
            access::PUBLIC if owner.is_interface() => "",
            _ if self.is_legal && self.privately_implemented(method).is_some() => "public ",
            // A local function is internal, but may take a private closure.
            _ if self.is_legal
                && is_compiler_made(method.name())
                && method.name().contains(">g__")
                && !is_compiler_made(owner.name()) =>
            {
                "private "
            }
            level => access_keyword(level),
        };
        let in_interface = owner.is_interface() && !method.is_static();
        let dispatch = match (self.overrides(method), method.is_abstract(), method.is_final()) {
            (true, true, _) => "abstract override ",
            (true, _, true) => "sealed override ",
            (true, ..) => "override ",
            (_, true, _) if is_explicit || !in_interface => "abstract ",
            _ if in_interface && method.is_public() && !method.is_virtual() => "sealed ",
            (_, _, false) if method.is_virtual() && !in_interface && !is_explicit => "virtual ",
            _ => "",
        };
        let is_extern = !method.is_abstract() && method.body().is_ok_and(|body| body.is_none());
        [access, if method.is_static() { "static " } else { "" }, dispatch, if is_extern { "extern " } else { "" }]
            .concat()
    }

    pub fn result(&self, method: Method) -> Result<String> {
        let ty = self.ty(method.signature()?.result);
        Ok(if parameters::returns_read_only(method) { ty.replacen("ref ", "ref readonly ", 1) } else { ty })
    }

    /// Each differs from the others, and from the discard.
    pub fn parameter_names(&self, method: Method) -> Vec<String> {
        let names = method.parameter_names();
        let spell = |(index, &name): (usize, &&str)| {
            let is_usable = !matches!(name, "" | "_") && !names[..index].contains(&name);
            if is_usable { self.identifier(name) } else { format!("_{}", index + 1) }
        };
        names.iter().enumerate().map(spell).collect()
    }

    /// As many as there are `names`.
    pub fn parameters(&self, method: Method, names: &[String]) -> Result<String> {
        let (assembly, types) = (method.assembly(), &method.signature()?.parameters);
        let mut defaults = Vec::new();
        for (index, &ty) in types.iter().enumerate().take(names.len()) {
            let token = parameters::row(method, index + 1).map(|(token, _)| token);
            defaults.push(match token.map(|token| assembly.metadata().constant(token)).transpose()?.flatten() {
                Some(constant) => Some(self.constant(constant, ty)?.text),
                None => token.and_then(|token| self.decimal_constant(assembly, token)),
            });
        }
        let is_params = |index: usize| index + 1 == types.len() && parameters::has_params(method);
        // The closure of a local function comes after its optional parameters.
        let required =
            (0..names.len()).rfind(|&index| defaults[index].is_none() && !is_params(index)).map_or(0, |last| last + 1);
        let mut declarations = Vec::new();
        for (index, (name, &ty)) in names.iter().zip(types).enumerate() {
            let mut text = String::new();
            let default =
                defaults[index].as_ref().filter(|_| index >= required).map(|it| format!(" = {it}")).unwrap_or_default();
            let passing = parameters::passing(method, index);
            if let Some((token, row)) = parameters::row(method, index + 1) {
                let mut attributes = self.value_attributes(method.owner(), token)?;
                for (flag, name) in [(parameters::IN, "In"), (parameters::OUT, "Out")] {
                    if row.flags & flag != 0 && matches!(passing, Passing::Value | Passing::Ref) {
                        attributes.push(self.standard(ty, INTEROP, name, "")?);
                    }
                }
                let applies = |attribute: &&String| index >= required || !attribute.starts_with("Caller");
                text.extend(attributes.iter().filter(applies).map(|attribute| format!("[{attribute}] ")));
                let is_extended = index == 0 && method.has_attribute(COMPILER_SERVICES, "ExtensionAttribute");
                let is_params = is_params(index);
                let is_scoped = parameters::is_marked(assembly, token, "ScopedRefAttribute") && !is_params;
                let keywords = [(is_extended, "this "), (is_params, "params "), (is_scoped, "scoped ")];
                text.extend(keywords.into_iter().filter(|&(applies, _)| applies).map(|(_, keyword)| keyword));
            }
            text += match passing {
                Passing::Value => "",
                Passing::Ref => "ref ",
                Passing::Out => "out ",
                Passing::In => "in ",
                Passing::RefReadOnly => "ref readonly ",
            };
            let ty = ty.element().filter(|_| passing != Passing::Value).unwrap_or(ty);
            declarations.push(format!("{text}{} {name}{default}", self.ty(ty)));
        }
        Ok(list(declarations))
    }

    /// The `where` clauses, each with a space before it.
    pub fn constraints(&self, parameters: &[Ty]) -> Result<String> {
        let mut clauses = String::new();
        for &parameter in parameters {
            let (assembly, token) = (parameter.assembly(), Token(parameter.parameter_token()));
            let flags = assembly.metadata().get::<rows::GenericParam>(token)?.flags;
            let is_struct = flags & generic_param::VALUE_TYPE != 0;
            let is_unmanaged = parameters::is_marked(assembly, token, "IsUnmanagedAttribute");
            let mut types = parameter.constraints()?;
            types.retain(|&ty| ty != ty.universe().known.value_type);
            types.sort_by_key(|ty| ty.is_interface());
            let word = |applies: bool, word: &str| applies.then(|| word.to_owned());
            let parts = [
                word(flags & generic_param::REFERENCE_TYPE != 0, "class"),
                word(is_struct, if is_unmanaged { "unmanaged" } else { "struct" }),
            ]
            .into_iter()
            .flatten()
            .chain(types.iter().map(|&ty| self.ty(ty)))
            .chain(word(flags & generic_param::DEFAULT_CONSTRUCTOR != 0 && !is_struct, "new()"))
            .chain(word(flags & generic_param::ALLOWS_BYREF_LIKE != 0, "allows ref struct"));
            let parts = list(parts);
            if !parts.is_empty() {
                clauses += &format!(" where {} : {parts}", self.ty(parameter));
            }
        }
        Ok(clauses)
    }
}
