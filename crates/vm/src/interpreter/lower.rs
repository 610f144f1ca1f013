//! Gives each value a place in the frame, and each instruction its steps.

use super::brief::Brief;
use super::calls::Site;
use super::control::Label;
use super::step::{Header, Place, Step};
use super::traces::Point;
use crate::statics::link;
use cranelift_entity::{EntitySet, PrimaryMap, SecondaryMap};
use kiln_abi::object_layout::{ARRAY_DATA_OFFSET, HEADER_SIZE};
use kiln_ir::cfg::Cfg;
use kiln_ir::{
    Block, Constant, Conversion, Exit, Function, FunctionId, Helper, Op, Position, Role, Type, Value, offset_of,
};
use kiln_types::Result;

const WORD: u32 = 8;
const SLOT_ALIGNMENT: u32 = 16;

pub struct Program {
    pub steps: Vec<Step>,
    pub constants: Vec<u64>,
    pub parameters: Vec<Place>,
    pub frame_size: usize,
    /// The helper that it calls at once, if it could not be imported.
    pub refusal: Option<FunctionId>,
    pub brief: Option<Brief>,
    /// The steps point into these.
    _sites: Vec<Box<[Site]>>,
}

pub(super) struct Lowering<'a> {
    pub function: &'a Function,
    pub steps: Vec<Step>,
    pub sites: Vec<Box<[Site]>>,
    /// The step that each label stands before.
    pub labels: PrimaryMap<Label, usize>,
    /// The label that each step may jump to.
    pub jumps: Vec<(usize, Label)>,
    /// Where the instruction being lowered goes on when it throws.
    pub unwind: Label,
    /// Where it comes from.
    pub position: Option<Position>,
    pub point: &'static Point,
    places: SecondaryMap<Value, Option<Place>>,
    /// Values that have no step, since each use works them out.
    deferred: EntitySet<Value>,
    /// From the header downwards.
    constants: Vec<u64>,
    end: u32,
}

pub fn lower(role: Role, function: &Function, point: &'static Point) -> Result<Program> {
    let mut labels = PrimaryMap::new();
    let mut lowering = Lowering {
        function,
        steps: Vec::new(),
        sites: Vec::new(),
        unwind: labels.push(0),
        position: None,
        point,
        labels,
        jumps: Vec::new(),
        places: SecondaryMap::with_capacity(function.values.len()),
        deferred: find_deferred(function),
        constants: Vec::new(),
        end: size_of::<Header>() as u32,
    };
    let parameters = lowering.places(function.parameters());
    // With what leads only to a throw at the end, the usual way needs fewer jumps.
    let cfg = Cfg::new(function);
    let (cold, mut order) = (cfg.cold_blocks(function), cfg.order);
    order[1..].sort_by_key(|&block| cold.contains(block));
    lowering.define_constants(&order)?;
    let uses = function.use_counts();
    order.iter().for_each(|&block| lowering.update_in_place(block, &uses));
    lowering.blocks(&order)?;

    let Lowering { mut steps, sites, labels, jumps, mut constants, end, .. } = lowering;
    for (step, label) in jumps {
        steps[step].target = (labels[label] as isize - step as isize) * size_of::<Step>() as isize;
    }
    constants.resize(constants.len().next_multiple_of(2), 0);
    constants.reverse();
    let program = Program {
        frame_size: size_of_val(&constants[..]) + end as usize,
        steps,
        constants,
        parameters,
        refusal: refusal_of(function),
        brief: None,
        _sites: sites,
    };
    Ok(Program { brief: Brief::of(role, function, &program), ..program })
}

fn refusal_of(function: &Function) -> Option<FunctionId> {
    let mut ops = function.blocks.values().next()?.instructions.iter().map(|&value| function[value].op);
    ops.find(|op| matches!(op, Op::Refusal(_)))?;
    ops.find_map(|op| if let Op::Call(helper) = op { Some(helper) } else { None })
}

/// How far an instruction's result lies from its operand, if that is constant.
pub(super) fn displacement(op: Op) -> Option<u32> {
    match op {
        Op::FieldAddress(field) => Some(offset_of(field)),
        Op::Elements => Some(ARRAY_DATA_OFFSET),
        Op::BoxData => Some(HEADER_SIZE),
        _ => None,
    }
}

fn keeps_bits(function: &Function, value: Value) -> bool {
    match function[value].op {
        Op::Convert(Conversion::SignExtend) => true,
        Op::Convert(Conversion::Bitcast) => function[value].ty != Type::I32,
        _ => false,
    }
}

fn find_deferred(function: &Function) -> EntitySet<Value> {
    let mut other_uses = function.use_counts();
    for data in function.blocks.values() {
        let is_test = |value: &Value| matches!(function[*value].op, Op::Compare(_) | Op::IsInstance(_));
        let mut folded =
            Vec::from_iter(data.terminator.operand.filter(|_| data.terminator.exit == Exit::Branch).filter(is_test));
        for instruction in data.instructions.iter().map(|&value| &function[value]) {
            folded.extend(instruction.operands.first().filter(|first| match instruction.op {
                Op::Check(_) => is_test(first),
                op => {
                    let takes_address = matches!(op, Op::Load(..) | Op::Store(..)) || displacement(op).is_some();
                    takes_address && displacement(function[**first].op).is_some()
                }
            }));
        }
        folded.into_iter().for_each(|value| other_uses[value] -= 1);
    }
    let is_foldable = |op| matches!(op, Op::Compare(_) | Op::IsInstance(_)) || displacement(op).is_some();
    let is_deferred =
        |&value: &Value| keeps_bits(function, value) || other_uses[value] == 0 && is_foldable(function[value].op);
    let mut deferred = EntitySet::new();
    deferred.extend(function.instructions().filter(is_deferred));
    deferred
}

impl Lowering<'_> {
    pub fn push(&mut self, step: Step) {
        self.steps.push(step);
    }

    pub fn is_deferred(&self, value: Value) -> bool {
        self.deferred.contains(value)
    }

    pub fn place(&mut self, value: Value) -> Place {
        let place = match self.places[value] {
            Some(place) => place,
            None if keeps_bits(self.function, value) => self.place(self.function[value].operands[0]),
            None => self.reserve(self.function[value].ty.size(), WORD),
        };
        *self.places[value].insert(place)
    }

    pub fn places(&mut self, values: &[Value]) -> Vec<Place> {
        values.iter().map(|&value| self.place(value)).collect()
    }

    pub fn reserve(&mut self, size: u32, alignment: u32) -> Place {
        let start = self.end.next_multiple_of(alignment);
        self.end = start.saturating_add(size.max(1).next_multiple_of(WORD));
        Place(start as i32)
    }

    pub fn word(&mut self, word: usize) -> Place {
        self.constants.push(word as u64);
        Place(-(size_of_val(&self.constants[..]) as i32))
    }

    fn define_constants(&mut self, order: &[Block]) -> Result<()> {
        let (function, mut slots) = (self.function, SecondaryMap::<_, Option<Place>>::new());
        for value in order.iter().flat_map(|&block| function.uses_in(block)) {
            let Some(constant) = function.constant(value).filter(|_| self.places[value].is_none()) else { continue };
            self.places[value] = Some(match constant {
                Constant::I32(number) => self.word(number as usize),
                Constant::I64(number) => self.word(number as usize),
                Constant::F32(bits) => self.word(bits as usize),
                Constant::F64(bits) => self.word(bits as usize),
                Constant::Zero(ty) => (1..ty.size().div_ceil(WORD)).fold(self.word(0), |_, _| self.word(0)),
                Constant::Slot(slot) => *slots[slot].get_or_insert_with(|| {
                    let memory = self.reserve(function[slot].ty.size() * function[slot].count, SLOT_ALIGNMENT);
                    let address = self.reserve(WORD, WORD);
                    self.push(step!(|frame| frame.set(address, frame.address(memory))));
                    address
                }),
                Constant::ThreadId => {
                    let id = self.reserve(WORD, WORD);
                    self.call_helper(Helper::ThreadId.word(), &[], id)?;
                    id
                }
                symbol => self.word(link(symbol)?),
            });
        }
        Ok(())
    }

    /// Lets a loop's `i + 1` overwrite `i` where nothing reads the old value afterwards, which saves a move.
    fn update_in_place(&mut self, block: Block, uses: &SecondaryMap<Value, u32>) {
        let (function, data) = (self.function, &self.function[block]);
        let (Exit::Jump, [edge]) = (data.terminator.exit, &data.terminator.edges[..]) else { return };
        for (&parameter, &argument) in function[edge.target].parameters.iter().zip(&edge.arguments) {
            let Some(index) = data.instructions.iter().position(|&value| value == argument) else { continue };
            let later = data.instructions[index + 1..].iter().filter(|&&value| !self.is_deferred(value));
            let later = later.flat_map(|&value| &function[value].operands).chain(&edge.arguments);
            let is_local = later.clone().filter(|&&used| used == argument).count() == uses[argument] as usize;
            let is_read_later = later.clone().any(|&used| self.reads(used, parameter));
            if matches!(function[argument].op, Op::Binary(_)) && is_local && !is_read_later {
                let place = self.place(parameter);
                self.places[argument].get_or_insert(place);
            }
        }
    }

    fn reads(&self, used: Value, variable: Value) -> bool {
        used == variable
            || self.is_deferred(used) && self.function[used].operands.iter().any(|&x| self.reads(x, variable))
    }

    pub fn instruction(&mut self, value: Value) -> Result<()> {
        self.position = self.function[value].position;
        match self.function[value].op {
            _ if self.is_deferred(value) => Ok(()),
            Op::Unary(_) | Op::Binary(_) | Op::Overflows(_) | Op::Compare(_) | Op::Convert(_) => self.number(value),
            Op::Call(_) | Op::CallVirtual(_) | Op::CallIndirect | Op::VirtualTarget(_) | Op::CallNative(_) => {
                self.call(value)
            }
            Op::Builtin(builtin) => self.builtin(value, builtin.name),
            Op::Check(helper) => self.check(helper, self.function[value].operands[0]),
            Op::Initialize(class) => self.initialize(class),
            Op::Refusal(_) | Op::Boxes(_) | Op::Reflected(..) => Ok(()),
            _ => self.memory(value),
        }
    }

    /// Ends the program, naming what the interpreter cannot do.
    pub fn refuse(&mut self, what: impl std::fmt::Display) -> Result<()> {
        let text = self.word(link(Constant::string(&format!("{what} in interpreted code")))?);
        self.call_helper("Refuse", &[text], Place::default())
    }
}
