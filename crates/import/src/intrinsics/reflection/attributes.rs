//! Attributes of a constant class, on a constant type or on any member that constant reflection has found.

use super::super::{Call, Expansion};
use super::lookup::declared_properties;
use crate::emit::{Emitter, Typed};
use crate::failure::{Result, opens};
use kiln_ir::{Condition, Constant, Type, Value};
use kiln_types::{Attribute, AttributeValue, Method, Ty, TyKind};

/// Metadata keeps these as flags, and reflection makes objects of them.
const PSEUDO_ATTRIBUTES: [&str; 7] = [
    "SerializableAttribute",
    "NonSerializedAttribute",
    "ComImportAttribute",
    "DllImportAttribute",
    "PreserveSigAttribute",
    "FieldOffsetAttribute",
    "MarshalAsAttribute",
];

pub(super) fn expand(out: &mut Emitter, call: Call) -> Expansion {
    let (signature, universe) = (call.method.signature()?, out.importer.universe);
    let named = || call.values.get(1).and_then(|&value| out.constant_type(value));
    let Some(class) = call.method.arguments().first().copied().or_else(named) else { return Ok(None) };
    let attribute = universe.core_type("System.Attribute")?;
    if class == attribute
        || class.is_open()
        || !class.can_cast_to(attribute)?
        || PSEUDO_ATTRIBUTES.contains(&class.name())
    {
        return Ok(None);
    }
    let Typed { value: subject, ty: declared } = call.arguments[0];
    let is_member = |ty: Ty| {
        ["PropertyInfo", "FieldInfo", "MethodInfo", "ConstructorInfo", "MethodBase"]
            .iter()
            .any(|name| ty.is("System.Reflection", name))
    };
    let found = match out.constant_type(subject) {
        Some(ty) if ty.kind() == TyKind::Named && !ty.is_open() => {
            let operands = [out.attribute_source(ty)?, out.i32(ty.token() as i32)];
            out.call_helper("AttributesIn", &[class], &operands)?
        }
        None if declared.into_iter().chain(out.function.declared_type(subject)).any(is_member) => {
            out.call_helper("AttributesOfMember", &[class], &[subject])?
        }
        _ => return Ok(None),
    };
    Ok(Some(match call.name {
        _ if signature.result.name() == "Boolean" => out.call_helper("HasAttribute", &[class], &[found])?,
        "GetCustomAttribute" => out.call_helper("OnlyAttribute", &[class], &[found])?,
        _ => found,
    }))
}

/// An array of the attributes of `class` that the token names, which is that of `owner` or of one of its members.
pub(crate) fn create(out: &mut Emitter, owner: Ty, class: Ty, token: Value) -> Result<Value> {
    // No caller says whether it wants inherited attributes, since a type that could inherit one opens the program.
    for base in std::iter::successors(owner.base()?, |ty| ty.base().ok().flatten()) {
        let is_inheritable = |token: u32| token == base.token() || has_virtual(base, token);
        if tokens_of(base).into_iter().any(|token| is_inheritable(token) && !matching(base, token, class).is_empty()) {
            return opens(format!("reflection: the {class} that {owner} may inherit"));
        }
    }
    for member in tokens_of(owner) {
        let found = matching(owner, member, class);
        if !found.is_empty() {
            let is_asked = out.compare_with(Condition::Equal, token, member.into());
            out.when(is_asked, |out| {
                let objects = found.iter().map(|&(attribute, constructor)| instantiate(out, attribute, constructor));
                let objects = objects.collect::<Result<Vec<Value>>>()?;
                let array = out.array_of(class, &objects)?;
                out.return_value(array);
                Ok(())
            })?;
        }
    }
    out.array_of(class, &[])
}

fn has_virtual(owner: Ty, token: u32) -> bool {
    let properties = declared_properties(owner).unwrap_or_default();
    let accessors =
        properties.iter().filter(|property| property.token == token).flat_map(|property| property.accessors);
    accessors
        .flatten()
        .chain(owner.methods().iter().copied().filter(|method| method.token() == token))
        .any(Method::is_virtual)
}

fn tokens_of(owner: Ty) -> Vec<u32> {
    let properties = declared_properties(owner).unwrap_or_default().into_iter().map(|property| property.token);
    let (fields, methods) =
        (owner.fields().iter().map(|field| field.token()), owner.methods().iter().map(|method| method.token()));
    [owner.token()].into_iter().chain(fields).chain(methods).chain(properties).collect()
}

fn matching(owner: Ty, token: u32, class: Ty) -> Vec<(Attribute, Method)> {
    let all = owner.assembly().attributes_of(kiln_metadata::Token(token));
    let with_constructors = all.filter_map(|attribute| Some((attribute, attribute.constructor().ok()?)));
    with_constructors.filter(|(_, constructor)| constructor.owner().can_cast_to(class).unwrap_or(false)).collect()
}

fn instantiate(out: &mut Emitter, attribute: Attribute, constructor: Method) -> Result<Value> {
    let arguments = attribute.arguments()?;
    let fixed =
        arguments.fixed.iter().zip(&constructor.signature()?.parameters).map(|(value, &ty)| argument(out, value, ty));
    let fixed = fixed.collect::<Result<Vec<Typed>>>()?;
    let object = out.new_object(constructor, &fixed)?;
    for (name, value) in &arguments.named {
        let mut classes = std::iter::successors(Some(constructor.owner()), |ty| ty.base().ok().flatten());
        match classes
            .find_map(|class| class.method(&format!("set_{name}")).map(Ok).or_else(|_| class.field(name).map(Err)).ok())
        {
            Some(Ok(setter)) => {
                let value = argument(out, value, setter.signature()?.parameters[0])?;
                out.call_virtual(setter, &[object, value])?;
            }
            Some(Err(field)) => {
                let value = argument(out, value, field.ty()?)?;
                out.store_field(object.value, field.owner(), name, value.value)?;
            }
            None => return opens(format!("reflection: the argument {name} of {}", constructor.owner())),
        }
    }
    Ok(object.value)
}

fn argument(out: &mut Emitter, value: &AttributeValue, ty: Ty) -> Result<Typed> {
    let constant = match (value, Type::of(ty)?.widened(), ty.element()) {
        (&AttributeValue::Bool(flag), Type::I32, _) => Constant::I32(flag.into()),
        (&AttributeValue::Integer(number), Type::I32, _) => Constant::I32(number as i32),
        (&AttributeValue::Integer(number), Type::I64, _) => Constant::I64(number),
        (&AttributeValue::Float(number), Type::F32, _) => Constant::F32((number as f32).to_bits()),
        (&AttributeValue::Float(number), Type::F64, _) => Constant::F64(number.to_bits()),
        (AttributeValue::String(text), ..) => text.as_deref().map_or(Constant::Zero(Type::Ref), Constant::string),
        (AttributeValue::Type(named), ..) => named.map_or(Constant::Zero(Type::Ref), Constant::Descriptor),
        (AttributeValue::Array(items), _, Some(element)) if !items.is_empty() => {
            let items = items.iter().map(|item| Ok(argument(out, item, element)?.value)).collect::<Result<Vec<_>>>()?;
            return Ok(Typed::new(out.array_of(element, &items)?, ty));
        }
        // The type of a boxed number is not known here, nor whether an array is empty or null.
        _ => return opens(format!("reflection: an attribute's argument of type {ty}")),
    };
    let constant = out.constant(constant);
    Ok(Typed::new(out.narrow(Type::of(ty)?, constant), ty))
}
