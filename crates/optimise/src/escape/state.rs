//! What the evaluator knows at one point of one path.

use super::source::Source;
use super::verdicts::{Context, Site};
use kiln_ir::{Block, Exit, Inlining, Op, Position, Type, Value};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

/// A value of the source. Each `Value` in here belongs to the function that is being written.
#[derive(Clone, PartialEq)]
pub enum Abstract {
    /// Computed at run time, or a constant that was computed and so may be a counter.
    Residual(Value),
    /// A constant that stands in the source.
    Literal(Value),
    /// A constant for which blocks are copied.
    Known(Value),
    /// An index into [`State::objects`].
    Object(usize),
    /// An address in an object.
    Inside(usize, Path),
    /// A struct, by its fields.
    Aggregate(Type, Rc<[Abstract]>),
}

/// The way from an object to a place in it, as the instructions that compute the address.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Path {
    pub offset: u32,
    /// Each with its index, if it takes one.
    pub steps: Rc<[(Op, i64)]>,
}

impl Path {
    pub fn then(&self, op: Op, index: i64, distance: u32) -> Self {
        Self { offset: self.offset + distance, steps: self.steps.iter().copied().chain([(op, index)]).collect() }
    }
}

#[derive(Clone)]
pub enum Object {
    Virtual(Rc<Virtual>),
    Real(Value),
}

#[derive(Clone)]
pub struct Virtual {
    pub site: Site,
    /// `New`, `Box` or `NewArray`.
    pub op: Op,
    pub length: i64,
    pub position: Option<Position>,
    pub cells: Rc<[Cell]>,
    /// One for each cell.
    pub contents: Vec<Abstract>,
}

/// A part of an object that is not divided further.
pub struct Cell {
    pub path: Path,
    pub storage: Type,
    pub purpose: Purpose,
}

/// Which of a cell's constants are worth a copy of the code.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Data,
    State,
    /// A state that is also an index. Only its first zero counts, or a loop's first turn would be copied, and enter the
    /// loop in the middle.
    Counter,
}

#[derive(Clone)]
pub struct Frame {
    pub context: Context,
    pub source: Arc<Source>,
    pub inlined: Inlining,
    pub block: Block,
    /// The instruction to evaluate next; in a caller's frame, the call.
    pub index: usize,
    pub values: BTreeMap<Value, Abstract>,
    /// The allocation for whose sake the call is evaluated in place.
    pub sponsor: Option<Site>,
}

#[derive(Clone)]
pub struct State {
    /// The function itself, then the calls that are being evaluated in place.
    pub frames: Vec<Frame>,
    pub objects: Vec<Object>,
}

impl Frame {
    /// Forgets the values that no instruction from this index on needs.
    pub fn forget_dead(&mut self, index: usize) {
        self.values.retain(|&value, _| self.source.is_live(value, self.block, index));
    }

    fn handles_exceptions(&self) -> bool {
        let data = &self.source.function[self.block];
        data.terminator.exit == Exit::Guard && self.index + 1 == data.instructions.len()
    }
}

impl State {
    pub fn top(&self) -> &Frame {
        self.frames.last().expect("the function's own frame is never left")
    }

    pub fn top_mut(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("the function's own frame is never left")
    }

    pub fn is_cold(&self) -> bool {
        self.frames.iter().any(|frame| frame.source.cold.contains(frame.block))
    }

    /// How many frames remain when an exception from here reaches its landing pad.
    pub fn handler_depth(&self) -> Option<usize> {
        Some(self.frames.iter().rposition(Frame::handles_exceptions)? + 1)
    }

    pub fn virtual_object(&self, object: usize) -> Option<&Virtual> {
        if let Object::Virtual(found) = &self.objects[object] { Some(found) } else { None }
    }

    pub fn virtual_objects(&self) -> impl Iterator<Item = &Virtual> {
        (0..self.objects.len()).filter_map(|object| self.virtual_object(object))
    }

    /// The virtual objects that `value` refers to directly.
    pub fn virtuals_in(&self, value: &Abstract) -> Vec<usize> {
        match value {
            &Abstract::Object(object) | &Abstract::Inside(object, _) => {
                self.virtual_object(object).map(|_| object).into_iter().collect()
            }
            Abstract::Aggregate(_, parts) => parts.iter().flat_map(|part| self.virtuals_in(part)).collect(),
            _ => Vec::new(),
        }
    }
}
