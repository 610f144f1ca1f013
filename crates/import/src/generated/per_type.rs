//! The code behind a virtual slot where no IL implements it.

use crate::emit::{Emitter, Typed};
use crate::failure::{Result, invalid};
use kiln_ir::{Binary, Constant, FunctionId, Op, Role, Type, Value};
use kiln_types::{Field, Method, Ty, TyKind};

pub(super) fn define(out: &mut Emitter, selector: Method, ty: Ty, parameters: &[Value]) -> Result<Value> {
    if selector.owner() != out.importer.overlay.intrinsics {
        out.throw_unresolved(ty, selector, ty.resolve_virtual(selector)?)?;
        return Ok(out.void());
    }
    match selector.name() {
        "FieldsEqual" => fields_equal(out, ty, parameters[0], parameters[1]),
        "FieldsHash" => fields_hash(out, ty, parameters[0]),
        "FieldValues" => field_values(out, ty, parameters[0]),
        "MulticastInvoker" => {
            let invoker = FunctionId { method: ty.method("Invoke")?, role: Role::Multicast };
            Ok(out.constant(Constant::Function(invoker)))
        }
        name => invalid(format!("{name} is not dispatched by type")),
    }
}

fn fields_equal(out: &mut Emitter, ty: Ty, first: Value, second: Value) -> Result<Value> {
    let [first, second] = [first, second].map(|object| out.emit(Op::BoxData, Type::Addr, &[object]));
    if is_compared_as_bits(ty)? {
        let size = out.i64(ty.value_size()?.into());
        return Ok(out.builtin(kiln_ir::builtins::BYTES_EQUAL, Type::I32, &[first, second, size]));
    }
    reject_inline_array(out, ty)?;
    for field in instance_fields(ty) {
        let addresses = [out.instance_field_address(first, field)?, out.instance_field_address(second, field)?];
        let are_equal = out.call_helper("FieldEquals", &[boxable_type(field)?], &addresses)?;
        let differ = out.is_zero(are_equal);
        out.when(differ, |out| {
            out.return_value(are_equal);
            Ok(())
        })?;
    }
    Ok(out.bool(true))
}

fn fields_hash(out: &mut Emitter, ty: Ty, object: Value) -> Result<Value> {
    let data = out.emit(Op::BoxData, Type::Addr, &[object]);
    if is_compared_as_bits(ty)? {
        let size = out.i32(ty.value_size()? as i32);
        return out.call_helper("HashBytes", &[], &[data, size]);
    }
    reject_inline_array(out, ty)?;
    for field in instance_fields(ty) {
        let address = out.instance_field_address(data, field)?;
        let value = if Type::of_field(field) == Type::Ref { out.load(Type::Ref, address) } else { address };
        let is_present = out.is_not_zero(value);
        out.when(is_present, |out| {
            let hash = out.call_helper("FieldHash", &[boxable_type(field)?], &[address])?;
            let seed = out.i32(ty.stable_hash() as i32);
            let hash = out.binary(Binary::Xor, hash, seed);
            out.return_value(hash);
            Ok(())
        })?;
    }
    Ok(out.i32(ty.stable_hash() as i32))
}

fn field_values(out: &mut Emitter, class: Ty, object: Value) -> Result<Value> {
    let mut values = Vec::new();
    for field in std::iter::successors(Some(class), |ty| ty.base().ok().flatten()).flat_map(instance_fields) {
        let (address, ty) = (out.instance_field_address(object, field)?, boxable_type(field)?);
        let value = out.load(Type::of_field(field), address);
        values.push(out.box_value(ty, Typed::new(value, ty))?.value);
    }
    out.array_of(class.universe().known.object, &values)
}

/// A struct that has its own `Equals` reaches these only through `base`, so bits are enough for a primitive.
fn is_compared_as_bits(ty: Ty) -> Result<bool> {
    Ok(ty.underlying().primitive().is_some() || ty.layout()?.repeat == 1 && ty.is_bitwise_comparable()?)
}

fn reject_inline_array(out: &mut Emitter, ty: Ty) -> Result<()> {
    if ty.layout()?.repeat == 1 { Ok(()) } else { out.throw_with("ThrowInlineArrayComparison", &[]) }
}

fn instance_fields(ty: Ty) -> impl Iterator<Item = Field> {
    ty.fields().iter().copied().filter(|field| !field.is_static())
}

fn boxable_type(field: Field) -> Result<Ty> {
    let ty = field.ty()?;
    let is_pointer = matches!(ty.kind(), TyKind::Pointer(_) | TyKind::FunctionPointer(_));
    Ok(if is_pointer { ty.universe().primitive(kiln_types::Primitive::IntPtr) } else { ty })
}
