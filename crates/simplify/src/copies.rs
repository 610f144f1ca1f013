//! Copies a method for callers that know more about its arguments than it does, when it dispatches on them.

use crate::World;
use kiln_import::Importer;
use kiln_ir::{Constant, Function, FunctionId, Hint, Op, Role, Value};
use std::sync::Arc;

const LARGEST_ORIGINAL: usize = 1500;
/// How many calls an argument is followed through, in search of a dispatch on it.
const DEEPEST_SEARCH: usize = 4;

/// Gives the IR of any method.
pub(crate) type Originals<'a> = &'a dyn Fn(FunctionId) -> Option<Arc<Function>>;

/// For each parameter of `callee`, what a copy could gain from knowing. `None` when that is nothing.
pub(crate) fn hints(
    world: &dyn World,
    originals: Originals,
    callee: FunctionId,
    caller: &Function,
    arguments: &[Value],
) -> Option<Vec<Option<Hint>>> {
    let body = originals(callee).filter(|body| body.values.len() <= LARGEST_ORIGINAL)?;
    let hint = |(index, &argument): (usize, &Value)| {
        let hint = match (caller.constant(argument), body.declared_type(body.parameters()[index])?) {
            (Some(Constant::Object(delegate)), _) if delegate.class().is_delegate() => Hint::Delegate(delegate),
            (_, wide) => {
                let narrow =
                    caller.declared_type(argument).filter(|&narrow| narrow != wide && !narrow.is_interface())?;
                (world.instances(narrow).len() < world.instances(wide).len()).then_some(Hint::Class(narrow))?
            }
        };
        dispatches_on(originals, callee, index, DEEPEST_SEARCH).then_some(hint)
    };
    let hints: Vec<Option<Hint>> = arguments.iter().enumerate().map(hint).collect();
    hints.iter().any(Option::is_some).then_some(hints)
}

fn dispatches_on(originals: Originals, id: FunctionId, index: usize, depth: usize) -> bool {
    let Some(function) = originals(id).filter(|_| depth > 0 && id.role == Role::Body) else { return false };
    let parameter = function.parameters()[index];
    function.instructions().map(|value| &function[value]).any(|user| match user.op {
        Op::CallVirtual(_) | Op::IsInstance(_) => user.operands[0] == parameter,
        Op::FieldAddress(field) => {
            user.operands[0] == parameter && field.owner() == field.owner().universe().known.delegate
        }
        Op::Call(next) if next != id => {
            let passed = user.operands.iter().position(|&operand| operand == parameter);
            passed.is_some_and(|index| dispatches_on(originals, next, index, depth - 1))
        }
        _ => false,
    })
}

/// Makes the original's IR that of the copy.
pub(crate) fn apply(function: &mut Function, hints: &[Option<Hint>]) {
    for (parameter, &hint) in function.parameters().to_vec().into_iter().zip(hints) {
        match hint {
            Some(Hint::Class(class)) => function[parameter].declared = Some(class),
            Some(Hint::Delegate(delegate)) => replace(function, parameter, Constant::Object(delegate)),
            Some(Hint::Type(ty)) => replace(function, parameter, Constant::Descriptor(ty)),
            None => {}
        }
    }
}

fn replace(function: &mut Function, parameter: Value, constant: Constant) {
    let constant = function.add_constant(constant);
    let replacement = |used| if used == parameter { constant } else { used };
    function.blocks.keys().for_each(|block| function.replace_uses_in(block, replacement));
}

/// A copy for the constant types that a method reflects on, in which that reflection can be answered.
pub(crate) fn for_reflected_types(
    importer: &Importer,
    callee: FunctionId,
    caller: &Function,
    arguments: &[Value],
) -> Option<FunctionId> {
    let constant_type = |&argument: &Value| match caller.constant(argument)? {
        Constant::Descriptor(ty) => Some(Hint::Type(ty)),
        _ => None,
    };
    if callee.role != Role::Body || arguments.iter().all(|argument| constant_type(argument).is_none()) {
        return None;
    }
    let reflected = importer.reflected_arguments(callee.method);
    let hint = |(index, argument)| constant_type(argument).filter(|_| reflected.contains(&index));
    let hints: Vec<Option<Hint>> = arguments.iter().enumerate().map(hint).collect();
    hints.iter().any(Option::is_some).then(|| FunctionId { role: Role::copy(&hints), ..callee })
}

pub(crate) fn knows_type(id: FunctionId) -> bool {
    matches!(id.role, Role::Copy(hints) if hints.iter().any(|hint| matches!(hint, Some(Hint::Type(_)))))
}
