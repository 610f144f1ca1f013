//! Settles calls, type tests and static data from what is known about the whole program.

use crate::{Surroundings, statics};
use kiln_import::Importer;
use kiln_ir::{Builder, Condition, Constant, Function, FunctionId, Op, Role, Type, Value};
use kiln_types::{Method, Ty, TyKind};
use std::sync::Arc;

/// With more classes than this, a question seldom has the same answer for all.
const MOST_CLASSES: usize = 128;

pub enum Settled {
    Value(Value),
    /// A direct call, which takes the operands from this one on.
    Call(FunctionId, usize),
    /// No object can be the receiver.
    Impossible,
    Open,
}

pub fn settle(surroundings: &dyn Surroundings, out: &mut Builder, op: Op, ty: Type, operands: &[Value]) -> Settled {
    let instances = |target| surroundings.closed_world().map(|world| world.instances(target));
    let is_undescribed = |ty| surroundings.closed_world().is_some_and(|world| !world.describes(ty));
    match op {
        Op::Call(callee) => Settled::Call(callee, 0),
        Op::Initialize(class) => match surroundings.statics().evaluate(surroundings.importer(), class) {
            Some(Ok(_)) => Settled::Value(out.zero(ty)),
            Some(Err(reason)) => {
                out.function
                    .remark(out.position, format!("the static constructor of {class} runs at run time: {reason}"));
                Settled::Open
            }
            None => Settled::Open,
        },
        Op::Load(storage, _) => {
            statics::fold_load(surroundings, out, storage, operands[0]).map_or(Settled::Open, Settled::Value)
        }
        Op::CallIndirect => match out.function.constant(operands[0]) {
            Some(Constant::Function(callee)) if accepts(callee, out.function.types_of(&operands[1..]), ty) => {
                Settled::Call(callee, 1)
            }
            _ => Settled::Open,
        },
        Op::CallVirtual(selector) | Op::VirtualTarget(selector) => {
            match targets(surroundings, &out.function, selector, operands[0], 1).as_deref() {
                Some(&[(target, _)]) if op == Op::CallVirtual(selector) => Settled::Call(target, 0),
                Some(&[(target, _)]) => Settled::Value(out.constant(Constant::Function(target))),
                Some([]) => Settled::Impossible,
                _ => Settled::Open,
            }
        }
        Op::Compare(condition @ (Condition::Equal | Condition::NotEqual))
            if operands.iter().filter_map(|&x| out.function.named_type(x)).any(is_undescribed) =>
        {
            Settled::Value(out.bool(condition == Condition::NotEqual))
        }
        Op::Exists(target) if surroundings.world().is_some() => {
            Settled::Value(out.bool(instances(target).is_none_or(|all| !all.is_empty())))
        }
        // The overlay can make multi-dimensional array types at run time.
        Op::IsInstance(target) | Op::IsExactly(target) if matches!(target.kind(), TyKind::MultiArray(..)) => {
            Settled::Open
        }
        Op::IsInstance(target) => {
            let passing = instances(target);
            let classes = classes_of(surroundings, &out.function, operands[0]);
            let passes = |class: &Ty| class.can_cast_to(target).ok();
            match classes {
                _ if passing.is_some_and(|passing| passing.is_empty()) => Settled::Value(out.bool(false)),
                Some(classes) if classes.iter().all(|class| passes(class) == Some(false)) => {
                    Settled::Value(out.bool(false))
                }
                Some(classes) if classes.iter().all(|class| passes(class) == Some(true)) => {
                    Settled::Value(out.is_not_zero(operands[0]))
                }
                _ => match passes_by_declaration(surroundings, &out.function, operands[0], target) {
                    Some(true) => Settled::Value(out.is_not_zero(operands[0])),
                    Some(false) => Settled::Value(out.bool(false)),
                    None => Settled::Open,
                },
            }
        }
        Op::IsExactly(target) if instances(target).is_some_and(|all| all.iter().all(|&class| class == target)) => {
            Settled::Value(out.bool(true))
        }
        _ => Settled::Open,
    }
}

/// Whether `value` is an instance of `target` when it is not null, if its declared type says so for any class at all.
fn passes_by_declaration(
    surroundings: &dyn Surroundings,
    function: &Function,
    value: Value,
    target: Ty,
) -> Option<bool> {
    let (world, declared) = (surroundings.world()?, function.declared_type(value)?);
    // A type with no instances may be a view that `Unsafe.As` gives of another.
    if world.instances(declared).is_empty() {
        return None;
    }
    if declared.can_cast_to(target).ok()? {
        return Some(true);
    }
    // Classes form a tree. Interfaces do not, and by variance neither do arrays or delegates among themselves.
    let may_meet = declared.is_interface()
        || target.is_interface()
        || declared.is_array() && target.is_array()
        || declared.has_variance() && target.has_variance()
        || target.can_cast_to(declared).ok()?;
    (!may_meet).then_some(false)
}

/// A function pointer can be cast to any signature, so a call through it need not fit.
pub fn accepts(callee: FunctionId, arguments: Vec<Type>, result: Type) -> bool {
    callee.role != Role::NativeEntry
        && kiln_import::signature_of(callee).is_ok_and(|declared| declared == (arguments, result))
}

/// The classes that `value` can have when it is not null, if they are few.
fn classes_of(surroundings: &dyn Surroundings, function: &Function, value: Value) -> Option<Arc<[Ty]>> {
    if let Some(exact) = function.exact_class(value, surroundings.importer().universe().known.object) {
        return Some([exact].into());
    }
    // When nothing fits, the value is null or `Unsafe.As` has been at work.
    let classes = surroundings.closed_world()?.instances(function.declared_type(value)?);
    (1..=MOST_CLASSES).contains(&classes.len()).then_some(classes)
}

/// The functions that a virtual call on `receiver` can run, each with its classes, unless there are more than `most`.
pub fn targets(
    surroundings: &dyn Surroundings,
    function: &Function,
    selector: Method,
    receiver: Value,
    most: usize,
) -> Option<Vec<(FunctionId, Vec<Ty>)>> {
    let importer = surroundings.importer();
    let required = importer.receiver_type(selector);
    let is_suitable = |classes: &Arc<[Ty]>| classes.iter().any(|class| class.can_cast_to(required).unwrap_or(false));
    let classes = classes_of(surroundings, function, receiver).filter(is_suitable);
    let classes = classes.or_else(|| Some(surroundings.closed_world()?.instances(required)))?;
    group_by_target(importer, selector, &classes, most)
}

/// What `selector` runs for those of `classes` that have it, unless that is more than `most` functions.
pub fn group_by_target(
    importer: &Importer,
    selector: Method,
    classes: &[Ty],
    most: usize,
) -> Option<Vec<(FunctionId, Vec<Ty>)>> {
    let required = importer.receiver_type(selector);
    let mut targets: Vec<(FunctionId, Vec<Ty>)> = Vec::new();
    for &class in classes.iter().filter(|class| class.can_cast_to(required).unwrap_or(false)) {
        let target = importer.resolve(class, selector).ok()?;
        match targets.iter().position(|known| known.0 == target) {
            Some(known) => targets[known].1.push(class),
            None if targets.len() == most => return None,
            None => targets.push((target, vec![class])),
        }
    }
    Some(targets)
}
