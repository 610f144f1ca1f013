//! Labels, branches and returns.

use super::{Part, Translator};
use crate::emit::Typed;
use crate::failure::{Failure, Result, invalid};
use kiln_ir::{Block, Edge, Exit, Terminator, Type, Value};
use kiln_metadata::Body;
use kiln_metadata::il::{Instruction, Opcode};
use rustc_hash::FxHashMap;

/// A place where control can arrive other than from the instruction before.
#[derive(Default)]
pub(super) struct Label {
    /// How many ways lead here, at most.
    ways_in: usize,
    /// The block, and the stack that its code starts with, once a way in has been translated.
    entry: Option<(Block, Vec<Typed>)>,
}

pub(super) fn find_labels(code: &[Instruction], body: &Body, start: u32) -> Result<FxHashMap<u32, Label>> {
    let mut labels: FxHashMap<u32, Label> = FxHashMap::default();
    labels.entry(start).or_default().ways_in += 1;
    for (index, instruction) in code.iter().enumerate() {
        // A `leave` arrives through the `finally` blocks on its way, which others share.
        let ways = if instruction.opcode == Opcode::Leave { 2 } else { 1 };
        for &target in instruction.targets() {
            labels.entry(target).or_default().ways_in += ways;
        }
        let is_conditional = !instruction.targets().is_empty() || instruction.opcode == Opcode::Switch;
        if let Some(next) = code.get(index + 1).filter(|_| is_conditional) {
            labels.entry(next.offset).or_default();
        }
        if super::tail_calls::gives_up_frame(instruction) {
            labels.entry(0).or_default().ways_in += 2;
        }
    }
    for clause in &body.clauses {
        labels.entry(clause.try_start).or_default();
        labels.entry(clause.try_end).or_default();
        labels.entry(clause.handler_start).or_default().ways_in += 2;
    }
    for pair in code.windows(2).filter(|pair| falls_through(pair[0].opcode)) {
        labels.entry(pair[1].offset).and_modify(|label| label.ways_in += 1);
    }
    let is_instruction = |offset: u32| code.binary_search_by_key(&offset, |instruction| instruction.offset).is_ok();
    let mut starts = body.clauses.iter().flat_map(|clause| [clause.try_start, clause.handler_start]).chain([start]);
    if starts.all(is_instruction) { Ok(labels) } else { invalid("a block does not start at an instruction") }
}

fn falls_through(opcode: Opcode) -> bool {
    use Opcode::*;
    !matches!(opcode, Br | Leave | Ret | Throw | Rethrow | Endfinally | Endfilter | Jmp)
}

impl Translator<'_> {
    /// Ends the current block by continuing at `target` with the current stack.
    pub(super) fn go_to(&mut self, from: Option<u32>, target: u32) -> Result<()> {
        if !self.out.is_reachable() {
            return Ok(());
        }
        self.enter_try_blocks(from, target)?;
        let label = self.labels.entry(target).or_default();
        if label.ways_in == 1 {
            let block = self.out.add_block(&[]);
            label.entry = Some((block, self.stack.clone()));
            self.pending.insert(target);
            self.out.jump(block, &[]);
            return Ok(());
        }
        let (block, _) = label.entry.get_or_insert_with(|| {
            let declared = |(depth, entry): (usize, &Typed)| {
                self.widenings.get(&(target, depth)).copied().unwrap_or(self.out.ty(entry.value))
            };
            let types: Vec<Type> = self.stack.iter().enumerate().map(declared).collect();
            let block = self.out.add_block(&types);
            self.pending.insert(target);
            (block, self.out.function[block].parameters.iter().map(|&value| value.into()).collect())
        });
        let block = *block;
        let arguments = self.stack_as_arguments(target, block)?;
        self.out.jump(block, &arguments);
        Ok(())
    }

    /// Notes that one of the ways to `target` will not be translated.
    pub(super) fn close_one_way_to(&mut self, target: u32) {
        self.labels.entry(target).and_modify(|label| label.ways_in -= 1);
    }

    fn stack_as_arguments(&mut self, target: u32, block: Block) -> Result<Vec<Value>> {
        let expected = self.out.function.types_of(&self.out.function[block].parameters);
        if expected.len() != self.stack.len() {
            return invalid("the stack has different depths where paths join");
        }
        let mut arguments = Vec::new();
        for (depth, (entry, expected)) in self.stack.iter().zip(expected).enumerate() {
            let found = self.out.ty(entry.value);
            if matches!(
                (expected, found),
                (Type::I32, Type::I64) | (Type::F32, Type::F64) | (Type::I32 | Type::I64, Type::Addr)
            ) {
                self.widenings.insert((target, depth), found);
                return Err(Failure::StackWidened);
            }
            arguments.push(self.out.convert_implicitly(entry.value, expected)?);
        }
        Ok(arguments)
    }

    pub(super) fn enter_label(&mut self, offset: u32) {
        let label = &self.labels[&offset];
        let Some((block, stack)) = label.entry.clone() else { return };
        if label.ways_in == 1 {
            self.out.enter_merge(block);
        } else {
            // Only the entry block is known to come before; what it establishes, such as `this`, holds everywhere.
            self.out.enter(block, self.regions.prologue);
        }
        self.stack = stack;
        self.prefixes = super::Prefixes::default();
        self.out.unwind = self.landing_pad_at(offset);
    }

    /// Branches to the current instruction's target when `condition` is not 0.
    pub(super) fn branch(&mut self, condition: Value) -> Result<()> {
        // The code that follows comes first, so that it also comes first in the output.
        let skip = self.out.is_zero(condition);
        self.fan_out(Exit::Branch, skip, &[self.next_offset()?, self.instruction().targets()[0]])
    }

    pub(super) fn switch(&mut self) -> Result<()> {
        let mut selector = self.pop_value()?;
        let mut targets = self.instruction().targets().to_vec();
        if self.out.ty(selector) != Type::I32 {
            let wide = self.out.convert_implicitly(selector, Type::I64)?;
            let is_listed = self.out.compare_with(kiln_ir::Condition::LessUn, wide, targets.len() as i64);
            let (narrow, unlisted) = (self.out.convert_implicitly(wide, Type::I32)?, self.out.i32(-1));
            selector = self.out.emit(kiln_ir::Op::Select, Type::I32, &[is_listed, narrow, unlisted]);
        }
        targets.push(self.next_offset()?);
        self.fan_out(Exit::Switch, selector, &targets)
    }

    fn fan_out(&mut self, exit: Exit, operand: Value, targets: &[u32]) -> Result<()> {
        let mut blocks: FxHashMap<u32, Block> = FxHashMap::default();
        let edges: Vec<Edge> = targets
            .iter()
            .map(|&target| (*blocks.entry(target).or_insert_with(|| self.out.add_block(&[]))).into())
            .collect();
        let odds = self.odds_of(operand, targets);
        self.out.terminate(Terminator { odds, ..Terminator::new(exit, Some(operand), edges) });
        for target in targets {
            if let Some(block) = blocks.remove(target) {
                self.out.enter_merge(block);
                self.note_edge(*target);
                self.go_to(Some(self.instruction().offset), *target)?;
            }
        }
        Ok(())
    }

    pub(super) fn return_from_method(&mut self) -> Result<()> {
        let offset = self.instruction().offset;
        let in_clause = |clause: &kiln_metadata::Clause| (clause.try_start..clause.try_end).contains(&offset);
        if self.part != Part::Whole || self.body.clauses.iter().any(in_clause) {
            return invalid("a return from inside an exception clause");
        }
        let result = match Type::of(self.declared.signature()?.result)? {
            Type::Void => self.out.void(),
            storage => self.pop_as(storage)?,
        };
        if !self.stack.is_empty() {
            return invalid("a value is left on the stack");
        }
        self.release_pins();
        self.end_method()?;
        let result = self.rewrite_result(result)?;
        self.out.return_value(result);
        Ok(())
    }
}
