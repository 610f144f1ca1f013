//! One attempt: follows every path through the function, and writes what remains to be done at run time.

use super::budget::{Budget, Excess};
use super::source::Source;
use super::state::{Abstract, Frame, State};
use super::verdicts::{Context, Findings, Verdicts};
use super::versions::Versions;
use crate::snapshot::Snapshot;
use kiln_import::Effort;
use kiln_ir::*;
use kiln_simplify::Surroundings;
use rustc_hash::FxHashMap;
use std::sync::Arc;

pub struct Outcome {
    /// `None` when the attempt was given up.
    pub function: Option<Function>,
    pub findings: Findings,
}

pub struct Evaluator<'a> {
    pub program: &'a Snapshot<'a>,
    pub id: FunctionId,
    pub effort: Effort,
    pub out: Builder,
    pub verdicts: &'a mut Verdicts,
    pub findings: Findings,
    pub versions: Versions,
    pub tasks: Vec<Task>,
    pub budget: Budget,
    slots: FxHashMap<(Context, Slot), Slot>,
}

/// A block of the output whose code is yet to be written.
pub struct Task {
    pub block: Block,
    pub state: State,
    /// The edge of the source's terminator to follow from it; `None` for a copy of a block where paths join.
    pub edge: Option<usize>,
}

pub type Flow = Result<(), Excess>;

impl<'a> Evaluator<'a> {
    pub fn run(program: &'a Snapshot<'a>, id: FunctionId, source: &Arc<Source>, verdicts: &'a mut Verdicts) -> Outcome {
        let function = &source.function;
        let out = Builder::like(function);
        let parameters = function.parameters().iter().copied().zip(out.parameters());
        let values = parameters.map(|(original, copy)| (original, Abstract::Residual(copy))).collect();
        let frame = Frame {
            context: Context::default(),
            source: source.clone(),
            inlined: Inlining::default(),
            block: Function::ENTRY,
            index: 0,
            values,
            sponsor: None,
        };
        let effort = program.traits(id).effort;
        let size = function.instructions().count() + 3 * source.cfg.order.len();
        let budget = Budget::new(size, effort);
        let (findings, versions, tasks, slots) = Default::default();
        let mut evaluator = Self { program, id, effort, out, verdicts, findings, versions, tasks, budget, slots };
        evaluator.findings.excess = evaluator.explore(State { frames: vec![frame], objects: Vec::new() }).err();
        Outcome {
            function: evaluator.findings.excess.is_none().then_some(evaluator.out.function),
            findings: evaluator.findings,
        }
    }

    fn explore(&mut self, mut first: State) -> Flow {
        self.continue_path(&mut first)?;
        while let Some(Task { block, mut state, edge }) = self.tasks.pop() {
            self.budget.spend(&state, 1)?;
            match edge {
                Some(edge) => {
                    self.out.enter_merge(block);
                    self.follow(&mut state, edge)?;
                }
                None => self.out.enter(block, None),
            }
            self.continue_path(&mut state)?;
        }
        Ok(())
    }

    fn continue_path(&mut self, state: &mut State) -> Flow {
        while self.out.is_reachable() {
            let Frame { block, index, .. } = *state.top();
            let function = state.top().source.function.clone();
            match function[block].instructions.get(index) {
                Some(&value) => self.instruction(state, &function, value)?,
                None => self.terminator(state, &function[block].terminator)?,
            }
        }
        Ok(())
    }

    pub fn value(&mut self, state: &State, value: Value) -> Abstract {
        let frame = state.top();
        match frame.source.function.constant(value) {
            None => frame.values[&value].clone(),
            Some(Constant::Slot(slot)) => {
                let copy = *self
                    .slots
                    .entry((frame.context, slot))
                    .or_insert_with(|| self.out.function.slots.push(frame.source.function[slot]));
                Abstract::Residual(self.out.constant(Constant::Slot(copy)))
            }
            Some(constant) => {
                let copy = self.out.constant(constant);
                self.classify(copy, Abstract::Literal)
            }
        }
    }

    /// A constant that decides where a call goes is always worth keeping; another is wrapped by `plain`.
    pub fn classify(&self, value: Value, plain: fn(Value) -> Abstract) -> Abstract {
        match self.out.function.constant(value) {
            Some(Constant::Function(_) | Constant::ThreadId) => Abstract::Known(value),
            Some(Constant::Object(object)) if object.class().is_delegate() => Abstract::Known(value),
            Some(_) => plain(value),
            None => Abstract::Residual(value),
        }
    }

    /// Gives the current instruction its result, and moves on.
    pub fn finish_instruction(&mut self, state: &mut State, result: Abstract) {
        let frame = state.top_mut();
        let value = frame.source.function[frame.block].instructions[frame.index];
        if let Abstract::Residual(copy) = result {
            self.out.function[copy].describe_like(&frame.source.function[value]);
        }
        if frame.source.function[value].ty != Type::Void {
            frame.values.insert(value, result);
        }
        frame.index += 1;
    }

    fn terminator(&mut self, state: &mut State, terminator: &Terminator) -> Flow {
        let operand = terminator.operand.map(|operand| self.value(state, operand));
        match (terminator.exit, operand) {
            (Exit::Jump | Exit::Guard, _) => return self.follow(state, 0),
            (Exit::Branch | Exit::Switch, Some(operand)) => {
                let operand = self.residualise(state, &operand, &"it decides a branch");
                match self.out.known_integer(operand).and_then(|known| terminator.edge_for(known)) {
                    Some(taken) => return self.follow(state, taken),
                    None => self.fork(state, terminator, operand),
                }
            }
            (Exit::Return, result) if state.frames.len() > 1 => return self.return_to_caller(state, result),
            (Exit::Return, result) => {
                let result = result.map(|result| self.residualise(state, &result, &"it is returned"));
                if !state.is_cold() {
                    self.findings.survivors.extend(state.virtual_objects().map(|object| object.site));
                }
                self.out.terminate(Terminator::new(Exit::Return, result, []));
            }
            (Exit::Unwind, _) => match state.handler_depth() {
                Some(depth) => {
                    state.frames.truncate(depth);
                    return self.follow(state, 1);
                }
                None => self.out.terminate(Terminator::new(Exit::Unwind, None, [])),
            },
            _ => self.out.terminate(Terminator::default()),
        }
        Ok(())
    }

    fn fork(&mut self, state: &mut State, terminator: &Terminator, operand: Value) {
        let index = state.top().index;
        state.top_mut().forget_dead(index);
        let mut edges: Vec<Edge> = Vec::new();
        let mut by_target: FxHashMap<Block, usize> = FxHashMap::default();
        for (number, edge) in terminator.edges.iter().enumerate() {
            let first = *by_target.entry(edge.target).or_insert(number);
            if first != number && terminator.edges[first] == *edge {
                edges.push(edges[first].clone());
            } else {
                let block = self.out.add_block(&[]);
                self.tasks.push(Task { block, state: state.clone(), edge: Some(number) });
                edges.push(block.into());
            }
        }
        self.out.terminate(terminator.copy_with(Some(operand), edges));
    }

    fn follow(&mut self, state: &mut State, number: usize) -> Flow {
        if !self.out.is_reachable() {
            return Ok(());
        }
        let source = state.top().source.clone();
        let edge = &source.function[state.top().block].terminator.edges[number];
        let arguments: Vec<Abstract> = edge.arguments.iter().map(|&argument| self.value(state, argument)).collect();
        let may_copy = state.virtual_objects().next().is_some() && !source.is_loop_head(edge.target);
        for (&parameter, argument) in source.function[edge.target].parameters.iter().zip(arguments) {
            let argument =
                if may_copy && is_tested(&source.function, parameter) { self.keep_if_flag(argument) } else { argument };
            state.top_mut().values.insert(parameter, argument);
        }
        (state.top_mut().block, state.top_mut().index) = (edge.target, 0);
        if source.cfg.predecessors[edge.target].len() > 1 { self.merge(state) } else { Ok(()) }
    }

    fn return_to_caller(&mut self, state: &mut State, result: Option<Abstract>) -> Flow {
        let Some(callee) = state.frames.pop() else { return Ok(()) };
        let result = result.unwrap_or_else(|| Abstract::Residual(self.out.zero(Type::Void)));
        if let Some(sites) = self.findings.factories.get_mut(&callee.context) {
            sites.extend(
                state.virtuals_in(&result).into_iter().filter_map(|object| Some(state.virtual_object(object)?.site)),
            );
        }
        let result = if state.virtual_objects().next().is_some() { self.keep_if_flag(result) } else { result };
        self.finish_instruction(state, result);
        if callee.source.has_several_returns { self.merge(state) } else { Ok(()) }
    }

    /// A result such as `MoveNext`'s goes with the state that the objects are in, so the two must not be mixed up.
    fn keep_if_flag(&self, value: Abstract) -> Abstract {
        match value {
            Abstract::Literal(literal) if matches!(self.out.function.constant(literal), Some(Constant::I32(0..4))) => {
                Abstract::Known(literal)
            }
            other => other,
        }
    }
}

/// Whether the parameter decides a branch or is returned, perhaps after being passed on.
fn is_tested(function: &Function, parameter: Value) -> bool {
    function[parameter].ty == Type::I32
        && function.blocks.values().any(|block| {
            let is_compared = |test: Value| {
                matches!(function[test].op, Op::Compare(Condition::Equal | Condition::NotEqual))
                    && function[test].operands[0] == parameter
            };
            block.terminator.operand.is_some_and(|operand| operand == parameter || is_compared(operand))
        })
}
