//! A function: its blocks, values and stack slots.

use crate::{Constant, InlinedCall, Op, Type};
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use kiln_types::{Method, Ty};
use smallvec::SmallVec;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(u32);
entity_impl!(Value, "v");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Block(u32);
entity_impl!(Block, "b");

/// Memory in the function's frame.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Slot(u32);
entity_impl!(Slot, "s");

pub type Operands = SmallVec<[Value; 4]>;

/// The least [`Position::heat`] of the code in which a training run spent nearly all its time.
pub const HOT: f32 = 1.0;
/// Among [`Terminator::odds`], the share of an edge that other programs all but never take.
pub const SELDOM: f32 = 1e-4;

#[derive(Clone, Debug)]
pub struct Function {
    pub result: Type,
    pub blocks: PrimaryMap<Block, BlockData>,
    pub values: PrimaryMap<Value, Instruction>,
    pub slots: PrimaryMap<Slot, SlotData>,
    /// Its frame matters, so no stage may inline it.
    pub keeps_frame: bool,
    pub remarks: Vec<Remark>,
    pub inlined_calls: Vec<InlinedCall>,
    /// How often a training run entered it, like [`Position::heat`].
    pub heat: f32,
    /// The pass for hot calls has begun with it, so simplifying it inlines those.
    pub takes_hot_calls: bool,
}

/// Why an optimisation was not made.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remark {
    pub position: Option<Position>,
    pub text: String,
}

#[derive(Clone, Debug)]
pub struct Instruction {
    pub op: Op,
    pub ty: Type,
    pub operands: Operands,
    pub position: Option<Position>,
    /// The C# variable that holds the value.
    pub name: Option<&'static str>,
    /// For a reference, the type of the variable, field or result that it comes from. A value type stands for its box.
    pub declared: Option<Ty>,
    /// For an allocation or an indirect call: its pass has found that there is nothing more to gain from it.
    pub is_left_alone: bool,
}

/// The IL instruction that something came from.
#[derive(Clone, Copy, Debug)]
pub struct Position {
    pub method: Method,
    pub offset: u32,
    /// The offset that stack traces give. As on CoreCLR, it is where the expression around the instruction starts.
    pub reported_offset: u32,
    /// Which of the function's inlined calls brought the instruction, counting from 1; 0 for none.
    pub call: u32,
    /// How often it is likely to run here, going by a training run; 0 when that says nothing.
    pub heat: f32,
}

impl Position {
    pub fn new(method: Method, offset: u32) -> Self {
        Self { method, offset, reported_offset: offset, call: 0, heat: 0.0 }
    }
}

/// Leaves out the number of the call, which differs between two attempts at the same function.
impl PartialEq for Position {
    fn eq(&self, other: &Self) -> bool {
        (self.method, self.offset) == (other.method, other.offset)
    }
}

impl Eq for Position {}

#[derive(Clone, Copy, Debug)]
pub struct SlotData {
    pub ty: Type,
    /// How many values of `ty` lie in the slot.
    pub count: u32,
    pub name: Option<&'static str>,
    /// The type of the C# variable.
    pub declared: Option<Ty>,
    /// A debugger must find the variable in memory.
    pub stays_in_memory: bool,
}

#[derive(Clone, Debug, Default)]
pub struct BlockData {
    pub parameters: Vec<Value>,
    pub instructions: Vec<Value>,
    pub terminator: Terminator,
}

#[derive(Clone, Debug)]
pub struct Terminator {
    pub exit: Exit,
    pub operand: Option<Value>,
    pub edges: SmallVec<[Edge; 2]>,
    /// For each edge of a branch or switch, the share of a training run's turns that went to its target.
    pub odds: Option<Arc<[f32]>>,
}

spelled! {
    pub enum Exit {
        Jump = "jump",
        /// Takes the first edge when the operand is not 0.
        Branch = "branch",
        /// Takes the edge that the operand numbers, or the last.
        Switch = "switch",
        /// Takes the second edge when the block's last instruction throws.
        Guard = "guard",
        Return = "return",
        /// Passes the pending exception to the caller.
        Unwind = "unwind",
        Unreachable = "unreachable",
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edge {
    pub target: Block,
    pub arguments: Operands,
}

impl Function {
    pub const ENTRY: Block = Block(0);

    pub fn new(parameters: &[Type], result: Type) -> Self {
        let mut function = Self {
            result,
            blocks: PrimaryMap::new(),
            values: PrimaryMap::new(),
            slots: PrimaryMap::new(),
            keeps_frame: false,
            remarks: Vec::new(),
            inlined_calls: Vec::new(),
            heat: 0.0,
            takes_hot_calls: false,
        };
        function.add_block(parameters);
        function
    }

    pub fn parameters(&self) -> &[Value] {
        &self[Self::ENTRY].parameters
    }

    pub fn types_of(&self, values: &[Value]) -> Vec<Type> {
        values.iter().map(|&value| self[value].ty).collect()
    }

    pub fn add_block(&mut self, parameters: &[Type]) -> Block {
        let parameters = parameters.iter().map(|&ty| self.add_value(Op::Parameter, ty, &[])).collect();
        self.blocks.push(BlockData { parameters, ..BlockData::default() })
    }

    /// Creates a value without placing it in a block.
    pub fn add_value(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        self.values.push(Instruction {
            op,
            ty,
            operands: operands.into(),
            position: None,
            name: None,
            declared: None,
            is_left_alone: false,
        })
    }

    /// Creates a value at the end of a block.
    pub fn append(&mut self, block: Block, op: Op, ty: Type, operands: &[Value]) -> Value {
        let value = self.add_value(op, ty, operands);
        self[block].instructions.push(value);
        value
    }

    pub fn add_constant(&mut self, constant: Constant) -> Value {
        self.add_value(Op::Constant(constant), constant.ty(), &[])
    }

    pub fn add_slot(&mut self, ty: Type, name: Option<&'static str>) -> Slot {
        self.slots.push(SlotData { ty, count: 1, name, declared: None, stays_in_memory: false })
    }

    /// Gives the parameters of `block` the names and declared types of those of `original` in `source`.
    pub fn declare_parameters_like(&mut self, block: Block, source: &Self, original: Block) {
        for (&copy, &parameter) in self.blocks[block].parameters.iter().zip(&source[original].parameters) {
            (self.values[copy].name, self.values[copy].declared) = (source[parameter].name, source[parameter].declared);
        }
    }

    /// For a function that will be kept.
    pub fn shrink_to_fit(&mut self) {
        self.values.shrink_to_fit();
        self.blocks.shrink_to_fit();
        self.inlined_calls.shrink_to_fit();
    }

    pub fn remark(&mut self, position: Option<Position>, text: String) {
        let remark = Remark { position, text };
        if !self.remarks.contains(&remark) {
            self.remarks.push(remark);
        }
    }

    pub fn constant(&self, value: Value) -> Option<Constant> {
        match self[value].op {
            Op::Constant(constant) => Some(constant),
            _ => None,
        }
    }

    /// An integer constant, sign-extended.
    pub fn integer(&self, value: Value) -> Option<i64> {
        self.constant(value)?.integer()
    }

    pub fn instructions(&self) -> impl Iterator<Item = Value> {
        self.blocks.values().flat_map(|block| block.instructions.iter().copied())
    }

    /// Each use of a value in `block`, its terminator included.
    pub fn uses_in(&self, block: Block) -> impl Iterator<Item = Value> {
        let data = &self[block];
        let operands = data.instructions.iter().flat_map(|&value| self[value].operands.iter().copied());
        operands.chain(data.terminator.uses())
    }

    /// The block that defines each value; none for a constant.
    pub fn homes(&self) -> SecondaryMap<Value, Option<Block>> {
        let mut homes = SecondaryMap::with_capacity(self.values.len());
        for (block, data) in &self.blocks {
            data.parameters.iter().chain(&data.instructions).for_each(|&value| homes[value] = Some(block));
        }
        homes
    }

    pub fn use_counts(&self) -> SecondaryMap<Value, u32> {
        let mut counts = SecondaryMap::with_capacity(self.values.len());
        for used in self.blocks.keys().flat_map(|block| self.uses_in(block)) {
            counts[used] += 1;
        }
        counts
    }

    /// Makes each use of a key a use of its replacement, following chains.
    pub fn replace_uses(&mut self, replacements: &SecondaryMap<Value, Option<Value>>) {
        let resolve =
            |value: Value| std::iter::successors(Some(value), |&value| replacements[value]).last().unwrap_or(value);
        self.blocks.keys().for_each(|block| self.replace_uses_in(block, resolve));
    }

    pub fn replace_uses_in(&mut self, block: Block, replacement: impl Fn(Value) -> Value) {
        let replace = |value: &mut Value| *value = replacement(*value);
        let BlockData { instructions, terminator: Terminator { operand, edges, .. }, .. } = &mut self.blocks[block];
        instructions.iter().for_each(|&instruction| self.values[instruction].operands.iter_mut().for_each(replace));
        operand.iter_mut().chain(edges.iter_mut().flat_map(|edge| &mut edge.arguments)).for_each(replace);
    }
}

impl Instruction {
    pub fn heat(&self) -> f32 {
        self.position.map_or(0.0, |position| position.heat)
    }

    /// Takes the name and declared type of the instruction that this one is a copy of, where it has none.
    pub fn describe_like(&mut self, original: &Self) {
        self.name = self.name.or(original.name);
        // The original may be a later view of this value, such as a parameter after a cast.
        if self.op == original.op && self.op != Op::Parameter {
            self.declared = self.declared.or(original.declared);
            self.is_left_alone |= original.is_left_alone;
        }
    }
}

impl SlotData {
    /// Room for several values, which is reached through computed addresses.
    pub fn buffer(ty: Type, count: u32, name: &'static str) -> Self {
        Self { ty, count, name: Some(name), declared: None, stays_in_memory: true }
    }
}

impl Terminator {
    pub fn new(exit: Exit, operand: Option<Value>, edges: impl IntoIterator<Item = Edge>) -> Self {
        Self { exit, operand, edges: edges.into_iter().collect(), odds: None }
    }

    /// The same kind of exit, as likely to take each of its edges.
    pub fn copy_with(&self, operand: Option<Value>, edges: impl IntoIterator<Item = Edge>) -> Self {
        Self { odds: self.odds.clone(), ..Self::new(self.exit, operand, edges) }
    }

    /// See [`Self::odds`].
    pub fn share(&self, edge: usize) -> Option<f32> {
        let is_choice = matches!(self.exit, Exit::Branch | Exit::Switch);
        self.odds.as_ref().filter(|odds| is_choice && odds.len() == self.edges.len()).map(|odds| odds[edge])
    }

    pub fn jump(edge: Edge) -> Self {
        Self::new(Exit::Jump, None, [edge])
    }

    /// The number of the edge that a branch or switch takes for this operand.
    pub fn edge_for(&self, operand: i64) -> Option<usize> {
        match self.exit {
            Exit::Branch => Some(usize::from(operand == 0)),
            Exit::Switch => Some((self.edges.len() - 1).min(operand as u32 as usize)),
            _ => None,
        }
    }

    pub fn successors(&self) -> impl DoubleEndedIterator<Item = Block> {
        self.edges.iter().map(|edge| edge.target)
    }

    pub fn uses(&self) -> impl Iterator<Item = Value> {
        self.operand.into_iter().chain(self.edges.iter().flat_map(|edge| edge.arguments.iter().copied()))
    }
}

impl Default for Terminator {
    fn default() -> Self {
        Self::new(Exit::Unreachable, None, [])
    }
}

impl Edge {
    pub fn new(target: Block, arguments: &[Value]) -> Self {
        Self { target, arguments: arguments.into() }
    }
}

impl From<Block> for Edge {
    fn from(target: Block) -> Self {
        Self::new(target, &[])
    }
}

macro_rules! index_by {
    ($key:ty, $output:ty, $field:ident) => {
        impl Index<$key> for Function {
            type Output = $output;

            #[inline]
            fn index(&self, key: $key) -> &$output {
                &self.$field[key]
            }
        }

        impl IndexMut<$key> for Function {
            #[inline]
            fn index_mut(&mut self, key: $key) -> &mut $output {
                &mut self.$field[key]
            }
        }
    };
}

index_by!(Value, Instruction, values);
index_by!(Block, BlockData, blocks);
index_by!(Slot, SlotData, slots);
