//! Which instructions can change what a load finds.
//!
//! A field of a class is memory of its own: only a store that names it can change it, unless the program somewhere
//! lets its address go. Array elements and the targets of pointers can be read as any type, so among those only
//! references and other data are told apart. Whatever orders memory between threads may change anything but the
//! fields that are written only while their object or class is being set up.

mod fields;
mod location;
mod writes;

pub(crate) use location::{Location, Region};

use fields::Fields;
use kiln_ir::builtins::{COPY_BYTES, FILL_BYTES, STACK_ALLOCATE};
use kiln_ir::{Access, Block, Effects, Exit, Function, Op, Value};
use kiln_reach::Program;
use kiln_types::Ty;
use location::Content;
use writes::{Summaries, Writes};

pub(crate) struct Memory {
    fields: Fields,
    summaries: Summaries,
}

/// What one instruction, or one way into a block, does to memory.
#[derive(Clone, Copy)]
pub(crate) enum Effect<'a> {
    Store(Location),
    /// A write of any bytes that a pointer can reach.
    Bytes,
    Call {
        writes: &'a Writes,
        /// The object that the callee is a constructor of.
        constructs: Option<Value>,
        initializes: Option<Ty>,
    },
    Anything,
}

impl Memory {
    pub fn of(program: &Program) -> Self {
        let fields = Fields::of(program);
        Self { summaries: Summaries::of(program, &fields), fields }
    }

    /// Where a load reads, unless it must be left alone.
    pub fn read_by(&self, function: &Function, load: Value) -> Option<Location> {
        let Op::Load(storage, Access::Plain) = function[load].op else { return None };
        let location = self.fields.locate(function, function[load].operands[0], storage);
        location.is_tracked(function).then_some(location)
    }

    /// What an instruction has done when it completes without throwing.
    pub fn effect(&self, function: &Function, value: Value) -> Option<Effect<'_>> {
        let op = function[value].op;
        let Some(writes) = self.summaries.get(op) else { return own_effect(&self.fields, function, value) };
        let constructs =
            fields::constructor_called(op).map(|_| location::root_of(function, function[value].operands[0]));
        let initializes = if let Op::Initialize(class) = op { Some(class) } else { None };
        Some(Effect::Call { writes, constructs, initializes })
    }

    /// The effects of the instructions of `blocks`, and of the throws that lead from one of them to another.
    pub fn effects_in(&self, function: &Function, blocks: &[Block]) -> Vec<(Value, Effect<'_>)> {
        let mut effects = Vec::new();
        for data in blocks.iter().map(|&block| &function[block]) {
            effects.extend(data.instructions.iter().filter_map(|&value| Some((value, self.effect(function, value)?))));
            if data.terminator.exit == Exit::Guard && blocks.contains(&data.terminator.edges[1].target) {
                effects.extend(data.instructions.last().map(|&thrower| (thrower, Effect::Anything)));
            }
        }
        effects
    }

    pub fn may_change(&self, function: &Function, effect: &Effect, read: &Location) -> bool {
        let is_reachable_by_pointer = self.fields.is_reachable_by_pointer(read.region);
        match *effect {
            Effect::Store(written) if written.root == read.root => written.may_overlap(read),
            Effect::Store(written) if location::are_distinct(function, written.root, read.root) => false,
            Effect::Store(written) => match (written.region, read.region) {
                (Region::Unknown, _) => !self.fields.is_settled(read.region),
                (Region::Pointed, _) => is_reachable_by_pointer && written.content.meets(read.content),
                (region, Region::Pointed) => {
                    self.fields.is_reachable_by_pointer(region) && written.content.meets(read.content)
                }
                (Region::Elements, Region::Elements) => written.content.meets(read.content),
                // A slot may hold an object.
                (Region::Field(_) | Region::Elements, Region::Frame) => true,
                (Region::Frame, _) => location::is_in_frame(function, read.root),
                (written, read) => written == read,
            },
            Effect::Bytes => is_reachable_by_pointer || location::is_in_frame(function, read.root),
            Effect::Call { writes, constructs, initializes } => {
                constructs.is_some_and(|object| object == read.root || location::is_in_frame(function, object))
                    || matches!(read.region, Region::Static(field) if Some(field.owner()) == initializes)
                    || !self.fields.is_settled(read.region) && writes.may_change(read, is_reachable_by_pointer)
            }
            Effect::Anything => !self.fields.is_settled(read.region),
        }
    }
}

/// The effect of an instruction, taking any call that it makes as unknown.
fn own_effect(fields: &Fields, function: &Function, value: Value) -> Option<Effect<'static>> {
    match function[value].op {
        Op::Store(storage, Access::Plain | Access::Unlogged | Access::Unaligned) => {
            let operands = &function[value].operands;
            let mut location = fields.locate(function, operands[0], storage);
            // The library clears references by writing words of zeros.
            if storage.size() >= 8 && !storage.is_float() && function.constant(operands[1]).is_some_and(|x| x.is_zero())
            {
                location.content = Content::BOTH;
            }
            Some(Effect::Store(location))
        }
        Op::Builtin(COPY_BYTES | FILL_BYTES) => Some(Effect::Bytes),
        Op::New(_) | Op::Builtin(STACK_ALLOCATE) => None,
        // These keep the thread's own records. Some follow a copy of references as plain words.
        Op::Builtin(builtin) if builtin.takes_thread => (builtin.effects == Effects::Writes).then_some(Effect::Bytes),
        op => (op.effects() >= Effects::Writes).then_some(Effect::Anything),
    }
}
