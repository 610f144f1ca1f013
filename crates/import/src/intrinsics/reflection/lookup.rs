//! Which members of a type a call such as `GetProperties(flags)` finds, in CoreCLR's order.

use super::super::{Call, Expansion};
use super::constant_types;
use crate::emit::Emitter;
use kiln_ir::Value;
use kiln_metadata::flags::access;
use kiln_metadata::{Token, rows};
use kiln_types::{Field, Method, Ty, TyKind};

const DECLARED_ONLY: i64 = 2;
const INSTANCE: i64 = 4;
const STATIC: i64 = 8;
const PUBLIC: i64 = 16;
const NON_PUBLIC: i64 = 32;

const SETTER: u16 = 1;
const GETTER: u16 = 2;
const OPTIONAL_PARAMETER: u16 = 0x10;

pub(super) struct Property {
    pub owner: Ty,
    pub token: u32,
    pub row: rows::Property<'static>,
    pub ty: Ty,
    /// The getter and the setter, unless the type that was asked cannot see them.
    pub accessors: [Option<Method>; 2],
}

struct Query {
    ty: Ty,
    flags: i64,
    /// If it is constant.
    name: Option<String>,
}

pub(super) fn expand(out: &mut Emitter, call: Call, ty: Ty) -> Expansion {
    let is_constructor = call.name.starts_with("GetConstructor");
    let mut query = Query { ty, flags: PUBLIC | INSTANCE | if is_constructor { 0 } else { STATIC }, name: None };
    let (mut name, mut types) = (None, None);
    for (parameter, &value) in call.method.signature()?.parameters.iter().zip(&call.values[1..]) {
        let is_known = match (parameter.name(), parameter.element().map(Ty::name)) {
            ("String", _) => name.replace(value).is_none(),
            ("BindingFlags", _) => out.function.integer(value).map(|flags| query.flags = flags).is_some(),
            (_, Some("Type")) => constant_types(out, value).map(|found| types = Some(found)).is_some(),
            ("Binder", _) | (_, Some("ParameterModifier")) => {
                out.function.constant(value).is_some_and(|found| found.is_zero())
            }
            _ => false,
        };
        if !is_known || query.flags & !(DECLARED_ONLY | INSTANCE | STATIC | PUBLIC | NON_PUBLIC) != 0 {
            return Ok(None);
        }
    }
    query.name = name.and_then(|name| out.constant_text(name));
    let Some(found) = describe(out, call.name, &query, types)? else { return Ok(None) };
    let result = call.method.signature()?.result;
    let members = out.array_of(result.element().unwrap_or(result), &found)?;
    Ok(Some(match (result.is_array(), name) {
        (true, _) => members,
        (false, Some(name)) => out.call_helper("MemberNamed", &[result], &[members, name])?,
        (false, None) => found.first().copied().unwrap_or_else(|| out.zero(kiln_ir::Type::Ref)),
    }))
}

/// An object for each member that is found.
fn describe(
    out: &mut Emitter,
    call: &str,
    query: &Query,
    types: Option<Vec<Ty>>,
) -> crate::failure::Result<Option<Vec<Value>>> {
    fn unique<T>(found: Vec<T>, is_single: bool, name: impl Fn(&T) -> &str) -> Option<Vec<T>> {
        let repeats = |(index, member)| found[..index].iter().any(|earlier| name(earlier) == name(member));
        (!is_single || !found.iter().enumerate().any(repeats)).then_some(found)
    }
    let (ty, is_single) = (query.ty, !call.ends_with('s'));
    match call {
        "GetField" | "GetFields" => {
            let fields = query.fields().and_then(|found| unique(found, is_single, |field| field.name()));
            fields.map(|fields| fields.into_iter().map(|field| out.field_info(ty, field)).collect()).transpose()
        }
        "GetProperty" | "GetProperties" if types.is_none() => {
            let properties =
                query.properties().and_then(|found| unique(found, is_single, |property| property.row.name));
            properties.map(|all| all.iter().map(|property| out.property_info(ty, property)).collect()).transpose()
        }
        "GetMethod" | "GetMethods" | "GetConstructor" | "GetConstructors" => {
            let methods = query.methods(call.starts_with("GetConstructor"));
            let methods = if let Some(types) = types { methods.and_then(|all| choose(all, &types)) } else { methods };
            let methods = methods.filter(|all| all.iter().all(|&method| is_plain(method)));
            let methods = methods.and_then(|found| unique(found, is_single, |method| method.name()));
            methods.map(|methods| methods.into_iter().map(|method| out.method_info(ty, method)).collect()).transpose()
        }
        _ => Ok(None),
    }
}

/// `None` when a binder would have to choose among conversions.
fn choose(mut methods: Vec<Method>, types: &[Ty]) -> Option<Vec<Method>> {
    methods.retain(|method| method.signature().is_ok_and(|signature| signature.parameters.len() == types.len()));
    let has_others = !methods.is_empty();
    methods.retain(|method| method.signature().is_ok_and(|signature| signature.parameters == types));
    (methods.is_empty() != has_others).then_some(methods)
}

pub(super) fn can_be_boxed(ty: Ty) -> bool {
    !ty.is_open() && (ty.is_reference() || ty.is_value_type() && !ty.is_byref_like())
}

/// Whether each argument and the result can be an object, and no argument may be left out.
fn is_plain(method: Method) -> bool {
    let image = method.assembly().metadata();
    let mut parameters = image.params(Token(method.token())).into_iter().flatten();
    let is_optional = |token| image.get::<rows::Param>(token).is_ok_and(|row| row.flags & OPTIONAL_PARAMETER != 0);
    let by_value = |ty: Ty| if let TyKind::ByRef(element) = ty.kind() { element } else { ty };
    let can_be_made = !method.is_constructor() || !method.owner().is_abstract() && !method.is_internal_call();
    method.signature().is_ok_and(|signature| {
        !signature.vararg
            && can_be_boxed(signature.result)
            && signature.parameters.iter().all(|&ty| can_be_boxed(by_value(ty)))
    }) && !method.is_open()
        && can_be_made
        && !method.is_runtime_implemented()
        && method.name() != ".cctor"
        && !(method.is_static() && method.is_abstract())
        && !parameters.any(is_optional)
}

pub(super) fn method_flags(method: Method) -> u16 {
    method.assembly().metadata().get::<rows::MethodDef>(Token(method.token())).map_or(0, |row| row.flags)
}

pub(super) fn field_flags(field: Field) -> u16 {
    field.owner().assembly().metadata().get::<rows::Field>(Token(field.token())).map_or(0, |row| row.flags)
}

fn is_private(flags: u16) -> bool {
    flags & access::MASK <= 1
}

impl Query {
    /// The type, and then its base classes.
    fn owners(&self) -> Option<Vec<Ty>> {
        let ancestors = std::iter::successors(Some(self.ty), |ty| ty.base().ok().flatten());
        let count = if self.flags & DECLARED_ONLY != 0 { 1 } else { usize::MAX };
        (can_be_boxed(self.ty) && self.ty.nullable_argument().is_none()).then(|| ancestors.take(count).collect())
    }

    fn has_name(&self, name: &str) -> bool {
        self.name.as_ref().is_none_or(|wanted| wanted == name)
    }

    fn admits(&self, owner: Ty, access: u16, is_static: bool) -> bool {
        let needed = if access & access::MASK == access::PUBLIC { PUBLIC } else { NON_PUBLIC }
            | if is_static { STATIC } else { INSTANCE };
        self.flags & needed == needed && (owner == self.ty || !is_static && !is_private(access))
    }

    fn fields(&self) -> Option<Vec<Field>> {
        let in_order = |owner: Ty| {
            let mut fields = owner.fields().to_vec();
            fields.sort_by_key(|field| (field.is_literal(), field.is_static(), field.is_thread_static()));
            fields
        };
        let all = self.owners()?.into_iter().flat_map(in_order);
        let found: Vec<Field> = all
            .filter(|&field| {
                self.has_name(field.name()) && self.admits(field.owner(), field_flags(field), field.is_static())
            })
            .collect();
        found.iter().all(|field| field.ty().is_ok_and(can_be_boxed)).then_some(found)
    }

    fn methods(&self, wants_constructors: bool) -> Option<Vec<Method>> {
        let (mut found, mut slots) = (Vec::new(), Vec::new());
        for owner in self.owners()?.into_iter().take(if wants_constructors { 1 } else { usize::MAX }) {
            for &method in owner.methods().iter().filter(|method| self.has_name(method.name())) {
                if method.is_virtual() && !owner.is_interface() {
                    let slot = method.slot_declaration().ok()?;
                    if slots.contains(&slot) {
                        continue;
                    }
                    slots.push(slot);
                }
                let is_constructor = method.is_constructor() || method.name() == ".cctor";
                let is_found = is_constructor == wants_constructors
                    && self.admits(owner, method_flags(method), method.is_static());
                found.extend(is_found.then_some(method));
            }
        }
        Some(found)
    }

    fn properties(&self) -> Option<Vec<Property>> {
        let (mut found, mut seen) = (Vec::new(), Vec::new());
        for owner in self.owners()? {
            for property in declared_properties(owner)?.into_iter().filter(|property| self.has_name(property.row.name))
            {
                let is_visible = |accessor: &Method| owner == self.ty || !is_private(method_flags(*accessor));
                let accessors = property.accessors.map(|accessor| accessor.filter(is_visible));
                let Some(any) = accessors.into_iter().flatten().max_by_key(|&accessor| accessor.is_public()) else {
                    continue;
                };
                let key = (
                    property.row.name,
                    property.ty,
                    any.signature().ok()?.parameters.len() - usize::from(Some(any) != accessors[0]),
                );
                match seen.iter().find(|earlier: &&(&str, Ty, usize)| earlier.0 == key.0) {
                    Some(&earlier) if earlier == key && key.2 == 0 => continue,
                    Some(_) => return None,
                    None => seen.push(key),
                }
                if self.admits(owner, method_flags(any), any.is_static()) {
                    accessors.into_iter().flatten().all(is_plain).then_some(())?;
                    found.push(Property { accessors, ..property });
                }
            }
        }
        Some(found)
    }
}

pub(super) fn declared_properties(owner: Ty) -> Option<Vec<Property>> {
    let image = owner.assembly().metadata();
    let property = |token: Token| {
        let accessor = |role: u16| {
            let row = image.accessors(token).flatten().find(|row| row.semantics & role != 0)?;
            owner.method_with_token(row.method.0).ok()
        };
        let accessors = [accessor(GETTER), accessor(SETTER)];
        let ty = match accessors {
            [Some(getter), _] => getter.signature().ok()?.result,
            [None, setter] => *setter?.signature().ok()?.parameters.last()?,
        };
        Some(Property { owner, token: token.0, row: image.get(token).ok()?, ty, accessors })
    };
    image.properties(Token(owner.token())).ok()?.into_iter().map(property).collect()
}
