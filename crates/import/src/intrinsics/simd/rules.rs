//! The tables' common form: which methods a rule is for, and the code that it gives them.

use super::super::{Call, Expansion};
use crate::emit::Emitter;
use crate::failure::Result;
use kiln_ir::{Binary, Builtin, Condition, Effects, Lane, Type, Value, intern};
use kiln_types::{Ty, TyKind};
use rustc_hash::FxHashMap;

pub(super) const ANY: &[Lane] = Lane::ALL;
pub(super) const FLOATS: &[Lane] = &[Lane::F32, Lane::F64];
pub(super) const INTEGERS: &[Lane] =
    &[Lane::I8, Lane::U8, Lane::I16, Lane::U16, Lane::I32, Lane::U32, Lane::I64, Lane::U64];

/// Method names, operands, lanes and what to emit; the first rule that fits applies.
///
/// Names and operand lists are separated by spaces. An operand is `v` for a vector, `s` for a scalar and `p` for a
/// pointer or reference. The lanes are those of the first vector, or else of the result.
pub(super) type Rule = (&'static str, &'static str, &'static [Lane], Action);

#[derive(Clone, Copy)]
pub(super) enum Action {
    /// A pure function of the C++ header; see [`function`].
    Function(&'static str),
    /// One that reads or writes memory through its pointers.
    Accessing(&'static str, Effects),
    /// Lane by lane. A scalar operand stands for every lane.
    Operator(Binary),
    Custom(fn(&mut Emitter, &Operation) -> Expansion),
}

/// A call whose types vectors all support.
#[derive(Clone)]
pub(super) struct Operation<'a> {
    pub values: &'a [Value],
    pub parameters: &'static [Ty],
    pub result: Type,
    /// The type of the first vector, or else of the result.
    pub subject: Type,
    operands: String,
}

impl<'a> Operation<'a> {
    pub fn of(call: Call<'a>) -> Result<Option<Self>> {
        let (method, signature) = (call.method, call.method.signature()?);
        let mut type_arguments = method.arguments().iter().chain(method.owner().arguments());
        if !method.is_static() || !type_arguments.all(|&ty| Lane::of(ty).is_some()) {
            return Ok(None);
        }
        let (mut operands, mut subject) = (String::new(), None);
        for &parameter in signature.parameters.iter() {
            let storage = Type::of(parameter)?;
            operands.push(match (parameter.kind(), storage) {
                (TyKind::Pointer(_) | TyKind::ByRef(_), _) => 'p',
                (_, Type::Vector(..)) => 'v',
                (_, Type::Struct(_) | Type::Ref) => return Ok(None),
                _ => 's',
            });
            subject = subject.or(matches!(storage, Type::Vector(..)).then_some(storage));
        }
        let result = crate::result_type(method)?;
        let subject = subject.unwrap_or(result);
        Ok(Some(Self { values: call.values, parameters: &signature.parameters, result, subject, operands }))
    }

    /// The same operation without its first operand.
    pub fn tail(&self) -> Self {
        let (values, parameters) = (&self.values[1..], &self.parameters[1..]);
        Self { values, parameters, operands: self.operands[1..].into(), ..*self }
    }

    pub fn has_operands(&self, lists: &str) -> bool {
        lists.split(' ').any(|list| list == self.operands)
    }

    pub fn is_pointer(&self, position: usize) -> bool {
        self.operands.as_bytes()[position] == b'p'
    }
}

pub(super) struct Table(FxHashMap<&'static str, Vec<&'static Rule>>);

impl Table {
    pub fn new(groups: &[&'static [Rule]]) -> Self {
        let mut by_name: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for rule in groups.iter().copied().flatten() {
            rule.0.split(' ').for_each(|name| by_name.entry(name).or_default().push(rule));
        }
        Self(by_name)
    }

    pub fn find(&self, name: &str, operation: &Operation) -> Option<Action> {
        let fits = |&&&(_, operands, lanes, _): &&&Rule| {
            operation.has_operands(operands) && lane_of(operation.subject).is_none_or(|lane| lanes.contains(&lane))
        };
        self.0.get(name)?.iter().find(fits).map(|rule| rule.3)
    }
}

impl Action {
    pub fn apply(self, out: &mut Emitter, operation: &Operation) -> Expansion {
        Ok(Some(match self {
            Self::Function(name) => function(out, name, Effects::Pure, operation.result, operation.values),
            Self::Accessing(name, effects) => {
                let mut values = operation.values.to_vec();
                for position in (0..values.len()).filter(|&position| operation.is_pointer(position)) {
                    values[position] = out.dereference(values[position])?;
                }
                function(out, name, effects, operation.result, &values)
            }
            Self::Operator(op) => operator(out, op, operation.subject, operation.values[0], operation.values[1]),
            Self::Custom(expand) => return expand(out, operation),
        }))
    }
}

/// Calls a function of the header. A name that ends in `<>` is told the vector type that it is to give; any other
/// gives a scalar, or the type of its first vector.
pub(super) fn function(
    out: &mut Emitter,
    name: &'static str,
    effects: Effects,
    result: Type,
    values: &[Value],
) -> Value {
    let first_vector = values.iter().map(|&value| out.ty(value)).find(|&ty| lane_of(ty).is_some());
    let (name, given) = match (name.strip_suffix("<>"), result) {
        (Some(template), Type::Vector(lane, bytes)) => {
            (intern(&format!("{template}<{}>", lane.vector_name(bytes))), result)
        }
        (None, Type::Vector(..)) => (name, first_vector.unwrap_or(result)),
        _ => (name, result),
    };
    let value = out.builtin(Builtin::new(name, effects), given, values);
    if given == result { value } else { out.bitcast(result, value) }
}

pub(super) fn pure(out: &mut Emitter, name: &'static str, result: Type, values: &[Value]) -> Value {
    function(out, name, Effects::Pure, result, values)
}

pub(super) fn operator(out: &mut Emitter, op: Binary, ty: Type, x: Value, y: Value) -> Value {
    let operands = match (ty, op) {
        (Type::Vector(Lane::F32, bytes), Binary::And | Binary::Or | Binary::Xor) => Type::Vector(Lane::I32, bytes),
        (Type::Vector(Lane::F64, bytes), Binary::And | Binary::Or | Binary::Xor) => Type::Vector(Lane::I64, bytes),
        _ => ty,
    };
    let [x, y] = [x, y].map(|value| match out.ty(value) {
        Type::Vector(..) => out.bitcast(operands, value),
        _ => pure(out, "simd::broadcast<>", operands, &[value]),
    });
    let result = out.binary(op, x, y);
    out.bitcast(ty, result)
}

pub(super) fn complement(out: &mut Emitter, value: Value) -> Value {
    let ty = out.ty(value);
    let ones = pure(out, "simd::all_bits_set<>", ty, &[]);
    operator(out, Binary::Xor, ty, value, ones)
}

pub(super) fn lane_of(ty: Type) -> Option<Lane> {
    if let Type::Vector(lane, _) = ty { Some(lane) } else { None }
}

pub(super) fn lane_count(ty: Type) -> Option<u32> {
    lane_of(ty).map(|lane| ty.size() / u32::from(lane.size()))
}

/// Throws unless `value` is from 0 to `count - 1`. As with CoreCLR's own check, the exception names no parameter.
pub(super) fn check_range(out: &mut Emitter, value: Value, count: u32) -> Result<()> {
    let is_outside = out.compare_with(Condition::GreaterEqualUn, value, count.into());
    out.when(is_outside, |out| out.throw_with("ThrowArgumentOutOfRange", &[]))
}
