//! What escape analysis needs to know about the whole program.

use super::source::Source;
use kiln_ir::{Binary, Constant, Exit, Function, FunctionId, Instruction, Op, Type, Value};
use kiln_reach::Program;
use kiln_types::{Field, Ty};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::{Arc, OnceLock};

pub(crate) struct Summaries {
    /// The definitions of the integer fields that are set to several different constants, as a state machine's is.
    state_fields: FxHashSet<Field>,
    /// The definitions of fields, each with that of a type whose methods add to it.
    counters: FxHashSet<(Field, Ty)>,
    /// The functions that can return an object that they have just created.
    factories: FxHashSet<FunctionId>,
    sources: FxHashMap<FunctionId, OnceLock<Arc<Source>>>,
}

impl Summaries {
    pub fn of(program: &Program) -> Self {
        let sources = program.functions.keys().map(|&id| (id, OnceLock::new())).collect();
        let (state_fields, counters) = sort_integer_fields(program);
        Self { state_fields, counters, factories: find_factories(program), sources }
    }

    pub(super) fn holds_state(&self, field: Field) -> bool {
        self.state_fields.contains(&field.definition())
    }

    pub(super) fn is_counter(&self, field: Field, class: Ty) -> bool {
        self.counters.contains(&(field.definition(), class.definition()))
    }

    pub(super) fn is_factory(&self, id: FunctionId) -> bool {
        self.factories.contains(&id)
    }

    pub(super) fn source(&self, program: &Program, id: FunctionId) -> Arc<Source> {
        self.sources[&id].get_or_init(|| Arc::new(Source::new(program.functions[&id].clone()))).clone()
    }
}

/// The state fields and the counters.
fn sort_integer_fields(program: &Program) -> (FxHashSet<Field>, FxHashSet<(Field, Ty)>) {
    let (mut first_values, mut states, mut counters) =
        (FxHashMap::default(), FxHashSet::default(), FxHashSet::default());
    for function in program.functions.values() {
        for store in function.instructions().map(|value| &function[value]) {
            let (Op::Store(Type::I32, _), &[address, stored]) = (store.op, &store.operands[..]) else { continue };
            let Op::FieldAddress(field) = function[address].op else { continue };
            let field = field.definition();
            match function[stored].op {
                Op::Constant(Constant::I32(number)) if *first_values.entry(field).or_insert(number) != number => {
                    states.insert(field);
                }
                Op::Binary(Binary::Add) => {
                    counters.extend(store.position.map(|position| (field, position.method.owner().definition())));
                }
                _ => {}
            }
        }
    }
    (states, counters)
}

fn find_factories(program: &Program) -> FxHashSet<FunctionId> {
    let mut callers: FxHashMap<FunctionId, Vec<FunctionId>> = FxHashMap::default();
    let mut pending = Vec::new();
    for (&id, function) in &program.functions {
        for op in origins_of_result(function) {
            match op {
                Op::New(_) | Op::Box(_) | Op::NewArray(_) => pending.push(id),
                Op::Call(callee) => callers.entry(callee).or_default().push(id),
                // Once the receiver's class is known, this may be a factory too.
                Op::CallVirtual(selector) => {
                    program.selectors[&selector]
                        .targets
                        .iter()
                        .for_each(|&target| callers.entry(target).or_default().push(id));
                }
                _ => {}
            }
        }
    }
    let mut factories = FxHashSet::default();
    while let Some(id) = pending.pop() {
        if factories.insert(id) {
            pending.extend(callers.remove(&id).unwrap_or_default());
        }
    }
    factories
}

/// The instructions that the references in the function's result come from.
fn origins_of_result(function: &Function) -> Vec<Op> {
    let returns = function.blocks.values().filter(|block| block.terminator.exit == Exit::Return);
    let mut pending: Vec<Value> = returns.filter_map(|block| block.terminator.operand).collect();
    let is_stored = |object: Value| {
        let stores = |user: &Instruction| {
            matches!(user.op, Op::Store(..) | Op::Builtin(_)) && user.operands.get(1) == Some(&object)
        };
        function.instructions().any(|user| stores(&function[user]))
    };
    let (mut seen, mut origins) = (FxHashSet::default(), Vec::new());
    while let Some(value) = pending.pop() {
        if function[value].ty.reference_offsets().is_empty() || !seen.insert(value) {
            continue;
        }
        match function[value].op {
            Op::Select | Op::MakeStruct => pending.extend(&function[value].operands),
            Op::Parameter => {
                let edges = function.blocks.values().flat_map(|block| &block.terminator.edges);
                let pairs = edges.flat_map(|edge| function[edge.target].parameters.iter().zip(&edge.arguments));
                pending.extend(pairs.filter(|pair| *pair.0 == value).map(|pair| pair.1));
            }
            // Such as what a property creates on first use.
            _ if is_stored(value) => {}
            Op::NewArray(_) if function.integer(function[value].operands[0]).is_none() => {}
            op => origins.push(op),
        }
    }
    origins
}
