//! Declarations of namespaces, types and fields.

use kiln_metadata::flags::{access, generic_param, type_def};
use kiln_metadata::signature::{self, Type};
use kiln_metadata::{Table, Token, rows};
use kiln_types::{Assembly, Context, Field, Method, Primitive, Ty};

use super::Printer;
use super::code::list;
use super::constructors::Initializers;
use super::expressions::Expressions;
use super::locals::{Locals, READ_ONLY};
use crate::companions::COMPILER_SERVICES;
use crate::error::Result;
use crate::parameters;

impl Printer<'_> {
    pub fn top_level(&mut self) {
        let assembly = self.decompiler.assembly;
        for (target, table) in [("assembly", Table::Assembly), ("module", Table::Module)] {
            match self.scope.attributes(assembly, Token::new(table, 1)) {
                _ if !self.selection.is_assembly => {}
                Ok(attributes) => self.attributes(attributes.iter().map(|it| format!("{target}: {it}")).collect()),
                Err(error) => self.out.fail(0, assembly, &error),
            }
        }
        let mut types: Vec<_> = self.selection.types_in(None).iter().copied().filter(|&ty| self.is_shown(ty)).collect();
        types.sort_by_key(|ty| ty.namespace());
        for group in types.chunk_by(|first, second| first.namespace() == second.namespace()) {
            self.scope.namespace = group[0].namespace();
            let namespace = Some(group[0].namespace()).filter(|namespace| !namespace.is_empty());
            if let Some(namespace) = namespace {
                self.out.gap();
                self.out.line(format_args!("namespace {}", self.scope.namespace(namespace)));
                self.out.open();
            }
            group.iter().for_each(|&ty| self.ty(ty));
            if namespace.is_some() {
                self.out.close();
            }
        }
    }

    /// The types of array data are not needed, since it is shown where it is used. An extension block's types only
    /// describe it to other compilers.
    fn is_shown(&self, ty: Ty) -> bool {
        let is_empty = ty.methods().is_empty() && ty.fields().iter().all(|&field| holds_data(field));
        let is_storage = matches!(ty.name(), "<Module>" | "<PrivateImplementationDetails>")
            || ty.name().starts_with("__StaticArrayInit");
        let is_left_out = (is_storage && is_empty) || ty.name().starts_with("<G>$") || is_scaffolding(ty.name());
        !is_left_out || !self.selection.is_assembly
    }

    fn ty(&mut self, ty: Ty) {
        let (outer, depth) = (self.scope.current, self.out.depth());
        self.out.gap();
        if let Err(error) = self.declare(ty) {
            self.out.fail(depth, ty, &error);
        }
        self.scope.current = outer;
    }

    pub fn attributes(&mut self, attributes: Vec<String>) {
        attributes.iter().for_each(|attribute| self.out.line(format_args!("[{attribute}]")));
    }

    fn declare(&mut self, ty: Ty) -> Result<()> {
        self.scope.locals = ty.arguments().iter().map(|parameter| self.scope.identifier(parameter.name())).collect();
        // The attributes see the type's members, and the heading does not.
        let heading = self.heading(ty)?;
        self.scope.current = Some(ty);
        if self.selection.is_whole(ty) {
            self.attributes(self.scope.type_attributes(ty)?);
        }
        self.out.line(heading);
        if ty.is_delegate() {
            return Ok(());
        }
        self.out.open();
        if ty.is_enum() {
            let fields = ty.fields().iter().filter(|field| field.is_literal());
            for (field, (name, bits)) in fields.zip(ty.enum_members()?) {
                self.attributes(self.scope.attributes(ty.assembly(), Token(field.token()))?);
                let number = self.scope.integer(bits as i64, ty.underlying(), false);
                self.out.line(format_args!("{} = {number},", self.scope.identifier(name)));
            }
        } else {
            self.members(ty)?;
        }
        self.out.close();
        Ok(())
    }

    fn heading(&self, ty: Ty) -> Result<String> {
        let (scope, known) = (&self.scope, &ty.universe().known);
        let inherited = ty.declaring_type().map_or(0, |outer| outer.arguments().len());
        let parameters = ty.arguments().get(inherited..).unwrap_or_default();
        let generic = crate::listing::commas(
            parameters.iter().map(|&it| variance(it).map(|word| word.to_owned() + &scope.ty(it))),
        )?;
        let name = scope.simple_name(ty) + &if generic.is_empty() { generic } else { format!("<{generic}>") };
        let constraints = scope.constraints(parameters)?;
        let levels = [
            access::ASSEMBLY,
            access::PUBLIC,
            access::PUBLIC,
            access::PRIVATE,
            access::FAMILY,
            access::ASSEMBLY,
            access::FAMILY_AND_ASSEMBLY,
            access::FAMILY_OR_ASSEMBLY,
        ];
        let access = access_keyword(levels[(ty.attributes_flags() & type_def::VISIBILITY_MASK) as usize]);
        // It also turns the errors about the lifetimes of references into warnings.
        let safety = if scope.is_legal && ty.declaring_type().is_none() && !ty.is_enum() { "unsafe " } else { "" };
        if ty.is_delegate() {
            let invoke = ty.method("Invoke")?;
            let (result, parameters) =
                (scope.result(invoke)?, scope.parameters(invoke, &scope.parameter_names(invoke))?);
            return Ok(format!("{access}{safety}delegate {result} {name}({parameters}){constraints};"));
        }
        let kind = match (ty.is_abstract(), ty.is_sealed()) {
            _ if ty.is_enum() => "enum",
            _ if ty.is_interface() => "interface",
            _ if ty.is_byref_like() => "ref struct",
            _ if ty.is_value_type() => "struct",
            (true, true) => "static class",
            (true, false) => "abstract class",
            (false, true) => "sealed class",
            (false, false) => "class",
        };
        let is_read_only = ty.has_attribute(COMPILER_SERVICES, READ_ONLY) && !scope.has_init_accessors(ty);
        let mut bases = Vec::from_iter(match ty.is_enum() {
            true => Some(ty.underlying()).filter(|it| it.primitive() != Some(Primitive::I32)),
            false => ty.base()?.filter(|&base| base != known.object && !ty.is_value_type()),
        });
        for row in ty.assembly().metadata().interface_impls(Token(ty.token())) {
            bases.push(ty.assembly().resolve_type(row?.interface.0, ty.context())?);
        }
        let bases =
            if bases.is_empty() { String::new() } else { format!(" : {}", list(bases.iter().map(|&it| scope.ty(it)))) };
        Ok(format!("{access}{safety}{}{kind} {name}{bases}{constraints}", if is_read_only { "readonly " } else { "" }))
    }

    fn members(&mut self, ty: Ty) -> Result<()> {
        let (selection, initializers) = (self.selection, self.initializers(ty));
        let is_mutable = self.scope.has_init_accessors(ty);
        for &field in ty.fields().iter().filter(|&&field| selection.has_field(field) && !holds_data(field)) {
            self.field(field, &initializers, is_mutable)?;
        }
        let methods = ty.methods().iter().copied().filter(|&method| selection.has_method(method));
        let is_implied = |method: Method| match method.name() {
            ".cctor" => initializers.statics.is_some(),
            _ => selection.is_whole(ty) && is_default_constructor(method),
        };
        let methods: Vec<_> =
            methods.filter(|&method| !is_implied(method)).map(|it| (it, self.scope.accessor(it))).collect();
        let depth = self.out.depth();
        for &(method, accessor) in &methods {
            let siblings = methods.iter().filter_map(|&(method, other)| Some((method, other?)));
            let accessors: Vec<_> =
                accessor.iter().flat_map(|own| siblings.clone().filter(|(_, it)| it.token == own.token)).collect();
            if accessors.first().is_some_and(|&(first, _)| first != method) {
                continue;
            }
            self.scope.locals =
                method.arguments().iter().map(|parameter| self.scope.identifier(parameter.name())).collect();
            self.out.gap();
            let printed =
                if accessors.is_empty() { self.method(method, &initializers) } else { self.property(&accessors) };
            if let Err(error) = printed {
                self.out.fail(depth, method, &error);
            }
            self.out.set_method(None);
        }
        for &nested in selection.types_in(Some(ty)) {
            if self.is_shown(nested) {
                self.ty(nested);
            }
        }
        Ok(())
    }

    fn field(&mut self, field: Field, initializers: &Initializers, is_mutable: bool) -> Result<()> {
        let (scope, owner, ty) = (&self.scope, field.owner(), field.ty()?);
        let (assembly, token) = (owner.assembly(), Token(field.token()));
        let mut attributes = scope.value_attributes(owner, token)?;
        attributes.extend(scope.field_offset(owner, token)?);
        let keywords = [
            (field.is_literal(), "const "),
            (field.is_static() && !field.is_literal(), "static "),
            (field.is_read_only() && (field.is_static() || !is_mutable), "readonly "),
            (has_modifier(assembly, field.signature_blob(), "IsVolatile"), "volatile "),
        ];
        let mut text = access_keyword(field.attributes_flags() & access::MASK).to_owned();
        text.extend(keywords.into_iter().filter(|&(applies, _)| applies).map(|(_, keyword)| keyword));
        let target = if parameters::is_marked(assembly, token, READ_ONLY) { "ref readonly " } else { "ref " };
        text += &format!(
            "{} {}",
            scope.ty(ty).replacen("ref ", target, usize::from(ty.element().is_some())),
            scope.field_name(field)
        );
        let initializer = initializers.of(field);
        if let Some((tree, _, value)) = initializer {
            let locals = Locals::of(tree, &[], scope);
            text += &format!(" = {}", Expressions { scope, locals: &locals, is_checked: false }.value(value, ty));
        } else if let Some(constant) = assembly.metadata().constant(token)? {
            text += &format!(" = {}", scope.constant(constant, ty)?);
        }
        self.attributes(attributes);
        self.out.set_method(initializer.map(|(tree, ..)| tree.function.method));
        self.out.line_at(initializer.and_then(|(_, stmt, _)| stmt.at), text + ";");
        self.out.set_method(None);
        Ok(())
    }
}

/// What the weaver adds to a program to compile its inline IL. No code uses it afterwards.
pub fn is_scaffolding(name: &str) -> bool {
    name.starts_with("__InlineIL")
}

fn holds_data(field: Field) -> bool {
    field.attributes_flags() & kiln_metadata::flags::field::HAS_RVA != 0
}

/// The only constructor, which does nothing but call `object`'s. C# supplies it.
fn is_default_constructor(method: Method) -> bool {
    const CALL: u8 = 0x28;
    let owner = method.owner();
    let calls_object = || {
        let body = method.body().ok()??;
        let [0x02, CALL, a, b, c, d, rest @ ..] = body.code else { return None };
        let callee = method.assembly().resolve_method(u32::from_le_bytes([*a, *b, *c, *d]), Context::EMPTY).ok()?;
        Some(matches!(rest, [0x2A] | [0x00, 0x2A]) && callee.owner() == owner.universe().known.object)
    };
    method.is_constructor()
        && method.is_public()
        && owner.default_constructor() == Some(method)
        && owner.methods_named(".ctor").len() == 1
        && calls_object() == Some(true)
}

fn variance(parameter: Ty) -> Result<&'static str> {
    let row: rows::GenericParam = parameter.assembly().metadata().get(Token(parameter.parameter_token()))?;
    Ok(match row.flags & (generic_param::COVARIANT | generic_param::CONTRAVARIANT) {
        generic_param::COVARIANT => "out ",
        generic_param::CONTRAVARIANT => "in ",
        _ => "",
    })
}

/// With a space after it.
pub fn access_keyword(level: u16) -> &'static str {
    match level {
        access::PUBLIC => "public ",
        access::FAMILY => "protected ",
        access::ASSEMBLY => "internal ",
        access::FAMILY_OR_ASSEMBLY => "protected internal ",
        access::FAMILY_AND_ASSEMBLY => "private protected ",
        _ => "private ",
    }
}

/// Whether a field's type or a method's result has a custom modifier of that name.
pub fn has_modifier(assembly: Assembly, blob: &[u8], name: &str) -> bool {
    match signature::parts(blob).as_deref() {
        Ok([Type::Modified { modifier, .. }, ..]) => {
            assembly.resolve_type(modifier.0, Context::EMPTY).is_ok_and(|ty| ty.is(COMPILER_SERVICES, name))
        }
        _ => false,
    }
}
