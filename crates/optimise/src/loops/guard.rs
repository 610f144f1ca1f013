//! Writes the code that runs before a loop: its values as of the first turn, and for how many turns its tests pass.

use super::STRIP;
use super::survey::{Motion, Race, Survey};
use cranelift_entity::SecondaryMap;
use kiln_ir::*;

pub(super) struct Guard<'a> {
    pub function: &'a mut Function,
    survey: &'a Survey,
    /// Where instructions are added.
    pub block: Block,
    /// What stands for a value of the loop in its first turn. The loop's own values map to themselves at first.
    firsts: SecondaryMap<Value, Option<Value>>,
    /// The number of the last turn that passes all the races so far, counted from 0.
    last: Option<Value>,
}

impl<'a> Guard<'a> {
    /// `block` has the same parameters as the header, which is the first of `body`.
    pub fn new(function: &'a mut Function, survey: &'a Survey, body: &[Block], block: Block) -> Self {
        let mut firsts = SecondaryMap::new();
        body.iter().flat_map(|&inner| &function[inner].instructions).for_each(|&value| firsts[value] = Some(value));
        for (&inner, &outer) in function[body[0]].parameters.iter().zip(&function[block].parameters) {
            firsts[inner] = Some(outer);
        }
        Self { function, survey, block, firsts, last: None }
    }

    /// For a value that is fixed or steady, or a test of such values.
    pub fn first(&mut self, value: Value) -> Value {
        if self.firsts[value] != Some(value) {
            return self.firsts[value].unwrap_or(value);
        }
        let mut instruction = self.function[value].clone();
        instruction.operands.iter_mut().for_each(|operand| *operand = self.first(*operand));
        let copy = self.function.values.push(instruction);
        self.function[self.block].instructions.push(copy);
        *self.firsts[value].insert(copy)
    }

    /// Goes on in a new block when `condition` is not 0, or when it is if not `holds`.
    pub fn require(&mut self, condition: Value, holds: bool, otherwise: &Edge) {
        let next = self.function.add_block(&[]);
        let edges = if holds { [next.into(), otherwise.clone()] } else { [otherwise.clone(), next.into()] };
        self.function[self.block].terminator = Terminator::new(Exit::Branch, Some(condition), edges);
        self.block = next;
    }

    /// Counts no turn after the one in which a race with a constant step is last won. It is won in the first.
    pub fn count_until(&mut self, race: Race, step: i64) {
        use Condition::*;
        let (first, ty) = (self.first(race.runner), self.function[race.runner].ty);
        let faces_the_bound = match race.relation {
            Less | LessEqual | LessUn | LessEqualUn => step > 0,
            Greater | GreaterEqual | GreaterUn | GreaterEqualUn => step < 0,
            Equal | NotEqual => true,
        };
        // A runner that moves away from its bound wins until it wraps.
        let end = if faces_the_bound {
            self.first(race.bound)
        } else {
            let greatest = if ty == Type::I32 { i32::MAX.into() } else { i64::MAX };
            let highest = if race.relation.is_un() { -1 } else { greatest };
            self.integer(ty, if step > 0 { highest } else { !highest })
        };
        let (from, to) = if step > 0 { (first, end) } else { (end, first) };
        let mut distance = self.binary(Binary::Subtract, to, from);
        if faces_the_bound && matches!(race.relation, Less | LessUn | Greater | GreaterUn | NotEqual) {
            let one = self.integer(ty, 1);
            distance = self.binary(Binary::Subtract, distance, one);
        }
        let (distance, stride) = (self.widen(distance), self.integer(Type::I64, step.abs()));
        let turn = self.binary(Binary::DivideUnsigned, distance, stride);
        let so_far = self.last.unwrap_or_else(|| self.integer(Type::I64, STRIP - 1));
        let is_earlier = self.add(Op::Compare(Condition::LessUn), Type::I32, &[turn, so_far]);
        self.last = Some(self.add(Op::Select, Type::I64, &[is_earlier, turn, so_far]));
    }

    /// The number of the last turn, if there was a race to count. The mask tells later passes how small it is.
    pub fn last_turn(&mut self) -> Option<Value> {
        let (last, mask) = (self.last?, self.integer(Type::I64, STRIP - 1));
        Some(self.binary(Binary::And, last, mask))
    }

    /// Whether a 32-bit index that starts below its bound is still below it in that turn, without having wrapped.
    pub fn is_inside_at(&mut self, race: Race, turn: Value) -> Value {
        let (first, bound, step) = (self.first(race.runner), self.first(race.bound), self.step(race.runner));
        let (first, bound) = (self.widen(first), self.widen(bound));
        let step = self.add(Op::Convert(Conversion::SignExtend), Type::I64, &[step]);
        let travelled = self.binary(Binary::Multiply, step, turn);
        let index = self.binary(Binary::Add, first, travelled);
        self.add(Op::Compare(Condition::LessUn), Type::I32, &[index, bound])
    }

    /// What a fixed or steady value gains in a turn.
    fn step(&mut self, value: Value) -> Value {
        let Instruction { op, ty, operands, .. } = self.function[value].clone();
        if self.survey.motions[value] == Motion::Fixed {
            return self.integer(ty, 0);
        }
        if let Some((op, step)) = self.survey.steps[value] {
            let zero = self.integer(ty, 0);
            return self.binary(op, zero, step);
        }
        let scales = matches!(op, Op::Binary(Binary::Multiply | Binary::ShiftLeft));
        let part = |&operand: &Value| {
            if scales && self.survey.motions[operand] == Motion::Fixed {
                self.first(operand)
            } else {
                self.step(operand)
            }
        };
        let parts: Operands = operands.iter().map(part).collect();
        self.add(op, ty, &parts)
    }

    pub fn widen(&mut self, value: Value) -> Value {
        match self.function[value].ty {
            Type::I32 => self.add(Op::Convert(Conversion::ZeroExtend), Type::I64, &[value]),
            _ => value,
        }
    }

    pub fn integer(&mut self, ty: Type, number: i64) -> Value {
        self.function.add_constant(Constant::of_integer(ty, number))
    }

    fn binary(&mut self, op: Binary, x: Value, y: Value) -> Value {
        self.add(Op::Binary(op), self.function[x].ty, &[x, y])
    }

    pub fn add(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        self.function.append(self.block, op, ty, operands)
    }

    /// Gives, for each fixed value that reads memory, a value before the loop that can replace it.
    pub fn hoist_reads(&mut self) -> SecondaryMap<Value, Option<Value>> {
        let mut replacements = SecondaryMap::new();
        for &read in &self.survey.reads {
            replacements[read] = Some(self.first(read));
        }
        replacements
    }
}
