//! Reflection whose operands are constant, which keeps a program closed.
//!
//! Only plain cases are answered here. Any other call is left as it is, and opens the program.

mod arrays;
mod attributes;
mod hints;
mod lookup;
mod objects;

pub(crate) use attributes::create as create_attributes;

use super::{Call, Expansion};
use crate::emit::{Emitter, Typed};
use kiln_ir::{Constant, Op, Type, Value};
use kiln_types::{Method, Ty, TyKind};

/// Whether `method` may be answered once more is known about its arguments.
pub(crate) fn applies(method: Method) -> bool {
    const OWNERS: [&str; 6] =
        ["Type", "RuntimeType", "Activator", "Attribute", "CustomAttributeExtensions", "MemberInfo"];
    OWNERS.contains(&method.owner().name()) && method.assembly() == method.owner().universe().corelib()
}

pub(crate) fn expand(out: &mut Emitter, method: Method, arguments: &[Typed]) -> Expansion {
    if out.importer.is_open() || !applies(method) {
        return Ok(None);
    }
    let values: Vec<Value> = arguments.iter().map(|argument| argument.value).collect();
    let call = Call { method, name: method.name(), arguments, values: &values };
    let subject = values.first().and_then(|&first| out.constant_type(first));
    Ok(Some(match (call.name, subject, &values[..]) {
        ("GetCustomAttribute" | "GetCustomAttributes" | "IsDefined", ..) => return attributes::expand(out, call),
        ("GetType", _, &[name]) if method.is_static() => return Ok(type_named(out, name).map(|ty| out.descriptor(ty))),
        ("GetType", _, &[name, _]) if method.signature()?.parameters[1].name() == "Boolean" => {
            return Ok(type_named(out, name).map(|ty| out.descriptor(ty)));
        }
        ("MakeGenericType", Some(definition), &[_, arguments])
            if definition.is_definition() && definition.is_open() =>
        {
            let instance = constant_types(out, arguments).and_then(|arguments| definition.instantiate(&arguments).ok());
            let is_allowed = |ty: &Ty| ty.context().first_violation(definition.arguments()) == Ok(None);
            return Ok(instance.filter(is_allowed).map(|ty| out.descriptor(ty)));
        }
        (_, Some(ty), _) if ty.kind() != TyKind::Named || ty.is_open() => return Ok(None),
        ("CreateInstance", Some(ty), [_]) if !ty.is_byref_like() && !ty.is_void() && !ty.is_delegate() => {
            out.call_helper("CreateInstance", &[ty], &[])?
        }
        ("GetInterfaces", Some(ty), _) => out.type_array(ty.interfaces()?)?,
        (_, Some(ty), _) if !method.is_static() => return lookup::expand(out, call, ty),
        _ => return Ok(None),
    }))
}

/// A name without an assembly is looked for in the caller's, and then in the core library.
fn type_named(out: &Emitter, name: Value) -> Option<Ty> {
    let (name, caller) = (out.constant_text(name)?, out.position?.method.assembly());
    let is_plain = |part: &str| part.chars().all(|letter| letter.is_alphanumeric() || "._+`".contains(letter));
    match name.split_once(", ") {
        None if is_plain(&name) => caller.find_type(&name).or_else(|_| caller.universe().core_type(&name)).ok(),
        Some((name, assembly)) if is_plain(name) && is_plain(assembly) => {
            caller.universe().assembly(assembly).ok()?.find_type(name).ok()
        }
        _ => None,
    }
}

/// The elements of an empty array, or of one that has just been made and filled with constants.
fn constant_types(out: &Emitter, array: Value) -> Option<Vec<Ty>> {
    let function = &out.function;
    let length = match (function[array].op, &function[array].operands[..]) {
        (Op::NewArray(_), &[length]) => usize::try_from(function.integer(length)?).ok()?,
        (Op::Constant(Constant::Object(object)), _) => return (object.length()?.integer()? == 0).then(Vec::new),
        (Op::Call(callee), []) => {
            return (callee.method.name() == "Empty" && applies_to_arrays(callee.method)).then(Vec::new);
        }
        (Op::Load(..), &[address]) => {
            let Constant::Static(field) = function.constant(address)? else { return None };
            let is_core = field.owner().assembly() == field.owner().universe().corelib();
            return (is_core && (field.name() == "EmptyTypes" || field.owner().name() == "EmptyArray`1"))
                .then(Vec::new);
        }
        _ => return None,
    };
    let mut types = vec![None; Some(length).filter(|&length| length <= function.values.len())?];
    let mut later = function.values.iter().skip_while(|&(value, _)| value != array).map(|(_, instruction)| instruction);
    later.try_for_each(|instruction| {
        let uses_array = instruction.operands.iter().any(|&operand| function.base_of(operand) == array);
        match (instruction.op, &instruction.operands[..]) {
            (Op::Store(Type::Ref, _), &[address, stored]) if function.base_of(address) == array => {
                let index = match (function[address].op, &function[address].operands[..]) {
                    (Op::Index(_), &[_, index]) => function.integer(index)?,
                    _ => 0,
                };
                types.get_mut(index as usize)?.replace(out.constant_type(stored)?).is_none().then_some(())
            }
            (Op::Elements | Op::Index(_) | Op::Length | Op::Compare(_) | Op::DescriptorOf, _) => Some(()),
            (Op::Call(callee), _) if callee.method.owner() == out.importer.overlay.helpers => Some(()),
            _ => (!uses_array).then_some(()),
        }
    })?;
    types.into_iter().collect()
}

fn applies_to_arrays(method: Method) -> bool {
    method.owner() == method.owner().universe().known.array
}
