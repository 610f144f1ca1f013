//! The type that a reference has whatever tests it passes, which says what can be read from it ahead of time.

use kiln_ir::{Constant, Function, FunctionId, Op, Role, Type, Value, has_explicit_layout};
use kiln_types::{Ty, TyKind};

pub(super) fn declared_type(id: FunctionId, function: &Function, value: Value) -> Option<Ty> {
    let operands = &function[value].operands;
    match function[value].op {
        Op::Parameter if id.original().role == Role::Body => {
            let index = function.parameters().iter().position(|&parameter| parameter == value)?;
            match index.checked_sub(usize::from(!id.method.is_static())) {
                Some(index) => id.method.signature().ok()?.parameters.get(index).copied(),
                None => Some(id.method.owner()),
            }
        }
        Op::Extract(field) => field.ty().ok(),
        Op::Load(Type::Ref, _) => match function[operands[0]].op {
            Op::FieldAddress(field) | Op::Constant(Constant::Static(field)) => {
                field.ty().ok().filter(|_| !has_explicit_layout(field.owner()))
            }
            _ => {
                let array = declared_type(id, function, element_at(function, operands[0])?.0)?;
                array.element().filter(|element| element.is_reference())
            }
        },
        Op::Call(callee) if callee.original().role == Role::Body => Some(callee.method.signature().ok()?.result),
        _ => function.exact_class(value, id.method.owner()),
    }
}

/// The array and the index of an element's address; no index means the first.
pub(super) fn element_at(function: &Function, address: Value) -> Option<(Value, Option<Value>)> {
    match (function[address].op, &function[address].operands[..]) {
        (Op::Elements, &[array]) => Some((array, None)),
        (Op::Index(_), &[first, index]) if function[first].op == Op::Elements => {
            Some((function[first].operands[0], Some(index)))
        }
        _ => None,
    }
}

pub(super) fn has_length(ty: Ty) -> bool {
    matches!(ty.kind(), TyKind::Array(_) | TyKind::MultiArray(..)) || ty == ty.universe().known.string
}
