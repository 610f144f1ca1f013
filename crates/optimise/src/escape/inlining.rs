//! Which calls to evaluate in place.

use super::evaluator::{Evaluator, Flow};
use super::instructions::real_value;
use super::source::Source;
use super::state::{Abstract, Frame, State};
use super::verdicts::{Context, Treatment};
use crate::snapshot::Snapshot;
use kiln_import::Effort;
use kiln_ir::{Constant, Function, FunctionId, Inlining, Op, Type, Value};
use kiln_simplify::Surroundings;
use std::sync::Arc;

const DEEPEST_NESTING: usize = 24;

/// Why a call is worth evaluating in place.
#[derive(Clone, Copy, PartialEq)]
enum Motive {
    /// An argument is a virtual object.
    Argument(Treatment),
    /// The result may become one.
    Result,
    /// The callee dispatches on an argument that is known better here.
    Specialisation,
}

/// Whether evaluating the function can gain anything.
pub fn is_promising(program: &Snapshot, source: &Source) -> bool {
    let function = &source.function;
    let warm = source.cfg.order.iter().filter(|&&block| !source.cold.contains(block));
    warm.flat_map(|&block| &function[block].instructions).any(|&value| match function[value].op {
        Op::New(_) | Op::Box(_) => true,
        Op::NewArray(_) => function.integer(function[value].operands[0]).is_some(),
        Op::Call(callee) => {
            let arguments = function[value].operands.iter().map(|&argument| Some(argument));
            program.escape_summaries().is_factory(callee) || can_specialise(program, function, callee, arguments)
        }
        _ => false,
    })
}

/// Whether `callee` calls through an argument whose target, or whose class, `caller` knows and it does not.
fn can_specialise(
    program: &Snapshot,
    caller: &Function,
    callee: FunctionId,
    arguments: impl Iterator<Item = Option<Value>>,
) -> bool {
    let Some(body) = program.program.functions.get(&callee) else { return false };
    let is_dispatched_on = |parameter: Value| {
        body.instructions().any(|value| {
            matches!(body[value].op, Op::CallVirtual(_) | Op::IsInstance(_)) && body[value].operands[0] == parameter
        })
    };
    let class_count = |ty| Some(program.world()?.instances(ty).len());
    body.parameters().iter().zip(arguments).any(|(&parameter, argument)| {
        match argument.map(|argument| (caller.constant(argument), argument)) {
            Some((Some(Constant::Object(object)), _)) if object.class().is_delegate() => true,
            Some((_, argument)) => match (body.declared_type(parameter), caller.declared_type(argument)) {
                (Some(wide), Some(narrow))
                    if wide != narrow && (wide.is_interface() || wide.is_abstract()) && !narrow.is_interface() =>
                {
                    class_count(narrow) < class_count(wide) && is_dispatched_on(parameter)
                }
                _ => false,
            },
            None => false,
        }
    })
}

impl Evaluator<'_> {
    pub fn call(
        &mut self,
        state: &mut State,
        call: Value,
        callee: FunctionId,
        ty: Type,
        arguments: &[Abstract],
    ) -> Flow {
        let context = self.verdicts.context(state.top().context, call, callee);
        let Some(source) = self.decide(state, context, callee, arguments) else {
            let result = self.leave_for_run_time(state, Op::Call(callee), ty, arguments)?;
            self.finish_instruction(state, result);
            return Ok(());
        };
        let after = state.top().index + 1;
        state.top_mut().forget_dead(after);
        let values = source.function.parameters().iter().copied().zip(arguments.iter().cloned()).collect();
        let first_object =
            arguments.iter().find_map(|argument| state.virtual_object(*state.virtuals_in(argument).first()?));
        let sponsor = first_object.map(|object| object.site);
        let inlined = Inlining::begin(&mut self.out.function, self.out.position, callee, &source.function);
        state.frames.push(Frame { context, source, inlined, block: Function::ENTRY, index: 0, values, sponsor });
        Ok(())
    }

    fn decide(
        &mut self,
        state: &State,
        context: Context,
        callee: FunctionId,
        arguments: &[Abstract],
    ) -> Option<Arc<Source>> {
        let objects: Vec<_> = arguments
            .iter()
            .flat_map(|argument| state.virtuals_in(argument))
            .filter_map(|object| state.virtual_object(object))
            .collect();
        let motive = match objects.iter().map(|object| self.verdicts.treatment(object.site)).min() {
            Some(treatment) => Motive::Argument(treatment),
            None if state.is_cold() => return None,
            None if self.program.escape_summaries().is_factory(callee) && !self.verdicts.is_futile(context) => {
                Motive::Result
            }
            None if self.effort == Effort::Full && !self.verdicts.specialises_too_much => {
                let values = arguments.iter().map(|argument| real_value(state, argument));
                can_specialise(self.program, &self.out.function, callee, values).then_some(Motive::Specialisation)?
            }
            None => return None,
        };
        let (shape, traits) = (self.program.shape(callee)?, self.program.traits(callee));
        let largest = match motive {
            _ if self.effort <= Effort::Library => 50,
            Motive::Argument(_) if state.is_cold() => 150,
            Motive::Argument(Treatment::Virtual) => 600,
            Motive::Argument(_) => 60,
            Motive::Result => 300,
            Motive::Specialisation => 200,
        };
        let source = self.program.escape_summaries().source(self.program.program, callee);
        // Evaluating a function inside itself is finite only while it walks down a chain of virtual objects.
        let is_active = callee == self.id || state.frames.iter().any(|frame| Arc::ptr_eq(&frame.source, &source));
        let is_recursion = is_active && (callee == self.id || motive != Motive::Argument(Treatment::Virtual));
        let is_unfit = traits.forbids_inlining || shape.needs_own_frame || !shape.returns;
        if is_unfit || is_recursion || shape.size > largest || state.frames.len() > DEEPEST_NESTING {
            return None;
        }
        match motive {
            Motive::Argument(_) => {}
            Motive::Result => _ = self.findings.factories.entry(context).or_default(),
            Motive::Specialisation => self.findings.has_specialised = true,
        }
        Some(source)
    }
}
