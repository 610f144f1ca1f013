//! The parameters that no caller passes null, and the results that are never null.
//!
//! Each is taken to be so until something that may be null is found to flow into it.

use super::{Point, Prover};
use cranelift_entity::{EntitySet, SecondaryMap};
use kiln_ir::cfg::Cfg;
use kiln_ir::{Condition, Constant, Exit, Function, FunctionId, Op, Role, Type, Value};
use kiln_reach::Program;
use rustc_hash::{FxHashMap, FxHashSet};

/// A virtual call counts as a function that calls each of its targets.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place {
    Parameter(Op, usize),
    Result(Op),
    /// Whatever else may be null.
    Unknown,
}

pub(crate) struct Nulls {
    nullable: FxHashSet<Place>,
}

impl Nulls {
    pub fn of(program: &Program) -> Self {
        let mut flows: FxHashMap<Place, Vec<Place>> = FxHashMap::default();
        let mut flow = |from: Place, to: Place| flows.entry(from).or_default().push(to);
        let indexes = |id: FunctionId| 0..program.functions[&id].parameters().len();
        for (&selector, known) in &program.selectors {
            if program.is_open {
                flow(Place::Unknown, Place::Result(Op::CallVirtual(selector)));
            }
            for &target in &known.targets {
                let (dispatch, call) = (Op::CallVirtual(selector), Op::Call(target));
                flow(Place::Result(call), Place::Result(dispatch));
                indexes(target)
                    .for_each(|index| flow(Place::Parameter(dispatch, index), Place::Parameter(call, index)));
            }
        }
        for id in called_out_of_sight(program) {
            indexes(id).for_each(|index| flow(Place::Unknown, Place::Parameter(Op::Call(id), index)));
        }
        for (&id, function) in &program.functions {
            let cfg = Cfg::new(function);
            let prover = Prover::new(function, &cfg);
            let mut pass = |value: Value, point: Point, to: Place| {
                if matches!(function[value].ty, Type::Ref | Type::Addr) {
                    sources(id, &prover, value, point).into_iter().for_each(|from| flow(from, to));
                }
            };
            for &block in &cfg.order {
                for (index, &value) in function[block].instructions.iter().enumerate() {
                    if let op @ (Op::Call(_) | Op::CallVirtual(_)) = function[value].op {
                        for (number, &argument) in function[value].operands.iter().enumerate() {
                            pass(argument, Point { block, index }, Place::Parameter(op, number));
                        }
                    }
                }
                if let (Exit::Return, Some(result)) =
                    (function[block].terminator.exit, function[block].terminator.operand)
                {
                    pass(result, Point::end_of(block), Place::Result(Op::Call(id)));
                }
            }
        }
        let (mut nullable, mut pending) = (FxHashSet::default(), vec![Place::Unknown]);
        while let Some(place) = pending.pop() {
            if nullable.insert(place) {
                pending.extend(flows.remove(&place).unwrap_or_default());
            }
        }
        Self { nullable }
    }

    /// For a reference or an address in the function `id`, which `prover` is about.
    pub fn excludes(&self, id: FunctionId, prover: &Prover, value: Value, point: Point) -> bool {
        sources(id, prover, value, point).iter().all(|source| !self.nullable.contains(source))
    }

    /// Turns the comparisons with null whose outcome is known into constants. True when there was one.
    pub fn fold_tests(&self, id: FunctionId, function: &mut Function) -> bool {
        let cfg = Cfg::new(function);
        let prover = Prover::new(function, &cfg);
        let mut outcomes = Vec::new();
        for &block in &cfg.order {
            for (index, &test) in function[block].instructions.iter().enumerate() {
                if let (Op::Compare(relation @ (Condition::Equal | Condition::NotEqual)), &[x, null]) =
                    (function[test].op, &function[test].operands[..])
                    && matches!(function.constant(null), Some(Constant::Zero(Type::Ref | Type::Addr)))
                    && self.excludes(id, &prover, x, Point { block, index })
                {
                    outcomes.push((test, relation == Condition::NotEqual));
                }
            }
        }
        let mut replacements = SecondaryMap::new();
        for &(test, outcome) in &outcomes {
            replacements[test] = Some(function.add_constant(Constant::I32(outcome.into())));
        }
        function.replace_uses(&replacements);
        !outcomes.is_empty()
    }
}

/// The functions that pointers lead to, and those that the runtime or single instructions call.
fn called_out_of_sight(program: &Program) -> Vec<FunctionId> {
    let mut ids: Vec<FunctionId> = program.helpers.values().copied().chain([program.start]).collect();
    let in_data = program.objects.iter().flat_map(|object| &object.contents().addresses);
    let in_code = program.functions.values().flat_map(|function| function.values.values().map(|value| value.op));
    for op in in_data.map(|&(_, address)| Op::Constant(address)).chain(in_code) {
        match op {
            Op::Constant(Constant::Function(id)) => ids.push(id),
            Op::VirtualTarget(selector) => {
                ids.extend(program.selectors.get(&selector).into_iter().flat_map(|known| &known.targets))
            }
            _ => {}
        }
    }
    ids.extend(program.functions.keys().filter(|id| id.role == Role::NativeEntry || program.exposes(**id)));
    ids.retain(|id| program.functions.contains_key(id));
    ids
}

/// The places from which a null could get to `value` at `point`.
fn sources(id: FunctionId, prover: &Prover, value: Value, point: Point) -> Vec<Place> {
    let function = prover.function;
    let (mut places, mut pending, mut seen) = (Vec::new(), vec![(value, point)], EntitySet::new());
    while let Some((value, point)) = pending.pop() {
        let index = function.parameters().iter().position(|&parameter| parameter == value);
        match (function[value].op, index) {
            _ if prover.is_not_null(value, point) => {}
            (_, Some(0)) if id.has_receiver() => {}
            (_, Some(index)) => places.push(Place::Parameter(Op::Call(id), index)),
            (op @ (Op::Call(_) | Op::CallVirtual(_)), _) => places.push(Place::Result(op)),
            (Op::Parameter, _) if seen.insert(value) => pending.extend(prover.arguments_of(value)),
            (Op::Parameter, _) => {}
            (Op::FieldAddress(_), _) => pending.push((function[value].operands[0], point)),
            _ => return vec![Place::Unknown],
        }
    }
    places
}
