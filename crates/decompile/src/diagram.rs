//! The states of an iterator or async method, and which can follow which.
//!
//! `MoveNext` is walked once for each state, taking only the branches that its number allows.

use kiln_types::Method;
use rustc_hash::FxHashSet;

use crate::expr::{Expr, Op};
use crate::flow::switches::Test;
use crate::flow::{Block, BlockId, Exit, Function};
use crate::{Decompiler, MachineKind, Source, StateMachine, on_large_stack};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StateDiagram {
    pub machine: StateMachine,
    /// The start, the others in the order of the code, then the end.
    pub states: Vec<State>,
    pub transitions: Vec<Transition>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct State {
    /// What the state field holds between two calls of `MoveNext`.
    pub number: i32,
    pub kind: StateKind,
    /// The `yield` or `await`. For the start and the end, the first and last statement.
    pub source: Option<Source>,
    /// Where `MoveNext` stores the number.
    pub offset: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StateKind {
    Start,
    Yield,
    Await,
    End,
}

/// One call of `MoveNext`. An exception that leaves the method is not shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Transition {
    /// An index in [`StateDiagram::states`].
    pub from: usize,
    pub to: usize,
    /// Whether it needs an awaited operation on the way to be complete already.
    pub skips_await: bool,
    /// Where the call stops.
    pub source: Option<Source>,
}

/// The number of a machine while `MoveNext` runs.
const RUNNING: i32 = -1;

impl Decompiler<'_> {
    /// `None` unless `method` is an iterator or async method whose `MoveNext` can be read.
    pub fn state_diagram(&self, method: Method) -> Option<StateDiagram> {
        let machine = self.state_machine(method)?;
        let symbols = self.symbols(machine.move_next);
        let function = on_large_stack(|| Function::read(machine.move_next, &symbols)).ok()??;
        let walker = Walker { machine, function: &function };
        let mut visible = symbols.points.iter().filter(|point| point.span.is_some()).map(|point| point.offset);
        // The store of a number has no source of its own, so it takes that of the statement before it.
        let source = |offset| symbols.source(visible.clone().rfind(|&start| start <= offset)?);

        let mut states = Vec::new();
        for step in function.blocks.iter().flat_map(|block| &block.steps) {
            if let Some((number, kind)) = walker.stored(&step.expr).and_then(|it| Some((it, walker.suspension(it)?))) {
                states.push(State { number, kind, source: source(step.at.start), offset: Some(step.at.start) });
            }
        }
        states.sort_by_key(|state| state.offset);
        let (first, last) = match machine.kind {
            MachineKind::Iterator => (0, RUNNING),
            MachineKind::Async => (RUNNING, -2),
            MachineKind::AsyncIterator => (-3, -2),
        };
        states.push(State { number: last, kind: StateKind::End, source: source(u32::MAX), offset: None });
        let source = visible.next().and_then(|offset| symbols.source(offset));
        states.insert(0, State { number: first, kind: StateKind::Start, source, offset: None });

        let end = states.len() - 1;
        let mut transitions = Vec::new();
        for (from, state) in states[..end].iter().enumerate() {
            let (direct, all) = (walker.stops(state.number, false), walker.stops(state.number, true));
            for (to, target) in states.iter().enumerate().skip(1) {
                let stop = (to != end).then_some(target.number);
                let skips_await = !direct.contains(&stop);
                transitions.extend(all.contains(&stop).then_some(Transition {
                    from,
                    to,
                    skips_await,
                    source: target.source,
                }));
            }
        }
        Some(StateDiagram { machine, states, transitions })
    }
}

struct Walker<'a> {
    machine: StateMachine,
    function: &'a Function,
}

impl Walker<'_> {
    fn stored(&self, expr: &Expr) -> Option<i32> {
        let (Op::Assign, [place, value]) = (&expr.op, &expr.args[..]) else { return None };
        value.int().filter(|_| place.is_state()).map(|number| number as i32)
    }

    fn suspension(&self, number: i32) -> Option<StateKind> {
        match (self.machine.kind, number) {
            (MachineKind::Iterator, 1..) | (MachineKind::AsyncIterator, ..=-4) => Some(StateKind::Yield),
            (MachineKind::Async | MachineKind::AsyncIterator, 0..) => Some(StateKind::Await),
            _ => None,
        }
    }

    /// The numbers at which a call that starts at `number` can suspend, with `None` if it can finish.
    fn stops(&self, number: i32, skips_awaits: bool) -> FxHashSet<Option<i32>> {
        let (mut stops, mut seen) = (FxHashSet::default(), FxHashSet::default());
        let mut pending = vec![(self.function.entry, number)];
        while let Some((id, mut number)) = pending.pop() {
            if !seen.insert((id, number)) {
                continue;
            }
            let block = &self.function.blocks[id];
            let stored = block.steps.iter().rev().find_map(|step| self.stored(&step.expr));
            if stored.is_some_and(|stored| self.suspension(stored).is_some()) {
                stops.insert(stored);
                continue;
            }
            number = stored.unwrap_or(number);
            match &block.exit {
                Exit::Return => drop(stops.insert(None)),
                // Only the handlers of the source go on running it. The outermost one of an async method ends it.
                Exit::Try(body, handlers) if block.region != 0 => {
                    pending.push((*body, number));
                    pending.extend(handlers.iter().map(|handler| (handler.entry, RUNNING)));
                }
                Exit::Try(body, _) => pending.push((*body, number)),
                _ => {
                    pending.extend(self.successors(block, number, skips_awaits).into_iter().map(|next| (next, number)))
                }
            }
        }
        stops
    }

    fn successors(&self, block: &Block, number: i32, skips_awaits: bool) -> Vec<BlockId> {
        let is_number =
            |value: &Expr| value.is_state() || value.var().is_some_and(|var| self.function.state == Some(var));
        if let Some(test) = Test::of(block).filter(|test| is_number(test.subject)) {
            return vec![test.target(number.into())];
        }
        let (&Exit::Branch(yes, no), Some(condition)) = (&block.exit, &block.value) else {
            return block.exit.targets();
        };
        let (tested, if_false) = if condition.op == Op::Not { (&condition.args[0], yes) } else { (condition, no) };
        let suspends = self.function.blocks[if_false].steps.iter().any(|step| self.stored(&step.expr).is_some());
        match tested.op {
            Op::Field(field) if field.name() == "<>w__disposeMode" => vec![if_false],
            Op::Call(method, _) if method.name() == "get_IsCompleted" && suspends && !skips_awaits => vec![if_false],
            _ => vec![yes, no],
        }
    }
}
