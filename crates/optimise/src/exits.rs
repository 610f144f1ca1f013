//! Inlines the short ways out of a function that is too large to inline whole, such as the test that it starts with.
//!
//! Until a way is sure to return, it only reads. So where it turns elsewhere, or a check fails, the function can be
//! called as if nothing had happened.

use crate::edges::CallSite;
use crate::snapshot::Snapshot;
use crate::tighten::fold;
use cranelift_entity::SecondaryMap;
use kiln_import::Effort;
use kiln_ir::cfg::Cfg;
use kiln_ir::*;
use kiln_simplify::{Surroundings, size_of_instruction};

/// Of all the ways out of one function, roughly in machine instructions.
const LARGEST_WAYS: usize = 36;

/// A block from which the function soon returns. It has one of these for each of its edges that leads to another.
pub(crate) struct Way {
    block: Block,
    onward: Vec<Option<Way>>,
}

impl Way {
    pub fn out_of(function: &Function) -> Option<Self> {
        let mut ways =
            (0..=LARGEST_WAYS).rev().map_while(|length| Self::from(function, Function::ENTRY, length, false, &[]));
        ways.find(|way| way.size(function) <= LARGEST_WAYS)
    }

    fn from(function: &Function, block: Block, length: usize, mut has_stored: bool, path: &[Block]) -> Option<Self> {
        let terminator = &function[block].terminator;
        let length = length.checked_sub(size_of_block(function, block)).filter(|_| !path.contains(&block))?;
        for value in needed_in(function, block) {
            match function[value].op {
                Op::Store(..) => has_stored = true,
                Op::Check(_) if !has_stored => {}
                op if op.effects() <= Effects::Reads => {}
                _ => return None,
            }
        }
        let operands = needed_in(function, block).flat_map(|value| function[value].operands.iter().copied());
        if operands.chain(terminator.uses()).any(|used| is_slot(function, used)) {
            return None;
        }
        let path = [path, &[block]].concat();
        let follow = |next| Self::from(function, next, length, has_stored, &path);
        let onward: Vec<_> = match terminator.exit {
            Exit::Return => return Some(Self { block, onward: Vec::new() }),
            Exit::Jump | Exit::Branch => terminator.successors().map(follow).collect(),
            _ => return None,
        };
        let found = onward.iter().flatten().count();
        (found >= if has_stored { onward.len() } else { 1 }).then_some(Self { block, onward })
    }

    fn size(&self, function: &Function) -> usize {
        size_of_block(function, self.block) + self.onward.iter().flatten().map(|way| way.size(function)).sum::<usize>()
    }
}

fn is_slot(function: &Function, value: Value) -> bool {
    matches!(function.constant(value), Some(Constant::Slot(_)))
}

/// A way reads no slot, so it need not clear any.
fn needed_in(function: &Function, block: Block) -> impl Iterator<Item = Value> {
    let fills_slot =
        |value: Value| matches!(function[value].op, Op::Store(..)) && is_slot(function, function[value].operands[0]);
    function[block].instructions.iter().copied().filter(move |&value| !fills_slot(value))
}

fn size_of_block(function: &Function, block: Block) -> usize {
    needed_in(function, block).map(|value| size_of_instruction(&function[value])).sum::<usize>()
        + usize::from(function[block].terminator.exit == Exit::Branch)
}

pub(crate) fn inline_ways_out(program: &Snapshot, id: FunctionId, function: &mut Function) {
    // In the class library, this is for the methods that do little but call another.
    let (largest_ways, largest_caller) = match program.traits(id).effort {
        Effort::Core | Effort::Library => (20, 40),
        Effort::Sparing => (16, 1000),
        Effort::Restrained | Effort::Full => (LARGEST_WAYS, 3000),
    };
    if program.facts.is_cold(id) || function.values.len() > largest_caller {
        return;
    }
    let (cfg, mut has_changed) = (Cfg::new(function), false);
    let cold = cfg.cold_blocks(function);
    for &block in cfg.order.iter().filter(|&&block| !cold.contains(block)) {
        // From the end, so that splitting the block leaves the earlier calls where they are.
        for index in (0..function[block].instructions.len()).rev() {
            if let Op::Call(callee) = function[function[block].instructions[index]].op
                && matches!(callee.role, Role::Body | Role::Copy(_))
                && !callee.method.is_constructor()
                && !program.traits(callee).forbids_inlining
                && function.values.len() <= largest_caller
                && let Some(way) = program.way_out_of(callee)
                && way.size(&program.program.functions[&callee]) <= largest_ways
            {
                let site = CallSite::cut(function, block, index);
                let whole = function.add_block(&[]);
                site.call_from(function, whole, site.original.op, &site.original.operands);
                let callee = &program.program.functions[&callee];
                let mut copier = Copier { function, callee, site: &site, whole, values: SecondaryMap::new() };
                copier.copy(way, block, &site.original.operands);
                has_changed = true;
            }
        }
    }
    if has_changed {
        fold(program, id, function);
    }
}

struct Copier<'a> {
    function: &'a mut Function,
    callee: &'a Function,
    site: &'a CallSite,
    /// The block that makes the call after all.
    whole: Block,
    /// For the callee's values on the way that is being copied.
    values: SecondaryMap<Value, Option<Value>>,
}

impl Copier<'_> {
    fn copy(&mut self, way: &Way, mut block: Block, arguments: &[Value]) {
        let BlockData { parameters, terminator, .. } = &self.callee[way.block];
        parameters.iter().zip(arguments).for_each(|(&parameter, &argument)| self.values[parameter] = Some(argument));
        for value in needed_in(self.callee, way.block) {
            let (original, position) = (&self.callee[value], self.site.original.position);
            let operands = self.values_for(&original.operands);
            if let Op::Check(_) = original.op {
                let passed = self.function.add_block(&[]);
                let edges = [passed.into(), self.whole.into()];
                self.function[block].terminator = Terminator::new(Exit::Branch, Some(operands[0]), edges);
                block = passed;
            } else {
                let copy = self.function.values.push(Instruction { operands, position, ..original.clone() });
                self.function[block].instructions.push(copy);
                self.values[value] = Some(copy);
            }
        }
        let operand = self.values_for(terminator.operand.as_slice());
        if terminator.exit == Exit::Return {
            self.function[block].terminator = Terminator::jump(Edge::new(self.site.after, &operand));
            return;
        }
        let mut edges = Vec::new();
        for (edge, onward) in terminator.edges.iter().zip(&way.onward) {
            let target = onward.as_ref().map_or(self.whole, |onward| {
                let (target, arguments) = (self.function.add_block(&[]), self.values_for(&edge.arguments));
                self.copy(onward, target, &arguments);
                target
            });
            edges.push(target.into());
        }
        self.function[block].terminator = terminator.copy_with(operand.first().copied(), edges);
    }

    fn values_for(&mut self, originals: &[Value]) -> Operands {
        let copy = |&original: &Value| match self.callee.constant(original) {
            Some(constant) => self.function.add_constant(constant),
            None => self.values[original].expect("a definition lies on every way to its uses"),
        };
        originals.iter().map(copy).collect()
    }
}
