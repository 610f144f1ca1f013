//! Finds how the values of a loop change from turn to turn, and which of its tests can be made before it.

use super::awaited_loads;
use super::declared::{declared_type, element_at, has_length};
use crate::checks::{Nulls, Point, Prover, comparison};
use crate::memory::{Effect, Memory};
use crate::snapshot::Snapshot;
use cranelift_entity::EntitySet;
use kiln_ir::builtins::{ARRAY_LENGTH, ARRAY_LOWER_BOUND};
use kiln_ir::cfg::{Cfg, Loop};
use kiln_ir::*;
use kiln_types::{Ty, TyKind};
use rustc_hash::FxHashMap;
use std::ops::{Index, IndexMut};

/// Larger steps count as unknown, which keeps their products with a number of turns small.
const LONGEST_STEP: i64 = 1 << 20;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Motion {
    /// The same in every turn, and safe to compute before the loop once the tests before it have passed.
    #[default]
    Fixed,
    /// An integer that gains the same in every turn: this much, if that is a constant. It may wrap.
    Steady(Option<i64>),
    Other,
}

#[derive(Clone, Copy)]
pub(super) enum Site {
    Check(Block, Value),
    /// The block, and the edge that stays in the loop.
    Branch(Block, usize),
}

/// A test that a turn must pass for the loop to go on.
#[derive(Clone, Copy)]
pub(super) struct Test {
    pub site: Site,
    pub condition: Value,
    pub holds: bool,
    /// Failing it is the loop's ordinary end.
    pub is_exit: bool,
    pub race: Option<Race>,
}

/// A test that a steady value stands in `relation` to a fixed one.
#[derive(Clone, Copy)]
pub(super) struct Race {
    pub runner: Value,
    pub step: Option<i64>,
    pub relation: Condition,
    pub bound: Value,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    /// Only the checks that open the loop can be made before it.
    Hoisting,
    /// Any test can be made before a copy of the loop, since another copy remains for when it fails.
    Versioning,
    /// Only the header matters.
    Counting,
}

#[derive(Default)]
pub(super) struct Survey {
    pub motions: InLoop<Motion>,
    /// What each steady parameter of the header is given for the next turn: its operation and other operand.
    pub steps: InLoop<Option<(Binary, Value)>>,
    /// In an order in which they can be made.
    pub tests: Vec<Test>,
    /// The fixed values that read memory.
    pub reads: Vec<Value>,
    /// The initialisations that are done once a turn has been completed.
    pub initializations: Vec<(Block, Value)>,
}

/// Something about each of a loop's values, and the default for all others. Its size is the loop's, not the function's.
#[derive(Default)]
pub(super) struct InLoop<T> {
    inside: FxHashMap<Value, T>,
    outside: T,
}

impl<T> Index<Value> for InLoop<T> {
    type Output = T;

    fn index(&self, value: Value) -> &T {
        self.inside.get(&value).unwrap_or(&self.outside)
    }
}

impl<T: Default> IndexMut<Value> for InLoop<T> {
    fn index_mut(&mut self, value: Value) -> &mut T {
        self.inside.entry(value).or_default()
    }
}

/// One function, as it is before any of its loops changes.
pub(super) struct Surveyor<'a> {
    memory: &'a Memory,
    nulls: &'a Nulls,
    id: FunctionId,
    pub function: &'a Function,
    pub cfg: &'a Cfg,
    cold: &'a EntitySet<Block>,
    pub prover: Prover<'a>,
}

struct Walk<'a, 'b> {
    surveyor: &'b mut Surveyor<'a>,
    function: &'a Function,
    found: &'b Loop,
    purpose: Purpose,
    survey: Survey,
    effects: Vec<Effect<'a>>,
    awaited: Vec<Value>,
    /// Whether the first turn is certain to get this far, once the tests so far have passed.
    is_certain: bool,
}

impl<'a> Surveyor<'a> {
    pub fn new(
        snapshot: &'a Snapshot,
        id: FunctionId,
        function: &'a Function,
        cfg: &'a Cfg,
        cold: &'a EntitySet<Block>,
    ) -> Self {
        Self {
            memory: snapshot.memory(),
            nulls: snapshot.nulls(),
            id,
            function,
            cfg,
            cold,
            prover: Prover::new(function, cfg),
        }
    }

    pub fn survey(&mut self, found: &Loop, purpose: Purpose) -> Survey {
        let function = self.function;
        let mut survey = Survey::default();
        for &block in &found.blocks {
            let data = &function[block];
            data.parameters.iter().chain(&data.instructions).for_each(|&value| survey.motions[value] = Motion::Other);
            if purpose == Purpose::Versioning && self.is_in_every_turn(found, block) {
                let is_initialization = |&&value: &&Value| matches!(function[value].op, Op::Initialize(_));
                survey.initializations.extend(data.instructions.iter().filter(is_initialization).map(|&x| (block, x)));
            }
        }
        let mut effects = self.memory.effects_in(function, &found.blocks);
        effects.retain(|&(cause, _)| survey.initializations.iter().all(|&(_, done)| done != cause));
        let effects = effects.into_iter().map(|(_, effect)| effect).collect();
        let awaited = awaited_loads(function, found, self.cold);
        let mut walk = Walk { surveyor: self, function, found, purpose, survey, effects, awaited, is_certain: true };
        walk.find_counters();
        walk.run();
        walk.survey
    }

    /// Whether every turn that leads to another goes through `block`, and completes its last instruction.
    pub fn is_in_every_turn(&self, found: &Loop, block: Block) -> bool {
        let terminator = &self.function[block].terminator;
        found.latches.iter().all(|&latch| self.cfg.dominates(block, latch))
            && (terminator.exit != Exit::Guard || !found.blocks.contains(&terminator.edges[1].target))
    }
}

impl Walk<'_, '_> {
    fn find_counters(&mut self) {
        let (function, header) = (self.function, self.found.header);
        let edges = self.found.latches.iter().flat_map(|&latch| &function[latch].terminator.edges);
        let edges: Vec<&Edge> = edges.filter(|edge| edge.target == header).collect();
        for (index, &parameter) in function[header].parameters.iter().enumerate() {
            let step_of = |edge: &&Edge| {
                let next = &function[edge.arguments[index]];
                match (next.op, &next.operands[..]) {
                    (Op::Binary(op @ (Binary::Add | Binary::Subtract)), &[x, y]) if x == parameter => Some((op, y)),
                    (Op::Binary(Binary::Add), &[x, y]) if y == parameter => Some((Binary::Add, x)),
                    _ => None,
                }
            };
            let Some((op, step)) = step_of(&edges[0]) else { continue };
            let ty = function[parameter].ty;
            if ty.is_integer() && self.is_fixed(step) && edges.iter().all(|edge| step_of(edge) == Some((op, step))) {
                let sign = if op == Binary::Add { 1 } else { -1 };
                self.survey.motions[parameter] = steady(function.integer(step).and_then(|step| step.checked_mul(sign)));
                self.survey.steps[parameter] = Some((op, step));
            }
        }
    }

    fn run(&mut self) {
        let mut next_certain = Some(self.found.header);
        let count = if self.purpose == Purpose::Counting { 1 } else { self.found.blocks.len() };
        for &block in &self.found.blocks[..count] {
            self.is_certain = next_certain == Some(block);
            let data = &self.function[block];
            for (index, &value) in (1..).zip(&data.instructions) {
                let is_guarded = data.terminator.exit == Exit::Guard && index == data.instructions.len();
                self.instruction(block, value, is_guarded);
            }
            let onward = match data.terminator.exit {
                _ if self.purpose == Purpose::Hoisting => None,
                Exit::Jump | Exit::Guard => Some(0),
                Exit::Branch => self.branch(block),
                _ => None,
            };
            if self.is_certain {
                next_certain = onward.map(|edge| data.terminator.edges[edge].target);
            }
        }
    }

    fn instruction(&mut self, block: Block, value: Value, is_guarded: bool) {
        let op = self.function[value].op;
        self.is_certain &= match op {
            Op::Check(_) => {
                let test = self.test(Site::Check(block, value), self.function[value].operands[0], true, false);
                let opens_the_loop = |test: &Test| self.is_certain && !is_guarded && test.race.is_none();
                let test = test.filter(|test| self.purpose == Purpose::Versioning || opens_the_loop(test));
                self.survey.tests.extend(test);
                test.is_some()
            }
            Op::Initialize(_) => self.survey.initializations.contains(&(block, value)),
            Op::Store(..) => self.purpose == Purpose::Versioning,
            _ => {
                self.survey.motions[value] = self.motion(value);
                op.is_removable()
            }
        };
    }

    /// Gives the edge that is taken, if the branch is a test that can be made before the loop.
    fn branch(&mut self, block: Block) -> Option<usize> {
        let terminator = &self.function[block].terminator;
        let stays = match [0, 1].map(|edge| self.found.blocks.contains(&terminator.edges[edge].target)) {
            [true, false] => 0,
            [false, true] => 1,
            _ => return None,
        };
        let is_exit = !self.surveyor.cold.contains(terminator.edges[1 - stays].target);
        // An exit that most turns do not get to may well be open all the time.
        if is_exit && !self.surveyor.is_in_every_turn(self.found, block) {
            return None;
        }
        let test = self.test(Site::Branch(block, stays), terminator.operand?, stays == 0, is_exit)?;
        self.survey.tests.push(test);
        Some(stays)
    }

    fn test(&self, site: Site, condition: Value, holds: bool, is_exit: bool) -> Option<Test> {
        if self.is_fixed(condition) {
            return Some(Test { site, condition, holds, is_exit, race: None });
        }
        let (relation, x, y) = comparison(self.function, condition, holds)?;
        let race = match (self.survey.motions[x], self.survey.motions[y]) {
            (Motion::Steady(step), Motion::Fixed) => Race { runner: x, step, relation, bound: y },
            (Motion::Fixed, Motion::Steady(step)) => Race { runner: y, step, relation: relation.swapped(), bound: x },
            _ => return None,
        };
        let is_predictable = match (race.relation, race.step) {
            (Condition::Equal, _) => false,
            (Condition::NotEqual, step) => matches!(step, Some(1 | -1)),
            (_, Some(_)) => true,
            // This is tested for the last turn, so something else must say which that is.
            (relation, None) => {
                let is_counted = self.survey.tests.iter().any(|test| test.is_exit && test.race.is_some());
                relation == Condition::LessUn && self.function[x].ty == Type::I32 && is_counted && !is_exit
            }
        };
        is_predictable.then_some(Test { site, condition, holds, is_exit, race: Some(race) })
    }

    fn is_fixed(&self, value: Value) -> bool {
        self.survey.motions[value] == Motion::Fixed
    }

    fn motion(&mut self, value: Value) -> Motion {
        let Instruction { op, ty, ref operands, .. } = self.function[value];
        if operands.iter().all(|&operand| self.is_fixed(operand)) {
            return if self.can_precede_the_loop(value) { Motion::Fixed } else { Motion::Other };
        }
        let step_of = |operand: Value| match self.survey.motions[operand] {
            Motion::Fixed => Some(Some(0)),
            Motion::Steady(step) => Some(step),
            Motion::Other => None,
        };
        let scaled =
            |steady: Value, factor: Option<i64>| Some(step_of(steady)?.zip(factor).and_then(|(a, b)| a.checked_mul(b)));
        let step = match (op, &operands[..]) {
            _ if !ty.is_integer() => None,
            (Op::Binary(op @ (Binary::Add | Binary::Subtract)), &[x, y]) => {
                let sum = |(a, b): (i64, i64)| if op == Binary::Add { a + b } else { a - b };
                step_of(x).zip(step_of(y)).map(|(a, b)| a.zip(b).map(sum))
            }
            (Op::Binary(Binary::Multiply), &[x, y]) if self.is_fixed(y) => scaled(x, self.function.integer(y)),
            (Op::Binary(Binary::Multiply), &[x, y]) if self.is_fixed(x) => scaled(y, None),
            (Op::Binary(Binary::ShiftLeft), &[x, y]) if self.is_fixed(y) => {
                scaled(x, self.function.integer(y).filter(|count| (0..20).contains(count)).map(|count| 1 << count))
            }
            (Op::Convert(Conversion::Truncate), &[x]) => step_of(x),
            _ => None,
        };
        step.map_or(Motion::Other, steady)
    }

    /// For an instruction whose operands are fixed.
    fn can_precede_the_loop(&mut self, value: Value) -> bool {
        use Binary::*;
        let (function, memory) = (self.function, self.surveyor.memory);
        let Instruction { op, ty, ref operands, .. } = function[value];
        let is_readable = match op {
            Op::Binary(Divide | DivideUnsigned | Remainder | RemainderUnsigned) if !ty.is_float() => {
                return self.is_certain || function.integer(operands[1]).is_some_and(|divisor| divisor > 0);
            }
            Op::Unary(_) | Op::Binary(_) | Op::Overflows(_) | Op::Compare(_) | Op::Convert(_) | Op::Select => {
                return true;
            }
            Op::MakeStruct | Op::Extract(_) | Op::Index(_) | Op::ThreadStatic(_) => return true,
            // What is computed from an object counts as not null.
            Op::FieldAddress(_) | Op::Elements | Op::BoxData => {
                return self.is_certain || function[operands[0]].ty != Type::Ref || self.is_not_null(operands[0]);
            }
            Op::Length => self.is_certain || self.is_object(operands[0], has_length),
            Op::Builtin(ARRAY_LENGTH | ARRAY_LOWER_BOUND) => {
                self.is_certain || self.is_object(operands[0], |ty| matches!(ty.kind(), TyKind::MultiArray(..)))
            }
            Op::IsExactly(_) | Op::DescriptorOf => self.is_certain || self.is_object(operands[0], Ty::is_reference),
            Op::Load(storage, _) => {
                let is_unchanged = |read| !self.effects.iter().any(|effect| memory.may_change(function, effect, &read));
                memory.read_by(function, value).is_some_and(is_unchanged)
                    && !self.awaited.contains(&value)
                    && (self.is_certain || self.holds_a(storage, operands[0]))
            }
            _ => false,
        };
        self.survey.reads.extend(is_readable.then_some(value));
        is_readable
    }

    /// Whether a variable of type `storage` lies at `address` before the loop, whichever way its branches go.
    fn holds_a(&mut self, storage: Type, address: Value) -> bool {
        let (id, function) = (self.surveyor.id, self.function);
        match function[address].op {
            Op::Constant(Constant::Static(field)) | Op::ThreadStatic(field) => Type::of_field(field) == storage,
            Op::Constant(Constant::Slot(slot)) => {
                function[slot].ty == storage && storage.reference_offsets().is_empty()
            }
            Op::FieldAddress(field) if Type::of_field(field) != storage || has_explicit_layout(field.owner()) => false,
            Op::FieldAddress(field) if field.owner().is_value_type() => {
                self.holds_a(Type::Struct(field.owner()), function[address].operands[0])
            }
            Op::FieldAddress(field) => self.is_object(function[address].operands[0], |class| {
                class.is_reference() && class.ancestor(field.owner().definition()) == Ok(Some(field.owner()))
            }),
            // The receiver of a struct's method.
            Op::Parameter => {
                declared_type(id, function, address).is_some_and(|ty| Type::Struct(ty) == storage)
                    && self.is_not_null(address)
            }
            _ => element_at(function, address).is_some_and(|(array, index)| {
                let is_element = |ty: Type| ty == storage;
                let holds =
                    |ty: Ty| matches!(ty.kind(), TyKind::Array(element) if Type::of(element).is_ok_and(is_element));
                index.is_none_or(|_| function[address].op == Op::Index(storage))
                    && self.is_object(array, holds)
                    && self.is_inside(array, index)
            }),
        }
    }

    /// Whether one of the tests so far is the bounds check of this element.
    fn is_inside(&self, array: Value, index: Option<Value>) -> bool {
        let function = self.function;
        let is_length = |value: Value| function[value].op == Op::Length && function[value].operands[0] == array;
        let is_index = |value: Value| match index {
            Some(index) if function[index].op == Op::Convert(Conversion::ZeroExtend) => {
                function[index].operands[0] == value
            }
            _ => function
                .integer(value)
                .is_some_and(|number| Some(number) == index.map_or(Some(0), |x| function.integer(x))),
        };
        self.passed().any(|test| match test {
            (Condition::LessUn, x, length) | (Condition::GreaterUn, length, x) => is_length(length) && is_index(x),
            (Condition::NotEqual, length, zero) => index.is_none() && is_length(length) && is_index(zero),
            _ => false,
        })
    }

    fn passed(&self) -> impl Iterator<Item = (Condition, Value, Value)> {
        let fixed = self.survey.tests.iter().filter(|test| test.race.is_none());
        fixed.filter_map(|test| comparison(self.function, test.condition, test.holds))
    }

    fn is_object(&self, value: Value, suits: impl Fn(Ty) -> bool) -> bool {
        self.is_not_null(value) && declared_type(self.surveyor.id, self.function, value).is_some_and(suits)
    }

    fn is_not_null(&self, value: Value) -> bool {
        let Surveyor { id, nulls, prover, .. } = &*self.surveyor;
        let is_null = |other: Value| self.function.constant(other).is_some_and(Constant::is_zero);
        self.passed().any(|(relation, x, y)| relation == Condition::NotEqual && x == value && is_null(y))
            || nulls.excludes(*id, prover, value, Point { block: self.found.header, index: 0 })
    }
}

fn steady(step: Option<i64>) -> Motion {
    match step {
        Some(0) => Motion::Other,
        _ => Motion::Steady(step.filter(|step| (-LONGEST_STEP..=LONGEST_STEP).contains(step))),
    }
}
