//! Decides which values become variables, and which blocks are printed inside the `if` that leads to them.

use cranelift_entity::{EntitySet, SecondaryMap};
use kiln_ir::cfg::Cfg;
use kiln_ir::{Block, Conversion, Effects, Exit, Function, Op, Type, Value};

/// Deeper expressions are harder to read than a variable.
const DEEPEST_EXPRESSION: u32 = 7;
const LONGEST_NESTED_BLOCK: usize = 12;

pub struct Plan {
    pub uses: SecondaryMap<Value, u32>,
    pub cold: EntitySet<Block>,
    /// The values that are written out wherever they are used.
    inline: EntitySet<Value>,
    nested: EntitySet<Block>,
}

/// Where the only use of a value is evaluated: before which instruction of which block, and how deep in an expression.
#[derive(Clone, Copy)]
struct Use {
    block: Block,
    index: usize,
    depth: u32,
}

impl Plan {
    pub fn new(function: &Function, cfg: &Cfg) -> Self {
        let mut plan = Self {
            uses: function.use_counts(),
            cold: EntitySet::new(),
            inline: EntitySet::new(),
            nested: EntitySet::new(),
        };
        let mut only_use: SecondaryMap<Value, Option<Use>> = SecondaryMap::new();
        let mut repeated = EntitySet::new();
        // Users come before what they use, so each value already knows where it would be evaluated.
        for &block in cfg.order.iter().rev() {
            let data = &function[block];
            data.terminator
                .uses()
                .for_each(|used| only_use[used] = Some(Use { block, index: data.instructions.len(), depth: 0 }));
            let mut next_write = usize::MAX;
            for (index, &value) in data.instructions.iter().enumerate().rev() {
                let op = function[value].op;
                let is_once = plan.uses[value] == 1 && !repeated.contains(value);
                let moved = only_use[value]
                    .filter(|at| is_once && at.block == block && at.depth < DEEPEST_EXPRESSION)
                    .filter(|at| match op.effects() {
                        Effects::Pure => true,
                        Effects::Reads => at.index <= next_write,
                        _ => false,
                    });
                let moved = moved.filter(|_| function[value].name.is_none() || is_address(op));
                if moved.is_some() || is_free(function, value) {
                    plan.inline.insert(value);
                }
                let at = moved.map_or(Use { block, index, depth: 0 }, |at| Use {
                    depth: at.depth + u32::from(!is_address(op)),
                    ..at
                });
                for &operand in &function[value].operands {
                    only_use[operand] = Some(at);
                    if moved.is_none() && plan.inline.contains(value) || repeats_operands(op) {
                        repeated.insert(operand);
                    }
                }
                if op.effects() >= Effects::Writes || op.may_collect() {
                    next_write = index;
                }
            }
        }
        plan.nested.extend(cfg.order.iter().filter_map(|&block| nested_successor(function, cfg, block)));
        plan
    }

    pub fn is_inline(&self, value: Value) -> bool {
        self.inline.contains(value)
    }

    pub fn is_nested(&self, block: Block) -> bool {
        self.nested.contains(block)
    }
}

fn is_address(op: Op) -> bool {
    matches!(op, Op::FieldAddress(_) | Op::Index(_) | Op::Elements | Op::BoxData | Op::ThreadStatic(_))
}

/// Whether writing the value out again costs nothing once compiled, and reads better than a variable.
fn is_free(function: &Function, value: Value) -> bool {
    let instruction = &function[value];
    match instruction.op {
        Op::Index(_) => instruction.name.is_none() && !matches!(function[instruction.operands[0]].op, Op::Index(_)),
        Op::Convert(Conversion::ZeroExtend | Conversion::SignExtend) | Op::Extract(_) => instruction.name.is_none(),
        op => is_address(op),
    }
}

/// Whether the C++ for `op` mentions an operand twice, or evaluates it after an effect.
fn repeats_operands(op: Op) -> bool {
    match op {
        Op::CallVirtual(_) | Op::Box(_) | Op::IsInstance(_) => true,
        Op::Builtin(builtin) => builtin == kiln_ir::builtins::STACK_ALLOCATE,
        Op::Store(storage, _) => storage != Type::Ref && !storage.reference_offsets().is_empty(),
        _ => false,
    }
}

/// A short side of a branch that nothing else leads to and that does not branch again.
fn nested_successor(function: &Function, cfg: &Cfg, block: Block) -> Option<Block> {
    let terminator = &function[block].terminator;
    let is_side = |&side: &Block| {
        cfg.predecessors[side].len() == 1
            && function[side].instructions.len() <= LONGEST_NESTED_BLOCK
            && function[side].terminator.edges.len() < 2
    };
    // Of two such sides, one that ends the function is the better aside.
    let rank =
        |&side: &Block| (function[side].terminator.exit != Exit::Unreachable, function[side].terminator.edges.len());
    terminator.successors().filter(|_| terminator.exit == Exit::Branch).filter(is_side).min_by_key(rank)
}
