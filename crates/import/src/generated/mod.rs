//! Decides where a function's body comes from, and writes those that no IL gives.

mod accessors;
mod asynchronous;
mod delegates;
mod members;
pub(crate) mod native;
mod per_type;

use crate::body::{self, Part, Rewrite, Widenings};
use crate::emit::{Emitter, Typed};
use crate::failure::{Result, unsupported};
use crate::{Linkage, argument_types, interop, intrinsics, result_type};
use kiln_ir::{FunctionId, Op, Role, Type, Value};
use kiln_types::Method;

pub(crate) fn define(out: &mut Emitter, id: FunctionId, widenings: &mut Widenings) -> Result<()> {
    let (method, parameters) = (id.method, out.parameters());
    if id.has_receiver() {
        out.assume_not_null(parameters[0]);
    }
    let result = match id.role {
        Role::Body if out.importer.forwards_async(id) => asynchronous::forward(out, method, &parameters)?,
        Role::Body | Role::Copy(_) | Role::NullReceiver | Role::AsyncStart | Role::AsyncStep => {
            return define_method(out, id, widenings);
        }
        Role::Filter(clause) => {
            let source = out.importer.overlay.replacement(method)?.unwrap_or(method);
            return body::translate(
                &mut out.for_method(source),
                method,
                Part::Filter(clause as usize),
                None,
                widenings,
            );
        }
        Role::Unboxing => {
            let data = out.emit(Op::BoxData, Type::Addr, &[parameters[0]]);
            out.call(method, &as_declared(method, &[&[data], &parameters[1..]].concat())?)?
        }
        Role::IgnoringTarget if method.is_static() => {
            out.emit(Op::Call(method.into()), result_type(method)?, &parameters[1..])
        }
        // Only the user's methods have a copy that takes a null receiver.
        Role::IgnoringTarget if method.is_virtual() || !out.origin.is_user() => {
            out.call_virtual(method, &as_declared(method, &parameters[1..])?)?
        }
        Role::IgnoringTarget => out.call_unchecked(method, &as_declared(method, &parameters[1..])?)?,
        Role::NativeEntry => interop::enter(out, method, &parameters)?,
        Role::Multicast => delegates::invoke_each(out, method, &parameters)?,
        Role::ForMethod(target) => members::invoke(out, target, parameters[0])?,
        Role::ForField(field) if method.name() == "GetField" => members::get(out, field, parameters[0])?,
        Role::ForField(field) => members::set(out, field, parameters[0])?,
        Role::ForType(ty) if method.owner() == ty && ty.is_delegate() => {
            interop::invoke_native(out, method, &parameters)?
        }
        Role::ForType(ty) => per_type::define(out, method, ty, &parameters)?,
    };
    out.return_value(result);
    Ok(())
}

fn define_method(out: &mut Emitter, id: FunctionId, widenings: &mut Widenings) -> Result<()> {
    let method = id.method;
    let arguments = as_declared(method, &out.parameters())?;
    let overlay = &out.importer.overlay;
    if let Some(result) = intrinsics::expand(out, method, &arguments)? {
        return finish(out, result);
    }
    let replacement = overlay.replacement(method)?;
    if replacement.is_none()
        && let Some(failure) = overlay.refusal(method).or_else(|| overlay.dropped(method))
    {
        return Err(failure);
    }
    let source = replacement.unwrap_or(method);
    let out = &mut out.for_method(source);
    if source.is_runtime_async() {
        return unsupported(format!("runtime-async methods: {method}"));
    }
    if source.body()?.is_some() {
        try_short_cut(out, method, &arguments)?;
        let rewrite = Rewrite::of(out, id)?;
        return body::translate(out, method, Part::Whole, rewrite, widenings);
    }
    let result = match (source.array_accessor(), accessors::attribute(source)) {
        (Some(accessor), _) => out.access_array(source.owner(), accessor, &arguments, false)?,
        (_, Some(attribute)) => accessors::define(out, source, attribute, &arguments)?,
        _ => native::define(out, source, &arguments)?,
    };
    finish(out, result)
}

fn try_short_cut(out: &mut Emitter, method: Method, arguments: &[Typed]) -> Result<()> {
    // Interpreted, a short cut is no shorter.
    let is_compiled = out.importer.settings.linkage != Linkage::Interpreted;
    let Some(short_cut) = out.importer.overlay.short_cut(method)?.filter(|_| is_compiled) else { return Ok(()) };
    let storage = Type::of(method.signature()?.result)?;
    let result = (storage != Type::Void).then(|| out.temporary(storage));
    let is_done = out.call(short_cut, &[arguments, result.map(Typed::from).as_slice()].concat())?;
    out.when(is_done, |out| {
        let result = result.map_or(out.void(), |result| out.load(storage, result));
        finish(out, result)
    })
}

fn finish(out: &mut Emitter, result: Value) -> Result<()> {
    let result = match out.function.result {
        Type::Void => result,
        ty => out.convert_implicitly(result, ty)?,
    };
    out.return_value(result);
    Ok(())
}

fn as_declared(method: Method, values: &[Value]) -> Result<Vec<Typed>> {
    Ok(values.iter().zip(argument_types(method)?).map(|(&value, ty)| Typed::new(value, ty)).collect())
}

pub(crate) use delegates::{code_and_target, invoke};
