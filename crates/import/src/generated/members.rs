//! What reflection runs to call one method, or to read or write one field, in a closed program.
//!
//! `access` is the overlay's `MemberAccess`, whose target has been checked.

use crate::emit::{Emitter, Typed};
use crate::failure::{Result, invalid};
use kiln_ir::{Constant, Op, Type, Value};
use kiln_metadata::Token;
use kiln_types::{Field, Method, Ty, TyKind};

pub(super) fn get(out: &mut Emitter, field: Field, access: Value) -> Result<Value> {
    let value = if field.is_literal() {
        out.constant(literal(field)?)
    } else {
        let address = field_address(out, field, access)?;
        out.load(Type::of_field(field), address)
    };
    Ok(out.box_value(field.ty()?, Typed::new(value, field.ty()?))?.value)
}

pub(super) fn set(out: &mut Emitter, field: Field, access: Value) -> Result<Value> {
    let value = argument(out, "Argument", field.ty()?, access, 0)?;
    let address = field_address(out, field, access)?;
    out.store(Type::of_field(field), address, value);
    Ok(out.zero(Type::Ref))
}

fn literal(field: Field) -> Result<Constant> {
    const STRING: u8 = 0x0E;
    let Some(row) = field.owner().assembly().metadata().constant(Token(field.token()))? else {
        return invalid(format!("{field} has no value"));
    };
    Ok(match Constant::decode(Type::of_field(field), row.value) {
        Some(number) => number,
        None if row.element_type as u8 == STRING => {
            Constant::utf16(row.value.as_chunks().0.iter().map(|&unit| u16::from_le_bytes(unit)).collect())
        }
        None => Constant::Zero(Type::Ref),
    })
}

fn argument(out: &mut Emitter, helper: &str, ty: Ty, access: Value, index: usize) -> Result<Value> {
    let index = out.i32(index as i32);
    out.call_helper(helper, &[ty], &[access, index])
}

/// Says that the arguments are in order, and gives the target: an object, or the value in a box.
fn begin(out: &mut Emitter, owner: Ty, access: Value) -> Result<Value> {
    let target = out.call_helper("BeginAccess", &[], &[access])?;
    Ok(if owner.is_value_type() { out.emit(Op::BoxData, Type::Addr, &[target]) } else { target })
}

fn field_address(out: &mut Emitter, field: Field, access: Value) -> Result<Value> {
    let target = begin(out, field.owner(), access)?;
    out.instance_field_address(target, field)
}

pub(super) fn invoke(out: &mut Emitter, method: Method, access: Value) -> Result<Value> {
    let (signature, owner) = (method.signature()?, method.owner());
    let (mut arguments, mut variables) = (Vec::new(), Vec::new());
    for (index, &ty) in signature.parameters.iter().enumerate() {
        let value = if let TyKind::ByRef(element) = ty.kind() {
            let value = argument(out, "ExactArgument", element, access, index)?;
            let address = out.spill(Type::of(element)?, value);
            variables.push((index, element, address));
            address
        } else {
            argument(out, "Argument", ty, access, index)?
        };
        arguments.push(Typed::new(value, ty));
    }
    let result = if method.is_constructor() {
        let target = out.call_helper("BeginAccess", &[], &[access])?;
        let is_new = out.is_zero(target);
        out.choose(is_new, Type::Ref, |out, is_new| {
            if is_new {
                let made = out.new_object(method, &arguments)?;
                return Ok(out.box_value(owner, made)?.value);
            }
            let this = begin(out, owner, access)?;
            out.call(method, &[&[this.into()], &arguments[..]].concat())?;
            Ok(out.zero(Type::Ref))
        })?
    } else {
        let this = begin(out, owner, access)?;
        let result = match method.is_static() {
            true => out.call(method, &arguments)?,
            false => out.call_virtual(method, &[&[this.into()], &arguments[..]].concat())?,
        };
        if signature.result.is_void() {
            out.zero(Type::Ref)
        } else {
            out.box_value(signature.result, Typed::new(result, signature.result))?.value
        }
    };
    for (index, ty, address) in variables {
        let (index, value) = (out.i32(index as i32), out.load(Type::of(ty)?, address));
        out.call_helper("ReturnArgument", &[ty], &[access, index, value])?;
    }
    Ok(result)
}
