//! Which calls to inline.

use crate::{Profile, Surroundings};
use cranelift_entity::EntitySet;
use kiln_import::Effort;
use kiln_ir::builtins::{COUNT, STACK_ALLOCATE};
use kiln_ir::cfg::Cfg;
use kiln_ir::{Block, Exit, Function, FunctionId, HOT, Instruction, Op, Role, Value};
use std::sync::Arc;

/// Longer methods seldom fold to something small, unless they are generic.
const LONGEST_IL: usize = 400;
/// Inlined slots stay in the caller's frame, also while it recurses.
const LARGEST_FRAME: u32 = 256;
/// A caller of this size gains only what does not make it larger.
const LARGEST_CALLER: usize = 4000;
/// The most that may be left of a callee once a constant argument has chosen among its cases.
const LARGEST_CASE: usize = 80;
const DEEPEST_NESTING: u32 = 12;
/// At a hot call: the most that the callee may have outside its cold blocks, if it has a loop and if not, and in all.
const LARGEST_HOT_LOOP: usize = 200;
const LARGEST_HOT_PATH: usize = 250;
const LARGEST_HOT_CALLEE: usize = 600;
/// A call with less heat than this is worth no more than one in the core library.
const TEPID: f32 = 0.01;

/// What is known about the place of a call.
#[derive(Clone, Copy)]
pub(crate) struct Site {
    pub is_cold: bool,
    pub in_loop: bool,
    /// See [`kiln_ir::Position::heat`].
    pub heat: f32,
    pub takes_hot_calls: bool,
    /// What such a method does only once, such as making an iterator, can decide how its loops compile.
    pub in_hot_method: bool,
    pub effort: Effort,
    pub in_async_start: bool,
    /// How many inlined bodies enclose it.
    pub nesting: u32,
    pub inlined: kiln_ir::Inlining,
}

impl Site {
    /// A method that only passes on an async call's task must stay small, so that it is inlined where that is awaited.
    pub fn admits(self, callee: FunctionId) -> bool {
        callee.role != Role::AsyncStart || self.in_async_start || self.in_loop
    }
}

#[derive(Clone)]
pub struct Simplified {
    pub function: Arc<Function>,
    pub shape: Shape,
}

impl Simplified {
    pub fn new(function: Arc<Function>) -> Self {
        Self { shape: Shape::of(&function), function }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Shape {
    /// Roughly the number of machine instructions.
    pub size: usize,
    /// The part of that outside blocks that seldom run.
    warm_size: usize,
    pub has_loop: bool,
    has_switch: bool,
    pub returns: bool,
    pub needs_own_frame: bool,
    has_guard: bool,
}

impl Shape {
    pub fn of(function: &Function) -> Self {
        let cfg = Cfg::new(function);
        let mut shape = Self { needs_own_frame: function.keeps_frame, ..Self::default() };
        let seldom = cfg.seldom_blocks(function);
        for &block in &cfg.order {
            let terminator = &function[block].terminator;
            shape.returns |= terminator.exit == Exit::Return;
            shape.has_guard |= terminator.exit == Exit::Guard;
            shape.has_switch |= terminator.exit == Exit::Switch;
            shape.has_loop |= cfg.latches(block).next().is_some();
            let size = terminator.edges.len().saturating_sub(1) + size_of_instructions(function, block);
            shape.size += size;
            shape.warm_size += if seldom.contains(block) { 0 } else { size };
            shape.needs_own_frame |=
                function[block].instructions.iter().any(|&value| function[value].op == Op::Builtin(STACK_ALLOCATE));
        }
        let buffers = function.slots.values().filter(|slot| slot.count > 1).map(|slot| slot.ty.size() * slot.count);
        shape.needs_own_frame |= buffers.sum::<u32>() > LARGEST_FRAME;
        shape
    }

    /// Whether to inline it where a training run called it often.
    pub fn suits_hot_call(self) -> bool {
        self.size <= LARGEST_HOT_CALLEE
            && self.warm_size <= if self.has_loop { LARGEST_HOT_LOOP } else { LARGEST_HOT_PATH }
    }
}

/// The size of what still runs when `constants`, one for each parameter, decide a switch. `None` if they decide none.
fn size_of_chosen_case(function: &Function, constants: &[Option<i64>]) -> Option<usize> {
    let (mut size, mut is_decided) = (0, false);
    let (mut pending, mut seen) = (vec![Function::ENTRY], EntitySet::new());
    while let Some(block) = pending.pop() {
        if !seen.insert(block) {
            continue;
        }
        let terminator = &function[block].terminator;
        let tested = terminator.operand.filter(|_| terminator.exit == Exit::Switch);
        let parameter = function.parameters().iter().position(|&parameter| Some(parameter) == tested);
        let taken = parameter.and_then(|index| terminator.edge_for(constants[index]?));
        is_decided |= taken.is_some();
        let edges = taken.map_or(&terminator.edges[..], |taken| &terminator.edges[taken..=taken]);
        size += edges.len().saturating_sub(1) + size_of_instructions(function, block);
        pending.extend(edges.iter().map(|edge| edge.target));
    }
    is_decided.then_some(size)
}

fn size_of_instructions(function: &Function, block: Block) -> usize {
    function[block].instructions.iter().map(|&value| size_of_instruction(&function[value])).sum()
}

/// Roughly the number of machine instructions.
pub fn size_of_instruction(instruction: &Instruction) -> usize {
    match instruction.op {
        Op::Builtin(COUNT) | Op::Convert(_) | Op::MakeStruct | Op::Extract(_) | Op::Compare(_) => 0,
        Op::FieldAddress(_) | Op::Index(_) | Op::Elements | Op::BoxData | Op::ThreadStatic(_) => 0,
        Op::Call(_) | Op::CallVirtual(_) | Op::CallIndirect | Op::CallNative(_) => {
            call_size(instruction.operands.len())
        }
        Op::New(_) | Op::NewArray(_) | Op::Box(_) => 8,
        Op::Initialize(_) | Op::IsInstance(_) => 4,
        Op::Store(storage, _) => 1 + 3 * storage.reference_offsets().len().min(2),
        _ => 1,
    }
}

fn call_size(arguments: usize) -> usize {
    3 + arguments
}

impl dyn Surroundings + '_ {
    /// The callee's simplified form, if it is worth a look and does not depend on the caller's.
    pub(crate) fn inspect(&self, callee: FunctionId, site: Site) -> Option<Simplified> {
        let traits = self.traits(callee);
        let is_generic = !callee.method.arguments().is_empty() || !callee.method.owner().arguments().is_empty();
        let is_hot = traits.past.is_hot() && site.takes_hot_calls;
        let is_short = traits.il_size <= LONGEST_IL || is_generic || traits.wants_inlining || is_hot;
        let is_debuggable = self.profile() == Profile::Dev && traits.origin.is_user();
        if traits.forbids_inlining || traits.never_returns || is_debuggable || !is_short {
            return None;
        }
        self.callee(callee).filter(|body| !self.keeps_handlers(callee, body.shape))
    }

    /// Whether a handler in the callee's IL can still run. A trace ends at the frame that catches, so it needs its own.
    pub fn keeps_handlers(&self, callee: FunctionId, shape: Shape) -> bool {
        shape.has_guard && self.traits(callee).has_handlers
    }

    pub(crate) fn should_inline(
        &self,
        callee: FunctionId,
        body: &Simplified,
        site: Site,
        caller: &Function,
        arguments: &[Value],
    ) -> bool {
        let Simplified { function, shape } = body;
        let caller_size = caller.values.len();
        if shape.needs_own_frame || !shape.returns || site.nesting > DEEPEST_NESTING {
            return false;
        }
        // Even in cold code this pays, since what only the other cases use, such as cultures, is then not reached.
        if self.profile() == Profile::Release && caller_size <= LARGEST_CALLER && shape.has_switch {
            let constants: Vec<_> = arguments.iter().map(|&argument| caller.integer(argument)).collect();
            if size_of_chosen_case(function, &constants).is_some_and(|size| size <= LARGEST_CASE) {
                return true;
            }
        }
        let is_hot = site.heat >= HOT && !site.is_cold && site.takes_hot_calls;
        if is_hot && caller_size <= LARGEST_CALLER && shape.suits_hot_call() {
            return true;
        }
        let is_wanted = self.traits(callee).wants_inlining;
        let effort =
            if site.heat > 0.0 && site.heat < TEPID && !site.in_hot_method { Effort::Core } else { site.effort };
        let (usual, in_loop, when_wanted) = match effort {
            Effort::Core => (6, 30, 40),
            Effort::Library | Effort::Sparing => (20, 60, 150),
            Effort::Restrained => (45, 120, 150),
            Effort::Full => (45, 200, 200),
        };
        let is_full = effort == Effort::Full;
        let growth = match site.in_loop {
            _ if site.is_cold || caller_size > LARGEST_CALLER => 0,
            _ if self.profile() == Profile::Dev => 4,
            true if is_wanted => 300,
            true if is_full || !shape.has_loop => in_loop,
            false if is_wanted && (is_full || !shape.has_loop) => when_wanted,
            false if !shape.has_loop => usual,
            _ => 0,
        };
        shape.size <= call_size(function.parameters().len()) + growth
    }
}
