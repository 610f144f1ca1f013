//! The bodies of `[UnsafeAccessor]` methods, which reach a member whatever its access.

use crate::emit::{Emitter, Typed};
use crate::failure::Result;
use crate::overlay::text;
use crate::result_type;
use kiln_ir::{Constant, Type, Value};
use kiln_types::{Attribute, AttributeValue, Field, Method, Ty, TyKind};

const NAMESPACE: &str = "System.Runtime.CompilerServices";
const TYPE_ATTRIBUTE: &str = "UnsafeAccessorTypeAttribute";

/// `UnsafeAccessorKind`, in order.
const KINDS: [Kind; 5] = [Kind::Constructor, Kind::Method, Kind::StaticMethod, Kind::Field, Kind::StaticField];

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Constructor,
    Method,
    StaticMethod,
    Field,
    StaticField,
}

enum Target {
    Method(Method),
    Field(Field),
}

/// What calling the accessor throws: a method of `Kiln.Helpers`, and a message.
struct Thrown(&'static str, String);

impl From<kiln_types::TypeError> for Thrown {
    fn from(error: kiln_types::TypeError) -> Self {
        match error {
            kiln_types::TypeError::MissingAssembly { display_name } => Self("ThrowMissingAssembly", display_name),
            _ => Self("ThrowMissingType", error.to_string()),
        }
    }
}

type Found<T> = std::result::Result<T, Thrown>;

fn misuse<T>() -> Found<T> {
    Err(Thrown("ThrowBadImage", "Invalid usage of UnsafeAccessorAttribute.".into()))
}

struct Accessor {
    method: Method,
    kind: Kind,
    name: String,
    /// The result and then the parameters, over generic parameters, with the types that attributes name.
    parts: Vec<Ty>,
}

pub(super) fn attribute(method: Method) -> Option<Attribute> {
    method.attribute(NAMESPACE, "UnsafeAccessorAttribute")
}

pub(super) fn define(out: &mut Emitter, method: Method, attribute: Attribute, arguments: &[Typed]) -> Result<Value> {
    match Accessor::read(method, attribute).and_then(|accessor| Ok((accessor.target()?, accessor))) {
        Ok((target, accessor)) => accessor.emit(out, target, arguments),
        Err(Thrown(helper, message)) => {
            let message = out.constant(Constant::string(&message));
            out.throw_with(helper, &[message])?;
            Ok(out.zero(result_type(method)?))
        }
    }
}

impl Accessor {
    fn read(method: Method, attribute: Attribute) -> Found<Self> {
        let arguments = attribute.arguments()?;
        let name = arguments.named.iter().find(|named| named.0 == "Name").map(|named| text(&named.1));
        let kind = match arguments.fixed[..] {
            [AttributeValue::Integer(number)] => usize::try_from(number).ok().and_then(|number| KINDS.get(number)),
            _ => None,
        };
        let name = match (kind, name) {
            _ if !method.is_static() => return misuse(),
            (Some(Kind::Constructor), None | Some("")) => ".ctor",
            (Some(Kind::Constructor) | None, _) => return misuse(),
            (_, name) => name.unwrap_or(method.name()),
        };
        let declared = method.definition().signature()?.parts();
        let parts = (0..).zip(declared).map(|(index, ty)| named_type(method, index, ty)).collect::<Found<_>>()?;
        kind.map_or_else(misuse, |&kind| Ok(Self { method, kind, name: name.into(), parts }))
    }

    fn owner(&self) -> Found<Ty> {
        let Some(part) = self.parts.get(usize::from(self.kind != Kind::Constructor)) else { return misuse() };
        let owner = referent(*part).unwrap_or(*part);
        let is_usable = match self.kind {
            Kind::Constructor => owner == *part && !owner.is_void(),
            Kind::Method | Kind::Field => owner != *part || !owner.is_value_type(),
            Kind::StaticMethod | Kind::StaticField => true,
        };
        if is_usable && (owner.kind() == TyKind::Named || owner.is_array()) {
            Ok(owner.substitute(self.method.context())?)
        } else {
            misuse()
        }
    }

    /// Only the type itself is searched. Generic parameters match by position.
    fn target(&self) -> Found<Target> {
        let owner = self.owner()?;
        let is_static = matches!(self.kind, Kind::StaticMethod | Kind::StaticField);
        let member = format!("{}.{}", reflected_name(owner), self.name);
        if matches!(self.kind, Kind::Field | Kind::StaticField) {
            let (Some(ty), 2) = (referent(self.parts[0]), self.parts.len()) else { return misuse() };
            let wanted = ty.substitute(owner.definition().context()).ok();
            let found = owner.fields().iter().find(|field| {
                (field.name(), field.is_static(), field.is_literal()) == (&self.name, is_static, false)
                    && field.definition().ty().is_ok_and(|ty| Some(ty) == wanted)
            });
            let missing = || Thrown("ThrowMissingField", format!("Field not found: '{member}'."));
            return found.map(|&field| Target::Field(field)).ok_or_else(missing);
        }
        let mut candidates = owner.methods_named(&self.name);
        candidates.retain(|&method| method.is_static() == is_static && self.matches(method.definition()));
        match candidates[..] {
            [] => Err(Thrown("ThrowMissingMethod", format!("Method not found: '{member}'."))),
            [only] => Ok(Target::Method(only.instantiate(self.method.arguments())?)),
            _ => Err(Thrown("ThrowAmbiguousMatch", "Ambiguity in binding of UnsafeAccessorAttribute.".into())),
        }
    }

    fn matches(&self, candidate: Method) -> bool {
        let context = candidate.context();
        let same = |(ours, theirs): (&Ty, &Ty)| ours.substitute(context) == Ok(*theirs);
        let parameters = &self.parts[1 + usize::from(self.kind != Kind::Constructor)..];
        candidate.generic_arity() == self.method.generic_arity()
            && candidate.signature().is_ok_and(|signature| {
                (self.kind == Kind::Constructor || same((&self.parts[0], &signature.result)))
                    && parameters.len() == signature.parameters.len()
                    && parameters.iter().zip(&signature.parameters).all(same)
            })
    }

    fn emit(&self, out: &mut Emitter, target: Target, arguments: &[Typed]) -> Result<Value> {
        let is_static = matches!(self.kind, Kind::StaticMethod | Kind::StaticField);
        let mut checked = Vec::new();
        for (&argument, part) in arguments.iter().zip(&self.parts[1..]).skip(is_static.into()) {
            checked.push(check_type(out, argument, part.substitute(self.method.context())?)?);
        }
        // A class's member may be reached through a reference to a variable.
        if matches!(self.kind, Kind::Method | Kind::Field)
            && let Some(class) = checked[0].ty.and_then(referent).filter(|ty| ty.is_reference())
        {
            let address = out.dereference(checked[0].value)?;
            checked[0] = Typed::new(out.load(Type::Ref, address), class);
        }
        match (target, self.kind) {
            (Target::Field(field), Kind::Field) => out.instance_field_address(checked[0].value, field),
            (Target::Field(field), _) => out.static_field_address(field),
            (Target::Method(method), Kind::Constructor) => Ok(out.new_object(method, &checked)?.value),
            (Target::Method(method), Kind::Method) => out.call_virtual(method, &checked),
            (Target::Method(method), _) => out.call(method, &checked),
        }
    }
}

/// An `object` that stands for a type which the accessor cannot spell must be of that type.
fn check_type(out: &mut Emitter, argument: Typed, ty: Ty) -> Result<Typed> {
    if argument.ty != Some(ty) {
        if ty.is_reference() {
            out.cast(ty, argument)?;
        } else if let Some(class) = referent(ty).filter(|ty| ty.is_reference()) {
            let address = out.dereference(argument.value)?;
            let object = out.load(Type::Ref, address);
            out.cast(class, object.into())?;
        }
    }
    Ok(Typed::new(argument.value, ty))
}

/// The type that an `[UnsafeAccessorType]` puts in place of `declared`. The result has index 0.
fn named_type(method: Method, index: u16, declared: Ty) -> Found<Ty> {
    let Some(attribute) = method.parameter_attribute(index, NAMESPACE, TYPE_ATTRIBUTE) else {
        return Ok(declared);
    };
    let named = method.assembly().resolve_type_name(attribute.arguments()?.fixed.first().map_or("", text))?;
    let object = declared.universe().known.object;
    let is_pointer = |ty: Ty| matches!(ty.kind(), TyKind::Pointer(_));
    let misuse = |helper| Err(Thrown(helper, format!("Invalid usage of {TYPE_ATTRIBUTE}.")));
    match (referent(declared), referent(named)) {
        _ if referent(named).unwrap_or(named).is_value_type() => {
            Err(Thrown("ThrowNotSupported", format!("ValueTypes are not supported with {TYPE_ATTRIBUTE}.")))
        }
        (Some(_), Some(_)) if index == 0 => misuse("ThrowNotSupported"),
        (Some(declared), Some(_)) if declared == object => Ok(named),
        (None, None) if is_pointer(named) && is_pointer(declared) => Ok(named),
        (None, None) if !is_pointer(named) && declared == object => Ok(named),
        _ => misuse("ThrowBadImage"),
    }
}

fn referent(ty: Ty) -> Option<Ty> {
    if let TyKind::ByRef(referent) = ty.kind() { Some(referent) } else { None }
}

fn reflected_name(ty: Ty) -> String {
    if ty.namespace().is_empty() { ty.name().into() } else { format!("{}.{}", ty.namespace(), ty.name()) }
}
