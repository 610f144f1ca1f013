//! Calling delegates. `_methodPtr` is a function that takes `_target` first.

use crate::emit::Emitter;
use crate::failure::Result;
use crate::result_type;
use kiln_ir::{Binary, Condition, Edge, Op, Type, Value};
use kiln_types::Method;

/// `arguments` start with the delegate.
pub(crate) fn invoke(out: &mut Emitter, method: Method, arguments: &[Value]) -> Result<Value> {
    let (code, target) = code_and_target(out, arguments[0])?;
    let result = out.emit(Op::CallIndirect, result_type(method)?, &[&[code, target], &arguments[1..]].concat());
    out.function[result].declared = Some(method.signature()?.result);
    Ok(result)
}

pub(crate) fn code_and_target(out: &mut Emitter, delegate: Value) -> Result<(Value, Value)> {
    let base = out.importer.universe.known.delegate;
    Ok((out.load_field(delegate, base, "_methodPtr")?.value, out.load_field(delegate, base, "_target")?.value))
}

/// Calls each delegate of a list, which is never empty, and gives the last result.
pub(super) fn invoke_each(out: &mut Emitter, method: Method, arguments: &[Value]) -> Result<Value> {
    let base = out.importer.universe.known.multicast_delegate;
    let list = out.load_field(arguments[0], base, "_invocationList")?.value;
    let count = out.load_field(arguments[0], base, "_invocationCount")?.value;
    let (header, done, [zero, one]) =
        (out.add_block(&[Type::I64]), out.add_block(&[]), [0, 1].map(|number| out.i64(number)));
    out.jump(header, &[zero]);
    out.enter_loop(header);
    let index = out.function[header].parameters[0];
    let element = out.element_address(list, index, Type::Ref)?;
    let delegate = out.load(Type::Ref, element);
    let result = invoke(out, method, &[&[delegate], &arguments[1..]].concat())?;
    let next = out.binary(Binary::Add, index, one);
    let has_more = out.compare(Condition::Less, next, count);
    out.branch(has_more, Edge::new(header, &[next]), done);
    out.enter_merge(done);
    Ok(result)
}
