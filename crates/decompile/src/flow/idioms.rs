//! Runs of steps that C# writes as one expression: array literals, `+=`, `++`, and an assignment used as a value.

use kiln_types::{Member, Method, Primitive, Ty};

use super::Role;
use super::inline::Inliner;
use crate::companions::COMPILER_SERVICES;
use crate::expr::{Binary, Expr, Op};
use crate::numbers::{self, Class};

/// `place = place + value`
pub fn compound_assignment(inliner: &mut Inliner, expr: &mut Expr) -> bool {
    let (Op::Assign, [place, value]) = (&expr.op, &mut expr.args[..]) else { return false };
    let is_compound = matches!(value.op, Op::Binary { checked: false, .. })
        && (value.ty == place.ty && numbers::class(place.ty) != Class::Other)
        && (numbers::class(place.ty) != Class::Pointer || value.elements().is_some())
        && value.args[0] == *place
        && !place.has_effects();
    if is_compound {
        inliner.forget(place);
        value.args[0] = Expr::leaf(Op::Previous, place.ty);
    }
    is_compound
}

/// `old = place; place = old + 1`
pub fn post_step(inliner: &mut Inliner, previous: &mut Expr, next: &mut Expr) -> bool {
    let (Some((old, read)), Op::Assign, [place, value]) = (previous.definition(), &next.op, &next.args[..]) else {
        return false;
    };
    let Op::Binary { op: op @ (Binary::Add | Binary::Subtract), checked: false } = value.op else { return false };
    let is_step = (value.args[0].var(), value.args[1].int()) == (Some(old), Some(1))
        && read == place
        && (value.ty == place.ty && numbers::class(place.ty).is_integer())
        && (!place.has_effects() && place.mentions(old) == 0);
    if is_step {
        inliner.forget(next);
        previous.args[1] = Expr::new(Op::PostStep(op), place.ty, [place.clone()]);
        *next = previous.take();
    }
    is_step
}

/// `place = temporary; variable = temporary`, which becomes `variable = (place = temporary)`.
pub fn stored_value(inliner: &mut Inliner, previous: &mut Expr, next: &mut Expr) -> bool {
    let (Op::Assign, [place, value], Some((_, again))) = (&previous.op, &previous.args[..], next.definition()) else {
        return false;
    };
    let is_same = value == again && value.var().is_some() && place.ty == value.ty && !value.is_ref();
    if is_same {
        inliner.forget(again);
        next.args[1] = previous.take();
    }
    is_same
}

/// `array = new T[n]`, then the store of an element or of all of them.
pub fn array_item(inliner: &mut Inliner, previous: &mut Expr, next: &mut Expr) -> bool {
    let Some((var, array)) = previous.definition() else { return false };
    let lengths = match &array.op {
        Op::NewArray => array.args.iter().map(|length| usize::try_from(length.int()?).ok()).collect(),
        Op::ArrayLiteral(lengths) => Some(lengths.clone()),
        _ => None,
    };
    let (Some(lengths), Some(element)) = (lengths, array.ty.element()) else { return false };
    let filled = if array.op == Op::NewArray { 0 } else { array.args.len() };
    if inliner.variables[var].role != Role::Stack || next.mentions(var) != 1 {
        return false;
    }
    let items = match (&next.op, &mut next.args[..], &lengths[..]) {
        (&Op::Call(method, _), args, _) if filled == 0 && args.first().and_then(Expr::var) == Some(var) => {
            let count = lengths.iter().try_fold(numbers::size(element).unwrap_or(0) as usize, |a, &b| a.checked_mul(b));
            let data =
                helper_data(method, "InitializeArray", args).zip(count).and_then(|(data, count)| data.get(..count));
            let Some(literal) = data.and_then(|data| array_of(element, data)) else { return false };
            literal.args
        }
        (Op::Assign, [Expr { op: Op::Element, args: place, .. }, value], &[length]) if place[0].var() == Some(var) => {
            // A long array with few stores was not written as a literal.
            let is_dense = length <= 2 * (filled + inliner.mentions[var]);
            let index = place[1].int().map(|index| index as usize);
            let Some(index) = index.filter(|index| is_dense && (filled..length).contains(index)) else { return false };
            (filled..index).map(|_| Expr::leaf(Op::Default, element)).chain([value.take()]).collect()
        }
        _ => return false,
    };
    inliner.mentions[var] -= 1;
    let array = &mut previous.args[1];
    array.args.truncate(filled);
    array.args.extend(items);
    array.op = Op::ArrayLiteral(lengths);
    *next = previous.take();
    true
}

/// The bytes of the field whose handle is the last argument, if `method` is `RuntimeHelpers.{name}`.
pub fn helper_data(method: Method, name: &str, args: &[Expr]) -> Option<&'static [u8]> {
    let is_helper = method.name() == name && method.owner().is(COMPILER_SERVICES, "RuntimeHelpers");
    match args.last()?.op {
        Op::Handle(Member::Field(field), _) if is_helper => field.initial_data().ok()?,
        _ => None,
    }
}

/// The array whose elements have these bytes.
pub fn array_of(element: Ty, data: &[u8]) -> Option<Expr> {
    let item = |bytes: &[u8]| {
        let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        let op = match element.primitive() {
            Some(Primitive::F32) => Op::Float(f32::from_bits(bits as u32).into()),
            Some(Primitive::F64) => Op::Float(f64::from_bits(bits)),
            _ => Op::Int(numbers::wrap(bits as i64, element)),
        };
        Expr::leaf(op, element)
    };
    let items: Vec<_> = data.chunks_exact(numbers::size(element)? as usize).map(item).collect();
    Some(Expr::new(Op::ArrayLiteral(vec![items.len()]), element.array(), items))
}
