//! Rewrites the code of async methods and iterators where it deals with their builder.
//!
//! A start is the method's stub with `MoveNext` translated in place of the call that starts it. There the machine's
//! fields are variables, so the state is a constant and the code that resumes folds away. An `await` that suspends
//! copies them to a new box. A step is an iterator's `MoveNext`, which hands an element straight to `MoveNextAsync`.

use super::{Part, Translator, translate};
use crate::asynchronous::{Machine, outcome_type, started_by};
use crate::emit::{Emitter, Typed};
use crate::failure::{Result, unsupported};
use kiln_ir::{Constant, FunctionId, Op, Role, Type, Value};
use kiln_metadata::ClauseKind;
use kiln_types::{Field, Method, Ty};
use std::rc::Rc;

/// Each `await` has the code to copy each variable, so a larger machine stays whole and is copied as one.
const MOST_VARIABLES: usize = 24;

#[derive(Clone)]
pub(crate) struct Rewrite {
    machine: Machine,
    place: Place,
}

/// Which of the machine's code is being translated.
#[derive(Clone)]
enum Place {
    Stub(Start),
    FirstRun {
        start: Start,
        machine: Value,
        contexts: Value,
    },
    /// The `MoveNext` of a method that has suspended.
    Resumption,
    /// The value is the address of what the step gives.
    Step(Value),
    MoveNextAsync,
}

#[derive(Clone)]
struct Start {
    /// The fields that have become variables, with their addresses.
    variables: Rc<[(Field, Value)]>,
    outcome_type: Ty,
    outcome: Value,
}

impl Rewrite {
    pub fn of(out: &mut Emitter, id: FunctionId) -> Result<Option<Self>> {
        let method = id.method;
        if !out.importer.splits(method) {
            return Ok(None);
        }
        match (id.role, started_by(method)) {
            (Role::AsyncStart, Some(Ok(machine))) => {
                return Ok(Some(Self { machine, place: Place::Stub(Start::new(out, method, machine)?) }));
            }
            (_, Some(Err(reason))) => out.function.remark(None, format!("the async method is not split: {reason}")),
            _ => {}
        }
        let Some(machine) = Machine::of(method.owner()) else { return Ok(None) };
        let place = if id.role == Role::AsyncStep {
            let promised = out.i32(0);
            Place::Step(out.spill(Type::I32, promised))
        } else if method == machine.move_next {
            Place::Resumption
        } else if machine.is_advanced_by(method)? {
            Place::MoveNextAsync
        } else {
            return Ok(None);
        };
        Ok(Some(Self { machine, place }))
    }
}

impl Start {
    fn new(out: &mut Emitter, method: Method, machine: Machine) -> Result<Self> {
        Type::of(machine.ty)?;
        let fields: Vec<Field> =
            machine.ty.fields().iter().copied().filter(|&field| field != machine.builder).collect();
        // A filter is a function of its own, which finds the fields through `this`.
        let has_filter = (machine.move_next.body()?.iter().flat_map(|body| &body.clauses))
            .any(|clause| matches!(clause.kind, ClauseKind::Filter(_)));
        let is_left_alone = has_filter || fields.len() > MOST_VARIABLES;
        let variable = |field: Field| {
            let storage = Type::of_field(field);
            let slot = out.function.add_slot(storage, Some(variable_name(field)));
            let (address, zero) = (out.constant(Constant::Slot(slot)), out.zero(storage));
            out.store(storage, address, zero);
            (field, address)
        };
        let variables = fields.into_iter().filter(|_| !is_left_alone).map(variable).collect();
        let outcome_type = outcome_type(method)?;
        Ok(Self { variables, outcome_type, outcome: out.temporary(Type::of(outcome_type)?) })
    }

    fn give(&self, out: &mut Emitter, task: Option<Value>, result: Option<Value>) -> Result<()> {
        let task = task.unwrap_or_else(|| out.zero(Type::Ref));
        let storage = Type::of(self.outcome_type.arguments()[1])?;
        let result = result.unwrap_or_else(|| out.zero(storage));
        let pair = out.make_struct(self.outcome_type, &[("Item1", task), ("Item2", result)])?;
        out.store(Type::of(self.outcome_type)?, self.outcome, pair);
        Ok(())
    }

    /// A new box that holds the machine as it is now.
    fn fill_box(&self, out: &mut Emitter, machine: Machine, whole: Value) -> Result<Value> {
        let new_box = out.importer.overlay.helpers.method("NewBox")?.instantiate(&[machine.result, machine.ty])?;
        let boxed = out.call(new_box, &[])?;
        let home = out.instance_field_address(boxed, new_box.signature()?.result.field("StateMachine")?)?;
        if self.variables.is_empty() {
            let state = out.load(Type::of(machine.ty)?, whole);
            out.store(Type::of(machine.ty)?, home, state);
        }
        for &(field, variable) in self.variables.iter() {
            let (address, value) = (out.field_address(home, field), out.load(Type::of_field(field), variable));
            out.store(Type::of_field(field), address, value);
        }
        let builder = out.field_address(home, machine.builder);
        let task = out.field_address(builder, machine.task);
        out.store(Type::Ref, task, boxed);
        Ok(boxed)
    }
}

/// `total` for `<total>5__2`, and `state` for `<>1__state`.
fn variable_name(field: Field) -> &'static str {
    match field.name().strip_prefix('<').and_then(|name| name.split_once('>')) {
        Some(("", rest)) => rest.rsplit("__").next().filter(|name| name.len() > 2).unwrap_or("awaiter"),
        Some((name, _)) => name,
        None => field.name(),
    }
}

impl Translator<'_> {
    /// In the `MoveNext` of a start, its `this`.
    pub(super) fn inlined_machine(&self) -> Option<Value> {
        if let Place::FirstRun { machine, .. } = self.rewrite.as_ref()?.place { Some(machine) } else { None }
    }

    /// The address of the variable that stands for `field`.
    pub(super) fn machine_variable(&self, field: Field) -> Option<Value> {
        let (Place::Stub(start) | Place::FirstRun { start, .. }) = &self.rewrite.as_ref()?.place else { return None };
        start.variables.iter().find(|variable| variable.0 == field).map(|variable| variable.1)
    }

    pub(super) fn rewrite_result(&mut self, result: Value) -> Result<Value> {
        Ok(match self.rewrite.as_ref().map(|rewrite| &rewrite.place) {
            Some(Place::FirstRun { start, contexts, .. }) => {
                self.out.call_helper("RestoreContexts", &[], &[*contexts])?;
                self.out.load(Type::of(start.outcome_type)?, start.outcome)
            }
            Some(&Place::Step(given)) => self.out.load(Type::I32, given),
            _ => result,
        })
    }

    /// False leaves the call as it is.
    pub(super) fn rewrite_call(&mut self, method: Method, arguments: &[Typed]) -> Result<bool> {
        let (Some(Rewrite { machine, place }), Some(receiver)) = (self.rewrite.clone(), arguments.first()) else {
            return Ok(false);
        };
        let Op::FieldAddress(field) = self.out.function[receiver.value].op else { return Ok(false) };
        let is_promise = Some(field) == machine.promise;
        if field != machine.builder && !is_promise {
            return Ok(false);
        }
        let values: Vec<Value> =
            self.out.coerce_arguments(method, arguments)?.iter().map(|typed| typed.value).collect();
        let out = &mut self.out;
        // Another type's method only shares its name with the builder's or the promise's.
        let name = if method.owner() == field.ty()? { method.name() } else { "" };
        match (place, name, &values[..]) {
            (Place::MoveNextAsync, "Reset", _) => _ = out.call_helper("ResetPromise", &[], &values)?,
            (Place::Step(given), "SetResult", &[_, has_element]) if is_promise => {
                let (is_direct, one) = (out.parameters()[1], out.i32(1));
                out.choose(is_direct, Type::Void, |out, is_direct| {
                    if !is_direct {
                        return out.call(method, arguments);
                    }
                    let number = out.binary(kiln_ir::Binary::Add, has_element, one);
                    out.store(Type::I32, given, number);
                    Ok(out.void())
                })?;
            }
            (Place::Stub(start), "Start", &[_, whole]) => {
                let contexts = out.call_helper("SaveContexts", &[], &[])?;
                let rewrite = Rewrite { machine, place: Place::FirstRun { start, machine: whole, contexts } };
                let out = &mut out.for_method(machine.move_next);
                translate(out, machine.move_next, Part::Whole, Some(rewrite), self.widenings)?;
            }
            (place, name @ ("AwaitOnCompleted" | "AwaitUnsafeOnCompleted"), &[builder, awaiter, whole]) => {
                let boxed = match &place {
                    Place::FirstRun { start, .. } => start.fill_box(out, machine, whole)?,
                    _ => {
                        let task = out.field_address(builder, machine.task);
                        out.call_helper("BoxOf", &[machine.result, machine.ty], &[task, whole])?
                    }
                };
                // The awaiter goes by value, so that its variable can stay out of memory. It is not used again.
                let awaiter = out.load(Type::of(method.arguments()[0])?, awaiter);
                out.call_helper(name, &method.arguments()[..1], &[awaiter, boxed])?;
                if let Place::FirstRun { start, .. } = place {
                    start.give(out, Some(boxed), None)?;
                }
            }
            (Place::FirstRun { start, .. }, "SetResult", [_, result @ ..]) => {
                start.give(out, None, result.first().copied())?
            }
            (Place::FirstRun { start, .. }, "SetException", &[_, exception]) => {
                let task = out.call_helper("FailedTask", &[machine.result], &[exception])?;
                start.give(out, Some(task), None)?;
            }
            (Place::FirstRun { .. }, ..) => return unsupported(format!("{method} in a rewritten async method")),
            (Place::Resumption, "SetResult", &[builder, ..]) => {
                let (task, nothing) = (out.field_address(builder, machine.task), out.zero(Type::of(machine.result)?));
                let (task, result) = (out.load(Type::Ref, task), values.get(1).copied().unwrap_or(nothing));
                let is_boxed = out.is_not_zero(task);
                out.choose(is_boxed, Type::Void, |out, is_boxed| match is_boxed {
                    true => out.call_helper("CompleteBox", &[machine.result], &[task, result]),
                    false => out.call(method, arguments),
                })?;
            }
            (Place::MoveNextAsync, "MoveNext", _) => self.take_step(machine)?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Returns from `MoveNextAsync`, unless the step has left its answer to the promise.
    fn take_step(&mut self, machine: Machine) -> Result<()> {
        let out = &mut self.out;
        let contexts = out.call_helper("SaveContexts", &[], &[])?;
        let (step, arguments) =
            (FunctionId { method: machine.move_next, role: Role::AsyncStep }, [out.parameters()[0], out.bool(true)]);
        let given = out.emit(Op::Call(step), Type::I32, &arguments);
        out.call_helper("RestoreContexts", &[], &[contexts])?;
        let is_answered = out.is_not_zero(given);
        out.when(is_answered, |out| {
            let has_element = out.compare_with(kiln_ir::Condition::Equal, given, 2);
            let answer = out.call_helper("StepResult", &[], &[has_element])?;
            out.return_value(answer);
            Ok(())
        })
    }
}
