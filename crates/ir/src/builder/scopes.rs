//! The values that are available in a block because a dominator computed them.

use crate::{Block, Op, Operands, Type, Value};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Looking only at the latest definitions of an expression keeps the cost linear in a method that repeats it often.
const CANDIDATES: usize = 6;

type Definitions = SmallVec<[(Block, Value); 2]>;

#[derive(Default)]
pub(super) struct Scopes {
    tree: SecondaryMap<Block, Node>,
    definitions: FxHashMap<(Op, Type, Operands), Definitions>,
}

/// `skip` is a far ancestor, as in Myers, "An Applicative Random-Access Stack": any ancestor is O(log n) steps away.
#[derive(Clone, Copy, Default)]
struct Node {
    depth: u32,
    parent: Option<Block>,
    skip: Option<Block>,
}

impl Scopes {
    pub fn nest(&mut self, block: Block, parent: Option<Block>) {
        let Some(parent) = parent else { return };
        let first = self.tree[parent].skip.unwrap_or(parent);
        let second = self.tree[first].skip.unwrap_or(first);
        let [near, middle, far] = [parent, first, second].map(|block| self.tree[block].depth);
        let skip = if near - middle == middle - far { second } else { parent };
        self.tree[block] = Node { depth: near + 1, parent: Some(parent), skip: Some(skip) };
    }

    pub fn define(&mut self, block: Block, op: Op, ty: Type, operands: &[Value], value: Value) {
        self.definitions.entry((op, ty, operands.into())).or_default().push((block, value));
    }

    pub fn find(&self, block: Block, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
        let definitions = self.definitions.get(&(op, ty, operands.into()))?;
        let mut candidates = definitions.iter().rev().take(CANDIDATES).chain(definitions.first());
        candidates.find(|&&(above, _)| self.ancestor(block, self.tree[above].depth) == above).map(|&(_, value)| value)
    }

    pub fn common(&self, a: Block, b: Block) -> Option<Block> {
        let depth = self.tree[a].depth.min(self.tree[b].depth);
        let (mut a, mut b) = (self.ancestor(a, depth), self.ancestor(b, depth));
        while a != b {
            let (left, right) = (self.tree[a], self.tree[b]);
            (a, b) = if left.skip == right.skip { (left.parent?, right.parent?) } else { (left.skip?, right.skip?) };
        }
        Some(a)
    }

    fn ancestor(&self, mut block: Block, depth: u32) -> Block {
        while let Node { depth: here, parent: Some(parent), skip: Some(skip) } = self.tree[block]
            && here > depth
        {
            block = if self.tree[skip].depth >= depth { skip } else { parent };
        }
        block
    }
}
