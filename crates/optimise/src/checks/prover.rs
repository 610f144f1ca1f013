//! Proves relations between integers, on demand, from their definitions and the tests that have been passed.
//!
//! A question follows chains of inequalities, and treats a loop by induction: Bodík, Gupta and Sarkar, "ABCD:
//! Eliminating Array Bounds Checks on Demand". Values count as signed, and the arithmetic of the proofs is exact, so
//! each step through an instruction that can wrap has to show that it does not.

use cranelift_entity::SecondaryMap;
use kiln_ir::cfg::Cfg;
use kiln_ir::{Binary, Block, Condition, Constant, Conversion, Exit, Function, Op, Overflow, Type, Value};
use smallvec::SmallVec;

/// The steps that one question may take.
const FUEL: u32 = 300;
const DEEPEST: usize = 14;
/// Of the facts about one value that come before a place, only this many of the first and of the last are looked at.
const FACTS_AT_EACH_END: usize = 64;

/// The place before an instruction of a block.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Point {
    pub block: Block,
    pub index: usize,
}

impl Point {
    pub fn end_of(block: Block) -> Self {
        Self { block, index: usize::MAX }
    }

    fn position(self, cfg: &Cfg) -> (u32, usize) {
        (cfg.position(self.block), self.index)
    }
}

/// A value stands in `relation` to `other` wherever `from` dominates.
#[derive(Clone, Copy)]
struct Fact {
    from: Point,
    relation: Condition,
    other: Value,
}

/// That `sign * (value - limit) <= slack` at `point`. No limit means 0.
#[derive(Clone, Copy)]
struct Goal {
    value: Value,
    sign: i128,
    limit: Option<Value>,
    slack: i128,
    point: Point,
}

pub(crate) struct Prover<'a> {
    pub function: &'a Function,
    cfg: &'a Cfg,
    facts: SecondaryMap<Value, SmallVec<[Fact; 2]>>,
    homes: SecondaryMap<Value, Option<Block>>,
    open: Vec<Goal>,
    /// The goals about parameters that are taken to hold for earlier turns of their loops.
    hypotheses: Vec<Goal>,
    fuel: u32,
}

impl<'a> Prover<'a> {
    /// A branch tells it something only in a successor that has no other predecessor.
    pub fn new(function: &'a Function, cfg: &'a Cfg) -> Self {
        let (facts, open, hypotheses) = Default::default();
        let mut prover = Self { function, cfg, facts, homes: function.homes(), open, hypotheses, fuel: 0 };
        for &block in &cfg.order {
            let data = &function[block];
            let start_of = |edge: usize| {
                let block = data.terminator.edges[edge].target;
                (cfg.predecessors[block].len() == 1).then_some(Point { block, index: 0 })
            };
            for (index, &value) in (1..).zip(&data.instructions) {
                if let Op::Check(_) = function[value].op {
                    let is_guarded = data.terminator.exit == Exit::Guard && index == data.instructions.len();
                    let from = if is_guarded { start_of(0) } else { Some(Point { block, index }) };
                    prover.learn(function[value].operands[0], true, from);
                }
            }
            if let (Exit::Branch, Some(condition)) = (data.terminator.exit, data.terminator.operand) {
                prover.learn(condition, true, start_of(0));
                prover.learn(condition, false, start_of(1));
            }
        }
        prover.facts.values_mut().for_each(|facts| facts.sort_by_key(|fact| fact.from.position(cfg)));
        prover
    }

    fn learn(&mut self, condition: Value, holds: bool, from: Option<Point>) {
        let Some(((relation, x, y), from)) = comparison(self.function, condition, holds).zip(from) else { return };
        for (value, relation, other) in [(x, relation, y), (y, relation.swapped(), x)] {
            if self.function.constant(value).is_none() {
                self.facts[value].push(Fact { from, relation, other });
            }
        }
    }

    fn facts_at(&self, value: Value, point: Point) -> SmallVec<[Fact; 4]> {
        let facts = &self.facts[value];
        let before = &facts[..facts.partition_point(|fact| fact.from.position(self.cfg) <= point.position(self.cfg))];
        let (first, rest) = before.split_at(before.len().min(FACTS_AT_EACH_END));
        let latest_first = rest.iter().rev().take(FACTS_AT_EACH_END).chain(first.iter().rev());
        latest_first.filter(|fact| self.cfg.dominates(fact.from.block, point.block)).copied().collect()
    }

    pub fn is_not_null(&self, value: Value, point: Point) -> bool {
        let excludes_null = |fact: &Fact| {
            fact.relation == Condition::NotEqual && self.function.constant(fact.other).is_some_and(Constant::is_zero)
        };
        self.function.is_never_null(value) || self.facts_at(value, point).iter().any(excludes_null)
    }

    /// Whether `condition` is certain not to be 0, or certain to be 0 if not `holds`.
    pub fn proves(&mut self, condition: Value, holds: bool, point: Point) -> bool {
        self.fuel = FUEL;
        let function = self.function;
        match (function[condition].op, &function[condition].operands[..]) {
            (Op::Overflows(op), &[x, y]) => !holds && self.fits(op, x, y, point),
            (Op::Binary(Binary::Or), &[x, y]) if holds => self.proves(x, true, point) || self.proves(y, true, point),
            (Op::Compare(Condition::Equal), &[x, zero])
                if matches!(function[x].op, Op::Overflows(_)) && function.integer(zero) == Some(0) =>
            {
                self.proves(x, !holds, point)
            }
            _ => comparison(function, condition, holds)
                .is_some_and(|(relation, x, y)| self.relates(relation, x, y, point)),
        }
    }

    pub fn relates(&mut self, relation: Condition, x: Value, y: Value, point: Point) -> bool {
        use Condition::*;
        self.fuel = FUEL;
        if self.facts_at(x, point).iter().any(|fact| (fact.relation, fact.other) == (relation, y)) {
            return true;
        }
        match relation {
            _ if !self.function[x].ty.is_integer() => false,
            Greater | GreaterEqual | GreaterUn | GreaterEqualUn => self.relates(relation.swapped(), y, x, point),
            Less | LessEqual => self.is_at_most(x, y, -i128::from(relation == Less), point),
            LessUn | LessEqualUn => {
                self.is_at_most(x, y, -i128::from(relation == LessUn), point) && self.is_natural(x, point)
            }
            NotEqual => self.is_at_most(y, x, -1, point) || self.is_at_most(x, y, -1, point),
            Equal => false,
        }
    }

    /// Whether the value is certain not to be negative.
    pub fn is_natural(&mut self, value: Value, point: Point) -> bool {
        self.fuel = FUEL;
        self.is_at_least(value, 0, point)
    }

    fn is_at_least(&mut self, value: Value, least: i128, point: Point) -> bool {
        self.reach(Goal { value, sign: -1, limit: None, slack: -least, point })
    }

    fn is_within(&mut self, value: Value, least: i128, greatest: i128, point: Point) -> bool {
        self.reach(Goal { value, sign: 1, limit: None, slack: greatest, point })
            && self.is_at_least(value, least, point)
    }

    /// `x <= y + slack`.
    fn is_at_most(&mut self, x: Value, y: Value, slack: i128, point: Point) -> bool {
        self.reach(Goal { value: x, sign: 1, limit: Some(y), slack, point })
            || self.reach(Goal { value: y, sign: -1, limit: Some(x), slack, point })
    }

    fn fits(&mut self, op: Overflow, x: Value, y: Value, point: Point) -> bool {
        let greatest = greatest(self.function[x].ty);
        match (op, self.function.integer(y).map(i128::from)) {
            (Overflow::Add, Some(k)) => self.is_within(x, -greatest - 1 - k, greatest - k, point),
            (Overflow::Subtract, Some(k)) => self.is_within(x, -greatest - 1 + k, greatest + k, point),
            (Overflow::Multiply, Some(k @ 1..)) => self.is_within(x, -greatest / k, greatest / k, point),
            (Overflow::Add, _) => [x, y].iter().all(|&term| self.is_within(term, -greatest / 2, greatest / 2, point)),
            (Overflow::Subtract | Overflow::AddUnsigned, _) => {
                [x, y].iter().all(|&term| self.is_at_least(term, 0, point))
            }
            _ => false,
        }
    }

    fn reach(&mut self, mut goal: Goal) -> bool {
        if let Some(number) = goal.limit.and_then(|limit| self.function.integer(limit)) {
            goal = Goal { limit: None, slack: goal.slack + goal.sign * i128::from(number), ..goal };
        }
        let Goal { value, sign, limit, slack, point } = goal;
        if Some(value) == limit {
            return slack >= 0;
        }
        let furthest = self.extreme(value, sign);
        if furthest + limit.map_or(0, |limit| self.extreme(limit, -sign)) <= slack {
            return true;
        }
        let is_like = |other: &&Goal| (other.value, other.sign, other.limit) == (value, sign, limit);
        let hypothesis = self.hypotheses.iter().find(is_like).map(|hypothesis| hypothesis.slack);
        if hypothesis.is_some_and(|assumed| assumed <= slack) {
            return true;
        }
        if self.fuel == 0
            || self.open.len() == DEEPEST
            || self.open.iter().filter(is_like).any(|open| open.point == point)
        {
            return false;
        }
        self.fuel -= 1;
        self.open.push(goal);
        let is_reached = self.by_facts(goal)
            || self.by_definition(goal)
            || hypothesis.is_none() && self.by_induction(goal)
            || furthest < greatest(self.function[value].ty) && self.by_constant(goal, furthest);
        self.open.pop();
        is_reached
    }

    /// The most that `sign * value` can be, going by its own instruction.
    fn extreme(&self, value: Value, sign: i128) -> i128 {
        let (least, greatest) = self.function.range(value);
        if sign > 0 { greatest.into() } else { -i128::from(least) }
    }

    /// Given that `sign * value <= furthest`.
    fn by_constant(&mut self, goal: Goal, furthest: i128) -> bool {
        let slack = goal.slack - furthest;
        let Some(limit) = goal.limit else { return slack >= 0 };
        self.reach(Goal { value: limit, sign: -goal.sign, limit: None, slack, ..goal })
    }

    fn by_facts(&mut self, goal: Goal) -> bool {
        use Condition::*;
        self.facts_at(goal.value, goal.point).into_iter().any(|Fact { relation, other, .. }| {
            let is_strict = matches!(relation, Less | Greater | LessUn | GreaterUn);
            let next = Goal { value: other, slack: goal.slack + i128::from(is_strict), ..goal };
            match (relation, goal.sign > 0) {
                (Equal, _) | (Less | LessEqual, true) | (Greater | GreaterEqual, false) => self.reach(next),
                (LessUn | LessEqualUn, true) => self.reach(next) && self.is_at_least(other, 0, goal.point),
                (LessUn | LessEqualUn, false) => self.by_constant(goal, 0) && self.is_at_least(other, 0, goal.point),
                (GreaterUn | GreaterEqualUn, false) => self.extreme(goal.value, -1) <= 0 && self.reach(next),
                (NotEqual, _) => {
                    let furthest = self.extreme(goal.value, goal.sign);
                    self.function.integer(other).is_some_and(|excluded| goal.sign * i128::from(excluded) == furthest)
                        && self.by_constant(goal, furthest - 1)
                }
                _ => false,
            }
        })
    }

    fn by_definition(&mut self, goal: Goal) -> bool {
        use Binary::*;
        let Goal { value, sign, slack, point, .. } = goal;
        let (instruction, is_upper) = (&self.function[value], sign > 0);
        let (greatest, count_mask) = (greatest(instruction.ty), i64::from(instruction.ty.size()) * 8 - 1);
        let of = |value: Value, gain: i128| Goal { value, slack: slack + gain, ..goal };
        match (instruction.op, &instruction.operands[..]) {
            (Op::Binary(op), &[x, y]) => match (op, self.function.integer(y)) {
                (Add | Subtract, Some(number)) => {
                    // Wrapping can only undo a step towards the limit, but turns a step away from it into a leap past.
                    let step = sign * if op == Add { i128::from(number) } else { -i128::from(number) };
                    let room = greatest + i128::from(is_upper) + step;
                    self.reach(of(x, -step))
                        && (step >= 0 || self.reach(Goal { value: x, sign: -sign, limit: None, slack: room, point }))
                }
                (Subtract, _) => {
                    let is_reached = match goal.limit {
                        _ if is_upper => self.reach(of(x, 0)),
                        None => self.is_at_most(y, x, slack, point),
                        Some(_) => false,
                    };
                    is_reached && self.is_at_least(y, 0, point) && self.is_at_least(x, -1, point)
                }
                (And, _) => [y, x].into_iter().any(|mask| self.is_cut_by(goal, mask, 0)),
                (RemainderUnsigned, _) => self.is_cut_by(goal, y, 1),
                // The divisor is not 0.
                (Remainder, _) => self.is_cut_by(goal, y, 1) && (is_upper || self.is_at_least(x, 0, point)),
                (ShiftRightUnsigned, Some(count)) if count & count_mask != 0 => {
                    self.by_constant(goal, if is_upper { (2 * greatest + 1) >> (count & count_mask) } else { 0 })
                        || self.is_cut_by(goal, x, 0)
                }
                (ShiftRight | ShiftRightUnsigned | DivideUnsigned, _) | (Divide, Some(1..)) => {
                    self.is_cut_by(goal, x, 0)
                }
                _ => false,
            },
            (Op::Convert(Conversion::SignExtend), &[x]) => self.reach(of(x, 0)),
            (Op::Convert(Conversion::ZeroExtend), &[x]) => self.reach(of(x, 0)) && self.is_at_least(x, 0, point),
            (Op::Convert(Conversion::Truncate), &[x]) => {
                self.reach(of(x, 0)) && self.is_within(x, -greatest - 1, greatest, point)
            }
            (Op::Select, &[_, x, y]) => self.reach(of(x, 0)) && self.reach(of(y, 0)),
            _ => false,
        }
    }

    /// For a value that lies from 0 to `top - gap` whenever `top` is not negative.
    fn is_cut_by(&mut self, goal: Goal, top: Value, gap: i128) -> bool {
        let is_reached = if goal.sign > 0 {
            self.reach(Goal { value: top, slack: goal.slack + gap, ..goal })
        } else {
            self.by_constant(goal, 0)
        };
        is_reached && self.is_at_least(top, 0, goal.point)
    }

    /// A parameter is within a limit when each argument is, provided that the limit stays the same meanwhile.
    fn by_induction(&mut self, goal: Goal) -> bool {
        let is_parameter = self.function[goal.value].op == Op::Parameter;
        let Some(block) = self.homes[goal.value].filter(|&home| is_parameter && home != Function::ENTRY) else {
            return false;
        };
        let is_earlier =
            |limit: Value| self.homes[limit].is_some_and(|home| home != block && self.cfg.dominates(home, block));
        if !goal.limit.is_none_or(is_earlier) {
            return false;
        }
        self.hypotheses.push(goal);
        let is_reached =
            self.arguments_of(goal.value).into_iter().all(|(value, point)| self.reach(Goal { value, point, ..goal }));
        self.hypotheses.pop();
        is_reached
    }

    /// What a block's parameter is given, and where.
    pub fn arguments_of(&self, parameter: Value) -> SmallVec<[(Value, Point); 2]> {
        let block = self.homes[parameter].expect("a parameter that is used has a block");
        let mut arguments = SmallVec::new();
        for &source in &self.cfg.predecessors[block] {
            for edge in self.function[source].terminator.edges.iter().filter(|edge| edge.target == block) {
                let pairs = self.function[block].parameters.iter().zip(&edge.arguments);
                arguments
                    .extend(pairs.filter(|pair| *pair.0 == parameter).map(|pair| (*pair.1, Point::end_of(source))));
            }
        }
        arguments
    }
}

/// What it says about two integers or pointers that `condition` is not 0, or that it is 0 if not `holds`.
pub(crate) fn comparison(function: &Function, condition: Value, holds: bool) -> Option<(Condition, Value, Value)> {
    let (Op::Compare(relation), &[x, y]) = (function[condition].op, &function[condition].operands[..]) else {
        return None;
    };
    let ty = function[x].ty;
    (!ty.is_float()).then(|| (if holds { relation } else { relation.inverse(ty) }, x, y))
}

fn greatest(ty: Type) -> i128 {
    if ty == Type::I32 { i32::MAX.into() } else { i64::MAX.into() }
}
