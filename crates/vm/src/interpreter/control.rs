//! Blocks, edges and checks.

use super::lower::Lowering;
use super::numbers::Test;
use super::step::{Flow, Place, Step};
use crate::statics::initializer_of;
use crate::types::{descriptor_unchecked, is_instance};
use cranelift_entity::{SecondaryMap, entity_impl};
use kiln_ir::{Block, Edge, Exit, Helper, Op, Value};
use kiln_types::{Result, Ty};
use std::sync::atomic::{AtomicU32, Ordering};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Label(u32);
entity_impl!(Label);

/// The position of a label that has not been placed yet.
const AHEAD: usize = usize::MAX;

struct Targets {
    labels: SecondaryMap<Block, Label>,
    /// The block that follows the one being lowered.
    next: Option<Block>,
}

impl Lowering<'_> {
    pub fn blocks(&mut self, order: &[Block]) -> Result<()> {
        let (function, leave) = (self.function, self.unwind);
        let mut targets = Targets { labels: SecondaryMap::new(), next: None };
        order.iter().for_each(|&block| targets.labels[block] = self.labels.push(AHEAD));
        let mut landings = Vec::new();
        for (position, &block) in order.iter().enumerate() {
            self.bind(targets.labels[block]);
            targets.next = order.get(position + 1).copied();
            let (instructions, terminator) = (&function[block].instructions, &function[block].terminator);
            for &value in instructions {
                if terminator.exit == Exit::Guard && Some(&value) == instructions.last() {
                    self.unwind = self.labels.push(AHEAD);
                    landings.push((self.unwind, &terminator.edges[1]));
                }
                self.instruction(value)?;
            }
            self.unwind = leave;
            self.terminator(block, &targets);
        }
        targets.next = None;
        for (label, edge) in landings {
            self.bind(label);
            self.follow(edge, &targets);
        }
        self.bind(leave);
        self.push(Step::new(|_| Flow::Stop));
        Ok(())
    }

    fn bind(&mut self, label: Label) {
        self.labels[label] = self.steps.len();
    }

    pub fn push_jumping(&mut self, step: Step, label: Label) {
        self.jumps.push((self.steps.len(), label));
        self.push(step);
    }

    fn terminator(&mut self, block: Block, targets: &Targets) {
        let terminator = &self.function[block].terminator;
        match (terminator.exit, terminator.operand, &terminator.edges[..]) {
            (Exit::Jump | Exit::Guard, _, [edge, ..]) => self.follow(edge, targets),
            (Exit::Branch, Some(condition), [yes, no]) => {
                let holds = Some(yes.target) != targets.next;
                let (away, onward) = if holds { (yes, no) } else { (no, yes) };
                let label = targets.labels[away.target];
                if away.arguments.is_empty() && self.labels[label] == AHEAD {
                    self.jump_when(condition, holds, label);
                } else {
                    let past = self.labels.push(AHEAD);
                    self.jump_when(condition, !holds, past);
                    self.jump_along(away, label);
                    self.bind(past);
                }
                self.follow(onward, targets);
            }
            (Exit::Switch, Some(selector), edges) => {
                let (selector, last) = (self.place(selector), edges.len() - 1);
                self.push(step!(|frame| -> Flow { Flow::Skip(last.min(frame.get::<u32>(selector) as usize)) }));
                let cases: Vec<Label> = edges.iter().map(|_| self.labels.push(AHEAD)).collect();
                cases.iter().for_each(|&case| self.push_jumping(Step::new(|_| Flow::Jump), case));
                for (case, edge) in cases.into_iter().zip(edges) {
                    self.bind(case);
                    self.jump_along(edge, targets.labels[edge.target]);
                }
            }
            (Exit::Return, result, _) => {
                let result = result.map_or(Place::default(), |result| self.place(result));
                self.push(step!(|frame| -> Flow {
                    (*frame.0).result = frame.address(result);
                    Flow::Stop
                }));
            }
            (Exit::Unwind, ..) => self.push(Step::new(|_| Flow::Stop)),
            _ => self.push(Step::new(|_| crate::failure::fatal("the interpreter has reached unreachable code"))),
        }
    }

    fn follow(&mut self, edge: &Edge, targets: &Targets) {
        if Some(edge.target) == targets.next {
            self.pass_arguments(edge);
        } else {
            self.jump_along(edge, targets.labels[edge.target]);
        }
    }

    /// Every loop has a jump backwards, which lets the collector stop the thread.
    fn jump_along(&mut self, edge: &Edge, label: Label) {
        self.pass_arguments(edge);
        let backwards = step!(|frame| -> Flow {
            frame.poll();
            Flow::Loop
        });
        self.push_jumping(if self.labels[label] == AHEAD { Step::new(|_| Flow::Jump) } else { backwards }, label);
    }

    /// Assigns all the target's parameters as if at once.
    fn pass_arguments(&mut self, edge: &Edge) {
        let function = self.function;
        let pairs = function[edge.target].parameters.iter().zip(&edge.arguments);
        let mut moves: Vec<_> =
            pairs.map(|(&to, &from)| (self.place(to), self.place(from), function[to].ty.size())).collect();
        moves.retain(|(to, from, _)| to != from);
        while !moves.is_empty() {
            if let Some(ready) = moves.iter().position(|&(to, ..)| moves.iter().all(|&(_, from, _)| from != to)) {
                let (to, from, size) = moves.swap_remove(ready);
                self.copy(to, from, size);
            } else {
                let (_, from, size) = moves[0];
                moves[0].1 = self.reserve(size, size_of::<usize>() as u32);
                self.copy(moves[0].1, from, size);
            }
        }
    }

    /// Jumps when `condition` is not 0, or when it is if not `holds`.
    fn jump_when(&mut self, condition: Value, holds: bool, label: Label) {
        let test = match (self.function[condition].op, &self.function[condition].operands[..]) {
            (Op::Compare(relation), &[x, y]) if self.is_deferred(condition) => {
                let ty = self.function[x].ty;
                Test {
                    relation: if holds { relation } else { relation.inverse(ty) },
                    ty,
                    x: self.place(x),
                    y: self.place(y),
                }
            }
            (Op::IsInstance(target), &[object]) if self.is_deferred(condition) => {
                let (object, target) = (self.place(object), descriptor_unchecked(target));
                let step = step!(|frame| -> Flow {
                    if is_instance(frame.get(object), target) == holds { Flow::Jump } else { Flow::Next }
                });
                return self.push_jumping(step, label);
            }
            _ => {
                let x = self.place(condition);
                let step = step!(|frame| -> Flow {
                    if (frame.get::<i64>(x) != 0) == holds { Flow::Jump } else { Flow::Next }
                });
                return self.push_jumping(step, label);
            }
        };
        self.push_jumping(test.jump(), label);
    }

    pub fn check(&mut self, helper: Helper, condition: Value) -> Result<()> {
        let passed = self.labels.push(AHEAD);
        self.jump_when(condition, true, passed);
        self.call_helper(helper.word(), &[], Place::default())?;
        self.bind(passed);
        Ok(())
    }

    pub fn initialize(&mut self, class: Ty) -> Result<()> {
        let initializer = initializer_of(class)?;
        // SAFETY: initializers are never freed, and `done` is only accessed atomically.
        let done = (!initializer.is_null()).then(|| unsafe { AtomicU32::from_ptr(&raw mut (*initializer).done) });
        let Some(done) = done.filter(|done| done.load(Ordering::Acquire) == 0) else { return Ok(()) };
        self.push(Step::new(move |_| Flow::Skip(done.load(Ordering::Acquire) as usize)));
        let argument = self.word(initializer as usize);
        self.call_helper(Helper::RunClassInitializer.word(), &[argument], Place::default())
    }
}
